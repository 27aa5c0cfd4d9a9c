//! The keys that a table still lacks, each with the start of its value.

use promptls_schemas::Syntax;
use promptls_schemas::shape::{Meaning, Shape};
use rustc_hash::FxHashSet;

use super::{Completion, Kind, Site};
use crate::editor::cursor::{Role, shapes_at};
use crate::editor::markdown;
use crate::mention::{self, Step};
use crate::syntax::{self, Node, Style};

impl Site<'_> {
    pub(super) fn keys(&mut self) -> Vec<Completion> {
        self.join_unquoted_id();
        let root = &syntax::parse(&self.view.document, self.kind.syntax).root;
        let table = mention::nodes(&self.cursor.path, root).nth(self.cursor.path.len()).and_then(Node::as_table);
        let is_header = self.cursor.role == Role::Header;
        // TOML opens a table again in a header or a dotted key.
        let may_recur = |value: &Node| is_header || (self.kind.syntax == Syntax::Toml && value.as_table().is_some());
        let others = table.iter().flat_map(|table| table.entries.iter());
        let others = others.filter(|entry| !entry.key.span.touches(self.offset) && !may_recur(&entry.value));
        let given: FxHashSet<&str> = others.map(|entry| &*entry.key).collect();

        let mut found = Vec::new();
        for shape in shapes_at(&self.kind.shape, &self.cursor.path) {
            match shape {
                Shape::Table(table) => {
                    let given: Vec<_> = given.iter().filter_map(|name| Some(table.key(name)?.name)).collect();
                    for key in table.keys().filter(|key| !given.contains(&key.name)) {
                        let completion = self.spelt(key.name, true, Kind::Key, markdown::key(key, self.kind.syntax));
                        found.extend(self.with_value(completion, &key.shape, &[]));
                    }
                }
                Shape::Map { key, value } => {
                    let Some(meaning) = key.meaning else { continue };
                    let mention = self.mention(meaning, self.cursor.content(self.text), key.declares, true);
                    let candidates = self.model.candidates(self.view.workspace, &mention);
                    for candidate in candidates.into_iter().filter(|candidate| !given.contains(&*candidate.name)) {
                        let completion = self.spelt(&candidate.name, true, Kind::Name(meaning), candidate.description);
                        found.extend(self.with_value(completion, value, &candidate.placeholders));
                    }
                }
                _ => {}
            }
        }
        found
    }

    /// TOML reads `system.la` as two keys, where its author means the start of one field id.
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

    /// Adds what follows a key, unless that is already written. A header takes only the keys of tables.
    fn with_value(&self, mut key: Completion, shape: &Shape, placeholders: &[String]) -> Option<Completion> {
        let is_table = |shape: &Shape| matches!(shape, Shape::Table(_) | Shape::Map { .. });
        if self.cursor.role == Role::Header {
            let holds_tables =
                |shape: &Shape| matches!(shape, Shape::List { item, .. } if item.alternatives().iter().any(is_table));
            return shape.alternatives().iter().any(|shape| is_table(shape) || holds_tables(shape)).then_some(key);
        }
        let is_toml = self.kind.syntax == Syntax::Toml;
        let rest = self.text[self.cursor.token.end..].trim_start_matches([' ', '\t']);
        if rest.starts_with(if is_toml { &['=', '.'][..] } else { &[':'] }) {
            return Some(key);
        }
        let required: String = placeholders.iter().map(|name| format!(" ${{{name}}}")).collect();
        let (before, after) = match shape.alternatives() {
            _ if !required.is_empty() => (if is_toml { " = \"" } else { ": \"" }, required + "\""),
            [Shape::Text(_) | Shape::Words(_)] if is_toml => (" = \"", "\"".to_owned()),
            [Shape::List { .. }] if is_toml => (" = [", "]".to_owned()),
            [only] if is_table(only) => (if is_toml { "" } else { ":" }, String::new()),
            _ => (if is_toml { " = " } else { ": " }, String::new()),
        };
        key.text += before;
        key.caret = (!after.is_empty()).then_some(key.text.len());
        key.text += &after;
        Some(key)
    }
}
