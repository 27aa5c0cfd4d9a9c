//! Words for a TOML syntax error, naming the cause where it is a common one.

use std::ops::Range;

use toml_parser::lexer::{Token, TokenKind};
use toml_parser::{Expected, ParseError};

use super::Tokens;
use crate::document::line_around;
use crate::syntax::SyntaxError;
use crate::wording::{ascii_twin, full_width_note};
use crate::{Document, Fix};

pub fn unclosed_string(document: &Document, tokens: &Tokens) -> Option<SyntaxError> {
    let is_long = |token: &&Token| matches!(token.kind(), TokenKind::MlBasicString | TokenKind::MlLiteralString);
    tokens.all.iter().filter(is_long).map(|token| range_of(tokens, token)).find_map(|string| {
        let (quotes, content) = document.text[string.clone()].split_at(3);
        // What looks like its end may be the start of the next such string.
        let reopens = |inside: &str| inside.contains('\n') && inside.trim_end_matches(' ').ends_with('=');
        let error = || SyntaxError::new(document, string.start..string.start + 3, "This string is never closed");
        content.strip_suffix(quotes).is_none_or(reopens).then(|| error().advise(&format!("End it with `{quotes}`.")))
    })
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
    let error = SyntaxError::new(document, range_of(tokens, opener), "This bracket is never closed");
    Some(error.advise(&format!("End the value with `{closer}`.")))
}

pub fn describe(document: &Document, tokens: &Tokens, error: &ParseError) -> SyntaxError {
    describe_at(document, tokens, error, line_around(&document.text, faulty_range(tokens, error).start))
}

fn describe_at(document: &Document, tokens: &Tokens, error: &ParseError, line: Range<usize>) -> SyntaxError {
    if let Some(range) = first_full_width(document, tokens, &line) {
        let advice = full_width_note(&document.text[range.clone()]);
        let fix = straighten(document, line);
        return SyntaxError { advice, fix, ..SyntaxError::new(document, range, "This line is not valid TOML") };
    }
    let unclosed = tokens.all.iter().map(|token| (token.kind(), range_of(tokens, token))).find(|(kind, range)| {
        let (quote, rest) = document.text[range.clone()].split_at_checked(1).unwrap_or_default();
        matches!(kind, TokenKind::BasicString | TokenKind::LiteralString)
            && line.contains(&range.start)
            && !rest.ends_with(quote)
    });
    if let Some((_, string)) = unclosed {
        let advice = format!(
            "End it with `{}` on this line; longer text needs triple quotes.",
            &document.text[string.start..=string.start]
        );
        return SyntaxError::new(document, string.start..line.end, "This string is never closed").advise(&advice);
    }
    let faulty = faulty_range(tokens, error);
    let range = faulty.start.min(line.end)..faulty.end.min(line.end);
    let described = SyntaxError::new(document, range, format!("Invalid TOML ({})", error.description()));
    let is_escape = document.text.as_bytes()[line.start..faulty.start].iter().rev().take(2).any(|&byte| byte == b'\\');
    let expected: Vec<String> = error.expected().unwrap_or_default().iter().filter_map(show_expected).collect();
    match is_escape {
        true => described.advise("A backslash starts an escape inside double quotes; write `\\\\` or `/`."),
        false if expected.is_empty() => described,
        false => described.advise(&format!("Expected {}.", expected.join(" or "))),
    }
}

fn show_expected(expected: &Expected) -> Option<String> {
    match expected {
        Expected::Literal("\n") => Some("a new line".to_owned()),
        Expected::Literal(literal) => Some(format!("`{literal}`")),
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
fn first_full_width(document: &Document, tokens: &Tokens, line: &Range<usize>) -> Option<Range<usize>> {
    tokens.all.iter().find_map(|token| {
        let range = range_of(tokens, token);
        let written = &document.text[range.clone()];
        let (at, character) = match token.kind() {
            _ if !line.contains(&range.start) => None,
            TokenKind::Atom => written.char_indices().find(|&(_, character)| ascii_twin(character).is_some()),
            TokenKind::BasicString if !written[1..].ends_with('"') => written.rfind('”').map(|at| (at, '”')),
            _ => None,
        }?;
        Some(range.start + at..range.start + at + character.len_utf8())
    })
}

/// Rewrites the full-width punctuation outside strings, if the line is then valid.
fn straighten(document: &Document, line: Range<usize>) -> Option<Fix> {
    let written = &document.text[line.clone()];
    let mut fix = Fix { title: "Use ASCII punctuation".to_owned(), safe: true, edits: Vec::new(), creates: None };
    let (mut straight, mut in_string) = (String::new(), false);
    for (at, character) in written.char_indices() {
        let twin = ascii_twin(character).filter(|&twin| !in_string || twin == '"');
        in_string ^= twin.unwrap_or(character) == '"';
        straight.push(twin.unwrap_or(character));
        if let Some(twin) = twin {
            fix = fix.and(document.span(line.start + at..line.start + at + character.len_utf8()), twin);
        }
    }
    toml_edit::Document::parse(straight).is_ok().then_some(fix)
}
