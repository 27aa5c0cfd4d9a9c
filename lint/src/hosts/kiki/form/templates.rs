//! The `${variables}` in a field's value.

use std::path::Path;
use std::sync::Arc;

use promptls_schemas::kiki::RECIPE;
use promptls_schemas::kiki::registry::{FORBIDDEN_VARIABLES, RESERVED_VARIABLES};

use super::{FAILS_BINDING, Outcome};
use crate::fault::{Cause, Wording};
use crate::hosts::family::literal_placeholders::CustomVariables;
use crate::hosts::kiki::fixes;
use crate::hosts::kiki::registry::Field;
use crate::hosts::kiki::variables::Variables;
use crate::locale::translate;
use crate::suggest::{Near, did_you_mean, nearest};
use crate::syntax::edit::guess;
use crate::syntax::placeholders::{self, Expression};
use crate::syntax::{Style, Text, spelling};
use crate::wording::{all_of, code, full_width_advice, placeholder};
use crate::{Fault, Fix, Settings, Span, Workspace, limits, phrase, rules, say};

/// One value of one field, as Kiki would check it.
pub struct Template<'a> {
    pub field: &'a Field,
    pub key: Span,
    pub text: &'a Text,
    pub custom: Custom<'a>,
    /// Kiki checks only the value that wins, except in a Recipe.
    pub always_loses: bool,
}

/// The user's variables, as one value sees them.
#[derive(Clone, Copy)]
pub enum Custom<'a> {
    Known(&'a Variables),
    /// There is no home to ask.
    Unknown,
    /// Recipes see none.
    Hidden,
}

#[derive(Default)]
pub struct TemplateFaults {
    pub faults: Vec<Fault>,
    /// It uses a variable that could not be looked up.
    pub is_partial: bool,
}

impl<'a> Template<'a> {
    pub fn in_recipe(field: &'a Field, key: Span, text: &'a Text) -> Template<'a> {
        Template { field, key, text, custom: Custom::Hidden, always_loses: false }
    }

    pub fn check(&self, settings: &Settings) -> TemplateFaults {
        let mut found = TemplateFaults::default();
        let mut missing: Vec<&String> = self.field.required.iter().collect();
        for expression in placeholders::expressions(self.text).take(limits::FINDINGS_SOUGHT) {
            // A slip in a required placeholder is one fault, not also its absence.
            missing.retain(|name| *name != expression.inner.trim());
            let span = self.text.span_of(expression.range.clone());
            let Some(name) = expression.name() else {
                found.faults.push(self.fault(&rules::MALFORMED_VARIABLE, span, self.malformed(&expression, settings)));
                continue;
            };
            if FORBIDDEN_VARIABLES.contains(&name) {
                found.faults.push(self.fault(&rules::RESERVED_VARIABLE, span, What::Forbidden(name.to_owned())));
            } else if self.is_defined(name, settings) {
                continue;
            } else if RESERVED_VARIABLES.contains(&name) {
                found.faults.push(self.fault(&rules::UNKNOWN_VARIABLE, span, What::NotAllowed(name.to_owned())));
            } else if matches!(self.custom, Custom::Unknown) {
                found.is_partial = true;
            } else {
                let near = self.nearest(name);
                missing.retain(|required| near.as_ref().is_none_or(|near| near.name != **required));
                let what = self.undefined(self.text.part(expression.inner_range()), near);
                found.faults.push(self.fault(&rules::UNKNOWN_VARIABLE, span, what));
            }
        }
        if !missing.is_empty() && !self.text.is_empty() {
            let placeholders = missing.iter().map(|name| format!("${{{name}}}")).collect();
            let what = What::Missing { text: self.text.clone(), placeholders };
            found.faults.push(self.fault(&rules::MISSING_PLACEHOLDER, self.key, what));
        }
        found
    }

    fn is_defined(&self, name: &str, settings: &Settings) -> bool {
        self.field.variables.iter().chain(&settings.extra_variables).any(|known| known == name)
            || matches!(self.custom, Custom::Known(variables) if variables.may_define(name))
    }

    fn nearest(&self, name: &str) -> Option<Near> {
        let custom = if let Custom::Known(variables) = self.custom { variables.nearest(name) } else { None };
        nearest(name, self.field.variables.iter().chain(custom.as_ref().map(|near| &near.name)))
    }

    fn undefined(&self, name: Text, near: Option<Near>) -> What {
        match self.custom {
            Custom::Known(variables) => What::Undefined { name, near, config: variables.config_path.clone() },
            Custom::Unknown | Custom::Hidden => What::HiddenFromRecipe { name, near },
        }
    }

    fn malformed(&self, expression: &Expression, settings: &Settings) -> What {
        let (written, name) = (self.text.part(expression.range.clone()), expression.inner.trim());
        if !expression.is_closed {
            let next = self.text[expression.range.end..].chars().next();
            What::Unclosed { written, next }
        } else if placeholders::is_name(name) {
            What::Spaces { written, name: name.to_owned(), is_defined: self.is_defined(name, settings) }
        } else {
            What::NotAName(written)
        }
    }

    fn fault(&self, rule: &'static rules::Rule, span: Span, what: What) -> Fault {
        let outcome = match self.custom {
            Custom::Hidden => RECIPE.refusal,
            _ if self.always_loses => phrase!("agents would fail to start if this value ever won"),
            _ => FAILS_BINDING,
        };
        let cause = TemplateFault { field: self.field.id.to_string(), what, outcome };
        Fault::new(rule, span, cause).warning_if(self.always_loses)
    }
}

