//! Which files a run reports on.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::config::Policy;
use crate::targets::Targets;
use crate::{Document, FileId, Workspace};

pub struct Scope {
    is_everything: bool,
    /// Whatever a host loads from under these counts, though the walk may have passed it over.
    folders: Vec<Arc<Path>>,
    /// The targets' files, those that they refer to, and the settings that they are checked by.
    files: FxHashSet<FileId>,
    /// The files that were reached by a link whose own path is excluded.
    excluded_links: FxHashSet<FileId>,
}

impl Scope {
    pub fn of(
        workspace: &Workspace,
        targets: &Targets,
        policy: &Policy,
        references: &References,
        is_everything: bool,
    ) -> Scope {
        let folders = targets.given.iter().filter(|place| place.is_folder()).map(|place| place.real.clone()).collect();
        let mut scope =
            Scope { is_everything, folders, files: FxHashSet::default(), excluded_links: FxHashSet::default() };

        let mut start: Vec<FileId> = policy.documents().iter().map(|document| document.id).collect();
        let linked = targets.files.iter().filter(|place| place.is_reached_by_link());
        for place in linked.chain(targets.given_files()).chain(&targets.broken_links) {
            let Some(file) = workspace.id_of(&place.real) else { continue };
            start.push(file);
            if policy.excludes(&place.path) {
                scope.excluded_links.insert(file);
            }
        }
        if scope.is_everything || !scope.folders.is_empty() {
            start.extend(references.0.keys().filter(|file| scope.holds(&workspace.document(**file))));
        }
        scope.files = references.reachable(start);
        scope
    }

    /// All that it holds, if only files were given.
    pub fn into_files(self) -> FxHashSet<FileId> {
        self.files
    }

    pub fn holds(&self, document: &Document) -> bool {
        self.is_everything
            || self.folders.iter().any(|folder| crate::paths::is_within(&document.path, folder))
            || self.files.contains(&document.id)
    }

    /// Whether `promptls.toml` excludes a file, by its real path or by one that it was reached by.
    pub fn is_excluded(&self, policy: &Policy, document: &Document) -> bool {
        self.excluded_links.contains(&document.id) || policy.excludes(&document.path)
    }
}

/// For each file, those that it names.
#[derive(Default)]
pub struct References(FxHashMap<FileId, Vec<FileId>>);

impl References {
    /// `start`, and every file that a chain of references leads to from there.
    pub fn reachable(&self, start: Vec<FileId>) -> FxHashSet<FileId> {
        let (mut pending, mut reached) = (start, FxHashSet::default());
        while let Some(file) = pending.pop() {
            if reached.insert(file) {
                pending.extend(self.0.get(&file).into_iter().flatten());
            }
        }
        reached
    }
}

impl Extend<(FileId, FileId)> for References {
    fn extend<T: IntoIterator<Item = (FileId, FileId)>>(&mut self, pairs: T) {
        for (from, to) in pairs {
            self.0.entry(from).or_default().push(to);
        }
    }
}

impl FromIterator<(FileId, FileId)> for References {
    fn from_iter<T: IntoIterator<Item = (FileId, FileId)>>(pairs: T) -> References {
        let mut references = References::default();
        references.extend(pairs);
        references
    }
}
