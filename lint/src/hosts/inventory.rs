//! The files that the hosts read while they load.

use promptls_schemas::FileKind;

use crate::FileId;

#[derive(Default)]
pub struct Inventory {
    /// The files that are a host's, each with the way in which it reads them.
    pub claims: Vec<(FileId, &'static FileKind)>,
    /// Which file names which, so that a check of the first also reports on the second.
    pub references: Vec<(FileId, FileId)>,
    /// What could not be loaded, in sentences for the summary.
    pub notes: Vec<String>,
}

impl Inventory {
    /// Claims a file.
    pub fn add(&mut self, file: FileId, kind: &'static FileKind) {
        self.claims.push((file, kind));
    }

    pub fn refer(&mut self, from: FileId, to: FileId) {
        self.references.push((from, to));
    }
}
