//! The edits that an editor offers at a selection.

use std::ops::Range;
use std::path::Path;

use similar::{Algorithm, DiffTag};

use super::{Reading, View, moves};
use crate::document::line_around;
use crate::mention::Mention;
use crate::syntax::edit::guess;
use crate::wording::code;
use crate::{Document, Edit, Finding, Fix, Move, fix, paths, say, suppression};

pub struct Action {
    pub role: Role,
    pub fix: Fix,
    /// To be made after the edits of `fix`.
    pub moved: Option<Move>,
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

impl Action {
    fn does_the_same_as(&self, other: &Action) -> bool {
        self.fix.edits == other.fix.edits && self.fix.creates == other.fix.creates && self.moved == other.moved
    }
}

impl View<'_> {
    /// Each edit once, in the order of [`Role`], and then of nearness to the selection.
    pub fn actions(&self, selection: Range<usize>) -> Vec<Action> {
        let mut actions: Vec<Action> = Vec::new();
        let mut offer = |action: Action| {
            if !actions.iter().any(|known| known.does_the_same_as(&action)) {
                actions.push(action);
            }
        };
        for finding in &self.findings_near(selection.clone()) {
            let action = |role: Role, fix: Fix| Action { role, fix, moved: None, finding: Some(finding.clone()) };
            if let Some(fix) = &finding.fix {
                offer(action(Role::Remedy, fix.clone()));
            }
            if let Some(moved) = finding.moves.iter().find_map(|wanted| moves::if_possible(self.workspace, wanted)) {
                let role = if finding.fix.is_some() { Role::Alternative } else { Role::Remedy };
                offer(Action { moved: Some(moved.clone()), ..action(role, self.before_move(moved)) });
            }
            for fix in &finding.alternatives {
                offer(action(Role::Alternative, fix.clone()));
            }
            if let Some(fix) =
                self.kinds().find_map(|kind| suppression::comment_fix(&self.document, kind, finding.rule, finding.span))
            {
                offer(action(Role::Suppression, fix));
            }
        }
        for fix in self.refactorings(selection.start) {
            offer(Action { role: Role::Refactoring, fix, moved: None, finding: None });
        }
        actions.sort_by_key(|action| action.role);
        actions
    }

    /// What `check --fix` would change. It may run on save, so it stays inside this file, and it leaves the byte
    /// order mark alone if the editor `hides_bom`.
    pub fn safe_edits(&self, hides_bom: bool) -> Vec<Edit> {
        let is_reachable = |edit: &Edit| !hides_bom || edit.span.is_empty() || edit.span.start() > 0;
        let is_routine = |_: &Finding, fix: &Fix| fix.safe && fix.edits.iter().all(is_reachable);
        let findings = self.analysis.findings_in(self.document.id);
        if !findings.iter().any(|finding| finding.fix.as_ref().is_some_and(|fix| is_routine(finding, fix))) {
            return Vec::new();
        }
        let is_this_file = |real: &Path| *real == *self.document.path;
        let fixed = fix::fix_all(&mut self.workspace.snapshot(), &[self.path.to_path_buf()], is_routine, is_this_file);
        fixed.changes.first().map(|change| changed_lines(&self.document, &change.new.text)).unwrap_or_default()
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

    /// The title of a move, and the edits that keep this file's paths true.
    fn before_move(&self, moved: Move) -> Fix {
        let from = code(paths::name(&moved.from));
        let title = if moved.from.parent() == moved.to.parent() {
            say!("Rename {from} to {to}", from, to = code(paths::name(&moved.to)))
        } else {
            say!("Move {from} to {to}", from, to = code(self.workspace.settings.show(&moved.to)))
        };
        let this_file: Vec<_> = self.kinds().map(|kind| (self.document.id, kind)).collect();
        guess(title, moves::edits_in(self.workspace, self.analysis, &this_file, &[moved]))
    }

    fn refactorings(&self, offset: usize) -> Vec<Fix> {
        let ask = |reading: &Reading, mention: &Mention| {
            let fixes = reading.model.refactorings(self.workspace, mention, self.context);
            if fixes.is_empty() { None } else { Some(fixes) }
        };
        let mut fixes = self.ask_at(offset, ask).or_else(|| self.ask_of_value_at(offset, ask)).unwrap_or_default();
        for edit in fixes.iter_mut().flat_map(|fix| &mut fix.edits) {
            edit.fit_line_ends(&self.workspace.document(edit.span.file));
        }
        fixes
    }
}

/// The edits that turn the text of `document` into `new`. Whole lines are replaced, so that the cursor stays.
fn changed_lines(document: &Document, new: &str) -> Vec<Edit> {
    let kept_bom = if new.starts_with('\u{feff}') { document.bom_len() } else { 0 };
    let old_lines: Vec<&str> = document.text[kept_bom..].split_inclusive('\n').collect();
    let new_lines: Vec<&str> = new[kept_bom..].split_inclusive('\n').collect();
    let mut edits = Vec::new();
    let mut start = kept_bom;
    for operation in similar::capture_diff_slices(Algorithm::Myers, &old_lines, &new_lines) {
        let end = start + old_lines[operation.old_range()].iter().map(|line| line.len()).sum::<usize>();
        if operation.tag() != DiffTag::Equal {
            edits.push(Edit { span: document.span(start..end), text: new_lines[operation.new_range()].concat() });
        }
        start = end;
    }
    edits
}
