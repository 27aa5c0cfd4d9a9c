//! Keeps a long-lived workspace in step with editors and the disk. Each change says whether an analysis could differ.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use arcstr::ArcStr;
use rustc_hash::FxHashSet;

use super::{Documents, Kind, Listing, Place, Workspace};
use crate::{Document, FileId};

/// What new text in an editor means for an analysis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Nothing,
    /// A file that was read has other text.
    Text(FileId),
    /// A file appeared or vanished.
    Layout,
}

/// How much a workspace had looked up at some moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    layouts: usize,
    places: usize,
    listings: usize,
}

/// Where a change on disk could alter an analysis. The links among the folders of each path are resolved.
#[derive(Debug, Default)]
pub struct Footprint {
    pub folders: FxHashSet<PathBuf>,
    /// Links, broken ones too. Whatever lies on the way to their targets matters as well.
    pub links: FxHashSet<PathBuf>,
}

impl Stamp {
    /// Whether all that was looked up at `earlier` still counts.
    pub fn extends(self, earlier: Stamp) -> bool {
        self.layouts == earlier.layouts
    }
}

impl Workspace {
    /// Lays unsaved text over the file at `path`, which need not exist. `None` goes back to the disk.
    pub fn set_buffer(&mut self, path: &Path, text: Option<ArcStr>) -> Change {
        let real = self.real_path(path);
        let Some(text) = text else { return self.remove_buffer(&real) };
        let existed = self.find(path).is_some();
        let document = self.documents.get_mut().at(&real);
        let is_as_read = document.is_some_and(|document| document.fault.is_none() && document.text == text);
        self.buffers.insert(real.clone(), text);
        if is_as_read && existed {
            return Change::Nothing;
        }

        self.edits += 1;
        let failed_tests = self.strangers.get_mut().remove(&real);
        let dropped = self.drop_document(&real);
        if !existed {
            self.drop_layout();
            return Change::Layout;
        }
        if let Some(tests) = failed_tests
            && let Some(place) = self.find(path)
            && !tests.into_iter().any(|test| self.sniff(&place, test))
        {
            return Change::Nothing;
        }
        dropped.map_or(Change::Nothing, Change::Text)
    }

    fn remove_buffer(&mut self, real: &Path) -> Change {
        if self.buffers.remove(real).is_none() {
            return Change::Nothing;
        }
        self.strangers.get_mut().remove(real);
        let dropped = self.drop_document(real);
        if self.files.probe(real).is_none() {
            self.drop_layout();
            return Change::Layout;
        }
        dropped.map_or(Change::Nothing, Change::Text)
    }

    /// Forgets old lookups now and then, since each prefix of a path that is being typed leaves one behind.
    /// Call it only before a new analysis.
    pub fn sweep(&mut self) {
        const EDITS_BETWEEN_SWEEPS: usize = 4096;
        if self.edits >= EDITS_BETWEEN_SWEEPS {
            self.edits = 0;
            self.drop_layout();
        }
    }

    /// Notes that the file at a real path was written to. Returns whether an analysis could differ.
    pub fn note_write(&mut self, real: &Path) -> bool {
        let Some(document) = self.documents.get_mut().at(real).cloned() else { return false };
        self.is_stale(&document) && self.drop_document(real).is_some()
    }

    /// Notes that anything may have happened to `path`. Returns whether an analysis could differ.
    pub fn invalidate(&mut self, path: &Path) -> bool {
        let Some(real) = self.in_real_folder(path) else { return false };
        let is_plain_file = self.files.probe(&real).is_some_and(|found| found.kind == Kind::File && !found.is_link);
        if is_plain_file && self.id_of(&real).is_some() {
            return self.note_write(&real);
        }
        let parent = real.parent().unwrap_or(&real);
        let layout_changed = match self.listings_in(|folder| folder == parent).pop() {
            Some((_, Ok(entries))) if is_plain_file => entries.iter().all(|entry| *entry.real != *real),
            Some(_) => true,
            None => self.was_reached(&real),
        };
        if layout_changed {
            self.drop_layout();
            for slot in &mut self.documents.get_mut().current {
                slot.take_if(|document| document.path.starts_with(&real));
            }
        }
        layout_changed
    }

