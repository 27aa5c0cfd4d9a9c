//! Edits to TOML, where a table is written as a header, in braces, or as dotted keys.

use std::ops::Range;

use promptls_schemas::Syntax;
use serde_json::Value;

use super::{Editor, Route, Step, Stop, values};
use crate::Edit;
use crate::syntax::{Entry, Node, spelling};

/// How an entry is written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// `key = value`, also if the value is in brackets.
    Pair,
    /// A table made by keys such as `table.key = value`.
    Dotted,
    /// The root, or a table with a header of its own.
    Section,
    /// A table that is only named on the way to a deeper header.
    Implied,
    ArrayOfTables,
}

/// A `key = value` to be written.
pub(super) struct Pair<'a> {
    pub keys: Vec<&'a str>,
    pub value: String,
    /// Whole lines.
    pub comments_above: String,
    pub comment_after: &'a str,
}

impl<'a> Editor<'a> {
    pub(super) fn replace_in_toml(&self, route: &Route, value: &Value) -> Option<Vec<Edit>> {
        if route.path.is_empty() || self.form(route.last()) != Form::Pair {
            return None;
        }
        Some(vec![self.edit(route.last().node.span().range(), values::toml(value))])
    }

    pub(super) fn add_to_toml(&self, route: &Route, entries: &[(&str, Value)]) -> Option<Vec<Edit>> {
        let pairs: Vec<Pair> = entries.iter().map(|(key, value)| Pair::new(key, value)).collect();
        self.insert_pairs(route, &pairs)
    }

    pub(super) fn remove_from_toml(&self, route: &Route) -> Option<Vec<Edit>> {
        if let Some(brackets) = route.stops.iter().rev().skip(1).find(|stop| self.is_flow(stop.node)) {
            return self.remove_in_flow(brackets.node, route.last());
        }
        let mut lines = Vec::new();
        self.collect_lines(route.last(), &mut lines);
        lines.sort_by_key(|line| line.start);
        Some(lines.into_iter().map(|line| self.edit(line, "")).collect())
    }

    pub(super) fn append_toml_table(&self, route: &Route, item: &Value) -> Option<Vec<Edit>> {
        let mut lines = format!("\n[[{}]]\n", dotted(route.path.iter().filter_map(Step::key)));
        for (key, value) in item.as_object()? {
            lines += &Pair::new(key, value).line(&[], "");
        }
        Some(vec![self.insert_lines(self.end_of_all(route.last()), &lines)])
    }

    /// Writes `pairs` into the table that `route` leads to, or would lead to.
    pub(super) fn insert_pairs(&self, route: &Route, pairs: &[Pair]) -> Option<Vec<Edit>> {
        route.table()?;
        let missing = route.missing_keys()?;
        // Dotted keys are spelt from the nearest table that has a header or braces.
        let anchor = route.stops.iter().rposition(|&stop| self.form(stop) != Form::Dotted)?;
        let prefix: Vec<&str> = route.path[anchor..].iter().filter_map(Step::key).collect();
        let stop = route.last();
        if self.is_flow(route.stops[anchor].node) {
            if pairs.iter().any(Pair::has_comment) {
                return None;
            }
            let members: Vec<String> = pairs.iter().map(|pair| pair.assignment(&prefix)).collect();
            return Some(self.push_in_flow(route.stops[anchor].node, &members));
        }
        let needs_header = match self.form(stop) {
            Form::Implied => true,
            Form::Section => !missing.is_empty(),
            _ => false,
        };
        if needs_header {
            let offset = if route.stops.len() == 1 { self.text().len() } else { self.end_of_all(stop) };
            let before = &self.text()[self.document.bom_len()..offset];
            let is_spaced = before.is_empty() || before.ends_with("\n\n") || before.ends_with("\n\r\n");
            let gap = if is_spaced { "" } else { "\n" };
            let mut lines = format!("{gap}[{}]\n", dotted(route.path.iter().filter_map(Step::key)));
            lines.extend(pairs.iter().map(|pair| pair.line(&[], "")));
            return Some(vec![self.insert_lines(offset, &lines)]);
        }
        let last = self.last_pair(stop);
        let indentation = last.map_or("", |last| self.indentation_at(last.key.span.start()));
        let lines: String = pairs.iter().map(|pair| pair.line(&prefix, indentation)).collect();
        Some(vec![match (last, route.table()?.entries.first()) {
            (Some(last), _) => self.insert_lines(self.line_after(last.value.span().end()), &lines),
            _ if route.stops.len() > 1 => self.insert_lines(self.header_line(stop.node).end, &lines),
            (None, Some(first)) => self.insert_lines(self.comments_above(first.key.span.start(), 0), &(lines + "\n")),
            (None, None) => self.insert_lines(self.text().len(), &lines),
        }])
    }

