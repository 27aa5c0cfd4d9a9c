//! Keys of a profile or a route that exclude or need each other. Kiki refuses the file for any of these.

use promptls_schemas::kiki::ROUTE;
use promptls_schemas::kiki::profile::MODEL_LISTS;
use rustc_hash::FxHashSet;

use super::blocks::{Common, declares_nothing, same_without_common};
use super::{Outcome, bodies, paths};
use crate::fault::{Cause, Wording};
use crate::hosts::kiki::fixes;
use crate::hosts::kiki::keys::{BRANCH_KEYS, given, tables_in, trimmed};
use crate::locale::translate;
use crate::syntax::{Table, Text};
use crate::wording::code;
use crate::{Fault, Span, Workspace, rules, say};

pub fn in_profile(profile: &Table, outcome: Outcome) -> Vec<Fault> {
    let mut checker = Checker { outcome, faults: Vec::new() };
    checker.model_lists(profile);
    if let Some(constraints) = profile.table("spawn_constraints") {
        checker.model_lists(constraints);
    }
    checker.entries(profile);
    checker.leases(profile);
    checker.inheritance(profile);
    if let Some(options) = given(profile, "executor_options")
        && profile.get("executor").is_none()
        && !profile.damaged
    {
        checker.report(options.key.span, What::OptionsWithoutExecutor);
    }
    checker.faults
}

pub fn in_route(route: &Table) -> Vec<Fault> {
    let mut checker = Checker { outcome: ROUTE.refusal, faults: Vec::new() };
    checker.model_lists(route);
    checker.faults
}

struct Checker {
    outcome: Outcome,
    faults: Vec<Fault>,
}

impl Checker {
    fn model_lists(&mut self, table: &Table) {
        for key in MODEL_LISTS.iter().map(|key| key.name) {
            let items = table.comma_list(key);
            let Some(star) = items.iter().find(|item| item.value == "*") else { continue };
            if matches!(key, "deny_models" | "discouraged_models") {
                self.report(star.span, What::StarNotAllowed { key });
            } else if items.len() > 1 {
                self.report(star.span, What::StarAmongOthers { key });
            }
        }
    }

    fn entries(&mut self, owner: &Table) {
        for entry in tables_in(owner, "model_profiles") {
            self.model_lists(entry);
            self.prompt_with_mode(entry);
            if !entry.damaged && entry.get("prompt").is_none() {
                self.faults.extend(same_without_common(entry, Common::Prompt, self.outcome));
            }
            // The lack of either key in a branch is a fault of its shape.
            for branch in BRANCH_KEYS.into_iter().filter_map(|key| entry.table(key)) {
                if let (Some(mode), Some(prompt)) = (branch.text("prompt_mode"), branch.text("prompt")) {
                    self.faults.extend(bodies::parent_placeholder_fault(mode, prompt, self.outcome));
                }
            }
        }
    }

    fn leases(&mut self, profile: &Table) {
        let mut names = FxHashSet::default();
        for lease in tables_in(profile, "allowed_subagents") {
            self.model_lists(lease);
            self.prompt_with_mode(lease);
            self.entries(lease);
            if let Some(choice) = given(lease, "model_prompts")
                && lease.get("model_profiles").is_none()
                && !lease.damaged
            {
                self.report(choice.key.span, What::ChoiceWithoutEntries);
            }
            if let Some(name) = trimmed(lease, "name")
                && !names.insert(name.value.clone())
            {
                self.report(name.span, What::SecondLease { name });
            }
            if let Some(source) = trimmed(lease, "source") {
                self.faults.extend(paths::check(&source, paths::source_flaw, self.outcome));
            }
        }
    }

    fn prompt_with_mode(&mut self, table: &Table) {
        match (given(table, "prompt_mode"), given(table, "prompt")) {
            (Some(mode), None) if !table.damaged => self.report(mode.key.span, What::ModeWithoutPrompt),
            (None, Some(prompt)) if !table.damaged => {
                let wraps = prompt.value.as_text().is_some_and(|text| bodies::parent_placeholders(text).count() > 0);
                self.report(prompt.key.span, What::PromptWithoutMode { mode: if wraps { "wrap" } else { "append" } });
            }
            (Some(mode), Some(prompt)) => {
                if let (Some(mode), Some(prompt)) = (mode.value.as_text(), prompt.value.as_text()) {
                    self.faults.extend(bodies::parent_placeholder_fault(mode, prompt, self.outcome));
                }
            }
            _ => {}
        }
    }

    fn inheritance(&mut self, profile: &Table) {
        let Some(mode) = profile.text("system_prompt_mode").filter(|mode| mode.value == "inherit") else { return };
        let is_empty =
            |block: &Table| declares_nothing(block) && BRANCH_KEYS.iter().all(|key| block.table(key).is_none());
        let overrides_nothing = match profile.entry("prompt_overrides") {
            Some(block) => block.value.as_table().is_some_and(is_empty),
            None => true,
        };
        if overrides_nothing && !profile.damaged {
            self.report(mode.span, What::InheritsAndAddsNothing);
        }
    }

    fn report(&mut self, span: Span, what: What) {
        self.faults.push(Fault::new(&rules::CONFLICTING_KEYS, span, Conflict { what, outcome: self.outcome }));
    }
}

#[derive(Debug)]
struct Conflict {
    what: What,
    outcome: Outcome,
}

#[derive(Debug)]
enum What {
    StarNotAllowed { key: &'static str },
    StarAmongOthers { key: &'static str },
    ModeWithoutPrompt,
    PromptWithoutMode { mode: &'static str },
    ChoiceWithoutEntries,
    SecondLease { name: Text },
    OptionsWithoutExecutor,
    InheritsAndAddsNothing,
}

impl Cause for Conflict {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let outcome = translate(self.outcome);
        match &self.what {
            What::StarNotAllowed { key } => {
                Wording::new(say!("{key} takes no `*`, so {outcome}. List the models.", key = code(key), outcome))
            }
            What::StarAmongOthers { key } => Wording::new(say!(
                "`*` must be the only item of {key}, so {outcome}. Remove it or the others.",
                key = code(key),
                outcome
            ))
            .fix(fixes::remove(workspace, span, "*")),
            What::ModeWithoutPrompt => {
                Wording::new(say!("`prompt_mode` needs `prompt`, so {outcome}. Add the text, or remove the mode.", outcome))
                    .fix(fixes::remove(workspace, span, "prompt_mode"))
            }
            What::PromptWithoutMode { mode } => Wording::new(say!(
                "`prompt` needs `prompt_mode`, so {outcome}. Add {line}.",
                outcome,
                line = code(format!("prompt_mode: {mode}"))
            ))
            .fix(fixes::set_beside(workspace, span, "prompt_mode", *mode)),
            What::ChoiceWithoutEntries => Wording::new(say!(
                "`model_prompts` needs `model_profiles` in the same lease, so {outcome}. Add a list, which may be empty.",
                outcome
            ))
            .fix(fixes::set_beside(workspace, span, "model_profiles", serde_json::json!([]))),
            What::SecondLease { name } => Wording::new(say!(
                "There is already a lease for {name}, so {outcome}. Merge the two.",
                name = code(name),
                outcome
            )),
            What::OptionsWithoutExecutor => Wording::new(say!(
                "`executor_options` needs `executor`, so {outcome}. Add it, or remove the options.",
                outcome
            ))
            .fix(fixes::remove(workspace, span, "executor_options")),
            What::InheritsAndAddsNothing => Wording::new(say!(
                "`inherit` needs a file or field in `prompt_overrides`, so {outcome}. Add one, or remove this profile.",
                outcome
            )),
        }
    }
}
