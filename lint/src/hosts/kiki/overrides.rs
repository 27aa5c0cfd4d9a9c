//! Override blocks and files: the one form in which every layer gives prompt fields.

use std::sync::Arc;

use promptls_schemas::kiki::OVERRIDE_FILE;

use super::form;
use super::keys::entries_in;
use super::lookup::{DeadEnd, Lookup, Purpose};
use super::registry::{FieldIndex, Registry};
use crate::syntax::{self, Node, Table, Text};
use crate::{Document, FileId, Position, Span};

/// The overrides of one block or Recipe, for every position.
#[derive(Clone, Default)]
pub struct Layer {
    pub common: Part,
    pub main: Branch<Part>,
    pub independent: Branch<Part>,
}

#[derive(Clone, Default)]
pub enum Branch<T> {
    #[default]
    Same,
    Off(Span),
    /// Used instead of the common part. The span is that of its key.
    Own(Span, Box<T>),
}

#[derive(Clone, Default)]
pub struct Part {
    pub files: Vec<Listed>,
    pub values: Vec<Value>,
    /// The values that a slip in their id keeps from Kiki, each with the field that it was meant for.
    pub misfiled: Vec<Value>,
}

/// An item of `files`. One of a form that Kiki refuses has neither a file nor a dead end.
#[derive(Clone)]
pub struct Listed {
    pub path: Text,
    pub file: Option<Arc<OverrideFile>>,
    pub dead_end: Option<Box<DeadEnd>>,
}

pub struct OverrideFile {
    pub id: FileId,
    pub values: Vec<Value>,
    /// The values that a slip in their id keeps from Kiki, each with the field that it was meant for.
    pub misfiled: Vec<Value>,
}

/// One field's value, as written.
#[derive(Clone, Debug)]
pub struct Value {
    pub field: FieldIndex,
    pub key: Span,
    pub text: Text,
}

impl Layer {
    /// Reads a block, and the files that it lists.
    pub fn load(block: &Table, lookup: Lookup) -> Arc<Layer> {
        let branch = |key: &str| Branch::read(block, key, |table| Part::load(table, lookup)).unwrap_or_default();
        Arc::new(Layer { common: Part::load(block, lookup), main: branch("main"), independent: branch("independent") })
    }

    pub fn branch(&self, position: Position) -> &Branch<Part> {
        match position {
            Position::Main => &self.main,
            Position::Sub => &Branch::Same,
            Position::Independent => &self.independent,
        }
    }

    pub fn part(&self, position: Position) -> Option<&Part> {
        self.branch(position).select(&self.common)
    }

    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        [Some(&self.common), self.main.own(), self.independent.own()].into_iter().flatten()
    }

    /// The items of `files` in every part.
    pub fn listed(&self) -> impl Iterator<Item = &Listed> {
        self.parts().flat_map(|part| &part.files)
    }
}

impl<T> Branch<T> {
    /// `None` if `parent` does not give `key` in a form that Kiki takes.
    pub fn read(parent: &Table, key: &str, own: impl FnOnce(&Table) -> T) -> Option<Branch<T>> {
        let entry = parent.entry(key)?;
        match &entry.value {
            Node::Table(table) => Some(Branch::Own(entry.key.span, Box::new(own(table)))),
            value if value.is_word("off") => Some(Branch::Off(entry.span())),
            value if value.is_word("same") => Some(Branch::Same),
            _ => None,
        }
    }

    pub fn select<'a>(&'a self, common: &'a T) -> Option<&'a T> {
        if matches!(self, Branch::Same) { Some(common) } else { self.own() }
    }

    pub fn own(&self) -> Option<&T> {
        if let Branch::Own(_, own) = self { Some(own) } else { None }
    }

    /// Where the branch departs from the common part, if it does.
    pub fn span(&self) -> Option<Span> {
        if let Branch::Off(span) | Branch::Own(span, _) = self { Some(*span) } else { None }
    }
}

impl Part {
    fn load(table: &Table, lookup: Lookup) -> Part {
        let paths = table.items("files").iter().filter_map(Node::as_text);
        let files = paths.map(|path| Listed::load(path.trimmed(), lookup)).collect();
        let registry = Registry::of(&lookup.workspace.settings);
        Part { files, values: values(table, registry), misfiled: misfiled(table, registry) }
    }

    /// From the lowest to the highest, each with its file's place in `files`.
    pub fn sources(&self) -> impl DoubleEndedIterator<Item = (Option<(usize, &Text)>, &Value)> {
        let in_files = self.files.iter().enumerate().flat_map(|(index, listed)| {
            listed.file.iter().flat_map(|file| &file.values).map(move |value| (Some((index, &listed.path)), value))
        });
        in_files.chain(self.values.iter().map(|value| (None, value)))
    }
}

impl Listed {
    fn load(path: Text, lookup: Lookup) -> Listed {
        let mut listed = Listed { path, file: None, dead_end: None };
        if listed.path.is_empty() || form::paths::override_file_flaw(&listed.path).is_some() {
            return listed;
        }
        match lookup.in_home(&listed.path, Purpose::OverrideFile) {
            Ok(place) => listed.file = Some(OverrideFile::of(&lookup.workspace.read(&place))),
            Err(dead_end) => listed.dead_end = Some(dead_end),
        }
        listed
    }
}

impl OverrideFile {
    pub fn of(document: &Document) -> Arc<OverrideFile> {
        let file = document.cached(|document| {
            let table = syntax::parse(document, OVERRIDE_FILE.syntax).table();
            let registry = Registry::of(&document.settings);
            Arc::new(OverrideFile {
                id: document.id,
                values: values(&table, registry),
                misfiled: misfiled(&table, registry),
            })
        });
        file.clone()
    }
}

/// The texts under `fields` in `parent` that belong to known fields.
fn values(parent: &Table, registry: &Registry) -> Vec<Value> {
    let entries = entries_in(parent, "fields");
    let mut values = Vec::with_capacity(entries.len());
    for entry in entries {
        if let (Some(field), Some(text)) = (registry.index_of(&entry.key), entry.value.as_text()) {
            values.push(Value { field, key: entry.key.span, text: text.clone() });
        }
    }
    values
}

fn misfiled(parent: &Table, registry: &Registry) -> Vec<Value> {
    let found = form::fields::misfiled(parent, registry).into_iter();
    found.map(|value| Value { field: value.field, key: value.key, text: value.text.clone() }).collect()
}
