//! The ids in a `fields` table, and values that may not be empty.

use promptls_schemas::Syntax;
use promptls_schemas::kiki::registry::is_removed;

use super::{Outcome, escapes};
use crate::fault::{Cause, Wording};
use crate::finding::Tag;
use crate::hosts::kiki::fixes;
use crate::hosts::kiki::keys::{BRANCH_KEYS, entries_in};
use crate::hosts::kiki::registry::{FieldIndex, Registry};
use crate::locale::translate;
use crate::suggest::{Near, did_you_mean, nearest};
use crate::syntax::{Entry, Node, Style, Table, Text, spelling};
use crate::wording::{any_of, code, full_width_advice};
use crate::{Fault, Fix, Span, Workspace, limits, rules, say};

/// The faults under `fields` in `parent`.
pub fn check(parent: &Table, registry: &Registry, outcome: Outcome) -> Vec<Fault> {
    let Some(fields) = parent.table("fields") else { return Vec::new() };
    let mut checker = Checker { fields, registry, outcome, faults: Vec::new() };
    for entry in fields.entries.iter() {
        if checker.faults.len() < limits::FINDINGS_SOUGHT {
            checker.entry(entry);
        }
    }
    checker.faults
}

/// A text under an id that is misspelt or not quoted.
pub struct Misfiled<'a> {
    /// The field that it was meant for.
    pub field: FieldIndex,
    pub key: Span,
    pub text: &'a Text,
}

/// Such texts under `fields` in `parent`, so that a slip in an id does not hide the faults in its value.
pub fn misfiled<'a>(parent: &'a Table, registry: &Registry) -> Vec<Misfiled<'a>> {
    let unknown = entries_in(parent, "fields").iter().filter(|entry| registry.get(&entry.key).is_none());
    let mut pending: Vec<(String, &Entry)> =
        unknown.take(limits::NAMES_COMPARED).map(|entry| (entry.key.to_string(), entry)).collect();
    let mut found = Vec::new();
    while let Some((id, entry)) = pending.pop() {
        match &entry.value {
            // An id has three parts at most.
            Node::Table(table) if id.matches('.').count() < 2 => {
                let inner = table.entries.iter().take(limits::NAMES_COMPARED.saturating_sub(pending.len()));
                pending.extend(inner.map(|inner| (format!("{id}.{}", &*inner.key), inner)));
            }
            Node::Text(text) if !is_removed(&id) => {
                let field = registry.index_of(&id).or_else(|| registry.index_of(&meant(&id, registry)?.name));
                found.extend(field.map(|field| Misfiled { field, key: entry.key.span, text }));
            }
            _ => {}
        }
    }
    found
}

/// The id that an unknown one is a slip for.
fn meant(id: &str, registry: &Registry) -> Option<Near> {
    match completions(id, registry).as_slice() {
        [name] => Some(Near { name: name.to_string(), is_certain: false }),
        [_, _] => None,
        _ => nearest(id, current_ids(registry)),
    }
}

fn current_ids(registry: &Registry) -> impl Iterator<Item = &str> {
    registry.fields().iter().filter(|field| field.replacement.is_none()).map(|field| field.id.as_str())
}

/// The ids of which `part` is the start or the end.
fn completions<'a>(part: &str, registry: &'a Registry) -> Vec<&'a str> {
    let completes = |id: &&str| {
        id.strip_prefix(part).is_some_and(|rest| rest.starts_with('.'))
            || id.split_once('.').is_some_and(|(_, rest)| rest == part)
    };
    current_ids(registry).filter(completes).collect()
}

struct Checker<'a> {
    fields: &'a Table,
    registry: &'a Registry,
    outcome: Outcome,
    faults: Vec<Fault>,
}

