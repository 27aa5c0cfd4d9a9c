//! Edits to TOML, where a table is written as a header, in braces, or as dotted keys.

use std::ops::Range;

use promptls_schemas::Syntax;
use serde_json::Value;

use super::{Editor, Route, Step, Stop, values};
use crate::Edit;
use crate::document::line_around;
use crate::syntax::{Entry, Node, spelling};

/// How an entry is written.
#[derive(Clone, Copy, PartialEq)]
enum Form {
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
struct Pair<'a> {
    keys: Vec<&'a str>,
    value: String,
    /// Whole lines.
    comments_above: String,
    comment_after: &'a str,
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

    pub(super) fn move_in_toml(&self, from: &Route, to: &Route) -> Option<Vec<Edit>> {
        let stop = from.last();
        let is_in_brackets = from.stops.iter().rev().skip(1).any(|stop| self.is_flow(stop.node));
        let mut edits = if is_in_brackets { self.remove_from_toml(from)? } else { Vec::new() };
        if self.form(stop) == Form::Pair && !to.is_whole() {
            let (Step::Key(key), table) = to.path.split_last()? else { return None };
            let pair = self.lift(vec![key], stop.entry?, is_in_brackets, &mut edits);
            edits.extend(self.insert_pairs(&self.route(table)?, &[pair])?);
            return Some(edits);
        }
        if matches!(self.form(stop), Form::Section | Form::Implied | Form::ArrayOfTables) && !to.is_whole() {
            self.rename_headers(stop, &mut self.header_path(to)?, &mut edits);
            return Some(edits);
        }

        // The table's entries go one by one into the other table.
        if self.form(stop) == Form::Pair && !is_in_brackets {
            edits = self.remove_from_toml(from)?;
        } else if self.form(stop) == Form::Section {
            edits.push(self.edit(self.header_line(stop.node), ""));
        }
        let is_removed = is_in_brackets || self.form(stop) == Form::Pair;
        let mut pairs = Vec::new();
        for entry in from.table()?.entries.iter() {
            let is_under_header = !matches!(self.form(child(entry)), Form::Pair | Form::Dotted);
            if to.has_key(&entry.key) || is_under_header {
                if is_removed {
                    return None;
                }
                let step = [Step::Key(&entry.key)];
                edits.extend(self.move_to(&[&from.path[..], &step].concat(), &[&to.path[..], &step].concat())?);
            } else {
                self.lift_all(vec![&entry.key], entry, is_removed, &mut edits, &mut pairs);
            }
        }
        if !pairs.is_empty() {
            // Of two insertions at one place the first comes first, and pairs must precede new headers.
            edits.splice(0..0, self.insert_pairs(to, &pairs)?);
        }
        Some(edits)
    }

    pub(super) fn append_toml_table(&self, route: &Route, item: &Value) -> Option<Vec<Edit>> {
        let mut lines = format!("\n[[{}]]\n", dotted(route.path.iter().filter_map(Step::key)));
        for (key, value) in item.as_object()? {
            lines += &Pair::new(key, value).line(&[], "");
        }
        Some(vec![self.insert_lines(self.end_of_all(route.last()), &lines)])
    }

    /// Writes `pairs` into the table that `route` leads to, or would lead to.
    fn insert_pairs(&self, route: &Route, pairs: &[Pair]) -> Option<Vec<Edit>> {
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

    /// Takes up a pair with its comments. Unless it `is_removed` already, its removal joins `edits`.
    fn lift<'p>(&self, keys: Vec<&'p str>, entry: &Entry, is_removed: bool, edits: &mut Vec<Edit>) -> Pair<'p>
    where
        'a: 'p,
    {
        let (text, span) = (self.text(), entry.value.span());
        let value = text[span.range()].replace("\r\n", "\n");
        if is_removed {
            return Pair { keys, value, comments_above: String::new(), comment_after: "" };
        }
        let comments = self.comments_above(entry.key.span.start(), 0)..self.line_start(entry.key.span.start());
        // A line that starts with `#` may be the last of a long string.
        let is_string = text[comments.clone()].contains("\"\"\"") || text[comments.clone()].contains("'''");
        let comments = if is_string { comments.end..comments.end } else { comments };
        edits.push(self.edit(comments.start..self.line_after(span.end()), ""));
        let comment_after = text[span.end()..line_around(text, span.end()).end].trim_end();
        Pair { keys, value, comments_above: text[comments].replace("\r\n", "\n"), comment_after }
    }

    /// As [`Editor::lift`], for each pair that makes up an entry.
    fn lift_all(
        &self,
        keys: Vec<&'a str>,
        entry: &'a Entry,
        is_removed: bool,
        edits: &mut Vec<Edit>,
        pairs: &mut Vec<Pair<'a>>,
    ) {
        match &entry.value {
            Node::Table(table) if self.form(child(entry)) != Form::Pair => {
                if self.form(child(entry)) == Form::Section {
                    edits.push(self.edit(self.header_line(&entry.value), ""));
                }
                for inner in table.entries.iter() {
                    self.lift_all([&keys[..], &[&*inner.key]].concat(), inner, is_removed, edits, pairs);
                }
            }
            _ => pairs.push(self.lift(keys, entry, is_removed, edits)),
        }
    }

    /// The keys of a header that names `route` wherever in the file it stands.
    fn header_path<'p>(&self, route: &Route<'_, 'p>) -> Option<Vec<&'p str>> {
        if route.stops.iter().any(|stop| self.is_flow(stop.node)) {
            return None;
        }
        route.path.iter().map(Step::key).collect()
    }

    fn rename_headers<'p>(&self, stop: Stop<'p>, path: &mut Vec<&'p str>, edits: &mut Vec<Edit>) {
        match (self.form(stop), stop.node) {
            (Form::Pair, _) => {}
            (_, Node::List(_, items)) => {
                for node in items.iter() {
                    self.rename_headers(Stop { node, entry: None }, path, edits);
                }
            }
            (form, Node::Table(table)) => {
                if form == Form::Section {
                    let brackets = if self.document.slice(table.span).starts_with("[[") { 2 } else { 1 };
                    let inside = table.span.start() + brackets..table.span.end() - brackets;
                    edits.push(self.edit(inside, dotted(path.iter().copied())));
                }
                for entry in table.entries.iter() {
                    path.push(&entry.key);
                    self.rename_headers(child(entry), path, edits);
                    path.pop();
                }
            }
            _ => {}
        }
    }

    fn form(&self, stop: Stop) -> Form {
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

    fn header_line(&self, table: &Node) -> Range<usize> {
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

fn child(entry: &Entry) -> Stop<'_> {
    Stop { node: &entry.value, entry: Some(entry) }
}

fn dotted<'k>(keys: impl Iterator<Item = &'k str>) -> String {
    keys.map(|key| spelling::key(key, Syntax::Toml)).collect::<Vec<_>>().join(".")
}
