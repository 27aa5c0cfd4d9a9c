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
        let rest = rest_of_dotted_alias(model);
        let dotted = (!rest.is_empty()).then(|| format!("{}.{}", &*model.key, rest.join(".")));
        let meant = dotted.as_ref().or(near.as_ref().map(|near| &near.name)).and_then(|name| models.index_of(name));
        let can_be_renamed = match meant {
            Some(meant) if dotted.is_some() => Some(&*models.all[meant].key) != dotted.as_deref(),
            Some(meant) => can_join(&model.table, &models.all[meant].table),
            None => true,
        };
        let cause = Incomplete { key: model.key.clone(), table: model.table.clone(), dotted, near, can_be_renamed };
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
fn rest_of_dotted_alias(model: &Model) -> Vec<&str> {
    let mut rest = Vec::new();
    let (mut table, mut end) = (&model.table, model.key.span.end());
    loop {
        let goes_on = |entry: &&Entry| entry.key.span.start() == end + 1 && MODEL.key(&entry.key).is_none();
        let Some(next) = table.entries.iter().find(goes_on) else { return rest };
        let Some(inner) = next.value.as_table() else { return rest };
        rest.push(&*next.key);
        (table, end) = (inner, next.key.span.end());
    }
}

#[derive(Debug)]
struct Incomplete {
    key: Text,
    table: Table,
    /// The alias with dots that its header was meant to give.
    dotted: Option<String>,
    near: Option<Near>,
    /// Giving it the name that was meant defines no table twice.
    can_be_renamed: bool,
}

impl Cause for Incomplete {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let (key, document) = (&self.key, workspace.document(span.file));
        let wording = Wording::new(say!(
            "The model {key} has no `model` key, so Kiki cannot use it or anything set under it.",
            key = code(key)
        ));
        if let Some(alias) = &self.dotted {
            let title = say!("Quote {alias}", alias = code(alias));
            let fix = self.rename_in_headers(&document, alias, alias).map(|edits| guess(title, edits));
            return wording.and(say!("If its alias is {alias}, put that in quotes.", alias = code(alias))).fix(fix);
        }
        let Some(near) = &self.near else {
            let edits = fixes::editor(&document).set(&["models", key, "model"], &key.to_string().into());
            return wording.and(say!("Add `model`.")).fix(edits.map(|edits| guess(say!("Add `model`"), edits)));
        };
        let wording = wording.and(did_you_mean(Some(near)));
        let title = say!("Change to {value}", value = code(&near.name));
        wording.fix(self.rename_in_headers(&document, key, &near.name).map(|edits| guess(title, edits)))
    }
}

impl Incomplete {
    /// Writes the key `new` for the unquoted `old` in the header of each table under this model.
    fn rename_in_headers(&self, document: &Document, old: &str, new: &str) -> Option<Vec<Edit>> {
        let (prefix, key) = (format!("[models.{old}"), spelling::key(new, Syntax::Toml));
        let mut edits = Vec::new();
        let mut pending = vec![&self.table];
        while let Some(table) = pending.pop() {
            pending.extend(table.entries.iter().filter_map(|entry| entry.value.as_table()));
            if table.span.file == document.id
                && document.slice(table.span).strip_prefix(&prefix).is_some_and(|rest| rest.starts_with([']', '.']))
            {
                let end = table.span.start() + prefix.len();
                edits.push(Edit { span: document.span(end - old.len()..end), text: key.clone() });
            }
        }
        edits.sort_by_key(|edit| edit.span);
        edits.dedup();
        (self.can_be_renamed && !edits.is_empty()).then_some(edits)
    }
}
