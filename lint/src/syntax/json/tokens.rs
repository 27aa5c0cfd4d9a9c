//! The tokens of `jsonc_parser`, held to what JavaScript's `JSON.parse` takes, and read on after an error.

use std::ops::Range;

use jsonc_parser::tokens::Token as Scanned;
use jsonc_parser::{Scanner, ScannerOptions};

use crate::document::line_around;
use crate::syntax::errors::{Certainty, JsonProblem, Limit, Problem};
use crate::syntax::surrogates::{self, REPLACEMENT};
use crate::syntax::{Node, Style, SyntaxError, Text, spelling};
use crate::wording::ascii_twin;
use crate::{Document, limits};

pub struct Token {
    pub range: Range<usize>,
    pub kind: Kind,
}

#[derive(Clone)]
pub enum Kind {
    /// A bracket, a comma or a colon.
    Mark(char),
    /// What is not valid is broken, and has its error already.
    Scalar(Node),
}

const STRICT: ScannerOptions = ScannerOptions {
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub fn read(document: &Document) -> (Vec<Token>, Vec<SyntaxError>) {
    let mut text = document.text.to_string();
    for at in surrogates::lone(&document.text) {
        text.replace_range(at..at + REPLACEMENT.len(), REPLACEMENT);
    }
    let mut lexer = Lexer { document, tokens: Vec::new(), errors: Vec::new() };
    let mut at = document.bom_len();
    if at > 0 {
        lexer.mend(0..at, JsonProblem::ByteOrderMark, "", Certainty::Safe);
    }
    loop {
        at = text.len() - text[at..].trim_start_matches([' ', '\t', '\n', '\r']).len();
        if at == text.len() {
            break;
        }
        if let Some((limit, most)) = lexer.passed_limit() {
            lexer.errors.push(SyntaxError::limit(document, at, limit, most));
            break;
        }
        at = lexer.scan(&text, at).unwrap_or_else(|| lexer.recover(at));
    }
    (lexer.tokens, lexer.errors)
}

struct Lexer<'a> {
    document: &'a Document,
    tokens: Vec<Token>,
    errors: Vec<SyntaxError>,
}

