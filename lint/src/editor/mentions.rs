//! Every spelling of every name in a file, worked out once for each version of it.

use std::sync::{Arc, OnceLock};

use promptls_schemas::shape::Shape;
use promptls_schemas::{FileKind, Syntax};
use rustc_hash::FxHashSet;

use super::cursor::{self, shapes_at};
use crate::hosts::HostModel;
use crate::mention::{Mention, Step};
use crate::{Document, syntax};

pub fn of(document: &Document, kind: &'static FileKind, model: &dyn HostModel) -> Arc<[Mention]> {
    // The kind names its host, and a host finds mentions in the text alone.
    let known: &OnceLock<Arc<[Mention]>> = document.cached_by(kind, |_, _| OnceLock::new());
    known.get_or_init(|| collect(document, kind, model).into()).clone()
}

fn collect(document: &Document, kind: &'static FileKind, model: &dyn HostModel) -> Vec<Mention> {
    let mut mentions = model.mentions(document, kind);
    let is_whole = !syntax::parse(document, kind.syntax).errors.iter().any(|error| error.is_limit);
    if kind.syntax == Syntax::Toml && is_whole {
        mentions.extend(table_names(document, kind));
    }
    // A YAML alias repeats the mentions of its anchor, which are written once.
    let mut seen = FxHashSet::default();
    mentions.retain(|mention| seen.insert((mention.name.span, mention.meaning)));
    mentions.sort_by_key(|mention| mention.name.span);
    mentions
}

/// The tree holds a TOML table's name only where it is first written, and each later header spells it again.
fn table_names(document: &Document, kind: &FileKind) -> Vec<Mention> {
    let mut mentions = Vec::new();
    cursor::toml::table_names(document, |path| {
        let [parent @ .., Step::Key(name)] = path else { return };
        for shape in shapes_at(&kind.shape, parent) {
            if let Shape::Map { key, .. } = shape
                && let Some(meaning) = key.meaning
            {
                mentions.push(Mention {
                    meaning,
                    name: name.clone(),
                    declares: false,
                    path: path.to_vec(),
                    value: None,
                });
            }
        }
    });
    mentions
}