impl Checker<'_> {
    fn entry(&mut self, entry: &Entry) {
        let id = &entry.key;
        self.faults.extend(entry.value.as_text().and_then(escapes::check));
        let Some(field) = self.registry.get(id) else { return self.unknown(entry) };
        if let Some(replacement) = &field.replacement {
            self.report(
                &rules::DEPRECATED_FIELD,
                id.span,
                entry,
                What::Deprecated { replacement: replacement.clone() },
            );
        } else if !field.overridable {
            self.report(&rules::UNKNOWN_FIELD, id.span, entry, What::ReadOnly);
        }
        if !field.allow_empty && entry.value.is_word("") {
            self.report(&rules::EMPTY_FIELD, entry.span(), entry, What::Empty);
        }
    }

    fn unknown(&mut self, entry: &Entry) {
        let id = &entry.key;
        match &entry.value {
            // The line has its syntax error, and an id with a table for a value has its wrong type.
            Node::Broken(_) => {}
            Node::Table(_) if id.contains('.') => {}
            Node::Table(table) if !BRANCH_KEYS.contains(&&**id) && !table.entries.is_empty() => {
                self.nested(id, table, id.style == Style::BareKey);
            }
            _ if is_removed(id) => self.report(&rules::REMOVED_FIELD, id.span, entry, What::Removed),
            _ if id.value == "files" || BRANCH_KEYS.contains(&&**id) => {
                self.report(&rules::UNKNOWN_FIELD, id.span, entry, What::KeyOfTheBlock);
            }
            _ => self.report(&rules::UNKNOWN_FIELD, id.span, entry, What::Unknown),
        }
    }

    /// One fault for each value under keys that were meant as a single id.
    fn nested(&mut self, path: &str, table: &Table, is_toml: bool) {
        for entry in table.entries.iter() {
            let id = format!("{path}.{}", &*entry.key);
            match &entry.value {
                _ if self.faults.len() >= limits::FINDINGS_SOUGHT => return,
                Node::Table(inner) => self.nested(&id, inner, is_toml),
                Node::Broken(_) => {}
                _ => {
                    let dotted = if is_toml { dotted_span(&entry.key, &id) } else { None };
                    let what = What::Nested { id, is_toml, is_dotted: dotted.is_some() };
                    self.report(&rules::UNQUOTED_FIELD_ID, dotted.unwrap_or(entry.key.span), entry, what);
                }
            }
        }
    }

    fn report(&mut self, rule: &'static rules::Rule, span: Span, entry: &Entry, what: What) {
        let cause = FieldFault { entry: entry.clone(), fields: self.fields.clone(), what, outcome: self.outcome };
        self.faults.push(Fault::new(rule, span, cause));
    }
}

/// Where `id` is written as one dotted key that ends in `last`. The tree keeps only the first `system` of several
/// `system.x` lines, so the start is found in the source.
fn dotted_span(last: &Text, id: &str) -> Option<Span> {
    let end = last.span.end();
    let before = last.source()?[..end].strip_suffix(id)?;
    (!before.ends_with('.')).then(|| Span::new(last.span.file, before.len()..end))
}

#[derive(Debug)]
struct FieldFault {
    entry: Entry,
    /// The whole `fields` table.
    fields: Table,
    what: What,
    outcome: Outcome,
}

#[derive(Debug)]
enum What {
    Unknown,
    KeyOfTheBlock,
    Removed,
    ReadOnly,
    Deprecated { replacement: String },
    Empty,
    Nested { id: String, is_toml: bool, is_dotted: bool },
}

