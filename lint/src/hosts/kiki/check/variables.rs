//! `[prompt.variables]`, and the placeholders in texts that have no variables filled.

use arcstr::Substr;
use promptls_schemas::kiki::config::{DROPS_PROMPT, is_identifier};
use promptls_schemas::kiki::vocabulary::VARIABLES;
use promptls_schemas::kiki::{PROMPT_TEXT, ROUTE};
use rustc_hash::FxHashSet;

use super::field_value;
use crate::fault::{Cause, Wording};
use crate::finding::Tag;
use crate::hosts::Verdict;
use crate::hosts::family::literal_placeholders;
use crate::hosts::kiki::form::cognition::CognitionSlot;
use crate::hosts::kiki::form::escapes;
use crate::hosts::kiki::form::literals::{Verbatim, in_verbatim_text, look_alikes_in};
use crate::hosts::kiki::home::Home;
use crate::hosts::kiki::keys::{entries_in, table_at};
use crate::hosts::kiki::overrides::{Layer, Part, Value};
use crate::hosts::kiki::variables::is_reserved;
use crate::hosts::kiki::{fixes, profile};
use crate::locale::translate;
use crate::syntax::{self, Entry, Table, Text, placeholders};
use crate::wording::code;
use crate::{Fault, Span, Workspace, limits, rules, say};

pub fn check(workspace: &Workspace, home: &Home) -> Verdict {
    let mut faults = Vec::new();
    for Entry { key, value } in &home.config.variables.all {
        if is_reserved(key) {
            faults.push(Fault::new(&rules::RESERVED_VARIABLE, key.span, VariableFault::Reserved(key.clone())));
        }
        let Some(text) = value.as_text() else { continue };
        // A value is the one way to emit a literal `${...}`, so only a reference to another variable is suspect.
        let is_other = |name: &str| name != &**key && home.config.variable(name).is_some();
        faults.extend(in_verbatim_text(text, Verbatim::VariableValue, is_other));
        faults.extend(escapes::check(text));
    }
    for text in executor_prompts(home) {
        faults.extend(literal_placeholders::check_text(text, &VARIABLES, &home.config.variables, &workspace.settings));
    }
    faults.extend(in_cognition(workspace, home));
    faults.extend(unused(workspace, home));
    let mut verdict = Verdict::from(faults);
    for value in misfiled(home) {
        verdict.extend(field_value(workspace, home, value, true));
    }
    verdict
}

/// The values whose id is a slip, each once.
fn misfiled(home: &Home) -> impl Iterator<Item = &Value> {
    let mut seen = FxHashSet::default();
    let listed = home.layers().flat_map(Layer::listed).filter_map(|listed| listed.file.as_ref());
    let files = listed.chain(&home.unlisted).filter(move |file| seen.insert(file.id));
    home.layers().flat_map(Layer::parts).flat_map(|part| &part.misfiled).chain(files.flat_map(|file| &file.misfiled))
}

/// Whether Kiki would fill `name` in a profile's body, and leaves it in a text that is no template.
pub fn is_variable(home: &Home, name: &str) -> bool {
    name != "delegation_context" && (VARIABLES.describe(name).is_some() || home.config.variable(name).is_some())
}

fn in_cognition(workspace: &Workspace, home: &Home) -> Vec<Fault> {
    let check = |text: &Text| in_verbatim_text(text, Verbatim::Cognition, |name| is_variable(home, name));
    let mut faults = Vec::new();
    for cognition in home.config.models.all.iter().filter_map(|model| model.table.table("cognition")) {
        faults.extend(CognitionSlot::all_in(cognition).iter().filter_map(CognitionSlot::inline_text).filter_map(check));
    }
    let files: FxHashSet<_> = home.config.models.cognition_files.values().flatten().collect();
    for &file in files {
        faults.extend(check(&syntax::parse(&workspace.document(file), PROMPT_TEXT.syntax).body));
    }
    faults
}

