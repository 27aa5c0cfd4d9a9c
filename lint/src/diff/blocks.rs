//! Sorts a host's contexts into blocks, in each of which an edit changes the same parts.

use indexmap::IndexMap;

use super::audience::Product;
use super::roster::Roster;
use crate::Position;
use crate::agent::{AgentChoice, Member};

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
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Class {
    shapes: [u64; 2],
    is_changed: bool,
}

/// What makes blocks one family, though their agents name different models and callers.
#[derive(PartialEq, Eq, Hash)]
struct Likeness {
    agents: Class,
    caller: CallerRole,
    models: ModelRole,
    position: Option<Position>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum CallerRole {
    None,
    /// The agent's one caller, which its shape describes.
    Only,
    Named(usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum ModelRole {
    Ordinary(Class),
    /// With its rank among the agent's particular models, in each version.
    Particular(Class, [Option<usize>; 2]),
    /// No model is given. These are the classes of the particular ones, of which the agent may pin one.
    Unnamed(Vec<Option<Class>>),
}

/// Agents of one class, under one caller.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Cohort {
    class: Class,
    role: CallerRole,
    caller: Option<usize>,
}

/// The particular models of an agent, in each version.
type Particulars<'a> = [&'a [String]; 2];

/// Families of alike blocks. They hold each context that both versions have and that can differ, once.
pub fn families(roster: &Roster) -> Vec<Vec<Block>> {
    let model_classes: Vec<Option<Class>> = roster.models.iter().map(|model| model.both().map(Class::of)).collect();
    let mut models_by_class: IndexMap<Class, Vec<usize>> = IndexMap::new();
    for (model, class) in model_classes.iter().enumerate() {
        if let Some(class) = class {
            models_by_class.entry(*class).or_default().push(model);
        }
    }
    let is_model_list_changed = model_classes.contains(&None);

    let mut families: IndexMap<Likeness, Vec<Block>> = IndexMap::new();
    for (cohort, agents_by_particulars) in cohorts(roster) {
        let mut add = |groups: &[Group], models: &[usize], role: ModelRole, are_models_changed: bool| {
            if !roster.is_shared_changed && !cohort.class.is_changed && !are_models_changed {
                return;
            }
            for position in roster.positions_under(cohort.caller.is_some()) {
                let likeness = Likeness { agents: cohort.class, caller: cohort.role, models: role.clone(), position };
                families.entry(likeness).or_default().push(Block {
                    groups: groups.to_vec(),
                    models: models.to_vec(),
                    position,
                    caller: cohort.caller,
                    are_agents_changed: cohort.class.is_changed,
                    are_models_changed,
                });
            }
        };
        let mut groups = Vec::new();
        for (particulars, agents) in agents_by_particulars {
            let indices: Vec<_> = particulars.into_iter().flatten().map(|name| roster.model_index(name)).collect();
            let mut excluded_models: Vec<usize> = indices.iter().flatten().copied().collect();
            excluded_models.sort();
            excluded_models.dedup();
            let whole = [Group { agents: agents.clone(), excluded_models: Vec::new() }];
            for &model in &excluded_models {
                let Some(class) = model_classes[model] else { continue };
                let ranks = particulars.map(|names| names.iter().position(|name| name == roster.models[model].name));
                add(&whole, &[model], ModelRole::Particular(class, ranks), class.is_changed);
            }
            let classes = indices.iter().map(|model| model_classes[(*model)?]).collect();
            add(&whole, &[], ModelRole::Unnamed(classes), is_model_list_changed);
            groups.push(Group { agents, excluded_models });
        }
        for (class, models) in &models_by_class {
            add(&groups, models, ModelRole::Ordinary(*class), class.is_changed);
        }
    }
    families.into_values().collect()
}

fn cohorts<'a>(roster: &Roster<'a>) -> IndexMap<Cohort, IndexMap<Particulars<'a>, Vec<usize>>> {
    let class_of = |[before, after]: [&AgentChoice; 2]| Class::of([&before.member, &after.member]);
    let mut cohorts: IndexMap<Cohort, IndexMap<Particulars, Vec<usize>>> = IndexMap::new();
    for (index, agent) in roster.agents.iter().enumerate() {
        let Some([before, after]) = agent.both() else { continue };
        let class = class_of([before, after]);
        let particulars = [&before.particular_models[..], &after.particular_models];
        let mut join = |cohort| cohorts.entry(cohort).or_default().entry(particulars).or_default().push(index);
        join(Cohort { class, role: CallerRole::None, caller: None });

        let names = before.callers.iter().chain(&after.callers);
        let mut callers: Vec<usize> = names.filter_map(|name| roster.agent_index(name)).collect();
        callers.sort();
        callers.dedup();
        for &caller in &callers {
            let Some(versions) = roster.agents[caller].both() else { continue };
            let class = Class { is_changed: class.is_changed || class_of(versions).is_changed, ..class };
            let role = if callers.len() == 1 { CallerRole::Only } else { CallerRole::Named(caller) };
            join(Cohort { class, role, caller: Some(caller) });
        }
    }
    cohorts
}

impl Class {
    fn of([before, after]: [&Member; 2]) -> Class {
        let is_changed = before.content != after.content || before.shape != after.shape;
        Class { shapes: [before.shape, after.shape], is_changed }
    }
}

impl Block {
    pub fn contexts(&self) -> Vec<Product> {
        self.groups.iter().filter_map(|group| self.row(group, &group.agents)).collect()
    }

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
