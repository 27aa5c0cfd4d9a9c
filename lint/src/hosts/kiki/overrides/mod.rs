//! Override blocks and files: the one form in which every layer gives prompt fields.

pub mod fields;
pub mod template;

use std::sync::Arc;

use promptls_schemas::kiki::OVERRIDE_FILE;

use super::registry::{FieldIndex, Registry};
use crate::syntax::{self, Node, Table, Text};
use crate::wording::code;
use crate::{Document, FileId, Finding, Fix, Position, Span, paths, rules, shape};

/// One field's value, as written.
#[derive(Clone, Debug)]
pub struct Value {
    pub field: FieldIndex,
    pub key: Span,
    pub text: Text,
}

pub struct OverrideFile {
    pub id: FileId,
    pub values: Vec<Value>,
    pub findings: Vec<Finding>,
}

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
}

#[derive(Clone)]
pub struct Listed {
    pub path: Text,
    /// `None` until it is loaded, or if it cannot be.
    pub file: Option<Arc<OverrideFile>>,
}

impl OverrideFile {
    pub fn of<'a>(document: &'a Document, registry: &Registry) -> &'a Arc<OverrideFile> {
        document.memo(|| {
            let mut findings = shape::check_file(document, &OVERRIDE_FILE);
            if document.bom_len() > 0 {
                let message = "This file starts with a byte order mark, which some Kiki releases take for a syntax error in an override file. Save it as UTF-8 without one.";
                let fix = Fix::safe("Remove the byte order mark", document.span(0..document.bom_len()), "");
                findings.push(Finding::new(&rules::SYNTAX_ERROR, document.first_line(), message).warning_if(true).fix(fix));
            }
            let values = fields::read(&syntax::parse(document, OVERRIDE_FILE.syntax).table(), registry, OVERRIDE_FILE.refusal, &mut findings);
            Arc::new(OverrideFile { id: document.id, values, findings })
        })
    }
}

/// What a fault in a block's ids, paths or values does, since Kiki looks at those only then.
pub const FAILS_BINDING: &str = "agents that get it fail to start";

impl Layer {
    /// Reads a block whose shape has been checked. `refusal` is what a fault in its form does.
    pub fn read(block: &Table, registry: &Registry, refusal: &str, findings: &mut Vec<Finding>) -> Arc<Layer> {
        let common = Part::read(block, registry, refusal, findings);
        let mut branch = |key: &str| {
            check_branch(block, key, !declares_nothing(block), "`files` or `fields`", refusal, findings);
            if let Some(entry) = block.entry(key).filter(|entry| entry.value.as_table().is_some_and(declares_nothing)) {
                let message = format!(
                    "`{key}` holds no file or field, so {refusal}. To give this position nothing, write `off`."
                );
                findings.push(Finding::new(&rules::CONFLICTING_KEYS, entry.key.span, message));
            }
            Branch::read(block, key, |table| Part::read(table, registry, refusal, findings)).unwrap_or_default()
        };
        let (main, independent) = (branch("main"), branch("independent"));
        Arc::new(Layer { common, main, independent })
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

    pub fn parts_mut(&mut self) -> impl Iterator<Item = &mut Part> {
        let branches = [&mut self.main, &mut self.independent].into_iter();
        branches
            .filter_map(|branch| if let Branch::Own(_, part) = branch { Some(&mut **part) } else { None })
            .chain([&mut self.common])
    }

    pub fn defines(&self, field: FieldIndex, position: Position) -> bool {
        self.part(position).is_some_and(|part| part.sources().any(|(_, value)| value.field == field))
    }
}

impl<T> Branch<T> {
    /// `None` if `parent` does not give `key` in a form that Kiki takes.
    pub fn read(parent: &Table, key: &str, own: impl FnOnce(&Table) -> T) -> Option<Branch<T>> {
        let entry = parent.entry(key)?;
        match &entry.value {
            Node::Table(table) => Some(Branch::Own(entry.key.span, Box::new(own(table)))),
            value if value.is_word("off") => Some(Branch::Off(entry.span())),
            value => value.is_word("same").then_some(Branch::Same),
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
    fn read(table: &Table, registry: &Registry, refusal: &str, findings: &mut Vec<Finding>) -> Part {
        let written = table.items("files").iter().filter_map(Node::as_text).map(Text::trimmed);
        let files: Vec<Listed> = written.map(|path| Listed { path, file: None }).collect();
        findings.extend(files.iter().filter_map(|listed| check_path(&listed.path, refusal)));
        Part { files, values: fields::read(table, registry, FAILS_BINDING, findings) }
    }

    /// From the lowest to the highest, each with its file's place in `files`.
    pub fn sources(&self) -> impl DoubleEndedIterator<Item = (Option<(usize, &Text)>, &Value)> {
        let in_files = self.files.iter().enumerate().flat_map(|(index, listed)| {
            listed.file.iter().flat_map(|file| &file.values).map(move |value| (Some((index, &listed.path)), value))
        });
        in_files.chain(self.values.iter().map(|value| (None, value)))
    }
}

/// Whether a block's own `files` and `fields` are surely empty. Any other key in it is a fault of its own.
pub fn declares_nothing(block: &Table) -> bool {
    let is_empty = |value: &Node| {
        value.as_list().is_some_and(<[_]>::is_empty)
            || value.as_table().is_some_and(|table| table.entries.is_empty() && !table.damaged)
    };
    !block.damaged
        && block.entries.iter().all(|entry| matches!(&*entry.key, "main" | "independent") || is_empty(&entry.value))
}

/// Reports a `same` branch that has no common part to refer to.
pub fn check_branch(
    parent: &Table,
    key: &str,
    has_common: bool,
    common: &str,
    refusal: &str,
    findings: &mut Vec<Finding>,
) {
    if let Some(same) = parent.get(key).filter(|value| !has_common && value.is_word("same")) {
        let message =
            format!("`same` refers to the {common} beside it, and there is none, so {refusal}. Remove `{key}`.");
        findings.push(Finding::new(&rules::CONFLICTING_KEYS, same.span(), message));
    }
}

fn check_path(path: &Text, refusal: &str) -> Option<Finding> {
    let fault = match paths::is_absolute_anywhere(path) {
        true => "is absolute",
        false if path.split(['/', '\\']).any(|segment| segment == "..") => "holds `..`",
        false => return None,
    };
    let message = format!("{} {fault}, so {refusal}. Write the path from the Kiki home down to the file.", code(path));
    Some(Finding::new(&rules::INVALID_PATH, path.span, message))
}
