//! The limits that a template can pass.

use crate::hosts::kimi_cli::limits;
use crate::{Cause, Fault, Span, Wording, Workspace, rules, say};

#[derive(Clone, Copy, Debug)]
pub enum Excess {
    TagSize,
    Brackets,
    Operators,
    Tags,
    Tokens,
    SyntaxErrors,
    Blocks,
    Branches,
    CheckSteps,
    Calls,
    Output,
    RenderSteps,
    Recursion,
    HugeValue,
}

impl Excess {
    pub fn at(self, span: Span) -> Fault {
        Fault::new(&rules::LIMIT_EXCEEDED, span, self)
    }

    pub fn sentence(self) -> String {
        match self {
            Excess::TagSize => say!("This template has a tag of more than {most} KiB.", most = limits::TAG_BYTES >> 10),
            Excess::Brackets => say!("This template nests more than {most} brackets.", most = limits::TEMPLATE_NESTING),
            Excess::Operators => {
                say!("This template has more than {most} operators in one tag.", most = limits::OPERATORS)
            }
            Excess::Tags => say!("This template has more than {most} tags.", most = limits::TAGS),
            Excess::Tokens => {
                say!("This template has more than {most} names and symbols in its tags.", most = limits::TOKENS)
            }
            Excess::SyntaxErrors => {
                say!("This template has more than {most} syntax errors.", most = crate::limits::SYNTAX_ERRORS)
            }
            Excess::Blocks => say!("This template nests more than {most} blocks.", most = limits::TEMPLATE_NESTING),
            Excess::Branches => {
                say!("This template has more than {most} `elif`s in one `if`.", most = limits::BRANCHES)
            }
            Excess::CheckSteps => say!(
                "This template takes more than {most} million steps to follow.",
                most = limits::CHECK_STEPS / 1_000_000
            ),
            Excess::Calls => {
                say!("This template nests more than {most} includes and macro calls.", most = limits::INCLUDE_DEPTH)
            }
            Excess::Output => {
                say!("This template gives more than {most} MiB of text.", most = limits::OUTPUT_BYTES >> 20)
            }
            Excess::RenderSteps => say!(
                "This template takes more than {most} million steps to render, or builds too much text.",
                most = limits::RENDER_FUEL / 1_000_000
            ),
            Excess::Recursion => say!("This template calls or includes itself too deeply."),
            Excess::HugeValue => say!("This template builds a huge string, list or range."),
        }
    }
}

impl Cause for Excess {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        Wording::new(self.sentence()).and(say!("promptls stopped checking it here. Simplify it."))
    }
}
