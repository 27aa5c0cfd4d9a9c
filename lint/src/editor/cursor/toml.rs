//! The key path at each token of a TOML file.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;
use toml_parser::lexer::{Token, TokenKind};
use toml_parser::{Raw, Source};

use super::{Bracket, Cursor, Role};
use crate::Document;
use crate::mention::Step;
use crate::syntax::{Style, Text};

pub(super) fn cursor(document: &Document, offset: usize) -> Option<Cursor> {
    let mut trail = Trail::new(document);
    for token in Source::new(&document.text).lex() {
        let range = range(token);
        let is_word = token.kind() == TokenKind::Atom || token.kind().encoding().is_some();
        if is_word && range.start <= offset && offset <= range.end {
            let written = document.text[range.clone()].trim_end_matches('\r');
            let is_long = matches!(token.kind(), TokenKind::MlBasicString | TokenKind::MlLiteralString);
            let is_closed = token.kind() != TokenKind::Atom && written.len() > 1 && written.ends_with(&written[..1]);
            if is_closed && offset == range.end {
                return None;
            }
            let role = trail.role?;
            let role = if is_long { Role::LongValue } else { role };
            return Some(Cursor {
                role,
                path: trail.path,
                token: range.start..offset.max(range.start + written.len()),
            });
        }
        if range.start >= offset {
            break;
        }
        if token.kind() == TokenKind::Comment && offset <= range.end {
            return None;
        }
        trail.step(token);
    }
    Some(Cursor { role: trail.role?, path: trail.path, token: offset..offset })
}

/// Visits the path to each key that names a table: those in a header, and those before a dot.
pub fn table_names(document: &Document, mut visit: impl FnMut(&[Step])) {
    let mut trail = Trail::new(document);
    for token in Source::new(&document.text).lex() {
        let ends_a_name = matches!(
            (trail.role, token.kind()),
            (Some(Role::Key | Role::Header), TokenKind::Dot) | (Some(Role::Header), TokenKind::RightSquareBracket)
        );
        if ends_a_name {
            visit(&trail.path);
        }
        trail.step(token);
    }
}

struct Trail<'a> {
    document: &'a Document,
    path: Vec<Step>,
    /// What may come next. After a whole value, nothing may.
    role: Option<Role>,
    header_len: usize,
    is_array_header: bool,
    open: Vec<Bracket>,
    /// The last index of each array of tables.
    arrays: FxHashMap<String, usize>,
}

impl<'a> Trail<'a> {
    fn new(document: &'a Document) -> Trail<'a> {
        Trail {
            document,
            path: Vec::new(),
            role: Some(Role::Key),
            header_len: 0,
            is_array_header: false,
            open: Vec::new(),
            arrays: FxHashMap::default(),
        }
    }

    fn step(&mut self, token: Token) {
        use Role::{Header, Key, Value};
        let starts_line = || self.document.text[..token.span().start()].ends_with('\n');
        self.role = match (token.kind(), self.role) {
            (TokenKind::Newline, role) if self.open.is_empty() => {
                if role == Some(Header) {
                    self.close_header();
                }
                self.path.truncate(self.header_len);
                Some(Key)
            }
            (TokenKind::LeftSquareBracket, Some(Header)) => {
                self.is_array_header = true;
                Some(Header)
            }
            (TokenKind::LeftSquareBracket, Some(Value)) => self.enter(Bracket::new(self.path.len(), true)),
            (TokenKind::LeftCurlyBracket, Some(Value)) => self.enter(Bracket::new(self.path.len(), false)),
            // A header also ends a bracket that was left open.
            (TokenKind::LeftSquareBracket, role) if (role == Some(Key) && self.open.is_empty()) || starts_line() => {
                (self.header_len, self.is_array_header) = (0, false);
                self.path.clear();
                self.open.clear();
                Some(Header)
            }
            (TokenKind::RightSquareBracket, Some(Header)) => {
                self.close_header();
                None
            }
            (TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket, _) => {
                if let Some(bracket) = self.open.pop() {
                    self.path.truncate(bracket.depth);
                }
                None
            }
            (TokenKind::Comma, _) => self.open.last_mut().map(|bracket| {
                bracket.pass_comma();
                bracket.start_item(&mut self.path)
            }),
            (TokenKind::Equals, Some(Key)) => Some(Value),
            (TokenKind::Dot, Some(Header)) => {
                let index = if self.arrays.is_empty() { None } else { self.arrays.get(&self.dotted()) };
                self.path.extend(index.copied().map(Step::Index));
                Some(Header)
            }
            (kind, role) if kind != TokenKind::Atom && kind.encoding().is_none() => role,
            (_, Some(role @ (Key | Header))) => {
                self.path.push(Step::Key(self.key(token)));
                Some(role)
            }
            _ => None,
        }
    }

    fn enter(&mut self, bracket: Bracket) -> Option<Role> {
        Some(self.open.push_mut(bracket).start_item(&mut self.path))
    }

    fn close_header(&mut self) {
        if self.is_array_header {
            let index = self.arrays.entry(self.dotted()).and_modify(|index| *index += 1).or_default();
            self.path.push(Step::Index(*index));
        }
        self.header_len = self.path.len();
    }

    fn dotted(&self) -> String {
        let step = |step: &Step| match step {
            Step::Key(key) => format!("{:?}", &**key),
            Step::Index(index) => index.to_string(),
        };
        self.path.iter().map(step).collect()
    }

    fn key(&self, token: Token) -> Text {
        let (range, encoding) = (range(token), token.kind().encoding());
        let written = &self.document.text[range.clone()];
        if encoding.is_none() {
            return Text::verbatim(self.document, range, Style::BareKey);
        }
        let mut name = Cow::Borrowed("");
        Raw::new_unchecked(written, encoding, token.span()).decode_key(&mut name, &mut ());
        let style = if written.starts_with('"') { Style::Double } else { Style::Single };
        let content = range.start + 1..range.end - usize::from(written[1..].ends_with(&written[..1]));
        Text::decoded(self.document, range, content, &name, style)
    }
}

fn range(token: Token) -> Range<usize> {
    token.span().start()..token.span().end()
}
