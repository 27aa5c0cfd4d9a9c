//! Quick fixes, refactorings, fix-all and suppressions, in that order.

use promptls_lint::editor::actions::{Action, Role};
use promptls_lint::say;
use serde_json::json;
use tower_lsp::lsp_types::*;

use super::diagnostics::diagnostic;
use super::{Subject, commands};
use crate::locator::Locator;
use crate::options::Feature;
use crate::session::Session;
use crate::uri;

pub const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.promptls");

impl Session {
    pub fn actions(&self, params: CodeActionParams) -> Option<CodeActionResponse> {
        let uri = &params.text_document.uri;
        let mut actions = self.skeleton_actions(uri).unwrap_or_default();
        match self.subject(Feature::CodeActions, uri) {
            Some(subject) => actions.extend(self.file_actions(&subject, &params)),
            None if actions.is_empty() => return None,
            None => {}
        }
        actions.retain(|action| action.kind.as_ref().is_some_and(|kind| is_wanted(kind, &params.context)));
        Some(actions.into_iter().filter_map(|action| self.as_client_takes(action)).collect())
    }

    fn file_actions(&self, subject: &Subject, params: &CodeActionParams) -> Vec<CodeAction> {
        let (start, end) = (subject.offset(params.range.start), subject.offset(params.range.end));
        let mut actions = subject.view.actions(start.min(end)..start.max(end));
        actions.retain(|action| {
            let can_create = action.fix.creates.is_none() || self.client.creates_files;
            let can_move = action.moved.is_none() || self.client.moves_files;
            can_create && can_move && action.fix.edits.iter().all(|edit| subject.locator.can_make(edit))
        });
        let suppressions = actions.split_off(actions.partition_point(|action| action.role != Role::Suppression));
        let has_safe_fix = actions.iter().any(|action| action.role == Role::Remedy && action.fix.safe);

        let mut offered: Vec<CodeAction> = actions.into_iter().map(|action| self.action(subject, action)).collect();
        // Trying the fixes takes whole analyses, which is too much for each move of the cursor.
        let is_by_user = params.context.trigger_kind != Some(CodeActionTriggerKind::AUTOMATIC);
        if is_wanted(&FIX_ALL, &params.context) && (params.context.only.is_some() || (has_safe_fix && is_by_user)) {
            offered.extend(fix_all(subject));
        }
        offered.extend(suppressions.into_iter().map(|action| self.action(subject, action)));
        offered
    }

    fn action(&self, subject: &Subject, Action { role, fix, moved, finding }: Action) -> CodeAction {
        let locator = &subject.locator;
        let mut operations = fix.creates.map(|(path, text)| locator.creation(&path, &text)).unwrap_or_default();
        operations.extend(moved.map(|moved| locator.renaming(&moved)));
        let is_preferred = role == Role::Remedy && self.client.takes_preferred_actions;
        CodeAction {
            title: fix.title,
            kind: Some(if role == Role::Refactoring {
                CodeActionKind::REFACTOR_REWRITE
            } else {
                CodeActionKind::QUICKFIX
            }),
            diagnostics: finding.map(|finding| vec![diagnostic(&finding, locator)]),
            edit: Some(locator.workspace_edit(&fix.edits, operations)),
            is_preferred: is_preferred.then_some(true),
            ..CodeAction::default()
        }
    }

    fn skeleton_actions(&self, uri: &Url) -> Option<Vec<CodeAction>> {
        let path = uri::to_path(uri)?;
        let skeletons = self.skeletons(Feature::CodeActions, &path)?;
        // An action must not replace a word that the user meant.
        if !skeletons.typed.is_empty() {
            return None;
        }
        let locator = Locator { session: self, workspace: &self.project_of(&path)?.workspace };
        let real = &self.open.get(&path)?.real;
        let actions = skeletons.offers.iter().map(|offer| CodeAction {
            title: say!("Start from a skeleton: {title}", title = offer.title),
            kind: Some(CodeActionKind::QUICKFIX),
            edit: Some(locator.insertion_at_start(real, offer.text())),
            ..CodeAction::default()
        });
        Some(actions.collect())
    }

    /// A client without literals gets a command, on which the server asks it to make the edit.
    fn as_client_takes(&self, action: CodeAction) -> Option<CodeActionOrCommand> {
        if self.client.takes_action_literals {
            return Some(action.into());
        }
        if !self.client.applies_edits {
            return None;
        }
        Some(Command::new(action.title, commands::APPLY.to_owned(), Some(vec![json!(action.edit)])).into())
    }
}

fn fix_all(subject: &Subject) -> Option<CodeAction> {
    let edits = subject.view.safe_edits(subject.locator.hides_bom(&subject.view.document));
    if edits.is_empty() {
        return None;
    }
    Some(CodeAction {
        title: say!("Apply every safe promptls fix in this file"),
        kind: Some(FIX_ALL),
        edit: Some(subject.locator.workspace_edit(&edits, Vec::new())),
        ..CodeAction::default()
    })
}

/// A kind covers those that add to it after a dot, and the empty kind covers all.
fn is_wanted(kind: &CodeActionKind, context: &CodeActionContext) -> bool {
    let covers = |wanted: &CodeActionKind| {
        let rest = kind.as_str().strip_prefix(wanted.as_str());
        wanted.as_str().is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    context.only.as_ref().is_none_or(|only| only.iter().any(covers))
}
