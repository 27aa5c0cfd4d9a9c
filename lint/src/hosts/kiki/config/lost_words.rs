//! The words that a syntax error kept out of a configuration's tree.

use promptls_schemas::kiki::CONFIG;

use crate::document::line_around;
use crate::{Document, syntax};

const MOST_LINES: usize = 1000;
const MOST_WORDS_IN_A_LINE: usize = 100;

/// The words on each line with a syntax error and, below a broken header, on the lines up to the next header.
pub fn of(document: &Document) -> Vec<String> {
    let text = document.text.as_str();
    let is_header = |line: &str| line.trim_start().starts_with(['[', '【']);
    let mut lost = Vec::new();
    for error in &syntax::parse(document, CONFIG.syntax).errors {
        let mut lines = text[line_around(text, error.span.start()).start..].lines();
        let broken = lines.next().unwrap_or_default();
        lost.push(broken);
        if is_header(broken) {
            lost.extend(lines.take_while(|line| !is_header(line)).take(MOST_LINES));
        }
    }
    let ends_word = |character: char| !character.is_alphanumeric() && !"_-".contains(character);
    lost.into_iter().flat_map(|line| line.split(ends_word).take(MOST_WORDS_IN_A_LINE)).map(str::to_owned).collect()
}
