//! Strings that know where each of their bytes was written.

use std::ops::{Deref, Range};
use std::sync::Arc;

use arcstr::Substr;
use promptls_schemas::Syntax;

use super::{offsets, spelling, yaml};
use crate::wording::code;
use crate::{Document, Fix, Span, say, suggest};

/// A decoded string that knows where each of its bytes was written.
#[derive(Clone, Debug)]
pub struct Text {
    pub value: Substr,
    /// With its quotes.
    pub span: Span,
    pub style: Style,
    /// It is less than a whole key or value.
    is_part: bool,
    /// Where the decoded offset stops following the source: pairs of decoded and source offset.
    steps: Steps,
}

#[derive(Clone, Debug)]
enum Steps {
    /// The value is a slice of the source, starting here.
    Verbatim(u32),
    Decoded(Arc<Vec<(u32, u32)>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// A TOML key without quotes.
    BareKey,
    /// A YAML scalar without quotes.
    Plain,
    /// Double quotes, in which a backslash escapes.
    Double,
    Single,
    /// A YAML block scalar, or prose.
    Block,
}

impl Text {
    /// A stretch of a document that needs no decoding.
    pub fn verbatim(document: &Document, range: Range<usize>, style: Style) -> Text {
        let (span, steps) = (document.span(range.clone()), Steps::Verbatim(range.start as u32));
        Text { value: document.text.substr(range), span, style, is_part: false, steps }
    }

    /// A string written at `span`, whose `content` (the part inside the quotes) decodes to `value`.
    pub fn decoded(document: &Document, span: Range<usize>, content: Range<usize>, value: &str, style: Style) -> Text {
        let source = &document.text[content.clone()];
        // A parser borrows what it need not decode.
        if std::ptr::eq(source, value) || source == value {
            return Text { span: document.span(span), ..Text::verbatim(document, content, style) };
        }
        let steps = Steps::Decoded(Arc::new(offsets::align(source, content.start, value, style)));
        Text { value: value.into(), span: document.span(span), style, is_part: false, steps }
    }

    /// A string that is not written anywhere as such. Every part of it is attributed to `span`.
    pub fn at(span: Span, value: &str) -> Text {
        Text { value: value.into(), span, style: Style::Block, is_part: false, steps: Steps::Decoded(Arc::default()) }
    }

    /// Where `range` of the value was written.
    pub fn span_of(&self, range: Range<usize>) -> Span {
        let steps = match &self.steps {
            &Steps::Verbatim(start) => {
                return Span::new(self.span.file, start as usize + range.start..start as usize + range.end);
            }
            Steps::Decoded(steps) if steps.is_empty() => return self.span,
            Steps::Decoded(steps) => steps,
        };
        let source = |step: usize, offset: usize| steps[step].1 as usize + offset - steps[step].0 as usize;
        let start = source(steps.partition_point(|step| step.0 as usize <= range.start) - 1, range.start);
        let next = steps.partition_point(|step| (step.0 as usize) < range.end);
        let is_exact = steps.get(next).is_some_and(|step| step.0 as usize == range.end);
        Span::new(self.span.file, start..source(if is_exact { next } else { next - 1 }, range.end).max(start))
    }

    /// The whole file, where the value is a plain slice of it.
    pub fn source(&self) -> Option<&str> {
        matches!(self.steps, Steps::Verbatim(_)).then(|| self.value.parent().as_str())
    }

    /// The span inside the quotes.
    pub fn content_span(&self) -> Span {
        self.span_of(0..self.len())
    }

