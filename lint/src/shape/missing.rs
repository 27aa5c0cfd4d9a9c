//! Required keys that a table lacks.

use promptls_schemas::shape::{self, Key, Shape};
use promptls_schemas::{FileKind, Syntax};
use serde_json::Value;

use super::walk::{Subject, Walker};
use crate::locale::translate;
use crate::syntax::edit::{self, Editor, Step};
use crate::syntax::{self, Table};
use crate::wording::{all_of, code};
use crate::{Cause, Document, Fix, Span, Wording, Workspace, paths, rules, say};

impl Walker {
    /// `misspelt` are the keys that others were meant to be. Each of those is one fault, not also a missing key.
    pub fn missing_keys(&mut self, table: &Table, shape: &shape::Table, misspelt: &[&str], subject: &Subject) {
        let is_given = |name: &str| {
            let entry = if shape.camel_case { table.entry_in_either_case(name) } else { table.entry(name) };
            entry.is_some() || misspelt.contains(&name)
        };
        let keys: Vec<&Key> = shape.keys().filter(|key| key.required && !is_given(key.name)).collect();
        if !keys.is_empty() && !table.damaged {
            let cause = MissingKeys { subject: subject.clone(), table: table.clone(), keys };
            self.refuse(&rules::MISSING_KEY, subject.place, subject, cause);
        }
    }
}

#[derive(Debug)]
struct MissingKeys {
    subject: Subject,
    table: Table,
    keys: Vec<&'static Key>,
}

impl Cause for MissingKeys {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let (subject, outcome) = (self.subject.title(), self.subject.outcome());
        let keys = all_of(self.keys.iter().map(|key| key.name));
        let mut wording = Wording::new(say!("{subject} lacks {keys}, so {outcome}.", subject, keys, outcome));
        for key in &self.keys {
            wording = wording.and(say!("Add {key}: {purpose}", key = code(key.name), purpose = translate(key.doc)));
        }
        wording.fix(self.addition(say!("Add {keys}", keys), span, workspace))
    }
}

impl MissingKeys {
    fn addition(&self, title: String, span: Span, workspace: &Workspace) -> Option<Fix> {
        let (document, kind) = (workspace.document(span.file), self.subject.kind);
        let editor = Editor::new(&document, kind.syntax);
        let path = match self.table.entries.first() {
            Some(first) => editor.path_to(first.key.span)?.split_last()?.1.to_vec(),
            None if self.subject.name.is_none() => Vec::new(),
            None => editor.path_to(self.table.span)?,
        };
        let mut entries = first_values(self.keys.iter().copied(), &document, kind)?;
        // A table such as `[options.terse]` is not named after its file.
        if let [_, .., Step::Key(own_key)] = path[..]
            && let Some((_, name)) = entries.iter_mut().find(|(key, _)| *key == "name")
        {
            *name = own_key.into();
        }
        Some(edit::guess(title, editor.add_all(&path, &entries)?))
    }
}

/// A valid value to start from for each of `keys`, unless only the user can know one.
pub fn first_values(
    keys: impl Iterator<Item = &'static Key>,
    document: &Document,
    kind: &FileKind,
) -> Option<Vec<(&'static str, Value)>> {
    let mut entries = Vec::new();
    for key in keys {
        let mut shapes = key.shape.alternatives().iter();
        entries.push((key.name, shapes.find_map(|shape| first_value(key.name, shape, document, kind))?));
    }
    Some(entries)
}

fn first_value(key: &str, shape: &Shape, document: &Document, kind: &FileKind) -> Option<Value> {
    match *shape {
        Shape::Bool | Shape::False => Some(false.into()),
        Shape::Words([first, ..]) => Some((*first).into()),
        Shape::Number { min, max, .. } => Some((1.0_f64.clamp(min, max) as i64).into()),
        Shape::List { min: 0, .. } | Shape::CommaList(_) => Some(Value::Array(Vec::new())),
        Shape::Map { .. } => Some(Value::Object(Default::default())),
        Shape::Table(table) => {
            let entries = first_values(table.keys().filter(|key| key.required), document, kind)?;
            Some(entries.into_iter().collect())
        }
        // A made-up name of a model or a file would be another fault.
        Shape::Text(text) if text.meaning.is_none() || text.declares => {
            let own = match key {
                "name" | "id" => own_name(document, kind),
                "description" => first_line_of_prose(document, kind),
                _ => "",
            };
            let is_valid = |value: &&str| !value.is_empty() && text.pattern.is_none_or(|pattern| (pattern.test)(value));
            let placeholders = if key == "version" { ["0.1.0", "1"] } else { ["TODO", "todo"] };
            [own].into_iter().chain(placeholders).find(is_valid).map(Value::from)
        }
        _ => None,
    }
}

/// A file is known by its own name, or by its folder's where all of its kind have the same one, as `SKILL.md` has.
fn own_name<'a>(document: &'a Document, kind: &FileKind) -> &'a str {
    let stem = paths::stem(paths::name(&document.path));
    let has_own_name =
        matches!(kind.syntax, Syntax::Frontmatter(_)) && !stem.bytes().all(|byte| byte.is_ascii_uppercase());
    if has_own_name { stem } else { document.path.parent().map_or(stem, paths::name) }
}

fn first_line_of_prose<'a>(document: &'a Document, kind: &FileKind) -> &'a str {
    const LONGEST: usize = 200;
    let first = syntax::parse(document, kind.syntax).body.lines().next().unwrap_or_default();
    let is_suitable = first.len() <= LONGEST && !first.contains(['$', '{', '<']);
    if is_suitable { first.trim_start_matches(['#', '\u{feff}']).trim() } else { "" }
}
