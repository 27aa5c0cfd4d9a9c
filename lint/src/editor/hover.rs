//! `explain` at the cursor; failing that, what the name or key there is.

use std::path::Path;

use promptls_schemas::shape::{Meaning, Shape};

use super::cursor::{Cursor, Role, shapes_at};
use super::markdown::{self, LinkTo, Writer};
use super::{Reading, View};
use crate::Span;
use crate::mention::Mention;

impl View<'_> {
    /// Markdown, and the text that it is about.
    pub fn hover<Url: Into<Option<String>>>(
        &self,
        offset: usize,
        link_to: &dyn Fn(&Path) -> Url,
    ) -> Option<(String, Span)> {
        let link_to: LinkTo = &|path| link_to(path).into();
        let writer = Writer { workspace: self.workspace, link_to, lines: 24 };
        let explain = |reading: &Reading, mention: &Mention| {
            let explanation = self.explanation(reading, mention)?;
            Some(writer.explanation(&explanation, Some(mention)))
        };
        let of_name = |reading: &Reading, mention: &Mention| {
            let describe = || Some(writer.referent(mention, &self.referent(reading, mention)?));
            Some((explain(reading, mention).or_else(describe)?, mention.extent(&self.document)))
        };
        let of_value = |reading: Reading| {
            let mention = reading.valued_at(offset)?;
            let has_layers = matches!(mention.meaning, Meaning::FieldId | Meaning::Setting | Meaning::Variable);
            Some((has_layers.then(|| explain(&reading, mention))??, mention.value?))
        };
        self.ask_at(offset, of_name).or_else(|| self.key_hover(offset)).or_else(|| self.readings().find_map(of_value))
    }

    fn key_hover(&self, offset: usize) -> Option<(String, Span)> {
        self.kinds().find_map(|(kind, _)| {
            let cursor = Cursor::at(&self.document, kind, offset)?;
            let written = &self.document.text[cursor.content(&self.document.text)];
            let is_key = matches!(cursor.role, Role::Key | Role::Header | Role::Item);
            let key = shapes_at(&kind.shape, &cursor.path).into_iter().find_map(|shape| match shape {
                Shape::Table(table) if is_key => table.key(written),
                _ => None,
            })?;
            Some((format!("**{}** · {}", key.name, markdown::key(key, kind.syntax)), self.document.span(cursor.token)))
        })
    }
}
