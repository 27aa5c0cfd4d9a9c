//! The files in an editor.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use ropey::Rope;
use rustc_hash::FxHashMap;
use tower_lsp::lsp_types::{TextDocumentContentChangeEvent, TextDocumentItem, Url};

use crate::positions;

const BOM: &str = "\u{feff}";

#[derive(Default)]
pub struct OpenFiles {
    /// By the path in their URI, which clients spell in several ways.
    by_path: BTreeMap<PathBuf, OpenFile>,
    /// Through links, one file can be open under several paths.
    paths_by_real: FxHashMap<PathBuf, Vec<PathBuf>>,
}

pub struct OpenFile {
    pub uri: Url,
    pub path: PathBuf,
    /// With links resolved. It changes only while the file is in no [`OpenFiles`].
    pub real: PathBuf,
    pub version: i32,
    rope: Rope,
    on_disk: OnDisk,
}

#[derive(Clone, Copy, PartialEq)]
enum OnDisk {
    /// Editors hide a byte order mark and write it back on saving, and some hosts stumble over one.
    Saved { has_bom: bool },
    /// The user is writing a new file.
    NotYet,
    /// It was moved or deleted, and its tab was left behind.
    NoLonger,
}

impl OpenFiles {
    pub fn insert(&mut self, file: OpenFile) {
        self.remove(&file.path);
        self.paths_by_real.entry(file.real.clone()).or_default().push(file.path.clone());
        self.by_path.insert(file.path.clone(), file);
    }

    pub fn remove(&mut self, path: &Path) -> Option<OpenFile> {
        let file = self.by_path.remove(path)?;
        let paths = self.paths_by_real.get_mut(&file.real)?;
        paths.retain(|other| other != path);
        if paths.is_empty() {
            self.paths_by_real.remove(&file.real);
        }
        Some(file)
    }

    pub fn get(&self, path: &Path) -> Option<&OpenFile> {
        self.by_path.get(path)
    }

    pub fn get_mut(&mut self, path: &Path) -> Option<&mut OpenFile> {
        self.by_path.get_mut(path)
    }

    /// The tabs of the file at a real path.
    pub fn at(&self, real: &Path) -> impl Iterator<Item = &OpenFile> + use<'_> {
        self.paths_by_real.get(real).into_iter().flatten().map(|path| &self.by_path[path])
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = &OpenFile> {
        self.by_path.values()
    }
}

impl OpenFile {
    pub fn new(path: PathBuf, real: PathBuf, item: TextDocumentItem) -> OpenFile {
        let on_disk = saved_state(&path).unwrap_or(OnDisk::NotYet);
        OpenFile { uri: item.uri, path, real, version: item.version, rope: item.text.into(), on_disk }
    }

    pub fn edit(&mut self, version: i32, changes: &[TextDocumentContentChangeEvent]) {
        self.version = version;
        for change in changes {
            positions::apply(&mut self.rope, change);
        }
        if self.is_gone() {
            self.on_disk = OnDisk::NotYet;
        }
    }

    /// Looks at the disk again, and returns whether that changes how the file is judged.
    pub fn check_disk(&mut self) -> bool {
        let absent = if self.on_disk == OnDisk::NotYet { OnDisk::NotYet } else { OnDisk::NoLonger };
        let before = std::mem::replace(&mut self.on_disk, saved_state(&self.path).unwrap_or(absent));
        before != self.on_disk
    }

    pub fn is_gone(&self) -> bool {
        self.on_disk == OnDisk::NoLonger
    }

    /// What saving would write.
    pub fn text(&self) -> String {
        let mut text = String::with_capacity(BOM.len() + self.rope.len_bytes());
        if self.on_disk == (OnDisk::Saved { has_bom: true }) && !self.shows_bom() {
            text += BOM;
        }
        text.extend(self.rope.chunks());
        text
    }

    pub fn shows_bom(&self) -> bool {
        self.rope.chunks().next().is_some_and(|first| first.starts_with(BOM))
    }

    /// What has been typed, if that is nothing or only the start of a first word.
    pub fn first_word_alone(&self) -> Option<String> {
        const LONGEST: usize = 32;
        if self.rope.len_chars() > LONGEST {
            return None;
        }
        let word = self.rope.to_string().trim_end().to_owned();
        if word.chars().all(|letter| letter.is_alphanumeric() || letter == '-') { Some(word) } else { None }
    }
}

fn saved_state(path: &Path) -> Option<OnDisk> {
    // Opening a named pipe would block.
    if !path.is_file() {
        return None;
    }
    let mut start = [0; BOM.len()];
    let is_read = File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    Some(OnDisk::Saved { has_bom: is_read && start == BOM.as_bytes() })
}
