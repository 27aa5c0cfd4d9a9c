//! Position conversion: an edit to the server's rope equals the same edit by byte offsets.
#![no_main]

#[path = "../../lsp/src/positions.rs"]
mod positions;

use ropey::Rope;
use tower_lsp::lsp_types::{Position, Range, TextDocumentContentChangeEvent};

libfuzzer_sys::fuzz_target!(|input: ([u8; 4], &str, &str)| {
    let (ends, new, old) = (input.0.map(u32::from), input.1, input.2);
    let (from, to) = (Position::new(ends[0], ends[1]), Position::new(ends[2], ends[3]));
    let document = invariants::document(old);
    let (start, end) =
        (positions::offset(&document, from.min(to), false), positions::offset(&document, from.max(to), false));
    assert_eq!(positions::offset(&document, positions::position(&document, start, false), false), start);

    let mut rope = Rope::from_str(old);
    let range = Some(Range::new(from, to));
    positions::apply(&mut rope, &TextDocumentContentChangeEvent { range, range_length: None, text: new.to_owned() });
    assert_eq!(rope, [&old[..start], new, &old[end..]].concat());
});
