//! Sorts a host's contexts into blocks, in each of which an edit changes the same parts.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::audience::Product;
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

/// Agents of one shape on models of one shape, in one position.
pub struct Block {
    pub groups: Vec<Group>,
    /// Empty where no model is given, so that each agent runs on its own.
    pub models: Vec<usize>,
    pub position: Option<Position>,
    pub caller: Option<usize>,
    /// Whether each agent has changes of its own, and likewise each model.
    pub are_agents_changed: bool,
    pub are_models_changed: bool,
}

/// Agents that have settings of their own for the same models. Those pairs lie in other blocks.
#[derive(Clone)]
pub struct Group {
    pub agents: Vec<usize>,
    pub excluded_models: Vec<usize>,
}

/// Members on which a change elsewhere has the same effect.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Class {
    shapes: [u64; 2],
    is_changed: bool,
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

    /// They hold each context that both versions have and that can differ, once.
    pub fn blocks(&self) -> Vec<Block> {
        let mut model_classes: IndexMap<Class, Vec<usize>> = IndexMap::new();
        for (index, model) in self.models.iter().enumerate() {
            if let Some([before, after]) = model.both() {
                model_classes.entry(Class::of(before, after)).or_default().push(index);
            }
        }
        let mut agent_classes: IndexMap<(Class, Option<usize>), IndexMap<[&[String]; 2], Vec<usize>>> = IndexMap::new();
        for (index, agent) in self.agents.iter().enumerate() {
            let Some([before, after]) = agent.both() else { continue };
            for caller in self.callers(before, after) {
                let mut class = Class::of(&before.member, &after.member);
                class.is_changed |= caller.is_some_and(|caller| self.is_agent_changed(caller));
                let particular_models = [&before.particular_models[..], &after.particular_models];
                agent_classes.entry((class, caller)).or_default().entry(particular_models).or_default().push(index);
            }
        }

        let mut blocks = Vec::new();
        for ((class, caller), groups) in agent_classes {
            let groups: Vec<Group> = groups.into_iter().map(|(models, agents)| self.group(agents, models)).collect();
            let mut add = |groups: &[Group], models: &[usize], are_models_changed: bool| {
                if !self.is_shared_changed && !class.is_changed && !are_models_changed {
                    return;
                }
                for position in self.positions_under(caller.is_some()) {
                    let (groups, models, are_agents_changed) = (groups.to_vec(), models.to_vec(), class.is_changed);
                    blocks.push(Block { groups, models, position, caller, are_agents_changed, are_models_changed });
                }
            };
            for (model_class, models) in &model_classes {
                add(&groups, models, model_class.is_changed);
            }
            let is_model_list_changed = self.models.iter().any(|model| model.both().is_none());
            for group in &groups {
                let whole = [Group { agents: group.agents.clone(), excluded_models: Vec::new() }];
                for &model in &group.excluded_models {
                    add(&whole, &[model], self.is_model_changed(model));
                }
                add(&whole, &[], is_model_list_changed);
            }
        }
        blocks
    }

    /// A caller delegates, so its callee has one position.
    pub fn positions_under(&self, has_caller: bool) -> Vec<Option<Position>> {
        match self.positions {
            [] => vec![None],
            _ if has_caller => vec![Some(Position::Sub)],
            positions => positions.iter().copied().map(Some).collect(),
        }
    }

    pub fn model(&self, name: &str) -> Option<&Versions<'a, Member>> {
        Some(&self.models[*self.model_indices.get(name)?])
    }

    /// No caller, and each that has a say and exists in both versions.
    fn callers(&self, before: &AgentChoice, after: &AgentChoice) -> Vec<Option<usize>> {
        let mut callers = vec![None];
        for name in before.callers.iter().chain(&after.callers) {
            if let Some(&caller) = self.agent_indices.get(name.as_str())
                && self.agents[caller].both().is_some()
            {
                callers.push(Some(caller));
            }
        }
        callers.sort();
        callers.dedup();
        callers
    }

    fn group(&self, agents: Vec<usize>, particular_models: [&[String]; 2]) -> Group {
        let names = particular_models.into_iter().flatten();
        let mut excluded_models: Vec<usize> =
            names.filter_map(|name| self.model_indices.get(name.as_str()).copied()).collect();
        excluded_models.retain(|&model| self.models[model].both().is_some());
        excluded_models.sort();
        excluded_models.dedup();
        Group { agents, excluded_models }
    }

    fn is_agent_changed(&self, agent: usize) -> bool {
        self.agents[agent].both().is_none_or(|[before, after]| Class::of(&before.member, &after.member).is_changed)
    }

    fn is_model_changed(&self, model: usize) -> bool {
        self.models[model].both().is_none_or(|[before, after]| Class::of(before, after).is_changed)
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

impl Class {
    fn of(before: &Member, after: &Member) -> Class {
        let is_changed = before.content != after.content || before.shape != after.shape;
        Class { shapes: [before.shape, after.shape], is_changed }
    }
}

impl Block {
    /// The contexts of `agents`, which are in `group`, on each model that the block has for them.
    pub fn row(&self, group: &Group, agents: &[usize]) -> Option<Product> {
        let mut models = self.models.clone();
        models.retain(|model| !group.excluded_models.contains(model));
        if models.is_empty() && !self.models.is_empty() {
            return None;
        }
        Some(self.product(agents.to_vec(), models))
    }

    /// The contexts of each agent that the block has on `model`.
    pub fn column(&self, model: usize) -> Option<Product> {
        let groups = self.groups.iter().filter(|group| !group.excluded_models.contains(&model));
        let mut agents: Vec<usize> = groups.flat_map(|group| group.agents.iter().copied()).collect();
        if agents.is_empty() {
            return None;
        }
        agents.sort();
        Some(self.product(agents, vec![model]))
    }

    pub fn product(&self, agents: Vec<usize>, models: Vec<usize>) -> Product {
        Product { agents, models, positions: Vec::from_iter(self.position), callers: Vec::from_iter(self.caller) }
    }
}
