//! The files whose faults are wanted, so that a check of one file need not judge a whole home.

use rustc_hash::FxHashSet;

use crate::FileId;

#[derive(Clone, Debug)]
pub enum Focus {
    Everything,
    Files(FxHashSet<FileId>),
}

impl Focus {
    pub fn on(files: impl IntoIterator<Item = FileId>) -> Focus {
        Focus::Files(files.into_iter().collect())
    }

    pub fn has(&self, file: FileId) -> bool {
        match self {
            Focus::Everything => true,
            Focus::Files(files) => files.contains(&file),
        }
    }

    /// Whether it has any of the files for which `test` holds, or else everything.
    pub fn may_have(&self, test: impl Fn(FileId) -> bool) -> bool {
        match self {
            Focus::Everything => true,
            Focus::Files(files) => files.iter().copied().any(test),
        }
    }

    pub fn covers(&self, other: &Focus) -> bool {
        matches!(self, Focus::Everything) || !other.may_have(|file| !self.has(file))
    }
}
