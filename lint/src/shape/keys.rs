//! Keys that a table does not know: misspelt, misplaced, removed, or from another host.

use promptls_schemas::Syntax;
use promptls_schemas::shape::{self, Destination, Foreign, Key, Nested, Shape, Unknown};

use super::walk::{Subject, Walker, alternative};
use crate::finding::Tag;
use crate::locale::translate;
use crate::suggest::{Near, did_you_mean, nearest};
use crate::syntax::edit::{self, Editor, Step};
use crate::syntax::{Entry, Node, Table, Text};
use crate::wording::{all_of, code, full_width_advice};
use crate::{Cause, Fault, Fix, Severity, Span, Wording, Workspace, rules, say};

impl Walker {
    pub fn table(&mut self, table: &Table, shape: &'static shape::Table, subject: &Subject) {
        let subject = Subject { root: subject.root.or(Some(shape)), ..subject.clone() };
        let mut misspelt = Vec::new();
        for entry in table.entries.iter() {
            match shape.key(&entry.key) {
                Some(key) => self.entry(entry, key, &subject),
                None if self.is_full() => return,
                None => misspelt.extend(self.unknown_key(entry, table, shape, &subject)),
            }
        }
        self.missing_keys(table, shape, &misspelt, &subject);
    }

    /// Reports a key that `shape` lacks, if it deserves that. Returns the key that it was meant to be, or to be in.
    fn unknown_key(
        &mut self,
        entry: &Entry,
        table: &Table,
        shape: &'static shape::Table,
        subject: &Subject,
    ) -> Option<&'static str> {
        let origin = Origin::of(entry, shape, subject)?;
        let meant = match &origin {
            Origin::Foreign(foreign) => foreign.rename.and_then(|name| shape.key(name)),
            Origin::Misspelt(near) => shape.key(&near.name),
            _ => None,
        };
        let accounts_for = match &origin {
            Origin::Foreign(Foreign { moved_to: Some(Destination::Under(name)), .. }) => Some(*name),
            _ => meant.map(|key| key.name),
        };
        // The line has its syntax error.
        if matches!(entry.value, Node::Broken(_)) {
            return accounts_for;
        }
        // Renaming onto a key that is there would make a duplicate.
        let free = meant.filter(|key| table.entry(key.name).is_none());
        // The slip leaves a required key missing, which fails the file even where unknown keys do not.
        let leaves_a_gap = shape.unknown != Unknown::Refused && free.is_some_and(|key| key.required);
        let is_refused = (shape.unknown == Unknown::Refused || leaves_a_gap) && !subject.is_lenient;
        let subject = Subject { is_lenient: !is_refused, ..subject.clone() };

        let mut value_faults = free.map(|key| Walker::try_as(entry, key, &subject)).unwrap_or_default();
        let is_clean = value_faults.is_empty();
        value_faults.retain(|fault| fault.rule != &rules::MISSING_KEY);
        // A value that does not suit the other key at all suggests that this is no slip: `top_k = 40` is no `top_p`.
        let is_about_the_whole = |fault: &Fault| [entry.key.span, entry.value.span()].contains(&fault.span);
        let (is_misspelt, suits) = match &origin {
            Origin::Misspelt(near) => (true, near.is_certain || !value_faults.iter().any(is_about_the_whole)),
            _ => (false, value_faults.is_empty()),
        };
        let renaming = match free {
            Some(key) if suits => Some(Renaming { key, is_clean }),
            _ => None,
        };

        let rule = match origin {
            Origin::Foreign(foreign) if foreign.removed => &rules::REMOVED_KEY,
            _ if !is_refused => &rules::IGNORED_KEY,
            _ if leaves_a_gap => &rules::MISSING_KEY,
            _ => &rules::UNKNOWN_KEY,
        };
        let cause = UnknownKey { subject: subject.clone(), key: entry.key.clone(), shape, origin, renaming };
        if is_refused {
            self.refuse(rule, entry.key.span, &subject, cause);
        } else {
            self.verdict
                .faults
                .push(Fault::new(rule, entry.key.span, cause).with_severity(rule.severity.min(Severity::Warning)));
        }
        if is_misspelt && suits {
            self.verdict.faults.extend(value_faults);
        }
        accounts_for
    }
}

