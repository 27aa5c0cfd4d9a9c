//! Which findings an earlier version does not have.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Version;
use crate::document::line_around;
use crate::{Finding, Severity};

/// What tells one finding from another, apart from its line number.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Identity<'a> {
    rule: &'static str,
    is_error: bool,
    /// The first line of what it underlines.
    underlined: String,
    path: Option<Arc<Path>>,
    /// A hash of the text of its line.
    line: Option<u64>,
    message: Option<&'a str>,
}

/// For each finding of `after`, whether it is new. One that only moved, in its file or with it, is not.
pub fn new_findings(before: Version, after: Version) -> Vec<bool> {
    let mut old: Vec<Option<Identity>> = identities(before);
    let mut new: Vec<Option<Identity>> = identities(after);
    // The closest matches pair off first, so that of several like findings the added one is left.
    pair_off(&mut old, &mut new, |_| {});
    pair_off(&mut old, &mut new, |identity| identity.message = None);
    pair_off(&mut old, &mut new, |identity| (identity.message, identity.line) = (None, None));

    // What is left can only have moved with its file, from a path that is gone to one that is new.
    old.retain(|identity| identity.as_ref().is_some_and(|identity| !identity.has_file_in(after)));
    let is_in_old_file = |identity: &Option<Identity>| identity.as_ref().is_some_and(|new| new.has_file_in(before));
    let stays_new: Vec<bool> = new.iter().map(is_in_old_file).collect();
    for (identity, _) in new.iter_mut().zip(&stays_new).filter(|(_, stays)| **stays) {
        *identity = None;
    }
    pair_off(&mut old, &mut new, |identity| (identity.message, identity.path) = (None, None));
    new.iter().zip(stays_new).map(|(unpaired, stays_new)| stays_new || unpaired.is_some()).collect()
}

fn identities(version: Version<'_>) -> Vec<Option<Identity<'_>>> {
    version.analysis.findings.iter().map(|finding| Some(Identity::of(version, finding))).collect()
}

/// Takes out each pair of findings that are equal once `loosen` has dropped some of their details.
fn pair_off<'a>(old: &mut [Option<Identity<'a>>], new: &mut [Option<Identity<'a>>], loosen: fn(&mut Identity)) {
    let loosened = |identity: &Option<Identity<'a>>| {
        let mut identity = identity.clone()?;
        loosen(&mut identity);
        Some(identity)
    };
    let mut unpaired: FxHashMap<Identity, Vec<usize>> = FxHashMap::default();
    for (index, identity) in old.iter().enumerate() {
        if let Some(key) = loosened(identity) {
            unpaired.entry(key).or_default().push(index);
        }
    }
    for identity in new {
        if let Some(key) = loosened(identity)
            && let Some(index) = unpaired.get_mut(&key).and_then(Vec::pop)
        {
            old[index] = None;
            *identity = None;
        }
    }
}

impl<'a> Identity<'a> {
    fn of(version: Version, finding: &'a Finding) -> Identity<'a> {
        /// A generated line can be huge, and hold thousands of findings.
        const REACH: usize = 200;
        let document = version.workspace.document(finding.span.file);
        let (text, start) = (&document.text, finding.span.start());
        let from = text.floor_char_boundary(start.saturating_sub(REACH));
        let nearby = &text[from..text.floor_char_boundary(start + REACH)];
        let line = nearby[line_around(nearby, start - from)].trim();
        Identity {
            rule: finding.rule.name,
            is_error: finding.severity == Severity::Error,
            underlined: document.slice(finding.span).lines().next().unwrap_or_default().trim().to_owned(),
            path: Some(document.path.clone()),
            line: Some(std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, line)),
            message: Some(&finding.message),
        }
    }

    fn has_file_in(&self, version: Version) -> bool {
        self.path.as_ref().is_some_and(|path| version.workspace.find(path).is_some())
    }
}
