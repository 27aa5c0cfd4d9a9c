//! One header or key-value pair, from the events of `toml_parser`.

use std::borrow::Cow;
use std::ops::Range;

use toml_parser::decoder::{Encoding, ScalarKind};
use toml_parser::lexer::Token;
use toml_parser::parser::{EventReceiver, ValidateWhitespace, parse_document};
use toml_parser::{ErrorSink, ParseError, Raw, Source, Span};

use super::tables::{Statement, Tables};
use crate::syntax::{Node, Style, Table, Text};
use crate::{Document, limits, phrase};

/// Marks the one error that is the hosts' and not TOML's.
pub const OUT_OF_RANGE: &str = "out of range";

pub struct Reader<'a> {
    document: &'a Document,
    base: usize,
    statement: Statement,
    /// The dotted key being read, and at last the statement's own.
    pub keys: Vec<Text>,
    open: Vec<Open<'a>>,
    pub values: usize,
    pub too_deep: bool,
}

/// An array or inline table being read, with the key that it will belong to.
struct Open<'a> {
    start: usize,
    keys: Vec<Text>,
    items: Vec<Node>,
    table: Option<Tables<'a>>,
}

impl<'a> Reader<'a> {
    pub fn new(document: &'a Document) -> Reader<'a> {
        Reader {
            document,
            base: 0,
            statement: Statement::Blank,
            keys: Vec::new(),
            open: Vec::new(),
            values: 0,
            too_deep: false,
        }
    }

    /// The statement, as far as it could be read, and its first fault. Spans in `tokens` start at `base`.
    pub fn read(&mut self, tokens: &[Token], base: usize) -> (Statement, Option<ParseError>) {
        self.base = base;
        self.keys.clear();
        let mut error = None;
        let source = Source::new(&self.document.text[base..]);
        parse_document(tokens, &mut ValidateWhitespace::new(self, source), &mut error);
        if let Some(outermost) = self.open.drain(..).next() {
            self.keys = outermost.keys;
        }
        if matches!(self.statement, Statement::Blank) {
            self.refuse_lone_key(&mut error);
        }
        (std::mem::replace(&mut self.statement, Statement::Blank), error)
    }

    /// The parser lets a key with no `=` pass, for the sake of recovery.
    fn refuse_lone_key(&self, error: &mut dyn ErrorSink) {
        if let Some(key) = self.keys.last() {
            error.report_error(
                ParseError::new(phrase!("this key has no `=` and value")).with_unexpected(self.relative(key.span)),
            );
        }
    }

    fn relative(&self, span: crate::Span) -> Span {
        Span::new_unchecked(span.start() - self.base, span.end() - self.base)
    }

    fn range(&self, span: Span) -> Range<usize> {
        self.base + span.start()..self.base + span.end()
    }

    fn raw(&self, span: Span, encoding: Option<Encoding>) -> Raw<'a> {
        Raw::new_unchecked(&self.document.text[self.range(span)], encoding, span)
    }

    fn text(&self, span: Span, encoding: Option<Encoding>, value: &str) -> Text {
        let (quotes, style) = match encoding {
            None => (0, Style::BareKey),
            Some(Encoding::BasicString) => (1, Style::Double),
            Some(Encoding::LiteralString) => (1, Style::Single),
            Some(Encoding::MlBasicString) => (3, Style::Double),
            Some(Encoding::MlLiteralString) => (3, Style::Single),
        };
        let (range, text) = (self.range(span), &self.document.text);
        // A string that is not closed has no quotes to leave out at its end.
        let end = text.floor_char_boundary(range.end.saturating_sub(quotes));
        let start = (range.start + quotes).min(range.end);
        Text::decoded(self.document, range, start..end.max(start), value, style)
    }

    fn value(&mut self, value: Node, error: &mut dyn ErrorSink) {
        self.values += 1;
        match self.open.last_mut() {
            None => self.statement = Statement::Pair(value),
            Some(Open { table: Some(table), .. }) => {
                if let Err(clash) = table.apply(&mut self.keys, Statement::Pair(value)) {
                    let span = self.relative(clash.span);
                    error.report_error(ParseError::new(phrase!("a key is defined twice")).with_unexpected(span));
                }
                self.keys.clear();
            }
            Some(Open { items, .. }) => items.push(value),
        }
    }

