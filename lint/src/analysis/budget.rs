//! Prompts that are larger than `[budget]` in `promptls.toml` allows.

use std::cmp::Reverse;

use arcstr::Substr;
use rustc_hash::{FxHashMap, FxHashSet};

use super::scope::References;
use crate::agent::{self, Agent, AgentChoice, Context, ContextSpace};
use crate::config::{Budget, Policy};
use crate::explain::{Extent, RenderOptions};
use crate::hosts::HostModel;
use crate::wording::code;
use crate::workspace::parallel_map;
use crate::{Cause, Fault, Span, Wording, Workspace, rules, say};

/// How many of a prompt's parts a finding names.
const LARGEST_PARTS: usize = 3;

#[derive(Debug)]
struct OverBudget {
    agent: String,
    model: Option<String>,
    tokens: usize,
    most: usize,
    budget: Span,
    has_markers: bool,
    /// The largest first.
    parts: Vec<PartSize>,
}

#[derive(Debug)]
struct PartSize {
    name: Substr,
    bytes: usize,
    span: Option<Span>,
}

/// Each file that has a share in a faulty prompt is added to `references`, so that a check of it alone fails too.
pub fn check(workspace: &Workspace, policy: &Policy, model: &dyn HostModel, references: &mut References) -> Vec<Fault> {
    let mut faults = Vec::new();
    if policy.budgets().next().is_none() {
        return faults;
    }
    let search = Search { workspace, model, space: &model.contexts(workspace) };
    // Built-in agents share the place of the budget, and one place has one finding.
    let mut places = FxHashSet::default();
    for agent in search.largest_prompts() {
        let path = agent.definition.map(|definition| workspace.document(definition.file).path.clone());
        let Some(budget) = policy.budget_for(path.as_deref(), &agent.name) else { continue };
        let span = agent.definition.unwrap_or(budget.span);
        if agent.prompt.tokens() > budget.tokens && places.insert(span) {
            let sources = agent.prompt.pieces().iter().filter_map(|piece| piece.span());
            references.extend(sources.map(|source| (source.file, span.file)));
            faults.push(Fault::new(&rules::OVER_BUDGET, span, OverBudget::of(&agent, budget)));
        }
    }
    faults
}

/// Finds each agent's largest prompt without trying every model for every agent.
struct Search<'a> {
    workspace: &'a Workspace,
    model: &'a dyn HostModel,
    space: &'a ContextSpace,
}

impl Search<'_> {
    fn largest_prompts(&self) -> impl Iterator<Item = Agent> {
        let mut shapes = FxHashSet::default();
        let samples: Vec<_> = self.space.agents.iter().filter(|choice| shapes.insert(choice.member.shape)).collect();
        let heaviest = parallel_map(&samples, |choice| (choice.member.shape, self.heaviest_model(choice)));
        let heaviest = FxHashMap::from_iter(heaviest);
        let largest = parallel_map(&self.space.agents, |choice| {
            let models = heaviest[&choice.member.shape].iter().chain(&choice.particular_models).map(Some);
            self.largest(choice, [None].into_iter().chain(models), &choice.callers)
        });
        largest.into_iter().flatten()
    }

    /// The model that adds most to the agents of this one's shape.
    fn heaviest_model(&self, choice: &AgentChoice) -> Option<String> {
        let names = self.space.models.iter().map(|model| &model.name);
        let plain = names.filter(|name| !choice.particular_models.contains(name));
        self.largest(choice, plain.map(Some), &[])?.context.model
    }

    /// Of prompts that are equally large, the first.
    fn largest<'a>(
        &self,
        choice: &AgentChoice,
        models: impl Iterator<Item = Option<&'a String>>,
        callers: &[String],
    ) -> Option<Agent> {
        let mut contexts = Vec::new();
        for model in models {
            let context = Context { model: model.cloned(), ..choice.context.clone() };
            contexts.push(context.clone());
            let positions = self.space.positions.iter().copied().map(Some);
            contexts.extend(positions.map(|position| Context { position, ..context.clone() }));
            contexts.extend(callers.iter().map(|caller| Context { caller: Some(caller.clone()), ..context.clone() }));
        }
        let agents = contexts.into_iter().filter_map(|context| {
            self.model
                .resolve(
                    self.workspace,
                    &RenderOptions { context, is_steady: true, extent: Extent::Prompt, ..RenderOptions::default() },
                )
                .ok()
        });
        agents.filter(|agent| agent.refusals.is_empty()).min_by_key(|agent| Reverse(agent.prompt.tokens()))
    }
}

impl OverBudget {
    fn of(agent: &Agent, budget: Budget) -> OverBudget {
        let mut parts: Vec<PartSize> = Vec::new();
        let mut indices: FxHashMap<&Substr, usize> = FxHashMap::default();
        for piece in agent.prompt.pieces() {
            let Some(name) = &piece.part else { continue };
            let index = *indices.entry(name).or_insert_with(|| {
                parts.push(PartSize { name: name.clone(), bytes: 0, span: None });
                parts.len() - 1
            });
            parts[index].bytes += piece.size();
            parts[index].span = parts[index].span.or(piece.span().map(Span::before));
        }
        parts.retain(|part| part.bytes > 0);
        parts.sort_by_key(|part| Reverse(part.bytes));
        parts.truncate(LARGEST_PARTS);
        OverBudget {
            agent: agent.name.clone(),
            model: agent.context.model.clone(),
            tokens: agent.prompt.tokens(),
            most: budget.tokens,
            budget: budget.span,
            has_markers: agent.prompt.has_markers(),
            parts,
        }
    }
}

impl Cause for OverBudget {
    fn word(&self, span: Span, _: &Workspace) -> Wording {
        let (agent, tokens, most) = (code(&self.agent), self.tokens, self.most);
        let mut wording = Wording::new(match &self.model {
            Some(model) => say!(
                "On model {model}, the prompt of {agent} has ≈{tokens} tokens, and its budget is {most}.",
                model = code(model),
                agent,
                tokens,
                most
            ),
            None => say!("The prompt of {agent} has ≈{tokens} tokens, and its budget is {most}.", agent, tokens, most),
        });
        if self.has_markers {
            wording = wording.and(say!("That does not count the text that only the host has."));
        }
        let size = |part: &PartSize| format!("{} ≈{}", code(&*part.name), agent::tokens(part.bytes));
        let parts = self.parts.iter().map(size).collect::<Vec<_>>().join(", ");
        wording = wording.and(say!("Its largest pieces are {parts}. Shorten them, or raise the budget.", parts));
        for part in &self.parts {
            if let Some(start) = part.span {
                wording = wording.label(start, size(part));
            }
        }
        if span != self.budget {
            wording = wording.label(self.budget, say!("the budget"));
        }
        wording
    }
}
