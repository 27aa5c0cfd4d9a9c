//! Lines and UTF-16 columns, the one encoding that every client has. Positions past an end are clamped to it.

use promptls_lint::Document;
use promptls_lint::lines::Unit;
use ropey::Rope;
use tower_lsp::lsp_types::{Position, TextDocumentContentChangeEvent};

/// `hides_bom` says that the document starts with a byte order mark which the client's copy lacks.
pub fn offset(document: &Document, position: Position, hides_bom: bool) -> usize {
    let hidden = usize::from(hides_bom && position.line == 0);
    document.lines().offset(position.line as usize, position.character as usize + hidden, Unit::Utf16)
}

pub fn position(document: &Document, offset: usize, hides_bom: bool) -> Position {
    let line = document.lines().line_of(offset);
    let hidden = usize::from(hides_bom && line == 0);
    Position::new(line as u32, document.lines().column_of(offset, Unit::Utf16).saturating_sub(hidden) as u32)
}

pub fn apply(rope: &mut Rope, change: &TextDocumentContentChangeEvent) {
    let Some(range) = change.range else {
        *rope = Rope::from_str(&change.text);
        return;
    };
    let start = char_index(rope, range.start.min(range.end));
    rope.remove(start..char_index(rope, range.start.max(range.end)));
    rope.insert(start, &change.text);
}

fn char_index(rope: &Rope, position: Position) -> usize {
    let Some(line) = rope.get_line(position.line as usize) else { return rope.len_chars() };
    let line_end = line.chars_at(line.len_chars()).reversed().take_while(|last| matches!(last, '\n' | '\r')).count();
    let column = (position.character as usize).min(line.len_utf16_cu() - line_end);
    rope.line_to_char(position.line as usize) + line.utf16_cu_to_char(column)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use tower_lsp::lsp_types::Range;

    use super::*;

    fn text() -> impl Strategy<Value = String> {
        let piece = prop::sample::select(&["a", "中", "😀", "\n", "\r", "\r\n", "\u{2028}", "\u{85}", "\u{feff}"][..]);
        prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
    }

    #[test]
    fn columns_count_utf16_units() {
        let document = Document::of("\u{feff}a\r\n中😀b\rc");
        assert_eq!(position(&document, document.text.find('b').unwrap(), false), Position::new(1, 3));
        assert_eq!(position(&document, 4, true), Position::new(0, 1));
        assert_eq!(&document.text[offset(&document, Position::new(1, 2), false)..], "😀b\rc");
        assert_eq!(&document.text[offset(&document, Position::new(1, 99), false)..], "\rc");
        assert_eq!(offset(&document, Position::new(99, 0), false), document.text.len());
    }

    #[test]
    fn columns_are_right_on_a_long_line() {
        let document = Document::of(&format!("é\n{}", "a中😀".repeat(700)));
        for (offset, _) in document.text.char_indices().skip(2) {
            let column = document.text[3..offset].encode_utf16().count() as u32;
            assert_eq!(position(&document, offset, false), Position::new(1, column));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..Default::default() })]

        #[test]
        fn the_rope_and_the_document_agree(old in text(), new in text(), ends in [0..9u32, 0..9, 0..9, 0..9]) {
            let (from, to) = (Position::new(ends[0], ends[1]), Position::new(ends[2], ends[3]));
            let document = Document::of(&old);
            let (start, end) = (offset(&document, from.min(to), false), offset(&document, from.max(to), false));
            prop_assert_eq!(offset(&document, position(&document, start, false), false), start);

            let mut rope = Rope::from_str(&old);
            let range = Some(Range::new(from, to));
            apply(&mut rope, &TextDocumentContentChangeEvent { range, range_length: None, text: new.clone() });
            prop_assert_eq!(rope.to_string(), [&old[..start], &new, &old[end..]].concat());
        }
    }
}
