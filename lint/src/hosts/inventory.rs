//! The files that a host read while it loaded.

use std::collections::BTreeSet;

use promptls_schemas::FileKind;
use rustc_hash::FxHashMap;

use crate::rules::Rule;
use crate::{FileId, Finding, Severity};

/// Only `claims`, `references`, `notes`, `add` and `refer` will stay.
pub type Inventory = Report;

/// What one host found. It may speak of any file: the analysis keeps what concerns the targets.
#[derive(Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// The files that are this host's.
    pub claims: Vec<(FileId, &'static FileKind)>,
    /// Which file names which, so that a check of the first also reports on the second.
    pub references: Vec<(FileId, FileId)>,
    /// Checks that could not be made, each with the file that wanted it. The summary says each sentence once.
    pub skipped: BTreeSet<(FileId, String)>,
    /// What could not be loaded, in sentences for the summary.
    pub notes: Vec<String>,
}

impl Report {
    pub fn push(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    /// Claims a file, with the findings that its text alone gives.
    pub fn claim(&mut self, file: FileId, kind: &'static FileKind, findings: &[Finding]) {
        self.claims.push((file, kind));
        self.findings.extend_from_slice(findings);
    }

    /// Generated files repeat one fault many times. Of the findings of `rule` from index `first` on that say the
    /// same thing, the first stays and counts the others, which become hints.
    pub fn fold_repeats(&mut self, first: usize, rule: &Rule) {
        const WORTH_FOLDING: usize = 3;
        let mut groups: FxHashMap<String, Vec<&mut Finding>> = FxHashMap::default();
        for finding in self.findings[first..].iter_mut().filter(|finding| finding.rule == rule && finding.fix.is_none())
        {
            groups.entry(finding.message.clone()).or_default().push(finding);
        }
        for mut group in groups.into_values().filter(|group| group.len() >= WORTH_FOLDING) {
            let others = group.len() - 1;
            group[0].message += &format!(" The same goes for {others} more files in this folder.");
            group[1..].iter_mut().for_each(|finding| finding.severity = Severity::Hint);
        }
    }

    /// Claims a file.
    pub fn add(&mut self, file: FileId, kind: &'static FileKind) {
        self.claims.push((file, kind));
    }

    pub fn refer(&mut self, from: FileId, to: FileId) {
        self.references.push((from, to));
    }

    pub fn skip(&mut self, file: FileId, what_and_why: impl Into<String>) {
        self.skipped.insert((file, what_and_why.into()));
    }
}
