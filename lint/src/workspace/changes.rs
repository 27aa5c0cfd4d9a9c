//! Keeps a long-lived workspace in step with editors and the disk. Each change says whether an analysis could differ.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arcstr::ArcStr;
use rustc_hash::FxHashSet;

use super::{Documents, Kind, Listing, Place, Workspace};
use crate::Document;
use crate::files::Found;

/// Equal stamps mean that [`Workspace::folders_read`] has gained nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp([usize; 4]);

impl Workspace {
    /// Lays unsaved text over the file at `path`, which need not exist. `None` goes back to the disk.
    pub fn set_buffer(&mut self, path: &Path, text: Option<ArcStr>) -> bool {
        // Each prefix of a path that is being typed leaves a lookup behind.
        const EDITS_BETWEEN_SWEEPS: usize = 4096;
        let real = self.real_path(path);
        let failed = self.strangers.get_mut().remove(&real).filter(|_| text.is_some());
        let mut was_read = self.drop_document(&real);
        let layout_changed = match text {
            Some(text) => {
                let is_new = self.find(path).is_none();
                self.buffers.insert(real, text);
                is_new
            }
            None => self.buffers.remove(&real).is_some() && self.probe(&real).is_none(),
        };
        if let (Some(failed), Some(place)) = (failed, self.find(path)) {
            was_read = failed.into_iter().any(|test| self.sniff(&place, test));
        }
        self.edits += usize::from(was_read);
        if layout_changed || (was_read && self.edits.is_multiple_of(EDITS_BETWEEN_SWEEPS)) {
            self.drop_layout();
        }
        was_read || layout_changed
    }

    /// Notes that `path` changed on disk.
    pub fn invalidate(&mut self, path: &Path) -> bool {
        let Some(real) = self.in_real_folder(path) else { return false };
        let is_plain_file = self.probe(&real).is_some_and(|found| found.kind == Kind::File && !found.is_link);
        if is_plain_file && let Some(document) = self.documents.get_mut().at(&real).cloned() {
            return self.is_stale(&document) && self.drop_document(&real);
        }
        let was_known = |listing: &Listing| listing.iter().flat_map(|all| all.iter()).any(|place| *place.real == *real);
        let parent = real.parent().unwrap_or(&real);
        let layout_changed = match self.listings_in(|folder| folder == parent).first() {
            Some((_, listing)) => !(is_plain_file && was_known(listing)),
            None => self.was_reached(&real),
        };
        if layout_changed {
            self.drop_layout();
            let gone = |document: &mut Arc<Document>| document.path.starts_with(&real);
            self.documents.get_mut().current.iter_mut().for_each(|slot| drop(slot.take_if(gone)));
        }
        layout_changed
    }

    /// Compares what was read in some real folders with the disk, for changes that nothing was watching for.
    pub fn recheck(&mut self, folders: &BTreeSet<PathBuf>) -> bool {
        let lies_there = |real: &Path| real.parent().is_some_and(|parent| folders.contains(parent));
        let places: Vec<_> = self.places.get_mut().iter().map(|(path, place)| (path.clone(), place.clone())).collect();
        let has_moved = |(path, known): &(OsString, Option<Place>)| {
            let path = Path::new(path);
            self.in_real_folder(path).is_some_and(|real| lies_there(&real)) && self.find_afresh(path) != *known
        };
        let listings = self.listings_in(|folder| folders.contains(folder));
        let layout_changed =
            places.iter().any(has_moved) || listings.iter().any(|(folder, known)| self.list_afresh(folder) != *known);
        if layout_changed {
            self.drop_layout();
        }
        let mut stale: Vec<_> = self.documents.get_mut().current.iter().flatten().cloned().collect();
        stale.retain(|document| lies_there(&document.path) && self.is_stale(document));
        for document in &stale {
            self.drop_document(&document.path);
        }
        layout_changed || !stale.is_empty()
    }

    /// A copy that can be compared with the disk while this one stays in use. They share their documents.
    pub fn snapshot(&self) -> Workspace {
        Workspace {
            buffers: self.buffers.clone(),
            places: self.places.read().clone().into(),
            listings: self.listings.read().clone().into(),
            documents: self.documents.read().clone().into(),
            ..Workspace::over(self.files.clone(), self.settings.clone())
        }
    }

    /// The real folders in which a change could alter an analysis. One may be listed twice.
    pub fn folders_read(&self) -> Vec<Arc<Path>> {
        let folders: Vec<PathBuf> = {
            let (listings, places, documents) = (self.listings.read(), self.places.read(), self.documents.read());
            let files = places.keys().map(Path::new).chain(documents.current.iter().flatten().map(|file| &*file.path));
            let parents = files.filter_map(|file| Some(file.parent()?.as_os_str()));
            let distinct: FxHashSet<&OsStr> = listings.keys().map(OsString::as_os_str).chain(parents).collect();
            distinct.into_iter().map(PathBuf::from).collect()
        };
        folders.iter().filter_map(|folder| Some(self.find_folder(folder)?.real)).collect()
    }

    pub fn stamp(&self) -> Stamp {
        Stamp([self.layouts, self.places.read().len(), self.listings.read().len(), self.documents.read().ids.len()])
    }

    /// Whether a lookup asked for this name, or a link led to this file.
    fn was_reached(&self, real: &Path) -> bool {
        let has_its_name = |asked: &OsString| match (Path::new(asked).file_name(), real.file_name()) {
            // Some systems ignore letter case.
            (Some(asked), Some(name)) => asked.eq_ignore_ascii_case(name),
            _ => false,
        };
        self.documents.read().at(real).is_some() || self.places.read().keys().any(has_its_name)
    }

    fn is_stale(&self, document: &Document) -> bool {
        let differs = |found: Found| {
            let (text, fault) = self.read_text(&document.path, found.kind);
            text != document.text || fault != document.fault
        };
        self.buffer(&document.path).is_none() && self.probe(&document.path).is_none_or(differs)
    }

    /// The listings of the folders whose real path is `wanted`.
    fn listings_in(&self, wanted: impl Fn(&Path) -> bool) -> Vec<(Place, Listing)> {
        let listings: Vec<_> = self.listings.read().iter().map(|(path, all)| (path.clone(), all.clone())).collect();
        let placed = listings.into_iter().filter_map(|(path, all)| Some((self.find(Path::new(&path))?, all)));
        placed.filter(|(folder, _)| wanted(&folder.real)).collect()
    }

    fn drop_document(&mut self, real: &Path) -> bool {
        let Documents { ids, current } = self.documents.get_mut();
        ids.get(real.as_os_str()).is_some_and(|id| current[id.0 as usize].take().is_some())
    }

    fn drop_layout(&mut self) {
        self.layouts += 1;
        self.places.get_mut().clear();
        self.listings.get_mut().clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Settings;

    #[test]
    fn an_edit_matters_once_the_file_is_read_or_looks_like_ours() {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut workspace) = (folder.path().join("a.toml"), Workspace::new(Settings::default()));
        let edit = |workspace: &mut Workspace, text: &str| workspace.set_buffer(&path, Some(text.into()));
        assert!(edit(&mut workspace, "a new file"));
        assert!(!edit(&mut workspace, "that nothing read"));

        let place = workspace.find(&path).unwrap();
        assert!(!workspace.sniff(&place, |document| document.text.contains("ours")));
        assert!(!edit(&mut workspace, "theirs") && !edit(&mut workspace, "still theirs"));
        assert!(edit(&mut workspace, "ours"));

        workspace.read(&place);
        assert!(!workspace.sniff(&place, |_| false));
        assert!(edit(&mut workspace, "read by reference"));
    }
}
