//! The files as the analysis sees them: the disk or a stand-in for it, read once, under the text of open editors.

mod changes;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arcstr::ArcStr;
use indexmap::IndexMap;
use parking_lot::{Mutex, RwLock};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use self::changes::*;
pub use crate::files::Kind;
use crate::files::{Disk, Files, Found, ReadFault};
use crate::{Document, FileId, Settings, limits, paths};

pub struct Workspace {
    pub settings: Arc<Settings>,
    files: Arc<dyn Files>,
    /// Unsaved text, by real path.
    buffers: BTreeMap<PathBuf, ArcStr>,
    // Keyed by `OsString`, which hashes far faster than `Path`.
    places: RwLock<IndexMap<OsString, Option<Place>, FxBuildHasher>>,
    listings: RwLock<IndexMap<OsString, Listing, FxBuildHasher>>,
    documents: RwLock<Documents>,
    /// Another workspace's, by the same ids. One whose file still has its text is used again, with all its memos.
    inherited: Documents,
    /// The buffers that nothing has read but [`Workspace::sniff`], each with the tests that it failed.
    strangers: Mutex<FxHashMap<PathBuf, Vec<Sniff>>>,
    /// How often the places and listings were dropped.
    layouts: usize,
    edits: usize,
}

type Sniff = fn(&Document) -> bool;

#[derive(Clone, Default)]
struct Documents {
    ids: FxHashMap<OsString, FileId>,
    current: Vec<Option<Arc<Document>>>,
}

/// Something that exists. Only [`Workspace::list`] gives broken links.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// As it was reached.
    pub path: Arc<Path>,
    /// With links resolved.
    pub real: Arc<Path>,
    /// Of the link's target, if it is a link.
    pub kind: Kind,
    pub is_link: bool,
}

/// A folder's entries in the order of their names, or why it cannot be read.
pub type Listing = Result<Arc<[Place]>, std::io::ErrorKind>;

impl Place {
    pub fn name(&self) -> &str {
        paths::name(&self.path)
    }

    /// Quicker than comparing [`Place::name`], which parses the path.
    pub fn has_name(&self, name: &str) -> bool {
        self.path.as_os_str().as_encoded_bytes().ends_with(name.as_bytes()) && self.name() == name
    }

    /// Itself if it is a folder, else the folder that it was reached in.
    pub fn nearest_folder(&self) -> &Path {
        if self.is_folder() { &self.path } else { self.parent() }
    }

    /// Whether it is a link, or a folder on the way to it is.
    pub fn is_reached_by_link(&self) -> bool {
        self.path.as_os_str() != self.real.as_os_str()
    }

    pub fn is_folder(&self) -> bool {
        self.kind == Kind::Folder
    }

    pub fn is_file(&self) -> bool {
        self.kind == Kind::File
    }

    /// The folder that it was reached in.
    pub fn parent(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn new(path: &Path, found: Found) -> Place {
        let path = if path.as_os_str() == found.real.as_os_str() { found.real.clone() } else { path.into() };
        Place { path, real: found.real, kind: found.kind, is_link: found.is_link }
    }
}

impl Workspace {
    /// A workspace over the disk.
    pub fn new(settings: Settings) -> Workspace {
        Workspace::over(Arc::new(Disk), Arc::new(settings))
    }

    pub fn over(files: Arc<dyn Files>, settings: Arc<Settings>) -> Workspace {
        Workspace {
            settings,
            files,
            buffers: BTreeMap::new(),
            places: RwLock::default(),
            listings: RwLock::default(),
            documents: RwLock::default(),
            inherited: Documents::default(),
            strangers: Mutex::default(),
            layouts: 0,
            edits: 0,
        }
    }

    /// A workspace with these settings and no buffers, which looks everything up anew in `files`. It parses only what
    /// differs from the files that this one has read.
    pub fn anew_over(&self, files: Arc<dyn Files>) -> Workspace {
        let inherited = self.documents.read().clone();
        let documents = Documents { ids: inherited.ids.clone(), current: vec![None; inherited.current.len()] };
        let workspace = Workspace::over(files, self.settings.clone());
        Workspace { documents: documents.into(), inherited, ..workspace }
    }

    /// What lies at an absolute path.
    pub fn find(&self, path: &Path) -> Option<Place> {
        if let Some(known) = self.places.read().get(path.as_os_str()) {
            return known.clone();
        }
        let place = self.find_afresh(path);
        self.places.write().insert(path.into(), place.clone());
        place
    }

