//! Prose and code samples that Jinja takes for tags, and would-be tags that it takes for prose.

use std::ops::Range;

use super::Template;
use crate::hosts::kimi_cli::python;
use crate::syntax::code_ranges::CodeRanges;
use crate::syntax::{Style, Text};
use crate::wording::code;
use crate::{Cause, Document, Fault, Fix, Span, Wording, Workspace, rules, say};

/// How to write the opener of a tag as text.
pub fn escape_advice(opener: &str) -> String {
    if opener == "${" {
        return say!(
            "If it is meant as text, write `${{'$'}}{{…}}`, or put the sample between `{{% raw %}}` and \
             `{{% endraw %}}`; a code fence does not protect it."
        );
    }
    let escaped = code(format!("${{'{opener}'}}"));
    say!("If it is meant as text, write {escaped} for {opener}.", escaped, opener = code(opener))
}

/// Makes the opener at `start` plain text.
pub fn escape_fix(document: &Document, start: usize) -> Fix {
    let (before, tag) = document.text.split_at(start);
    let (length, escaped) = match tag.as_bytes() {
        [b'$', b'{', b'#' | b'%', ..] => (2, "${'${'}".to_owned()),
        [b'$', ..] => (1, "${'$'}".to_owned()),
        _ => (2, format!("${{'{}'}}", &tag[..2])),
    };
    // A backslash is a common attempt at an escape, and would stay in the prompt.
    let attempt = usize::from(tag.starts_with('$') && before.ends_with('\\'));
    Fix::guess(say!("Escape it as text"), document.span(start - attempt..start + length), escaped)
}

/// Whether `offset` lies in a Markdown code fence or code span.
pub fn is_in_code(document: &Document, offset: usize) -> bool {
    document.cached(|document| CodeRanges::of(&document.text)).contains(offset)
}

#[derive(Debug)]
enum Swallowed {
    Parameter,
    /// The comment runs to this offset.
    Comment(usize),
}

/// `${1}`, which a shell user writes for a parameter and Jinja reads as a number.
pub fn positional_parameter(document: &Document, tag: Range<usize>) -> Option<Fault> {
    if !document.text[tag.start + 2..tag.end - 1].bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    Some(Fault::new(&rules::SWALLOWED_TEXT, document.span(tag), Swallowed::Parameter))
}

/// A comment that starts like `{#anchor}` or `{#if x}`, and runs on to the end of a later, real one.
pub fn accidental_comment(document: &Document, comment: Range<usize>) -> Option<Fault> {
    let first_line = document.text[comment.start + 2..comment.end - 2].lines().next()?;
    let brace = first_line.find(['}', '{'])?;
    if !first_line.starts_with(char::is_alphanumeric) || !first_line[brace..].starts_with('}') {
        return None;
    }
    let span = document.span(comment.start..comment.start + brace + 3);
    Some(Fault::new(&rules::SWALLOWED_TEXT, span, Swallowed::Comment(comment.end)))
}

impl Cause for Swallowed {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let document = workspace.document(span.file);
        let written = document.slice(span);
        let fault = match self {
            Swallowed::Parameter => say!(
                "Jinja reads {tag} as a number, so the model gets only {digits}.",
                tag = code(written),
                digits = code(&written[2..written.len() - 1])
            ),
            Swallowed::Comment(end) => say!(
                "{start} starts a Jinja comment, so the model gets nothing from here to the `#}}` on line {line}.",
                start = code(written),
                line = document.line_index(end - 1) + 1
            ),
        };
        Wording::new(fault).and(escape_advice(&written[..2])).fix(escape_fix(&document, span.start()))
    }
}

/// Each `{{ name }}`, `$name` and `＄{name}` in a template's prose: the whole of it, and the name.
pub fn literal_placeholders(document: &Document) -> &[(Span, Text)] {
    let found: &Vec<_> = document.cached(|document| {
        let mut found = Vec::new();
        for prose in &Template::of(document).prose {
            let text = document.slice(*prose);
            // The last is the first byte of the full-width forms.
            for at in memchr::memchr3_iter(b'$', b'{', 0xef, text.as_bytes()) {
                let Some((name, length)) = literal_placeholder(&text[at..]) else { continue };
                let start = prose.start() + at;
                let name = Text::verbatim(document, start + name.start..start + name.end, Style::Block);
                found.push((document.span(start..start + length), name));
            }
        }
        found
    });
    found
}

fn literal_placeholder(text: &str) -> Option<(Range<usize>, usize)> {
    const FORMS: [(&str, &str); 5] = [("{{", "}}"), ("$｛", "｝"), ("＄{", "}"), ("＄｛", "｝"), ("$", "")];
    let (opener, closer) = FORMS.into_iter().find(|(opener, _)| text.starts_with(opener))?;
    let padding = |at: usize| if closer.is_empty() { 0 } else { text[at..].bytes().take_while(|&b| b == b' ').count() };
    let start = opener.len() + padding(opener.len());
    let mut name = &text[start..start + python::name_length(&text[start..])];
    // Chinese prose follows a name without a space.
    if closer.is_empty() && name.starts_with(|first: char| first.is_ascii()) {
        name = name.split(|character: char| !character.is_ascii()).next()?;
    }
    let end = start + name.len() + padding(start + name.len());
    (!name.is_empty() && text[end..].starts_with(closer)).then(|| (start..start + name.len(), end + closer.len()))
}
