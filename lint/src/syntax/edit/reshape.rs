//! Edits that give a value another shape and keep what it says.

use promptls_schemas::Syntax;

use super::{Editor, Step, values};
use crate::Edit;
use crate::syntax::Node;

impl Editor<'_> {
    /// Replaces the list item at `path` with several.
    pub fn split_item(&self, path: &[Step], items: &[&str]) -> Option<Vec<Edit>> {
        let route = self.whole_route(path)?;
        let (list, item) = (route.holder()?.node, route.last().node.span());
        list.as_list()?;
        let separator = if self.is_flow(list) {
            ", ".to_owned()
        } else {
            let lead = &self.text()[self.line_start(item.start())..item.start()];
            (lead.trim() == "-").then(|| format!("\n{lead}"))?
        };
        let is_plain = |item: &str| self.is_yaml() && item.chars().all(|part| part.is_alphanumeric() || part == '_');
        let spell =
            |&item: &&str| if is_plain(item) { item.to_owned() } else { values::inline(&item.into(), self.syntax) };
        let spelt: Vec<String> = items.iter().map(spell).collect();
        Some(vec![self.edit(item.range(), spelt.join(&separator))])
    }

    /// Makes the table at `path` the only item of a list.
    pub fn wrap_in_list(&self, path: &[Step]) -> Option<Vec<Edit>> {
        let stop = self.whole_route(path)?.last();
        let span = stop.node.as_table()?.span;
        let is_header = self.syntax == Syntax::Toml && self.form(stop) == super::toml::Form::Section;
        if is_header || self.is_flow(stop.node) {
            return Some(vec![
                Edit { span: span.before(), text: "[".into() },
                Edit { span: span.after(), text: "]".into() },
            ]);
        }
        if !self.is_yaml() {
            return None;
        }
        let mut edits = vec![Edit { span: span.before(), text: "- ".into() }];
        let (mut start, end) = (self.line_after(span.start()), self.end_of_entry(stop.entry?));
        for line in self.text()[start..end].split_inclusive('\n') {
            if !line.trim().is_empty() {
                edits.push(self.edit(start..start, "  "));
            }
            start += line.len();
        }
        Some(edits)
    }

    /// Puts the string at `path` in place of its table, which holds nothing else.
    pub fn unwrap_text(&self, path: &[Step]) -> Option<Vec<Edit>> {
        let route = self.whole_route(path)?;
        let (Node::Table(table), Node::Text(text)) = (route.holder()?.node, route.last().node) else { return None };
        (table.entries.len() == 1).then(|| self.set(path.split_last()?.1, &(**text).into()))?
    }
}
