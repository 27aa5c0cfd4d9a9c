//! Budgets for agents that no host has. Such a budget limits nothing, and the run would pass in silence.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use crate::config::Policy;
use crate::fault::Verdict;
use crate::hosts::HostModel;
use crate::suggest::{KnownNames, Near, did_you_mean};
use crate::syntax::Text;
use crate::targets::Targets;
use crate::wording::code;
use crate::{Cause, Fault, Severity, Span, Wording, Workspace, paths, rules, say};

pub fn check(workspace: &Workspace, targets: &Targets, policy: &Policy, models: &[&dyn HostModel]) -> Verdict {
    let names = LazyCell::new(|| agent_names(workspace, models));
    let known = LazyCell::new(|| names.iter().map(String::as_str).collect::<KnownNames>());
    let mut verdict = Verdict::default();
    for agents in policy.budgets().filter_map(|budget| budget.table("agents")) {
        // A check of part of a project need not load all of its agents.
        let settings_file = workspace.document(agents.span.file);
        if !targets.given.iter().any(|given| given.is_folder() && paths::is_within(&settings_file.path, &given.real)) {
            continue;
        }
        for name in agents.entries.iter().map(|entry| &entry.key).filter(|name| !names.contains(&***name)) {
            match known.nearest(name) {
                Some(near) => {
                    let fault = Fault::new(&rules::UNKNOWN_AGENT, name.span, Misspelt { name: name.clone(), near });
                    verdict.faults.push(fault.with_severity(Severity::Warning));
                }
                // The agent may lie in a home that this machine lacks.
                None => verdict.skip(
                    name.span.file,
                    say!("No agent here is named {name}, so its budget was not checked.", name = code(name)),
                ),
            }
        }
    }
    verdict
}

fn agent_names(workspace: &Workspace, models: &[&dyn HostModel]) -> FxHashSet<String> {
    let agents = models.iter().flat_map(|model| model.agents(workspace));
    agents.flat_map(|agent| agent.context.agent.into_iter().chain([agent.name])).collect()
}

#[derive(Debug)]
struct Misspelt {
    name: Text,
    near: Near,
}

impl Cause for Misspelt {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        Wording::new(say!("No agent is named {name}, so this budget limits nothing.", name = code(&self.name)))
            .and(did_you_mean(Some(&self.near)))
            .fix(self.name.replace_with(&self.near.name))
    }
}
