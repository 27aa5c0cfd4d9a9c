//! Bases, subagents, paths, required keys and models.

use promptls_schemas::kimi_cli::{AGENT, REQUIRED, SPEC, tools};
use rustc_hash::FxHashSet;

use super::{Check, harmless_for_now};
use crate::hosts::kimi_cli::graph::{Agent, Origin, subagent_path};
use crate::hosts::kimi_cli::{config, limits, paths};
use crate::syntax::{Entry, Text};
use crate::wording::{code, listing, nearest, suggestion};
use crate::{Finding, Severity, Span, rules};

impl<'a> Check<'a> {
    pub(super) fn links(&mut self) {
        let graph = &self.host.graph;
        let winners = |key, is_counted: &dyn Fn(Agent) -> bool| -> FxHashSet<Span> {
            let agents = graph.runnable().filter(|agent| is_counted(*agent));
            agents.filter_map(|agent| Some(agent.setting(key)?.1.key.span)).collect()
        };
        let (prompts, subagents) = (winners("system_prompt_path", &|_| true), winners("subagents", &|_| true));
        let launchers = winners("subagents", &|agent| !agent.is_whole() || can_launch(agent));
        let of_subagents = |key| winners(key, &|agent| agent.file().is_subagent);
        let (models, guidance) = (of_subagents("model"), of_subagents("when_to_use"));

        for agent in graph.agents() {
            let (file, spec) = (agent.file(), agent.file().spec());
            let wins_in = |winners: &FxHashSet<Span>, key| {
                spec.setting(key).is_some_and(|entry| winners.contains(&entry.key.span))
            };
            self.base(agent);
            match (spec.agent.text("system_prompt_path"), &file.prompt) {
                (_, Some(prompt)) => self.report.refer(file.document.id, self.workspace.read(prompt).id),
                (Some(written), None) => {
                    self.missing(agent, "system_prompt_path", written, wins_in(&prompts, "system_prompt_path"))
                }
                (None, None) => {}
            }
            for (entry, subagent) in &file.subagents {
                match (subagent_path(entry), subagent) {
                    (_, Some(subagent)) => self.report.refer(file.document.id, graph.files[*subagent].document.id),
                    (Some(written), None) => self.missing(agent, "path", written, wins_in(&subagents, "subagents")),
                    (None, None) => {}
                }
            }
            if !file.subagents.is_empty() && wins_in(&subagents, "subagents") && !wins_in(&launchers, "subagents") {
                let message = "These subagents are never launched, because the agent lacks the `Agent` tool. \
                               Add `kimi_cli.tools.agent:Agent` to the tools that it loads.";
                self.ineffective(spec.setting("subagents"), message, Severity::Warning);
            }
            match spec.agent.text("model") {
                Some(alias) if wins_in(&models, "model") => self.model(alias),
                Some(_) if !file.is_only_base => {
                    let message = "Kimi CLI reads `model` only for a subagent, and no spec here lists this one as such. \
                                   For the main agent, pass `--model` or set `default_model` in `config.toml`.";
                    self.ineffective(spec.setting("model"), message, Severity::Warning);
                }
                _ => {}
            }
            if !wins_in(&guidance, "when_to_use") && !file.is_only_base {
                let message =
                    "Kimi CLI reads `when_to_use` only for a subagent, and no spec here lists this one as such.";
                self.ineffective(spec.setting("when_to_use"), message, Severity::Hint);
            }
        }
        graph.runnable().for_each(|agent| self.required_keys(agent));
    }

    fn ineffective(&mut self, entry: Option<&Entry>, message: &str, severity: Severity) {
        let finding =
            |entry: &Entry| Finding { severity, ..Finding::new(&rules::INEFFECTIVE_SETTING, entry.key.span, message) };
        self.report.findings.extend(entry.map(finding));
    }

    fn missing(&mut self, agent: Agent, key: &str, written: &Text, is_in_effect: bool) {
        let Some(finding) = paths::missing(self.workspace, &agent.file().place, key, written) else { return };
        let reason = "every spec that extends this one replaces it";
        self.report.push(if is_in_effect { finding } else { harmless_for_now(finding, reason) });
    }

