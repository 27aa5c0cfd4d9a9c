//! One version of one file's text, and everything that is worked out from that text alone.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use arcstr::ArcStr;

pub use crate::files::ReadFault;
use crate::lines::{Lines, Unit};
use crate::memos::Memos;
use crate::{FileId, Settings, Span};

pub struct Document {
    pub id: FileId,
    /// Absolute, with links resolved.
    pub path: Arc<Path>,
    pub text: ArcStr,
    /// Why `text` is not the file's text. Such a file is never written to.
    pub fault: Option<ReadFault>,
    pub settings: Arc<Settings>,
    memos: Memos,
}

impl Document {
    pub(crate) fn new(
        id: FileId,
        path: Arc<Path>,
        text: ArcStr,
        fault: Option<ReadFault>,
        settings: Arc<Settings>,
    ) -> Document {
        Document { id, path, text, fault, settings, memos: Memos::default() }
    }

    /// A document that belongs to no workspace.
    pub fn of(text: &str) -> Document {
        Document::new(FileId::default(), Path::new("sample").into(), text.into(), None, Arc::default())
    }

    /// The same file with other text, as a trial that no workspace sees.
    pub fn with_text(&self, text: &str) -> Document {
        Document::new(self.id, self.path.clone(), text.into(), None, self.settings.clone())
    }

    /// What `compute` makes of this version of the file, worked out on first use.
    ///
    /// The compiler refuses a `compute` that captures anything, so the result cannot go stale.
    pub fn cached<T, F>(&self, compute: F) -> &T
    where
        T: Send + Sync + 'static,
        F: FnOnce(&Document) -> T + 'static,
    {
        self.memos.get_or_add(self, (), move |document, ()| compute(document))
    }

    /// As [`Document::cached`], once for each `key`.
    pub fn cached_by<K, T, F>(&self, key: K, compute: F) -> &T
    where
        K: Clone + PartialEq + Send + Sync + 'static,
        T: Send + Sync + 'static,
        F: FnOnce(&Document, K) -> T + 'static,
    {
        self.memos.get_or_add(self, key, compute)
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.id, range)
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    /// The length of a leading byte order mark.
    pub fn bom_len(&self) -> usize {
        if self.text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 }
    }

    /// Where a finding about the whole file goes.
    pub fn first_line(&self) -> Span {
        self.span(self.bom_len()..line_around(&self.text, self.bom_len()).end)
    }

    pub fn line_ending(&self) -> &'static str {
        match self.text.find('\n') {
            Some(end) if self.text[..end].ends_with('\r') => "\r\n",
            _ => "\n",
        }
    }

    pub fn lines(&self) -> &Lines {
        self.cached(|document| Lines::of(document.text.clone()))
    }

    /// The line that holds `offset`, from 0.
    pub fn line_index(&self, offset: usize) -> usize {
        self.lines().line_of(offset)
    }

    /// Line and column from 1. Columns count characters, and a byte order mark is not one.
    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
        let line = self.line_index(offset);
        let column = self.lines().column_of(offset, Unit::Characters);
        let has_mark_before = line == 0 && offset > 0 && self.bom_len() > 0;
        (line + 1, column + 1 - usize::from(has_mark_before))
    }
}

/// The line of `text` that holds `offset`, without its line end.
pub fn line_around(text: &str, offset: usize) -> Range<usize> {
    let bytes = text.as_bytes();
    let start = memchr::memrchr(b'\n', &bytes[..offset]).map_or(0, |at| at + 1);
    let end = memchr::memchr(b'\n', &bytes[offset..]).map_or(text.len(), |at| offset + at);
    start..end - usize::from(bytes[start..end].ends_with(b"\r"))
}

/// The start of the line after the one that holds `offset`, or the end of `text`.
pub fn next_line(text: &str, offset: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[offset..]).map_or(text.len(), |at| offset + at + 1)
}
