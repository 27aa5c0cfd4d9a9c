//! Words for a YAML syntax error, naming the cause where it is a common one.

use std::ops::Range;

use granit_parser::ErrorKind;

use super::Source;
use crate::Fix;
use crate::document::line_around;
use crate::syntax::SyntaxError;
use crate::wording::{ascii_twin, code, full_width_note};

/// Why a pass over the text stopped.
pub struct Failure {
    pub offset: usize,
    pub cause: Cause,
}

pub enum Cause {
    Parser(ErrorKind, String),
    Limit(&'static str, usize),
}

pub fn describe(source: &Source, failure: &Failure, line: Range<usize>) -> SyntaxError {
    let (kind, words) = match &failure.cause {
        Cause::Parser(kind, words) => (kind, words),
        Cause::Limit(what, most) => {
            return SyntaxError::limit(source.document, source.base + failure.offset, what, *most);
        }
    };
    let written = &source.text[line.clone()];
    let indentation = indentation(written);
    if written[..indentation].contains('\t') {
        let error = source.error(line.start..line.start + indentation, "This line is indented with a tab");
        return error.advise("YAML indents with spaces.");
    }
    let whole_line = source.error(line.start + indentation..line.end, format!("Invalid YAML ({words})"));
    let Some(range) = value_on(&source.text, line.clone()).filter(|value| failure.offset >= value.start) else {
        return mistyped_key(source, line.start + indentation..line.end).unwrap_or(whole_line);
    };
    let value = &source.text[range.clone()];
    let is_escape = matches!(kind, ErrorKind::UnknownQuotedScalarEscape | ErrorKind::InvalidQuotedScalarHexEscape);
    if is_escape {
        let error = source.error(range, "This string has an invalid escape");
        return error.advise("A backslash starts an escape inside double quotes; write `\\\\` or `/`.");
    }
    let at_value = source.error(range.clone(), format!("Invalid YAML ({words})"));
    let (fault, safe) = match value.chars().next() {
        Some('"' | '\'' | '|' | '>') => return at_value,
        Some(first @ ('*' | '@' | '%' | '`')) => {
            (format!("An unquoted YAML value cannot start with `` {first} ``"), first != '*')
        }
        Some('[' | '{') => (at_value.fault.clone(), false),
        _ if value.contains(": ") || value.ends_with(':') => {
            ("An unquoted YAML value cannot hold `: `".to_owned(), true)
        }
        _ => return at_value,
    };
    // With a comment or more lines, it is unclear where the value was meant to end.
    let ends_here = source.end_of_block(line.clone()) <= line.end + 2
        || source.text[line.end..source.end_of_block(line)].trim().is_empty();
    let quote = Fix::safe("Quote the value", at_value.span, serde_json::Value::from(value).to_string());
    let fix = ends_here.then(|| quote.safe_if(safe && !value.contains(" #")));
    SyntaxError { fault, fix, ..at_value }.advise("If the value is text, put it in quotes.")
}

/// A key followed by a full-width colon, or by a colon with no space after it.
pub fn mistyped_key(source: &Source, line: Range<usize>) -> Option<SyntaxError> {
    let written = &source.text[line.clone()];
    let at = written.find(|character: char| !character.is_ascii_alphanumeric() && !"_-.".contains(character))?;
    let (start, rest) = (line.start + at, &written[at..]);
    let (length, advice) = match rest.chars().next()? {
        _ if at == 0 => return None,
        '：' => ('：'.len_utf8(), "`：` is a full-width character; write `: `."),
        ':' if rest[1..].starts_with(|next| next != ' ' && next != '\t') => (1, "Write a plain space after the colon."),
        _ => return None,
    };
    let error = source.error(start..start + length, "YAML does not see a key on this line").advise(advice);
    let colon = if rest[length..].starts_with(' ') || rest.len() == length { ":" } else { ": " };
    Some(SyntaxError { fix: Some(Fix::safe("Write `: `", error.span, colon)), ..error })
}

/// What follows `key: ` or `- ` on a line, if anything does.
pub fn value_on(text: &str, line: Range<usize>) -> Option<Range<usize>> {
    let written = text[line.clone()].trim_end();
    let mut rest = written.trim_start_matches(' ');
    let mut is_item = false;
    while let Some(item) = rest.strip_prefix("- ") {
        (rest, is_item) = (item.trim_start_matches(' '), true);
    }
    let is_key =
        |key: &str| key.trim_matches(['"', '\'']).chars().all(|part| part.is_alphanumeric() || "_-./".contains(part));
    let value = match rest.split_once(": ") {
        Some((key, value)) if is_key(key) => value.trim_start_matches(' '),
        _ if is_item => rest,
        _ => return None,
    };
    (!value.is_empty()).then(|| line.start + written.len() - value.len()..line.start + written.len())
}

/// The parser notices an unclosed quote or bracket only lines later. This finds the line that opened one.
pub fn unclosed_above(source: &Source, failure: &Failure, line: Range<usize>) -> Option<(Range<usize>, SyntaxError)> {
    const LINES_SEARCHED: usize = 200;
    let text = &*source.text;
    let above = std::iter::successors(Some(line), |line| Some(line_around(text, line.start.checked_sub(1)?)));
    above.take(LINES_SEARCHED).filter(|_| matches!(failure.cause, Cause::Parser(..))).find_map(|line| {
        let value = value_on(text, line.clone())?;
        let (opener, closer) = match text.as_bytes()[value.start] {
            b'[' => ('[', ']'),
            b'{' => ('{', '}'),
            quote @ (b'"' | b'\'') => (quote as char, quote as char),
            _ => return None,
        };
        let end = source.end_of_block(line.clone());
        let (block, after) = (&text[value.start..end], text[end..].trim_start());
        let (opened, closed) = (block.matches(opener).count(), block.matches(closer).count());
        let is_open = if opener == closer { opened == 1 } else { opened > closed && !after.starts_with(closer) };
        let error = source.error(value.start..value.start + 1, format!("This `{opener}` is never closed"));
        let twin = text[value].chars().find(|&character| ascii_twin(character) == Some(closer));
        let advice = twin.map_or(format!(" End the value with `{closer}`."), |twin| full_width_note(&twin.to_string()));
        is_open.then_some((line, SyntaxError { advice, ..error }))
    })
}

/// A mapping's first key, mistyped, starts a string that runs on until the next line's colon.
pub fn mistyped_key_above(
    source: &Source,
    failure: &Failure,
    line: Range<usize>,
) -> Option<(Range<usize>, SyntaxError)> {
    let above = source.faulty_line(line.start.checked_sub(1)?);
    let depth = indentation(&source.text[above.clone()]);
    let is_sibling = depth == indentation(&source.text[line]) && matches!(failure.cause, Cause::Parser(..));
    Some((above.clone(), mistyped_key(source, above.start + depth..above.end).filter(|_| is_sibling)?))
}

/// Lines that are indented below a key that has its value already. They all fail for one cause, which may as well be
/// that the key is indented too little.
pub fn keys_below_a_value(
    source: &Source,
    failure: &Failure,
    line: Range<usize>,
) -> Option<(Range<usize>, SyntaxError)> {
    let (text, above) = (&*source.text, source.faulty_line(line.start.checked_sub(1)?));
    let (depth, value) = (indentation(&text[line.clone()]), value_on(text, above.clone())?);
    let key = text[above.start..value.start].trim().strip_suffix(':').filter(|key| !key.starts_with("- "))?;
    let is_below = matches!(failure.cause, Cause::Parser(..))
        && depth > indentation(&text[above.clone()])
        && !text[line.start..line.start + depth].contains('\t')
        && !text[value].starts_with(['|', '>', '&', '!', '#', '[', '{', '"', '\'']);
    let error = source.error(
        line.start + depth..line.end,
        format!("This is indented below {}, which has a value already", code(key)),
    );
    let block = line.start..text[..source.end_of_block(above)].trim_end().len();
    is_below
        .then(|| (block, error.advise("Line the keys up; or, if this is more of that value, put all of it in quotes.")))
}

pub fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}
