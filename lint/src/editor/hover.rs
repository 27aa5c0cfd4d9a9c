//! `explain` at the cursor; failing that, what the name or key there is.

use promptls_schemas::FileKind;
use promptls_schemas::shape::{Meaning, Shape};

use super::cursor::{Cursor, Role, shapes_at};
use super::markdown::{self, LinkTo, Writer};
use super::{Reading, View};
use crate::mention::Mention;
use crate::{Span, locale, say};

pub struct Hover {
    pub markdown: String,
    /// The text that it is about.
    pub span: Span,
}

impl View<'_> {
    pub fn hover(&self, offset: usize, link_to: LinkTo) -> Option<Hover> {
        const LINES_OF_A_VALUE: usize = 24;
        let writer = Writer { view: self, link_to, lines: LINES_OF_A_VALUE };
        let of_name = |reading: &Reading, mention: &Mention| {
            Some(Hover { markdown: self.describe(&writer, reading, mention)?, span: mention.extent(&self.document) })
        };
        let of_value = |reading: &Reading, mention: &Mention| match mention.meaning {
            Meaning::FieldId | Meaning::Setting | Meaning::Variable => {
                Some(Hover { markdown: self.precedence(&writer, reading, mention)?, span: mention.value? })
            }
            _ => None,
        };
        self.ask_at(offset, of_name)
            .or_else(|| self.kinds().find_map(|kind| self.key_hover(kind, offset)))
            .or_else(|| self.ask_of_value_at(offset, of_value))
    }

    fn describe(&self, writer: &Writer, reading: &Reading, mention: &Mention) -> Option<String> {
        if mention.meaning == Meaning::Agent
            && let Some(card) = writer.card(reading, mention)
        {
            return Some(card);
        }
        self.precedence(writer, reading, mention)
            .or_else(|| Some(writer.referent(mention, &self.referent(reading, mention)?)))
    }

    fn precedence(&self, writer: &Writer, reading: &Reading, mention: &Mention) -> Option<String> {
        if matches!(mention.meaning, Meaning::FieldId | Meaning::Setting)
            && let Some(refusal) = self.refusal_of_picks(reading.kind.host)
        {
            let why = locale::paragraph([say!("The chosen context does not exist."), refusal]);
            return Some(format!("{}\n\n{why}", markdown::title(&mention.name, "")));
        }
        Some(writer.explanation(&self.explanation(reading, mention)?, Some(mention)))
    }

    fn key_hover(&self, kind: &FileKind, offset: usize) -> Option<Hover> {
        let cursor = Cursor::at(&self.document, kind, offset)?;
        if !matches!(cursor.role, Role::Key | Role::Header | Role::Item) {
            return None;
        }
        let written = &self.document.text[cursor.content(&self.document.text)];
        let key = shapes_at(&kind.shape, &cursor.path).into_iter().find_map(|shape| match shape {
            Shape::Table(table) => table.key(written),
            _ => None,
        })?;
        let markdown = markdown::title(key.name, &markdown::key(key, kind.syntax));
        Some(Hover { markdown, span: self.document.span(cursor.token) })
    }
}
