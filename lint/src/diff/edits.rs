//! The lines that differ between two versions of the hosts' files, and which of them caused a change.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use similar::DiffTag;

use super::{SourceLine, Version, words};
use crate::{Document, Host, Span, config};

/// One host's edited files, by real path.
pub struct Edits(BTreeMap<Arc<Path>, Vec<Hunk>>);

/// Neighbouring lines that differ, counted from 0.
struct Hunk {
    before: Range<usize>,
    after: Range<usize>,
    /// The lines of both versions.
    text: String,
}

impl Edits {
    pub fn of(host: Host, before: Version, after: Version) -> Edits {
        let mut edits = BTreeMap::new();
        let mut seen = FxHashSet::default();
        for version in [after, before] {
            for (file, kind) in &version.analysis.claims {
                if kind.host != host || config::is_own(kind) {
                    continue;
                }
                let path = version.workspace.document(*file).path.clone();
                if !seen.insert(path.as_os_str().to_owned()) {
                    continue;
                }
                let (old, new) = (before.document_at(&path), after.document_at(&path));
                if old.as_ref().map(|old| &old.text) != new.as_ref().map(|new| &new.text) {
                    edits.insert(path, hunks(&lines(old.as_deref()), &lines(new.as_deref())));
                }
            }
        }
        Edits(edits)
    }

    pub fn paths(&self) -> impl Iterator<Item = &Arc<Path>> {
        self.0.keys()
    }

    /// The edited lines within the places of a text before and after. Of a replaced line, the new one counts.
    pub fn within(&self, before: (Version, &FxHashSet<Span>), after: (Version, &FxHashSet<Span>)) -> Vec<SourceLine> {
        let mut found = BTreeSet::new();
        let mut replaced = FxHashSet::default();
        for (is_removed, (version, spans)) in [(false, after), (true, before)] {
            for span in spans {
                let document = version.workspace.document(span.file);
                let Some(hunks) = self.0.get(&document.path) else { continue };
                let first = document.lines().line_of(span.start());
                let last = document.lines().line_of(span.end().saturating_sub(1).max(span.start()));
                let range = |hunk: &Hunk| if is_removed { hunk.before.clone() } else { hunk.after.clone() };
                let passed = hunks.partition_point(|hunk| range(hunk).end <= first);
                for (index, hunk) in hunks.iter().enumerate().skip(passed) {
                    let lines = range(hunk);
                    if lines.start > last {
                        break;
                    }
                    let key = (document.path.clone(), index);
                    if lines.is_empty() || (is_removed && replaced.contains(&key)) {
                        continue;
                    }
                    if !is_removed {
                        replaced.insert(key);
                    }
                    let (path, line) = (document.path.clone(), lines.start.max(first) + 1);
                    found.insert(SourceLine { path, line, is_removed });
                }
            }
        }
        found.into_iter().collect()
    }

    /// The start of each hunk that passes `test`, given its file and its text, and is more than comments.
    pub fn starts(&self, test: impl Fn(&Path, &str) -> bool) -> Vec<SourceLine> {
        let mut found = Vec::new();
        for (path, hunks) in &self.0 {
            for hunk in hunks {
                let has_content =
                    hunk.text.lines().map(str::trim).any(|line| !line.is_empty() && !line.starts_with('#'));
                if has_content && test(path, &hunk.text) {
                    let is_removed = hunk.after.is_empty();
                    let line = if is_removed { hunk.before.start } else { hunk.after.start } + 1;
                    found.push(SourceLine { path: path.clone(), line, is_removed });
                }
            }
        }
        found
    }
}

fn lines(document: Option<&Document>) -> Vec<&str> {
    let Some(document) = document else { return Vec::new() };
    (0..document.lines().count()).map(|line| &document.text[document.lines().range(line)]).collect()
}

fn hunks(before: &[&str], after: &[&str]) -> Vec<Hunk> {
    let mut hunks = Vec::new();
    for operation in words::operations(before, after) {
        if operation.tag() != DiffTag::Equal {
            let text = [&before[operation.old_range()], &after[operation.new_range()]].concat().join("\n");
            hunks.push(Hunk { before: operation.old_range(), after: operation.new_range(), text });
        }
    }
    hunks
}
