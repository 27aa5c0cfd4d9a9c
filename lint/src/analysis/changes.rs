//! The changes that an analysis takes in without loading again, so that they cost the same in a project of any size.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use promptls_schemas::{FileKind, Syntax};

use super::Analysis;
use crate::hosts::Focus;
use crate::syntax::frontmatter::Fences;
use crate::{Document, FileId, Finding, Workspace, config, syntax};

/// What an edit to one file did to an analysis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Update {
    /// Only its prose changed, so no other file's findings did.
    OwnFindings,
    /// Its hosts read it again, and any finding may differ.
    AllFindings,
    /// The analysis must be run afresh.
    Spent,
}

impl Analysis {
    /// Takes in an edit to `file`, unless it bears on how other files load.
    pub fn update(&mut self, workspace: &Workspace, file: FileId) -> Update {
        let Some(old) = self.reported.get(&file) else { return Update::Spent };
        let Some(new) = workspace.read_path(&old.path).filter(|new| new.id == file) else { return Update::Spent };
        // A budget counts every word of a prompt.
        let has_budget = self.policy.budgets().next().is_some();
        if has_budget || old.fault.is_some() || new.fault.is_some() || self.host_kinds(file).next().is_none() {
            return Update::Spent;
        }
        if self.differ_only_in_prose(old, &new) {
            self.report_on(workspace, new);
            return Update::OwnFindings;
        }
        // All the files of a folder would be judged again, which can wait until someone asks.
        if !self.targets.are_only_files() {
            return Update::Spent;
        }
        for kind in Vec::from_iter(self.host_kinds(file)) {
            let model = self.models.iter_mut().find(|(host, _)| *host == kind.host);
            if !model.is_some_and(|(_, model)| model.reread(workspace, &self.targets, file, kind)) {
                return Update::Spent;
            }
        }
        self.reported.insert(file, new);
        self.check(workspace, Focus::on(self.reported.keys().copied()));
        self.publish_all(workspace);
        Update::AllFindings
    }

    /// Also reports on the file at `path` and on those that it refers to, and returns those that are new. If no host
    /// has loaded the file, this returns `None`, and the analysis must be run afresh.
    pub fn add_target(&mut self, workspace: &Workspace, path: &Path) -> Option<Vec<FileId>> {
        let place = workspace.find(path)?;
        let file = workspace.id_of(&place.real)?;
        self.host_kinds(file).next()?;
        let is_known = |config: &Document| self.policy.documents().iter().any(|known| known.id == config.id);
        if config::nearest(workspace, place.parent()).is_some_and(|config| !is_known(&config)) {
            return None;
        }
        if self.policy.excludes(&place.path) {
            return None;
        }
        // One check of everything serves however many files are opened next.
        if !self.focus.has(file) {
            self.check(workspace, Focus::Everything);
        }
        let mut added = Vec::new();
        for file in self.references.reachable(vec![file]) {
            let document = workspace.document(file);
            if !self.reported.contains_key(&file) && !self.policy.excludes(&document.path) {
                let at = self.checked.partition_point(|(checked, _)| *checked < file);
                let claims: Vec<_> = self.kinds(file).map(|kind| (file, kind)).collect();
                self.checked.splice(at..at, claims);
                self.report_on(workspace, document);
                added.push(file);
            }
        }
        Some(added)
    }

    pub fn findings_in(&self, file: FileId) -> &[Finding] {
        self.reported.get(&file).map_or(&[], |document| &self.findings[self.range_of(document)])
    }

    fn report_on(&mut self, workspace: &Workspace, document: Arc<Document>) {
        let published = self.publish(workspace, &document);
        self.findings.splice(self.range_of(&document), published.findings);
        self.skipped.extend(published.skipped);
        self.reported.insert(document.id, document);
    }

    /// Where the findings of a file are, or would be.
    fn range_of(&self, document: &Document) -> Range<usize> {
        let start = self.findings.partition_point(|finding| self.reported[&finding.span.file].path < document.path);
        start..start + self.findings[start..].partition_point(|finding| finding.span.file == document.id)
    }

    fn differ_only_in_prose(&self, old: &Document, new: &Document) -> bool {
        self.host_kinds(old.id).all(|kind| {
            let model = self.model(kind.host);
            let Some(facts) = model.body_facts(old, kind) else { return false };
            head(old, kind) == head(new, kind) && model.body_facts(new, kind) == Some(facts)
        })
    }
}

/// The part of a file that is not prose.
fn head<'a>(document: &'a Document, kind: &FileKind) -> &'a str {
    match syntax::parse(document, kind.syntax).fences {
        Fences::Closed { close, .. } => &document.text[..close.end()],
        _ if kind.syntax == Syntax::Text => "",
        _ => &document.text,
    }
}
