//! Text that the hosts' libraries accept and our parser does not. It is overwritten in place, and read again.

use std::ops::Range;

use granit_parser::{ErrorKind, Parser};
use promptls_schemas::YamlDialect::{JsYaml, PyYaml};

use super::Source;
use super::errors::{Failure, Stop, indentation};
use crate::document::line_around;
use crate::limits;
use crate::syntax::surrogates::{self, REPLACEMENT};
use crate::syntax::warnings::Misreading;

/// Returns whether `failure` was such a case.
pub fn forgive(source: &mut Source, failure: &Failure) -> bool {
    let Stop::Parser(kind, _) = &failure.stop else { return false };
    let line = source.faulty_line(failure.offset);
    // A mapping's first key is taken for a string that runs on, and fails only on the next line.
    let above = source.faulty_line(line.start.saturating_sub(1));
    match (kind, source.dialect) {
        // `{a:[b]}` has no room for the space that our parser wants, so the value goes unchecked.
        (ErrorKind::FlowMappingValueAdjacentCollection, _) => source.blank(line),
        (ErrorKind::MissingLowSurrogate | ErrorKind::InvalidLowSurrogate | ErrorKind::UnpairedLowSurrogate, _) => {
            forgive_half_character(source, failure.offset).is_some()
        }
        (ErrorKind::InvalidTrailingDoubleQuotedScalar | ErrorKind::InvalidTrailingSingleQuotedScalar, JsYaml) => {
            forgive_late_quote(source, failure.offset, line).is_some()
        }
        (_, JsYaml) => {
            forgive_tabs_in_brackets(source, kind, failure.offset) || forgive_mark(source, kind, failure.offset)
        }
        (_, PyYaml) => {
            forgive_python(source, line) || forgive_python(source, above) || forgive_mark(source, kind, failure.offset)
        }
    }
}

/// The one character at `offset`, or the comment that it starts.
fn forgive_mark(source: &mut Source, kind: &ErrorKind, offset: usize) -> bool {
    let (before, rest) = source.text.split_at(offset);
    let (length, filler) = match (kind, rest.chars().next()) {
        // `"a"#b`: a comment needs no space after a quote or a bracket.
        (ErrorKind::CommentNotSeparated, Some('#')) if before.ends_with(['"', '\'', '[', ']', '{', '}', ',']) => {
            (line_around(&source.text, offset).end - offset, " ")
        }
        // `[-]`
        (ErrorKind::PlainScalarStartsWithDashFlowIndicator, Some('-')) if source.dialect == PyYaml => (1, "_"),
        // js-yaml minds these only outside quotes, which is checked on the document's own text.
        (ErrorKind::UnexpectedCharacter { .. }, Some(control @ '\u{7f}'..='\u{9f}')) if source.dialect == JsYaml => {
            (control.len_utf8(), "_")
        }
        _ => return false,
    };
    source.text.to_mut().replace_range(offset..offset + length, &filler.repeat(length));
    true
}

/// Inside `[ ]` and `{ }`, js-yaml takes indentation for plain white space.
fn forgive_tabs_in_brackets(source: &mut Source, kind: &ErrorKind, offset: usize) -> bool {
    // This one is reported where the scalar starts.
    let to_tab = (*kind == ErrorKind::TabInPlainScalar).then(|| source.text[offset..].find('\t')).flatten();
    let line = line_around(&source.text, offset + to_tab.unwrap_or(0));
    let margin = line.start..line.start + indentation(&source.text[line]);
    // The parser got past the text above, so if that fails on its own, it leaves something open.
    let is_open = |above: &str| Parser::new_from_str(above).any(|event| event.is_err());
    let is_forgiven = source.text[margin.clone()].contains('\t') && is_open(&source.text[..margin.start]);
    if is_forgiven {
        source.text.to_mut().replace_range(margin.clone(), &" ".repeat(margin.len()));
    }
    is_forgiven
}

/// `"\ud83d"`, as in JSON that was cut short. The string starts at `offset`.
fn forgive_half_character(source: &mut Source, offset: usize) -> Option<()> {
    let at = offset + surrogates::lone(&source.text[offset..]).next()?;
    source.text.to_mut().replace_range(at..at + REPLACEMENT.len(), REPLACEMENT);
    Some(())
}

/// js-yaml lets a key follow a string on the line that closes it. So a forgotten quote is closed by the next quoted
/// key, and the rest of that key stands as one.
fn forgive_late_quote(source: &mut Source, offset: usize, line: Range<usize>) -> Option<()> {
    let (text, above) = (&*source.text, line_around(&source.text, line.start.checked_sub(1)?));
    let (closed, key) = (text.get(line.start..offset)?.trim_end(), text.get(offset..line.end)?);
    let quote = closed.chars().next_back().filter(|last| matches!(last, '"' | '\''))?;
    let mut quotes = text[..line.start + closed.len() - 1].rmatch_indices(quote).map(|(at, _)| at);
    let opening = quotes.find(|&at| text[..at].ends_with(char::is_whitespace)).filter(|&at| at < line.start)?;
    let is_key = !key.starts_with([':', '#']) && (key.contains(": ") || key.trim_end().ends_with(':'));
    (is_key && indentation(closed) <= indentation(&text[line_around(text, opening)])).then_some(())?;
    // A quote that was moved here opens nothing.
    let written = source.absolute(opening..opening + 1);
    source.document.text.get(written.clone())?.strip_prefix(quote)?;

    let closing_line = source.document.line_index(source.base + line.start) + 1;
    let moved = format!("{quote}\n{}", " ".repeat(indentation(closed)));
    let range = above.end..offset;
    source.text.to_mut().replace_range(range.clone(), &(" ".repeat(range.len() - moved.len()) + &moved));
    if source.warnings.len() < limits::SYNTAX_ERRORS {
        source.warnings.push(Misreading::LateQuote { quote, closing_line }.at(source.document.span(written)));
    }
    Some(())
}

fn forgive_python(source: &mut Source, line: Range<usize>) -> bool {
    let written = source.text[line.clone()].trim_start_matches([' ', '-']);
    let (start, above) = (line.end - written.len(), source.text[..line.start].trim_end());
    let is_anchor =
        |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    let is_header = |header: &str| {
        let after = header.trim_start_matches(|part: char| "+-123456789".contains(part));
        after.trim().is_empty() || after.starts_with(' ') && after.trim_start().starts_with('#')
    };
    let (range, filler) = match written.split_at_checked(1) {
        // `&key: x` is an anchor on an empty key.
        Some(("&", rest)) if rest.split_once(':').is_some_and(|(name, _)| is_anchor(name)) => (start..start + 1, "_"),
        // A block scalar's header may stand on the line below its key.
        Some(("|" | ">", rest)) if is_header(rest) && above.ends_with([':', '-']) => (above.len()..start, " "),
        _ => return false,
    };
    source.text.to_mut().replace_range(range.clone(), &filler.repeat(range.len()));
    true
}
