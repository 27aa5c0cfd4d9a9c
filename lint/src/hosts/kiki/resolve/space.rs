//! Every context of a home, with fingerprints that show which of them an edit can have changed.

use indexmap::IndexSet;
use promptls_schemas::kiki::cognition::STEERING_SOURCES;
use rustc_hash::{FxHashMap, FxHashSet};

use super::binding::Binding;
use super::body::body_of;
use super::chain::written_at;
use super::fingerprint::Fingerprint;
use super::origin::{AGENT_LAYERS, MODEL_LAYERS, Origin, Side};
use super::tools::constrains_tools;
use crate::agent::{AgentChoice, Context, ContextSpace, Listed, Member, Outlines};
use crate::hosts::kiki::config::models::Model;
use crate::hosts::kiki::profile::{ModelEntry, Profile};
use crate::hosts::kiki::recipe::BoundRecipe;
use crate::syntax::Table;
use crate::{FileId, Position};

/// `agents` are as [`Binding::agents_here`] gives them, followed by any with a persona. `faulty` files have errors.
pub fn context_space<'a>(plain: Binding<'a>, agents: &[Binding<'a>], faulty: &FxHashSet<FileId>) -> ContextSpace {
    let mut hasher = MemberHasher { plain, faulty, recipes: FxHashMap::default(), outlines: Outlines::default() };
    let mut callers: FxHashMap<&str, Vec<Binding>> = FxHashMap::default();
    for agent in agents.iter().filter(|agent| agent.caller.is_some() && agent.profile.is_offered()) {
        callers.entry(&agent.profile.name).or_default().push(*agent);
    }
    let is_alone = |agent: &&Binding| agent.caller.is_none() && agent.route.is_none() && agent.persona.is_none();
    let constraining: Vec<&Profile> = agents
        .iter()
        .filter(is_alone)
        .map(|agent| agent.profile)
        .filter(|profile| profile.frontmatter().is_some_and(constrains_tools))
        .collect();

    let mut choices = Vec::new();
    for &agent in agents.iter().filter(|agent| agent.is_listed()) {
        if agent.caller.is_some() || agent.persona.is_some() {
            choices.push(hasher.choice(agent, &[], &[]));
        } else {
            let leased = callers.get(agent.profile.name.as_str()).map_or(&[][..], Vec::as_slice);
            choices.push(hasher.choice(agent, leased, &constraining));
        }
    }
    ContextSpace {
        shared: hasher.shared(),
        agents: choices,
        models: plain.home.config.models.all.iter().map(|model| hasher.model(model)).collect(),
        positions: Position::ALL.to_vec(),
        agent_layers: AGENT_LAYERS,
        model_layers: MODEL_LAYERS,
        outlines: Some(hasher.outlines),
    }
}

impl Binding<'_> {
    /// A child that its own name can start is listed once. A private one is listed for each caller.
    pub fn is_listed(&self) -> bool {
        self.caller.is_none() || !self.profile.is_offered()
    }

    pub fn listed(&self) -> Listed {
        let mut name = self.name().to_owned();
        let mut context = Context { agent: Some(name.clone()), ..Context::default() };
        if let Some(persona) = self.persona {
            context.persona = Some(persona.id.to_string());
            name = format!("{name} as {}", persona.id);
        }
        if let Some(caller) = self.caller {
            context.caller = Some(caller.profile.name.to_string());
            name = format!("{name} of {}", caller.profile.name);
        }
        Listed { name, context }
    }
}

struct MemberHasher<'a, 'b> {
    plain: Binding<'a>,
    faulty: &'b FxHashSet<FileId>,
    /// By manifest, since many members share one.
    recipes: FxHashMap<FileId, Fingerprint>,
    outlines: Outlines,
}

