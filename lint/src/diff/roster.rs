//! One host's agents and models in two versions.

use rustc_hash::FxHashMap;

use crate::Position;
use crate::agent::{AgentChoice, ContextSpace, LayerKind, Member};

/// The agents and models of two versions, matched by name and in the order of their names.
pub struct Roster<'a> {
    pub agents: Vec<Versions<'a, AgentChoice>>,
    pub models: Vec<Versions<'a, Member>>,
    pub positions: &'a [Position],
    pub agent_layers: &'static [&'static LayerKind],
    pub model_layers: &'static [&'static LayerKind],
    /// Whether anything changed that can reach every agent.
    pub is_shared_changed: bool,
    agent_indices: FxHashMap<&'a str, usize>,
    model_indices: FxHashMap<&'a str, usize>,
}

/// At least one version has it.
pub struct Versions<'a, T> {
    pub name: &'a str,
    pub before: Option<&'a T>,
    pub after: Option<&'a T>,
}

impl<'a> Roster<'a> {
    pub fn of(before: &'a ContextSpace, after: &'a ContextSpace) -> Roster<'a> {
        let agents = Versions::matched(&before.agents, &after.agents, |agent| &agent.member.name);
        let models = Versions::matched(&before.models, &after.models, |model| &model.name);
        let in_use = if after.agents.is_empty() { before } else { after };
        Roster {
            agent_indices: agents.iter().enumerate().map(|(index, agent)| (agent.name, index)).collect(),
            model_indices: models.iter().enumerate().map(|(index, model)| (model.name, index)).collect(),
            agents,
            models,
            positions: &in_use.positions,
            agent_layers: in_use.agent_layers,
            model_layers: in_use.model_layers,
            is_shared_changed: before.shared != after.shared,
        }
    }

    /// A caller delegates, so its callee has one position.
    pub fn positions_under(&self, has_caller: bool) -> Vec<Option<Position>> {
        match self.positions {
            [] => vec![None],
            _ if has_caller => vec![Some(Position::Sub)],
            positions => positions.iter().copied().map(Some).collect(),
        }
    }

    pub fn agent_index(&self, name: &str) -> Option<usize> {
        self.agent_indices.get(name).copied()
    }

    pub fn model_index(&self, name: &str) -> Option<usize> {
        self.model_indices.get(name).copied()
    }
}

impl<'a, T> Versions<'a, T> {
    fn matched(before: &'a [T], after: &'a [T], name_of: fn(&T) -> &String) -> Vec<Versions<'a, T>> {
        let mut by_name: FxHashMap<&str, Versions<T>> = FxHashMap::default();
        for member in before {
            let name = name_of(member);
            by_name.insert(name, Versions { name, before: Some(member), after: None });
        }
        for member in after {
            let name = name_of(member);
            by_name.entry(name).or_insert(Versions { name, before: None, after: None }).after = Some(member);
        }
        let mut matched: Vec<_> = by_name.into_values().collect();
        matched.sort_by_key(|versions| versions.name);
        matched
    }

    pub fn both(&self) -> Option<[&'a T; 2]> {
        Some([self.before?, self.after?])
    }

    /// The indices of the members that pass `test`.
    pub fn indices(members: &[Self], test: impl Fn(&Self) -> bool) -> Vec<usize> {
        (0..members.len()).filter(|&index| test(&members[index])).collect()
    }
}
