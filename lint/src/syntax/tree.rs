//! The one spanned value tree that TOML, YAML, JSON and frontmatter become. Cloning any part of it is cheap.

use std::sync::Arc;

use promptls_schemas::shape::is_camel_case_of;
use rustc_hash::FxHashMap;

use super::Text;
use crate::Span;

#[derive(Clone, Debug)]
pub enum Node {
    Null(Span),
    Bool(Span, bool),
    Integer(Span, i64),
    Float(Span, f64),
    Date(Span),
    Text(Text),
    List(Span, Arc<[Node]>),
    Table(Table),
    /// A value lost to a syntax error. Every check passes over it in silence.
    Broken(Span),
}

#[derive(Clone, Debug)]
pub struct Table {
    /// A TOML header, a whole inline table, or from a YAML mapping's first key to its last value.
    pub span: Span,
    pub entries: Arc<[Entry]>,
    /// A syntax error may have cost it entries, so the lack of a key proves nothing.
    pub damaged: bool,
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// A YAML key that is not a string appears as it was written.
    pub key: Text,
    pub value: Node,
}

impl Node {
    pub fn span(&self) -> Span {
        match self {
            Node::Null(span) | Node::Date(span) | Node::Broken(span) | Node::List(span, _) => *span,
            Node::Bool(span, _) | Node::Integer(span, _) | Node::Float(span, _) => *span,
            Node::Text(text) => text.span,
            Node::Table(table) => table.span,
        }
    }

    pub fn as_text(&self) -> Option<&Text> {
        if let Node::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_table(&self) -> Option<&Table> {
        if let Node::Table(table) = self { Some(table) } else { None }
    }

    pub fn as_list(&self) -> Option<&[Node]> {
        if let Node::List(_, items) = self { Some(items) } else { None }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Node::Bool(_, value) = self { Some(*value) } else { None }
    }

    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Node::Integer(_, value) => Some(value as f64),
            Node::Float(_, value) => Some(value),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Node::Null(_))
    }

    pub fn is_word(&self, word: &str) -> bool {
        self.as_text().is_some_and(|text| text.value == word)
    }

    /// A list's items, or this value alone.
    pub fn one_or_many(&self) -> &[Node] {
        self.as_list().unwrap_or(std::slice::from_ref(self))
    }

    /// The trimmed strings of a list, or the pieces of one string between commas.
    pub fn comma_list(&self) -> Vec<Text> {
        match self {
            Node::Text(text) => text.pieces(|character| character == ',').collect(),
            other => other.one_or_many().iter().filter_map(Node::as_text).map(Text::trimmed).collect(),
        }
    }
}

impl Table {
    pub fn empty(span: Span) -> Table {
        Table { span, entries: Arc::default(), damaged: false }
    }

    /// `upper` laid over this table: tables merge key by key, and any other value is replaced.
    pub fn merged(&self, upper: &Table) -> Table {
        let mut entries = self.entries.to_vec();
        let positions: FxHashMap<&str, usize> =
            self.entries.iter().enumerate().map(|(index, entry)| (&*entry.key, index)).collect();
        for entry in upper.entries.iter() {
            match (positions.get(&*entry.key).map(|&index| &mut entries[index]), &entry.value) {
                (Some(Entry { value: Node::Table(lower), .. }), Node::Table(upper)) => *lower = lower.merged(upper),
                (Some(lower), _) => *lower = entry.clone(),
                (None, _) => entries.push(entry.clone()),
            }
        }
        Table { span: self.span, entries: entries.into(), damaged: self.damaged || upper.damaged }
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.key.value == key)
    }

    /// The last entry spelt `key` or its camelCase.
    pub fn entry_in_either_case(&self, key: &str) -> Option<&Entry> {
        self.entries.iter().rfind(|entry| is_camel_case_of(&entry.key, key))
    }

    /// The value of `key`, unless it is null.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.value).filter(|value| !value.is_null())
    }

    pub fn get_in_either_case(&self, key: &str) -> Option<&Node> {
        self.entry_in_either_case(key).map(|entry| &entry.value)
    }

    pub fn text(&self, key: &str) -> Option<&Text> {
        self.get(key)?.as_text()
    }

    pub fn table(&self, key: &str) -> Option<&Table> {
        self.get(key)?.as_table()
    }

    pub fn bool(&self, key: &str) -> Option<bool> {
        self.get(key)?.as_bool()
    }

    /// Empty unless the value is a list.
    pub fn items(&self, key: &str) -> &[Node] {
        self.get(key).and_then(Node::as_list).unwrap_or_default()
    }

    pub fn comma_list(&self, key: &str) -> Vec<Text> {
        self.get(key).map(Node::comma_list).unwrap_or_default()
    }
}

impl Entry {
    /// The key and a scalar value; the key alone if the value is a collection, which may be long or lie elsewhere.
    pub fn span(&self) -> Span {
        match &self.value {
            Node::List(..) | Node::Table(_) => self.key.span,
            scalar if scalar.span().file != self.key.span.file => self.key.span,
            scalar => self.key.span.to(scalar.span()),
        }
    }
}
