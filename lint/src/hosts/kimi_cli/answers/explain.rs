//! Puts what the resolver gives for a key, a variable or a skill into an explanation.

use promptls_schemas::kimi_cli::template::{VARIABLES, find_variable};
use promptls_schemas::kimi_cli::{AGENT, tools};
use promptls_schemas::shape::Meaning;

use super::{Answers, skills};
use crate::agent::{Agent, Context, Prompt, Source, Value};
use crate::explain::{Answer, Explanation, Link, PassedOver, RenderOptions, Status};
use crate::hosts::kimi_cli::resolve::{Definition, Resolver, Withheld};
use crate::locale::{self, translate};
use crate::mention::Mention;
use crate::suggest::{did_you_mean, nearest};
use crate::wording::{all_of, code, placeholder};
use crate::{Workspace, limits, say, say_count};

const ARGUMENTS: &str = "system_prompt_args";

/// The keys whose value one layer replaces whole.
pub fn layered_keys() -> impl Iterator<Item = &'static str> + Clone {
    AGENT.keys().filter(|key| key.setting && key.name != ARGUMENTS).map(|key| key.name)
}

pub struct Explainer<'a> {
    resolver: Resolver<'a>,
    /// What every answer starts from: its context and blockers.
    blank: Explanation,
}

impl Answers {
    pub(super) fn explainer<'a>(&self, resolver: Resolver<'a>) -> Explainer<'a> {
        let context = match resolver.definition {
            Definition::Spec(spec) => ("spec", resolver.workspace.settings.show(&spec.file().place.path)),
            Definition::BuiltIn(agent) => ("agent", agent.name.to_owned()),
        };
        let blockers = resolver.sentences(&resolver.loading_errors());
        Explainer { resolver, blank: Explanation { context: vec![context], blockers, ..Explanation::default() } }
    }

    pub(super) fn explain_at(
        &self,
        workspace: &Workspace,
        mention: &Mention,
        context: &Context,
    ) -> Option<Explanation> {
        let (host, file, name) = (&self.host, mention.name.span.file, &*mention.name);
        // An editor's chosen model may be another host's.
        let options = RenderOptions::default();
        let explainer =
            |spec| Some(self.explainer(Resolver::new(workspace, host, Definition::Spec(spec), &options).ok()?));
        match mention.meaning {
            Meaning::Skill => {
                host.skills.listed(file).map(|(catalog, skill)| skills::explain(workspace, catalog, skill))
            }
            Meaning::Setting => Some(explainer(self.names.for_file(host, file, context)?)?.key(AGENT.key(name)?.name)),
            Meaning::Variable if !mention.declares || mention.is_key() => {
                let mut specs = self.names.for_file(host, file, context).into_iter().chain(host.users(file));
                let spec = specs.find(|spec| find_variable(name).is_some() || spec.argument(name).is_some())?;
                let mut explanation = explainer(spec)?.variable(name)?;
                let others = host.users(file).filter(|spec| !spec.file().is_only_base).count().saturating_sub(1);
                if others > 0 {
                    explanation.notes.push(say_count!(
                        others,
                        "This file also serves {count} other spec; choose an agent to see its value.",
                        "This file also serves {count} other specs; choose an agent to see its value."
                    ));
                }
                Some(explanation)
            }
            _ => None,
        }
    }
}

