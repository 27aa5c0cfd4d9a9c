//! Structural edits as changes to the text, so that comments, order and line ends stay.
//!
//! New lines are written as `\n`; whoever applies an edit adapts them to the file.

mod flow;
mod lines;
#[cfg(test)]
mod model_tests;
mod places;
mod reshape;
#[cfg(test)]
mod tests;
mod toml;
mod toml_moves;
mod values;
mod yaml;
mod yaml_moves;

use promptls_schemas::Syntax;
use serde_json::Value;

use super::frontmatter::Fences;
use super::{Entry, Node, Parsed, Table};
use crate::{Document, Edit, Fix};

/// Each method gives `None` where it cannot edit cleanly: in a file with a syntax error, through a YAML alias, or
/// onto a key that is taken.
pub struct Editor<'a> {
    document: &'a Document,
    syntax: Syntax,
    parsed: &'a Parsed,
}

/// One step of a path from the root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

impl<'a> From<&'a str> for Step<'a> {
    fn from(key: &'a str) -> Step<'a> {
        Step::Key(key)
    }
}

/// A fix of `edits`, which is a guess until [`Fix::safe_if`] says otherwise.
pub fn guess(title: String, edits: Vec<Edit>) -> Fix {
    Fix { title, safe: false, edits, creates: None }
}

/// `text` after `edits`, which are in order and do not overlap.
pub fn apply(text: &str, edits: &[&Edit]) -> String {
    let (mut applied, mut at) = (String::with_capacity(text.len()), 0);
    for edit in edits {
        applied.extend([&text[at..edit.span.start()], &edit.text]);
        at = edit.span.end();
    }
    applied + &text[at..]
}

/// A node on the way down a path.
#[derive(Clone, Copy)]
struct Stop<'a> {
    node: &'a Node,
    /// The entry whose value it is. The root and list items have none.
    entry: Option<&'a Entry>,
}

/// A path, and the nodes on it as far as they exist.
struct Route<'a, 'p> {
    path: Vec<Step<'p>>,
    /// The root is the first.
    stops: Vec<Stop<'a>>,
}

