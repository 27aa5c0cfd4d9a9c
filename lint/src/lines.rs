//! Byte offsets to lines and columns, and back. Both count from 0.

use std::ops::Range;

use arcstr::ArcStr;
use line_index::{LineCol, LineIndex, TextSize, WideEncoding, WideLineCol};

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Bytes,
    Utf16,
    Characters,
}

/// Lines end at LF, CRLF or a lone CR, as in editors.
pub struct Lines {
    text: ArcStr,
    index: LineIndex,
}

impl Lines {
    pub fn of(text: ArcStr) -> Lines {
        // The index knows only LF. Putting one in place of each lone CR moves no offset.
        let index = if text.contains('\r') {
            LineIndex::new(&text.replace("\r\n", " \n").replace('\r', "\n"))
        } else {
            LineIndex::new(&text)
        };
        Lines { text, index }
    }

    pub fn count(&self) -> usize {
        self.line_of(self.text.len()) + 1
    }

    /// A line without its line end. A line past the last is empty, at the end of the text.
    pub fn range(&self, line: usize) -> Range<usize> {
        let Some(range) = u32::try_from(line).ok().and_then(|line| self.index.line(line)) else {
            return self.text.len()..self.text.len();
        };
        let range = Range::<usize>::from(range);
        range.start..range.start + self.text[range].trim_end_matches(['\r', '\n']).len()
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.locate(offset).line as usize
    }

    pub fn column_of(&self, offset: usize, unit: Unit) -> usize {
        let place = self.locate(offset);
        let wide = unit.encoding().and_then(|encoding| self.index.to_wide(encoding, place));
        wide.map_or(place.col, |wide| wide.col) as usize
    }

    /// A column past the end of its line means that end, and one inside a character means its start.
    pub fn offset(&self, line: usize, column: usize, unit: Unit) -> usize {
        let range = self.range(line);
        let place = WideLineCol { line: line as u32, col: column.min(range.len()) as u32 };
        let narrow = unit.encoding().and_then(|encoding| self.index.to_utf8(encoding, place));
        let bytes = narrow.map_or(place.col, |narrow| narrow.col) as usize;
        self.text.floor_char_boundary(range.end.min(range.start + bytes))
    }

    fn locate(&self, offset: usize) -> LineCol {
        self.index.line_col(TextSize::new(self.text.floor_char_boundary(offset) as u32))
    }
}

impl Unit {
    fn encoding(self) -> Option<WideEncoding> {
        match self {
            Unit::Bytes => None,
            Unit::Utf16 => Some(WideEncoding::Utf16),
            Unit::Characters => Some(WideEncoding::Utf32),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_line_end_starts_a_line() {
        let lines = Lines::of("a\r\nb\rc\n".into());
        assert_eq!((0..5).map(|line| lines.range(line)).collect::<Vec<_>>(), [0..1, 3..4, 5..6, 7..7, 7..7]);
        assert_eq!(lines.count(), 4);
    }

    #[test]
    fn columns_count_in_each_unit() {
        let lines = Lines::of("\n中😀x".into());
        for (unit, column) in [(Unit::Bytes, 7), (Unit::Utf16, 3), (Unit::Characters, 2)] {
            assert_eq!(lines.column_of(8, unit), column);
            assert_eq!(lines.offset(1, column, unit), 8);
            assert_eq!(lines.offset(1, 99, unit), 9);
        }
    }
}
