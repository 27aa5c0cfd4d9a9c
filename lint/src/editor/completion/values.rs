//! Words, names and paths as values.

use std::ops::Range;

use promptls_schemas::shape::{Meaning, Shape};

use super::{Completion, Kind, Site};
use crate::editor::cursor::shapes_at;
use crate::mention::Mention;

/// A name, its kind and its documentation.
pub(super) type Offer = (String, Kind, String);

impl Site<'_> {
    pub(super) fn values(&self) -> Vec<Completion> {
        let content = self.cursor.content(self.text);
        let mut found = Vec::new();
        for shape in shapes_at(&self.kind.shape, &self.cursor.path) {
            let literal = |word: &str| self.raw(self.cursor.token.clone(), word, Kind::Word, String::new());
            let whole = |(name, kind, documentation): Offer| self.spelt(&name, false, kind, documentation);
            match shape {
                Shape::Bool | Shape::False if self.cursor.quote(self.text).is_some() => {}
                Shape::Bool => found.extend(["true", "false"].map(literal)),
                Shape::False => found.push(literal("false")),
                Shape::CommaList(item) => {
                    let typed = &self.text[content.start.min(self.offset)..self.offset];
                    let last = typed.rsplit(',').next().unwrap_or_default().trim_start();
                    let rest = &self.text[self.offset..content.end.max(self.offset)];
                    let piece = self.offset - last.len()..self.offset + rest.find(',').unwrap_or(rest.len());
                    let offers = item.alternatives().iter().flat_map(|item| self.offers(item, piece.clone()));
                    found.extend(offers.map(|offer| match piece == content {
                        true => whole(offer),
                        false => self.raw(piece.clone(), &offer.0, offer.1, offer.2),
                    }));
                }
                _ => found.extend(self.offers(shape, content.clone()).into_iter().map(whole)),
            }
        }
        // A path goes on after a folder, inside its quotes.
        for folder in found.iter_mut().filter(|found| found.kind == Kind::Folder && !found.text.ends_with('/')) {
            folder.caret = Some(folder.text.len() - 1);
        }
        found
    }

    /// What the string at `range` may be.
    fn offers(&self, shape: &Shape, range: Range<usize>) -> Vec<Offer> {
        match shape {
            Shape::Words(words) => words.iter().map(|&word| (word.to_owned(), Kind::Word, String::new())).collect(),
            Shape::Text(text) => match text.meaning {
                Some(meaning) if meaning != Meaning::Template && !text.declares => {
                    self.names(&self.mention(meaning, range, false, false))
                }
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    pub(super) fn names(&self, mention: &Mention) -> Vec<Offer> {
        let candidates = self.model.candidates(self.view.workspace, mention).into_iter();
        let mut offers: Vec<Offer> =
            candidates.map(|candidate| (candidate.name, Kind::Name(mention.meaning), candidate.description)).collect();
        if matches!(mention.meaning, Meaning::Path | Meaning::Recipe) {
            offers.extend(self.paths(mention).unwrap_or_default());
        }
        offers
    }

    /// The entries of the folder that has been typed so far.
    fn paths(&self, mention: &Mention) -> Option<Vec<Offer>> {
        let workspace = self.view.workspace;
        let typed = self.text.get(mention.name.span.start()..self.offset)?;
        let (written, partial) = typed.split_at(typed.rfind('/').map_or(0, |slash| slash + 1));
        let folder = workspace.settings.expand(&self.model.base_folder(workspace, mention)?, written)?;
        let entries = workspace.entries(&workspace.find_folder(&folder)?);
        let others = entries.iter().filter(|entry| entry.real != self.view.document.path && !entry.name().is_empty());
        let visible = others.filter(|entry| !entry.name().starts_with('.') || partial.starts_with('.'));
        let offers = visible.map(|entry| match entry.is_folder() {
            true => (format!("{written}{}/", entry.name()), Kind::Folder, String::new()),
            false => (format!("{written}{}", entry.name()), Kind::Name(Meaning::Path), String::new()),
        });
        Some(offers.collect())
    }
}
