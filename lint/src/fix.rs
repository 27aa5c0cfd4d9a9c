//! Applying many fixes at once, as `check --fix` and an editor's fix-all do.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{Analysis, Document, Edit, FileId, Finding, Fix, Span, Workspace, rules, syntax};

/// The result of fixing until nothing is left to fix.
pub struct Settled {
    /// Ordered by path.
    pub changes: Vec<Change>,
    pub fixes: usize,
    /// Of the new texts, which the workspace now holds as buffers.
    pub analysis: Analysis,
}

pub struct Change {
    /// As it was read, or none for a new file.
    pub old: Option<Arc<Document>>,
    pub new: Arc<Document>,
}

/// Applies the `wanted` fixes in `workspace`, again and again, since one fault may hide another. It writes no file.
pub fn settle(workspace: &mut Workspace, paths: &[PathBuf], wanted: impl Fn(&Finding, &Fix) -> bool) -> Settled {
    const PASSES: usize = 20;
    let (mut originals, mut fixes) = (BTreeMap::new(), 0);
    let mut analysis = Analysis::run(workspace, paths);
    for _ in 0..PASSES {
        let offered = analysis.findings.iter().filter(|finding| finding.fix.iter().any(|fix| wanted(finding, fix)));
        let chosen = compatible(workspace, &analysis, offered);
        let mut texts = Vec::new();
        for (file, edits) in by_file(&chosen) {
            let document = workspace.document(file);
            texts.push((document.path.to_path_buf(), apply(&document.text, &edits), Some(document)));
        }
        let created = chosen.iter().filter_map(|fix| fix.creates.clone());
        texts.extend(created.map(|(path, text)| (workspace.real_path(&path), text, None)));
        if texts.is_empty() {
            break;
        }
        fixes += chosen.len();
        for (path, text, old) in texts {
            workspace.set_buffer(&path, Some(text.into()));
            originals.entry(path).or_insert(old);
        }
        analysis = Analysis::run(workspace, paths);
    }
    let changes =
        originals.into_iter().filter_map(|(path, old)| Some(Change { old, new: workspace.read_path(&path)? }));
    let changes = changes.filter(|change| change.old.as_ref().is_none_or(|old| old.text != change.new.text));
    Settled { changes: changes.collect(), fixes, analysis }
}

/// The fixes of `findings` that can be applied together: no two touch, and they break no file's syntax.
pub fn compatible<'a>(
    workspace: &Workspace,
    analysis: &Analysis,
    findings: impl IntoIterator<Item = &'a Finding>,
) -> Vec<&'a Fix> {
    let mut taken: BTreeMap<(FileId, usize), Span> = BTreeMap::new();
    let (mut apart, mut created) = (Vec::new(), Vec::new());
    for fix in findings.into_iter().filter_map(|finding| finding.fix.as_ref()) {
        let is_free = |edit: &Edit| {
            let last = taken.range((edit.span.file, 0)..=(edit.span.file, edit.span.end())).next_back();
            last.is_none_or(|(_, span)| span.end() < edit.span.start())
                && workspace.document(edit.span.file).fault.is_none()
        };
        let creates = fix.creates.as_ref().map(|(path, _)| path);
        if fix.edits.iter().all(is_free)
            && creates.is_none_or(|path| !created.contains(&path) && workspace.find(path).is_none())
        {
            taken.extend(fix.edits.iter().map(|edit| ((edit.span.file, edit.span.start()), edit.span)));
            created.extend(creates);
            apart.push(fix);
        }
    }
    let file = |fix: &Fix| fix.edits.first().map(|edit| edit.span.file);
    let groups = apart.chunk_by(|left, right| file(left) == file(right));
    groups.flat_map(|group| harmless(workspace, analysis, group)).collect()
}

/// `text` after `edits`, which are in order and do not overlap.
pub fn apply(text: &str, edits: &[&Edit]) -> String {
    let (mut applied, mut at) = (String::with_capacity(text.len()), 0);
    for edit in edits {
        applied.extend([&text[at..edit.span.start()], &edit.text]);
        at = edit.span.end();
    }
    applied + &text[at..]
}

/// The edits of `fixes`, in order within each file.
pub fn by_file<'a>(fixes: &[&'a Fix]) -> FxHashMap<FileId, Vec<&'a Edit>> {
    let mut files: FxHashMap<FileId, Vec<&Edit>> = FxHashMap::default();
    fixes.iter().flat_map(|fix| &fix.edits).for_each(|edit| files.entry(edit.span.file).or_default().push(edit));
    files.values_mut().for_each(|edits| edits.sort_by_key(|edit| edit.span));
    files
}

/// Leaves out the fixes that add a syntax error, as two do that correct different slips to the same key.
fn harmless<'a>(workspace: &Workspace, analysis: &Analysis, fixes: &[&'a Fix]) -> Vec<&'a Fix> {
    const TRIALS: usize = 100;
    let faults = |document: &Document| -> usize {
        let parses = analysis.kinds(document.id).map(|kind| syntax::parse(document, kind.syntax));
        let duplicates =
            |warnings: &[Finding]| warnings.iter().filter(|found| found.rule == &rules::DUPLICATE_KEY).count();
        parses.map(|parsed| parsed.errors.len() + duplicates(&parsed.warnings)).sum()
    };
    let breaks_a_file = |fixes: &[&Fix]| {
        by_file(fixes).into_iter().any(|(file, edits)| {
            let old = workspace.document(file);
            faults(&old.with_text(&apply(&old.text, &edits))) > faults(&old)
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
