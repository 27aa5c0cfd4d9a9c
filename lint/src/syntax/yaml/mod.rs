//! YAML as js-yaml and PyYAML read it. After an error, the faulty text is blanked and the rest read again.

mod characters;
mod errors;
mod leniency;
mod scalars;
#[cfg(test)]
mod tests;
mod tree;
mod values;

use std::borrow::Cow;
use std::ops::Range;

use promptls_schemas::YamlDialect;
pub use scalars::{can_be_unquoted, is_plain_string};

use self::errors::{Stop, indentation};
use super::{Limit, Node, Parsed, Problem, SyntaxError};
use crate::document::{line_around, next_line};
use crate::{Document, Fault, Span, limits};

pub(super) fn parse(document: &Document, range: Range<usize>, dialect: YamlDialect) -> Parsed {
    let mut source = Source {
        document,
        dialect,
        base: range.start,
        text: Cow::Borrowed(&document.text[range]),
        blanked: Vec::new(),
        has_lost_keys: false,
        warnings: Vec::new(),
    };
    let mut errors: Vec<SyntaxError> = Vec::new();
    // Lines up to here were blanked, or hang from one that was, so their errors would only repeat the cause.
    let mut debris = 0..0;
    let mut forgiven = 0;
    loop {
        let mut failure = match tree::build(&source) {
            Ok(mut parsed) => {
                parsed.errors.splice(0..0, errors);
                parsed.warnings.extend(source.warnings);
                return parsed;
            }
            Err(failure) => failure,
        };
        if leniency::forgive(&mut source, &failure) {
            if forgiven * source.text.len() < limits::REPARSED_BYTES {
                forgiven += 1;
                continue;
            }
            failure.stop = Stop::Limit(Limit::Departures, forgiven);
        }
        let line = source.faulty_line(failure.offset);
        let (line, error) = errors::unclosed_above(&source, &failure, line.clone())
            .or_else(|| errors::mistyped_key_above(&source, &failure, line.clone()))
            .or_else(|| errors::keys_below_a_value(&source, &failure, line.clone()))
            .unwrap_or_else(|| (line.clone(), errors::describe(&source, &failure, line)));
        let attempts = source.blanked.len() + 1;
        let gives_up = error.is_limit
            || attempts >= limits::SYNTAX_ERRORS
            || attempts * source.text.len() > limits::REPARSED_BYTES;
        if error.is_limit || !debris.contains(&line.start) {
            debris = line.start..source.end_of_block(line.clone());
            errors.push(error);
        }
        if gives_up && errors.last().is_some_and(|last| !last.is_limit) {
            errors.push(SyntaxError::limit(document, source.base + line.start, Limit::SyntaxErrors, attempts - 1));
        }
        if gives_up || !source.blank(line) {
            let lost = document.span(source.base..source.base);
            return Parsed { errors, ..Parsed::of(document, Node::Broken(lost)) };
        }
    }
}

/// The YAML part of a document. Offsets in `text` are those of the document, less `base`.
struct Source<'a> {
    document: &'a Document,
    dialect: YamlDialect,
    base: usize,
    text: Cow<'a, str>,
    blanked: Vec<Range<usize>>,
    /// More was blanked than scalar values, whose keys stay.
    has_lost_keys: bool,
    /// About text that was forgiven.
    warnings: Vec<Fault>,
}

impl Source<'_> {
    /// The last line with text on it, at or before `offset`.
    fn faulty_line(&self, offset: usize) -> Range<usize> {
        let line = line_around(&self.text, offset);
        let last = self.text[..line.end].trim_end().len();
        line_around(&self.text, last.saturating_sub(1))
    }

    /// The end of the lines that are indented below `line`.
    fn end_of_block(&self, line: Range<usize>) -> usize {
        let depth = indentation(&self.text[line.clone()]);
        let start = next_line(&self.text, line.start);
        let below = self.text[start..].split_inclusive('\n');
        start
            + below.take_while(|line| line.trim().is_empty() || indentation(line) > depth).map(str::len).sum::<usize>()
    }

    /// Blanks a single line's value, which keeps its key; failing that, all of `lines`. Returns whether anything changed.
    fn blank(&mut self, lines: Range<usize>) -> bool {
        let is_one_line = !self.text[lines.clone()].contains('\n');
        let value = if is_one_line { errors::value_on(&self.text, lines.clone()) } else { None };
        self.has_lost_keys |= value.is_none();
        let range = value.unwrap_or(lines);
        let was_text = !self.text[range.clone()].trim_matches(' ').is_empty();
        self.text.to_mut().replace_range(range.clone(), &" ".repeat(range.len()));
        self.blanked.push(range);
        was_text
    }

    fn absolute(&self, range: Range<usize>) -> Range<usize> {
        self.base + range.start..self.base + range.end
    }

    fn span(&self, range: Range<usize>) -> Span {
        self.document.span(self.absolute(range))
    }

    fn error(&self, range: Range<usize>, problem: impl Into<Problem>) -> SyntaxError {
        SyntaxError::new(self.document, self.absolute(range), problem)
    }
}
