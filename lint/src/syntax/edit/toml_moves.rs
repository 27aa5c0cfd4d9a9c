//! Moves an entry of TOML to another table.

use super::toml::{Form, Pair, child, dotted};
use super::{Editor, Route, Step, Stop};
use crate::Edit;
use crate::document::line_around;
use crate::syntax::{Entry, Node};

impl<'a> Editor<'a> {
    pub(super) fn move_in_toml(&self, from: &Route, to: &Route) -> Option<Vec<Edit>> {
        let stop = from.last();
        let is_in_brackets = from.stops.iter().rev().skip(1).any(|stop| self.is_flow(stop.node));
        if is_in_brackets && from.stays_in_table(to) && self.form(stop) == Form::Pair {
            return Some(vec![self.edit(stop.entry?.key.span.range(), dotted(to.missing_keys()?.into_iter()))]);
        }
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
}
