//! Text that the hosts' libraries accept and our parser does not. It is overwritten in place, and read again.

use std::ops::Range;

use granit_parser::ErrorKind;
use promptls_schemas::YamlDialect::{JsYaml, PyYaml};

use super::Source;
use super::errors::{Cause, Failure};
use crate::document::line_around;

/// Returns whether `failure` was such a case.
pub fn forgive(source: &mut Source, failure: &Failure) -> bool {
    let Cause::Parser(kind, _) = &failure.cause else { return false };
    let line = source.faulty_line(failure.offset);
    // `{a:[b]}` has no room for the space that our parser wants, so the value goes unchecked.
    if *kind == ErrorKind::FlowMappingValueAdjacentCollection {
        return source.blank(line);
    }
    if source.dialect == PyYaml && forgive_python(source, line) {
        return true;
    }
    let (before, rest) = source.text.split_at(failure.offset);
    let (length, filler) = match (kind, rest.chars().next()) {
        // `"a"#b`: a comment needs no space after a quote or a bracket.
        (ErrorKind::CommentNotSeparated, Some('#')) if before.ends_with(['"', '\'', '[', ']', '{', '}', ',']) => {
            (line_around(&source.text, failure.offset).end - failure.offset, " ")
        }
        // js-yaml minds these only outside quotes, which is checked on the document's own text.
        (ErrorKind::UnexpectedCharacter { .. }, Some(control @ '\u{7f}'..='\u{9f}')) if source.dialect == JsYaml => {
            (control.len_utf8(), "_")
        }
        _ => return false,
    };
    source.text.to_mut().replace_range(failure.offset..failure.offset + length, &filler.repeat(length));
    true
}

fn forgive_python(source: &mut Source, line: Range<usize>) -> bool {
    let written = source.text[line.clone()].trim_start_matches([' ', '-']);
    let (start, above) = (line.end - written.len(), source.text[..line.start].trim_end());
    let is_anchor =
        |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    let is_header = |header: &str| header.trim_end().trim_matches(|part: char| "+-123456789".contains(part)).is_empty();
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
