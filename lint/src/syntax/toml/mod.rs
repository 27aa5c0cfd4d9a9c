//! TOML 1.1, one statement at a time, so that a broken statement leaves the others whole.

mod errors;
mod punctuation;
mod statement;
mod tables;
#[cfg(test)]
mod tests;

use toml_parser::lexer::{Lexer, Token, TokenKind};
use toml_parser::{ParseError, Source};

use self::statement::Reader;
use self::tables::{Statement, Tables};
use super::errors::{Certainty, Limit, Problem};
use super::{Node, Parsed, SyntaxError};
use crate::document::{line_around, next_line};
use crate::{Document, limits};

pub(super) fn parse(document: &Document) -> Parsed {
    let parsed = parse_with(document, false);
    let has_long_string = || document.text.contains("\"\"\"") || document.text.contains("'''");
    if !parsed.errors.is_empty() && has_long_string() { parse_with(document, true) } else { parsed }
}

fn parse_with(document: &Document, is_known_invalid: bool) -> Parsed {
    let (tables, reader) = (Tables::new(document), Reader::new(document));
    let mut parser =
        Parser { document, tables, reader, errors: Vec::new(), is_known_invalid, in_debris: false, reparsed: 0 };
    let mut resume = Some(0);
    while let Some(start) = resume {
        resume = parser.read_from(start);
    }
    doubt_repairs_below_open_string(&mut parser.errors);
    Parsed { errors: parser.errors, ..Parsed::of(document, Node::Table(parser.tables.finish())) }
}

/// The lines below a string that is never closed may be its prose, whose punctuation is no slip.
fn doubt_repairs_below_open_string(errors: &mut [SyntaxError]) {
    let is_open = |error: &SyntaxError| match error.problem {
        Problem::UnclosedString { .. } | Problem::UnclosedLongString { .. } => true,
        Problem::FullWidth { .. } => error.repair.as_ref().is_none_or(|repair| repair.certainty != Certainty::Safe),
        _ => false,
    };
    let Some(first) = errors.iter().position(is_open) else { return };
    for repair in errors[first..].iter_mut().filter_map(|error| error.repair.as_mut()) {
        repair.certainty = Certainty::Guess;
    }
}

struct Parser<'a> {
    document: &'a Document,
    tables: Tables<'a>,
    reader: Reader<'a>,
    errors: Vec<SyntaxError>,
    /// A multi-line string that lacks its end can borrow the start of the next one, and is then valid in itself.
    /// Only in a file that has some error is it safe to suspect that.
    is_known_invalid: bool,
    /// The lines at hand belong to a value that never closed, and their errors would only repeat that.
    in_debris: bool,
    reparsed: usize,
}

/// The tokens of one statement. Their spans start at `base`.
struct Tokens {
    all: Vec<Token>,
    base: usize,
    /// Every bracket that opens also closes.
    balanced: bool,
}

impl Parser<'_> {
    /// Reads statements until the end, or until one swallowed the lines after it: then returns where to go on.
    fn read_from(&mut self, base: usize) -> Option<usize> {
        let mut lexer = Source::new(&self.document.text[base..]).lex();
        let mut tokens = Tokens { all: Vec::new(), base, balanced: true };
        while tokens.read_next(&mut lexer) {
            let (statement, mut error) = self.reader.read(&tokens.all, base);
            if let Some((limit, most)) = self.passed_limit(&tokens) {
                self.errors.push(SyntaxError::limit(self.document, tokens.range().start, limit, most));
                self.tables.lose_the_rest();
                return None;
            }
            if error.is_none() && self.is_known_invalid && errors::unclosed_string(self.document, &tokens).is_some() {
                error = Some(ParseError::new("unclosed string"));
            }
            match error {
                None => self.accept(statement),
                Some(error) => {
                    if let Some(resume) = self.recover(&mut tokens, statement, &error) {
                        return Some(resume);
                    }
                }
            }
        }
        None
    }

    fn passed_limit(&self, tokens: &Tokens) -> Option<(Limit, usize)> {
        if self.reader.too_deep {
            Some((Limit::Nesting, limits::NESTING))
        } else if self.reader.values > limits::VALUES || tokens.all.len() >= Tokens::MOST {
            Some((Limit::Values, limits::VALUES))
        } else if self.errors.len() >= limits::SYNTAX_ERRORS || self.reparsed > limits::REPARSED_BYTES {
            Some((Limit::SyntaxErrors, self.errors.len().saturating_sub(1)))
        } else {
            None
        }
    }

    fn accept(&mut self, statement: Statement) {
        self.in_debris &= matches!(statement, Statement::Blank);
        if let Err(error) = self.tables.apply(&mut self.reader.keys, statement) {
            self.errors.push(*error);
        }
    }

    fn recover(&mut self, tokens: &mut Tokens, statement: Statement, error: &ParseError) -> Option<usize> {
        let text = self.document.text.as_str();
        let range = tokens.range();
        let second_line = next_line(text, range.start);
        let is_one_line = second_line >= range.end;
        let runaway = errors::runaway(self.document, tokens, error);
        if self.in_debris {
            self.reparsed += range.len();
            return (!is_one_line).then_some(second_line);
        }
        let described = runaway.clone().unwrap_or_else(|| errors::describe(self.document, tokens, error));
        let fault_start = described.span.start();
        let faulty_line = line_around(text, fault_start);
        self.errors.push(described);

        // A fault on one line of a long array spares the array's other lines.
        if runaway.is_none() && faulty_line.start >= second_line && faulty_line.end + 2 < range.end {
            let keys = std::mem::take(&mut self.reader.keys);
            tokens.all.retain(|token| !faulty_line.contains(&(tokens.base + token.span().start())));
            if let (Statement::Pair(value), None) = self.reader.read(&tokens.all, tokens.base) {
                self.tables.damage();
                self.accept(Statement::Pair(value));
                return None;
            }
            self.reader.keys = keys;
        }
        match statement {
            Statement::Header { .. } => self.tables.lose_header(),
            // The key still counts as defined, so that what refers to it draws no false error.
            Statement::Pair(_) if self.reader.keys.last().is_some_and(|key| key.span.end() <= fault_start) => {
                let lost = self.document.span(range.start..line_around(text, range.start).end.max(range.start));
                drop(self.tables.apply(&mut self.reader.keys, Statement::Pair(Node::Broken(lost))));
            }
            _ => self.tables.damage(),
        }
        self.in_debris = runaway.is_some();
        self.reparsed += if self.in_debris { range.len() } else { 0 };
        (self.in_debris && !is_one_line).then_some(second_line)
    }
}

impl Tokens {
    const MOST: usize = 4 * limits::VALUES;

    /// Takes the tokens up to a line end outside brackets. Returns whether there were any.
    fn read_next(&mut self, lexer: &mut Lexer) -> bool {
        self.all.clear();
        let (mut depth, mut in_value) = (0usize, false);
        for token in lexer.take(Tokens::MOST) {
            match token.kind() {
                TokenKind::Eof => break,
                TokenKind::Equals => in_value = true,
                TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket if in_value => depth += 1,
                TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => depth = depth.saturating_sub(1),
                _ => {}
            }
            self.all.push(token);
            if token.kind() == TokenKind::Newline && depth == 0 {
                break;
            }
        }
        self.balanced = depth == 0;
        !self.all.is_empty()
    }

    fn range(&self) -> std::ops::Range<usize> {
        let (first, last) = (self.all[0].span(), self.all[self.all.len() - 1].span());
        self.base + first.start()..self.base + last.end()
    }
}
