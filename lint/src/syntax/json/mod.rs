//! JSON as JavaScript's `JSON.parse` reads it. An error costs only the entry that it is in.

#[cfg(test)]
mod tests;
mod tokens;

use std::ops::Range;

use rustc_hash::FxHashMap;

use self::tokens::{Kind, Token};
use super::errors::{Certainty, JsonProblem, Limit, Problem};
use super::warnings::Misreading;
use super::{Entry, Node, Parsed, SyntaxError, Table};
use crate::{Document, Fault, limits};

pub(super) fn parse(document: &Document) -> Parsed {
    let (tokens, errors) = tokens::read(document);
    let is_cut = errors.iter().any(|error| error.is_limit);
    let mut parser =
        Parser { document, tokens: &tokens, next: 0, closers: Vec::new(), errors, warnings: Vec::new(), is_cut };
    let root = parser.value();
    if let Some(extra) = tokens.get(parser.next) {
        parser.report(extra.range.clone(), JsonProblem::AfterTheEnd);
    } else if root.is_none() {
        parser.report(document.first_line().range(), JsonProblem::Empty);
    }
    let mut root = root.unwrap_or(Node::Broken(document.span(0..0)));
    if let Node::Table(table) = &mut root {
        table.damaged |= parser.next < tokens.len();
    }
    parser.errors.sort_by_key(|error| error.span);
    Parsed { errors: parser.errors, warnings: parser.warnings, ..Parsed::of(document, root) }
}

struct Parser<'a> {
    document: &'a Document,
    tokens: &'a [Token],
    next: usize,
    /// The brackets that would close each open list and object, the innermost last.
    closers: Vec<char>,
    errors: Vec<SyntaxError>,
    warnings: Vec<Fault>,
    /// A limit ended the reading, so what is still open proves nothing.
    is_cut: bool,
}