    pub fn find_folder(&self, path: &Path) -> Option<Place> {
        self.find(path).filter(Place::is_folder)
    }

    /// The document at `path`, unless nothing or a folder is there.
    pub fn read_path(&self, path: &Path) -> Option<Arc<Document>> {
        Some(self.read(&self.find(path).filter(|place| !place.is_folder())?))
    }

    /// A file that cannot be read gives a document with a fault.
    pub fn read(&self, place: &Place) -> Arc<Document> {
        let document = self.load(place);
        if self.buffer(&place.real).is_some() {
            self.strangers.lock().remove(&*place.real);
        }
        document
    }

    /// Whether a file looks like one of ours. While an open file fails every such test and is read in no other way,
    /// an edit to it calls for no new analysis.
    pub fn sniff(&self, place: &Place, test: Sniff) -> bool {
        if self.buffer(&place.real).is_none() {
            return test(&self.load(place));
        }
        let mut strangers = self.strangers.lock();
        let is_stranger = strangers.contains_key(&*place.real) || self.id_of(&place.real).is_none();
        let passes = test(&self.load(place));
        if is_stranger && !passes {
            let failed = strangers.entry(place.real.to_path_buf()).or_default();
            failed.retain(|&known| !std::ptr::fn_addr_eq(known, test));
            failed.push(test);
        } else {
            strangers.remove(&*place.real);
        }
        passes
    }

    fn load(&self, place: &Place) -> Arc<Document> {
        if let Some(document) = self.documents.read().at(&place.real) {
            return document.clone();
        }
        if let Some(known) = self.inherited.at(&place.real).filter(|known| self.has_text_of(place, known)) {
            return self.documents.write().current[known.id.0 as usize].get_or_insert_with(|| known.clone()).clone();
        }
        let (text, fault) = match self.buffer(&place.real) {
            Some(text) if text.len() as u64 > limits::FILE_BYTES => {
                (ArcStr::new(), Some(ReadFault::TooLarge(text.len() as u64)))
            }
            Some(text) => (text.clone(), None),
            None => self.read_text(&place.real, place.kind),
        };
        let mut documents = self.documents.write();
        let Documents { ids, current } = &mut *documents;
        let id = *ids.entry(place.real.as_os_str().into()).or_insert_with(|| {
            current.push(None);
            FileId(current.len() as u32 - 1)
        });
        let fresh = || Arc::new(Document::new(id, place.real.clone(), text, fault, self.settings.clone()));
        current[id.0 as usize].get_or_insert_with(fresh).clone()
    }

    fn has_text_of(&self, place: &Place, document: &Document) -> bool {
        match self.buffer(&place.real) {
            _ if document.fault.is_some() => false,
            Some(text) => *text == document.text,
            None => place.is_file() && self.files.holds(&place.real, document.text.as_bytes()),
        }
    }

    fn read_text(&self, real: &Path, kind: Kind) -> (ArcStr, Option<ReadFault>) {
        // Opening a named pipe would block.
        if kind != Kind::File {
            return (ArcStr::new(), Some(ReadFault::NotAFile));
        }
        let bytes = match self.files.read(real) {
            Ok(bytes) => bytes,
            Err(fault) => return (ArcStr::new(), Some(fault)),
        };
        match str::from_utf8(&bytes) {
            Ok(text) => (text.into(), None),
            Err(error) => (String::from_utf8_lossy(&bytes).into(), Some(ReadFault::NotUtf8(error.valid_up_to()))),
        }
    }

    /// The document that a span of the latest analysis lies in.
    pub fn document(&self, id: FileId) -> Arc<Document> {
        let document = self.documents.read().current[id.0 as usize].clone();
        document.expect("an analysis is dropped when one of its files changes")
    }

    /// The id of the file at a real path, if anything has read it.
    pub fn id_of(&self, real: &Path) -> Option<FileId> {
        self.documents.read().at(real).map(|document| document.id)
    }

    pub fn list(&self, folder: &Place) -> Listing {
        if let Some(known) = self.listings.read().get(folder.path.as_os_str()) {
            return known.clone();
        }
        let listing = self.list_afresh(folder);
        self.listings.write().insert(folder.path.as_os_str().into(), listing.clone());
        listing
    }

