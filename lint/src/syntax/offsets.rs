//! Maps offsets in a decoded string back to its source, for TOML, YAML and JSON alike.

use super::Style;

/// Pairs of decoded and source offset, one wherever the two stop advancing together. Where source text
/// is skipped there are two: the end of what precedes, then the start of what follows.
///
/// Decoding only turns escapes into one character, drops a doubled quote, and drops or changes white space.
/// So walking both strings side by side finds the alignment without knowing either language's folding rules.
pub fn align(source: &str, source_start: usize, decoded: &str, style: Style) -> Vec<(u32, u32)> {
    let mut steps = vec![(0, source_start as u32)];
    let mut at = 0;
    for (offset, wanted) in decoded.char_indices() {
        let before = at;
        let length = loop {
            let rest = &source[at..];
            let Some(written) = rest.chars().next() else { break 0 };
            match written {
                '\\' if style == Style::Double => match escape_length(rest, wanted) {
                    Some(length) => break length,
                    None => at += 1,
                },
                '\'' if style == Style::Single && wanted == '\'' && is_doubled(rest, &decoded[offset..]) => break 2,
                _ if written == wanted => break written.len_utf8(),
                _ if written.is_ascii_whitespace() => at += 1,
                _ if wanted.is_ascii_whitespace() => break 0,
                _ => at += written.len_utf8(),
            }
        };
        let step = |decoded_at: usize, source_at: usize| (decoded_at as u32, (source_start + source_at) as u32);
        if at > before {
            steps.extend([step(offset, before), step(offset, at)]);
        }
        at += length;
        if length != wanted.len_utf8() {
            steps.push(step(offset + wanted.len_utf8(), at));
        }
    }
    steps
}

/// YAML writes a quote twice; TOML's literal strings do not.
fn is_doubled(source: &str, decoded: &str) -> bool {
    let quotes = |text: &str| text.bytes().take(64).take_while(|&byte| byte == b'\'').count();
    quotes(source) > quotes(decoded)
}

/// `None` for a backslash that only joins lines.
fn escape_length(source: &str, decoded: char) -> Option<usize> {
    let rest = &source[1..];
    if rest.trim_start_matches([' ', '\t']).starts_with(['\n', '\r']) {
        return None;
    }
    let length = match rest.chars().next()? {
        'x' => 4,
        'u' => 6 * decoded.len_utf16(),
        'U' => 10,
        other => 1 + other.len_utf8(),
    };
    Some(source.floor_char_boundary(length))
}
