//! From a name to where it is defined, and to everywhere else that it is written.

use std::sync::Arc;

use promptls_schemas::FileKind;
use promptls_schemas::shape::Meaning;
use rustc_hash::FxHashSet;

use super::{Reading, View};
use crate::explain::{Link, Status};
use crate::mention::Mention;
use crate::workspace::parallel_map;
use crate::{Document, FileId, Span, Workspace};

/// A mention of something, in any file.
pub(super) struct Occurrence {
    pub document: Arc<Document>,
    pub kind: &'static FileKind,
    pub mention: Mention,
}

pub struct DocumentLink {
    /// The path, inside its quotes.
    pub span: Span,
    pub target: FileId,
}

impl View<'_> {
    /// Where the name at `offset` is declared. For a layered value, that is the layer that wins.
    pub fn definition(&self, offset: usize) -> Option<Span> {
        self.ask_at(offset, |reading, mention| {
            let declared = || reading.definition_of(self.workspace, mention);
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
            let mut named: Vec<Mention> =
                self.occurrences(reading, mention).into_iter().map(|found| found.mention).collect();
            named.sort_by_key(|found| found.name.span);
            let values: FxHashSet<Span> = named.iter().filter_map(|found| found.value).collect();
            let holds_a_name = |layer: Span| {
                let first = named.partition_point(|found| found.name.span < layer.before());
                named.get(first).is_some_and(|found| layer.contains(found.name.span))
            };
            let mut spans: Vec<Span> = self.layers(reading, mention).iter().filter_map(|link| link.span).collect();
            spans.retain(|layer| !values.contains(layer) && !holds_a_name(*layer));
            spans
                .extend(named.iter().filter(|found| with_declarations || !found.declares).map(|found| found.name.span));
            spans.sort();
            spans.dedup();
            if spans.is_empty() { None } else { Some(spans) }
        };
        self.ask_at(offset, find).unwrap_or_default()
    }

    /// The paths in the file that lead to a file.
    pub fn links(&self) -> Vec<DocumentLink> {
        let mut links = Vec::new();
        for reading in self.readings() {
            for mention in reading.mentions.iter().filter(|mention| mention.is_path()) {
                if let Some(target) = reading.definition_of(self.workspace, mention) {
                    links.push(DocumentLink { span: mention.name.content_span(), target: target.file });
                }
            }
        }
        links.sort_by_key(|link| link.span);
        links.dedup_by_key(|link| link.span);
        links
    }

    /// The mentions, in all of the host's files, of what `mention` names.
    pub(super) fn occurrences(&self, reading: &Reading, mention: &Mention) -> Vec<Occurrence> {
        let definition = reading.definition_of(self.workspace, mention);
        let has_other_spellings = definition.is_some() && (mention.is_path() || mention.meaning == Meaning::Model);
        let is_same = |other: &&Mention| {
            let has_its_name = other.name.trim() == mention.name.trim();
            match mention.meaning {
                meaning if meaning != other.meaning => false,
                Meaning::FieldId => has_its_name,
                // The same key means different settings in different agents; the chain has the other layers.
                Meaning::Setting => other.name.span == mention.name.span,
                _ => {
                    (has_its_name || has_other_spellings) && reading.definition_of(self.workspace, other) == definition
                }
            }
        };
        let files: Vec<_> = self.analysis.claims.iter().filter(|(_, kind)| kind.host == reading.kind.host).collect();
        let by_file = parallel_map(&files, |&&(file, kind)| {
            let document = self.workspace.document(file);
            let mentions = Reading::of(self.analysis, &document, kind).mentions;
            let occurrence = |found: &Mention| Occurrence { document: document.clone(), kind, mention: found.clone() };
            mentions.iter().filter(is_same).map(occurrence).collect::<Vec<_>>()
        });
        by_file.into_iter().flatten().collect()
    }

    fn layers(&self, reading: &Reading, mention: &Mention) -> Vec<Link> {
        self.explanation(reading, mention).map(|explanation| explanation.chain).unwrap_or_default()
    }
}

impl Reading<'_> {
    pub(super) fn definition_of(&self, workspace: &Workspace, mention: &Mention) -> Option<Span> {
        self.model.referent(workspace, mention)?.definition
    }
}
