//! A Markdown file's YAML block and body, split as the hosts split them.

use std::ops::Range;

use promptls_schemas::YamlDialect;

use super::errors::{Certainty, Repair, YamlProblem};
use super::warnings::Misreading;
use super::{Node, Parsed, Style, SyntaxError, Table, Text, js_trim, yaml};
use crate::document::{line_around, next_line};
use crate::{Document, Edit, Span, say};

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
            parsed.errors.push(unclosed(document, open.clone()));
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
    name_lost_indentation(document, block.clone(), &mut parsed);
    if dialect == YamlDialect::JsYaml {
        name_glued_fence(document, block, &mut parsed);
    }
    // An indented `---` is meant as a rule inside a block scalar if the real closing fence comes further down.
    let is_indented = line_around(text, close.start()).start < close.start();
    if is_indented && parsed.body.lines().any(|line| line.trim_end() == "---") {
        parsed.warnings.push(Misreading::EarlyClose.at(close));
    }
    parsed
}

/// The error for frontmatter that opens at `open` and never closes.
fn unclosed(document: &Document, open: Range<usize>) -> SyntaxError {
    let (text, start) = (document.text.as_str(), next_line(&document.text, open.start));
    if let Some(fence) = glued_fence(document, start..text.len()) {
        return glued_fence_error(document, fence);
    }
    let error = SyntaxError::new(document, open, YamlProblem::UnclosedFrontmatter);
    let is_yaml =
        |line: &&str| key_on(line).is_some() || line.starts_with([' ', '-']) && line.contains(char::is_alphanumeric);
    let end = start + text[start..].split_inclusive('\n').take_while(is_yaml).map(str::len).sum::<usize>();
    if end == start {
        return error;
    }
    let next = line_around(text, end);
    let is_mistyped_fence = next.start == end
        && !text[next.clone()].contains(char::is_alphanumeric)
        && text[next.clone()].starts_with(['-', '.', '—', '－']);
    if is_mistyped_fence {
        return error.repaired(document.span(next), "---", Certainty::Guess);
    }
    let fence = if text[..end].ends_with('\n') { "---\n" } else { "\n---\n" };
    error.repaired(document.span(end..end), fence, Certainty::Guess)
}

/// The key that a line starts with.
fn key_on(line: &str) -> Option<&str> {
    let (key, rest) = line.split_once(':')?;
    let is_name = key.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'));
    let is_key = is_name && key.starts_with(char::is_lowercase) && rest.chars().next().is_none_or(char::is_whitespace);
    is_key.then_some(key)
}

/// The hosts trim the block before they parse it, which takes the indentation of its first line only.
fn name_lost_indentation(document: &Document, block: Range<usize>, parsed: &mut Parsed) {
    let text = document.text.as_str();
    let margin = line_around(text, block.start).start..block.start;
    if margin.is_empty() || parsed.errors.first().is_none_or(|first| first.is_limit) {
        return;
    }
    let (mut edits, mut start) = (Vec::new(), margin.start);
    while start < block.end {
        if text[start..].starts_with(&text[margin.clone()]) {
            edits.push(Edit { span: document.span(start..start + margin.len()), text: String::new() });
        }
        start = next_line(text, start);
    }
    let repair = Some(Repair { edits, certainty: Certainty::Guess });
    parsed.errors = vec![SyntaxError { repair, ..SyntaxError::new(document, margin, YamlProblem::IndentedFirstKey) }];
}

/// A closing `---` at the end of the last value closes nothing, so each line of prose below it is an error.
fn name_glued_fence(document: &Document, block: Range<usize>, parsed: &mut Parsed) {
    let Some(last_error) = parsed.errors.last().map(|error| error.span.start()) else { return };
    let Some(fence) = glued_fence(document, block.start..last_error.max(block.start)) else { return };
    parsed.errors.retain(|error| error.span.start() < line_around(&document.text, fence.start()).start);
    parsed.errors.push(glued_fence_error(document, fence));
    // What follows the fence is prose, whatever keys it seems to have.
    if let Node::Table(table) = &mut parsed.root {
        table.entries = table.entries.iter().filter(|entry| entry.key.span < fence).cloned().collect();
        table.damaged = true;
    }
}

/// The first `---` that ends a key's line in `range`, with no blank line before it.
fn glued_fence(document: &Document, range: Range<usize>) -> Option<Span> {
    let mut start = range.start;
    while start < range.end {
        let line = document.text[line_around(&document.text, start)].trim_end();
        if line.is_empty() {
            return None;
        }
        if key_on(line).is_some() && line.ends_with("---") && !line.ends_with("----") {
            let end = line_around(&document.text, start).start + line.len();
            return Some(document.span(end - "---".len()..end));
        }
        start = next_line(&document.text, start);
    }
    None
}

fn glued_fence_error(document: &Document, fence: Span) -> SyntaxError {
    SyntaxError::new(document, fence.range(), YamlProblem::GluedFence).repaired(fence.before(), "\n", Certainty::Guess)
}

/// Why a file has no frontmatter although its author wrote some.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absence {
    ByteOrderMark,
    Toml,
    CarriageReturns,
    MistypedOpening,
    NotFirst,
    /// Keys and a closing `---`, with no opening one.
    NoOpening,
}

impl Absence {
    pub fn of(document: &Document) -> Option<Absence> {
        const LINES_SEARCHED: usize = 40;
        let text = document.text.as_str();
        let first = js_trim(text.lines().next().unwrap_or_default());
        let fences = text.lines().take(LINES_SEARCHED).filter(|line| line.trim() == "---").count();
        match first {
            "---" if document.bom_len() > 0 => Some(Absence::ByteOrderMark),
            "+++" => Some(Absence::Toml),
            _ if first.starts_with("---\r") => Some(Absence::CarriageReturns),
            _ if first.starts_with("--") || first.starts_with(['—', '－']) => Some(Absence::MistypedOpening),
            _ if fences >= 2 && (first.is_empty() || first.starts_with("<!--")) => Some(Absence::NotFirst),
            _ if fences >= 1 && key_on(first).is_some() => Some(Absence::NoOpening),
            _ => None,
        }
    }

    /// The cause and its remedy, as a whole sentence.
    pub fn advice(self) -> String {
        match self {
            Absence::ByteOrderMark => {
                say!("A byte order mark hides the opening `---`; save the file as UTF-8 without one.")
            }
            Absence::Toml => say!("TOML frontmatter is not read; write YAML between `---` lines."),
            Absence::CarriageReturns => say!("Its lines end with a carriage return alone; save it with LF or CRLF."),
            Absence::MistypedOpening => say!("The opening line must be exactly `---`."),
            Absence::NotFirst => say!("The opening `---` must be the very first line; remove what stands above it."),
            Absence::NoOpening => say!("Its keys lack their opening line; start the file with `---`."),
        }
    }
}
