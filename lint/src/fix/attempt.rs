//! One attempt at fixing: pass after pass, since one fault may hide another.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Change, Fixed, apply, by_file, compatible};
use crate::{Analysis, Document, Finding, Workspace};

pub struct Attempt {
    /// Each file that was touched, as it was read. A new file has none.
    originals: BTreeMap<PathBuf, Option<Arc<Document>>>,
    fixes: usize,
    pub analysis: Analysis,
}

impl Attempt {
    /// Applies the fixes of the findings that `is_taken` accepts. `analysis` is of the workspace as it is.
    pub fn run(
        workspace: &mut Workspace,
        paths: &[PathBuf],
        analysis: Analysis,
        is_taken: impl Fn(&Workspace, &Finding) -> bool,
    ) -> Attempt {
        const PASSES: usize = 20;
        let mut attempt = Attempt { originals: BTreeMap::new(), fixes: 0, analysis };
        for _ in 0..PASSES {
            let taken = attempt.analysis.findings.iter().filter(|finding| is_taken(workspace, finding));
            let chosen = compatible(workspace, &attempt.analysis, taken);
            let mut texts = Vec::new();
            for (file, edits) in by_file(&chosen) {
                let document = workspace.document(file);
                texts.push((document.path.to_path_buf(), apply(&document.text, &edits), Some(document)));
            }
            for (path, text) in chosen.iter().filter_map(|fix| fix.creates.clone()) {
                texts.push((workspace.real_path(&path), text, None));
            }
            if texts.is_empty() {
                break;
            }
            attempt.fixes += chosen.len();
            for (path, text, old) in texts {
                workspace.set_buffer(&path, Some(text.into()));
                attempt.originals.entry(path).or_insert(old);
            }
            attempt.analysis = Analysis::run(workspace, paths);
        }
        attempt
    }

    /// Puts the texts back, and returns their analysis.
    pub fn undo(self, workspace: &mut Workspace, paths: &[PathBuf]) -> Analysis {
        for (path, old) in self.originals {
            workspace.set_buffer(&path, old.map(|old| old.text.clone()));
        }
        Analysis::run(workspace, paths)
    }

    pub fn finish(self, workspace: &Workspace) -> Fixed {
        let mut changes = Vec::new();
        for (path, old) in self.originals {
            if let Some(new) = workspace.read_path(&path)
                && old.as_ref().is_none_or(|old| old.text != new.text)
            {
                changes.push(Change { old, new });
            }
        }
        Fixed { changes, fixes: self.fixes, analysis: self.analysis }
    }
}