/// The templates in each `executor_prompt`.
fn executor_prompts(home: &Home) -> Vec<&Text> {
    let mut prompts: Vec<&Table> =
        home.profiles.judged().filter_map(|(_, own)| own.table.table("executor_prompt")).collect();
    if let Some(executors) = table_at(&home.config.table, &["agent_executor_overrides"]) {
        let settings = executors.entries.iter().filter_map(|executor| executor.value.as_table());
        prompts.extend(settings.filter_map(|settings| table_at(settings, &["defaults", "executor_prompt"])));
    }
    let mut texts = Vec::new();
    for prompt in prompts {
        let by_engine = entries_in(prompt, "per_engine").iter().filter_map(|engine| engine.value.as_table());
        for table in [prompt].into_iter().chain(by_engine) {
            texts.extend(["body", "append"].into_iter().filter_map(|key| table.text(key)));
        }
    }
    texts
}

fn unused(workspace: &Workspace, home: &Home) -> Vec<Fault> {
    let config = &home.config;
    let is_all_known = home.profiles.is_read && config.is_complete && !config.table.damaged && !home.is_base;
    if config.variables.all.is_empty() || !is_all_known {
        return Vec::new();
    }
    let mut used = FxHashSet::default();
    for name in placeholder_names(workspace, home) {
        // A slip for a variable has a fault of its own.
        let meant = if config.variable(&name).is_some() { None } else { config.variables.nearest(&name) };
        used.insert(meant.map_or(name, |near| near.name.into()));
    }
    let mut faults = Vec::new();
    for Entry { key, value } in config.variables.all.iter().filter(|entry| !used.contains(&entry.key.value)) {
        let is_sound = is_identifier(key) && !is_reserved(key) && value.as_text().is_some();
        if is_sound && Some(key.span.file) != home.folders.inherited_config && faults.len() < limits::FINDINGS_PER_FILE
        {
            faults.push(Fault::new(&rules::UNUSED_VARIABLE, key.span, VariableFault::Unused(key.clone())));
        }
    }
    faults
}

/// The name that each placeholder of the home starts with, well formed or not.
fn placeholder_names(workspace: &Workspace, home: &Home) -> FxHashSet<Substr> {
    let mut names = FxHashSet::default();
    let listed = home.layers().flat_map(Layer::parts).flat_map(Part::sources).map(|(_, value)| value);
    let values =
        listed.chain(home.unlisted.iter().flat_map(|file| &file.values)).chain(misfiled(home)).map(|value| &value.text);
    let definitions = home.config.variables.all.iter().filter_map(|entry| entry.value.as_text());
    for text in values.chain(definitions).chain(executor_prompts(home)) {
        for expression in placeholders::expressions(text) {
            let name = expression.inner.trim().split([':', '.', '|']).next().unwrap_or_default();
            names.insert(text.value.substr_from(name));
        }
        let look_alikes = look_alikes_in(text).filter(|found| home.config.variable(found.name).is_some());
        names.extend(look_alikes.map(|found| text.value.substr_from(found.name)));
    }
    let profiles = home.profiles.all().iter().filter_map(|profile| profile.definition.as_ref());
    let profiles = profiles.map(|definition| (definition.name.span.file, definition.kind));
    for (file, kind) in profiles.chain(home.profiles.routes.iter().map(|route| (route.file, &ROUTE))) {
        names.extend(profile::body_facts(&workspace.document(file), kind).variables.iter().cloned());
    }
    names
}

#[derive(Debug)]
enum VariableFault {
    Reserved(Text),
    Unused(Text),
}

impl Cause for VariableFault {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        match self {
            VariableFault::Reserved(name) => Wording::new(say!(
                "{name} is a built-in name, so {outcome}. Choose another.",
                name = code(name),
                outcome = translate(DROPS_PROMPT)
            )),
            VariableFault::Unused(name) => Wording::new(say!(
                "No override or profile that promptls read uses the variable {name}. Remove it, unless another project does.",
                name = code(name)
            ))
            .tag(Tag::Unused)
            .fix(fixes::remove(workspace, span, name)),
        }
    }
}