impl<'a> Editor<'a> {
    pub fn new(document: &'a Document, syntax: Syntax) -> Editor<'a> {
        Editor { document, syntax, parsed: super::parse(document, syntax) }
    }

    /// Gives the key at `path` this value, and creates the tables above it.
    pub fn set<'p>(&self, path: &[impl Into<Step<'p>> + Copy], value: &Value) -> Option<Vec<Edit>> {
        let route = self.route(path)?;
        if !route.is_whole() {
            let (Step::Key(key), table) = route.path.split_last()? else { return None };
            return self.add_all(table, &[(key, value.clone())]);
        }
        match self.syntax {
            Syntax::Toml => self.replace_in_toml(&route, value),
            _ => self.replace_in_yaml(&route, value),
        }
    }

    /// Adds keys that the table at `path` lacks, and creates that table if need be.
    pub fn add_all<'p>(&self, path: &[impl Into<Step<'p>> + Copy], entries: &[(&str, Value)]) -> Option<Vec<Edit>> {
        let route = self.route(path)?;
        if entries.is_empty() || entries.iter().any(|(key, _)| route.has_key(key)) {
            return None;
        }
        match self.syntax {
            Syntax::Toml => self.add_to_toml(&route, entries),
            _ => self.add_to_yaml(&route, entries),
        }
    }

    /// Removes an entry or a list item. Comments on lines of their own stay.
    pub fn remove<'p>(&self, path: &[impl Into<Step<'p>> + Copy]) -> Option<Vec<Edit>> {
        let route = self.whole_route(path)?;
        match self.syntax {
            Syntax::Toml => self.remove_from_toml(&route),
            _ => self.remove_from_yaml(&route),
        }
    }

    /// Moves an entry with its comments. `to` ends in its new key, and the tables above that need not exist.
    pub fn move_to<'p, 'q>(
        &self,
        from: &[impl Into<Step<'p>> + Copy],
        to: &[impl Into<Step<'q>> + Copy],
    ) -> Option<Vec<Edit>> {
        let (from, to) = (self.whole_route(from)?, self.route(to)?);
        let has_room = to.table().is_some() || to.last().node.is_null();
        if from.last().entry.is_none() || !has_room || to.path.starts_with(&from.path) {
            return None;
        }
        let mut edits = match self.syntax {
            Syntax::Toml => self.move_in_toml(&from, &to)?,
            _ => self.move_in_yaml(&from, &to)?,
        };
        edits.sort_by_key(|edit| edit.span);
        let overlap = edits.windows(2).any(|pair| pair[0].span.end() > pair[1].span.start());
        if overlap { None } else { Some(edits) }
    }

    /// Adds an item to the end of the list at `path`, and creates that list if need be.
    pub fn append<'p>(&self, path: &[impl Into<Step<'p>> + Copy], item: &Value) -> Option<Vec<Edit>> {
        let route = self.route(path)?;
        let list = route.last().node;
        if !route.is_whole() || list.is_null() {
            return self.set(&route.path, &Value::Array(vec![item.clone()]));
        }
        let items = list.as_list()?;
        if self.is_flow(list) {
            return Some(self.push_in_flow(list, &[values::inline(item, self.syntax)]));
        }
        match self.syntax {
            Syntax::Toml => self.append_toml_table(&route, item),
            _ => self.append_to_yaml(list, items, item),
        }
    }

    fn route<'p>(&self, path: &[impl Into<Step<'p>> + Copy]) -> Option<Route<'a, 'p>> {
        let is_editable = self.document.fault.is_none()
            && self.parsed.errors.is_empty()
            && self.syntax != Syntax::Text
            && !matches!(self.parsed.fences, Fences::Unclosed(_));
        if !is_editable {
            return None;
        }
        let path: Vec<Step> = path.iter().map(|&step| step.into()).collect();
        let mut stops = vec![Stop { node: &self.parsed.root, entry: None }];
        for step in &path {
            let parent = stops[stops.len() - 1].node;
            let stop = match (step, parent) {
                (Step::Key(_), Node::Null(_)) => break,
                (Step::Key(key), Node::Table(table)) => match table.entry(key) {
                    Some(entry) => Stop { node: &entry.value, entry: Some(entry) },
                    None => break,
                },
                (Step::Index(index), Node::List(_, items)) => Stop { node: items.get(*index)?, entry: None },
                _ => return None,
            };
            if self.is_yaml() && self.is_shared(parent, stop) {
                return None;
            }
            stops.push(stop);
        }
        Some(Route { path, stops })
    }

    /// The route to something that exists and is not the root.
    fn whole_route<'p>(&self, path: &[impl Into<Step<'p>> + Copy]) -> Option<Route<'a, 'p>> {
        self.route(path).filter(|route| route.is_whole() && !route.path.is_empty())
    }

    fn is_yaml(&self) -> bool {
        matches!(self.syntax, Syntax::Yaml(_) | Syntax::Frontmatter(_))
    }

    fn text(&self) -> &'a str {
        &self.document.text
    }

    fn edit(&self, range: std::ops::Range<usize>, text: impl Into<String>) -> Edit {
        Edit { span: self.document.span(range), text: text.into() }
    }
}

impl<'a, 'p> Route<'a, 'p> {
    fn is_whole(&self) -> bool {
        self.stops.len() > self.path.len()
    }

    fn last(&self) -> Stop<'a> {
        self.stops[self.stops.len() - 1]
    }

    /// The list or table that holds the last stop.
    fn holder(&self) -> Option<Stop<'a>> {
        Some(self.stops[self.stops.len().checked_sub(2)?])
    }

    fn table(&self) -> Option<&'a Table> {
        self.last().node.as_table()
    }

    /// Whether `to` adds a key to the very table that holds the last stop.
    fn stays_in_table(&self, to: &Route) -> bool {
        !to.is_whole() && self.holder().is_some_and(|holder| std::ptr::eq(holder.node, to.last().node))
    }

    fn has_key(&self, key: &str) -> bool {
        self.is_whole() && self.table().is_some_and(|table| table.entry(key).is_some())
    }

    /// The keys that do not exist yet. A list item cannot be created on the way.
    fn missing_keys(&self) -> Option<Vec<&'p str>> {
        self.path[self.stops.len() - 1..].iter().map(Step::key).collect()
    }
}

impl<'p> Step<'p> {
    pub fn key(&self) -> Option<&'p str> {
        match self {
            Step::Key(key) => Some(key),
            Step::Index(_) => None,
        }
    }
}
