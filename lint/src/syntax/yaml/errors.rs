//! Finds the cause of a YAML syntax error, where it is a common one.

use std::ops::Range;

use granit_parser::ErrorKind;

use super::Source;
use crate::document::line_around;
use crate::syntax::errors::{Certainty, Limit, Problem, YamlProblem};
use crate::syntax::{SyntaxError, escapes};
use crate::wording::ascii_twin;

/// Where and why a pass over the text stopped.
pub struct Failure {
    pub offset: usize,
    pub stop: Stop,
}

pub enum Stop {
    Parser(ErrorKind, String),
    Limit(Limit, usize),
}

pub fn describe(source: &Source, failure: &Failure, line: Range<usize>) -> SyntaxError {
    let (kind, reason) = match &failure.stop {
        Stop::Parser(kind, reason) => (kind, reason.clone()),
        &Stop::Limit(limit, most) => {
            return SyntaxError::limit(source.document, source.base + failure.offset, limit, most);
        }
    };
    let margin = line.start..line.start + indentation(&source.text[line.clone()]);
    if source.text[margin.clone()].contains('\t') {
        let spaces = source.text[margin.clone()].replace('\t', "  ");
        let error = source.error(margin.clone(), YamlProblem::TabIndentation);
        return error.repaired(source.span(margin), spaces, Certainty::Guess);
    }
    let invalid = Problem::Invalid { language: "YAML", reason: reason.clone(), expected: Vec::new() };
    let Some(range) = value_on(&source.text, line.clone()).filter(|value| failure.offset >= value.start) else {
        let content = margin.end..line.end;
        return mistyped_key(source, content.clone()).unwrap_or_else(|| source.error(content, invalid));
    };
    let value = &source.text[range.clone()];
    if matches!(kind, ErrorKind::UnknownQuotedScalarEscape | ErrorKind::InvalidQuotedScalarHexEscape) {
        let error = source.error(range.clone(), Problem::InvalidEscape);
        let content = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let Some(content) = content.filter(|content| !content.contains('"')) else { return error };
        return error.repaired(source.span(range), escapes::double_quoted(content), Certainty::Guess);
    }
    let (problem, mut certainty) = match value.chars().next() {
        Some('"' | '\'' | '|' | '>') => return source.error(range, invalid),
        Some('*') => (YamlProblem::ReservedStart('*'), Certainty::Guess),
        Some(first @ ('@' | '%' | '`')) => (YamlProblem::ReservedStart(first), Certainty::Safe),
        Some('[' | '{') => (YamlProblem::BracketedValue { reason }, Certainty::Guess),
        _ if value.contains(": ") || value.ends_with(':') => (YamlProblem::ColonInValue, Certainty::Safe),
        _ => return source.error(range, invalid),
    };
    let error = source.error(range.clone(), problem);
    // A whole list or mapping has its fault in one member, and in quotes it would be one string.
    let is_one_list = value.starts_with('[') && value.find(']') == Some(value.len() - 1);
    let is_one_mapping = value.starts_with('{') && value.ends_with('}') && value.contains(':');
    if is_one_list || is_one_mapping {
        return error;
    }
    // With more lines or a comment, it is unclear where the value was meant to end.
    let end = source.end_of_block(line.clone());
    if end > line.end && !source.text[line.end..end].trim().is_empty() {
        return error;
    }
    if value.contains(" #") || value.contains("\t#") || value.starts_with(['&', '!']) {
        certainty = Certainty::Guess;
    } else if certainty == Certainty::Safe {
        let words = value.split_whitespace().filter_map(|word| word.strip_suffix(':'));
        certainty = Certainty::UnlessKeys(words.map(str::to_owned).collect());
    }
    error.repaired(source.span(range), escapes::double_quoted(value), certainty)
}

