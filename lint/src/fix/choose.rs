//! Which fixes can be applied together in one pass.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{apply, by_file};
use crate::{Analysis, Document, Edit, FileId, Finding, Fix, Span, Workspace, rules, syntax};

/// The fixes of `findings` that can be applied together: no two touch, and they break no file's syntax.
pub fn compatible<'a>(
    workspace: &Workspace,
    analysis: &Analysis,
    findings: impl IntoIterator<Item = &'a Finding>,
) -> Vec<&'a Fix> {
    let mut taken: BTreeMap<(FileId, usize), Span> = BTreeMap::new();
    let (mut apart, mut created) = (Vec::new(), FxHashSet::default());
    for fix in findings.into_iter().filter_map(|finding| finding.fix.as_ref()) {
        let is_free = |edit: &Edit| {
            let last = taken.range((edit.span.file, 0)..=(edit.span.file, edit.span.end())).next_back();
            last.is_none_or(|(_, span)| span.end() < edit.span.start())
                && workspace.document(edit.span.file).fault.is_none()
        };
        let creates = fix.creates.as_ref().map(|(path, _)| path);
        let can_create = creates.is_none_or(|path| !created.contains(path) && workspace.find(path).is_none());
        if can_create && fix.edits.iter().all(is_free) {
            taken.extend(fix.edits.iter().map(|edit| ((edit.span.file, edit.span.start()), edit.span)));
            created.extend(creates);
            apart.push(fix);
        }
    }
    let file = |fix: &Fix| fix.edits.first().map(|edit| edit.span.file);
    apart.sort_by_key(|fix| file(fix));
    let groups = apart.chunk_by(|left, right| file(left) == file(right));
    groups.flat_map(|group| keeping_syntax(workspace, analysis, group)).collect()
}

/// Leaves out the fixes that add a syntax error, as two do that correct different slips to the same key.
fn keeping_syntax<'a>(workspace: &Workspace, analysis: &Analysis, fixes: &[&'a Fix]) -> Vec<&'a Fix> {
    const TRIALS: usize = 100;
    let breaks_a_file = |fixes: &[&Fix]| {
        by_file(fixes).into_iter().any(|(file, edits)| {
            let old = workspace.document(file);
            syntax_faults(&old.with_text(&apply(&old.text, &edits)), analysis) > syntax_faults(&old, analysis)
        })
    };
    let (mut kept, mut pending) = (Vec::new(), vec![fixes]);
    for _ in 0..TRIALS {
        let Some(batch) = pending.pop() else { break };
        if !breaks_a_file(&[&kept, batch].concat()) {
            kept.extend(batch);
        } else if batch.len() > 1 {
            let (first, second) = batch.split_at(batch.len() / 2);
            pending.extend([second, first]);
        }
    }
    kept
}

fn syntax_faults(document: &Document, analysis: &Analysis) -> usize {
    let mut count = 0;
    for kind in analysis.kinds(document.id) {
        let parsed = syntax::parse(document, kind.syntax);
        count += parsed.errors.len();
        count += parsed.warnings.iter().filter(|fault| fault.rule == &rules::DUPLICATE_KEY).count();
    }
    count
}