    pub(super) fn form(&self, stop: Stop) -> Form {
        let span = stop.node.span();
        match (stop.node, stop.entry) {
            _ if std::ptr::eq(stop.node, &self.parsed.root) => Form::Section,
            _ if self.is_flow(stop.node) => Form::Pair,
            (Node::List(..), _) => Form::ArrayOfTables,
            (Node::Table(_), Some(entry)) if span == entry.key.span => Form::Dotted,
            (Node::Table(_), Some(entry)) if span.contains(entry.key.span) => {
                let goes_deeper = self.text()[entry.key.span.end()..].trim_start().starts_with('.');
                if goes_deeper { Form::Implied } else { Form::Section }
            }
            (Node::Table(_), _) => Form::Section,
            _ => Form::Pair,
        }
    }

    /// The last pair that stands under a table's own header.
    fn last_pair<'n>(&self, stop: Stop<'n>) -> Option<&'n Entry> {
        let pairs = stop.node.as_table()?.entries.iter().filter_map(|entry| match self.form(child(entry)) {
            Form::Pair => Some(entry),
            Form::Dotted => self.last_pair(child(entry)),
            _ => None,
        });
        pairs.max_by_key(|entry| entry.key.span.start())
    }

    pub(super) fn header_line(&self, table: &Node) -> Range<usize> {
        self.line_start(table.span().start())..self.line_after(table.span().end())
    }

    /// The start of the line after all that is written for `stop`.
    fn end_of_all(&self, stop: Stop) -> usize {
        let mut lines = Vec::new();
        self.collect_lines(stop, &mut lines);
        lines.iter().map(|line| line.end).max().unwrap_or(self.text().len())
    }

    /// The lines of each header and pair at or below `stop`.
    fn collect_lines(&self, stop: Stop, lines: &mut Vec<Range<usize>>) {
        let form = self.form(stop);
        if form == Form::Pair {
            let start = stop.entry.map_or(stop.node.span(), |entry| entry.key.span).start();
            return lines.push(self.line_start(start)..self.line_after(stop.node.span().end()));
        }
        if form == Form::Section {
            lines.push(self.header_line(stop.node));
        }
        for node in stop.node.as_list().unwrap_or_default() {
            self.collect_lines(Stop { node, entry: None }, lines);
        }
        if let Some(table) = stop.node.as_table() {
            for entry in table.entries.iter() {
                self.collect_lines(child(entry), lines);
            }
        }
    }
}

impl<'a> Pair<'a> {
    fn new(key: &'a str, value: &Value) -> Pair<'a> {
        Pair { keys: vec![key], value: values::toml(value), comments_above: String::new(), comment_after: "" }
    }

    fn has_comment(&self) -> bool {
        !self.comments_above.is_empty() || !self.comment_after.is_empty()
    }

    fn assignment(&self, prefix: &[&str]) -> String {
        format!("{} = {}", dotted(prefix.iter().chain(&self.keys).copied()), self.value)
    }

    fn line(&self, prefix: &[&str], indentation: &str) -> String {
        format!("{}{indentation}{}{}\n", self.comments_above, self.assignment(prefix), self.comment_after)
    }
}

pub(super) fn child(entry: &Entry) -> Stop<'_> {
    Stop { node: &entry.value, entry: Some(entry) }
}

pub(super) fn dotted<'k>(keys: impl Iterator<Item = &'k str>) -> String {
    keys.map(|key| spelling::key(key, Syntax::Toml)).collect::<Vec<_>>().join(".")
}
