//! Variables in a skill's prose that the host leaves as written.

use std::cell::LazyCell;

use promptls_schemas::FileKind;
use promptls_schemas::family::{COMMON_VARIABLES, SkillFormat};

use super::erased_text;
use crate::fault::{Cause, Wording};
use crate::suggest::nearest;
use crate::syntax::code_ranges::CodeRanges;
use crate::syntax::{self, Text, placeholders};
use crate::wording::placeholder;
use crate::{Document, Fault, Host, Span, Workspace, limits, rules, say};

/// The faults that a skill's prose alone shows.
pub fn check<'a>(document: &'a Document, kind: &'static FileKind, format: &'static SkillFormat) -> &'a [Fault] {
    if !document.text.contains('$') {
        return &[];
    }
    let faults: &Vec<Fault> = document.cached_by((kind, format), |document, (kind, format)| {
        let parsed = syntax::parse(document, kind.syntax);
        let mut faults = erased_text::check(&parsed.body, &parsed.table(), kind.host);
        faults.extend(foreign_variables(&parsed.body, format, kind.host));
        faults.extend(plugin_root(&parsed.body, format, kind.host));
        faults.extend(prompt_variable(&parsed.body, kind.host));
        faults
    });
    faults
}

/// The first use of each variable that stands for one of the host's.
fn foreign_variables(body: &Text, format: &SkillFormat, host: Host) -> Vec<Fault> {
    let mut uses: Vec<(&'static str, Vec<Text>)> = Vec::new();
    for expression in placeholders::expressions(body).take(limits::FINDINGS_SOUGHT) {
        let Some(meant) = expression.name().and_then(|name| meant_by(name, format)) else { continue };
        let name = body.part(expression.inner_range());
        match uses.iter_mut().find(|(_, names)| names[0].value == name.value) {
            Some((_, names)) => names.push(name),
            None => uses.push((meant, vec![name])),
        }
    }
    let fault = |(meant, names): (&'static str, Vec<Text>)| {
        let span = Span::new(body.span.file, names[0].span.start() - 2..names[0].span.end() + 1);
        Fault::new(&rules::LITERAL_PLACEHOLDER, span, Unexpanded::Foreign { host, names, meant })
    };
    uses.into_iter().map(fault).collect()
}

/// The host's variable for another tool's twin of it, or for a slip.
fn meant_by(name: &str, format: &SkillFormat) -> Option<&'static str> {
    let mut ours = format.variables.iter().map(|(name, _)| *name);
    if ours.clone().any(|known| known == name) {
        return None;
    }
    let (tool, rest) = name.split_once('_')?;
    if let Some(near) = nearest(name, ours.clone()) {
        return ours.find(|known| *known == near.name);
    }
    if !["CLAUDE", "KIMI", "KIKI"].contains(&tool) {
        return None;
    }
    ours.find(|known| known.split_once('_').is_some_and(|(_, own)| own == rest))
}

/// The first use of a variable for a plugin's folder, which only hooks get.
fn plugin_root(body: &Text, format: &SkillFormat, host: Host) -> Option<Fault> {
    let &(own_folder, _) = format.variables.iter().find(|(name, _)| name.ends_with("_SKILL_DIR"))?;
    let is_root = |name: &str| matches!(name, "CLAUDE_PLUGIN_ROOT" | "KIMI_PLUGIN_ROOT");
    let found = placeholders::expressions(body).find(|expression| expression.name().is_some_and(is_root))?;
    let cause = Unexpanded::PluginRoot { host, name: found.inner.to_owned(), own_folder };
    Some(Fault::new(&rules::LITERAL_PLACEHOLDER, body.span_of(found.range), cause))
}

/// The first variable of an agent's body in a skill's prose.
fn prompt_variable(body: &Text, host: Host) -> Option<Fault> {
    let code = LazyCell::new(|| CodeRanges::of(body));
    for expression in placeholders::expressions(body) {
        let Some(&(name, _)) = COMMON_VARIABLES.iter().find(|(known, _)| Some(*known) == expression.name()) else {
            continue;
        };
        if !code.contains(expression.range.start) {
            let span = body.span_of(expression.range);
            return Some(Fault::new(&rules::LITERAL_PLACEHOLDER, span, Unexpanded::OfAgents { host, name }));
        }
    }
    None
}

#[derive(Debug)]
enum Unexpanded {
    /// `names` are all the uses of one name.
    Foreign {
        host: Host,
        names: Vec<Text>,
        meant: &'static str,
    },
    PluginRoot {
        host: Host,
        name: String,
        own_folder: &'static str,
    },
    OfAgents {
        host: Host,
        name: &'static str,
    },
}

impl Cause for Unexpanded {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        match self {
            Unexpanded::Foreign { host, names, meant } => {
                let mut fix = names[0].replace_with(meant);
                for name in &names[1..] {
                    fix = fix.and(name.span, *meant);
                }
                Wording::new(say!(
                    "{host} does not expand {written}, so it reaches the model as written. Write {variable}.",
                    host = host.title(),
                    written = placeholder(&names[0]),
                    variable = placeholder(meant)
                ))
                .fix(fix)
            }
            Unexpanded::PluginRoot { host, name, own_folder } => Wording::new(say!(
                "{host} does not expand {written}, so it reaches the model as written. Start the path at {variable}.",
                host = host.title(),
                written = placeholder(name),
                variable = placeholder(own_folder)
            )),
            Unexpanded::OfAgents { host, name } => Wording::new(say!(
                "{host} fills in {variable} only in an agent's prompt, so here it reaches the model as written. Say it in words.",
                host = host.title(),
                variable = placeholder(name)
            )),
        }
    }
}
