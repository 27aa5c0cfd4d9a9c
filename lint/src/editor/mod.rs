//! What editors ask about a file. The queries know no host: they go by shapes, mentions and [`HostModel`].

pub mod actions;
pub mod annotations;
mod card;
pub mod completion;
pub mod context;
mod cursor;
mod explain;
mod hover;
mod markdown;
mod mentions;
pub mod moves;
mod navigation;
pub mod preview;
pub mod rename;
pub mod skeletons;
mod spelling;
pub mod symbols;

use std::path::Path;
use std::sync::Arc;

use promptls_schemas::FileKind;

pub use self::markdown::LinkTo;
use crate::explain::{Context, Explanation};
use crate::hosts::{HostModel, Referent};
use crate::mention::Mention;
use crate::{Analysis, Document, Workspace, secrets};

/// A file of ours, in the analysis that claimed it. Offsets are in bytes, on character boundaries.
pub struct View<'a> {
    pub workspace: &'a Workspace,
    pub analysis: &'a Analysis,
    /// What the user has picked in the editor.
    pub context: &'a Context,
    /// As the editor names it.
    pub path: Arc<Path>,
    pub document: Arc<Document>,
}

/// One way in which a host reads a file.
struct Reading<'a> {
    kind: &'static FileKind,
    model: &'a dyn HostModel,
    /// In the order of the text.
    mentions: Arc<[Mention]>,
}

impl<'a> View<'a> {
    /// `None` if no host reads the file.
    pub fn of(workspace: &'a Workspace, analysis: &'a Analysis, context: &'a Context, path: &Path) -> Option<View<'a>> {
        let place = workspace.find(path)?;
        let file = workspace.id_of(&place.real)?;
        analysis.kinds(file).next()?;
        Some(View { workspace, analysis, context, path: place.path, document: workspace.document(file) })
    }

    fn kinds(&self) -> impl Iterator<Item = &'static FileKind> {
        self.analysis.kinds(self.document.id)
    }

    fn readings(&self) -> impl Iterator<Item = Reading<'a>> {
        self.kinds().map(|kind| Reading::of(self.analysis, &self.document, kind))
    }

    fn explanation(&self, reading: &Reading, mention: &Mention) -> Option<Explanation> {
        let host = reading.kind.host;
        self.analysis.explain_mention(self.workspace, host, mention, &self.picks_for(host))
    }

    /// What a mention names, with a value that is fit to be shown.
    fn referent(&self, reading: &Reading, mention: &Mention) -> Option<Referent> {
        let mut referent = reading.model.referent(self.workspace, mention)?;
        if let Some(value) = &mut referent.value {
            let source = referent.definition.map(|definition| self.workspace.document(definition.file));
            *value = secrets::mask_text(&secrets::mask_value(&mention.name, value), source.as_deref());
        }
        Some(referent)
    }

    /// The first answer that any host has for a name at `offset`.
    fn ask_at<T>(&self, offset: usize, ask: impl Fn(&Reading<'a>, &Mention) -> Option<T>) -> Option<T> {
        for reading in self.readings() {
            for mention in reading.named_at(&self.document, offset) {
                if let Some(answer) = ask(&reading, mention) {
                    return Some(answer);
                }
            }
        }
        None
    }

    /// The first answer that any host has for the key whose value holds `offset`.
    fn ask_of_value_at<T>(&self, offset: usize, ask: impl Fn(&Reading<'a>, &Mention) -> Option<T>) -> Option<T> {
        self.readings().find_map(|reading| ask(&reading, reading.valued_at(offset)?))
    }
}

impl<'a> Reading<'a> {
    fn of(analysis: &'a Analysis, document: &Document, kind: &'static FileKind) -> Reading<'a> {
        let model = analysis.model(kind.host);
        Reading { kind, model, mentions: mentions::of(document, kind, model) }
    }

    /// The names that touch `offset`, the narrowest first.
    fn named_at(&self, document: &Document, offset: usize) -> Vec<&Mention> {
        let mut found: Vec<&Mention> =
            self.mentions.iter().filter(|mention| mention.extent(document).touches(offset)).collect();
        found.sort_by_key(|mention| {
            let extent = mention.extent(document);
            (extent.end() == offset, extent.range().len())
        });
        found
    }

    /// The key whose value holds `offset` most closely.
    fn valued_at(&self, offset: usize) -> Option<&Mention> {
        let holders = self.mentions.iter().filter(|mention| mention.value.is_some_and(|value| value.touches(offset)));
        holders.min_by_key(|mention| mention.value.map(|value| value.range().len()))
    }
}
