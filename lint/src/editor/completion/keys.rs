//! The keys that a table still lacks, each with the start of its value.

use promptls_schemas::Syntax;
use promptls_schemas::shape::{Meaning, Shape};
use rustc_hash::FxHashSet;

use super::values::{has_choices, literals};
use super::{Choice, Completer, Completion, Kind};
use crate::editor::cursor::{Role, shapes_at};
use crate::editor::markdown;
use crate::mention::{self, Step};
use crate::syntax::{self, Node, Style};

impl Completer<'_> {
    pub(super) fn keys(&mut self) -> Vec<Completion> {
        self.join_unquoted_id();
        let given = self.given_keys();
        let mut found = Vec::new();
        for shape in shapes_at(&self.kind.shape, &self.cursor.path) {
            if let Shape::Table(table) = shape {
                let given: Vec<&str> = given.iter().filter_map(|name| Some(table.key(name)?.name)).collect();
                let mut lacking: Vec<_> = table.keys().filter(|key| !given.contains(&key.name)).collect();
                lacking.sort_by_key(|key| (!key.required, !key.common, matches!(key.shape, Shape::Any)));
                for key in lacking {
                    let documentation = markdown::key(key, self.kind.syntax);
                    let choice = Choice { name: key.name.to_owned(), kind: Kind::Key, documentation };
                    found.extend(self.entry(choice, &key.shape, &[]));
                }
            } else if let Shape::Map { key, value } = shape
                && let Some(meaning) = key.meaning
            {
                let candidates = self.model.candidates(self.view.workspace, &self.key_mention(meaning, key.declares));
                for candidate in candidates.into_iter().filter(|candidate| !given.contains(&*candidate.name)) {
                    let choice = Choice {
                        name: candidate.name,
                        kind: Kind::Name(meaning),
                        documentation: candidate.description,
                    };
                    found.extend(self.entry(choice, value, &candidate.placeholders));
                }
            }
        }
        found
    }

    /// The other keys of the table at the cursor that may not be written again.
    fn given_keys(&self) -> FxHashSet<&str> {
        let root = &syntax::parse(&self.view.document, self.kind.syntax).root;
        let mut given = FxHashSet::default();
        let Some(Node::Table(table)) = mention::nodes(&self.cursor.path, root).nth(self.cursor.path.len()) else {
            return given;
        };
        for entry in table.entries.iter() {
            // TOML opens a table again in a header or a dotted key.
            let may_recur = self.cursor.role == Role::Header
                || (self.kind.syntax == Syntax::Toml && entry.value.as_table().is_some());
            if !may_recur && !entry.key.span.touches(self.offset) {
                given.insert(&*entry.key);
            }
        }
        given
    }

    /// TOML reads a dotted id without quotes as several keys, where its author means one.
    fn join_unquoted_id(&mut self) {
        let is_ids = |shape: &&Shape| matches!(shape, Shape::Map { key, .. } if key.meaning == Some(Meaning::FieldId));
        let holds_ids = |path: &[Step]| shapes_at(&self.kind.shape, path).iter().any(is_ids);
        if self.kind.syntax != Syntax::Toml || self.cursor.quote(self.text).is_some() {
            return;
        }
        let Some(depth) = (0..=self.cursor.path.len()).find(|&depth| holds_ids(&self.cursor.path[..depth])) else {
            return;
        };
        let is_in_id = |character: char| character.is_ascii_alphanumeric() || matches!(character, '.' | '-' | '_');
        let start = match self.cursor.path.get(depth) {
            None => self.cursor.token.start,
            Some(Step::Key(first)) if first.style == Style::BareKey => first.span.start(),
            Some(_) => return,
        };
        let end = self.text.len() - self.text[start..].trim_start_matches(is_in_id).len();
        if end >= self.cursor.token.end {
            self.cursor.path.truncate(depth);
            self.cursor.token = start..end;
        }
    }

    /// A key and the start of its value, unless that is already written. A header takes only the keys of tables.
    fn entry(&self, choice: Choice, shape: &Shape, placeholders: &[String]) -> Option<Completion> {
        let mut key = self.spelt(choice, true);
        if self.cursor.role == Role::Header {
            return if holds_tables(shape) { Some(key) } else { None };
        }
        let rest = self.text[self.cursor.token.end..].trim_start_matches([' ', '\t']);
        if rest.starts_with(if self.kind.syntax == Syntax::Toml { &['=', '.'][..] } else { &[':'] }) {
            return Some(key);
        }
        let (before, after) = value_around_cursor(shape, self.kind.syntax, placeholders);
        key.text += &before;
        if !after.is_empty() {
            key.caret = Some(key.text.len());
            key.text += &after;
        }
        // In YAML, a list's first item needs a dash or a bracket before it.
        let is_yaml_list = after.is_empty() && matches!(shape, Shape::List { .. });
        key.continues = has_choices(shape) && literals(shape).len() != 1 && !is_yaml_list;
        Some(key)
    }
}

/// What follows a key, before the cursor and after it.
fn value_around_cursor(shape: &Shape, syntax: Syntax, placeholders: &[String]) -> (String, String) {
    let separator = if syntax == Syntax::Toml { " = " } else { ": " };
    let enclosed = |open: &str, close: &str| (format!("{separator}{open}"), close.to_owned());
    if !placeholders.is_empty() {
        let required: String = placeholders.iter().map(|name| format!(" ${{{name}}}")).collect();
        return enclosed("\"", &format!("{required}\""));
    }
    if let [only] = &literals(shape)[..] {
        return enclosed(only, "");
    }
    match (shape, syntax) {
        (Shape::Text(_) | Shape::Words(_), Syntax::Toml | Syntax::Json) => enclosed("\"", "\""),
        (Shape::List { .. }, Syntax::Toml | Syntax::Json) => enclosed("[", "]"),
        (Shape::Table(_) | Shape::Map { .. }, Syntax::Json) => enclosed("{", "}"),
        (Shape::Table(_) | Shape::Map { .. }, Syntax::Toml) => (String::new(), String::new()),
        (Shape::Table(_) | Shape::Map { .. }, _) => (":".to_owned(), String::new()),
        _ => enclosed("", ""),
    }
}

fn holds_tables(shape: &Shape) -> bool {
    match shape {
        Shape::Table(_) | Shape::Map { .. } => true,
        Shape::List { item, .. } => holds_tables(item),
        Shape::OneOf(alternatives) => alternatives.iter().any(holds_tables),
        _ => false,
    }
}
