//! Applying many fixes at once, as `check --fix` and an editor's fix-all do.

mod attempt;
mod choose;
mod vet;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use choose::compatible;
use rustc_hash::FxHashMap;

use self::attempt::Attempt;
pub use crate::syntax::edit::apply;
use crate::{Analysis, Document, Edit, FileId, Finding, Fix, Workspace};

/// The result of fixing until nothing is left to fix.
pub struct Fixed {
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

/// Applies the `wanted` fixes to the texts in `workspace`. It writes no file.
///
/// A fix is left out unless `may_write` holds for the real path of each file that it edits or creates. A safe fix that
/// adds a finding is no safe fix, so it is left out too, unless guesses are wanted.
pub fn fix_all(
    workspace: &mut Workspace,
    paths: &[PathBuf],
    wanted: impl Fn(&Finding, &Fix) -> bool,
    may_write: impl Fn(&Path) -> bool,
) -> Fixed {
    let is_taken = |workspace: &Workspace, finding: &Finding| {
        let Some(fix) = &finding.fix else { return false };
        wanted(finding, fix)
            && fix.edits.iter().all(|edit| may_write(&workspace.document(edit.span.file).path))
            && fix.creates.iter().all(|(path, _)| may_write(&workspace.real_path(path)))
    };
    let must_be_safe = |finding: &Finding| {
        finding.fix.as_ref().is_some_and(|fix| wanted(finding, fix) && !wanted(finding, &fix.clone().safe_if(false)))
    };
    let analysis = Analysis::run(workspace, paths);
    if !analysis.findings.iter().any(must_be_safe) {
        return Attempt::run(workspace, paths, analysis, is_taken).finish(workspace);
    }
    let mut fixed = vet::best_attempt(workspace, paths, analysis, is_taken).finish(workspace);
    // What was left out must not be announced as safe again.
    for finding in &mut fixed.analysis.findings {
        if is_taken(workspace, finding) {
            finding.fix = finding.fix.take().map(|fix| fix.safe_if(false));
        }
    }
    fixed
}

/// The edits of `fixes`, in order within each file.
pub fn by_file<'a>(fixes: &[&'a Fix]) -> FxHashMap<FileId, Vec<&'a Edit>> {
    let mut files: FxHashMap<FileId, Vec<&Edit>> = FxHashMap::default();
    for edit in fixes.iter().flat_map(|fix| &fix.edits) {
        files.entry(edit.span.file).or_default().push(edit);
    }
    for edits in files.values_mut() {
        edits.sort_by_key(|edit| edit.span);
    }
    files
}