impl Explainer<'_> {
    /// Every key and argument that the agent's files set.
    pub fn all(&self) -> Answer<Vec<Explanation>> {
        let Some(spec) = self.resolver.definition.spec() else {
            return Ok(vec![self.key(Agent::MODEL), self.key("tools")]);
        };
        let written = spec.chain().flat_map(|file| file.spec().argument_entries());
        let size: usize = written.filter_map(|entry| entry.value.as_text()).map(|text| text.len()).sum();
        if size > limits::PROMPT_BYTES {
            return Err(say!("The arguments are too large to show together. Name the one to explain."));
        }
        let keys = layered_keys().filter(|key| spec.setting(key).is_some()).map(|key| self.key(key));
        Ok(keys.chain(spec.argument_names().into_iter().filter_map(|name| self.variable(name))).collect())
    }

    /// `name` is a key, a variable, `${variable}` or `system_prompt_args.variable`.
    pub fn name(&self, name: &str) -> Answer<Explanation> {
        let bare = name.strip_prefix("agent.").unwrap_or(name);
        if let Some(key) = AGENT.key(bare).filter(|key| key.setting) {
            return Ok(self.key(key.name));
        }
        let braced = name.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
        let variable = braced.or(bare.strip_prefix("system_prompt_args.")).unwrap_or(name).trim();
        if let Some(explanation) = self.variable(variable) {
            return Ok(explanation);
        }
        let mut known: Vec<&str> = layered_keys().chain(VARIABLES.iter().map(|variable| variable.name)).collect();
        known.extend(self.resolver.definition.spec().into_iter().flat_map(|spec| spec.argument_names()));
        let advice = did_you_mean(nearest(variable, &known).as_ref());
        Err(locale::paragraph([
            say!(
                "{agent} has no key or variable {name}.",
                agent = code(&self.blank.context[0].1),
                name = code(variable)
            ),
            advice.unwrap_or_else(|| say!("It has {names}.", names = all_of(&known))),
        ]))
    }

    fn variable(&self, name: &str) -> Option<Explanation> {
        let mut explanation = self.of_value(self.resolver.variable(name)?);
        explanation.summary = match find_variable(name) {
            Some(variable) => translate(variable.doc).to_owned(),
            None => say!("is an argument of the prompt template"),
        };
        if !self.resolver.may_use(name) {
            set_aside(
                &mut explanation,
                say!("The template does not use it. Write {tag} there.", tag = placeholder(name)),
            );
        }
        Some(explanation)
    }

    fn key(&self, key: &'static str) -> Explanation {
        let resolver = &self.resolver;
        let mut explanation = self.of_value(if key == Agent::MODEL { resolver.model() } else { resolver.key(key) });
        explanation.summary = summary(key);
        let only_subagents = || say!("It is read only for a subagent. List this spec under another's `subagents`.");
        if key == Agent::MODEL && !resolver.is_subagent {
            for span in resolver.key(key).chain.iter().filter_map(|source| source.span) {
                explanation.passed_over.push(PassedOver { span, reason: only_subagents() });
            }
        }
        match key {
            _ if explanation.chain.is_empty() && key != "tools" => {
                set_aside(&mut explanation, say!("No layer sets it."))
            }
            "when_to_use" if !resolver.is_subagent => set_aside(&mut explanation, only_subagents()),
            "system_prompt_path" => explanation.text = resolver.prompt().and_then(Result::ok),
            ARGUMENTS => {
                explanation.chain.iter_mut().for_each(|link| link.status = Status::Effective);
                explanation.value = resolver.definition.spec().map(|spec| spec.argument_names().join("\n"));
            }
            _ => {}
        }
        if ["tools", "allowed_tools", "exclude_tools"].contains(&key) {
            self.describe_tools(key, &mut explanation);
        }
        explanation
    }

    /// The value of `tools` is the list that is loaded, and its text the names that are sent.
    fn describe_tools(&self, key: &str, explanation: &mut Explanation) {
        let toolset = self.resolver.tools();
        if key == "tools" {
            explanation.value = Some(toolset.loaded.join("\n"));
            explanation.text =
                Some(Prompt::join(toolset.sent.iter().map(|tool| Prompt::run_time(tool.name.clone())), "\n"));
            if let Some(allowed) = self.resolver.definition.spec().and_then(|spec| spec.allowed_tools()) {
                explanation.chain.iter_mut().for_each(|link| link.status = Status::Shadowed);
                let reason = Some(say!("`allowed_tools` replaces `tools`"));
                explanation.chain.push(Link { reason, ..link(&self.resolver.source(allowed)) });
            }
        } else if toolset.loaded.is_empty() {
            explanation.notes.push(say!("The agent loads no tool."));
        } else {
            let loaded = all_of(toolset.loaded.iter().map(|path| tools::class(path)));
            explanation.notes.push(say!("The agent loads {tools}.", tools = loaded));
        }
        for why in [Withheld::Excluded, Withheld::NoSearchService, Withheld::TextOnlyModel] {
            let withheld: Vec<_> = toolset.withheld.iter().filter(|tool| tool.why == why).collect();
            if withheld.is_empty() {
                continue;
            }
            explanation.notes.push(reason_for(why, all_of(withheld.iter().map(|tool| &tool.name))));
            if key != "tools" {
                continue;
            }
            for tool in withheld {
                let reason = reason_for(why, code(&tool.name));
                explanation.passed_over.extend(tool.span.map(|span| PassedOver { span, reason }));
            }
        }
    }

    fn of_value(&self, value: Value) -> Explanation {
        let Value { name, text, chain } = value;
        let own = chain.first().filter(|source| source.layer.kind.id == "default");
        let winner = chain.last().filter(|source| source.layer.kind.id != "default");
        let mut explanation = Explanation {
            name: name.to_string(),
            value: winner.and_then(|source| source.value.as_deref()).map(str::to_owned),
            default: own.and_then(|source| source.value.as_deref()).map(str::to_owned),
            text,
            chain: chain.iter().map(link).collect(),
            ..self.blank.clone()
        };
        if self.resolver.definition.spec().is_some_and(|spec| !spec.is_whole()) && winner.is_none() {
            explanation.status = Status::Unknown;
            explanation.reason = Some(say!("The spec or one of its bases cannot be read in full."));
        }
        explanation
    }
}

fn set_aside(explanation: &mut Explanation, reason: String) {
    if explanation.status != Status::Unknown {
        explanation.status = Status::Inactive;
        explanation.reason = Some(reason);
    }
    explanation.text = None;
}

fn link(source: &Source) -> Link {
    Link {
        surface: source.layer.kind.id,
        label: source.layer.label(),
        status: source.status,
        span: source.span,
        value: source.value.as_deref().map(str::to_owned),
        ..Link::default()
    }
}

fn reason_for(why: Withheld, tools: String) -> String {
    match why {
        Withheld::Excluded => say!("`exclude_tools` takes out {tools}.", tools),
        Withheld::NoSearchService => say!("{tools} is not sent, since `config.toml` sets no search service.", tools),
        Withheld::TextOnlyModel => say!("{tools} is not sent, since the model takes no images or video.", tools),
    }
}

fn summary(key: &str) -> String {
    match key {
        "name" => say!("names the agent"),
        "system_prompt_path" => say!("names the Jinja template of the system prompt"),
        ARGUMENTS => say!("gives the template its variables, merged by name with those of the base"),
        "model" => say!("picks the model, by its alias"),
        "when_to_use" => say!("tells the parent agent when to launch this one"),
        "tools" => say!("lists the tools to load, each as `module:Class`"),
        "allowed_tools" => say!("lists the tools to load in place of `tools`"),
        "exclude_tools" => say!("takes tools out of the list, each spelt exactly as it is there"),
        _ => say!("lists the agents that the `Agent` tool can launch"),
    }
}
