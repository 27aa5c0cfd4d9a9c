//! `[prompt.variables]`, and the placeholders in texts that have no variables filled.

use promptls_schemas::kiki::config::{DROPS_PROMPT, is_identifier};
use promptls_schemas::kiki::vocabulary::VARIABLES;
use promptls_schemas::kiki::{PROMPT_TEXT, ROUTE};
use rustc_hash::FxHashSet;

use crate::fault::{Cause, Wording};
use crate::finding::Tag;
use crate::hosts::Verdict;
use crate::hosts::family::literal_placeholders;
use crate::hosts::kiki::form::cognition::CognitionSlot;
use crate::hosts::kiki::form::escapes;
use crate::hosts::kiki::form::literals::{Verbatim, in_verbatim_text};
use crate::hosts::kiki::home::Home;
use crate::hosts::kiki::keys::{entries_in, table_at};
use crate::hosts::kiki::overrides::{Layer, Part};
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
    faults.into()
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
    if config.variables.all.is_empty() || !home.profiles.is_read || !config.is_complete || config.table.damaged {
        return Vec::new();
    }
    let mut used: FxHashSet<String> = FxHashSet::default();
    let listed = home.layers().flat_map(Layer::parts).flat_map(Part::sources).map(|(_, value)| value);
    let values = listed.chain(home.unlisted.iter().flat_map(|file| &file.values)).map(|value| &value.text);
    for text in values.chain(executor_prompts(home)) {
        for expression in placeholders::expressions(text) {
            if !used.contains(expression.inner.trim()) {
                used.insert(expression.inner.trim().to_owned());
            }
        }
    }
    let mut unused: Vec<&Entry> = config.variables.all.iter().filter(|entry| !used.contains(&*entry.key)).collect();
    // A variable that a base home defines may serve the base.
    unused.retain(|entry| {
        is_identifier(&entry.key)
            && !is_reserved(&entry.key)
            && Some(entry.key.span.file) != home.folders.inherited_config
    });
    if unused.is_empty() {
        return Vec::new();
    }
    let definitions = home.profiles.all().iter().filter_map(|profile| profile.definition.as_ref());
    let bodies = definitions.map(|definition| (definition.name.span.file, definition.kind));
    for (file, kind) in bodies.chain(home.profiles.routes.iter().map(|route| (route.file, &ROUTE))) {
        for name in &profile::body_facts(&workspace.document(file), kind).variables {
            if !used.contains(name.as_str()) {
                used.insert(name.to_string());
            }
        }
    }
    let unused = unused.into_iter().filter(|entry| !used.contains(&*entry.key)).take(limits::FINDINGS_PER_FILE);
    unused
        .map(|entry| Fault::new(&rules::UNUSED_VARIABLE, entry.key.span, VariableFault::Unused(entry.key.clone())))
        .collect()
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
