//! Moves an entry of YAML or JSON to another mapping.

use std::ops::Range;

use super::{Editor, Route, Step};
use crate::Edit;
use crate::syntax::{Entry, Node, spelling};

impl Editor<'_> {
    pub(super) fn move_in_yaml(&self, from: &Route, to: &Route) -> Option<Vec<Edit>> {
        let entry = from.last().entry?;
        let (Step::Key(key), table_path) = to.path.split_last()? else { return None };
        if to.is_whole() {
            return self.merge_in_yaml(from, to);
        }
        let key = if entry.key.value == *key {
            self.document.slice(entry.key.span).to_owned()
        } else {
            spelling::key(key, self.syntax)
        };
        if from.path.split_last()?.1 == table_path {
            return Some(vec![self.edit(entry.key.span.range(), key)]);
        }
        let holder = from.holder()?;
        let empties_table = from.stays_in_table(to) && to.table()?.entries.len() == 1;
        let is_list_item = holder.entry.is_none() && from.path.len() > 1;
        if empties_table && (is_list_item || self.is_flow(holder.node)) {
            return None;
        }
        let mut edits = self.remove_from_yaml(from)?;
        let start = entry.key.span.start();
        let is_in_flow = self.is_flow(holder.node);
        let Some(opening) = self.opening(to) else {
            // Brackets have no room for a comment or a block.
            let rest_of_entry = &self.text()[entry.value.span().end()..self.line_after(entry.value.span().end())];
            let is_bare_line = self.end_of_entry(entry) == self.line_after(start) && rest_of_entry.trim().is_empty();
            if !is_in_flow && !is_bare_line || to.table().is_none() || !self.is_flow(to.last().node) {
                return None;
            }
            let mut member = format!("{key}: {}", self.for_flow(&entry.value)?);
            for key in to.missing_keys()?.iter().rev().skip(1) {
                member = format!("{}: {{ {member} }}", spelling::key(key, self.syntax));
            }
            edits.extend(self.push_in_flow(to.last().node, &[member]));
            return Some(edits);
        };

        let (mut lines, mut indentation) = (String::new(), opening.indentation.clone());
        for key in to.missing_keys()?.split_last()?.1 {
            lines += &format!("{indentation}{}:\n", spelling::key(key, self.syntax));
            indentation += "  ";
        }
        if is_in_flow {
            lines += &format!("{indentation}{key}: {}\n", self.for_flow(&entry.value)?);
        } else {
            if table_path.starts_with(from.path.split_last()?.1) && edits.len() > 1 {
                // The entry stays below its parent, which is thus not left empty.
                edits.remove(0);
            }
            if edits.last()?.span.start() == self.line_start(start) {
                let comments = self.comments_of(from, entry);
                lines += &reindent(&self.text()[comments.clone()], self.column_of(start).len(), &indentation);
                edits.last_mut()?.span = self.document.span(comments.start..self.end_of_entry(entry));
            }
            let rest = &self.text()[entry.key.span.end()..self.end_of_entry(entry)];
            lines +=
                &reindent(&format!("{}{key}{rest}", self.column_of(start)), self.column_of(start).len(), &indentation);
        }
        edits.extend(self.fill(opening, &lines));
        Some(edits)
    }

    /// Moves the entries of one block mapping into another that has none of their keys.
    fn merge_in_yaml(&self, from: &Route, to: &Route) -> Option<Vec<Edit>> {
        let (entry, table) = (from.last().entry?, from.table()?);
        let is_on_lines = !self.is_flow(&entry.value) && !self.is_flow(from.holder()?.node);
        if !is_on_lines || table.entries.iter().any(|entry| to.has_key(&entry.key)) {
            return None;
        }
        let body = &self.text()[self.line_after(entry.key.span.end())..self.end_of_entry(entry)];
        let depth = self.column_of(table.span.start()).len();
        if from.path.split_last()?.1 == to.path {
            // The entries take the place of the key that held them.
            let start = entry.key.span.start();
            let is_bare_key = self.text()[self.line_start(start)..self.line_after(start)].trim().strip_suffix(':')
                == Some(self.document.slice(entry.key.span));
            let lines = reindent(body, depth, &self.column_of(start));
            return is_bare_key.then(|| vec![self.edit(self.line_start(start)..self.end_of_entry(entry), lines)]);
        }
        let (opening, mut edits) = (self.opening(to)?, self.remove_from_yaml(from)?);
        let lines = reindent(body, depth, &opening.indentation);
        edits.extend(self.fill(opening, &lines));
        Some(edits)
    }

    /// A value that stands on one line, spelt so that it can stand in brackets.
    fn for_flow(&self, value: &Node) -> Option<String> {
        match value {
            Node::Text(text) => Some(spelling::string(text, self.syntax)),
            _ if value.span().is_empty() => None,
            _ => Some(self.document.slice(value.span()).to_owned()),
        }
    }

    /// The comment lines directly above an entry.
    fn comments_of(&self, route: &Route, entry: &Entry) -> Range<usize> {
        let start = entry.key.span.start();
        let siblings = route.holder().and_then(|holder| holder.node.as_table());
        let earlier = siblings.and_then(|table| table.entries.iter().rfind(|other| other.key.span.start() < start));
        let floor = earlier.map_or(0, |earlier| self.end_of_entry(earlier));
        self.comments_above(start, floor)..self.line_start(start)
    }
}

/// `lines` with `indentation` in place of their first `depth` spaces.
fn reindent(lines: &str, depth: usize, indentation: &str) -> String {
    let mut moved = String::new();
    for line in lines.lines() {
        if !line.is_empty() {
            let spaces = line.len() - line.trim_start_matches(' ').len();
            moved.extend([indentation, &line[spaces.min(depth)..]]);
        }
        moved.push('\n');
    }
    moved
}
