//! The `${variables}` in a field's value.

use promptls_schemas::kiki::registry::{FORBIDDEN_VARIABLES, RESERVED_VARIABLES};

use super::{FAILS_BINDING, Value};
use crate::hosts::kiki::config::Config;
use crate::hosts::kiki::registry::Registry;
use crate::syntax::placeholders::{self, Expression};
use crate::syntax::{Style, Text};
use crate::wording::{code, full_width_note, listing, nearest, placeholder, suggestion};
use crate::{Finding, Fix, Settings, limits, rules};

/// The user's variables, as one value sees them.
#[derive(Clone, Copy)]
pub enum Custom<'a> {
    Known(&'a Config),
    /// There is no home to ask.
    Unknown,
    /// Recipes see none.
    Hidden,
}

impl<'a> Custom<'a> {
    pub fn of(config: &'a Config) -> Custom<'a> {
        if config.is_complete { Custom::Known(config) } else { Custom::Unknown }
    }
}

/// Kiki checks only the value that wins, except in a Recipe.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Wins,
    AlwaysLoses,
}

#[derive(PartialEq)]
pub enum Checked {
    Wholly,
    /// It uses a variable that could not be looked up.
    Partly,
}

pub fn check(value: &Value, settings: &Settings, custom: Custom, fate: Fate, findings: &mut Vec<Finding>) -> Checked {
    let (field, text) = (&Registry::of(settings).fields()[value.field], &value.text);
    let outcome = match (custom, fate) {
        (Custom::Hidden, _) => "Kiki refuses this Recipe",
        (_, Fate::Wins) => FAILS_BINDING,
        (_, Fate::AlwaysLoses) => "agents would fail to start if this value ever won",
    };
    let mut report = |rule, span, fault: String, advice: &str, fix: Option<Fix>| {
        findings.push(
            Finding::new(rule, span, format!("{fault}, so {outcome}.{advice}"))
                .warning_if(fate == Fate::AlwaysLoses)
                .fix(fix),
        );
    };
    let mut missing: Vec<&str> = field.required.iter().map(String::as_str).collect();
    let mut checked = Checked::Wholly;

    for expression in placeholders::expressions(text).take(limits::FINDINGS_SOUGHT) {
        // A slip in a required placeholder is one fault, not also its absence.
        missing.retain(|name| *name != expression.inner.trim());
        let span = text.span_of(expression.range.clone());
        let Some(name) = expression.name() else {
            let (fault, advice, fix) = malformed(text, &expression);
            report(&rules::MALFORMED_VARIABLE, span, fault, &advice, fix);
            continue;
        };
        if FORBIDDEN_VARIABLES.contains(&name) {
            report(
                &rules::RESERVED_VARIABLE,
                span,
                format!("A field cannot use {}", placeholder(name)),
                " An override replaces the built-in text and cannot wrap it; `system.shared` adds to it.",
                None,
            );
            continue;
        }
        let allowed = field.variables.iter().map(String::as_str);
        let is_built_in = RESERVED_VARIABLES.contains(&name);
        let defined = match custom {
            _ if allowed
                .clone()
                .chain(settings.extra_variables.iter().map(String::as_str))
                .any(|known| known == name) =>
            {
                continue;
            }
            Custom::Known(config) if config.may_define_variable(name) => continue,
            Custom::Known(config) => Some(config.variable_names()),
            Custom::Unknown if !is_built_in => {
                checked = Checked::Partly;
                continue;
            }
            Custom::Unknown | Custom::Hidden => None,
        };
        let near = nearest(name, allowed.chain(defined.into_iter().flatten().take(1000))).filter(|_| !is_built_in);
        missing.retain(|required| near.is_none_or(|near| near.name != *required));
        let (fault, advice) = match custom {
            _ if is_built_in => (
                format!("{} is not allowed in {}", placeholder(name), code(&field.id)),
                "Built-in variables work only in the sections that declare them, and in a profile's body.",
            ),
            Custom::Hidden => (
                format!("{} is not a variable of {}", placeholder(name), code(&field.id)),
                "A Recipe cannot see `[prompt.variables]`; write the text out.",
            ),
            _ => (
                format!("{} is not defined", placeholder(name)),
                "Define it in `[prompt.variables]`. Nothing escapes `${`, but a variable's value may hold it.",
            ),
        };
        report(
            &rules::UNKNOWN_VARIABLE,
            span,
            fault,
            &suggestion(near, advice),
            text.part(expression.inner_range())
                .correct(near.map(|near| crate::wording::Near { certain: false, ..near })),
        );
    }
    if !missing.is_empty() && !text.is_empty() {
        let written: Vec<String> = missing.iter().map(|name| format!("${{{name}}}")).collect();
        let fault = format!("{} must keep {}", code(&field.id), listing(&written, "and"));
        report(
            &rules::MISSING_PLACEHOLDER,
            value.key,
            fault,
            " Put it where Kiki's own text should go.",
            Some(append(text, &written.join(" "))),
        );
    }
    checked
}

fn malformed(text: &Text, expression: &Expression) -> (String, String, Option<Fix>) {
    let (written, name) = (&text[expression.range.clone()], expression.inner.trim());
    if !expression.is_closed {
        let next = &text[expression.range.end..text.ceil_char_boundary(expression.range.end + 1)];
        let advice = Some(full_width_note(next)).filter(|note| !note.is_empty());
        return (format!("{} has no closing `}}`", code(written)), advice.unwrap_or(" Close it.".to_owned()), None);
    }
    let fault = format!("{} is not a plain variable name in braces", code(written));
    match placeholders::is_name(name) {
        true => (
            fault,
            " Remove the spaces.".to_owned(),
            Some(Fix::safe("Remove the spaces", text.span_of(expression.inner_range()), name)),
        ),
        false => (
            fault,
            " Names use ASCII letters, digits and `_`. Nothing escapes `${`, but a variable's value may hold it."
                .to_owned(),
            None,
        ),
    }
}

fn append(text: &Text, placeholders: &str) -> Fix {
    let title = format!("Add {}", code(placeholders));
    match text.style {
        // Braces would end a plain scalar inside a flow mapping.
        Style::Plain => {
            Fix::guess(title, text.span, serde_json::Value::from(format!("{} {placeholders}", &**text)).to_string())
        }
        _ => Fix::guess(title, text.span_of(0..text.trim_end().len()).after(), format!(" {placeholders}")),
    }
}

/// Reports the first placeholder that `is_known` in text that Kiki does not substitute.
pub fn unsubstituted(text: &Text, what: &str, is_known: impl Fn(&str) -> bool) -> Option<Finding> {
    let expression = placeholders::expressions(text).find(|expression| expression.name().is_some_and(&is_known))?;
    let message = format!(
        "{what} is not a template, so {} reaches the model as written. Write the text out.",
        placeholder(expression.inner)
    );
    Some(Finding::new(&rules::LITERAL_PLACEHOLDER, text.span_of(expression.range), message))
}
