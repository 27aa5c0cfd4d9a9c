//! `[prompt.variables]`, and the placeholders in texts that have no variables filled.

use std::iter;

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
use crate::hosts::kiki::excerpt::Excerpt;
use crate::hosts::kiki::form::cognition::CognitionSlot;
use crate::hosts::kiki::form::escapes;
use crate::hosts::kiki::form::literals::{Verbatim, in_verbatim_text, look_alikes_in};
use crate::hosts::kiki::home::Home;
use crate::hosts::kiki::keys::{entries_in, table_at};
use crate::hosts::kiki::overrides::Layer;
use crate::hosts::kiki::overrides::OverrideFile;
use crate::hosts::kiki::profile::ProfileLayer;
use crate::hosts::kiki::variables::is_reserved;
use crate::hosts::kiki::{fixes, profile};
use crate::locale::translate;
use crate::syntax::{self, Entry, Table, Text, placeholders};
use crate::wording::code;
use crate::{Fault, Span, Workspace, limits, rules, say};

pub fn check(workspace: &Workspace, excerpt: &Excerpt) -> Verdict {
    let home = excerpt.home;
    let mut faults = Vec::new();
    for Entry { key, value } in &home.config.variables.all {
        if is_reserved(key) {
            faults.push(Fault::new(&rules::RESERVED_VARIABLE, key.span, VariableFault::Reserved(key.clone())));
        }
        let Some(text) = value.as_text() else { continue };
        // A value is the one way to emit a literal `${...}`, so only a reference to another variable is suspect.
        let is_other = |name: &str| name != &**key && home.config.variable(name).is_some();
        faults.extend(in_verbatim_text(text, Verbatim::VariableValue, Some(&home.config.variables), is_other));
        faults.extend(escapes::check(text));
    }
    for text in executor_prompts(home, excerpt.profiles.iter().map(|(_, own)| *own)) {
        faults.extend(literal_placeholders::check_text(text, &VARIABLES, &home.config.variables, &workspace.settings));
    }
    faults.extend(in_cognition(workspace, excerpt));
    if excerpt.has_config {
        faults.extend(unused(workspace, home));
    }
    let mut verdict = Verdict::from(faults);
    // A value whose id is a slip is in no chain, so nothing else judges its text.
    let files: Vec<_> = excerpt.override_files().map(|file| OverrideFile::of(&workspace.document(file))).collect();
    let in_blocks = excerpt.layers().flat_map(Layer::parts).flat_map(|part| &part.misfiled);
    for value in in_blocks.chain(files.iter().flat_map(|file| &file.misfiled)) {
        verdict.extend(field_value(workspace, home, value, true));
    }
    verdict
}

/// Whether Kiki would fill `name` in a profile's body, and leaves it in a text that is no template.
pub fn is_variable(home: &Home, name: &str) -> bool {
    name != "delegation_context" && (VARIABLES.describe(name).is_some() || home.config.variable(name).is_some())
}

fn in_cognition(workspace: &Workspace, excerpt: &Excerpt) -> Vec<Fault> {
    let home = excerpt.home;
    let check = |text: &Text| {
        in_verbatim_text(text, Verbatim::Cognition, Some(&home.config.variables), |name| is_variable(home, name))
    };
    let mut faults = Vec::new();
    for cognition in excerpt.models().iter().filter_map(|model| model.table.table("cognition")) {
        faults.extend(CognitionSlot::all_in(cognition).iter().filter_map(CognitionSlot::inline_text).filter_map(check));
    }
    let files: FxHashSet<_> = home.config.models.cognition_files.values().flatten().collect();
    for &file in files.into_iter().filter(|file| excerpt.focus.has(**file)) {
        faults.extend(check(&syntax::parse(&workspace.document(file), PROMPT_TEXT.syntax).body));
    }
    faults
}

/// The templates in each `executor_prompt` of the configuration and of `profiles`.
fn executor_prompts<'a>(home: &'a Home, profiles: impl Iterator<Item = &'a ProfileLayer>) -> Vec<&'a Text> {
    let mut prompts: Vec<&Table> = profiles.filter_map(|own| own.table.table("executor_prompt")).collect();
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
    let mut unseen: FxHashSet<&str> = config.variable_names().collect();
    for name in placeholder_names(workspace, home) {
        // A slip for a variable has a fault of its own.
        let meant = if config.variable(&name).is_some() { None } else { config.variables.nearest(&name) };
        unseen.remove(meant.as_ref().map_or(&*name, |near| &near.name));
        if unseen.is_empty() {
            break;
        }
    }
    let mut faults = Vec::new();
    for Entry { key, value } in config.variables.all.iter().filter(|entry| unseen.contains(&*entry.key)) {
        let is_sound = is_identifier(key) && !is_reserved(key) && value.as_text().is_some();
        if is_sound && Some(key.span.file) != home.folders.inherited_config && faults.len() < limits::FINDINGS_PER_FILE
        {
            faults.push(Fault::new(&rules::UNUSED_VARIABLE, key.span, VariableFault::Unused(key.clone())));
        }
    }
    faults
}

/// The names that the home's placeholders start with, well formed or not, each once.
fn placeholder_names(workspace: &Workspace, home: &Home) -> impl Iterator<Item = Substr> {
    let parts = || home.layers().flat_map(Layer::parts);
    let listed = parts().flat_map(|part| &part.files).filter_map(|listed| listed.file.as_ref());
    let in_files = listed.chain(&home.unlisted).flat_map(|file| file.values.iter().chain(&file.misfiled));
    let values = parts().flat_map(|part| part.values.iter().chain(&part.misfiled)).chain(in_files);
    let definitions = home.config.variables.all.iter().filter_map(|entry| entry.value.as_text());
    let for_executors = iter::once_with(|| executor_prompts(home, home.profiles.judged().map(|(_, own)| own)));
    let texts = values.map(|value| &value.text).chain(definitions).chain(for_executors.flatten());
    let in_texts = texts.flat_map(|text| names_in(text, home));

    let profiles = home.profiles.all().iter().filter_map(|profile| profile.definition.as_ref());
    let profiles = profiles.map(|definition| (definition.name.span.file, definition.kind));
    let bodies = profiles.chain(home.profiles.routes.iter().map(|route| (route.file, &ROUTE)));
    let in_bodies =
        bodies.flat_map(|(file, kind)| profile::body_facts(&workspace.document(file), kind).variables.clone());

    let mut seen = FxHashSet::default();
    in_texts.chain(in_bodies).filter(move |name| seen.insert(name.clone()))
}

fn names_in(text: &Text, home: &Home) -> impl Iterator<Item = Substr> {
    let names =
        placeholders::expressions(text).filter_map(|expression| expression.inner.trim().split([':', '.', '|']).next());
    let look_alikes = look_alikes_in(text).map(|found| found.name).filter(|name| home.config.variable(name).is_some());
    names.chain(look_alikes).map(|name| text.value.substr_from(name))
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
