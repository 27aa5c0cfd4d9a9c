//! Entries of `[models]` that have no `model` key, which a slip in a header makes.

use std::cell::LazyCell;

use promptls_schemas::Syntax;
use promptls_schemas::kiki::config::MODEL;

use crate::fault::{Cause, Wording};
use crate::hosts::Verdict;
use crate::hosts::kiki::config::models::Model;
use crate::hosts::kiki::fixes;
use crate::hosts::kiki::home::Home;
use crate::suggest::{KnownNames, Near, did_you_mean};
use crate::syntax::edit::guess;
use crate::syntax::{Entry, Table, Text, spelling};
use crate::wording::code;
use crate::{Document, Edit, Fault, Span, Workspace, limits, rules, say};

pub fn check(_: &Workspace, home: &Home) -> Verdict {
    let models = &home.config.models;
    let known = LazyCell::new(|| models.names().collect::<KnownNames>());
    let is_incomplete = |model: &&Model| !model.table.damaged && !names_a_model(&model.table);
    let mut verdict = Verdict::default();
    for model in models.all.iter().filter(is_incomplete).take(limits::FINDINGS_SOUGHT) {
        let near = known.nearest(&model.key);
        let meant = near.as_ref().and_then(|near| models.index_of(&near.name));
        let cause = Incomplete {
            key: model.key.clone(),
            rest: rest_of_dotted_alias(model),
            can_join: meant.is_some_and(|meant| can_join(&model.table, &models.all[meant].table)),
            near,
        };
        verdict.faults.push(Fault::new(&rules::INCOMPLETE_MODEL, model.key.span, cause));
    }
    verdict
}

fn names_a_model(table: &Table) -> bool {
    table.entry("model").is_some() || table.entry("name").is_some()
}

/// Whether the headers under `stray` could stand under `model` without defining a table twice.
fn can_join(stray: &Table, model: &Table) -> bool {
    let is_new_table = |entry: &Entry| entry.value.as_table().is_some() && model.entry(&entry.key).is_none();
    !stray.entries.is_empty() && stray.entries.iter().all(is_new_table)
}

/// The keys that follow a model's in a header such as `[models.gpt-4.1]`, where its alias was meant to have dots.
fn rest_of_dotted_alias(model: &Model) -> Vec<Text> {
    let mut rest: Vec<Text> = Vec::new();
    let mut table = &model.table;
    loop {
        let end = rest.last().unwrap_or(&model.key).span.end();
        let goes_on = |entry: &&Entry| entry.key.span.start() == end + 1 && MODEL.key(&entry.key).is_none();
        let Some(next) = table.entries.iter().find(goes_on) else { return rest };
        let Some(inner) = next.value.as_table() else { return rest };
        rest.push(next.key.clone());
        table = inner;
    }
}

#[derive(Debug)]
struct Incomplete {
    key: Text,
    rest: Vec<Text>,
    near: Option<Near>,
    can_join: bool,
}

impl Cause for Incomplete {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let (key, document) = (&self.key, workspace.document(span.file));
        let wording = Wording::new(say!(
            "The model {key} has no `model` key, so Kiki cannot use it or anything set under it.",
            key = code(key)
        ));
        if !self.rest.is_empty() {
            let parts: Vec<&str> = [key].into_iter().chain(&self.rest).map(|part| &**part).collect();
            let alias = parts.join(".");
            let title = say!("Quote {alias}", alias = code(&alias));
            let fix = rename_in_headers(&document, &alias, &alias).map(|edits| guess(title, edits));
            return wording.and(say!("If its alias is {alias}, put that in quotes.", alias = code(&alias))).fix(fix);
        }
        let Some(near) = &self.near else {
            let edits = fixes::editor(&document).set(&["models", key, "model"], &key.to_string().into());
            return wording.and(say!("Add `model`.")).fix(edits.map(|edits| guess(say!("Add `model`"), edits)));
        };
        let wording = wording.and(did_you_mean(Some(near)));
        if !self.can_join {
            return wording;
        }
        let title = say!("Change to {value}", value = code(&near.name));
        wording.fix(rename_in_headers(&document, key, &near.name).map(|edits| guess(title, edits)))
    }
}

/// Writes the key `new` for the unquoted `old` in each header that goes on after it, or ends with it.
fn rename_in_headers(document: &Document, old: &str, new: &str) -> Option<Vec<Edit>> {
    let (header, key) = (format!("[models.{old}"), spelling::key(new, Syntax::Toml));
    let mut edits = Vec::new();
    for (start, _) in document.text.match_indices(&header) {
        let end = start + header.len();
        if document.text[end..].starts_with([']', '.']) {
            edits.push(Edit { span: document.span(end - old.len()..end), text: key.clone() });
        }
    }
    // Quoting an alias that is already there in quotes would define it twice.
    let is_taken = old == new && document.text.contains(&format!("[models.{key}]"));
    (!edits.is_empty() && !is_taken).then_some(edits)
}
