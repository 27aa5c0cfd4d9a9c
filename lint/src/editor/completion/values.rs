//! Words, names and paths as values.

use std::ops::Range;

use promptls_schemas::shape::{Meaning, Shape};

use super::{Choice, Completer, Completion, Kind};
use crate::editor::cursor::shapes_at;
use crate::mention::Mention;

impl Completer<'_> {
    pub(super) fn values(&self) -> Vec<Completion> {
        let content = self.cursor.content(self.text);
        let mut found = Vec::new();
        for shape in shapes_at(&self.kind.shape, &self.cursor.path) {
            if self.cursor.quote(self.text).is_none() {
                for word in literals(shape) {
                    found.push(self.raw(self.cursor.token.clone(), Choice::plain(word, Kind::Word)));
                }
            }
            let (shapes, range) = match shape {
                Shape::CommaList(item) => (item.alternatives(), self.between_commas(content.clone())),
                _ => (shape.alternatives(), content.clone()),
            };
            for choice in shapes.iter().flat_map(|shape| self.strings(shape, range.clone())) {
                found.push(if range == content { self.spelt(choice, false) } else { self.raw(range.clone(), choice) });
            }
        }
        found
    }

    /// The piece of `content` that the cursor is in.
    fn between_commas(&self, content: Range<usize>) -> Range<usize> {
        let before = &self.text[content.start.min(self.offset)..self.offset];
        let after = &self.text[self.offset..content.end.max(self.offset)];
        let typed = before.rsplit(',').next().unwrap_or_default().trim_start();
        self.offset - typed.len()..self.offset + after.find(',').unwrap_or(after.len())
    }

    /// What the string at `range` may be.
    fn strings(&self, shape: &Shape, range: Range<usize>) -> Vec<Choice> {
        if let Shape::Words(words) = shape {
            return words.iter().map(|&word| Choice::plain(word, Kind::Word)).collect();
        }
        match named_by(shape) {
            Some(meaning) => self.names(&self.mention(meaning, range)),
            None => Vec::new(),
        }
    }

    pub(super) fn names(&self, mention: &Mention) -> Vec<Choice> {
        let mut choices = Vec::new();
        for candidate in self.model.candidates(self.view.workspace, mention) {
            let is_folder = mention.is_path() && candidate.name.ends_with('/');
            let kind = if is_folder { Kind::Folder } else { Kind::Name(mention.meaning) };
            choices.push(Choice { name: candidate.name, kind, documentation: candidate.description });
        }
        if mention.is_path() {
            choices.extend(self.paths(mention).unwrap_or_default());
        }
        choices
    }

    /// The entries of the folder that has been typed so far.
    fn paths(&self, mention: &Mention) -> Option<Vec<Choice>> {
        let workspace = self.view.workspace;
        let typed = self.text.get(mention.name.span.start()..self.offset)?;
        let (written, partial) = typed.split_at(typed.rfind('/').map_or(0, |slash| slash + 1));
        let folder = workspace.settings.expand(&self.model.base_folder(workspace, mention)?, written)?;
        let mut choices = Vec::new();
        for entry in workspace.entries(&workspace.find_folder(&folder)?).iter() {
            let name = entry.name();
            let is_hidden = name.starts_with('.') && !partial.starts_with('.');
            if name.is_empty() || is_hidden || entry.real == self.view.document.path {
                continue;
            }
            if entry.is_folder() {
                choices.push(Choice::plain(format!("{written}{name}/"), Kind::Folder));
            } else {
                choices.push(Choice::plain(format!("{written}{name}"), Kind::Name(Meaning::Path)));
            }
        }
        Some(choices)
    }
}

/// Whether completion has anything to offer for a value of this shape, or for its items.
pub(super) fn has_choices(shape: &Shape) -> bool {
    match shape {
        Shape::Words(_) => true,
        Shape::List { item, .. } | Shape::CommaList(item) => has_choices(item),
        Shape::OneOf(alternatives) => alternatives.iter().any(has_choices),
        _ => named_by(shape).is_some() || !literals(shape).is_empty(),
    }
}

/// The values that take no quotes, where there are only a few.
pub(super) fn literals(shape: &Shape) -> Vec<String> {
    const FEW: f64 = 4.0;
    match *shape {
        Shape::Bool => vec!["true".to_owned(), "false".to_owned()],
        Shape::False => vec!["false".to_owned()],
        Shape::Number { min, max, whole: true } if max - min < FEW => {
            (min as i64..=max as i64).map(|number| number.to_string()).collect()
        }
        _ => Vec::new(),
    }
}

/// What a string of this shape refers to.
fn named_by(shape: &Shape) -> Option<Meaning> {
    match shape {
        Shape::Text(text) if !text.declares && text.meaning != Some(Meaning::Template) => text.meaning,
        _ => None,
    }
}