    /// As [`Workspace::list`], without broken links and taking an unreadable folder for an empty one, as the hosts do.
    pub fn entries(&self, folder: &Place) -> Arc<[Place]> {
        let entries = self.list(folder).unwrap_or_default();
        if entries.iter().all(|entry| entry.kind != Kind::BrokenLink) {
            return entries;
        }
        entries.iter().filter(|entry| entry.kind != Kind::BrokenLink).cloned().collect()
    }

    /// The links that anything has come across.
    pub fn links(&self) -> Vec<Place> {
        let (places, listings) = (self.places.read(), self.listings.read());
        let listed = listings.values().flatten().flat_map(|entries| entries.iter());
        places.values().flatten().chain(listed).filter(|place| place.is_link).cloned().collect()
    }

    /// The nearest folder at or above `start` that holds `.git`.
    pub fn repository(&self, start: &Path) -> Option<PathBuf> {
        start.ancestors().find(|folder| self.find(&folder.join(".git")).is_some()).map(Path::to_owned)
    }

    /// `path` with links resolved as far as it exists.
    pub fn real_path(&self, path: &Path) -> PathBuf {
        match (self.find(path), path.parent(), path.file_name()) {
            (Some(place), ..) => place.real.to_path_buf(),
            (None, Some(parent), Some(name)) => self.real_path(parent).join(name),
            _ => path.to_owned(),
        }
    }

    /// `path` with the links among its folders resolved.
    fn in_real_folder(&self, path: &Path) -> Option<PathBuf> {
        // A system refuses longer paths, and the lookup recurses once per component.
        if path.as_os_str().len() > 4096 {
            return None;
        }
        let Some(parent) = path.parent() else { return Some(path.to_owned()) };
        let folder = self.find_folder(parent)?.real;
        Some(match path.file_name() {
            Some(name) => folder.join(name),
            None => folder.parent().unwrap_or(&folder).to_owned(),
        })
    }

    fn buffer(&self, real: &Path) -> Option<&ArcStr> {
        if self.buffers.is_empty() { None } else { self.buffers.get(real) }
    }

    fn buffers_within<'a>(&'a self, real: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        let from_there = self.buffers.range::<Path, _>((Bound::Included(real), Bound::Unbounded));
        from_there.map(|(buffer, _)| buffer).take_while(move |buffer| buffer.starts_with(real))
    }

    /// A file that exists only in an editor, or a folder above one.
    fn unsaved(&self, real: &Path) -> Option<Found> {
        let buffer = self.buffers_within(real).next()?;
        let kind = if buffer == real { Kind::File } else { Kind::Folder };
        Some(Found { real: real.into(), kind, is_link: false })
    }

    /// What lies at a path whose folder is resolved, whatever editors hold.
    fn probe(&self, path: &Path) -> Option<Found> {
        self.files.probe(path).filter(|found| found.kind != Kind::BrokenLink)
    }

    fn find_afresh(&self, path: &Path) -> Option<Place> {
        let in_real_folder = self.in_real_folder(path)?;
        Some(Place::new(path, self.probe(&in_real_folder).or_else(|| self.unsaved(&in_real_folder))?))
    }

    fn list_afresh(&self, folder: &Place) -> Listing {
        let mut entries = match self.files.list(&folder.real) {
            Err(error) if self.unsaved(&folder.real).is_none() => return Err(error.kind()),
            entries => entries.unwrap_or_default(),
        };
        let first_below = |buffer: &PathBuf| Some(buffer.strip_prefix(&folder.real).ok()?.iter().next()?.to_owned());
        for name in self.buffers_within(&folder.real).filter_map(first_below) {
            entries.extend(self.unsaved(&folder.real.join(&name)).map(|found| (name, found)));
        }
        // The sort is stable, so what is on disk stays and the unsaved entry of the same name goes.
        entries.sort_by(|(left, _), (right, _)| left.cmp(right));
        entries.dedup_by(|(later, _), (first, _)| later == first);
        let place = |name: &OsStr, found| Place::new(&folder.path.join(name), found);
        Ok(entries.into_iter().map(|(name, found)| place(&name, found)).collect())
    }
}

impl Documents {
    fn at(&self, real: &Path) -> Option<&Arc<Document>> {
        self.current[self.ids.get(real.as_os_str())?.0 as usize].as_ref()
    }
}

/// Maps in order, on all cores once there are enough items to repay starting threads.
pub fn parallel_map<T: Sync, R: Send>(items: &[T], map: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
    const BATCH: usize = 32;
    match items.len() > BATCH {
        true => items.par_iter().with_min_len(BATCH / 4).map(map).collect(),
        false => items.iter().map(map).collect(),
    }
}
