//! What stops a host's parser, and the edits that mend it.

mod sentences;

use std::ops::Range;

use promptls_schemas::FileKind;

use crate::locale::translate;
use crate::{Cause, Document, Edit, Fault, Fix, Span, Wording, Workspace, rules};

#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub span: Span,
    pub problem: Problem,
    /// The text passes one of our limits, and the host's parser may not mind it.
    pub is_limit: bool,
    pub(super) repair: Option<Repair>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Problem {
    Limit(Limit, usize),
    /// What a parser said, where we know no better cause.
    Invalid {
        language: &'static str,
        reason: String,
        expected: Vec<String>,
    },
    OutOfRange,
    FullWidth {
        language: &'static str,
        typed: char,
    },
    Redefined {
        key: String,
        first_line: usize,
    },
    InvalidEscape,
    UnclosedString {
        quote: &'static str,
    },
    UnclosedLongString {
        quotes: &'static str,
    },
    UnclosedBracket {
        closer: char,
    },
    /// `typed` is a full-width character in the place of the closer.
    UnclosedValue {
        opener: char,
        closer: char,
        typed: Option<char>,
    },
    Yaml(YamlProblem),
    Json(JsonProblem),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    Nesting,
    Values,
    ExpandedValues,
    SyntaxErrors,
    Departures,
}

#[derive(Clone, Debug, PartialEq)]
pub enum YamlProblem {
    UnclosedFrontmatter,
    /// The closing `---` stands at the end of the last value.
    GluedFence,
    IndentedFirstKey,
    TabIndentation,
    StrayTab,
    ControlCharacter,
    ReservedStart(char),
    ColonInValue,
    /// A value that starts with a bracket, and is perhaps prose.
    BracketedValue {
        reason: String,
    },
    FullWidthColon,
    NoSpaceAfterColon,
    WrappedLine,
    MissingDash,
    BelowValue {
        key: String,
    },
    SecondDocument,
    InvalidAnchor,
    RepeatedAnchor,
    UnknownTag(String),
    NoKey,
    NoSuchDate,
    ReservedInBrackets,
    ReservedValue(String),
    InvalidMerge,
    CollectionAsKey,
}

#[derive(Clone, Debug, PartialEq)]
pub enum JsonProblem {
    Empty,
    ByteOrderMark,
    Comment,
    TrailingComma,
    MissingComma,
    MissingColon,
    MissingValue,
    NotInDoubleQuotes,
    ControlCharacter,
    AfterTheEnd,
    Unexpected(String),
}

/// The edits that mend an error.
#[derive(Clone, Debug)]
pub(super) struct Repair {
    pub edits: Vec<Edit>,
    pub certainty: Certainty,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Certainty {
    Safe,
    Guess,
    /// The repair makes this word a key. Were it prose, that would cut a value short.
    IfKey {
        word: String,
        is_top_level: bool,
    },
    /// The repair makes these words text. Were one a key, that would hide it.
    UnlessKeys(Vec<String>),
}

impl SyntaxError {
    pub(super) fn new(document: &Document, range: Range<usize>, problem: impl Into<Problem>) -> SyntaxError {
        let (span, problem) = (document.span(visible(&document.text, range)), problem.into());
        SyntaxError { span, is_limit: matches!(problem, Problem::Limit(..)), problem, repair: None }
    }

    pub(super) fn limit(document: &Document, at: usize, limit: Limit, most: usize) -> SyntaxError {
        SyntaxError::new(document, at..at, Problem::Limit(limit, most))
    }

    pub(super) fn repaired(self, span: Span, text: impl Into<String>, certainty: Certainty) -> SyntaxError {
        SyntaxError { repair: Some(Repair { edits: vec![Edit { span, text: text.into() }], certainty }), ..self }
    }

    pub fn fault(&self, kind: &'static FileKind) -> Fault {
        let rule = if self.is_limit { &rules::LIMIT_EXCEEDED } else { &rules::SYNTAX_ERROR };
        Fault::new(rule, self.span, Refused { error: self.clone(), kind })
    }
}

impl From<YamlProblem> for Problem {
    fn from(problem: YamlProblem) -> Problem {
        Problem::Yaml(problem)
    }
}

impl From<JsonProblem> for Problem {
    fn from(problem: JsonProblem) -> Problem {
        Problem::Json(problem)
    }
}

#[derive(Debug)]
struct Refused {
    error: SyntaxError,
    kind: &'static FileKind,
}

impl Cause for Refused {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        let SyntaxError { problem, repair, .. } = &self.error;
        let fix = repair.as_ref().map(|repair| {
            let safe = match &repair.certainty {
                Certainty::Safe => true,
                Certainty::Guess => false,
                Certainty::IfKey { word, is_top_level: true } => self.kind.shape.has_key(word),
                Certainty::IfKey { word, is_top_level: false } => self.kind.shape.has_key_at_any_depth(word),
                Certainty::UnlessKeys(words) => !words.iter().any(|word| self.kind.shape.has_key_at_any_depth(word)),
            };
            Fix { title: sentences::repair_title(problem), safe, edits: repair.edits.clone(), creates: None }
        });
        sentences::of(problem, translate(self.kind.refusal)).fix(fix)
    }
}

/// `range` on character boundaries, widened if empty so that an editor has something to underline.
fn visible(text: &str, range: Range<usize>) -> Range<usize> {
    let (start, end) = (text.floor_char_boundary(range.start), text.ceil_char_boundary(range.end));
    let is_on_this_line = |character: &char| !matches!(character, '\n' | '\r');
    if let Some(next) = text[start..].chars().next().filter(is_on_this_line) {
        return start..end.max(start + next.len_utf8());
    }
    match text[..start].chars().next_back().filter(is_on_this_line) {
        Some(previous) => start - previous.len_utf8()..start,
        None => start..start,
    }
}