impl Parser<'_> {
    /// Takes nothing and gives none unless a value starts here.
    fn value(&mut self) -> Option<Node> {
        match &self.tokens.get(self.next)?.kind {
            Kind::Scalar(node) => {
                self.next += 1;
                Some(node.clone())
            }
            Kind::Mark('{' | '[') if self.closers.len() >= limits::NESTING => {
                let at = self.tokens[self.next].range.start;
                self.errors.push(SyntaxError::limit(self.document, at, Limit::Nesting, limits::NESTING));
                (self.next, self.is_cut) = (self.tokens.len(), true);
                Some(Node::Broken(self.document.span(at..at)))
            }
            Kind::Mark('{') => Some(self.object()),
            Kind::Mark('[') => {
                let mut items = Vec::new();
                let (range, _) = self.members(']', |parser| items.extend(parser.value()));
                Some(Node::List(self.document.span(range), items.into()))
            }
            Kind::Mark(_) => None,
        }
    }

    fn object(&mut self) -> Node {
        let mut entries: Vec<Entry> = Vec::new();
        let mut positions = FxHashMap::default();
        let mut has_lost_keys = false;
        let (range, is_closed) = self.members('}', |parser| {
            let Some(entry) = parser.entry() else { return has_lost_keys = true };
            match *positions.entry(entry.key.value.clone()).or_insert(entries.len()) {
                position if position == entries.len() => entries.push(entry),
                position => {
                    let repeat =
                        Misreading::RepeatedKey { key: entry.key.to_string(), first: entries[position].key.span };
                    if parser.warnings.len() < limits::FINDINGS_PER_FILE {
                        parser.warnings.push(repeat.at(entry.key.span));
                    }
                    entries[position] = entry;
                }
            }
        });
        let damaged = has_lost_keys || !is_closed;
        Node::Table(Table { span: self.document.span(range), entries: entries.into(), damaged })
    }

    fn entry(&mut self) -> Option<Entry> {
        let key = self.value()?;
        let has_colon = self.mark(self.next) == Some(':');
        let mut value = None;
        if has_colon {
            self.next += 1;
            if !self.is_at_key() {
                value = self.value();
            }
        } else if !self.is_at_key() && self.is_on_line_of_last() {
            self.value();
        }
        let problem = match (&key, has_colon, &value) {
            (Node::Broken(_), ..) | (Node::Text(_), _, Some(_)) => None,
            (Node::Text(_), true, None) => Some(JsonProblem::MissingValue),
            (Node::Text(_), false, None) => Some(JsonProblem::MissingColon),
            _ => Some(JsonProblem::NotInDoubleQuotes),
        };
        if let Some(problem) = problem {
            self.report(key.span().range(), problem);
        }
        let Node::Text(key) = key else { return None };
        Some(Entry { value: value.unwrap_or(Node::Broken(key.span.after())), key })
    }

    /// Reads from an opening bracket to its `closer`. Returns the range of it all, and whether it was closed.
    fn members(&mut self, closer: char, mut member: impl FnMut(&mut Self)) -> (Range<usize>, bool) {
        let opener = self.tokens[self.next].range.clone();
        self.next += 1;
        self.closers.push(closer);
        let (mut has_member, mut open_comma) = (false, None);
        let is_closed = loop {
            let Some(token) = self.tokens.get(self.next) else { break false };
            match token.kind {
                Kind::Mark(mark) if mark == closer => {
                    if let Some(comma) = open_comma {
                        self.mend(comma, JsonProblem::TrailingComma, false, "");
                    }
                    self.next += 1;
                    break true;
                }
                Kind::Mark(mark) if self.closers.contains(&mark) => break false,
                Kind::Scalar(_) if closer == ']' && self.closers.contains(&'}') && self.is_at_key() => break false,
                Kind::Mark(',') if has_member && open_comma.is_none() => {
                    open_comma = Some(token.range.clone());
                    self.next += 1;
                }
                Kind::Mark(mark @ (',' | ':' | '}' | ']')) => {
                    self.report(token.range.clone(), JsonProblem::Unexpected(mark.into()));
                    self.next += 1;
                }
                _ => {
                    if has_member && open_comma.is_none() {
                        self.mend(self.tokens[self.next - 1].range.clone(), JsonProblem::MissingComma, true, ",");
                    }
                    (has_member, open_comma) = (true, None);
                    member(self);
                }
            }
        };
        self.closers.pop();
        if !is_closed {
            self.report(opener.clone(), Problem::UnclosedBracket { closer });
        }
        (opener.start..self.tokens[self.next - 1].range.end, is_closed)
    }

    fn mark(&self, position: usize) -> Option<char> {
        match self.tokens.get(position)?.kind {
            Kind::Mark(mark) => Some(mark),
            Kind::Scalar(_) => None,
        }
    }

    fn is_at_key(&self) -> bool {
        self.mark(self.next).is_none() && self.mark(self.next + 1) == Some(':')
    }

    fn is_on_line_of_last(&self) -> bool {
        let Some(next) = self.tokens.get(self.next) else { return false };
        !self.document.text[self.tokens[self.next - 1].range.end..next.range.start].contains('\n')
    }

    /// Adds an error, unless it only follows from another. Returns whether it did.
    fn report(&mut self, range: Range<usize>, problem: impl Into<Problem>) -> bool {
        let problem = problem.into();
        let line = self.document.line_index(range.start);
        let is_cause = |error: &SyntaxError| match (&error.problem, &problem) {
            (Problem::FullWidth { .. } | Problem::Json(JsonProblem::Comment | JsonProblem::ByteOrderMark), _) => false,
            // What is never closed takes in the brackets after it.
            (Problem::UnclosedBracket { .. } | Problem::UnclosedValue { .. }, Problem::UnclosedBracket { .. }) => true,
            _ => self.document.line_index(error.span.start()) == line,
        };
        if self.is_cut || self.errors.len() >= limits::SYNTAX_ERRORS || self.errors.iter().any(is_cause) {
            return false;
        }
        self.errors.push(SyntaxError::new(self.document, range, problem));
        true
    }

    /// Reports a misplaced comma, with the edit that writes `text` in place of `range`, or after it.
    fn mend(&mut self, range: Range<usize>, problem: JsonProblem, goes_after: bool, text: &str) {
        // Two strings on one line may be one with a quote in it.
        let certainty = if goes_after && self.is_on_line_of_last() { Certainty::Guess } else { Certainty::Safe };
        let span = self.document.span(range.clone());
        if self.report(range, problem)
            && let Some(error) = self.errors.pop()
        {
            self.errors.push(error.repaired(if goes_after { span.after() } else { span }, text, certainty));
        }
    }
}
