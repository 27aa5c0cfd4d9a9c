//! Other tools' keys, such as `model` and `allowed-tools`, that promise behaviour and have none.

use promptls_schemas::FileKind;
use promptls_schemas::family::Described;

use super::repeats::{self, Occurrence, same_goes_for};
use crate::fault::{Cause, Wording};
use crate::locale::translate;
use crate::syntax::frontmatter::Fences;
use crate::syntax::{self, Entry, Table};
use crate::wording::code;
use crate::{Fault, Severity, Span, Workspace, rules, say};

/// An agent or a skill that may hold such keys.
pub struct Promiser<'a> {
    pub kind: &'static FileKind,
    pub frontmatter: &'a Table,
    /// Files of one root share one warning for a key.
    pub root: usize,
    /// The keys may be meant for the other tools that read it.
    pub serves_others: bool,
}

/// In a file that is generated or serves other tools too, such a key asks for no action and is a hint.
pub fn check(workspace: &Workspace, files: &[Promiser], promises: &'static [Described]) -> Vec<Fault> {
    let is_promise = |entry: &Entry| promises.iter().any(|(key, _)| *key == &*entry.key);
    let files: Vec<&Promiser> = files.iter().filter(|file| file.frontmatter.entries.iter().any(is_promise)).collect();
    let mut faults = Vec::new();
    for &(key, advice) in promises {
        let fault = |file: &Promiser, entry: &Entry, occurrence: Occurrence| {
            let cause = Unkept { kind: file.kind, key, advice, others: occurrence.others };
            Fault::new(&rules::IGNORED_KEY, entry.key.span, cause).with_severity(occurrence.severity)
        };
        let mut meant = Vec::new();
        for &file in &files {
            let Some(entry) = file.frontmatter.entry(key) else { continue };
            // `model: inherit` asks for what the host does anyway.
            if file.serves_others || entry.value.is_word("inherit") || is_generated(workspace, file) {
                faults.push(fault(file, entry, Occurrence { severity: Severity::Hint, others: 0 }));
            } else {
                meant.push((file, entry));
            }
        }
        let causes: Vec<usize> = meant.iter().map(|(file, _)| file.root).collect();
        for ((file, entry), occurrence) in meant.into_iter().zip(repeats::fold(&causes)) {
            faults.push(fault(file, entry, occurrence));
        }
    }
    faults
}

/// Whether its frontmatter says so, in a key or in a comment.
fn is_generated(workspace: &Workspace, file: &Promiser) -> bool {
    let document = workspace.document(file.frontmatter.span.file);
    let Fences::Closed { open, close } = syntax::parse(&document, file.kind.syntax).fences else { return false };
    document.slice(open.to(close)).lines().any(|line| {
        let line = line.trim().to_lowercase();
        line.starts_with("generated") || (line.starts_with('#') && line.contains("generated"))
    })
}

#[derive(Debug)]
struct Unkept {
    kind: &'static FileKind,
    key: &'static str,
    advice: &'static str,
    others: usize,
}

impl Cause for Unkept {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        let (key, host) = (code(self.key), self.kind.host.title());
        Wording::new(say!("{key} is not a known key, so {host} ignores it.", key, host))
            .and(translate(self.advice).to_owned())
            .and(same_goes_for(self.others))
    }
}