/// A word followed by a full-width colon, or by a colon with no space after it. `line` lacks its indentation.
pub fn mistyped_key(source: &Source, line: Range<usize>) -> Option<SyntaxError> {
    let written = &source.text[line.clone()];
    let at = written.find(|character: char| !character.is_ascii_alphanumeric() && !"_-.".contains(character))?;
    let (word, rest) = written.split_at(at);
    let (length, problem) = match rest.chars().next()? {
        _ if word.is_empty() => return None,
        '：' => ('：'.len_utf8(), YamlProblem::FullWidthColon),
        ':' if rest[1..].starts_with(|next| next != ' ' && next != '\t') => (1, YamlProblem::NoSpaceAfterColon),
        _ => return None,
    };
    let colon = line.start + at..line.start + at + length;
    let margin = line_around(&source.text, line.start).start..line.start;
    let above = &source.text[source.faulty_line(margin.start.saturating_sub(1))];
    let line_start = source.span(line.clone()).before();
    if rest.starts_with("://") {
        return Some(source.error(colon, YamlProblem::WrappedLine).repaired(line_start, "  ", Certainty::Guess));
    }
    let follows_item = margin.start > 0 && above.trim_start().starts_with("- ") && indentation(above) == margin.len();
    if follows_item && word.contains('.') {
        return Some(source.error(colon, YamlProblem::MissingDash).repaired(line_start, "- ", Certainty::Guess));
    }
    let text = if rest[length..].starts_with(' ') || rest.len() == length { ":" } else { ": " };
    let certainty = Certainty::IfKey { word: word.to_owned(), is_top_level: margin.is_empty() };
    Some(source.error(colon.clone(), problem).repaired(source.span(colon), text, certainty))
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
    if !matches!(failure.stop, Stop::Parser(..)) {
        return None;
    }
    let above = std::iter::successors(Some(line), |line| Some(line_around(&source.text, line.start.checked_sub(1)?)));
    above.take(LINES_SEARCHED).find_map(|line| Some((line.clone(), unclosed_on(source, line)?)))
}

fn unclosed_on(source: &Source, line: Range<usize>) -> Option<SyntaxError> {
    let text = &*source.text;
    let value = value_on(text, line.clone())?;
    let (opener, closer) = match text.as_bytes()[value.start] {
        b'[' => ('[', ']'),
        b'{' => ('{', '}'),
        quote @ (b'"' | b'\'') => (quote as char, quote as char),
        _ => return None,
    };
    let end = source.end_of_block(line);
    let (block, after) = (&text[value.start..end], text[end..].trim_start());
    let (opened, closed) = (block.matches(opener).count(), block.matches(closer).count());
    let is_open = if opener == closer { opened == 1 } else { opened > closed && !after.starts_with(closer) };
    if !is_open {
        return None;
    }
    let typed = text[value.clone()].chars().find(|&character| ascii_twin(character) == Some(closer));
    let error = source.error(value.start..value.start + 1, Problem::UnclosedValue { opener, closer, typed });
    if block.trim_end().len() > value.len() || block.contains(" #") {
        return Some(error);
    }
    let is_twin = |last: &char| ascii_twin(*last) == Some(closer);
    let replaced = text[value.clone()].chars().next_back().filter(is_twin).map_or(0, char::len_utf8);
    Some(error.repaired(source.span(value.end - replaced..value.end), closer, Certainty::Guess))
}

/// A mapping's first key, mistyped, starts a string that runs on until the next line's colon.
pub fn mistyped_key_above(
    source: &Source,
    failure: &Failure,
    line: Range<usize>,
) -> Option<(Range<usize>, SyntaxError)> {
    let above = source.faulty_line(line.start.checked_sub(1)?);
    let depth = indentation(&source.text[above.clone()]);
    let is_sibling = depth == indentation(&source.text[line]) && matches!(failure.stop, Stop::Parser(..));
    if !is_sibling {
        return None;
    }
    Some((above.clone(), mistyped_key(source, above.start + depth..above.end)?))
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
    let is_below = matches!(failure.stop, Stop::Parser(..))
        && depth > indentation(&text[above.clone()])
        && !text[line.start..line.start + depth].contains('\t')
        && !text[value].starts_with(['|', '>', '&', '!', '#', '[', '{', '"', '\'']);
    if !is_below {
        return None;
    }
    let error = source.error(line.start + depth..line.end, YamlProblem::BelowValue { key: key.to_owned() });
    Some((line.start..text[..source.end_of_block(above)].trim_end().len(), error))
}

pub fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}
