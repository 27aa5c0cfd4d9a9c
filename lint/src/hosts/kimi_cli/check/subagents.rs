//! Subagents that are never launched, and the settings that only a subagent has.

use std::sync::Arc;

use promptls_schemas::kimi_cli::{SPEC, tools};
use rustc_hash::FxHashSet;

use super::{Scope, removal};
use crate::fault::Verdict;
use crate::hosts::kimi_cli::merged::MergedSpec;
use crate::suggest::{KnownNames, did_you_mean};
use crate::syntax::Text;
use crate::syntax::edit::{self, Editor, Step};
use crate::wording::{all_of, code};
use crate::{Cause, Fault, Severity, Span, Wording, Workspace, rules, say};

#[derive(Debug)]
enum SubagentFault {
    /// With the key of the list that the agent loads, or the exclusion that takes the tool out of it.
    NoAgentTool {
        list: Option<Span>,
        exclusion: Option<Span>,
    },
    ModelOfMainAgent,
    GuidanceOfMainAgent,
    UnknownModel {
        alias: Text,
        known: Arc<KnownModels>,
    },
}

#[derive(Debug)]
struct KnownModels {
    aliases: Vec<String>,
    index: KnownNames,
}

pub fn check(scope: &Scope) -> Verdict {
    let listed = scope.winners("subagents", |_| true);
    let launched = scope.winners("subagents", |agent| !agent.is_whole() || can_launch(agent));
    let models = scope.winners("model", |agent| agent.file().is_subagent);
    let guidance = scope.winners("when_to_use", |agent| agent.file().is_subagent);
    let ineffective = |span: Span, cause| Fault::new(&rules::INEFFECTIVE_SETTING, span, cause);

    let mut faults = Vec::new();
    let mut aliases = Vec::new();
    for &agent in &scope.specs {
        let (file, spec) = (agent.file(), agent.file().spec());
        if let Some(entry) = spec.setting("subagents")
            && !file.subagents.is_empty()
            && listed.contains(&entry.key.span)
            && !launched.contains(&entry.key.span)
        {
            let list = agent.tool_list().map(|list| list.entry.key.span);
            let exclusion = agent.exclusions().find(|path| is_agent_tool(path)).map(|path| path.span);
            faults.push(ineffective(entry.key.span, SubagentFault::NoAgentTool { list, exclusion }));
        }
        if let Some(entry) = spec.setting("model")
            && let Some(alias) = entry.value.as_text()
        {
            if models.contains(&entry.key.span) {
                aliases.push(alias);
            } else if !file.is_only_base {
                faults.push(ineffective(entry.key.span, SubagentFault::ModelOfMainAgent));
            }
        }
        if let Some(entry) = spec.setting("when_to_use")
            && !guidance.contains(&entry.key.span)
            && !file.is_only_base
        {
            faults.push(ineffective(entry.key.span, SubagentFault::GuidanceOfMainAgent).with_severity(Severity::Hint));
        }
    }
    let mut verdict = unknown_models(scope, aliases);
    verdict.faults.extend(faults);
    verdict
}

fn unknown_models(scope: &Scope, used: Vec<&Text>) -> Verdict {
    let mut verdict = Verdict::default();
    let Some(models) = scope.host.configs.models() else {
        for alias in used {
            let why = say!("Kimi CLI's `config.toml` gives no models, so subagents' model aliases were not checked.");
            verdict.skip(alias.span.file, why);
        }
        return verdict;
    };
    let aliases: Vec<String> = models.iter().map(|model| model.key.to_string()).collect();
    let defined: FxHashSet<&str> = models.iter().map(|model| &*model.key).collect();
    let known = Arc::new(KnownModels { index: aliases.iter().cloned().collect(), aliases });
    for alias in used.into_iter().filter(|alias| !alias.is_empty() && !defined.contains(&***alias)) {
        let cause = SubagentFault::UnknownModel { alias: alias.clone(), known: known.clone() };
        verdict.faults.push(Fault::new(&rules::UNKNOWN_MODEL, alias.span, cause));
    }
    verdict
}

fn is_agent_tool(path: &str) -> bool {
    tools::find(path).is_some_and(|tool| tool.class() == tools::AGENT)
}

/// A custom tool may launch subagents too, and a faulty entry is reported by itself.
fn can_launch(agent: MergedSpec) -> bool {
    let may_launch = |path: &str| tools::find(path).is_none() || is_agent_tool(path);
    agent.file().is_subagent || agent.tools().iter().any(|tool| !tool.is_excluded && may_launch(&tool.path))
}

impl Cause for SubagentFault {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        match self {
            SubagentFault::NoAgentTool { list, exclusion } => {
                let add = |list: Span| {
                    let document = workspace.document(list.file);
                    let editor = Editor::new(&document, SPEC.syntax);
                    let path: Vec<Step> = editor.path_to(list)?;
                    let edits = editor.append(&path, &tools::named(tools::AGENT)?.path().into())?;
                    Some(edit::guess(say!("Add the `Agent` tool"), edits))
                };
                Wording::new(say!(
                    "These subagents are never launched, because the agent lacks the `Agent` tool. \
                     Add `kimi_cli.tools.agent:Agent` to the tools that it loads."
                ))
                .fix(match exclusion {
                    Some(exclusion) => removal(workspace, *exclusion),
                    None => list.and_then(add),
                })
            }
            SubagentFault::ModelOfMainAgent => Wording::new(say!(
                "Kimi CLI reads `model` only for a subagent, and no spec here lists this one as such. \
                 For the main agent, pass `--model` or set `default_model` in `config.toml`."
            ))
            .fix(removal(workspace, span)),
            SubagentFault::GuidanceOfMainAgent => Wording::new(say!(
                "Kimi CLI reads `when_to_use` only for a subagent, and no spec here lists this one as such."
            )),
            SubagentFault::UnknownModel { alias, known } => {
                let near = known.index.nearest(alias);
                let advice = did_you_mean(near.as_ref());
                Wording::new(say!(
                    "Your `config.toml` has no model {alias}, so Kimi CLI cannot launch this subagent.",
                    alias = code(alias)
                ))
                .and(advice.unwrap_or_else(|| say!("It has {names}.", names = all_of(&known.aliases))))
                .fix(near.map(|near| alias.correct_to(&near)))
            }
        }
    }
}
