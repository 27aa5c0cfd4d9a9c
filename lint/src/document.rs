//! One version of one file's text, and everything that is worked out from that text alone.

use std::any::Any;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use arcstr::ArcStr;

use crate::memos::Memos;
use crate::{FileId, Span};

pub struct Document {
    pub id: FileId,
    /// Absolute, with links resolved.
    pub path: Arc<Path>,
    pub text: ArcStr,
    /// Why `text` is not the file's text. Such a file is never written to.
    pub fault: Option<ReadFault>,
    memos: Memos,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReadFault {
    /// `text` has U+FFFD for the invalid bytes, the first of them at this offset.
    NotUtf8(usize),
    TooLarge(u64),
    NotAFile,
    Io(String),
}

/// The offset at which each line starts.
struct LineStarts(Vec<u32>);

impl Document {
    pub fn new(id: FileId, path: Arc<Path>, text: ArcStr, fault: Option<ReadFault>) -> Document {
        Document { id, path, text, fault, memos: Memos::default() }
    }

    /// The document's one value of type `T`, computed on first use. An edit makes a new document, so this is all
    /// the incrementality there is: `compute` may read this text and the settings, and nothing else.
    pub fn memo<T: Any + Send + Sync>(&self, compute: impl FnOnce() -> T) -> &T {
        self.memos.get_or_add(compute)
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

    /// Lines end at LF, CRLF or a lone CR, as in editors.
    pub fn line_starts(&self) -> &[u32] {
        let find = || {
            let bytes = self.text.as_bytes();
            let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
            LineStarts(std::iter::once(0).chain(ends.map(|at| at as u32 + 1)).collect())
        };
        &self.memo(find).0
    }

    /// The line that holds `offset`, from 0.
    pub fn line_index(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start as usize <= offset) - 1
    }

    /// Line and column from 1. Columns count characters, and a byte order mark is not one.
    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
        let line = self.line_index(offset);
        let start = (self.line_starts()[line] as usize).max(self.bom_len()).min(offset);
        (line + 1, self.text[start..offset].chars().count() + 1)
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

#[cfg(test)]
impl Document {
    pub(crate) fn of(text: &str) -> Document {
        Document::new(FileId::default(), Path::new("sample").into(), text.into(), None)
    }
}