    /// A part of the value, as a text of its own.
    pub fn part(&self, range: Range<usize>) -> Text {
        let span = self.span_of(range.clone());
        let value = self.value.substr(range.clone());
        let is_part = self.is_part || range.len() < self.len();
        match &self.steps {
            Steps::Decoded(steps) if !steps.is_empty() => {
                let first = steps.partition_point(|&(decoded, _)| decoded as usize <= range.start);
                let inside = steps[first..].iter().take_while(|&&(decoded, _)| decoded as usize <= range.end);
                let shifted = inside.map(|&(decoded, source)| (decoded - range.start as u32, source));
                let steps = std::iter::once((0, span.start() as u32)).chain(shifted).collect();
                Text { value, span, style: self.style, is_part, steps: Steps::Decoded(Arc::new(steps)) }
            }
            Steps::Decoded(_) => Text { value, is_part, ..self.clone() },
            Steps::Verbatim(_) => {
                Text { value, span, style: self.style, is_part, steps: Steps::Verbatim(span.start() as u32) }
            }
        }
    }

    /// The part that `slice`, which borrows from this value, covers.
    pub fn part_at(&self, slice: &str) -> Text {
        let start = slice.as_ptr() as usize - self.as_ptr() as usize;
        self.part(start..start + slice.len())
    }

    /// Trimmed as JavaScript trims. The span stays, quotes and all.
    pub fn trimmed(&self) -> Text {
        match js_trim(self) {
            kept if kept.len() == self.len() => self.clone(),
            kept => Text { span: self.span, ..self.part_at(kept) },
        }
    }

    /// With LF in place of each CRLF.
    pub fn with_line_feeds(&self) -> Text {
        if !self.contains("\r\n") {
            return self.clone();
        }
        let value = self.replace("\r\n", "\n");
        let Steps::Verbatim(start) = self.steps else { return Text::at(self.span, &value) };
        let mut steps = vec![(0, start)];
        for (removed, (at, _)) in self.match_indices("\r\n").enumerate() {
            steps.push(((at + 1 - removed) as u32, start + at as u32 + 2));
        }
        Text { value: value.into(), steps: Steps::Decoded(Arc::new(steps)), ..self.clone() }
    }

    /// `value`, which has as many bytes, in the same places.
    pub fn overwritten(&self, value: &str) -> Text {
        let steps = match self.steps {
            Steps::Verbatim(start) => Steps::Decoded(Arc::new(vec![(0, start)])),
            Steps::Decoded(_) => self.steps.clone(),
        };
        Text { value: value.into(), steps, ..self.clone() }
    }

    /// The trimmed pieces between separators, without the empty ones.
    pub fn pieces(&self, separator: fn(char) -> bool) -> impl Iterator<Item = Text> {
        self.value.split(separator).map(js_trim).filter(|piece| !piece.is_empty()).map(|piece| self.part_at(piece))
    }

    /// The fix that writes `value` in place of this text, in the same quotes or in those that it needs.
    pub fn replace_with(&self, value: &str) -> Fix {
        let title = say!("Change to {value}", value = code(value));
        let quoted = spelling::double_quoted(value);
        let is_whole = !self.is_part;
        match self.style {
            Style::BareKey if is_whole => Fix::guess(title, self.span, spelling::key(value, Syntax::Toml)),
            Style::Plain if is_whole && !yaml::can_be_unquoted(value) => Fix::guess(title, self.span, quoted),
            Style::Single if is_whole && value.contains(['\'', '\n']) => Fix::guess(title, self.span, quoted),
            Style::Double => Fix::guess(title, self.content_span(), &quoted[1..quoted.len() - 1]),
            _ => Fix::guess(title, self.content_span(), value),
        }
    }

    /// The fix for a slip. It is safe if there is no doubt about what was meant, and the text is no part of a prompt.
    pub fn correct_to(&self, near: &suggest::Near) -> Fix {
        self.replace_with(&near.name).safe_if(near.is_certain && self.style != Style::Block)
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.value
    }
}

impl AsRef<str> for Text {
    fn as_ref(&self) -> &str {
        &self.value
    }
}

/// JavaScript's `trim()`, which also removes a byte order mark.
pub fn js_trim(text: &str) -> &str {
    text.trim_matches(|character: char| character == '\u{feff}' || character.is_whitespace() && character != '\u{85}')
}
