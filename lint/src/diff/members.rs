//! Agents and models that only one version has.

use super::audience::Product;
use super::parts::{Difference, Side};
use super::roster::Versions;
use super::{Comparison, Subject, Version};
use crate::agent::{AgentChoice, Prompt};
use crate::hosts::FileUse;
use crate::workspace::parallel_map;

pub fn differences(comparison: &Comparison) -> Vec<(Difference, Product)> {
    let mut differences = agents(comparison);
    differences.extend(models(comparison));
    differences
}

fn agents(comparison: &Comparison) -> Vec<(Difference, Product)> {
    let roster = &comparison.roster;
    let agents = Versions::indices(&roster.agents, |agent| agent.both().is_none());
    if agents.is_empty() {
        return Vec::new();
    }
    let files_after = comparison.after.analysis.model(comparison.host).files(comparison.after.workspace);
    parallel_map(&agents, |&index| {
        let Versions { name, before, after } = roster.agents[index];
        let (version, choice) = match after {
            Some(choice) => (comparison.after, choice),
            None => (comparison.before, before.expect("one version has it")),
        };
        let (side, tokens) = describe(comparison, version, choice);
        let difference = match after {
            Some(_) => Difference { tokens, ..Difference::new(Subject::Agent, name, Side::default(), side) },
            None => {
                let gone = why_gone(comparison, &side, &files_after);
                Difference { tokens: -tokens, ..Difference::new(Subject::Agent, name, side, gone) }
            }
        };
        let is_beside_it = |model: &Versions<_>| if after.is_some() { model.after } else { model.before }.is_some();
        let positions = roster.positions_under(choice.context.caller.is_some()).into_iter().flatten().collect();
        let models = Versions::indices(&roster.models, is_beside_it);
        (difference, Product { agents: vec![index], models, positions, callers: Vec::new() })
    })
}

/// What the agent's own file adds to its prompt, and the size of the whole prompt.
fn describe(comparison: &Comparison, version: Version, choice: &AgentChoice) -> (Side, isize) {
    let agent = match comparison.resolve(version, choice.context.clone()) {
        Ok(agent) => agent,
        Err(why) => return (Side { reasons: vec![why], ..Side::of(Some(&Prompt::default())) }, 0),
    };
    let definition = agent.definition.map(|definition| definition.file);
    let pieces = agent.prompt.pieces();
    let is_own = |file| Some(file) == definition;
    let own_parts: Vec<_> = pieces
        .iter()
        .filter(|piece| piece.span().is_some_and(|span| is_own(span.file)))
        .map(|piece| &piece.part)
        .collect();
    let mut text = Prompt::default();
    for piece in pieces.iter().filter(|piece| own_parts.contains(&&piece.part)) {
        text.push(piece.clone());
    }
    let side = Side { text: Some(text), places: Vec::from_iter(agent.definition), definition, reasons: agent.refusals };
    (side, agent.prompt.tokens() as isize)
}

/// An agent whose file is still there has stopped loading.
fn why_gone(comparison: &Comparison, before: &Side, files_after: &[FileUse]) -> Side {
    let path = before.definition.map(|file| comparison.before.workspace.document(file).path.clone());
    let definition = path.and_then(|path| comparison.after.workspace.id_of(&path));
    let used = files_after.iter().find(|used| Some(used.file) == definition);
    Side { definition, reasons: Vec::from_iter(used.and_then(|used| used.reason.clone())), ..Side::default() }
}

fn models(comparison: &Comparison) -> Vec<(Difference, Product)> {
    let roster = &comparison.roster;
    let agents = Versions::indices(&roster.agents, |agent| agent.both().is_some());
    let mut differences = Vec::new();
    for index in Versions::indices(&roster.models, |model| model.both().is_none()) {
        let Versions { name, before, after } = roster.models[index];
        let [before, after] =
            [before, after].map(|model| Side::of(model.map(|_| Prompt::framing("configured")).as_ref()));
        let difference = Difference { tokens: 0, ..Difference::new(Subject::Model, name, before, after) };
        let positions = roster.positions.to_vec();
        differences.push((
            difference,
            Product { agents: agents.clone(), models: vec![index], positions, callers: Vec::new() },
        ));
    }
    differences
}
