//! Sorts a host's contexts into blocks, in each of which an edit changes the same parts.

use indexmap::IndexMap;

use super::audience::Product;
use super::classes::{Class, Classes};
use super::roster::Roster;
use crate::Position;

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

/// What makes blocks one family, though their agents name different models and callers.
#[derive(PartialEq, Eq, Hash)]
struct Likeness {
    agents: Class,
    caller: Ranks,
    models: ModelRole,
    position: Option<Position>,
}

/// Where a name stands in one of an agent's lists, in each version. The agent's shape describes it by that.
type Ranks = [Option<usize>; 2];

#[derive(Clone, PartialEq, Eq, Hash)]
enum ModelRole {
    Ordinary(Class),
    Particular(Class, Ranks),
    /// No model is given. These are the classes of the particular ones, of which the agent may pin one.
    Unnamed(Vec<Option<Class>>),
}

/// Agents of one class, under one caller.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Cohort {
    class: Class,
    caller_ranks: Ranks,
    caller: Option<usize>,
}

/// The particular models of an agent, in each version.
type Particulars<'a> = [&'a [String]; 2];

/// Families of alike blocks. They hold each context that both versions have and that can differ, once.
pub fn families(roster: &Roster, classes: &Classes) -> Vec<Vec<Block>> {
    let usual = (&classes.models, by_class(&classes.models));
    let if_reframed = (&classes.models_if_reframed, by_class(&classes.models_if_reframed));
    let is_model_list_changed = classes.models.contains(&None);

    let mut families: IndexMap<Likeness, Vec<Block>> = IndexMap::new();
    for (cohort, agents_by_particulars) in cohorts(roster, classes) {
        let (model_classes, models_by_class) = if cohort.class.is_reframed { &if_reframed } else { &usual };
        let mut add = |groups: &[Group], models: &[usize], role: ModelRole, are_models_changed: bool| {
            if !roster.is_shared_changed && !cohort.class.is_changed && !are_models_changed {
                return;
            }
            for position in roster.positions_under(cohort.caller.is_some()) {
                let likeness =
                    Likeness { agents: cohort.class, caller: cohort.caller_ranks, models: role.clone(), position };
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
                let ranks = ranks(particulars, roster.models[model].name);
                add(&whole, &[model], ModelRole::Particular(class, ranks), class.is_changed);
            }
            let classes = indices.iter().map(|model| model_classes[(*model)?]).collect();
            add(&whole, &[], ModelRole::Unnamed(classes), is_model_list_changed);
            groups.push(Group { agents, excluded_models });
        }
        for (class, models) in models_by_class {
            add(&groups, models, ModelRole::Ordinary(*class), class.is_changed);
        }
    }
    families.into_values().collect()
}

fn ranks(lists: [&[String]; 2], wanted: &str) -> Ranks {
    lists.map(|names| names.iter().position(|name| name == wanted))
}

fn by_class(classes: &[Option<Class>]) -> IndexMap<Class, Vec<usize>> {
    let mut members: IndexMap<Class, Vec<usize>> = IndexMap::new();
    for (member, class) in classes.iter().enumerate() {
        if let Some(class) = class {
            members.entry(*class).or_default().push(member);
        }
    }
    members
}

fn cohorts<'a>(roster: &Roster<'a>, classes: &Classes) -> IndexMap<Cohort, IndexMap<Particulars<'a>, Vec<usize>>> {
    let mut cohorts: IndexMap<Cohort, IndexMap<Particulars, Vec<usize>>> = IndexMap::new();
    for (index, agent) in roster.agents.iter().enumerate() {
        let (Some([before, after]), Some(class)) = (agent.both(), classes.agents[index]) else { continue };
        let particulars = [&before.particular_models[..], &after.particular_models];
        let mut join = |cohort| cohorts.entry(cohort).or_default().entry(particulars).or_default().push(index);
        join(Cohort { class, caller_ranks: [None; 2], caller: None });

        let names = before.callers.iter().chain(&after.callers);
        let mut callers: Vec<usize> = names.filter_map(|name| roster.agent_index(name)).collect();
        callers.sort();
        callers.dedup();
        for &caller in &callers {
            let Some(caller_class) = classes.agents[caller] else { continue };
            let class = Class { is_changed: class.is_changed || caller_class.is_changed, ..class };
            let caller_ranks = ranks([&before.callers, &after.callers], roster.agents[caller].name);
            join(Cohort { class, caller_ranks, caller: Some(caller) });
        }
    }
    cohorts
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