#[derive(Debug)]
struct TemplateFault {
    field: String,
    what: What,
    outcome: Outcome,
}

#[derive(Debug)]
enum What {
    Unclosed { written: Text, next: Option<char> },
    Spaces { written: Text, name: String, is_defined: bool },
    NotAName(Text),
    Forbidden(String),
    NotAllowed(String),
    Undefined { name: Text, near: Option<Near>, config: Option<Arc<Path>> },
    HiddenFromRecipe { name: Text, near: Option<Near> },
    Missing { text: Text, placeholders: Vec<String> },
}

impl Cause for TemplateFault {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let (field, outcome) = (code(&self.field), translate(self.outcome));
        let not_a_name = |written: &Text| {
            let written = code(written);
            Wording::new(say!("{written} is not a plain variable name in braces, so {outcome}.", written, outcome))
        };
        match &self.what {
            What::Unclosed { written, next } => {
                let full_width = next.and_then(|next| full_width_advice(&next.to_string()));
                Wording::new(say!("{written} has no closing `}}`, so {outcome}.", written = code(written), outcome))
                    .and(full_width.unwrap_or_else(|| say!("Close it.")))
                    .fix(close(written, *next))
            }
            What::Spaces { written, name, is_defined } => {
                let fix = Fix::guess(say!("Remove the spaces"), written.span_of(2..written.len() - 1), name);
                not_a_name(written).and(say!("Remove the spaces.")).fix(fix.safe_if(*is_defined))
            }
            What::NotAName(written) => not_a_name(written).and(say!(
                "Names use ASCII letters, digits and `_`. Nothing escapes `${{`, but a variable's value may hold it."
            )),
            What::Forbidden(name) => Wording::new(say!(
                "A field cannot use {name}, so {outcome}. An override replaces the built-in text and cannot wrap it; `system.shared` adds to it.",
                name = placeholder(name),
                outcome
            ))
            .fix(Fix::guess(say!("Remove {name}", name = placeholder(name)), span, "")),
            What::NotAllowed(name) => Wording::new(say!(
                "{name} is not allowed in {field}, so {outcome}. Built-in variables work only in the sections that declare them, and in a profile's body.",
                name = placeholder(name),
                field,
                outcome
            )),
            What::Undefined { name, near, config } => {
                let advice = did_you_mean(near.as_ref()).unwrap_or_else(|| {
                    say!("Define it in `[prompt.variables]`. Nothing escapes `${{`, but a variable's value may hold it.")
                });
                Wording::new(say!("{name} is not defined, so {outcome}.", name = placeholder(name), outcome))
                    .and(advice)
                    .fix(near.as_ref().map(|near| name.replace_with(&near.name)))
                    .fix(config.as_ref().and_then(|config| define(name, config, workspace)))
            }
            What::HiddenFromRecipe { name, near } => {
                let advice = did_you_mean(near.as_ref())
                    .unwrap_or_else(|| say!("A Recipe cannot see `[prompt.variables]`; write the text out."));
                let message =
                    say!("{name} is not a variable of {field}, so {outcome}.", name = placeholder(name), field, outcome);
                Wording::new(message).and(advice).fix(near.as_ref().map(|near| name.replace_with(&near.name)))
            }
            What::Missing { text, placeholders } => Wording::new(say!(
                "{field} must keep {placeholders}, so {outcome}. Put it where Kiki's own text should go.",
                field,
                placeholders = all_of(placeholders),
                outcome
            ))
            .fix(append(text, &placeholders.join(" "))),
        }
    }
}

/// Adds the brace after a name, in place of a full-width one if that was typed.
fn close(written: &Text, next: Option<char>) -> Option<Fix> {
    if !placeholders::is_name(&written[2..]) {
        return None;
    }
    let end = written.span.end();
    let typed = if next == Some('｝') { '｝'.len_utf8() } else { 0 };
    Some(Fix::guess(say!("Close the placeholder"), Span::new(written.span.file, end..end + typed), "}"))
}

fn define(name: &str, config: &Path, workspace: &Workspace) -> Option<Fix> {
    const VALUE: &str = "TODO";
    // Upper case is how a shell spells its own variables, and such a one is meant to stay as written.
    if !name.contains(char::is_lowercase) {
        return None;
    }
    let title = say!("Define {name} in `[prompt.variables]`", name = code(name));
    let Some(document) = workspace.read_path(config) else {
        return Some(Fix::create(title, config.to_owned(), format!("[prompt.variables]\n{name} = \"{VALUE}\"\n")));
    };
    Some(guess(title, fixes::editor(&document).set(&["prompt", "variables", name], &VALUE.into())?))
}

fn append(text: &Text, placeholders: &str) -> Fix {
    let title = say!("Add {placeholders}", placeholders = code(placeholders));
    if text.style == Style::Plain {
        // Braces would end a plain scalar inside a flow mapping.
        return Fix::guess(title, text.span, spelling::double_quoted(&format!("{} {placeholders}", &**text)));
    }
    Fix::guess(title, text.span_of(0..text.trim_end().len()).after(), format!(" {placeholders}"))
}