/// How an unknown key probably came to be here.
#[derive(Debug)]
enum Origin {
    Foreign(&'static Foreign),
    /// It is a key of the root, written below a TOML header.
    TopLevel,
    Misspelt(Near),
    Nested(&'static Nested),
    Unknown,
}

impl Origin {
    /// None for a key that draws no finding.
    fn of(entry: &Entry, shape: &'static shape::Table, subject: &Subject) -> Option<Origin> {
        let key = &*entry.key;
        if let Some(foreign) = shape.foreign.iter().find(|foreign| foreign.name == key) {
            let is_accepted = foreign.nullable && entry.value.is_null();
            return if is_accepted { None } else { Some(Origin::Foreign(foreign)) };
        }
        if shape.unknown == Unknown::Unchecked {
            return None;
        }
        if subject.kind.syntax == Syntax::Toml && suits_the_root(entry, shape, subject) {
            return Some(Origin::TopLevel);
        }
        if let Some(near) = nearest(key, shape.keys().map(|key| key.name)) {
            return Some(Origin::Misspelt(near));
        }
        match shape.nested {
            Some(nested) if (nested.test)(key) => Some(Origin::Nested(nested)),
            _ if shape.unknown == Unknown::Tolerated => None,
            _ => Some(Origin::Unknown),
        }
    }
}

/// Whether the root, if it is not `shape` itself, has this key and would take its value.
fn suits_the_root(entry: &Entry, shape: &shape::Table, subject: &Subject) -> bool {
    let Some(root) = subject.root.filter(|root| !std::ptr::eq(*root, shape)) else { return false };
    let Some(key) = root.key(&entry.key) else { return false };
    // Of a key that is not checked we know too little, and a table has a header of its own.
    !matches!(key.shape, Shape::Any)
        && entry.value.as_table().is_none()
        && alternative(&entry.value, &key.shape).is_some()
}

#[derive(Debug)]
struct UnknownKey {
    subject: Subject,
    key: Text,
    shape: &'static shape::Table,
    origin: Origin,
    renaming: Option<Renaming>,
}

/// A key that is free, and takes a value of this type.
#[derive(Debug)]
struct Renaming {
    key: &'static Key,
    /// The value has no fault under that key.
    is_clean: bool,
}

impl Cause for UnknownKey {
    fn word(&self, _: Span, workspace: &Workspace) -> Wording {
        let (key, outcome) = (code(&self.key), self.subject.outcome());
        let wording = match (&self.origin, &self.subject.name) {
            (Origin::Foreign(foreign), _) if foreign.removed => {
                Wording::new(say!("{key} was removed, so {outcome}.", key, outcome)).tag(Tag::Deprecated)
            }
            (_, Some(table)) => Wording::new(say!(
                "{key} is not a known key in {table}, so {outcome}.",
                key,
                table = code(table),
                outcome
            )),
            (_, None) => Wording::new(say!("{key} is not a known key, so {outcome}.", key, outcome)),
        };
        let wording = match &self.origin {
            Origin::Foreign(foreign) => wording.and(translate(foreign.advice).to_owned()),
            Origin::TopLevel => wording.and(say!("It is a top-level key: move it above the first `[table]` header.")),
            Origin::Misspelt(near) => wording.and(did_you_mean(Some(near))),
            Origin::Nested(nested) => wording.and(translate(nested.advice).to_owned()),
            Origin::Unknown => wording
                .and(full_width_advice(&self.key))
                .and(say!("The keys here are {keys}.", keys = all_of(self.shape.keys().map(|key| key.name)))),
        };
        wording.fix(self.rename().or_else(|| self.restructure(workspace)))
    }
}

impl UnknownKey {
    fn rename(&self) -> Option<Fix> {
        let Renaming { key, is_clean } = self.renaming.as_ref()?;
        let is_certain = match &self.origin {
            Origin::Misspelt(near) => near.is_certain,
            // A key from another host may be there for that host, and its value may mean something else.
            Origin::Foreign(foreign) => foreign.removed,
            _ => false,
        };
        // An agent runs without a key that is ignored, and the model would get something else with it.
        let is_ignored = self.subject.is_lenient;
        Some(self.key.replace_with(key.name).safe_if(is_certain && *is_clean && !is_ignored))
    }

    /// The fix that moves the entry to where it belongs, or removes it.
    fn restructure(&self, workspace: &Workspace) -> Option<Fix> {
        let document = workspace.document(self.key.span.file);
        let editor = Editor::new(&document, self.subject.kind.syntax);
        let from = editor.path_to(self.key.span)?;
        let (&own, table) = from.split_last()?;
        let to: Vec<Step> = match self.origin {
            Origin::Foreign(&Foreign { moved_to: Some(destination), .. }) => match destination {
                Destination::Path(path) => path.iter().map(|&key| key.into()).collect(),
                Destination::Under(inner) => [table, &[inner.into(), own]].concat(),
                Destination::Up => [table.split_last()?.1, &[own]].concat(),
                Destination::Dissolved => {
                    return Some(edit::guess(say!("Move its keys one level up"), editor.move_to(&from, table)?));
                }
                Destination::Unwrapped => {
                    return Some(edit::guess(say!("Write it as a plain string"), editor.unwrap_text(&from)?));
                }
            },
            Origin::Foreign(foreign) if foreign.removable => {
                return Some(edit::guess(say!("Remove {key}", key = code(&self.key)), editor.remove(&from)?));
            }
            Origin::TopLevel => vec![own],
            Origin::Nested(nested) => [table, &[nested.under.into(), own]].concat(),
            Origin::Unknown => match self.only_table_that_takes_it() {
                Some(inner) => [table, &[inner.into(), own]].concat(),
                None if self.subject.root?.key(&self.key).is_some() => vec![own],
                None => return None,
            },
            _ => return None,
        };
        let keys: Vec<&str> = to.iter().filter_map(Step::key).collect();
        let title = match keys[..] {
            [only] if self.key.value == only => say!("Move it to the top level"),
            _ => say!("Move it to {path}", path = code(keys.join("."))),
        };
        Some(edit::guess(title, editor.move_to(&from, &to)?))
    }

    /// The one table directly below this one that knows the key.
    fn only_table_that_takes_it(&self) -> Option<&'static str> {
        let mut tables = self.shape.keys().filter(|key| key.shape.has_key(&self.key));
        let first = tables.next()?;
        if tables.next().is_some() { None } else { Some(first.name) }
    }
}
