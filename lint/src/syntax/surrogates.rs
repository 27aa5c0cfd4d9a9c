//! Half a character, written as `\ud83d`. JavaScript and Python strings may hold one, and Rust's may not.

/// Takes the place of such an escape. It has the same width, written or decoded, so later positions still hold.
pub const REPLACEMENT: &str = "\\ufffd";

/// Where each such escape starts, in text that a backslash escapes.
pub fn lone(text: &str) -> impl Iterator<Item = usize> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut next = 0;
    text.match_indices('\\').map(|(at, _)| at).filter(move |&at| {
        if at < next {
            return false;
        }
        let is_pair = matches!((unit(at), unit(at + 6)), (Some(0xd800..0xdc00), Some(0xdc00..0xe000)));
        next = at + if is_pair { 12 } else { 2 };
        !is_pair && matches!(unit(at), Some(0xd800..0xe000))
    })
}
