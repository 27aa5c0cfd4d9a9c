//! The tokens of one tag, as Jinja2 cuts them.

use std::ops::Range;

use super::Excess;
use super::malformed::Detail;
use crate::hosts::kimi_cli::{limits, python};

pub struct Token {
    pub range: Range<usize>,
    pub kind: Kind,
    /// How many brackets stand open around it.
    pub depth: usize,
}

#[derive(PartialEq)]
pub enum Kind {
    Name,
    Number,
    Text(String),
    Symbol,
}

pub enum TagError {
    Syntax(Detail),
    Limit(Excess),
}

/// Reads from `start` to `closer`, and returns where that ends. After a fault, `tokens` holds what came before it.
pub fn lex(text: &str, start: usize, closer: &str, tokens: &mut Vec<Token>) -> Result<usize, TagError> {
    const SYMBOLS: &str = "+-*/%~[](){}<>=.:|,";
    let (mut at, mut open, mut operators) = (start, Vec::new(), 0);
    let is_cut = text.len() > start + limits::TAG_BYTES;
    let text = &text[..text.floor_char_boundary(start + limits::TAG_BYTES)];
    loop {
        let rest = text[at..].trim_start_matches(python::is_space);
        at = text.len() - rest.len();
        let sign = usize::from(rest.starts_with('-') || closer == "%}" && rest.starts_with('+'));
        if open.is_empty() && rest[sign..].starts_with(closer) {
            return Ok(at + sign + closer.len());
        }
        let unexpected = |length: usize| TagError::Syntax(Detail::Unexpected(rest[..length].to_owned()));
        let (length, kind) = match rest.chars().next() {
            None if is_cut => return Err(TagError::Limit(Excess::TagSize)),
            None => return Err(TagError::Syntax(Detail::NoCloser)),
            Some('0'..='9') => (number_length(rest, text[..at].ends_with('.')), Kind::Number),
            Some('"' | '\'') => {
                let length = string_length(rest).ok_or(TagError::Syntax(Detail::OpenQuote))?;
                let value = python::unescape(&rest[1..length - 1]);
                (length, Kind::Text(value.ok_or(TagError::Syntax(Detail::BadEscape))?))
            }
            _ if ["//", "**", "==", "!=", ">=", "<="].iter().any(|pair| rest.starts_with(pair)) => (2, Kind::Symbol),
            Some(first) if SYMBOLS.contains(first) => (1, Kind::Symbol),
            Some(first) => match python::name_length(rest) {
                0 => return Err(unexpected(first.len_utf8())),
                length => (length, Kind::Name),
            },
        };
        let written = &rest[..length];
        if matches!(written, ")" | "]" | "}") && open.pop() != Some(written) {
            return Err(unexpected(length));
        }
        let is_operator = kind == Kind::Symbol && !matches!(written, "," | ":" | "=" | "{" | "}" | ")" | "]");
        operators += usize::from(is_operator || matches!(written, "and" | "or" | "not" | "if" | "is"));
        tokens.push(Token { range: at..at + length, kind, depth: open.len() });
        open.extend([("(", ")"), ("[", "]"), ("{", "}")].iter().find(|pair| pair.0 == written).map(|pair| pair.1));
        if open.len() > limits::TEMPLATE_NESTING {
            return Err(TagError::Limit(Excess::Brackets));
        }
        if operators > limits::OPERATORS {
            return Err(TagError::Limit(Excess::Operators));
        }
        at += length;
    }
}

fn string_length(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    loop {
        at += memchr::memchr2(bytes[0], b'\\', bytes.get(at..)?)?;
        if bytes[at] != b'\\' {
            return Some(at + 1);
        }
        at += 2;
    }
}

fn number_length(text: &str, follows_dot: bool) -> usize {
    let bytes = text.as_bytes();
    // The end of the digits from `at`, which single underscores may part.
    let digits = |mut at: usize, is_digit: fn(&u8) -> bool| {
        while bytes
            .get(at)
            .is_some_and(|byte| is_digit(byte) || *byte == b'_' && bytes.get(at + 1).is_some_and(is_digit))
        {
            at += 1;
        }
        at
    };
    let digits_at = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit).then(|| digits(at, u8::is_ascii_digit));
    let whole = digits(0, u8::is_ascii_digit);
    let fraction = digits_at(whole + 1).filter(|_| bytes[whole] == b'.').unwrap_or(whole);
    let exponent = match bytes[fraction..] {
        [b'e' | b'E', b'+' | b'-', ..] => digits_at(fraction + 2),
        [b'e' | b'E', ..] => digits_at(fraction + 1),
        _ => None,
    };
    match (exponent.unwrap_or(fraction), bytes) {
        (float, _) if float > whole && !follows_dot => float,
        (_, [b'0', b'b' | b'B' | b'o' | b'O' | b'x' | b'X', ..]) => digits(2, u8::is_ascii_hexdigit),
        (_, [b'0', ..]) => digits(0, |digit| *digit == b'0'),
        _ => whole,
    }
}
