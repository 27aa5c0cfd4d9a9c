//! Finds what changes in a block, and resolves as few of its contexts as that needs.
//!
//! One context speaks for the whole block unless a changed part holds an agent's or a model's own text. Then one
//! context speaks for each agent, or for each model. Only a part that holds both needs every pair.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::Comparison;
use super::agents;
use super::audience::Product;
use super::blocks::Block;
use super::parts::{Difference, Outcome, Owners};
use crate::agent::{Agent, Context};
use crate::explain::Answer;
use crate::workspace::parallel_map;

/// What differs in some contexts.
pub struct Sighting {
    pub differences: Vec<Difference>,
    pub contexts: Vec<Product>,
    pub unknowns: Vec<String>,
    /// Whose texts the parts hold that differ, even if only in their source.
    owners: Vec<Owners>,
}

/// What changes in a family of alike blocks.
pub fn survey(comparison: &Comparison, family: &[Block]) -> Vec<Sighting> {
    let are_agents_alike =
        !comparison.roster.agent_layers.is_empty() && family.iter().all(|block| !block.are_agents_changed);
    if family.len() > 1
        && are_agents_alike
        && let Some(sightings) = survey_as_one(comparison, family)
    {
        return sightings;
    }
    parallel_map(family, |block| survey_block(comparison, block)).into_iter().flatten().collect()
}

/// Lets one agent speak for a whole family. None if a changed part holds an agent's own text.
fn survey_as_one(comparison: &Comparison, family: &[Block]) -> Option<Vec<Sighting>> {
    let holds = |sighting: &Sighting, is_owned: fn(&Owners) -> bool| sighting.owners.iter().any(is_owned);
    if family.iter().all(|block| !block.are_models_changed) {
        let contexts: Vec<Product> = family.iter().flat_map(Block::contexts).collect();
        if contexts.is_empty() {
            return Some(Vec::new());
        }
        let sample = look(comparison, contexts);
        if holds(&sample, |owners| owners.agent) {
            return None;
        }
        if !holds(&sample, |owners| owners.model) {
            return Some(vec![sample]);
        }
    }
    // Where no model is given, each agent runs on its own.
    if family.iter().any(|block| block.models.is_empty()) {
        return None;
    }
    let mut by_model: BTreeMap<usize, Vec<Product>> = BTreeMap::new();
    for block in family {
        for column in block.models.iter().filter_map(|&model| block.column(model)) {
            by_model.entry(column.models[0]).or_default().push(column);
        }
    }
    let columns: Vec<Sighting> = by_model.into_par_iter().map(|(_, contexts)| look(comparison, contexts)).collect();
    if columns.iter().any(|column| holds(column, |owners| owners.agent)) { None } else { Some(columns) }
}

fn survey_block(comparison: &Comparison, block: &Block) -> Vec<Sighting> {
    let whole = block.contexts();
    if whole.is_empty() {
        return Vec::new();
    }
    let has_many_agents = whole.len() > 1 || whole[0].agents.len() > 1;
    let has_many_models = block.models.len() > 1;
    // A host that does not say which layers are an agent's own has each agent resolved.
    let mut by_agent = has_many_agents && (block.are_agents_changed || comparison.roster.agent_layers.is_empty());
    let mut by_model = has_many_models && block.are_models_changed;
    let (mut sample, mut rows, mut columns) = (Vec::new(), Vec::new(), Vec::new());
    if !by_agent && !by_model {
        sample.push(look(comparison, whole));
    }
    loop {
        if by_agent && rows.is_empty() {
            rows = parallel_map(&rows_of(block), |row| look(comparison, vec![row.clone()]));
        }
        if by_model && columns.is_empty() {
            let products: Vec<Product> = block.models.iter().filter_map(|&model| block.column(model)).collect();
            columns = parallel_map(&products, |column| look(comparison, vec![column.clone()]));
        }
        let owners = || sample.iter().chain(&rows).chain(&columns).flat_map(|sighting| &sighting.owners);
        if has_many_agents && has_many_models && owners().any(|owners| owners.agent && owners.model) {
            return each_pair(comparison, block);
        }
        if !by_agent && has_many_agents && owners().any(|owners| owners.agent) {
            by_agent = true;
        } else if !by_model && has_many_models && owners().any(|owners| owners.model) {
            by_model = true;
        } else {
            break;
        }
    }
    if by_agent && by_model {
        for row in &mut rows {
            row.differences.retain(|difference| !difference.owners.model);
        }
        for column in &mut columns {
            column.differences.retain(|difference| difference.owners.model);
        }
    }
    if by_agent || by_model { rows.into_iter().chain(columns).collect() } else { sample }
}

fn rows_of(block: &Block) -> Vec<Product> {
    let mut rows = Vec::new();
    for group in &block.groups {
        rows.extend(group.agents.iter().filter_map(|&agent| block.row(group, &[agent])));
    }
    rows
}

fn each_pair(comparison: &Comparison, block: &Block) -> Vec<Sighting> {
    let mut pairs = Vec::new();
    for row in rows_of(block) {
        pairs.extend(row.models.iter().map(|&model| block.product(row.agents.clone(), vec![model])));
    }
    parallel_map(&pairs, |pair| look(comparison, vec![pair.clone()]))
}

/// Compares the first of `contexts`, which speaks for them all.
fn look(comparison: &Comparison, mut contexts: Vec<Product>) -> Sighting {
    let (roster, first) = (&comparison.roster, &contexts[0]);
    let choices = roster.agents[first.agents[0]].both().expect("blocks hold only agents of both versions");
    let [before, after] = choices.map(|choice| Context {
        model: first.models.first().map(|&model| roster.models[model].name.to_owned()),
        position: first.positions.first().copied(),
        caller: first
            .callers
            .first()
            .map(|&caller| roster.agents[caller].name.to_owned())
            .or(choice.context.caller.clone()),
        ..choice.context.clone()
    });
    let before = comparison.resolve(comparison.before, before);
    let after = comparison.resolve(comparison.after, after);

    let is_listed = |agent: &Answer<Agent>| {
        let model = agent.as_ref().ok().and_then(|agent| agent.context.model.as_ref());
        model.is_some_and(|model| roster.model_index(model).is_some())
    };
    // What an agent gets on each configured model is compared in that model's block.
    let only_model = first.models.is_empty() && is_listed(&before) && is_listed(&after);
    let Outcome { differences, owners } = agents::compare(comparison, &before, &after, only_model);
    if differences.is_empty() {
        contexts = Vec::new();
    }
    let unknowns = after.map(|agent| agent.unknowns).unwrap_or_default();
    Sighting { differences, contexts, unknowns, owners }
}