    fn begin(&mut self, span: Span, table: Option<Tables<'a>>) -> bool {
        let keys = std::mem::take(&mut self.keys);
        self.open.push(Open { start: self.range(span).start, keys, items: Vec::new(), table });
        self.too_deep |= self.open.len() > limits::NESTING;
        !self.too_deep
    }

    fn end(&mut self, span: Span, error: &mut dyn ErrorSink) {
        let Some(open) = self.open.pop() else { return };
        self.refuse_lone_key(error);
        let span = self.document.span(open.start..self.range(span).end);
        self.keys = open.keys;
        let value = match open.table {
            Some(table) => Node::Table(Table { span, ..table.finish() }),
            None => Node::List(span, open.items.into()),
        };
        self.value(value, error);
    }

    fn header(&mut self, bracket: Span, is_array: bool) {
        let bracket = self.document.span(self.range(bracket));
        let span = if let Statement::Header { span, .. } = self.statement { span.to(bracket) } else { bracket };
        self.statement = Statement::Header { span, is_array };
    }
}

impl EventReceiver for Reader<'_> {
    fn std_table_open(&mut self, span: Span, _: &mut dyn ErrorSink) {
        self.header(span, false);
    }

    fn std_table_close(&mut self, span: Span, _: &mut dyn ErrorSink) {
        self.header(span, false);
    }

    fn array_table_open(&mut self, span: Span, _: &mut dyn ErrorSink) {
        self.header(span, true);
    }

    fn array_table_close(&mut self, span: Span, _: &mut dyn ErrorSink) {
        self.header(span, true);
    }

    fn inline_table_open(&mut self, span: Span, _: &mut dyn ErrorSink) -> bool {
        self.begin(span, Some(Tables::inline(self.document)))
    }

    fn inline_table_close(&mut self, span: Span, error: &mut dyn ErrorSink) {
        self.end(span, error);
    }

    fn array_open(&mut self, span: Span, _: &mut dyn ErrorSink) -> bool {
        self.begin(span, None)
    }

    fn array_close(&mut self, span: Span, error: &mut dyn ErrorSink) {
        self.end(span, error);
    }

    fn simple_key(&mut self, span: Span, encoding: Option<Encoding>, error: &mut dyn ErrorSink) {
        let mut key = Cow::Borrowed("");
        self.raw(span, encoding).decode_key(&mut key, error);
        self.values += 1;
        self.too_deep |= self.keys.len() >= limits::NESTING;
        if !self.too_deep {
            self.keys.push(self.text(span, encoding, &key));
        }
    }

    fn key_val_sep(&mut self, span: Span, _: &mut dyn ErrorSink) {
        if self.open.is_empty() {
            self.statement = Statement::Pair(Node::Broken(self.document.span(self.range(span))));
        }
    }

    fn scalar(&mut self, span: Span, encoding: Option<Encoding>, error: &mut dyn ErrorSink) {
        let mut decoded = Cow::Borrowed("");
        let kind = self.raw(span, encoding).decode_scalar(&mut decoded, error);
        let place = self.document.span(self.range(span));
        let value = match kind {
            ScalarKind::String => Some(Node::Text(self.text(span, encoding, &decoded))),
            ScalarKind::Boolean(value) => Some(Node::Bool(place, value)),
            ScalarKind::DateTime => decoded.parse::<toml_datetime::Datetime>().ok().map(|_| Node::Date(place)),
            ScalarKind::Float => decoded.parse().ok().map(|value| Node::Float(place, value)),
            // The hosts' parser refuses an integer that JavaScript cannot hold.
            ScalarKind::Integer(radix) => i64::from_str_radix(&decoded, radix.value())
                .ok()
                .filter(|value| value.unsigned_abs() < 1 << 53)
                .map(|value| Node::Integer(place, value)),
        };
        if value.is_none() {
            error.report_error(ParseError::new(OUT_OF_RANGE).with_unexpected(span));
        }
        self.value(value.unwrap_or(Node::Broken(place)), error);
    }
}
