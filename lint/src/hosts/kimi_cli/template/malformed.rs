//! Tags that Jinja refuses.

use promptls_schemas::kimi_cli::TEMPLATE;

use super::samples::{escape_advice, escape_fix, is_in_code};
use crate::locale::translate;
use crate::wording::{code, full_width_advice};
use crate::{Cause, Document, Fault, Fix, Span, Wording, Workspace, rules, say};

#[derive(Debug)]
pub enum Malformed {
    Invalid(Detail),
    OpenTag,
    FullWidthCloser,
    OpenComment,
    /// A block, with its keyword.
    OpenBlock(String),
    StrayBranch,
    /// An end tag, with its keyword.
    StrayEnd(String),
    WrongEnd {
        keyword: String,
        open: String,
    },
}

/// What is wrong inside a tag.
#[derive(Debug)]
pub enum Detail {
    Unexpected(String),
    NoCloser,
    OpenQuote,
    BadEscape,
    UnknownTag(String),
    RepeatedBlock(String),
    NestedExtends,
    Incomplete,
    NotAName,
    /// In minijinja's words.
    Parser(String),
}

impl Malformed {
    pub fn at(self, tag: Span) -> Fault {
        Fault::new(&rules::TEMPLATE_SYNTAX, tag, self)
    }

    /// What to say and do if the tag is meant as one.
    fn as_a_tag(&self, tag: Span, document: &Document) -> Wording {
        let outcome = translate(TEMPLATE.refusal);
        let opener = &document.slice(tag)[..2];
        let closer = if opener == "{%" { "%}" } else { "}" };
        let write = |span: Span, text: &str| Fix::guess(say!("Write {text}", text = code(text.trim())), span, text);
        let remove = || Fix::guess(say!("Remove the tag"), tag, "");
        match self {
            Malformed::Invalid(detail) => Wording::new(say!(
                "This {tag} is not valid Jinja ({detail}), so {outcome}.",
                tag = code(format!("{opener}…{closer}")),
                detail = detail.label(),
                outcome
            ))
            .and(full_width_advice(document.slice(tag))),
            Malformed::OpenTag => Wording::new(say!(
                "This {opener} is never closed, so {outcome}. End it with {closer}.",
                opener = code(opener),
                outcome,
                closer = code(closer)
            ))
            .fix(write(tag.after(), if opener == "{%" { " %}" } else { "}" })),
            Malformed::FullWidthCloser => {
                Wording::new(say!("This `${{` is closed by a full-width `｝`, so {outcome}. Write `}}`.", outcome))
                    .fix(write(document.span(tag.end()..tag.end() + '｝'.len_utf8()), "}"))
            }
            Malformed::OpenComment => Wording::new(say!(
                "`{{#` starts a Jinja comment that is never closed, so {outcome}. End it with `#}}`.",
                outcome
            )),
            Malformed::OpenBlock(keyword) => {
                let (end, last) = (end_tag(keyword), document.text.trim_end().len());
                let fix = write(document.span(last..last), &format!("\n{end}"));
                Wording::new(say!(
                    "This {keyword} block is never closed, so {outcome}. End it with {end}.",
                    keyword = code(keyword),
                    outcome,
                    end = code(&end)
                ))
                .fix(fix)
            }
            Malformed::StrayBranch => Wording::new(say!(
                "No open `if` can take this branch, so {outcome}. Remove it, or move it before `else`.",
                outcome
            ))
            .fix(remove()),
            Malformed::StrayEnd(keyword) => {
                let keyword = code(keyword);
                Wording::new(say!("This {keyword} closes nothing, so {outcome}. Remove it.", keyword, outcome))
                    .fix(remove())
            }
            Malformed::WrongEnd { keyword, open } => Wording::new(say!(
                "This {keyword} stands where an {open} block ends, so {outcome}. Write {end}.",
                keyword = code(keyword),
                open = code(open),
                outcome,
                end = code(end_tag(open))
            ))
            .fix(write(tag, &end_tag(open))),
        }
    }
}

impl Cause for Malformed {
    fn word(&self, tag: Span, workspace: &Workspace) -> Wording {
        let document = workspace.document(tag.file);
        let mut wording = self.as_a_tag(tag, &document);
        if let Malformed::FullWidthCloser = self {
            return wording;
        }
        // The tag may be a code sample, which is likelier than a slip unless it is a statement outside code.
        let opener = &document.slice(tag)[..2];
        if opener != "{%" || is_in_code(&document, tag.start()) {
            wording.fixes.insert(0, escape_fix(&document, tag.start()));
        }
        wording.and(escape_advice(opener))
    }
}

impl Detail {
    fn label(&self) -> String {
        match self {
            Detail::Unexpected(text) => say!("unexpected {text}", text = code(text)),
            Detail::NoCloser => say!("it is never closed"),
            Detail::OpenQuote => say!("a quote is never closed"),
            Detail::BadEscape => say!("a string has a bad escape"),
            Detail::UnknownTag(name) => say!("Jinja has no tag {name}", name = code(name)),
            Detail::RepeatedBlock(name) => say!("the block {name} is defined twice", name = code(name)),
            Detail::NestedExtends => say!("`extends` works only at the top level"),
            Detail::Incomplete => say!("it is incomplete"),
            Detail::NotAName => say!("only a name can be given a value"),
            Detail::Parser(words) => words.clone(),
        }
    }
}

fn end_tag(keyword: &str) -> String {
    format!("{{% end{keyword} %}}")
}