    /// Compares what was read in some real folders with the disk, for changes that nothing was watching for.
    pub fn recheck(&mut self, folders: &BTreeSet<PathBuf>) -> bool {
        let lies_there = |real: &Path| real.parent().is_some_and(|parent| folders.contains(parent));
        let has_moved = |(path, known): &(PathBuf, Option<Place>)| {
            self.in_real_folder(path).is_some_and(|real| lies_there(&real)) && self.find_afresh(path) != *known
        };
        let has_other_entries = |(folder, known): &(Place, Listing)| self.list_afresh(folder) != *known;
        let layout_changed = self.places_from(0).iter().any(has_moved)
            || self.listings_in(|folder| folders.contains(folder)).iter().any(has_other_entries);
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

    /// Whether the disk no longer has the text of a document that no editor holds.
    pub fn is_stale(&self, document: &Document) -> bool {
        if self.buffer(&document.path).is_some() {
            return false;
        }
        let Some(found) = self.files.probe(&document.path) else { return true };
        let (text, fault) = self.read_text(&document.path, found.kind);
        text != document.text || fault != document.fault
    }

    /// A copy that can be read further, changed or compared with the disk while this one stays in use.
    /// The two share their documents.
    pub fn snapshot(&self) -> Workspace {
        Workspace {
            buffers: self.buffers.clone(),
            places: self.places.read().clone().into(),
            listings: self.listings.read().clone().into(),
            documents: self.documents.read().clone().into(),
            ..Workspace::over(self.files.clone(), self.settings.clone())
        }
    }

    pub fn stamp(&self) -> Stamp {
        Stamp { layouts: self.layouts, places: self.places.read().len(), listings: self.listings.read().len() }
    }

    /// Adds what was looked up after `since`, which the present stamp must extend, or else all that was.
    pub fn add_footprint(&self, since: Option<Stamp>, footprint: &mut Footprint) {
        for (path, place) in self.places_from(since.map_or(0, |since| since.places)) {
            let Some(real) = self.in_real_folder(&path) else { continue };
            footprint.folders.extend(real.parent().map(Path::to_owned));
            let is_link = match place {
                Some(place) => place.is_link,
                None => self.files.probe(&real).is_some_and(|found| found.is_link),
            };
            if is_link {
                footprint.links.insert(real);
            }
        }
        for (folder, listing) in self.listings_from(since.map_or(0, |since| since.listings)) {
            for link in listing.iter().flat_map(|entries| entries.iter()).filter(|entry| entry.is_link) {
                footprint.links.extend(link.path.file_name().map(|name| folder.real.join(name)));
            }
            footprint.folders.insert(folder.real.to_path_buf());
        }
    }

    /// Whether a lookup asked for this name, or a link led to this file.
    fn was_reached(&self, real: &Path) -> bool {
        let name = real.file_name().unwrap_or_default();
        // Some systems ignore letter case.
        let has_its_name = |asked: &Path| asked.file_name().is_some_and(|asked| asked.eq_ignore_ascii_case(name));
        self.id_of(real).is_some() || self.places.read().keys().map(Path::new).any(has_its_name)
    }

    /// The lookups in the order in which they were made. They are copied, so that no lock is held.
    fn places_from(&self, first: usize) -> Vec<(PathBuf, Option<Place>)> {
        self.places.read()[first..].iter().map(|(path, place)| (path.into(), place.clone())).collect()
    }

    fn listings_from(&self, first: usize) -> Vec<(Place, Listing)> {
        let listings: Vec<(PathBuf, Listing)> =
            self.listings.read()[first..].iter().map(|(path, listing)| (path.into(), listing.clone())).collect();
        listings.into_iter().filter_map(|(path, listing)| Some((self.find(&path)?, listing))).collect()
    }

    /// The listings of the folders whose real path is `wanted`.
    fn listings_in(&self, wanted: impl Fn(&Path) -> bool) -> Vec<(Place, Listing)> {
        let mut listings = self.listings_from(0);
        listings.retain(|(folder, _)| wanted(&folder.real));
        listings
    }

    /// Returns the file's id if it had been read.
    fn drop_document(&mut self, real: &Path) -> Option<FileId> {
        let Documents { ids, current } = self.documents.get_mut();
        let id = *ids.get(real.as_os_str())?;
        current[id.0 as usize].take().map(|document| document.id)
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
        let matters =
            |workspace: &mut Workspace, text: &str| workspace.set_buffer(&path, Some(text.into())) != Change::Nothing;
        assert!(matters(&mut workspace, "a new file"));
        assert!(!matters(&mut workspace, "that nothing read"));

        let place = workspace.find(&path).unwrap();
        assert!(!workspace.sniff(&place, |document| document.text.contains("ours")));
        assert!(!matters(&mut workspace, "theirs") && !matters(&mut workspace, "still theirs"));
        assert!(matters(&mut workspace, "ours"));

        workspace.read(&place);
        assert!(!workspace.sniff(&place, |_| false));
        assert!(!matters(&mut workspace, "ours"), "the text is as it was read");
        assert!(matters(&mut workspace, "read by reference"));
    }

    #[test]
    fn a_footprint_can_be_limited_to_what_is_new() {
        let scratch = tempfile::tempdir().unwrap();
        let (root, workspace) = (crate::files::real_path(scratch.path()).unwrap(), Workspace::new(Settings::default()));
        std::fs::create_dir(root.join("new")).unwrap();
        workspace.find(&root.join("new"));
        let stamp = workspace.stamp();
        workspace.find(&root.join("new/absent.md"));

        let mut footprint = Footprint::default();
        workspace.add_footprint(Some(stamp), &mut footprint);
        assert_eq!(Vec::from_iter(footprint.folders), [root.join("new")]);
    }
}
