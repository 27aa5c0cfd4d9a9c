//! Lists and tables in brackets, which TOML, YAML and JSON write alike.

use std::ops::Range;

use super::{Editor, Stop};
use crate::Edit;
use crate::document::line_around;
use crate::syntax::{Entry, Node};

impl Editor<'_> {
    pub(super) fn is_flow(&self, node: &Node) -> bool {
        let written = self.document.slice(node.span());
        match node {
            Node::Table(_) => written.starts_with('{') && written.ends_with('}'),
            // A TOML array of tables has the span of its first header.
            Node::List(span, items) => written.starts_with('[') && items.first().is_none_or(|it| it.span() != *span),
            _ => false,
        }
    }

    /// Adds members, each already spelt, after the last one.
    pub(super) fn push_in_flow(&self, collection: &Node, members: &[String]) -> Vec<Edit> {
        let span = collection.span();
        let Some(last) = self.flow_members(collection).pop() else {
            let padding = if collection.as_table().is_some() { " " } else { "" };
            let (start, close) = (span.start() + 1, span.end() - 1);
            let end = if self.text()[start..close].trim().is_empty() { close } else { start };
            return vec![self.edit(start..end, format!("{padding}{}{padding}", members.join(", ")))];
        };
        let line_end = line_around(self.text(), last.end).end;
        let has_own_line = self.starts_line(last.start) && line_end < span.end();
        if !has_own_line {
            return vec![self.edit(last.end..last.end, format!(", {}", members.join(", ")))];
        }
        let line_start = format!("\n{}", self.indentation_at(last.start));
        let lines = line_start.clone() + &members.join(&format!(",{line_start}"));
        let mut later_lines = self.text()[line_end..span.end()].lines();
        let rest_of_line = &self.text()[last.end..line_end];
        if rest_of_line.trim_start().starts_with(',') {
            vec![self.edit(line_end..line_end, lines + ",")]
        } else if rest_of_line.is_empty() || later_lines.any(|line| line.trim_start().starts_with(',')) {
            vec![self.edit(last.end..last.end, format!(",{lines}"))]
        } else {
            vec![self.edit(last.end..last.end, ","), self.edit(line_end..line_end, lines)]
        }
    }

    /// Removes the member of `collection` that holds `stop`, with one comma.
    pub(super) fn remove_in_flow(&self, collection: &Node, stop: Stop) -> Option<Vec<Edit>> {
        // The tree does not record where each of several dotted TOML keys starts.
        let is_dotted = |entry: &Entry| entry.value.as_table().is_some() && !self.is_flow(&entry.value);
        if collection.as_table().is_some_and(|table| table.entries.iter().any(is_dotted)) {
            return None;
        }
        let members = self.flow_members(collection);
        let start = stop.entry.map_or(stop.node.span(), |entry| entry.key.span).start();
        let position = members.iter().position(|member| member.contains(&start))?;
        let mut removed = members[position].clone();
        if removed.end != stop.node.span().end() {
            return None;
        }
        let after = &self.text()[removed.end..];
        if let Some(after_comma) = after.trim_start().strip_prefix(',') {
            removed.end += after.len() - after_comma.trim_start_matches(' ').len();
            return Some(vec![self.edit(self.with_empty_line(removed), "")]);
        }
        let Some(previous) = members[..position].last() else {
            return Some(vec![self.edit(self.with_empty_line(removed), "")]);
        };
        let between = &self.text()[previous.end..removed.start];
        if between.trim() == "," {
            return Some(vec![self.edit(previous.end..removed.end, "")]);
        }
        // A comment follows the member before, and stays.
        let comma = removed.start - between.trim_start().strip_prefix(',')?.len() - 1;
        Some(vec![self.edit(comma..comma + 1, ""), self.edit(self.with_empty_line(removed), "")])
    }

    /// `range`, with its line if nothing else is on it.
    fn with_empty_line(&self, range: Range<usize>) -> Range<usize> {
        let end = self.line_after(range.end);
        let is_alone = self.starts_line(range.start) && self.text()[range.end..end].trim().is_empty();
        if is_alone { self.line_start(range.start)..end } else { range }
    }

    /// What stands between the commas, in order.
    fn flow_members(&self, collection: &Node) -> Vec<Range<usize>> {
        let mut members = Vec::new();
        match collection {
            Node::List(_, items) => members.extend(items.iter().map(|item| item.span().range())),
            Node::Table(table) => {
                for entry in table.entries.iter() {
                    members.push(entry.key.span.start()..self.end_of_pairs(&entry.value).max(entry.key.span.end()));
                }
            }
            _ => {}
        }
        // An alias has the span of its anchor, which lies elsewhere.
        members.retain(|member| collection.span().range().contains(&member.start));
        members.sort_by_key(|member| member.end);
        members
    }

    /// The end of a value, or of the last of the dotted TOML keys that make up a table.
    fn end_of_pairs(&self, node: &Node) -> usize {
        match node {
            Node::Table(table) if !self.is_flow(node) => {
                table.entries.iter().map(|entry| self.end_of_pairs(&entry.value)).max().unwrap_or(0)
            }
            _ => node.span().end(),
        }
    }
}
