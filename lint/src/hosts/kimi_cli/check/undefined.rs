//! Names that a template uses and that have no value.

use std::path::Path;
use std::sync::Arc;

use promptls_schemas::kimi_cli::template::{ROLE_ADDITIONAL, VARIABLES, find_variable};
use rustc_hash::FxHashMap;

use super::{Misspelt, assignment, outcome};
use crate::hosts::kimi_cli::merged::MergedSpec;
use crate::hosts::kimi_cli::template::{self, Absence, Judgement, Template, Undefined};
use crate::suggest::{Near, did_you_mean, nearest};
use crate::syntax::Text;
use crate::wording::code;
use crate::{Cause, Document, Fault, Severity, Span, Wording, Workspace, rules, say, say_count};

const MOST_COMPARED: usize = 200;

#[derive(Debug)]
struct UndefinedName {
    found: Undefined,
    reason: Reason,
    spec: Arc<Path>,
    /// Where that spec names the template.
    place: Span,
    is_subagent: bool,
    other_specs: usize,
}

#[derive(Debug)]
enum Reason {
    Known(Absence),
    /// It is part of this argument's name, which Jinja reads as arithmetic.
    PartOf(String),
    Slip(Near),
    RoleWithoutDefault,
    SetElsewhere,
    CodeSample,
    NotGiven,
}

pub fn check(workspace: &Workspace, judged: &[(MergedSpec, &Judgement)], misspelt: &mut Misspelt) -> Vec<Fault> {
    let mut users: FxHashMap<Span, Vec<(MergedSpec, &Undefined)>> = FxHashMap::default();
    for (agent, judgement) in judged {
        for found in &judgement.undefined {
            users.entry(found.name.span).or_default().push((*agent, found));
        }
    }
    let mut faults = Vec::new();
    for mut users in users.into_values() {
        users.sort_by_key(|(_, found)| !found.is_certain);
        let (agent, found) = users[0];
        let document = workspace.document(found.name.span.file);
        let (reason, span) = diagnose(&document, agent, found);
        if let Reason::PartOf(name) | Reason::Slip(Near { name, .. }) = &reason {
            misspelt.insert(name.clone());
        }
        let spec = agent.file().spec();
        let cause = UndefinedName {
            found: found.clone(),
            reason,
            spec: agent.file().place.path.clone(),
            place: spec.setting("system_prompt_path").map_or(spec.head, |entry| entry.span()),
            is_subagent: agent.file().is_subagent,
            other_specs: users.len() - 1,
        };
        let severity = if found.is_certain { Severity::Error } else { Severity::Warning };
        faults.push(Fault::new(&rules::UNKNOWN_VARIABLE, span, cause).with_severity(severity));
    }
    faults
}

/// Why the name has no value, and the span that shows it.
fn diagnose(document: &Document, agent: MergedSpec, found: &Undefined) -> (Reason, Span) {
    let (name, tag) = (&found.name, whole_tag(document, &found.name));
    if let Some(absence) = found.cause {
        return (Reason::Known(absence), tag);
    }
    let entries = agent.chain().flat_map(|file| file.spec().argument_entries());
    let arguments: Vec<&str> = entries.take(MOST_COMPARED).map(|entry| &*entry.key).collect();
    for key in &arguments {
        if let Some(span) = as_part_of(document, name, key) {
            return (Reason::PartOf(key.to_string()), span);
        }
    }
    let is_sample = template::is_in_code(document, name.span.start());
    let locals = &Template::of(document).locals;
    let mut known = arguments;
    known.extend(VARIABLES.iter().map(|variable| variable.name));
    if agent.extends_default() {
        known.push(ROLE_ADDITIONAL);
    }
    known.extend(locals.keys().take(MOST_COMPARED).map(|local| local.as_str()));

    let reason = if let Some(near) = other_name(name, is_sample).or_else(|| nearest(name, known)) {
        // A name like the user's own argument may as well be meant as text.
        let is_certain = near.is_certain && !is_sample && find_variable(&near.name).is_some();
        Reason::Slip(Near { is_certain, ..near })
    } else if name.value == ROLE_ADDITIONAL {
        Reason::RoleWithoutDefault
    } else if locals.contains_key(&**name) {
        Reason::SetElsewhere
    } else if is_sample {
        Reason::CodeSample
    } else {
        Reason::NotGiven
    };
    (reason, tag)
}

