//! Every context, split into shares in each of which one subject has one outcome.
//!
//! Agents and models that are alike form classes. One sample shows whether the agent's or the model's layer wins
//! between two classes, and only that side is then gone through. So the work grows with the sum of agents and models.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::axis::{Axis, Set};
use super::binding::Binding;
use super::likeness::{agent_signature, is_particular, model_signature, position_signature};
use super::origin::Side;
use super::subject::Subject;
use crate::Position;
use crate::hosts::kiki::profile::Route;

pub struct Census<'a> {
    pub(super) agents: Axis<Binding<'a>>,
    /// The first is "no model".
    pub(super) models: Axis<Option<&'a str>>,
    pub shares: Vec<Share<'a>>,
}

/// Each of these agents on each of these models, in the position of `sample`.
pub struct Share<'a> {
    pub sample: Binding<'a>,
    pub(super) agents: Set,
    pub(super) models: Set,
}

/// For each agent, the models of one class on which it departs from its own class.
type Exceptions = BTreeMap<usize, BTreeSet<usize>>;

impl<'a> Binding<'a> {
    /// The agents that can be started in the working project: each profile, each route, and each child of a lease.
    pub fn agents_here(self) -> Vec<Binding<'a>> {
        let (profiles, project) = (&self.home.profiles, self.project());
        let routes = self
            .routes()
            .filter(|route| profiles.route(&route.id, project).is_some_and(|holder| holder.file == route.file));
        let routes = routes.filter_map(|route| self.of_route(route)).filter(|agent| agent.profile.is_offered());
        with_leases(
            profiles
                .roster
                .holders(project)
                .into_iter()
                .map(|profile| self.of_profile(profile))
                .chain(routes)
                .collect(),
        )
    }

    /// The same for every project, with the profiles that have errors.
    pub fn agents_anywhere(self) -> Vec<Binding<'a>> {
        let routes = self.routes().filter_map(|route| self.of_route(route));
        with_leases(self.home.profiles.bindable().map(|profile| self.of_profile(profile)).chain(routes).collect())
    }

    fn routes(self) -> impl Iterator<Item = &'a Route> {
        self.home.profiles.routes.iter().filter(move |route| route.loads() && self.home.config.reads_routes())
    }
}

/// A private child can have leases of its own.
fn with_leases(mut agents: Vec<Binding>) -> Vec<Binding> {
    let mut callers = FxHashSet::default();
    let mut next = 0;
    while let Some(&caller) = agents.get(next) {
        next += 1;
        if !caller.profile.leases.is_empty() && callers.insert(std::ptr::from_ref(caller.profile)) {
            agents.extend(caller.profile.leases.iter().filter_map(|lease| caller.known_child(lease)));
        }
    }
    agents
}

impl<'a> Census<'a> {
    /// `plain` is a built-in profile of the home.
    pub fn of(plain: Binding<'a>, agents: &[Binding<'a>], subject: Subject) -> Census<'a> {
        let mut sorter = Sorter {
            plain,
            subject,
            census: Census { agents: Axis::new(), models: Axis::new(), shares: Vec::new() },
            model_indexes: FxHashMap::default(),
            exceptions: FxHashMap::default(),
        };
        sorter.model_index(None);
        for model in &plain.home.config.models.all {
            sorter.model_index(Some(&model.key));
        }
        for &agent in agents {
            sorter.add_agent(agent);
        }
        let Sorter { mut census, exceptions, .. } = sorter;

        let none = Exceptions::new();
        for agent_class in 0..census.agents.classes.len() {
            let Some(&first) = census.agents.classes[agent_class].first() else { continue };
            for model_class in 0..census.models.classes.len() {
                let exceptions = exceptions.get(&(agent_class, model_class)).unwrap_or(&none);
                for &position in census.agents.members[first].positions() {
                    let shares =
                        Block { census: &census, agent_class, model_class, position, exceptions }.shares(subject);
                    census.shares.extend(shares);
                }
            }
        }
        census
    }
}

/// Sorts agents and models into classes, and gives each exception a share of its own.
struct Sorter<'a> {
    plain: Binding<'a>,
    subject: Subject,
    census: Census<'a>,
    model_indexes: FxHashMap<Option<&'a str>, usize>,
    /// By the agent's class and the model's.
    exceptions: FxHashMap<(usize, usize), Exceptions>,
}

impl<'a> Sorter<'a> {
    fn model_index(&mut self, name: Option<&'a str>) -> usize {
        let signature = || model_signature(self.plain.on_model(name), self.subject);
        *self.model_indexes.entry(name).or_insert_with(|| self.census.models.add(name, Some(signature())))
    }

