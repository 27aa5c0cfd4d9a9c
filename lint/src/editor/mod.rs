//! What editors ask about a file. The queries know no host: they go by shapes, mentions and [`HostModel`].

pub mod annotations;
pub mod commands;
pub mod completion;
mod cursor;
mod hover;
mod markdown;
mod mentions;
mod navigation;
mod rename;
mod spelling;

use std::path::Path;
use std::sync::Arc;

pub use markdown::LinkTo;
use promptls_schemas::FileKind;

use crate::explain::{Context, Explanation};
use crate::hosts::{HostModel, Referent};
use crate::mention::Mention;
use crate::{Analysis, Document, Workspace, secrets};

/// A file of ours, in the analysis that claimed it. Offsets are in bytes, on character boundaries.
pub struct View<'a> {
    pub workspace: &'a Workspace,
    pub analysis: &'a Analysis,
    pub context: &'a Context,
    /// As the editor names it.
    pub path: Arc<Path>,
    pub document: Arc<Document>,
}

/// One way in which a host reads a file.
struct Reading<'a> {
    kind: &'static FileKind,
    model: &'a dyn HostModel,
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

    fn kinds(&self) -> impl Iterator<Item = (&'static FileKind, &'a dyn HostModel)> {
        self.analysis.kinds(self.document.id).map(|kind| (kind, self.analysis.model(kind.host)))
    }

    fn readings(&self) -> impl Iterator<Item = Reading<'a>> {
        self.kinds().map(|(kind, _)| Reading::of(self.analysis, &self.document, kind))
    }

    fn explanation(&self, reading: &Reading, mention: &Mention) -> Option<Explanation> {
        self.analysis.explain_mention(self.workspace, reading.kind.host, mention, self.context)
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
    fn ask_at<T>(&self, offset: usize, ask: impl Fn(&Reading, &Mention) -> Option<T>) -> Option<T> {
        let named = |reading: Reading| reading.named_at(&self.document, offset).find_map(|found| ask(&reading, found));
        self.readings().find_map(named)
    }
}

impl<'a> Reading<'a> {
    fn of(analysis: &'a Analysis, document: &Document, kind: &'static FileKind) -> Reading<'a> {
        let model = analysis.model(kind.host);
        Reading { kind, model, mentions: mentions::of(document, kind, model) }
    }

    /// The narrowest first.
    fn named_at(&self, document: &Document, offset: usize) -> impl Iterator<Item = &Mention> + use<'_> {
        let extents = self.mentions.iter().map(|mention| (mention, mention.extent(document)));
        let mut found: Vec<_> = extents.filter(|(_, extent)| extent.touches(offset)).collect();
        found.sort_by_key(|(_, extent)| (extent.end() == offset, extent.range().len()));
        found.into_iter().map(|(mention, _)| mention)
    }

    /// The key whose value holds `offset` most closely.
    fn valued_at(&self, offset: usize) -> Option<&Mention> {
        let holders = self.mentions.iter().filter_map(|mention| Some((mention, mention.value?)));
        let (mention, _) =
            holders.filter(|(_, value)| value.touches(offset)).min_by_key(|(_, value)| value.range().len())?;
        Some(mention)
    }
}
