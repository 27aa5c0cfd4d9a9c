//! Reads the suppression comments of a file.

use std::ops::Range;

use promptls_schemas::{Body, FileKind, Syntax};

use super::faults::CommentFault;
use super::strings::Strings;
use crate::document::{line_around, next_line};
use crate::rules::{self, Rule};
use crate::syntax::code_ranges::CodeRanges;
use crate::syntax::frontmatter::Fences;
use crate::syntax::{self, Style, Text};
use crate::{Document, Fault, Span, limits};

#[derive(Default)]
pub struct Comments {
    pub directives: Vec<Directive>,
    /// Of the comments that are not well formed.
    pub faults: Vec<Fault>,
}

pub struct Directive {
    /// What it covers, or none for the whole file.
    pub lines: Option<Range<usize>>,
    pub names: Vec<Name>,
    /// From its `#` or `{#` to the end of the comment.
    comment: Range<usize>,
    /// Between its brackets.
    list: Range<usize>,
}

pub struct Name {
    pub rule: &'static Rule,
    pub span: Span,
}

pub fn of<'a>(document: &'a Document, kind: &'static FileKind) -> &'a Comments {
    document.cached_by(kind, read)
}

fn read(document: &Document, kind: &'static FileKind) -> Comments {
    let (text, parsed) = (document.text.as_str(), syntax::parse(document, kind.syntax));
    let strings = Strings::of(document, kind.syntax);
    let keys = match (kind.syntax, parsed.fences) {
        (Syntax::Toml | Syntax::Yaml(_), _) => 0..text.len(),
        (_, Fences::Closed { open, close }) => open.end()..close.start(),
        _ => 0..0,
    };
    let code = CodeRanges::of(text);
    let mut comments = Comments::default();
    for (at, word) in text.match_indices("promptls").take(limits::FINDINGS_PER_FILE) {
        let Some(rest) = text[at + word.len()..].trim_start_matches(' ').strip_prefix([':', '：']) else { continue };
        let before = text[..at].trim_end_matches([' ', '\t']);
        let start = text.len() - rest.trim_start_matches(' ').len();
        if keys.contains(&at) {
            let is_read = comments.directives.last().is_some_and(|last| at < last.comment.end);
            if before.ends_with('#') && !is_read && !strings.holds(at) {
                let line = line_around(text, at);
                comments.add(document, strings, before.len() - 1..line.end, start..line.end.max(start));
            }
        } else if kind.body == Body::Jinja {
            let Some(opened) = before.trim_end_matches(['-', '+']).strip_suffix("{#") else { continue };
            let Some(length) = text[start..next_line(text, start)].find("#}") else { continue };
            comments.add(document, strings, opened.len()..start + length + 2, start..start + length);
        } else if before.ends_with("<!--") && text[start..].starts_with("ignore") && !code.contains(at) {
            comments.faults.push(CommentFault::InBody.at(document.span(at..start + "ignore".len())));
        }
    }
    comments
}

impl Comments {
    /// `order` is what follows `promptls:` in `comment`.
    fn add(&mut self, document: &Document, strings: &Strings, comment: Range<usize>, order: Range<usize>) {
        let text = document.text.as_str();
        let order = Text::verbatim(document, order, Style::Block);
        let is_letter = |letter: char| letter.is_ascii_alphabetic() || "-_".contains(letter);
        let (verb, rest) = order.split_at(order.len() - order.trim_start_matches(is_letter).len());
        let list = match rest.trim_start().strip_prefix('[').and_then(|inside| inside.split_once(']')) {
            Some((list, _)) if !list.trim().is_empty() && matches!(verb, "ignore" | "ignore-file") => {
                order.part_at(list)
            }
            _ => {
                // Any other word starts an ordinary comment about promptls.
                let is_meant = ["ignore", "disable", "allow"].iter().any(|known| verb.starts_with(known));
                if is_meant || rest.starts_with('[') {
                    self.faults.push(CommentFault::Malformed(order.clone()).at(order.trimmed().content_span()));
                }
                return;
            }
        };

        let mut names = Vec::new();
        for name in list.pieces(|character| matches!(character, ',' | '，')) {
            match rules::find(&name) {
                Some(rule) => names.push(Name { rule, span: name.span }),
                None => self.faults.push(CommentFault::UnknownRule(name.clone()).at(name.span)),
            }
        }
        let lines = (verb == "ignore").then(|| strings.statement(text, subject(text, &comment)));
        self.directives.push(Directive { lines, names, comment, list: list.span.range() });
    }
}

impl Directive {
    /// What to delete to take `name` out: the name and a comma, or the whole comment if it has no other.
    pub fn removal(&self, text: &str, name: &Name) -> Range<usize> {
        const GAP: [char; 3] = [' ', ',', '，'];
        let before = text[self.list.start..name.span.start()].trim_end_matches(GAP);
        let after = text[name.span.end()..self.list.end].trim_start_matches(GAP);
        match (before, after) {
            ("", "") if stands_alone(text, &self.comment) => {
                let start = text[..self.comment.start].trim_end_matches([' ', '\t']).len();
                start..next_line(text, self.comment.end)
            }
            // Jinja drops the line end after a comment, and the spaces before it are the prompt's.
            ("", "") if text[self.comment.start..].starts_with('{') => self.comment.clone(),
            ("", "") => text[..self.comment.start].trim_end_matches([' ', '\t']).len()..self.comment.end,
            (_, "") => self.list.start + before.len()..name.span.end(),
            _ => name.span.start()..self.list.end - after.len(),
        }
    }
}

/// An offset in the line that a comment is about: its own, or else the next that is not a comment.
fn subject(text: &str, comment: &Range<usize>) -> usize {
    if !stands_alone(text, comment) {
        return comment.start;
    }
    let opener = if text[comment.start..].starts_with('{') { "{#" } else { "#" };
    let below = next_line(text, comment.end);
    let comments =
        text[below..].split_inclusive('\n').take(50).take_while(|line| line.trim_start().starts_with(opener));
    below + comments.map(str::len).sum::<usize>()
}

fn stands_alone(text: &str, comment: &Range<usize>) -> bool {
    let line = line_around(text, comment.start);
    text[line.start..comment.start].trim_start_matches('\u{feff}').trim().is_empty()
        && text[comment.end..line.end.max(comment.end)].trim().is_empty()
}
