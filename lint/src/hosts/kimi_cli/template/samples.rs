//! Prose and code samples that Jinja takes for tags, and would-be tags that it takes for prose.

use std::ops::Range;

use promptls_schemas::kimi_cli::TEMPLATE;

use super::Template;

use crate::hosts::family::code_ranges::CodeRanges;
use crate::hosts::kimi_cli::python;
use crate::syntax::{Style, Text};
use crate::wording::code;
use crate::{Document, Finding, Fix, Span, rules};

pub const REFUSAL: &str = TEMPLATE.refusal;

pub const ESCAPE_ADVICE: &str = "If it is meant as text, write `${'$'}{…}`, or put the sample between `{% raw %}` and \
                                 `{% endraw %}`; a code fence does not protect it.";

/// The finding for a faulty tag, which may be a code sample.
pub fn syntax_error(document: &Document, tag: Range<usize>, fault: &str, advice: &str) -> Finding {
    let escape = match &document.text[tag.start..tag.start + 2] {
        "${" => ESCAPE_ADVICE.to_owned(),
        opener => format!("If it is meant as text, write `${{'{opener}'}}` for `{opener}`."),
    };
    let is_sample = is_in_code(document, tag.start);
    let is_statement = document.text[tag.start..].starts_with("{%");
    let fix = (is_sample || !is_statement).then(|| escape_fix(document, tag.start));
    let advice = [advice, &escape].join(" ");
    let message = format!("{fault}, so {REFUSAL}. {}", advice.trim_start());
    Finding::new(&rules::TEMPLATE_SYNTAX, document.span(tag), message).fix(fix)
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
    Fix::guess("Escape it as text", document.span(start - attempt..start + length), escaped)
}

/// Whether `offset` lies in a Markdown code fence or code span.
pub fn is_in_code(document: &Document, offset: usize) -> bool {
    struct Whole(CodeRanges);
    document.memo(|| Whole(CodeRanges::of(&document.text))).0.contains(offset)
}

/// `${1}`, which a shell user writes for a parameter and Jinja reads as a number.
pub fn positional_parameter(document: &Document, tag: Range<usize>) -> Option<Finding> {
    let digits = &document.text[tag.start + 2..tag.end - 1];
    digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| {
        let message = format!(
            "Jinja reads {} as a number, so the model gets only {}. {ESCAPE_ADVICE}",
            code(&document.text[tag.clone()]),
            code(digits)
        );
        let fix = escape_fix(document, tag.start);
        Finding::new(&rules::SWALLOWED_TEXT, document.span(tag), message).fix(fix)
    })
}

/// A comment that starts like `{#anchor}` or `{#if x}`, and runs on to the end of a later, real one.
pub fn accidental_comment(document: &Document, comment: Range<usize>) -> Option<Finding> {
    let inside = &document.text[comment.start + 2..comment.end - 2];
    let first_line = inside.lines().next()?;
    let end = first_line.find(['}', '{']).filter(|&at| first_line[at..].starts_with('}'))?;
    inside.starts_with(char::is_alphanumeric).then(|| {
        let span = document.span(comment.start..comment.start + end + 3);
        let message = format!(
            "{} starts a Jinja comment, so the model gets nothing from here to the `#}}` on line {}. \
             If it is meant as text, write `${{'{{#'}}` for `{{#`.",
            code(document.slice(span)),
            document.line_index(comment.end - 1) + 1
        );
        Finding::new(&rules::SWALLOWED_TEXT, span, message).fix(escape_fix(document, comment.start))
    })
}

/// Each `{{ name }}`, `$name` and `＄{name}` in a template's prose: the whole of it, and the name.
pub fn literal_placeholders(document: &Document) -> &[(Span, Text)] {
    struct Literal(Vec<(Span, Text)>);
    let find = || {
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
        Literal(found)
    };
    &document.memo(find).0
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
