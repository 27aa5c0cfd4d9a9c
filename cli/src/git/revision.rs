//! The disk as it would be with another revision checked out.
//!
//! Only the repository's own files differ. What lies outside it, what git ignores and what belongs to a submodule
//! comes from the disk. So do folders, which git does not keep.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::{fs, io};

use gix::ObjectId;
use gix::bstr::{BStr, ByteSlice};
use gix::objs::Kind::Blob;
use gix::objs::tree::EntryKind;
use gix::worktree::stack::state::ignore::Source;
use promptls_lint::files::{Disk, Files, Found, Kind, ReadFault};
use promptls_lint::{limits, paths};

use super::CheckoutRules;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub struct Revision {
    /// Handles that no thread is using. The first stays, to be copied.
    idle: Mutex<Vec<gix::Repository>>,
    root: PathBuf,
    tree: ObjectId,
    rules: CheckoutRules,
    folders: Mutex<HashMap<OsString, Arc<Folder>>>,
    first_unread: OnceLock<PathBuf>,
}

enum Folder {
    Listed(BTreeMap<OsString, Entry>),
    OnDisk,
}

#[derive(Clone, Copy)]
enum Entry {
    File(ObjectId),
    Link(ObjectId),
    /// One that only the disk has is no tree.
    Folder(Option<ObjectId>),
    OnDisk,
}

/// What lies at a path, with no link followed.
enum Step {
    Link(PathBuf),
    End(Found),
}

impl Files for Revision {
    fn probe(&self, path: &Path) -> Option<Found> {
        let target = match self.step(path)? {
            Step::End(found) => return Some(found),
            Step::Link(target) => target,
        };
        let found = self.follow(path.parent()?, &target, &mut 1);
        let found = found.unwrap_or_else(|| Found { real: path.into(), kind: Kind::BrokenLink, is_link: true });
        Some(Found { is_link: true, ..found })
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Found)>> {
        let names: Vec<OsString> = match &*self.folder(folder) {
            Folder::Listed(entries) => entries.keys().cloned().collect(),
            Folder::OnDisk => fs::read_dir(folder)?.flatten().map(|entry| entry.file_name()).collect(),
        };
        Ok(names.into_iter().filter_map(|name| Some((name.clone(), self.probe(&folder.join(name))?))).collect())
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, ReadFault> {
        let id = match self.entry(path) {
            Some((_, Entry::File(id))) => id,
            Some((_, Entry::OnDisk)) => return Disk.read(path),
            _ => return Err(ReadFault::NotAFile),
        };
        let bytes = self.blob(id, path).ok_or_else(|| ReadFault::Io(io::ErrorKind::NotFound.to_string()))?;
        if bytes.len() as u64 > limits::FILE_BYTES {
            return Err(ReadFault::TooLarge(bytes.len() as u64));
        }
        let has_crlf_on_disk = || Disk.read(path).is_ok_and(|on_disk| on_disk.contains_str("\r\n"));
        if self.rules.converts_line_ends && !bytes.contains(&b'\r') && has_crlf_on_disk() {
            return Ok(bytes.replace("\n", "\r\n"));
        }
        Ok(bytes)
    }

    fn holds(&self, path: &Path, bytes: &[u8]) -> bool {
        // Hashing a text costs far less than unpacking its copy.
        let has_its_id = |id: ObjectId| gix::objs::compute_hash(id.kind(), Blob, bytes).is_ok_and(|own| own == id);
        match self.entry(path) {
            Some((_, Entry::File(id))) if !bytes.contains(&b'\r') => has_its_id(id),
            _ => self.read(path).is_ok_and(|own| own == bytes),
        }
    }
}

impl Revision {
    pub(super) fn new(git: gix::Repository, root: PathBuf, tree: ObjectId, rules: CheckoutRules) -> Revision {
        Revision { idle: vec![git].into(), root, tree, rules, folders: Mutex::default(), first_unread: OnceLock::new() }
    }

    /// A file or folder of the revision that the repository does not hold.
    pub(super) fn first_unread(&self) -> Option<&Path> {
        self.first_unread.get()?.strip_prefix(&self.root).ok()
    }

    /// Where a link in `folder` leads. The disk cannot say, since it may lead into the repository from outside.
    fn follow(&self, folder: &Path, target: &Path, links: &mut usize) -> Option<Found> {
        let at = |real: &Path| Found { real: real.into(), kind: Kind::Folder, is_link: false };
        let mut found = at(folder);
        for component in target.components() {
            if found.kind != Kind::Folder {
                return None;
            }
            found = match component {
                Component::CurDir => found,
                Component::ParentDir => at(found.real.parent().unwrap_or(&found.real)),
                Component::Prefix(_) | Component::RootDir => at(&found.real.join(component)),
                Component::Normal(name) => match self.step(&found.real.join(name))? {
                    Step::End(next) => next,
                    Step::Link(_) if *links == MOST_LINKS => return None,
                    Step::Link(next) => {
                        *links += 1;
                        self.follow(&found.real, &next, links)?
                    }
                },
            };
        }
        Some(found)
    }

