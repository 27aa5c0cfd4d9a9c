//! Every spelling of every name in a file, worked out once for each version of it.

use std::sync::Arc;

use parking_lot::Mutex;
use promptls_schemas::shape::Shape;
use promptls_schemas::{FileKind, Syntax};
use rustc_hash::FxHashSet;

use super::cursor::{self, shapes_at};
use crate::Document;
use crate::hosts::HostModel;
use crate::mention::{Mention, Step};
use crate::syntax;

type KindId = &'static str;
type Mentions = Arc<[Mention]>;

#[derive(Default)]
struct ByKind(Mutex<Vec<(KindId, Mentions)>>);

pub fn of(document: &Document, kind: &'static FileKind, model: &dyn HostModel) -> Mentions {
    let mut known = document.memo(ByKind::default).0.lock();
    match known.iter().find(|(id, _)| *id == kind.id) {
        Some((_, mentions)) => mentions.clone(),
        None => known.push_mut((kind.id, collect(document, kind, model).into())).1.clone(),
    }
}

fn collect(document: &Document, kind: &FileKind, model: &dyn HostModel) -> Vec<Mention> {
    let mut mentions = model.mentions(document, kind);
    // A YAML alias repeats the mentions of its anchor, which are written once.
    let mut spans = FxHashSet::default();
    mentions.retain(|mention| spans.insert((mention.name.span, mention.meaning)));
    if kind.syntax == Syntax::Toml && !syntax::parse(document, kind.syntax).errors.iter().any(|error| error.is_limit) {
        // The tree holds a table's name only where it is first written, and each later header spells it again.
        cursor::toml::table_names(document, |path| {
            let [parent @ .., Step::Key(name)] = path else { return };
            let meaning = shapes_at(&kind.shape, parent).into_iter().find_map(|shape| match shape {
                Shape::Map { key, .. } => key.meaning,
                _ => None,
            });
            if let Some(meaning) = meaning.filter(|&meaning| spans.insert((name.span, meaning))) {
                mentions.push(Mention {
                    meaning,
                    name: name.clone(),
                    declares: false,
                    path: path.to_vec(),
                    value: None,
                });
            }
        });
    }
    mentions.sort_by_key(|mention| mention.name.span);
    mentions
}
