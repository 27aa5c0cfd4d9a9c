//! From a name to where it is defined, and to everywhere else that it is written.

use std::sync::Arc;

use promptls_schemas::FileKind;
use promptls_schemas::shape::Meaning;

use super::{Reading, View};
use crate::explain::{Link, Status};
use crate::mention::Mention;
use crate::workspace::parallel_map;
use crate::{Document, FileId, Span};

/// A mention of something, in any file.
pub(super) struct Occurrence {
    pub document: Arc<Document>,
    pub kind: &'static FileKind,
    /// All of the file's, shared: there may be thousands of occurrences.
    mentions: Arc<[Mention]>,
    index: usize,
}

impl Occurrence {
    pub fn mention(&self) -> &Mention {
        &self.mentions[self.index]
    }
}

impl View<'_> {
    /// Where the name at `offset` is declared. For a layered value, that is the layer that wins.
    pub fn definition(&self, offset: usize) -> Option<Span> {
        self.ask_at(offset, |reading, mention| {
            let declared = || reading.model.referent(self.workspace, mention)?.definition;
            let winner = || self.layers(reading, mention).iter().rfind(|link| link.status == Status::Effective)?.span;
            match mention.meaning {
                Meaning::FieldId | Meaning::Setting => winner().or_else(declared),
                _ => declared().or_else(winner),
            }
        })
    }

    /// Everywhere that the thing at `offset` is named. For a layered value, that is every layer.
    pub fn references(&self, offset: usize, with_declarations: bool) -> Vec<Span> {
        let find = |reading: &Reading, mention: &Mention| {
            let occurrences = self.occurrences(reading, mention);
            let named = || occurrences.iter().map(Occurrence::mention);
            let is_named =
                |span: &Span| named().any(|found| span.contains(found.name.span) || found.value == Some(*span));
            let layers = self.layers(reading, mention).into_iter().filter_map(|link| link.span);
            let mut spans: Vec<Span> = layers.filter(|span| !is_named(span)).collect();
            spans.extend(named().filter(|found| with_declarations || !found.declares).map(|found| found.name.span));
            spans.sort();
            spans.dedup();
            (!spans.is_empty()).then_some(spans)
        };
        self.ask_at(offset, find).unwrap_or_default()
    }

    /// The paths in the file, each with the file that it leads to.
    pub fn links(&self) -> Vec<(Span, FileId)> {
        let mut links = Vec::new();
        for Reading { model, mentions, .. } in self.readings() {
            let paths = mentions.iter().filter(|mention| matches!(mention.meaning, Meaning::Path | Meaning::Recipe));
            links.extend(paths.filter_map(|mention| {
                let target = model.referent(self.workspace, mention)?.definition?;
                Some((mention.name.content_span(), target.file))
            }));
        }
        links.sort_by_key(|(span, _)| *span);
        links.dedup_by_key(|(span, _)| *span);
        links
    }

    /// The mentions, in all of the host's files, of what `mention` names.
    pub(super) fn occurrences(&self, reading: &Reading, mention: &Mention) -> Vec<Occurrence> {
        let definition_of = |mention: &Mention| reading.model.referent(self.workspace, mention)?.definition;
        let definition = definition_of(mention);
        let has_other_spellings = matches!(mention.meaning, Meaning::Path | Meaning::Recipe | Meaning::Model);
        let is_same = |other: &Mention| match mention.meaning {
            meaning if meaning != other.meaning => false,
            Meaning::FieldId => *other.name == *mention.name,
            // The same key means different settings in different agents; the chain has the other layers.
            Meaning::Setting => other.name.span == mention.name.span,
            _ if *other.name != *mention.name && !(has_other_spellings && definition.is_some()) => false,
            _ => definition_of(other) == definition,
        };
        let files: Vec<_> = self.analysis.claims.iter().filter(|(_, kind)| kind.host == reading.kind.host).collect();
        let found = parallel_map(&files, |&&(file, kind)| {
            let document = self.workspace.document(file);
            let mentions = Reading::of(self.analysis, &document, kind).mentions;
            let occurrence = |index| Occurrence { document: document.clone(), kind, mentions: mentions.clone(), index };
            (0..mentions.len()).filter(|&index| is_same(&mentions[index])).map(occurrence).collect::<Vec<_>>()
        });
        found.into_iter().flatten().collect()
    }

    fn layers(&self, reading: &Reading, mention: &Mention) -> Vec<Link> {
        let explanation = self.explanation(reading, mention);
        explanation.map(|explanation| explanation.chain).unwrap_or_default()
    }
}
