//! Mends the full-width punctuation that stands for syntax, and none of that in strings and comments.

use std::ops::Range;

use crate::syntax::errors::{Certainty, Repair};
use crate::wording::ascii_twin;
use crate::{Document, Edit};

/// The repair of `line`, if that makes it valid.
pub fn straighten(document: &Document, line: Range<usize>) -> Option<Repair> {
    let written = &document.text[line.clone()];
    let mut replaced = Vec::new();
    let mut certainty = Certainty::Safe;
    let mut at = 0;
    while let Some(character) = written[at..].chars().next() {
        let meant = ascii_twin(character).unwrap_or(character);
        if meant != character {
            replaced.push((at, character, meant));
        }
        at += character.len_utf8();
        if meant == '#' {
            break;
        }
        if matches!(meant, '"' | '\'') {
            let (length, closer) = string_end(&written[at..], character)?;
            let content = &written[at..at + length];
            // A quotation mark in the text may be the real end of the string, or pair with the one that we took for it.
            let is_doubtful = content.contains(|inner| inner == '\\' || is_quote(inner, meant));
            if is_doubtful && (character != meant || closer != meant) {
                certainty = Certainty::Guess;
            }
            if closer != meant {
                replaced.push((at + length, closer, meant));
            }
            at += length + closer.len_utf8();
        }
    }

    let mut straight = written.to_owned();
    for &(at, typed, meant) in replaced.iter().rev() {
        straight.replace_range(at..at + typed.len_utf8(), &meant.to_string());
    }
    toml_edit::Document::parse(straight).ok()?;
    let edit = |(at, typed, meant): (usize, char, char)| Edit {
        span: document.span(line.start + at..line.start + at + typed.len_utf8()),
        text: meant.into(),
    };
    Some(Repair { edits: replaced.into_iter().map(edit).collect(), certainty })
}

/// The length of a string's content and the quote that ends it, given what follows its `opener`.
fn string_end(rest: &str, opener: char) -> Option<(usize, char)> {
    const MOST_TRIED: usize = 100;
    let quote = ascii_twin(opener).unwrap_or(opener);
    let mut quotes = Vec::new();
    let mut characters = rest.char_indices();
    while let Some((at, character)) = characters.next() {
        if character == '\\' && quote == '"' {
            characters.next();
        } else if is_quote(character, quote) {
            quotes.push((at, character));
        }
    }
    let ends_a_value = |&(at, closer): &(usize, char)| {
        let next = rest[at + closer.len_utf8()..].trim_start().chars().next();
        next.is_none_or(|next| "=,.]}#".contains(ascii_twin(next).unwrap_or(next)))
    };
    let first_plain = quotes.iter().copied().find(|&(_, closer)| closer == quote && opener == quote);
    first_plain.filter(ends_a_value).or_else(|| quotes.into_iter().take(MOST_TRIED).find(ends_a_value))
}

fn is_quote(character: char, quote: char) -> bool {
    ascii_twin(character).unwrap_or(character) == quote
}
