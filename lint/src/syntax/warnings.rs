//! Text that parses, but not as its author meant.

use crate::wording::code;
use crate::{Cause, Edit, Fault, Fix, Severity, Span, Wording, Workspace, rules, say};

#[derive(Debug)]
pub(super) enum Misreading {
    RepeatedKey {
        key: String,
        first: Span,
    },
    /// ` #` in the middle of an unquoted sentence.
    CutByComment {
        key: String,
        quoting: Option<Edit>,
    },
    /// An indented `---` meant as a rule inside a value.
    EarlyClose,
    /// A forgotten quote, which the next quoted key closes.
    LateQuote {
        quote: char,
        closing_line: usize,
    },
}

impl Misreading {
    pub fn at(self, span: Span) -> Fault {
        let rule = match self {
            Misreading::RepeatedKey { .. } => &rules::DUPLICATE_KEY,
            Misreading::CutByComment { .. } | Misreading::EarlyClose => &rules::TRUNCATED_VALUE,
            Misreading::LateQuote { .. } => &rules::SYNTAX_ERROR,
        };
        Fault::new(rule, span, self).with_severity(Severity::Warning)
    }
}

impl Cause for Misreading {
    fn word(&self, span: Span, _: &Workspace) -> Wording {
        match self {
            Misreading::RepeatedKey { key, first } => Wording::new(say!(
                "{key} is given twice, and only this last value is kept. Merge the two.",
                key = code(key)
            ))
            .label(*first, say!("this value is lost")),
            Misreading::CutByComment { key, quoting } => Wording::new(say!(
                "` #` starts a YAML comment, so {key} ends before it. Put the value in quotes.",
                key = code(key)
            ))
            .fix(quoting.as_ref().map(|edit| Fix::guess(say!("Quote the value"), edit.span, &edit.text))),
            Misreading::EarlyClose => Wording::new(say!(
                "This indented `---` closes the frontmatter, so the lines below it become prompt text. For a rule \
                 inside a value, write `***`."
            ))
            .fix(Fix::guess(say!("Write `***`"), span, "***")),
            Misreading::LateQuote { quote, closing_line } => Wording::new(say!(
                "This {quote} is not closed until line {line}, so the value takes in all up to there. End the value \
                 with {quote}.",
                quote = code(quote.to_string()),
                line = closing_line
            )),
        }
    }
}
