//! What the checks returned, sorted by file and not yet put into words.

use rustc_hash::FxHashMap;

use crate::fault::Verdict;
use crate::{Fault, FileId, Host};

#[derive(Default)]
pub struct FileVerdicts(FxHashMap<FileId, FileVerdict>);

#[derive(Clone, Default)]
pub struct FileVerdict {
    pub faults: Vec<HostFault>,
    /// The checks of the file that could not be made.
    pub skipped: Vec<String>,
}

#[derive(Clone)]
pub struct HostFault {
    /// None for a fault in promptls's own settings.
    pub host: Option<Host>,
    pub fault: Fault,
}

impl FileVerdicts {
    pub fn add(&mut self, host: Option<Host>, verdict: Verdict) {
        for fault in verdict.faults {
            self.0.entry(fault.span.file).or_default().faults.push(HostFault { host, fault });
        }
        for (file, sentence) in verdict.skipped {
            self.0.entry(file).or_default().skipped.push(sentence);
        }
    }

    pub fn of(&self, file: FileId) -> FileVerdict {
        self.0.get(&file).cloned().unwrap_or_default()
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.0.keys().copied()
    }
}
