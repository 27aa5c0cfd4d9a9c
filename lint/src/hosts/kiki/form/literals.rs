//! What was meant as a variable and reaches the model as written.

use std::cell::LazyCell;
use std::ops::Range;

use crate::fault::{Cause, Wording};
use crate::hosts::kiki::variables::Variables;
use crate::syntax::code_ranges::CodeRanges;
use crate::syntax::{Style, Text, placeholders};
use crate::wording::{code, placeholder};
use crate::{Fault, Fix, Span, Workspace, limits, rules, say, secrets};

/// A text in which Kiki fills no variable.
#[derive(Clone, Copy, Debug)]
pub enum Verbatim {
    VariableValue,
    ModelPrompt,
    RecipeText,
    Cognition,
    Persona,
}

/// The first placeholder outside code whose name `is_variable`. `variables` may have its value.
pub fn in_verbatim_text(
    text: &Text,
    place: Verbatim,
    variables: Option<&Variables>,
    is_variable: impl Fn(&str) -> bool,
) -> Option<Fault> {
    let code = LazyCell::new(|| CodeRanges::of(text));
    let mut expressions = placeholders::expressions(text);
    let found =
        expressions.find(|found| found.name().is_some_and(&is_variable) && !code.contains(found.range.start))?;
    let value = variables.and_then(|variables| variables.get(found.inner)?.value.as_text()).cloned();
    let written = text.part(found.range.clone());
    let cause = Literal::NotATemplate { place, name: found.inner.to_owned(), written, value };
    Some(Fault::new(&rules::LITERAL_PLACEHOLDER, text.span_of(found.range), cause))
}

/// What opens and closes a variable in other programs, or as a Chinese input method types it.
const LOOK_ALIKES: &[(&str, &str)] =
    &[("{{", "}}"), ("＄{", "}"), ("＄｛", "｝"), ("$｛", "｝"), ("￥{", "}"), ("￥｛", "｝"), ("$", "")];

/// Each `{{name}}`, `$name` or the like, outside code, whose name `is_variable`.
pub fn look_alikes(text: &Text, is_variable: impl Fn(&str) -> bool) -> Vec<Fault> {
    let code = LazyCell::new(|| CodeRanges::of(text));
    let mut faults = Vec::new();
    for LookAlike { range, name } in look_alikes_in(text) {
        if faults.len() < limits::FINDINGS_SOUGHT && is_variable(name) && !code.contains(range.start) {
            let written = text.part(range);
            let span = written.span;
            faults.push(Fault::new(
                &rules::LITERAL_PLACEHOLDER,
                span,
                Literal::OtherSyntax { written, name: name.into() },
            ));
        }
    }
    faults
}

pub struct LookAlike<'a> {
    range: Range<usize>,
    pub name: &'a str,
}

pub fn look_alikes_in(text: &str) -> impl Iterator<Item = LookAlike<'_>> {
    text.match_indices(['{', '$', '＄', '￥']).filter_map(|(start, _)| look_alike_at(text, start))
}

fn look_alike_at(text: &str, start: usize) -> Option<LookAlike<'_>> {
    // `${{name}}` has its own fault, and `$$name` or `\$name` shows that no variable is meant.
    if text[..start].ends_with(['$', '\\']) {
        return None;
    }
    let (inside, close) =
        LOOK_ALIKES.iter().find_map(|(open, close)| Some((text[start..].strip_prefix(open)?, close)))?;
    let padding: &[char] = if close.is_empty() { &[] } else { &[' '] };
    let inside = inside.trim_start_matches(padding);
    let after = inside.trim_start_matches(|next: char| next.is_ascii_alphanumeric() || next == '_');
    let name = &inside[..inside.len() - after.len()];
    let rest = after.trim_start_matches(padding).strip_prefix(close)?;
    // Upper case is how a shell spells its own variables.
    let is_shell = close.is_empty() && !name.contains(char::is_lowercase);
    (!name.is_empty() && !is_shell).then_some(LookAlike { range: start..text.len() - rest.len(), name })
}

#[derive(Debug)]
enum Literal {
    NotATemplate { place: Verbatim, name: String, written: Text, value: Option<Text> },
    OtherSyntax { written: Text, name: String },
}

impl Cause for Literal {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        match self {
            Literal::NotATemplate { place, name, written, value } => {
                Wording::new(place.is_not_a_template(placeholder(name)))
                    .and(say!("Write the text out."))
                    .fix(value.as_ref().and_then(|value| write_out(workspace, written, value)))
            }
            Literal::OtherSyntax { written, name } => {
                let right = placeholder(name);
                let wording = Wording::new(say!(
                    "{written} is not a form that Kiki substitutes, so it reaches the model as written. Write exactly {right}.",
                    written = code(written),
                    right
                ));
                // Braces would end a plain scalar inside a flow mapping.
                let source_before = written.source().map(|source| &source[..span.start()]);
                let line = source_before.and_then(|before| before.rsplit('\n').next()).unwrap_or_default();
                if written.style == Style::Plain && line.contains(['{', '[']) {
                    return wording;
                }
                wording.fix(Fix::guess(say!("Write {right}", right), span, format!("${{{name}}}")))
            }
        }
    }
}

fn write_out(workspace: &Workspace, written: &Text, value: &Text) -> Option<Fix> {
    let unfit: &[char] = match written.style {
        Style::Double => &[],
        Style::Single => &['\'', '\n'],
        Style::Block => &['\n'],
        Style::Plain | Style::BareKey => &['\'', '"', '\n', ':', '#', ',', '[', ']', '{', '}'],
    };
    if value.is_empty() || value.contains(unfit) || value.contains("${") || !secrets::is_free_to_copy(workspace, value)
    {
        return None;
    }
    Some(Fix { title: say!("Write out the value of {name}", name = code(written)), ..written.replace_with(value) })
}

impl Verbatim {
    fn is_not_a_template(self, name: String) -> String {
        match self {
            Verbatim::VariableValue => {
                say!("A variable's value is not a template, so {name} reaches the model as written.", name)
            }
            Verbatim::ModelPrompt => {
                say!("This `prompt` is not a template, so {name} reaches the model as written.", name)
            }
            Verbatim::RecipeText => {
                say!("A Recipe's text is not a template, so {name} reaches the model as written.", name)
            }
            Verbatim::Cognition => say!("Cognition is not a template, so {name} reaches the model as written.", name),
            Verbatim::Persona => say!("A persona is not a template, so {name} reaches the model as written.", name),
        }
    }
}