impl Lexer<'_> {
    fn passed_limit(&self) -> Option<(Limit, usize)> {
        if self.errors.len() > limits::SYNTAX_ERRORS {
            Some((Limit::SyntaxErrors, limits::SYNTAX_ERRORS))
        } else if self.tokens.len() > 2 * limits::VALUES {
            Some((Limit::Values, limits::VALUES))
        } else {
            None
        }
    }

    /// Reads the token at `start` and returns its end, unless it is not valid.
    fn scan(&mut self, text: &str, start: usize) -> Option<usize> {
        let mut scanner = Scanner::new(&text[start..], &STRICT);
        let scanned = scanner.scan().ok()??;
        // The scanner passes over more kinds of white space than JSON has.
        if scanner.token_start() > 0 {
            return None;
        }
        let range = start..start + scanner.token_end();
        let span = self.document.span(range.clone());
        let kind = match scanned {
            Scanned::CommentLine(_) | Scanned::CommentBlock(_) => {
                let end = start + text[range].trim_end().len();
                self.mend(start..end, JsonProblem::Comment, "", Certainty::Guess);
                return Some(end);
            }
            Scanned::Word(_) => return None,
            Scanned::String(value) => {
                let content = range.start + 1..range.end - 1;
                if text[content.clone()].contains(|character| character < ' ') {
                    return None;
                }
                Kind::Scalar(Node::Text(Text::decoded(self.document, range.clone(), content, &value, Style::Double)))
            }
            _ if text[range.end..].starts_with(|next: char| next.is_alphanumeric() || "._-".contains(next))
                && !text[start..].starts_with(['{', '}', '[', ']', ',', ':']) =>
            {
                return None;
            }
            Scanned::Boolean(value) => Kind::Scalar(Node::Bool(span, value)),
            Scanned::Null => Kind::Scalar(Node::Null(span)),
            Scanned::Number(number) => Kind::Scalar(match number.parse() {
                Ok(whole) => Node::Integer(span, whole),
                Err(_) => Node::Float(span, number.parse().ok()?),
            }),
            _ => Kind::Mark(text[start..].chars().next()?),
        };
        self.tokens.push(Token { range: range.clone(), kind });
        Some(range.end)
    }

    /// Reports what stands at `start`, takes it for what was probably meant, and returns its end.
    fn recover(&mut self, start: usize) -> usize {
        let text = self.document.text.as_str();
        let line = &text[start..line_around(text, start).end.max(text.ceil_char_boundary(start + 1))];
        let typed = line.chars().next().unwrap_or_default();
        let first = start..start + typed.len_utf8();
        let full_width = Problem::FullWidth { language: "JSON", typed };
        match ascii_twin(typed).unwrap_or(typed) {
            ' ' => {
                self.mend(first.clone(), full_width, " ", Certainty::Safe);
                first.end
            }
            mark @ ('{' | '}' | '[' | ']' | ',' | ':') => {
                self.mend(first.clone(), full_width, mark, Certainty::Safe);
                self.tokens.push(Token { range: first.clone(), kind: Kind::Mark(mark) });
                first.end
            }
            '"' if typed == '"' => self.broken_string(start, line),
            quote @ ('"' | '\'') => {
                let inside = &line[typed.len_utf8()..];
                let is_closer = |character: char| ascii_twin(character).unwrap_or(character) == quote;
                let length = inside.find(is_closer).unwrap_or(inside.len());
                let end = text.ceil_char_boundary(first.end + inside.len().min(length + 1));
                let problem = if typed == quote { JsonProblem::NotInDoubleQuotes.into() } else { full_width };
                self.unquoted(start..end, first.end..first.end + length, problem)
            }
            _ => {
                let ends_word =
                    |next: char| next.is_whitespace() || "{}[],:\"".contains(ascii_twin(next).unwrap_or(next));
                let word = start..start + line.find(ends_word).unwrap_or(line.len()).max(typed.len_utf8());
                if typed.is_alphabetic() && text[word.end..].trim_start_matches(' ').starts_with(':') {
                    return self.unquoted(word.clone(), word, JsonProblem::NotInDoubleQuotes.into());
                }
                let problem = JsonProblem::Unexpected(text[word.clone()].to_owned());
                self.errors.push(SyntaxError::new(self.document, word.clone(), problem));
                self.push_broken(word)
            }
        }
    }

    /// A string in double quotes that the scanner refused. `line` starts with it.
    fn broken_string(&mut self, start: usize, line: &str) -> usize {
        let mut is_escaped = false;
        let length = line[1..].find(|character| {
            let closes = character == '"' && !is_escaped;
            is_escaped = character == '\\' && !is_escaped;
            closes
        });
        let Some(length) = length else {
            let typed = line.contains('”').then_some('”');
            let problem = Problem::UnclosedValue { opener: '"', closer: '"', typed };
            self.errors.push(SyntaxError::new(self.document, start..start + 1, problem));
            return self.push_broken(start..start + line.len());
        };
        let (range, content) = (start..start + length + 2, &line[1..=length]);
        let has_control = content.contains(|character| character < ' ');
        if has_control {
            self.errors.push(SyntaxError::new(self.document, range.clone(), JsonProblem::ControlCharacter));
        } else {
            self.mend(range.clone(), Problem::InvalidEscape, spelling::double_quoted(content), Certainty::Guess);
        }
        self.push_broken(range)
    }

    /// Text that lacks its double quotes. It still counts, so that its key is not also missing.
    fn unquoted(&mut self, range: Range<usize>, content: Range<usize>, problem: Problem) -> usize {
        let value = &self.document.text[content.clone()];
        let is_plain = value.chars().all(|character| character.is_ascii_alphanumeric() || "_-./".contains(character));
        let certainty = if is_plain { Certainty::Safe } else { Certainty::Guess };
        self.mend(range.clone(), problem, spelling::double_quoted(value), certainty);
        let text = Text::decoded(self.document, range.clone(), content, value, Style::Single);
        self.tokens.push(Token { range: range.clone(), kind: Kind::Scalar(Node::Text(text)) });
        range.end
    }

    fn push_broken(&mut self, range: Range<usize>) -> usize {
        let kind = Kind::Scalar(Node::Broken(self.document.span(range.clone())));
        self.tokens.push(Token { range: range.clone(), kind });
        range.end
    }

    fn mend(
        &mut self,
        range: Range<usize>,
        problem: impl Into<Problem>,
        text: impl Into<String>,
        certainty: Certainty,
    ) {
        let error = SyntaxError::new(self.document, range.clone(), problem);
        self.errors.push(error.repaired(self.document.span(range), text, certainty));
    }
}
