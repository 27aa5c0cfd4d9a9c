//! TOML that our parser takes and Kimi CLI's does not: a byte order mark, and the additions of TOML 1.1.

use std::ops::Range;

use promptls_schemas::kimi_cli::config::CONFIG;
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use crate::locale::translate;
use crate::syntax::{self, Node};
use crate::wording::code;
use crate::{Cause, Document, Edit, Fault, Fix, Span, Wording, Workspace, rules, say};

#[derive(Debug)]
enum Newer {
    ByteOrderMark,
    /// An inline table whose own line breaks lie at these places.
    InlineTableOnLines(Vec<Span>),
    TrailingComma,
    Escape,
    /// A time whose minutes end at this offset.
    NoSeconds(usize),
}

pub fn check(document: &Document) -> Vec<Fault> {
    let mut found = Vec::new();
    if document.bom_len() > 0 {
        found.push((document.first_line(), Newer::ByteOrderMark));
    }
    let parsed = syntax::parse(document, CONFIG.syntax);
    // After a syntax error, brackets and quotes no longer pair up.
    if parsed.errors.is_empty() && syntax::is_text(document) {
        in_tokens(document, &mut found);
        in_times(document, &parsed.root, &mut found);
    }
    found.into_iter().map(|(span, cause)| Fault::new(&rules::SYNTAX_ERROR, span, cause)).collect()
}

/// A `[` or `{` that is still open.
struct Bracket {
    span: Span,
    is_table: bool,
    line_breaks: Vec<Span>,
}

fn in_tokens(document: &Document, found: &mut Vec<(Span, Newer)>) {
    let mut open: Vec<Bracket> = Vec::new();
    let mut last_comma = None;
    for token in Source::new(&document.text).lex() {
        let span = document.span(token.span().start()..token.span().end());
        match token.kind() {
            TokenKind::Whitespace | TokenKind::Comment => continue,
            TokenKind::Newline => {
                if let Some(table) = open.last_mut().filter(|bracket| bracket.is_table) {
                    table.line_breaks.push(span);
                }
                continue;
            }
            kind @ (TokenKind::LeftCurlyBracket | TokenKind::LeftSquareBracket) => {
                open.push(Bracket { span, is_table: kind == TokenKind::LeftCurlyBracket, line_breaks: Vec::new() });
            }
            TokenKind::RightCurlyBracket | TokenKind::RightSquareBracket => {
                if let Some(table) = open.pop().filter(|bracket| bracket.is_table) {
                    found.extend(last_comma.map(|comma| (comma, Newer::TrailingComma)));
                    if !table.line_breaks.is_empty() {
                        found.push((table.span, Newer::InlineTableOnLines(table.line_breaks)));
                    }
                }
            }
            TokenKind::BasicString | TokenKind::MlBasicString => {
                let escapes = newer_escapes(document.slice(span));
                let place = |range: Range<usize>| document.span(span.start() + range.start..span.start() + range.end);
                found.extend(escapes.into_iter().map(|range| (place(range), Newer::Escape)));
            }
            _ => {}
        }
        last_comma = if token.kind() == TokenKind::Comma { Some(span) } else { None };
    }
}

fn newer_escapes(string: &str) -> Vec<Range<usize>> {
    let mut escapes = Vec::new();
    let mut bytes = string.bytes().enumerate();
    while let Some((at, _)) = bytes.find(|(_, byte)| *byte == b'\\') {
        match bytes.next() {
            Some((_, b'e')) => escapes.push(at..at + 2),
            Some((_, b'x')) => escapes.push(at..at + 4),
            _ => {}
        }
    }
    escapes
}

fn in_times(document: &Document, node: &Node, found: &mut Vec<(Span, Newer)>) {
    match node {
        Node::Date(span) => {
            let written = document.slice(*span);
            if let Some(minutes_end) = written.find(':').map(|colon| colon + 3)
                && written.as_bytes().get(minutes_end) != Some(&b':')
            {
                found.push((*span, Newer::NoSeconds(span.start() + minutes_end)));
            }
        }
        Node::List(_, items) => items.iter().for_each(|item| in_times(document, item, found)),
        Node::Table(table) => table.entries.iter().for_each(|entry| in_times(document, &entry.value, found)),
        _ => {}
    }
}

impl Cause for Newer {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let (document, outcome) = (workspace.document(span.file), translate(CONFIG.refusal));
        match self {
            Newer::ByteOrderMark => Wording::new(say!(
                "This file starts with a byte order mark, so {outcome}. Save it as UTF-8 without one.",
                outcome
            ))
            .fix(Fix::safe(say!("Remove the byte order mark"), document.span(0..document.bom_len()), "")),
            Newer::InlineTableOnLines(line_breaks) => Wording::new(say!(
                "In TOML 1.0 an inline table cannot span lines, so {outcome}. Put it on one line, or under a header.",
                outcome
            ))
            .fix(on_one_line(&document, span, line_breaks)),
            Newer::TrailingComma => Wording::new(say!(
                "In TOML 1.0 an inline table cannot end in a comma, so {outcome}. Remove it.",
                outcome
            ))
            .fix(Fix::safe(say!("Remove the comma"), span, "")),
            Newer::Escape => {
                let written = document.slice(span);
                let unicode = format!("\\u00{}", written.strip_prefix("\\x").unwrap_or("1B"));
                let text = code(&unicode);
                Wording::new(say!("TOML 1.0 has no escape {escape}, so {outcome}.", escape = code(written), outcome))
                    .and(say!("Write {text}, or double the backslash if it is meant as one.", text))
                    .fix(Fix::guess(say!("Write {text}", text), span, unicode))
                    .fix(Fix::guess(say!("Double the backslash"), span.before(), "\\"))
            }
            Newer::NoSeconds(end) => {
                Wording::new(say!("In TOML 1.0 a time needs its seconds, so {outcome}. Add `:00`.", outcome))
                    .fix(Fix::safe(say!("Add the seconds"), document.span(*end..*end), ":00"))
            }
        }
    }
}

/// A comment would swallow what follows it on the joined line.
fn on_one_line(document: &Document, brace: Span, line_breaks: &[Span]) -> Option<Fix> {
    if document.slice(brace.to(*line_breaks.last()?)).contains('#') {
        return None;
    }
    let with_indentation = |line_break: &Span| {
        let rest = &document.text[line_break.end()..];
        let end = document.text.len() - rest.trim_start_matches([' ', '\t']).len();
        Edit { span: document.span(line_break.start()..end), text: " ".to_owned() }
    };
    Some(
        syntax::edit::guess(say!("Put it on one line"), line_breaks.iter().map(with_indentation).collect())
            .safe_if(true),
    )
}
