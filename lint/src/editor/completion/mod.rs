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
use super::spelling::spell;
use crate::Span;
use crate::hosts::HostModel;
use crate::mention::{Mention, Step};
use crate::syntax::{Style, Text};

#[derive(Clone, Debug)]
pub struct Completion {
    pub label: String,
    pub kind: Kind,
    /// Markdown. Its first line can stand alone.
    pub documentation: String,
    /// What it replaces. This lies on one line and touches the cursor.
    pub span: Span,
    pub text: String,
    /// Where in `text` the cursor goes, if not to the end.
    pub caret: Option<usize>,
    /// What to match the replaced text against.
    pub filter: String,
    /// There is more to choose from where it leaves the cursor.
    pub continues: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Key,
    Word,
    Folder,
    Name(Meaning),
}

impl View<'_> {
    /// The likeliest first. They are not narrowed to what has been typed: editors do that.
    pub fn completions(&self, offset: usize) -> Vec<Completion> {
        let mut all = Vec::new();
        for kind in self.kinds() {
            let Some(cursor) = Cursor::at(&self.document, kind, offset) else { continue };
            let model = self.analysis.model(kind.host);
            let mut completer = Completer { view: self, text: &self.document.text, kind, model, cursor, offset };
            if let Some(found) = completer.in_template() {
                all.extend(found);
                continue;
            }
            match completer.cursor.role {
                Role::Key | Role::Header => all.extend(completer.keys()),
                Role::Value => all.extend(completer.values()),
                Role::Item => all.extend(completer.values().into_iter().chain(completer.keys())),
                Role::LongValue | Role::Body => {}
            }
        }
        let mut seen = FxHashSet::default();
        all.retain(|completion| seen.insert(completion.label.clone()));
        all
    }
}

/// A cursor in a file, as one host reads it.
struct Completer<'a> {
    view: &'a View<'a>,
    text: &'a str,
    kind: &'static FileKind,
    model: &'a dyn HostModel,
    cursor: Cursor,
    offset: usize,
}

/// Something that may be written, before it is fitted to its place.
struct Choice {
    name: String,
    kind: Kind,
    documentation: String,
}

impl Choice {
    fn plain(name: impl Into<String>, kind: Kind) -> Choice {
        Choice { name: name.into(), kind, documentation: String::new() }
    }
}

impl Completer<'_> {
    /// The mention that the value at `range` will be, once it is whole.
    fn mention(&self, meaning: Meaning, range: Range<usize>) -> Mention {
        let name = Text::verbatim(&self.view.document, range, Style::Plain);
        Mention { meaning, name, declares: false, path: self.cursor.path.clone(), value: None }
    }

    /// The mention that the key at the cursor will be.
    fn key_mention(&self, meaning: Meaning, declares: bool) -> Mention {
        let mut mention = self.mention(meaning, self.cursor.content(self.text));
        mention.path.push(Step::Key(mention.name.clone()));
        Mention { declares, ..mention }
    }

    /// Writes the choice as it is over `range`.
    fn raw(&self, range: Range<usize>, choice: Choice) -> Completion {
        Completion {
            text: choice.name.clone(),
            filter: choice.name.clone(),
            label: choice.name,
            kind: choice.kind,
            documentation: choice.documentation,
            span: self.view.document.span(range),
            caret: None,
            continues: choice.kind == Kind::Folder,
        }
    }

    /// Writes the choice over the whole token, in the quotes that it has or needs.
    fn spelt(&self, choice: Choice, is_key: bool) -> Completion {
        let quote = self.cursor.quote(self.text);
        let text = spell(&choice.name, self.kind.syntax, is_key, quote);
        let filter = quote.into_iter().chain(choice.name.chars()).collect();
        // A path goes on after a folder, inside its quotes.
        let caret = if choice.kind == Kind::Folder && !text.ends_with('/') { Some(text.len() - 1) } else { None };
        Completion { text, filter, caret, ..self.raw(self.cursor.token.clone(), choice) }
    }
}
