//! Tries a rename on a copy of the workspace. That shows a use which no shape table marks, and a name that clashes.

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use crate::explain::Answer;
use crate::wording::code;
use crate::{Analysis, Edit, Finding, Severity, Workspace, fix, locale, say};

/// `edits` are in order, and `analysis` is of `targets`.
pub fn refuse_new_faults(
    workspace: &Workspace,
    analysis: &Analysis,
    targets: &[PathBuf],
    edits: &[Edit],
) -> Answer<()> {
    let mut trial = workspace.snapshot();
    for in_file in edits.chunk_by(|left, right| left.span.file == right.span.file) {
        let document = workspace.document(in_file[0].span.file);
        let text = fix::apply(&document.text, &in_file.iter().collect::<Vec<_>>());
        trial.set_buffer(&document.path, Some(text.into()));
    }

    // Messages and places change with the name, so findings are only counted.
    let key = |finding: &Finding| (finding.span.file, finding.rule.name);
    let mut known: FxHashMap<_, usize> = FxHashMap::default();
    for finding in faults(analysis) {
        *known.entry(key(finding)).or_default() += 1;
    }
    for finding in faults(&Analysis::run(&trial, targets)) {
        let left = known.entry(key(finding)).or_default();
        if *left == 0 {
            let path = code(trial.settings.show(&trial.document(finding.span.file).path));
            return Err(locale::paragraph([
                &say!("This rename would cause a fault in {path}.", path),
                &finding.message,
            ]));
        }
        *left -= 1;
    }
    Ok(())
}

fn faults(analysis: &Analysis) -> impl Iterator<Item = &Finding> {
    analysis.findings.iter().filter(|finding| finding.severity != Severity::Hint)
}