    fn add_agent(&mut self, agent: Binding<'a>) {
        let signature = if agent.caller.is_none() { Some(agent_signature(agent, self.subject)) } else { None };
        let member = self.census.agents.add(agent, signature);
        let class = self.census.agents.class_of[member];
        let is_idle = self.is_idle_lease(agent);
        if is_idle {
            self.census.agents.classes[class].clear();
        }
        for name in agent.particular_models() {
            let bound = agent.on_model(Some(name));
            let is_exception = if is_idle { !self.is_idle_lease(bound) } else { is_particular(bound, self.subject) };
            if !is_exception {
                continue;
            }
            let model = self.model_index(bound.model_key());
            let exceptions = self.exceptions.entry((class, self.census.models.class_of[model])).or_default();
            if exceptions.entry(member).or_default().insert(model) {
                let share =
                    |&position| Share { sample: bound.at(position), agents: Set::one(member), models: Set::one(model) };
                self.census.shares.extend(agent.positions().iter().map(share));
            }
        }
    }

    /// A lease is left out wherever its child would fare the same without it.
    fn is_idle_lease(&self, binding: Binding) -> bool {
        let alone = Binding { caller: None, ..binding };
        binding.caller.is_some()
            && binding.profile.is_offered()
            && position_signature(binding, self.subject) == position_signature(alone, self.subject)
    }
}

/// A class of agents on a class of models, less the exceptions.
struct Block<'a, 'b> {
    census: &'b Census<'a>,
    agent_class: usize,
    model_class: usize,
    position: Position,
    exceptions: &'b Exceptions,
}

impl<'a> Block<'a, '_> {
    fn shares(&self, subject: Subject) -> Vec<Share<'a>> {
        let (agents, models) = (self.agents(), self.models());
        let Some(first) = agents.iter().find_map(|&agent| self.row(agent)) else { return Vec::new() };
        let chain = first.sample.chain(subject);
        let wins = |side| chain.winners().any(|winner| winner.origin.side() == side);
        match (wins(Side::Agent), wins(Side::Model)) {
            (true, true) => {
                let pairs = agents.iter().flat_map(|&agent| models.iter().map(move |&model| (agent, model)));
                let pairs = pairs.filter(|&(agent, model)| self.has(agent, model));
                pairs.map(|(agent, model)| self.share(agent, model, Set::one(agent), Set::one(model))).collect()
            }
            (true, false) => agents.iter().filter_map(|&agent| self.row(agent)).collect(),
            (false, true) => self.columns(),
            (false, false) => {
                let mut shares: Vec<Share> = self.exceptions.keys().filter_map(|&agent| self.row(agent)).collect();
                if let Some(&regular) = agents.iter().find(|agent| !self.exceptions.contains_key(agent)) {
                    let all_regular = Set::class(self.agent_class, self.exceptions.keys().copied().collect());
                    shares.push(self.share(
                        regular,
                        models[0],
                        all_regular,
                        Set::class(self.model_class, BTreeSet::new()),
                    ));
                }
                shares
            }
        }
    }

    fn agents(&self) -> &[usize] {
        &self.census.agents.classes[self.agent_class]
    }

    fn models(&self) -> &[usize] {
        &self.census.models.classes[self.model_class]
    }

    fn has(&self, agent: usize, model: usize) -> bool {
        self.exceptions.get(&agent).is_none_or(|models| !models.contains(&model))
    }

    /// One agent on all the models.
    fn row(&self, agent: usize) -> Option<Share<'a>> {
        let model = *self.models().iter().find(|&&model| self.has(agent, model))?;
        let left_out = self.exceptions.get(&agent).cloned().unwrap_or_default();
        Some(self.share(agent, model, Set::one(agent), Set::class(self.model_class, left_out)))
    }

    /// All the agents on each model.
    fn columns(&self) -> Vec<Share<'a>> {
        let mut left_out: FxHashMap<usize, BTreeSet<usize>> = FxHashMap::default();
        for (&agent, models) in self.exceptions {
            for &model in models {
                left_out.entry(model).or_default().insert(agent);
            }
        }
        let mut shares = Vec::new();
        for &model in self.models() {
            if let Some(&agent) = self.agents().iter().find(|&&agent| self.has(agent, model)) {
                let agents = Set::class(self.agent_class, left_out.remove(&model).unwrap_or_default());
                shares.push(self.share(agent, model, agents, Set::one(model)));
            }
        }
        shares
    }

    fn share(&self, agent: usize, model: usize, agents: Set, models: Set) -> Share<'a> {
        let sample = self.census.agents.members[agent].on_model(self.census.models.members[model]).at(self.position);
        Share { sample, agents, models }
    }
}
