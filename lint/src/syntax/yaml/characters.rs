//! Characters that the hosts' libraries refuse and our parser does not.

use std::ops::Range;

use promptls_schemas::YamlDialect::{JsYaml, PyYaml};

use super::Source;
use crate::syntax::SyntaxError;
use crate::syntax::errors::{Certainty, YamlProblem};

/// `literal` are the scalars, in order, in which the dialect allows more.
pub fn check(source: &Source, literal: &[Range<usize>]) -> Vec<SyntaxError> {
    let is_literal = |at: usize| {
        literal.get(literal.partition_point(|range| range.end <= at)).is_some_and(|range| range.start <= at)
    };
    let error = |at: usize, problem: YamlProblem, text: &str| {
        let error = source.error(at..at + 1, problem);
        let span = error.span;
        error.repaired(span, text, Certainty::Guess)
    };
    let mut errors = Vec::new();
    if let Some(at) = control_character(source, is_literal) {
        errors.push(error(at, YamlProblem::ControlCharacter, ""));
    }
    if source.dialect == PyYaml
        && let Some(at) = stray_tab(&source.text, is_literal)
    {
        errors.push(error(at, YamlProblem::StrayTab, " "));
    }
    errors
}

fn control_character(source: &Source, is_literal: impl Fn(usize) -> bool) -> Option<usize> {
    let text = &source.text;
    let is_refused = |&(at, character): &(usize, char)| match character {
        '\t' | '\n' | '\r' | '\u{85}' => false,
        // js-yaml does not look at comments, and allows all but the lowest in quotes.
        _ if character != '\0' && source.dialect == JsYaml => {
            let line = &text[text.floor_char_boundary(at.saturating_sub(200))..text.floor_char_boundary(at)];
            !(is_literal(at) && character > ' ' || line.rsplit('\n').next().is_some_and(|line| line.contains('#')))
        }
        _ => true,
    };
    let written = &source.document.text[source.absolute(0..text.len())];
    written.char_indices().filter(|(_, character)| character.is_control()).find(is_refused).map(|(at, _)| at)
}

/// The first tab outside quotes, block scalars and comments.
fn stray_tab(text: &str, is_literal: impl Fn(usize) -> bool) -> Option<usize> {
    text.split_inclusive('\n').filter(|line| line.contains('\t')).find_map(|line| {
        let start = line.as_ptr() as usize - text.as_ptr() as usize;
        let (at, first) = line.match_indices(['\t', '#']).find(|(at, _)| !is_literal(start + at))?;
        (first == "\t").then_some(start + at)
    })
}
