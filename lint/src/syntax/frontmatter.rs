//! A Markdown file's YAML block and body, split as the hosts split them.

use std::ops::Range;

use promptls_schemas::YamlDialect;

use super::{Node, Parsed, Style, SyntaxError, Table, Text, js_trim, yaml};
use crate::document::{line_around, next_line};
use crate::{Document, Finding, Span, rules};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fences {
    Absent,
    /// Line 1 opens a block and nothing closes it.
    Unclosed(Span),
    Closed {
        open: Span,
        close: Span,
    },
}

pub(super) fn parse(document: &Document, dialect: YamlDialect) -> Parsed {
    let text = document.text.as_str();
    // Python's `strip()` leaves a byte order mark in place.
    let trim = if dialect == YamlDialect::JsYaml { js_trim } else { str::trim };
    let trimmed = |range: Range<usize>| {
        let kept = trim(&text[range]);
        let start = kept.as_ptr() as usize - text.as_ptr() as usize;
        start..start + kept.len()
    };
    let fence_at =
        |start: usize| Some(trimmed(start..next_line(text, start))).filter(|line| &text[line.clone()] == "---");
    let body_from = |start: usize| Text::verbatim(document, trimmed(start..text.len()), Style::Block);

    let Some(open) = fence_at(0) else { return Parsed { body: body_from(0), ..Parsed::prose(document) } };
    let block_start = next_line(text, 0);
    let line_starts = std::iter::successors(Some(block_start), |&start| Some(next_line(text, start)));
    let Some(close) = line_starts.take_while(|&start| start < text.len()).find_map(fence_at) else {
        let mut parsed = Parsed { fences: Fences::Unclosed(document.span(open.clone())), ..Parsed::prose(document) };
        if dialect == YamlDialect::JsYaml {
            let error = SyntaxError::new(document, open.clone(), "The frontmatter is never closed");
            parsed.errors.push(error.advise("End it with a line of exactly `---`."));
            parsed.root = Node::Broken(document.span(open));
        }
        return parsed;
    };

    let block = trimmed(block_start..line_around(text, close.start).start);
    let mut parsed = yaml::parse(document, block.clone(), dialect);
    let (open, close) = (document.span(open), document.span(close));
    parsed.fences = Fences::Closed { open, close };
    parsed.body = body_from(next_line(text, close.start()));
    if parsed.root.is_null() && (dialect == YamlDialect::JsYaml || block.is_empty()) {
        parsed.root = Node::Table(Table::empty(open));
    }
    name_lost_indentation(document, block, &mut parsed);
    parsed.warnings.extend(early_close(document, close, &parsed.body));
    parsed
}

/// The hosts trim the block before they parse it, which takes the indentation of its first line only.
fn name_lost_indentation(document: &Document, block: Range<usize>, parsed: &mut Parsed) {
    let line = line_around(&document.text, block.start);
    if !parsed.errors.is_empty() && line.start < block.start && !parsed.errors[0].is_limit {
        let error = SyntaxError::new(document, line.start..block.start, "The frontmatter's first key is indented");
        let advice = "The block is trimmed before it is parsed, which misaligns the keys. Start them at column 1.";
        parsed.errors = vec![error.advise(advice)];
    }
}

/// An indented `---` meant as a rule inside a block scalar, with the real closing fence further down.
fn early_close(document: &Document, close: Span, body: &str) -> Option<Finding> {
    let is_indented = line_around(&document.text, close.start()).start < close.start();
    let message = "This indented `---` closes the frontmatter, so the lines below it become prompt text. \
                   For a rule inside a value, write `***`.";
    (is_indented && body.lines().any(|line| line.trim_end() == "---"))
        .then(|| Finding::new(&rules::TRUNCATED_VALUE, close, message))
}

/// Why a file has no frontmatter although its author wrote some: a sentence after a space, or nothing.
pub fn absence_note(document: &Document) -> &'static str {
    let text = document.text.as_str();
    let first = js_trim(text.lines().next().unwrap_or_default());
    match first {
        "---" if document.bom_len() > 0 => {
            " A byte order mark hides the opening `---`; save the file as UTF-8 without one."
        }
        "+++" => " TOML frontmatter is not read; write YAML between `---` lines.",
        _ if first.starts_with("---\r") => " Its lines end with a carriage return alone; save it with LF or CRLF.",
        _ if first.starts_with("--") || first.starts_with(['—', '－']) => " The opening line must be exactly `---`.",
        _ if text.lines().take(40).filter(|line| line.trim() == "---").count() >= 2
            && (first.is_empty() || first.starts_with("<!--")) =>
        {
            " The opening `---` must be the very first line; remove what stands above it."
        }
        _ => "",
    }
}
