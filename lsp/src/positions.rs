//! Lines and UTF-16 columns, the one encoding that every client has. Positions past an end are clamped to it.

use std::ops::Range;

use promptls_lint::Document;
use ropey::Rope;
use tower_lsp::lsp_types::{Position, TextDocumentContentChangeEvent};

pub fn apply(rope: &mut Rope, change: &TextDocumentContentChangeEvent) {
    let Some(range) = change.range else { return *rope = Rope::from_str(&change.text) };
    let index = |position: Position| match rope.get_line(position.line as usize) {
        Some(line) => rope.line_to_char(position.line as usize) + up_to(line.chars(), position).count(),
        None => rope.len_chars(),
    };
    let (start, end) = (index(range.start.min(range.end)), index(range.start.max(range.end)));
    rope.remove(start..end);
    rope.insert(start, &change.text);
}

/// The first `hidden` bytes are not in the client's copy of the text.
pub fn offset(document: &Document, position: Position, hidden: usize) -> usize {
    let Some(&start) = document.line_starts().get(position.line as usize) else { return document.text.len() };
    let start = (start as usize).max(hidden);
    start + up_to(document.text[start..].chars(), position).map(char::len_utf8).sum::<usize>()
}

pub fn position(document: &Document, offset: usize, hidden: usize) -> Position {
    let line = document.line_index(offset);
    let start = (document.line_starts()[line] as usize).max(hidden).min(offset);
    Position::new(line as u32, width(document, start..offset) as u32)
}

/// In UTF-16 units. Counting a very long line anew for each place on it would take quadratic time.
fn width(document: &Document, range: Range<usize>) -> usize {
    const STRIDE: usize = 1024;
    /// The units before each multiple of the stride.
    struct Totals(Vec<usize>);
    let bytes = document.text.as_bytes();
    // A character is one unit at its first byte, or two if it has four bytes.
    let units = |bytes: &[u8]| -> usize {
        bytes.iter().map(|&byte| usize::from(!(0x80..0xc0).contains(&byte)) + usize::from(byte >= 0xf0)).sum()
    };
    if range.len() <= STRIDE {
        return units(&bytes[range]);
    }
    let Totals(totals) = document.memo(|| {
        let mut totals = vec![0];
        bytes.chunks(STRIDE).for_each(|chunk| totals.push(totals[totals.len() - 1] + units(chunk)));
        Totals(totals)
    });
    let before = |offset: usize| totals[offset / STRIDE] + units(&bytes[offset - offset % STRIDE..offset]);
    before(range.end) - before(range.start)
}

/// The whole characters of a line that lie before the position's column.
fn up_to(line: impl Iterator<Item = char>, position: Position) -> impl Iterator<Item = char> {
    let mut column = 0;
    line.take_while(move |character| {
        column += character.len_utf16();
        !matches!(character, '\n' | '\r') && column <= position.character as usize
    })
}

#[cfg(test)]
mod tests {

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use tower_lsp::lsp_types::Range;

    use super::*;

    fn document(text: &str) -> Document {
        Document::of(text)
    }

    fn text() -> impl Strategy<Value = String> {
        let piece = prop::sample::select(&["a", "中", "😀", "\n", "\r", "\r\n", "\u{2028}", "\u{85}", "\u{feff}"][..]);
        prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
    }

    #[test]
    fn columns_count_utf16_units() {
        let document = document("\u{feff}a\r\n中😀b\rc");
        assert_eq!(position(&document, document.text.find('b').unwrap(), 0), Position::new(1, 3));
        assert_eq!(position(&document, 4, document.bom_len()), Position::new(0, 1));
        assert_eq!(&document.text[offset(&document, Position::new(1, 2), 0)..], "😀b\rc");
        assert_eq!(&document.text[offset(&document, Position::new(1, 99), 0)..], "\rc");
        assert_eq!(offset(&document, Position::new(99, 0), 0), document.text.len());
    }

    #[test]
    fn columns_are_right_on_a_long_line() {
        let document = document(&format!("é\n{}", "a中😀".repeat(700)));
        for (offset, _) in document.text.char_indices().skip(2) {
            let column = document.text[3..offset].encode_utf16().count() as u32;
            assert_eq!(position(&document, offset, 0), Position::new(1, column));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..Default::default() })]

        #[test]
        fn the_rope_and_the_document_agree(old in text(), new in text(), ends in [0..9u32, 0..9, 0..9, 0..9]) {
            let (from, to) = (Position::new(ends[0], ends[1]), Position::new(ends[2], ends[3]));
            let document = document(&old);
            let (start, end) = (offset(&document, from.min(to), 0), offset(&document, from.max(to), 0));
            prop_assert_eq!(offset(&document, position(&document, start, 0), 0), start);

            let mut rope = Rope::from_str(&old);
            let range = Some(Range::new(from, to));
            apply(&mut rope, &TextDocumentContentChangeEvent { range, range_length: None, text: new.clone() });
            prop_assert_eq!(rope.to_string(), [&old[..start], &new, &old[end..]].concat());
        }
    }
}
