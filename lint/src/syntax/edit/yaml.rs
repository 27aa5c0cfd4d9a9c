//! Edits to YAML, to frontmatter, and to JSON, which is YAML with brackets everywhere.

use std::ops::Range;

use promptls_schemas::Syntax;
use serde_json::Value;

use super::{Editor, Route, Stop, values};
use crate::Edit;
use crate::syntax::frontmatter::Fences;
use crate::syntax::{Entry, Node, Style};

/// Where new entries of a block mapping go.
pub(super) struct Opening {
    /// The start of a line.
    offset: usize,
    pub indentation: String,
    /// Removes the `null` or `{}` that they replace.
    clearing: Option<Edit>,
}

impl Editor<'_> {
    /// Whether `stop` is an alias, is merged in, or has an anchor, so that an edit would change other places too.
    pub(super) fn is_shared(&self, parent: &Node, stop: Stop) -> bool {
        let start = stop.node.span().start();
        let before = self.text()[..start].trim_end_matches(['|', '>', '-', '+', ' ', '\r', '\n']);
        let word_before = before.rsplit([' ', '\n', '[', ',']).next().unwrap_or_default();
        let own_start = stop.entry.map_or(start, |entry| entry.key.span.start());
        start < own_start || own_start < parent.span().start() || word_before.starts_with('&')
    }

    pub(super) fn replace_in_yaml(&self, route: &Route, value: &Value) -> Option<Vec<Edit>> {
        let Stop { node, entry } = route.last();
        let is_in_flow = self.is_flow(route.holder()?.node);
        let (Some(entry), false) = (entry, is_in_flow) else {
            let is_block = node.as_text().is_some_and(|text| text.style == Style::Block);
            if node.span().is_empty() || is_block {
                return None;
            }
            return Some(vec![self.edit(node.span().range(), values::inline(value, self.syntax))]);
        };
        let colon = self.after_colon(entry)?;
        let end = self.end_of_entry(entry);
        let mut written = values::yaml(value, &self.column_of(entry.key.span.start()), self.syntax);
        if end == self.line_after(colon) {
            let comment = self.text()[node.span().end().max(colon)..end].trim_end();
            written.insert_str(written.find('\n')?, comment);
        }
        Some(vec![self.edit(colon..end, written)])
    }

    pub(super) fn add_to_yaml(&self, route: &Route, entries: &[(&str, Value)]) -> Option<Vec<Edit>> {
        let added = entries.iter().map(|(key, value)| ((*key).to_owned(), value.clone()));
        let added = values::nested(&route.missing_keys()?, Value::Object(added.collect()));
        let added = added.as_object()?;
        let Some(opening) = self.opening(route) else {
            let table = route.last().node;
            if table.as_table().is_none() || !self.is_flow(table) {
                return None;
            }
            let members: Vec<_> = added.iter().map(|(key, value)| values::member(key, value, self.syntax)).collect();
            return Some(self.push_in_flow(table, &members));
        };
        let lines = added.iter().map(|(key, value)| values::yaml_entry(key, value, &opening.indentation, self.syntax));
        let lines: String = lines.collect();
        Some(self.fill(opening, &lines))
    }

    pub(super) fn remove_from_yaml(&self, route: &Route) -> Option<Vec<Edit>> {
        let (stop, holder) = (route.last(), route.holder()?);
        if self.is_flow(holder.node) {
            return self.remove_in_flow(holder.node, stop);
        }
        let (start, end) = match stop.entry {
            Some(entry) => (entry.key.span.start(), self.end_of_entry(entry)),
            None => self.item_range(stop.node).map(|item| (item.start, item.end))?,
        };
        if self.holds_anchor(start..end) {
            return None;
        }
        let (siblings, empty) = match holder.node {
            Node::Table(table) => (table.entries.len() - 1, "{}"),
            other => (other.as_list()?.len() - 1, "[]"),
        };
        let is_last_of_item = siblings == 0 && holder.entry.is_none() && route.path.len() > 1;
        if !self.starts_line(start) || is_last_of_item {
            // The first key of a list item shares its line with the dash, which the next key takes over.
            let next = &self.text()[end..];
            return Some(vec![match siblings {
                0 => self.edit(start..end, format!("{empty}\n")),
                _ => self.edit(start..end + next.len() - next.trim_start_matches(' ').len(), ""),
            }]);
        }
        let removal = self.edit(self.line_start(start)..end, "");
        // With nothing below it, the key above would be null.
        if siblings == 0
            && let Some(parent) = holder.entry
        {
            let colon = self.after_colon(parent)?;
            return Some(vec![self.edit(colon..colon, format!(" {empty}")), removal]);
        }
        Some(vec![removal])
    }

    pub(super) fn append_to_yaml(&self, list: &Node, items: &[Node], item: &Value) -> Option<Vec<Edit>> {
        let last = items.last().filter(|last| last.span().start() >= list.span().start())?;
        let last = self.item_range(last)?;
        let lines = values::yaml_item(item, &self.column_of(last.start), self.syntax);
        Some(vec![self.insert_lines(last.end, &lines)])
    }

    /// Where entries go into the last stop of `route`, unless that is in brackets or is no mapping.
    pub(super) fn opening(&self, route: &Route) -> Option<Opening> {
        let Stop { node, entry } = route.last();
        if self.syntax == Syntax::Json || route.holder().is_some_and(|holder| self.is_flow(holder.node)) {
            return None;
        }
        let is_empty = node.is_null() || node.as_table()?.entries.is_empty();
        if !is_empty {
            if self.is_flow(node) {
                return None;
            }
            let last = node.as_table()?.entries.iter().max_by_key(|entry| entry.key.span.start())?;
            let start = last.key.span.start();
            if start < node.span().start() {
                return None;
            }
            return Some(Opening {
                offset: self.end_of_entry(last),
                indentation: self.column_of(start),
                clearing: None,
            });
        }
        if let Some(entry) = entry {
            let colon = self.after_colon(entry)?;
            return Some(Opening {
                offset: self.line_after(node.span().end()),
                indentation: self.column_of(entry.key.span.start()) + "  ",
                clearing: (node.span().end() > colon).then(|| self.edit(colon..node.span().end(), "")),
            });
        }
        let offset = match (self.parsed.fences, self.syntax) {
            _ if route.holder().is_some() => return None,
            (Fences::Absent, Syntax::Frontmatter(_)) => self.document.bom_len(),
            _ if self.is_flow(node) || node.is_null() && !node.span().is_empty() => return None,
            (Fences::Closed { close, .. }, _) => self.line_start(close.start()),
            _ => self.text().len(),
        };
        Some(Opening { offset, indentation: String::new(), clearing: None })
    }

    pub(super) fn fill(&self, opening: Opening, lines: &str) -> Vec<Edit> {
        if matches!(self.syntax, Syntax::Frontmatter(_)) && self.parsed.fences == Fences::Absent {
            return vec![self.insert_lines(opening.offset, &format!("---\n{lines}---\n"))];
        }
        opening.clearing.into_iter().chain([self.insert_lines(opening.offset, lines)]).collect()
    }

    fn holds_anchor(&self, range: Range<usize>) -> bool {
        self.text()[range].contains(": &")
    }

    fn after_colon(&self, entry: &Entry) -> Option<usize> {
        let rest = self.text()[entry.key.span.end()..].trim_start_matches(' ').strip_prefix(':')?;
        Some(self.text().len() - rest.len())
    }

    /// As many spaces as there are columns before `offset`.
    pub(super) fn column_of(&self, offset: usize) -> String {
        " ".repeat(self.before_on_line(offset).chars().count())
    }

    /// From an item's dash to the start of the line after it.
    fn item_range(&self, item: &Node) -> Option<Range<usize>> {
        let before = self.text()[..item.span().start()].trim_end();
        let dash = before.strip_suffix('-')?.len();
        Some(dash..self.end_of_block(dash, item.span().end()))
    }

    /// The start of the line after an entry.
    pub(super) fn end_of_entry(&self, entry: &Entry) -> usize {
        self.end_of_block(entry.key.span.start(), entry.value.span().end())
    }

    /// The end of the lines that reach to `end`, or that are indented below `start`. An alias has no span of its own.
    fn end_of_block(&self, start: usize, end: usize) -> usize {
        let limit = match self.parsed.fences {
            Fences::Closed { close, .. } => self.line_start(close.start()),
            _ => self.text().len(),
        };
        let column = self.column_of(start).len();
        let is_key = !self.text()[start..].starts_with('-');
        let mut end = self.line_after(end.max(start)).min(limit);
        let mut offset = end;
        for line in self.text()[end..limit].split_inclusive('\n') {
            offset += line.len();
            let content = line.trim_start();
            let depth = line.len() - content.len();
            if content.is_empty() || content.starts_with('#') {
                continue;
            }
            let is_own_item = is_key && depth == column && content.starts_with("- ");
            if depth <= column && !is_own_item {
                break;
            }
            end = offset;
        }
        end
    }
}
