//! A file in an editor.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use ropey::Rope;
use tower_lsp::lsp_types::{TextDocumentContentChangeEvent, TextDocumentItem, Url};

use crate::positions;

const BOM: &str = "\u{feff}";

pub struct OpenFile {
    pub uri: Url,
    pub real: PathBuf,
    pub version: i32,
    rope: Rope,
    /// Editors hide a byte order mark and write it back on saving, and some hosts stumble over one.
    has_bom_on_disk: bool,
}

impl OpenFile {
    pub fn new(path: &Path, item: TextDocumentItem) -> OpenFile {
        let TextDocumentItem { uri, version, text, .. } = item;
        OpenFile { uri, real: path.to_owned(), version, rope: text.into(), has_bom_on_disk: starts_with_bom(path) }
    }

    pub fn edit(&mut self, version: i32, changes: &[TextDocumentContentChangeEvent]) {
        self.version = version;
        changes.iter().for_each(|change| positions::apply(&mut self.rope, change));
    }

    /// Returns whether [`OpenFile::text`] may now differ.
    pub fn note_save(&mut self) -> bool {
        std::mem::replace(&mut self.has_bom_on_disk, starts_with_bom(&self.real)) != self.has_bom_on_disk
    }

    /// What saving would write.
    pub fn text(&self) -> String {
        let mut text = String::with_capacity(BOM.len() + self.rope.len_bytes());
        text.extend((self.has_bom_on_disk && !self.shows_bom()).then_some(BOM).into_iter().chain(self.rope.chunks()));
        text
    }

    pub fn shows_bom(&self) -> bool {
        self.rope.chunks().next().is_some_and(|first| first.starts_with(BOM))
    }
}

fn starts_with_bom(path: &Path) -> bool {
    let mut start = [0; BOM.len()];
    // Opening a named pipe would block.
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == BOM.as_bytes()
}
