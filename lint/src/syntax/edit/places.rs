//! From a span back to the path of what is written there.

use rustc_hash::FxHashMap;

use super::{Editor, Step};
use crate::Span;
use crate::syntax::{self, Node};

/// Built once for a file, since each of its many faults may ask for a path.
#[derive(Default)]
struct Places {
    by_span: FxHashMap<Span, usize>,
    all: Vec<Place>,
}

struct Place {
    /// An index in [`Places::all`], or none just below the root.
    parent: Option<usize>,
    /// Among the entries or items of the parent.
    position: usize,
}

impl<'a> Editor<'a> {
    /// The path of the entry or item whose key or value is written at `span`.
    pub fn path_to(&self, span: Span) -> Option<Vec<Step<'a>>> {
        let places = self.document.cached_by(self.syntax, |document, syntax| {
            let mut places = Places::default();
            places.add_children(&syntax::parse(document, syntax).root, None);
            places
        });
        let mut positions = Vec::new();
        let mut next = Some(*places.by_span.get(&span)?);
        while let Some(index) = next {
            positions.push(places.all[index].position);
            next = places.all[index].parent;
        }
        let (mut path, mut node) = (Vec::new(), &self.parsed.root);
        for position in positions.into_iter().rev() {
            if let Node::Table(table) = node {
                path.push(Step::Key(&table.entries[position].key));
                node = &table.entries[position].value;
            } else {
                path.push(Step::Index(position));
                node = &node.as_list()?[position];
            }
        }
        Some(path)
    }
}

impl Places {
    fn add_children(&mut self, node: &Node, parent: Option<usize>) {
        if let Node::Table(table) = node {
            for (position, entry) in table.entries.iter().enumerate() {
                self.by_span.entry(entry.key.span).or_insert(self.all.len());
                self.add(&entry.value, Place { parent, position });
            }
        }
        for (position, item) in node.as_list().unwrap_or_default().iter().enumerate() {
            self.add(item, Place { parent, position });
        }
    }

    fn add(&mut self, node: &Node, place: Place) {
        let index = self.all.len();
        self.all.push(place);
        // A table that a TOML header only implies has that header's span too, so the deeper one comes first.
        self.add_children(node, Some(index));
        self.by_span.entry(node.span()).or_insert(index);
    }
}