    fn step(&self, path: &Path) -> Option<Step> {
        let (real, entry) = self.entry(path)?;
        let kind = match entry {
            Entry::File(_) => Kind::File,
            Entry::Folder(_) => Kind::Folder,
            Entry::Link(id) => return Some(Step::Link(self.blob(id, path)?.to_path_lossy().into())),
            Entry::OnDisk => match fs::read_link(path) {
                Ok(target) => return Some(Step::Link(paths::plain(&target).into())),
                Err(_) => return Disk.probe(path).map(Step::End),
            },
        };
        Some(Step::End(Found { real: real.into(), kind, is_link: false }))
    }

    /// The entry at a path, with the path as the repository spells it.
    fn entry(&self, path: &Path) -> Option<(PathBuf, Entry)> {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else {
            return Some((path.into(), Entry::OnDisk));
        };
        let folder = self.folder(parent);
        let Folder::Listed(entries) = &*folder else { return Some((path.into(), Entry::OnDisk)) };
        let mut found = entries.get_key_value(name);
        if found.is_none() && self.rules.ignores_case {
            found = entries.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        }
        found.map(|(name, entry)| (parent.join(name), *entry))
    }

    fn folder(&self, path: &Path) -> Arc<Folder> {
        if let Some(known) = lock(&self.folders).get(path.as_os_str()) {
            return known.clone();
        }
        let folder = if path == self.root {
            Folder::Listed(self.entries(path, Some(self.tree)))
        } else if !paths::is_within(path, &self.root) {
            Folder::OnDisk
        } else {
            match self.entry(path) {
                Some((_, Entry::Folder(tree))) => Folder::Listed(self.entries(path, tree)),
                Some((_, Entry::OnDisk)) => Folder::OnDisk,
                _ => Folder::Listed(BTreeMap::new()),
            }
        };
        lock(&self.folders).entry(path.into()).or_insert(Arc::new(folder)).clone()
    }

    fn entries(&self, folder: &Path, tree: Option<ObjectId>) -> BTreeMap<OsString, Entry> {
        let mut entries = BTreeMap::new();
        if let Some(tree) = tree {
            match self.committed(tree) {
                Some(committed) => entries = committed,
                None => self.note_unread(folder),
            }
        }
        let mut other_files = Vec::new();
        for on_disk in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = on_disk.file_name();
            if entries.contains_key(&name) {
                continue;
            }
            let is_folder = on_disk.file_type().is_ok_and(|kind| kind.is_dir());
            if name == ".git" || (is_folder && on_disk.path().join(".git").exists()) {
                entries.insert(name, Entry::OnDisk);
            } else if is_folder {
                entries.insert(name, Entry::Folder(None));
            } else {
                other_files.push(name);
            }
        }
        if !other_files.is_empty() {
            let ignored = self.with_git(|git| self.ignored(git, folder, other_files)).unwrap_or_default();
            entries.extend(ignored.into_iter().map(|name| (name, Entry::OnDisk)));
        }
        entries
    }

    fn committed(&self, tree: ObjectId) -> Option<BTreeMap<OsString, Entry>> {
        let bytes = self.with_git(|git| Some(git.find_tree(tree).ok()?.take_data()))?;
        let mut entries = BTreeMap::new();
        for entry in gix::objs::TreeRef::from_bytes(&bytes, tree.kind()).ok()?.entries {
            let id = entry.oid.to_owned();
            let kind = match entry.mode.kind() {
                EntryKind::Tree => Entry::Folder(Some(id)),
                EntryKind::Link if self.rules.makes_links => Entry::Link(id),
                EntryKind::Blob | EntryKind::BlobExecutable | EntryKind::Link => Entry::File(id),
                EntryKind::Commit => Entry::OnDisk,
            };
            if is_plain_name(entry.filename) {
                entries.insert(entry.filename.to_os_str_lossy().into_owned(), kind);
            }
        }
        Some(entries)
    }

    /// Those of a folder's files that git ignores and does not track.
    fn ignored(&self, git: &gix::Repository, folder: &Path, mut names: Vec<OsString>) -> Option<Vec<OsString>> {
        let index = git.index_or_empty().ok()?;
        let mut excludes = git.excludes(&index, None, Source::WorktreeThenIdMappingIfNotSkipped).ok()?;
        let folder = folder.strip_prefix(&self.root).ok()?;
        names.retain(|name| {
            let path = folder.join(name);
            let is_tracked = index.entry_by_path(paths::with_slashes(&path).as_str().into()).is_some();
            !is_tracked && excludes.at_path(&path, None).is_ok_and(|rules| rules.is_excluded())
        });
        Some(names)
    }

    fn blob(&self, id: ObjectId, path: &Path) -> Option<Vec<u8>> {
        let bytes = self.with_git(|git| git.find_blob(id).map(|mut blob| blob.take_data()));
        if bytes.is_err() {
            self.note_unread(path);
        }
        bytes.ok()
    }

    /// Threads unpack objects side by side, each through a handle of its own.
    fn with_git<T>(&self, read: impl FnOnce(&gix::Repository) -> T) -> T {
        let git = {
            let mut idle = lock(&self.idle);
            if idle.len() > 1 { idle.swap_remove(1) } else { idle[0].clone() }
        };
        let result = read(&git);
        lock(&self.idle).push(git);
        result
    }

    fn note_unread(&self, path: &Path) {
        self.first_unread.get_or_init(|| path.to_owned());
    }
}

/// Git would refuse to check out a name such as `..`, which leaves its folder.
fn is_plain_name(name: &BStr) -> bool {
    let path = name.to_path_lossy();
    path.file_name() == Some(path.as_os_str())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("a panic ends the command")
}