impl Cause for FieldFault {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let key = &self.entry.key;
        let (id, outcome) = (code(key), translate(self.outcome));
        let remove = || fixes::remove(workspace, key.span, key);
        match &self.what {
            What::Unknown => self.word_unknown(workspace),
            What::KeyOfTheBlock => {
                let fix = fixes::edit_at(workspace, span, say!("Move it out of `fields`"), |editor, path| {
                    editor.move_to(path, &fixes::sibling(path.split_last()?.1, &[key])?)
                });
                self.not_a_field(workspace)
                    .and(say!("It is a key of the table above: move it out of `fields`."))
                    .fix(fix)
            }
            What::Removed => {
                let message =
                    say!("{id} was removed from Kiki, so {outcome}. It has no replacement; delete it.", id, outcome);
                Wording::new(message).tag(Tag::Deprecated).fix(remove())
            }
            What::ReadOnly => {
                Wording::new(say!("{id} is read-only, so {outcome}. Remove it.", id, outcome)).fix(remove())
            }
            What::Deprecated { replacement } => {
                let fix = if self.is_free(replacement) { Some(key.replace_with(replacement)) } else { remove() };
                let replacement = code(replacement);
                let message = say!(
                    "{id} is deprecated: Kiki accepts it and never uses it. Write {replacement}.",
                    id,
                    replacement
                );
                Wording::new(message).tag(Tag::Deprecated).fix(fix)
            }
            What::Empty => {
                let message =
                    say!("{id} may not be empty, so {outcome}. Give it text, or remove the line.", id, outcome);
                Wording::new(message).fix(remove())
            }
            What::Nested { id, is_toml, is_dotted } => {
                let written = if *is_toml { spelling::key(id, Syntax::Toml) } else { id.clone() };
                let message = say!(
                    "{id} is read as nested keys, not as one id, so {outcome}. Write {written} directly under `fields`.",
                    id = code(id),
                    outcome,
                    written = code(&written)
                );
                if !self.is_free(id) {
                    return Wording::new(message);
                }
                if *is_dotted {
                    let is_safe = self.would_be_sound(id, workspace);
                    return Wording::new(message).fix(Fix::guess(say!("Quote the id"), span, written).safe_if(is_safe));
                }
                Wording::new(message).fix(if *is_toml { None } else { self.flatten(id, workspace) })
            }
        }
    }
}

impl FieldFault {
    fn not_a_field(&self, workspace: &Workspace) -> Wording {
        Wording::new(say!(
            "{id} is not a prompt field in {registry}, so {outcome}.",
            id = code(&self.entry.key),
            registry = Registry::of(&workspace.settings).origin,
            outcome = translate(self.outcome)
        ))
    }

    fn word_unknown(&self, workspace: &Workspace) -> Wording {
        let (id, registry) = (&self.entry.key, Registry::of(&workspace.settings));
        let mut wording = self.not_a_field(workspace).and(full_width_advice(id));
        let can_be_renamed = |name: &str| self.is_free(name) && self.entry.value.as_text().is_some();
        if let Some(near) = meant(id, registry) {
            wording = wording.and(did_you_mean(Some(&near)));
            if can_be_renamed(&near.name) {
                let is_safe = near.is_certain && self.would_be_sound(&near.name, workspace);
                wording = wording.fix(id.replace_with(&near.name).safe_if(is_safe));
            }
            return wording;
        }
        let completions = completions(id, registry);
        if completions.len() == 2 {
            for name in completions.iter().filter(|name| can_be_renamed(name)) {
                wording = wording.fix(id.replace_with(name));
            }
            return wording.and(say!("Write {ids}.", ids = any_of(completions)));
        }
        if workspace.settings.for_editor {
            return wording.and(say!("Completion lists the fields."));
        }
        wording.and(say!("`promptls list` prints the fields."))
    }

    fn is_free(&self, id: &str) -> bool {
        self.fields.entry(id).is_none()
    }

    /// Whether the field `id` would take the value. The faults of its template are reported under either id.
    fn would_be_sound(&self, id: &str, workspace: &Workspace) -> bool {
        let field = Registry::of(&workspace.settings).get(id);
        let (Some(field), Some(text)) = (field, self.entry.value.as_text()) else { return false };
        field.replacement.is_none() && (field.allow_empty || !text.is_empty())
    }

    /// Joins the nested YAML keys into one, if each holds nothing but the next.
    fn flatten(&self, id: &str, workspace: &Workspace) -> Option<Fix> {
        let outermost = self.fields.entry(id.split('.').next()?)?;
        let mut entry = outermost;
        while let Node::Table(inner) = &entry.value {
            let [only] = &inner.entries[..] else { return None };
            entry = only;
        }
        let keys = outermost.key.span.to(entry.key.span);
        let document = workspace.document(keys.file);
        let is_block_style = !document.slice(keys).contains(['{', '#', '&']);
        is_block_style.then(|| Fix::guess(say!("Write {id} as one key", id = code(id)), keys, id))
    }
}
