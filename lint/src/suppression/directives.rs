//! Reads the suppression comments of a file.

use std::ops::Range;

use promptls_schemas::{Body, FileKind, Syntax};

use super::Strings;
use crate::document::{line_around, next_line};
use crate::rules::{self, Rule};
use crate::syntax::frontmatter::Fences;
use crate::syntax::{self, Style, Text};
use crate::wording::{code, full_width_note, nearest, suggestion};
use crate::{Document, Finding, Span, limits};

#[derive(Default)]
pub struct Found {
    pub directives: Vec<Directive>,
    /// About the comments that are not well formed.
    pub findings: Vec<Finding>,
}

pub struct Directive {
    /// What it covers, or none for the whole file.
    pub lines: Option<Range<usize>>,
    names: Vec<Name>,
    /// From its `#` or `{#` to the end of the comment.
    comment: Range<usize>,
    /// Between its brackets.
    list: Range<usize>,
}

pub struct Name {
    pub rule: &'static Rule,
    pub span: Span,
}

pub fn of<'a>(document: &'a Document, kind: &FileKind) -> &'a Found {
    document.memo(|| read(document, kind))
}

fn read(document: &Document, kind: &FileKind) -> Found {
    let (text, parsed) = (document.text.as_str(), syntax::parse(document, kind.syntax));
    let strings = Strings::of(&parsed.root);
    let keys = match (kind.syntax, parsed.fences) {
        (Syntax::Toml | Syntax::Yaml(_), _) => 0..text.len(),
        (_, Fences::Closed { open, close }) => open.end()..close.start(),
        _ => 0..0,
    };
    let mut found = Found::default();
    for (at, word) in text.match_indices("promptls").take(limits::FINDINGS_PER_FILE) {
        let Some(rest) = text[at + word.len()..].trim_start_matches(' ').strip_prefix([':', '：']) else { continue };
        let before = text[..at].trim_end_matches([' ', '\t']);
        let start = text.len() - rest.trim_start_matches(' ').len();
        if keys.contains(&at) {
            let is_read = found.directives.last().is_some_and(|last| at < last.comment.end);
            if before.ends_with('#') && !is_read && !strings.holds(at) {
                let line = line_around(text, at);
                found.add(document, &strings, before.len() - 1..line.end, start..line.end.max(start));
            }
        } else if kind.body == Body::Jinja {
            let Some(opened) = before.trim_end_matches(['-', '+']).strip_suffix("{#") else { continue };
            let Some(length) = text[start..next_line(text, start)].find("#}") else { continue };
            found.add(document, &strings, opened.len()..start + length + 2, start..start + length);
        } else if before.ends_with("<!--") && text[start..].starts_with("ignore") && !is_in_code(text, at) {
            let message = "A comment in the body is sent to the model, so it suppresses nothing. Write \
                           `# promptls: ignore-file[rule]` in the frontmatter, or set the rule in `promptls.toml`.";
            found.findings.push(Finding::new(&rules::INVALID_SUPPRESSION, document.span(at..start + 6), message));
        }
    }
    found
}

impl Found {
    /// `order` is what follows `promptls:` in `comment`.
    fn add(&mut self, document: &Document, strings: &Strings, comment: Range<usize>, order: Range<usize>) {
        let text = document.text.as_str();
        let order = Text::verbatim(document, order, Style::Block);
        let verb = &order[..order
            .find(|letter: char| !letter.is_ascii_alphabetic() && !"-_".contains(letter))
            .unwrap_or(order.len())];
        let list = order[verb.len()..].trim_start().strip_prefix('[').and_then(|rest| Some(rest.split_once(']')?.0));
        let list = list.filter(|list| !list.trim().is_empty() && matches!(verb, "ignore" | "ignore-file"));
        let Some(list) = list.map(|list| order.part_at(list)) else {
            // Any other word starts an ordinary comment about promptls.
            let is_meant = ["ignore", "disable", "allow"].iter().any(|known| verb.starts_with(known));
            if is_meant || order[verb.len()..].starts_with('[') {
                let advice = "Write `promptls: ignore[rule]` or `promptls: ignore-file[rule]`.";
                let message = format!("This comment suppresses nothing. {advice}{}", full_width_note(&order));
                self.findings.push(Finding::new(&rules::INVALID_SUPPRESSION, order.trimmed().content_span(), message));
            }
            return;
        };

        let mut names = Vec::new();
        for name in list.pieces(|character| matches!(character, ',' | '，')) {
            let Some(rule) = rules::find(&name) else {
                let near = nearest(&name, rules::ALL.iter().map(|rule| rule.name));
                let advice = suggestion(near, "`promptls rule` lists the rules.");
                let message = format!("{} is not a rule, so it suppresses nothing.{advice}", code(&name));
                self.findings
                    .push(Finding::new(&rules::INVALID_SUPPRESSION, name.span, message).fix(name.correct(near)));
                continue;
            };
            names.push(Name { rule, span: name.span });
        }
        let lines = (verb == "ignore").then(|| strings.statement(text, subject(text, &comment)));
        self.directives.push(Directive { lines, names, comment, list: list.span.range() });
    }
}

impl Directive {
    pub fn names(&self) -> &[Name] {
        &self.names
    }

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

/// Whether `at` lies in a Markdown code span or block, where a comment is a sample.
fn is_in_code(text: &str, at: usize) -> bool {
    // Further back than this, a prompt that long is given the benefit of the doubt.
    at > 1 << 18 || memchr::memchr_iter(b'`', &text.as_bytes()[..at]).count() % 2 == 1
}
