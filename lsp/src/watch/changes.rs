//! What has happened on disk.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use promptls_lint::Workspace;

#[derive(Debug, Default)]
pub struct Changes {
    /// Files whose content changed, and nothing else.
    pub written: BTreeSet<PathBuf>,
    /// Files, folders and links to which anything may have happened.
    pub paths: BTreeSet<PathBuf>,
    /// Folders in which anything may have changed unseen.
    pub folders: BTreeSet<PathBuf>,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.written.is_empty() && self.paths.is_empty() && self.folders.is_empty()
    }

    pub fn may_concern(&self, file: &Path) -> bool {
        self.written.contains(file)
            || file.ancestors().any(|above| self.paths.contains(above))
            || file.parent().is_some_and(|folder| self.folders.contains(folder))
    }

    /// Does the slow part of [`Changes::apply`], reading whole folders again, on copies of the workspaces.
    /// Returns whether the folders differ from what any of them read.
    pub fn folders_differ(&self, snapshots: Vec<Workspace>) -> bool {
        snapshots.into_iter().any(|mut snapshot| snapshot.recheck(&self.folders))
    }

    /// Returns whether an analysis could now differ.
    pub fn apply(&self, workspace: &mut Workspace) -> bool {
        let mut differs = false;
        for path in &self.paths {
            differs |= workspace.invalidate(path);
        }
        for file in &self.written {
            differs |= workspace.note_write(file);
        }
        if !self.folders.is_empty() {
            differs |= workspace.recheck(&self.folders);
        }
        differs
    }
}
