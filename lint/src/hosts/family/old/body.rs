//! `${variables}` in a prompt body, where an unknown one stays as written.

use std::cell::LazyCell;

use promptls_schemas::family::{KIMI_CLI_VARIABLES, Variables};

use crate::explain::{RenderOptions, marked_placeholder};
use crate::hosts::family::code_ranges::CodeRanges;
use crate::hosts::{Candidate, Referent};
use crate::syntax::{Text, placeholders};
use crate::wording::{code, nearest, placeholder, suggestion};
use crate::{Finding, Fix, limits, rules};

/// A placeholder that is no built-in variable as it stands. Whether that is a fault depends on the user's variables.
#[derive(Clone, Debug)]
pub struct Doubt {
    whole: Text,
    name: Text,
    in_code: bool,
}

pub fn doubts(body: &Text, variables: &Variables) -> Vec<Doubt> {
    let code = LazyCell::new(|| CodeRanges::of(body));
    let single = placeholders::expressions(body).filter_map(|expression| {
        let is_known = expression.name().is_some_and(|name| variables.describe(name).is_some());
        (!is_known).then(|| (expression.range, expression.inner.trim_matches([' ', '{'])))
    });
    let double =
        memchr::memmem::find_iter(body.as_bytes(), "{{").filter(|&at| !body[..at].ends_with('$')).filter_map(|at| {
            let inner = &body[at + 2..body.floor_char_boundary(at + 80)];
            let inner = &inner[..inner.find("}}")?];
            Some((at..at + inner.len() + 4, inner.trim()))
        });
    let named = single.chain(double).filter(|(_, name)| placeholders::is_name(name)).take(limits::FINDINGS_SOUGHT);
    named
        .map(|(range, name)| Doubt {
            in_code: code.contains(range.start),
            whole: body.part(range),
            name: body.part_at(name),
        })
        .collect()
}

impl Doubt {
    /// `custom` are the user's own variables, and `is_custom` looks one up.
    pub fn judge<'a>(
        &self,
        variables: &Variables,
        is_custom: impl Fn(&str) -> bool,
        custom: impl Iterator<Item = &'a str>,
    ) -> Option<Finding> {
        let (name, host) = (&*self.name, variables.host.title());
        let is_known = |name: &str| variables.describe(name).is_some() || is_custom(name);
        let report = |fault: &str, advice: &str| {
            let message = format!("{} {fault}, so it reaches the model as written.{advice}", code(&self.whole));
            Finding::new(&rules::LITERAL_PLACEHOLDER, self.whole.span, message)
        };
        let rewrite =
            |name: &str| Fix::guess(format!("Write {}", placeholder(name)), self.whole.span, format!("${{{name}}}"));
        // In code, a short name such as `os` or `skill` is most likely the sample's own.
        let is_distinctive = !self.in_code || name.contains('_');
        let is_well_formed =
            self.whole.starts_with("${") && self.whole.ends_with('}') && self.whole.len() == name.len() + 3;

        if let Some((_, ours)) = KIMI_CLI_VARIABLES.iter().find(|(theirs, _)| *theirs == name && !is_custom(name)) {
            let fault = format!("is a variable of Kimi CLI, not of {host}");
            return Some(match is_known(ours) {
                true => report(&fault, &format!(" Write {}.", placeholder(ours))).fix(rewrite(ours)),
                false => report(&fault, " It has no counterpart; remove it."),
            });
        }
        if is_known(name) {
            let advice = format!(" Write exactly {}.", placeholder(name));
            let fix = rewrite(name);
            let is_complete = self.whole.ends_with('}') && !self.whole.starts_with("${{");
            return (!is_well_formed && is_distinctive).then(|| {
                report(&format!("is not a form that {host} substitutes"), &advice).fix(is_complete.then_some(fix))
            });
        }
        if !is_well_formed || !is_distinctive {
            return None;
        }
        if variables.removed.contains(&name) {
            return Some(report(&format!("is no longer a variable of {host}"), " Remove it."));
        }
        let near = nearest(name, variables.all().map(|(known, _)| known).chain(custom))?;
        // Upper case is how a shell spells its own variables.
        let is_shell = name.starts_with(char::is_uppercase) && (self.in_code || name == "SHELL");
        let fix = self.name.replace_with(near.name);
        (!is_shell).then(|| report(&format!("is not a variable of {host}"), &suggestion(Some(near), "")).fix(fix))
    }
}

/// The first Jinja2 tag in a body's prose, which shows that the body was written for Kimi CLI.
pub fn jinja_tag(body: &Text, variables: &Variables) -> Option<Finding> {
    let code = LazyCell::new(|| CodeRanges::of(body));
    memchr::memmem::find_iter(body.as_bytes(), "{%").find_map(|at| {
        let tag = &body[at..body.floor_char_boundary(at + 200)];
        let tag = &tag[..tag.find("%}")? + 2];
        let keyword = tag[2..].trim_start_matches(['-', '+', ' ']).split(' ').next()?;
        let is_tag = matches!(keyword, "if" | "for" | "include" | "set" | "raw" | "macro" | "import" | "extends");
        let message = || {
            format!(
                "{} has no template language, so this Jinja2 tag reaches the model as text. Write out the result.",
                variables.host.title()
            )
        };
        (is_tag && !code.contains(at))
            .then(|| Finding::new(&rules::LITERAL_PLACEHOLDER, body.part_at(tag).span, message()))
    })
}

/// `template` with each variable replaced: by `--var`, by `known`, or by a mark if only the running host has it.
pub fn render(
    template: &str,
    variables: &Variables,
    options: &RenderOptions,
    known: impl Fn(&str) -> Option<String>,
) -> String {
    placeholders::substitute(template, |name| {
        let given = options.variable(name).map(str::to_owned).or_else(|| known(name));
        given.or_else(|| match name {
            "product_name" if variables.host == crate::Host::Kiki => Some("Kiki".to_owned()),
            "base_prompt" | "parent_prompt" | "builtin_prompt" if variables.describe(name).is_some() => {
                Some(marked_placeholder("built-in prompt"))
            }
            _ if variables.always_empty.contains(&name) => Some(String::new()),
            _ => variables.describe(name).map(|_| marked_placeholder(name)),
        })
    })
}

pub fn describe_variable(variables: &Variables, name: &str) -> Option<Referent> {
    let description = format!("Built into {}. {}", variables.host.title(), variables.describe(name)?);
    Some(Referent { description, ..Referent::default() })
}

pub fn variable_candidates(variables: &Variables) -> impl Iterator<Item = Candidate> {
    variables.all().map(|(name, description)| Candidate::new(name, description))
}
