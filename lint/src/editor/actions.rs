//! The edits that an editor offers at a selection.

use std::ops::Range;

use super::{Reading, View};
use crate::document::line_around;
use crate::mention::Mention;
use crate::{Edit, Finding, Fix, fix, suppression};

pub struct Action {
    pub role: Role,
    pub fix: Fix,
    /// What it mends or silences.
    pub finding: Option<Finding>,
}

/// In the order of a menu.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// The best remedy for a finding.
    Remedy,
    Alternative,
    /// An edit to something that has no fault.
    Refactoring,
    Suppression,
}

impl View<'_> {
    /// Each edit once, in the order of [`Role`], and then of nearness to the selection.
    pub fn actions(&self, selection: Range<usize>) -> Vec<Action> {
        let mut actions: Vec<Action> = Vec::new();
        let mut offer = |role: Role, fix: Fix, finding: Option<&Finding>| {
            if actions.iter().all(|known| known.fix.edits != fix.edits || known.fix.creates != fix.creates) {
                actions.push(Action { role, fix, finding: finding.cloned() });
            }
        };
        for finding in &self.findings_near(selection.clone()) {
            if let Some(fix) = &finding.fix {
                offer(Role::Remedy, fix.clone(), Some(finding));
            }
            for fix in &finding.alternatives {
                offer(Role::Alternative, fix.clone(), Some(finding));
            }
            if let Some(fix) = suppression::fix(self.workspace, self.analysis, finding) {
                offer(Role::Suppression, fix, Some(finding));
            }
        }
        for fix in self.refactorings(selection.start) {
            offer(Role::Refactoring, fix, None);
        }
        actions.sort_by_key(|action| action.role);
        actions
    }

    /// The safe fixes whose edits are all `possible`, as one edit. It may run on save, so it stays inside this file.
    pub fn safe_edits(&self, possible: impl Fn(&Edit) -> bool) -> Vec<Edit> {
        let is_routine = |fix: &Fix| {
            let stays_here = fix.edits.iter().all(|edit| edit.span.file == self.document.id && possible(edit));
            fix.safe && fix.creates.is_none() && stays_here
        };
        let findings = self.findings();
        let routine = findings.iter().filter(|finding| finding.fix.as_ref().is_some_and(is_routine));
        let fixes = fix::compatible(self.workspace, self.analysis, routine);
        fixes.iter().flat_map(|fix| fix.edits.clone()).collect()
    }

    /// The findings on the selected lines, the nearest first.
    fn findings_near(&self, selection: Range<usize>) -> Vec<Finding> {
        // More would not fit a menu.
        const MOST: usize = 32;
        let text = &self.document.text;
        let lines = line_around(text, selection.start).start..line_around(text, selection.end).end;
        let mut findings = self.findings();
        findings.retain(|finding| finding.span.start() <= lines.end && lines.start <= finding.span.end());
        findings.sort_by_key(|finding| {
            finding.span.start().saturating_sub(selection.end) + selection.start.saturating_sub(finding.span.end())
        });
        findings.truncate(MOST);
        findings
    }

    fn refactorings(&self, offset: usize) -> Vec<Fix> {
        let ask = |reading: &Reading, mention: &Mention| {
            let fixes = reading.model.refactorings(self.workspace, mention, self.context);
            if fixes.is_empty() { None } else { Some(fixes) }
        };
        let mut fixes = self.ask_at(offset, ask).or_else(|| self.ask_of_value_at(offset, ask)).unwrap_or_default();
        for edit in fixes.iter_mut().flat_map(|fix| &mut fix.edits) {
            edit.fit_line_ends(self.workspace);
        }
        fixes
    }
}

impl Edit {
    pub(super) fn fit_line_ends(&mut self, workspace: &crate::Workspace) {
        let line_ending = workspace.document(self.span.file).line_ending();
        self.text = self.text.replace("\r\n", "\n").replace('\n', line_ending);
    }
}