    fn base(&mut self, agent: Agent<'a>) {
        let (file, graph) = (agent.file(), &self.host.graph);
        let Some(written) = file.spec().agent.text("extend").filter(|written| &***written != "default") else { return };
        let Some(base) = file.base else { return self.missing(agent, "extend", written, true) };
        self.report.refer(file.document.id, graph.files[base].document.id);
        let returns_here = agent.chain().next_back().is_some_and(|last| last.base == Some(agent.index));
        // One file speaks for the whole cycle: the first that was asked about.
        let is_first = || agent.chain().all(|other| other.base.is_some_and(|base| base >= agent.index));
        match file.origin {
            Origin::Cycle if returns_here && is_first() => {
                let names: Vec<_> = agent.chain().chain([file]).take(12).map(|file| code(file.place.name())).collect();
                let message =
                    format!("This spec extends itself ({}), so {}. Break the cycle.", names.join(" → "), SPEC.refusal);
                self.report.push(Finding::new(&rules::INHERITANCE_CYCLE, written.span, message));
            }
            Origin::TooDeep if !file.is_only_base || agent.index == 0 && graph.runnable().next().is_none() => {
                let message = format!(
                    "This spec has more than {} bases, so promptls stopped following them. Shorten the chain.",
                    limits::EXTEND_DEPTH - 1
                );
                self.report.push(Finding::new(&rules::LIMIT_EXCEEDED, written.span, message));
            }
            _ => {}
        }
    }

    fn required_keys(&mut self, agent: Agent<'a>) {
        let missing: Vec<_> = REQUIRED.iter().filter(|key| agent.setting(key).is_none()).collect();
        if missing.is_empty() || !agent.is_whole() || agent.extends_default() {
            return;
        }
        let spec = agent.file().spec();
        // A misspelt key is the cause, so the error stands in place of its warning.
        let meant = |entry: &&Entry| {
            let near = AGENT.key(&entry.key).is_none().then(|| nearest(&entry.key, AGENT.keys().map(|key| key.name)));
            near.flatten().is_some_and(|near| near.name == "extend" || missing == [&near.name])
        };
        let slip = spec.agent.entries.iter().find(meant).map(|entry| entry.key.span);
        let is_slip = |finding: &&mut Finding| Some(finding.span) == slip && finding.rule == &rules::IGNORED_KEY;
        let lack = format!("`agent` lacks {}", listing(&missing, "and"));
        if let Some(finding) = slip.and_then(|_| self.report.findings.iter_mut().find(is_slip)) {
            finding.message += &format!(" Without it, {lack}, and {}.", SPEC.refusal);
            (finding.rule, finding.severity) = (&rules::MISSING_KEY, Severity::Error);
            return;
        }
        let advice = match agent.file().base {
            Some(_) => "No base gives a value either; add one here or there.",
            None if agent.file().is_subagent => {
                "A subagent inherits nothing from its parent; add what is missing, or an `extend`."
            }
            None => "Add what is missing, or start from the built-in agent with `extend: default`.",
        };
        self.report.push(Finding::new(
            &rules::MISSING_KEY,
            spec.place,
            format!("{lack}, so {}. {advice}", SPEC.refusal),
        ));
    }

    fn model(&mut self, alias: &Text) {
        let Some(models) = self.host.config.as_deref().and_then(config::models) else {
            return self.report.skip(
                alias.span.file,
                "Kimi CLI's `config.toml` gives no models, so subagents' model aliases were not checked.",
            );
        };
        let known = models.iter().map(|model| &*model.key);
        if known.clone().all(|known| known != &**alias) {
            let near = nearest(alias, known.clone());
            let advice = suggestion(near, &format!("It has {}.", listing(known, "and")));
            let message = format!(
                "Your `config.toml` has no model {}, so Kimi CLI cannot launch this subagent.{advice}",
                code(alias)
            );
            self.report.push(Finding::new(&rules::UNKNOWN_MODEL, alias.span, message).fix(alias.correct(near)));
        }
    }
}

/// A custom tool may launch subagents too, and a faulty entry is reported by itself.
fn can_launch(agent: Agent) -> bool {
    let launches = |path: &str| tools::find(path).is_none_or(|tool| tool.class() == "Agent");
    agent.file().is_subagent || agent.tools().iter().any(|tool| !tool.is_excluded && launches(&tool.path))
}
