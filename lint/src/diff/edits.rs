//! The lines that differ between two versions of the hosts' files, and which of them caused a change.

use std::collections::BTreeMap;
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

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HunkId {
    pub path: Arc<Path>,
    index: usize,
}

/// Hunks, each with the line to name for it.
pub type Causes = BTreeMap<HunkId, SourceLine>;

impl Edits {
    pub fn of(host: Host, before: Version, after: Version) -> Edits {
        let mut edits = BTreeMap::new();
        let mut seen = FxHashSet::default();
        for version in [after, before] {
            let claims = version.analysis.claims.iter().filter(|(_, kind)| kind.host == host && !config::is_own(kind));
            // A host also reads files that have nothing to check, such as `AGENTS.md`.
            let used = version.analysis.model(host).files(version.workspace);
            for file in claims.map(|(file, _)| *file).chain(used.iter().map(|used| used.file)) {
                let path = version.workspace.document(file).path.clone();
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

    /// The hunks that touch the places of a text before or after, each with its first line there.
    pub fn within(&self, before: (Version, &FxHashSet<Span>), after: (Version, &FxHashSet<Span>)) -> Causes {
        let mut causes = self.touching(before.0, before.1, Hunk::lines_before);
        for (hunk_id, source) in &mut causes {
            // A line that was replaced is named by the line that stands in its place.
            let hunk = &self.0[&hunk_id.path][hunk_id.index];
            let line = hunk.after.start + (source.line - hunk.before.start);
            if line <= hunk.after.end {
                source.line = line;
            } else {
                source.is_removed = true;
            }
        }
        causes.extend(self.touching(after.0, after.1, Hunk::lines_after));
        causes
    }

    /// The start of each hunk that passes `test`, given its text, and is more than comments.
    pub fn starts(&self, test: impl Fn(&HunkId, &str) -> bool) -> Causes {
        let mut causes = Causes::new();
        for (path, hunks) in &self.0 {
            for (index, hunk) in hunks.iter().enumerate() {
                let id = HunkId { path: path.clone(), index };
                if hunk.has_content() && test(&id, &hunk.text) {
                    let is_removed = hunk.after.is_empty();
                    let line = if is_removed { hunk.before.start } else { hunk.after.start } + 1;
                    causes.insert(id, SourceLine { path: path.clone(), line, is_removed });
                }
            }
        }
        causes
    }

    fn touching(&self, version: Version, spans: &FxHashSet<Span>, lines_of: fn(&Hunk) -> &Range<usize>) -> Causes {
        let mut causes = Causes::new();
        for span in spans {
            let document = version.workspace.document(span.file);
            let Some(hunks) = self.0.get(&document.path) else { continue };
            let first = document.lines().line_of(span.start());
            let last = document.lines().line_of(span.end().saturating_sub(1).max(span.start()));
            let passed = hunks.partition_point(|hunk| lines_of(hunk).end <= first);
            let reached = hunks.partition_point(|hunk| lines_of(hunk).start <= last);
            for index in (passed..reached).filter(|&index| !lines_of(&hunks[index]).is_empty()) {
                let (path, line) = (document.path.clone(), lines_of(&hunks[index]).start.max(first) + 1);
                let id = HunkId { path: path.clone(), index };
                let source = causes.entry(id).or_insert(SourceLine { path, line, is_removed: false });
                source.line = source.line.min(line);
            }
        }
        causes
    }
}

impl Hunk {
    fn lines_before(&self) -> &Range<usize> {
        &self.before
    }

    fn lines_after(&self) -> &Range<usize> {
        &self.after
    }

    fn has_content(&self) -> bool {
        self.text.lines().map(str::trim).any(|line| !line.is_empty() && !line.starts_with('#'))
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
