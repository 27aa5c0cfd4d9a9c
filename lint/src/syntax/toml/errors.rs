//! Finds the cause of a TOML syntax error, where it is a common one.

use std::ops::Range;

use toml_parser::lexer::{Token, TokenKind};
use toml_parser::{Expected, ParseError};

use super::statement::OUT_OF_RANGE;
use super::{Tokens, punctuation};
use crate::document::line_around;
use crate::syntax::errors::{Certainty, Problem};
use crate::syntax::{SyntaxError, spelling};
use crate::wording::{ascii_twin, code};
use crate::{Document, phrase};

pub fn unclosed_string(document: &Document, tokens: &Tokens) -> Option<SyntaxError> {
    let is_long = |token: &&Token| matches!(token.kind(), TokenKind::MlBasicString | TokenKind::MlLiteralString);
    for string in tokens.all.iter().filter(is_long).map(|token| range_of(tokens, token)) {
        let written = &document.text[string.clone()];
        let quotes = if written.starts_with('"') { "\"\"\"" } else { "'''" };
        // What looks like its end may be the start of the next such string.
        let reopens = |inside: &str| inside.contains('\n') && inside.trim_end_matches(' ').ends_with('=');
        if written[quotes.len()..].strip_suffix(quotes).is_none_or(reopens) {
            let opening = string.start..string.start + quotes.len();
            return Some(SyntaxError::new(document, opening, Problem::UnclosedLongString { quotes }));
        }
    }
    None
}

/// The error for a bracket or multi-line string that never closed, and so took in the lines after it.
pub fn runaway(document: &Document, tokens: &Tokens, error: &ParseError) -> Option<SyntaxError> {
    let (text, faulty) = (document.text.as_str(), faulty_range(tokens, error));
    if let Some(error) = unclosed_string(document, tokens) {
        return Some(error);
    }
    if tokens.balanced {
        return None;
    }
    // A string that lacks its quote also takes in the bracket after it.
    let first_line = line_around(text, tokens.range().start);
    let is_open_string =
        |token: &Token| token.kind() == TokenKind::BasicString && !text[range_of(tokens, token)][1..].ends_with('"');
    let lacks_quote = faulty.start <= first_line.end && tokens.all.iter().any(is_open_string);
    if lacks_quote || first_full_width(document, tokens, &first_line).is_some() {
        return Some(describe_at(document, tokens, error, first_line));
    }
    let mut value = tokens.all.iter().skip_while(|token| token.kind() != TokenKind::Equals);
    let is_opener = |token: &&Token| matches!(token.kind(), TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket);
    let opener = value.find(is_opener)?;
    let closer = if opener.kind() == TokenKind::LeftSquareBracket { ']' } else { '}' };
    Some(SyntaxError::new(document, range_of(tokens, opener), Problem::UnclosedBracket { closer }))
}

pub fn describe(document: &Document, tokens: &Tokens, error: &ParseError) -> SyntaxError {
    describe_at(document, tokens, error, line_around(&document.text, faulty_range(tokens, error).start))
}

fn describe_at(document: &Document, tokens: &Tokens, error: &ParseError, line: Range<usize>) -> SyntaxError {
    let text = document.text.as_str();
    if let Some((at, typed)) = first_full_width(document, tokens, &line) {
        let error =
            SyntaxError::new(document, at..at + typed.len_utf8(), Problem::FullWidth { language: "TOML", typed });
        return SyntaxError { repair: punctuation::straighten(document, line), ..error };
    }
    let is_string = |token: &&Token| matches!(token.kind(), TokenKind::BasicString | TokenKind::LiteralString);
    let strings = tokens.all.iter().filter(is_string).map(|token| range_of(tokens, token));
    let strings: Vec<_> = strings.filter(|string| line.contains(&string.start)).collect();
    for string in &strings {
        let quote = if text[string.start..].starts_with('"') { "\"" } else { "'" };
        if !text[string.start + 1..string.end].ends_with(quote) {
            let error = SyntaxError::new(document, string.start..line.end, Problem::UnclosedString { quote });
            // The quote could also belong before a bracket or a comment, or further down.
            if text[string.start..line.end].contains([']', '}', '#', ',']) {
                return error;
            }
            return error.repaired(document.span(line.end..line.end), quote, Certainty::Guess);
        }
    }
    let faulty = faulty_range(tokens, error);
    let range = faulty.start.min(line.end)..faulty.end.min(line.end);
    if text.as_bytes()[line.start..faulty.start].iter().rev().take(2).any(|&byte| byte == b'\\') {
        let error = SyntaxError::new(document, range, Problem::InvalidEscape);
        let Some(string) = strings.iter().find(|string| string.contains(&faulty.start)) else { return error };
        let quoted = spelling::double_quoted(&text[string.start + 1..string.end - 1]);
        return error.repaired(document.span(string.clone()), quoted, Certainty::Guess);
    }
    if error.description() == OUT_OF_RANGE {
        return SyntaxError::new(document, range, Problem::OutOfRange);
    }
    let expected = error.expected().unwrap_or_default().iter().filter_map(show_expected).collect();
    SyntaxError::new(
        document,
        range,
        Problem::Invalid { language: "TOML", reason: error.description().to_owned(), expected },
    )
}

fn show_expected(expected: &Expected) -> Option<String> {
    match expected {
        Expected::Literal("\n") => Some(phrase!("a new line").to_owned()),
        Expected::Literal(literal) => Some(code(literal)),
        Expected::Description(description) => Some((*description).to_owned()),
        _ => None,
    }
}

fn faulty_range(tokens: &Tokens, error: &ParseError) -> Range<usize> {
    let span = error.unexpected().or(error.context());
    span.map_or(tokens.range(), |span| tokens.base + span.start()..tokens.base + span.end())
}

fn range_of(tokens: &Tokens, token: &Token) -> Range<usize> {
    tokens.base + token.span().start()..tokens.base + token.span().end()
}

/// Full-width punctuation on `line` where syntax was meant: outside strings, or in place of a closing quote.
fn first_full_width(document: &Document, tokens: &Tokens, line: &Range<usize>) -> Option<(usize, char)> {
    tokens.all.iter().find_map(|token| {
        let range = range_of(tokens, token);
        let written = &document.text[range.clone()];
        let (at, character) = match token.kind() {
            _ if !line.contains(&range.start) => None,
            TokenKind::Atom => written.char_indices().find(|&(_, character)| ascii_twin(character).is_some()),
            TokenKind::BasicString if !written[1..].ends_with('"') => written.rfind('”').map(|at| (at, '”')),
            _ => None,
        }?;
        Some((range.start + at, character))
    })
}
