//! What can be written at the cursor. Shapes give the keys and words, and the host gives the names.

mod keys;
mod template;
mod values;

use std::ops::Range;

use promptls_schemas::FileKind;
use promptls_schemas::shape::Meaning;
use rustc_hash::FxHashSet;

use super::View;
use super::cursor::{Cursor, Role};
use crate::Span;
use crate::hosts::HostModel;
use crate::mention::{Mention, Step};
use crate::syntax::{Style, Text};

#[derive(Clone, Debug)]
pub struct Completion {
    pub label: String,
    pub kind: Kind,
    /// Markdown.
    pub documentation: String,
    /// What it replaces. This lies on one line and touches the cursor.
    pub span: Span,
    pub text: String,
    /// Where in `text` the cursor goes, if not to the end.
    pub caret: Option<usize>,
    /// What to match the replaced text against.
    pub filter: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Key,
    Word,
    Folder,
    Name(Meaning),
}

impl View<'_> {
    /// Not narrowed to what has been typed: editors do that.
    pub fn completions(&self, offset: usize) -> Vec<Completion> {
        let mut all = Vec::new();
        for (kind, model) in self.kinds() {
            let Some(cursor) = Cursor::at(&self.document, kind, offset) else { continue };
            let mut site = Site { view: self, text: &self.document.text, kind, model, cursor, offset };
            match (site.in_template(), site.cursor.role) {
                (Some(found), _) => all.extend(found),
                (_, Role::Key | Role::Header) => all.extend(site.keys()),
                (_, Role::Value) => all.extend(site.values()),
                (_, Role::Item) => all.extend(site.values().into_iter().chain(site.keys())),
                (_, Role::LongValue | Role::Body) => {}
            }
        }
        let mut seen = FxHashSet::default();
        all.retain(|completion| seen.insert(completion.label.clone()));
        all
    }
}

/// A cursor in a file, as one host reads it.
struct Site<'a> {
    view: &'a View<'a>,
    text: &'a str,
    kind: &'static FileKind,
    model: &'a dyn HostModel,
    cursor: Cursor,
    offset: usize,
}

impl Site<'_> {
    /// The mention that the text at `range` will be, once it is whole.
    fn mention(&self, meaning: Meaning, range: Range<usize>, declares: bool, is_key: bool) -> Mention {
        let name = Text::verbatim(&self.view.document, range, Style::Plain);
        let path = self.cursor.path.iter().cloned().chain(is_key.then(|| Step::Key(name.clone()))).collect();
        Mention { meaning, name, declares, path, value: None }
    }

    /// Writes `name` as it is over `range`.
    fn raw(&self, range: Range<usize>, name: &str, kind: Kind, documentation: String) -> Completion {
        let (label, text, filter) = (name.to_owned(), name.to_owned(), name.to_owned());
        Completion { label, kind, documentation, span: self.view.document.span(range), text, caret: None, filter }
    }

    /// Writes `name` over the whole token, in the quotes that it has or needs.
    fn spelt(&self, name: &str, is_key: bool, kind: Kind, documentation: String) -> Completion {
        let quote = self.cursor.quote(self.text);
        let text = super::spelling::spell(name, self.kind.syntax, is_key, quote);
        let filter = quote.into_iter().chain(name.chars()).collect();
        Completion { text, filter, ..self.raw(self.cursor.token.clone(), name, kind, documentation) }
    }
}
