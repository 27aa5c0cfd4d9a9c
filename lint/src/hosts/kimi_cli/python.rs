//! Text as Python reads it.

use std::borrow::Cow;
use std::ops::Range;

use crate::syntax::Text;

pub fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\x1c'..='\x1f')
}

pub fn strip(text: &str) -> &str {
    text.trim_matches(is_space)
}

/// `text` with CRLF and CR turned into LF, as a file opened for text gives it.
pub fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

/// What [`strip`] keeps.
pub fn stripped_range(text: &str) -> Range<usize> {
    let start = text.len() - text.trim_start_matches(is_space).len();
    start..start + strip(text).len()
}

/// [`with_line_feeds`] for a text that knows its source.
pub fn read_as_text(text: &Text) -> Text {
    let mapped = text.with_line_feeds();
    if mapped.contains('\r') { Text::at(text.span, &with_line_feeds(text)) } else { mapped }
}

/// `str.splitlines()`, with an empty line inside each CRLF.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| matches!(character, '\n'..='\r' | '\x1c'..='\x1e' | '\u{85}' | '\u{2028}' | '\u{2029}'))
}

/// The length of the identifier that `text` starts with.
pub fn name_length(text: &str) -> usize {
    if !text.starts_with(|first| first == '_' || unicode_ident::is_xid_start(first)) {
        return 0;
    }
    text.find(|character| !unicode_ident::is_xid_continue(character)).unwrap_or(text.len())
}

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && name_length(text) == text.len()
}

/// The value of a string literal's content, unless an escape is cut short.
pub fn unescape(content: &str) -> Option<String> {
    let content = with_line_feeds(content);
    let (mut value, mut rest) = (String::new(), &*content);
    while let Some((before, escape)) = rest.split_once('\\') {
        value += before;
        let letter = escape.chars().next()?;
        let numbered = |digits: &str, radix| {
            let number = u32::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
            Some(char::from_u32(number).unwrap_or(char::REPLACEMENT_CHARACTER))
        };
        let (length, meant) = match letter {
            '\n' => (1, None),
            'x' => (3, Some(numbered(escape.get(1..3)?, 16)?)),
            'u' => (5, Some(numbered(escape.get(1..5)?, 16)?)),
            'U' => (9, Some(numbered(escape.get(1..9)?, 16)?)),
            '0'..='7' => {
                let length = escape.bytes().take(3).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
                (length, numbered(&escape[..length], 8))
            }
            _ => match r#"\'"abfnrtv"#.find(letter) {
                Some(index) => (1, Some(char::from(b"\\'\"\x07\x08\x0c\n\r\t\x0b"[index]))),
                None => (0, Some('\\')),
            },
        };
        value.extend(meant);
        rest = &escape[length..];
    }
    Some(value + rest)
}
