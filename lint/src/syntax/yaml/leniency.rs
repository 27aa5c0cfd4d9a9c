//! Text that the hosts' libraries accept and our parser does not. It is overwritten in place, and read again.

use granit_parser::ErrorKind;
use promptls_schemas::YamlDialect::JsYaml;

use super::Source;
use super::errors::{Cause, Failure};
use crate::document::line_around;

/// Returns whether `failure` was such a case.
pub fn forgive(source: &mut Source, failure: &Failure) -> bool {
    let Cause::Parser(kind, _) = &failure.cause else { return false };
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