impl<'a> MemberHasher<'a, '_> {
    fn shared(&mut self) -> u64 {
        let config = &self.plain.home.config;
        let mut print = Fingerprint::default();
        let is_apart = |key: &str| key == "models" || key == "prompt";
        let entries = config.table.entries.iter().filter(|entry| !is_apart(&entry.key)).cloned().collect();
        if let Some(prompt) = config.table.get("prompt") {
            print.add_node_content(prompt);
        }
        print.add_table(&Table { entries, ..config.table.clone() });
        print.add_overrides(config.global.as_deref(), self.plain);
        print.add(config.is_complete);
        print.add_content(self.plain.instructions().text());
        for skill in self.plain.listed_skills() {
            print.add_content((skill.name, skill.description.text()));
        }
        for position in Position::ALL {
            self.add_errors(&mut print, self.plain.at(position));
            // A default names its model, which may be through an alias.
            add_own_model(&mut print, self.plain.at(position));
        }
        if let Some(system) = self.plain.home.profiles.system() {
            self.add_profile(&mut print, system);
        }
        let content = print.content();
        self.outlines.shared = print.into_outline();
        content
    }

    fn model(&mut self, model: &'a Model) -> Member {
        let mut print = Fingerprint::default();
        print.add_table(&model.table);
        print.add_overrides(model.layer.as_deref(), self.plain);
        self.add_recipe(&mut print, model.recipe.as_deref());
        for position in Position::ALL {
            let binding = self.plain.on_model(Some(&model.key)).at(position);
            self.add_errors(&mut print, binding);
            print.add((binding.is_model_denied(), binding.recipes().count()));
            let Some(cognition) = binding.cognition() else { continue };
            let own = ["overlay", "steering", "anchor"].map(|slot| written_at(cognition, &[slot]));
            let custom = STEERING_SOURCES
                .iter()
                .map(|source| written_at(cognition, &["steering_sources", source, "custom", "steering"]));
            for slot in own.into_iter().chain(custom).flatten() {
                let text = binding.cognition_text(&slot.value, Origin::Cognition(model));
                print.add(text.is_some());
                print.add_text(&text.unwrap_or_default().text());
            }
        }
        let member = Member { name: model.key.to_string(), content: print.content(), shape: print.shape() };
        self.outlines.models.insert(member.name.clone(), print.into_outline());
        member
    }

    /// `leased` are this agent under each caller that has a lease on it.
    fn choice(&mut self, agent: Binding<'a>, leased: &[Binding<'a>], constraining: &[&Profile]) -> AgentChoice {
        let workspace = self.plain.workspace;
        let mut print = Fingerprint::default();
        let Listed { name, context } = agent.listed();
        self.add_profile(&mut print, agent.profile);
        if let Some(route) = agent.route {
            print.add_table(&route.table);
            print.add(route.loads());
            print.add_text(body_of(&workspace.document(route.file)));
        }
        if let Some(persona) = agent.persona {
            print.add_table(&persona.table);
            print.add_text(body_of(&workspace.document(persona.file)));
            print.add_content(persona.examples.map(|file| workspace.document(file).text.clone()));
        }
        self.add_caller(&mut print, agent);
        for &position in agent.positions() {
            add_pin(&mut print, agent.at(position));
            self.add_errors(&mut print, agent.at(position));
        }

        // Agents of one shape treat their first caller alike, and their second, and so on. So they do their models.
        let mut callers = IndexSet::new();
        for &binding in leased {
            self.add_caller(&mut print, binding);
            print.add(binding.caller.map(|caller| callers.insert_full(caller.profile.name.as_str())));
        }
        for caller in constraining.iter().filter(|caller| may_start(caller, agent.profile)) {
            add_constraints(&mut print, caller);
            print.add(callers.insert_full(caller.name.as_str()));
        }
        let mut models = IndexSet::new();
        let particular = [agent].into_iter().chain(leased.iter().copied()).flat_map(Binding::particular_models);
        for key in particular.filter_map(|name| agent.on_model(Some(name)).model_key()) {
            print.add(models.insert_full(key));
        }
        let member = Member { name, content: print.content(), shape: print.shape() };
        self.outlines.agents.insert(member.name.clone(), print.into_outline());
        AgentChoice {
            member,
            context,
            particular_models: models.into_iter().map(str::to_owned).collect(),
            callers: callers.into_iter().map(str::to_owned).collect(),
        }
    }

    fn add_profile(&mut self, print: &mut Fingerprint, profile: &'a Profile) {
        print.add((profile.is_system(), profile.replaces_prompt(), profile.is_refused()));
        for layer in &profile.stack {
            print.add_table(&layer.table);
            print.add_overrides(layer.layer.as_deref(), self.plain);
            print.add_text(body_of(&self.plain.workspace.document(layer.file)));
            self.add_entries(print, &layer.entries);
        }
        // A built-in profile is known by its name.
        if self.plain.lineage(profile).author.is_none() {
            print.add(&profile.name);
        }
        self.add_recipe(print, profile.recipe.as_ref());
        print.add(self.plain.of_profile(profile).recipes().count());
    }

    fn add_caller(&mut self, print: &mut Fingerprint, binding: Binding<'a>) {
        let (Some(caller), Some(lease)) = (binding.caller, binding.lease()) else { return };
        let mut lent = Fingerprint::default();
        lent.add_table(&lease.table);
        self.add_entries(&mut lent, &lease.entries);
        add_constraints(&mut lent, caller.profile);
        print.add_other(&lent);
        print.add_content(&caller.profile.name);
        add_pin(print, binding);
        if binding.inherits_model() {
            add_pin(print, binding.of_profile(caller.profile).at(Position::Main));
        }
    }

    fn add_entries(&mut self, print: &mut Fingerprint, entries: &[ModelEntry]) {
        for entry in entries {
            let mut own = Fingerprint::default();
            own.add_table(&entry.table);
            own.add_overrides(entry.layer.as_deref(), self.plain);
            own.add(entry.applies);
            own.add_content(self.plain.on_model(Some(&entry.alias)).model_key());
            print.add_other(&own);
        }
    }

    fn add_recipe(&mut self, print: &mut Fingerprint, recipe: Option<&BoundRecipe>) {
        let Some(package) = recipe.map(|recipe| &recipe.package) else { return };
        print.add_other(self.recipes.entry(package.file).or_insert_with(|| {
            let mut own = Fingerprint::default();
            own.add_recipe(&package.declaration);
            own.add_overrides(Some(&package.layer), self.plain);
            own
        }));
    }

    fn add_errors(&self, print: &mut Fingerprint, binding: Binding) {
        let is_faulty = |files: Vec<FileId>| files.iter().any(|file| self.faulty.contains(file));
        print.add(!self.faulty.is_empty() && (is_faulty(binding.files()) || is_faulty(binding.dropped_config())));
    }
}

/// A default model is no pin: it is in the shared fingerprint.
fn add_pin(print: &mut Fingerprint, binding: Binding) {
    let chain = binding.model_chain();
    let pin = chain.winner().filter(|winner| winner.origin.side() == Side::Agent);
    print.add(pin.map(|pin| pin.node().is_some_and(|name| name.is_word("inherit"))));
    if pin.is_some() {
        add_own_model(print, binding);
    }
}

fn add_own_model(print: &mut Fingerprint, binding: Binding) {
    let bound = binding.on_chosen_model(None);
    print.add_content((bound.model_key(), bound.model.is_some()));
}

fn add_constraints(print: &mut Fingerprint, caller: &Profile) {
    if let Some(constraints) = caller.frontmatter().and_then(|keys| keys.table("spawn_constraints")) {
        print.add_table(constraints);
    }
}

/// A lease is not looked for here, since its caller is known already.
fn may_start(caller: &Profile, child: &Profile) -> bool {
    let Some(allowed) = caller.frontmatter().and_then(|keys| keys.get("allowed_subagents")) else { return true };
    allowed.comma_list().iter().any(|name| name.value == "*" || name.value == child.name)
}
