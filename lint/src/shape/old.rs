//! Being removed: the checks as they were called before they gave verdicts.

use promptls_schemas::FileKind;
use promptls_schemas::shape::Shape;

use crate::syntax::{self, Node};
use crate::{Document, Fault, Finding, Settings, Span, Workspace};

pub fn check_file(document: &Document, kind: &FileKind) -> Vec<Finding> {
    let mut findings = check_syntax(document, kind);
    check(&syntax::parse(document, kind.syntax).root, &kind.shape, document.first_line(), kind, &mut findings);
    findings
}

pub fn check_syntax(document: &Document, kind: &FileKind) -> Vec<Finding> {
    worded(&super::syntax_verdict(document, lasting(kind)).faults)
}

pub fn check(node: &Node, _: &Shape, place: Span, kind: &FileKind, findings: &mut Vec<Finding>) {
    let kind = lasting(kind);
    findings.extend(worded(&super::walk::Walker::run(node, &kind.shape, place, kind, false).faults));
}

fn lasting(kind: &FileKind) -> &'static FileKind {
    static SEEN: parking_lot::Mutex<Vec<&'static FileKind>> = parking_lot::Mutex::new(Vec::new());
    let mut seen = SEEN.lock();
    if let Some(known) = seen.iter().find(|known| known.id == kind.id) {
        return known;
    }
    seen.push(Box::leak(Box::new(FileKind { ..*kind })));
    seen[seen.len() - 1]
}

fn worded(faults: &[Fault]) -> Vec<Finding> {
    if faults.is_empty() {
        return Vec::new();
    }
    let workspace = Workspace::new(Settings::default());
    faults.iter().map(|fault| fault.finding(&workspace)).collect()
}
