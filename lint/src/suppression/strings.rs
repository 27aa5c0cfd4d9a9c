//! The extent of strings, which comments must respect.

use std::ops::Range;

use promptls_schemas::Syntax;

use crate::Document;
use crate::document::line_around;
use crate::syntax::{self, Node};

/// Where the strings of a tree lie: a `#` in one starts no comment, and a comment about one covers all its lines.
pub struct Strings {
    /// In order, each from its key if it has one.
    entries: Vec<(usize, Range<usize>)>,
}

impl Strings {
    pub fn of(document: &Document, syntax: Syntax) -> &Strings {
        document.cached_by(syntax, |document, syntax| Strings::below(&syntax::parse(document, syntax).root))
    }

    fn below(root: &Node) -> Strings {
        let (mut entries, mut pending) = (Vec::new(), vec![(None, root)]);
        while let Some((key, node)) = pending.pop() {
            match node {
                Node::Text(text) => {
                    // An alias stands for a string that is written elsewhere.
                    let start = key.filter(|&key| key <= text.span.start()).unwrap_or(text.span.start());
                    entries.push((start, text.span.range()));
                }
                Node::List(_, items) => pending.extend(items.iter().map(|item| (None, item))),
                Node::Table(table) => {
                    pending.extend(table.entries.iter().map(|entry| (Some(entry.key.span.start()), &entry.value)));
                }
                _ => {}
            }
        }
        entries.sort_by_key(|(key, range)| (range.start, *key));
        entries.dedup_by_key(|(_, range)| range.start);
        Strings { entries }
    }

    pub fn holds(&self, at: usize) -> bool {
        self.ending_after(at).is_some_and(|(_, range)| range.start <= at)
    }

    /// The line at `at`, widened to every line of a string that it has a part of.
    pub fn statement(&self, text: &str, at: usize) -> Range<usize> {
        let mut lines = line_around(text, at);
        while let Some((key, _)) = self.ending_after(lines.start).filter(|(key, _)| *key < lines.start) {
            lines.start = line_around(text, *key).start;
        }
        // A block scalar ends with its last line end, or with the next line's indentation.
        let last_line = |range: &Range<usize>| line_around(text, text[..range.end].trim_end().len()).end;
        while let Some((_, range)) = self.ending_after(lines.end).filter(|(key, _)| *key < lines.end) {
            match last_line(range) {
                end if end > lines.end => lines.end = end,
                _ => break,
            }
        }
        lines
    }

    fn ending_after(&self, at: usize) -> Option<&(usize, Range<usize>)> {
        self.entries.get(self.entries.partition_point(|(_, range)| range.end <= at))
    }
}