/// The built-in variable that an older version, or Kimi Code, calls `name`.
fn other_name(name: &str, is_sample: bool) -> Option<Near> {
    if let Some(rest) = name.strip_prefix("ENSOUL") {
        return Some(Near { name: find_variable(&format!("KIMI{rest}"))?.name.to_owned(), is_certain: true });
    }
    let variable = VARIABLES.iter().find(|variable| !is_sample && variable.successor == Some(name))?;
    Some(Near { name: variable.name.to_owned(), is_certain: false })
}

/// Where `key`, which holds `-` or `.`, is written around `name`.
fn as_part_of(document: &Document, name: &Text, key: &str) -> Option<Span> {
    if key.len() <= name.len() || !key.contains(['-', '.']) {
        return None;
    }
    let mut starts = key.match_indices(&**name).filter_map(|(at, _)| name.span.start().checked_sub(at));
    let start = starts.find(|&start| document.text.as_bytes()[start..].starts_with(key.as_bytes()))?;
    Some(document.span(start..start + key.len()))
}

/// `${name}` if the tag holds no more, else the name.
fn whole_tag(document: &Document, name: &Text) -> Span {
    let range = name.span.range();
    let is_whole = document.text[..range.start].ends_with("${") && document.text[range.end..].starts_with('}');
    if is_whole { document.span(range.start - 2..range.end + 1) } else { name.span }
}

impl Cause for UndefinedName {
    fn word(&self, _: Span, workspace: &Workspace) -> Wording {
        let name = &self.found.name;
        let document = workspace.document(name.span.file);
        let opener = document.text[..name.span.start()].trim_end_matches(' ').strip_suffix("${").map(str::len);
        let escape = opener.map(|at| template::escape_fix(&document, at));
        let define = || {
            let title = say!("Add the argument {name}", name = code(name));
            assignment(&workspace.document(self.place.file), &["system_prompt_args", name], "".into(), title)
        };
        let give_a_value = say!("Give it a value under `system_prompt_args`.");

        let wording = Wording::new(self.fault(workspace)).label(self.place, say!("this spec renders the template"));
        match &self.reason {
            Reason::Known(absence) => wording.and(explanation(*absence)),
            Reason::PartOf(key) => wording
                .and(say!("Jinja does not read {key} as one name; use `_` in the argument's name.", key = code(key))),
            Reason::Slip(near) => {
                wording.and(did_you_mean(Some(near))).fix(name.replace_with(&near.name).safe_if(near.is_certain))
            }
            Reason::RoleWithoutDefault => {
                wording.and(say!("Only `extend: default` defines it.")).and(give_a_value).fix(define())
            }
            Reason::SetElsewhere => wording.and(say!("The template sets it only later, or inside a loop or macro.")),
            Reason::CodeSample => wording.and(template::escape_advice("${")).fix(escape).fix(define()),
            Reason::NotGiven => wording.and(give_a_value).and(template::escape_advice("${")).fix(escape).fix(define()),
        }
    }
}

impl UndefinedName {
    fn fault(&self, workspace: &Workspace) -> String {
        let name = code(&self.found.name);
        let mut specs = code(workspace.settings.show(&self.spec));
        if self.other_specs > 0 {
            specs = say_count!(
                self.other_specs,
                "{spec} and {count} other spec",
                "{spec} and {count} other specs",
                spec = specs
            );
        }
        let outcome =
            if self.is_subagent { say!("Kimi CLI cannot launch this subagent") } else { outcome().to_owned() };
        if !self.found.is_certain {
            say!("{name} is not defined for {specs}, so {outcome} if it gets here.", name, specs, outcome)
        } else if self.found.systems.is_empty() {
            say!("{name} is not defined for {specs}, so {outcome}.", name, specs, outcome)
        } else {
            let systems = match self.found.systems[..] {
                [one, other] => say!("{one} or {other}", one, other),
                ref all => all.concat(),
            };
            say!("{name} is not defined for {specs}, so {outcome} on {systems}.", name, specs, outcome, systems)
        }
    }
}

fn explanation(absence: Absence) -> String {
    match absence {
        Absence::NotExported => say!("The imported file does not define it."),
        Absence::NoContext => {
            say!("A file that is imported, or included `without context`, sees no variables; load it `with context`.")
        }
        Absence::PartlySet => say!("Only some branches above set it."),
        Absence::PathObject => {
            say!("The working directory is a path object; write `(KIMI_WORK_DIR|string)` to get a string.")
        }
        Absence::StringAttribute => say!("What stands before the dot is a string, which has no such attribute."),
        Absence::NotPassed => say!("A call of this macro does not give it."),
    }
}
