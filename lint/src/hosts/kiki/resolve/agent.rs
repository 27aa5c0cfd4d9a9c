//! Gathers a binding's chains into the effective agent.

use std::collections::BTreeSet;

use arcstr::Substr;
use promptls_schemas::kiki::cognition::{CADENCE_KEYS, STEERING_SOURCES};

use super::binding::Binding;
use super::body::Mode;
use super::chain::{Chain, Offer, Written, show, written_at};
use super::origin::Origin;
use super::subject::{NAMED, Rule, Subject};
use super::tunings::Tuning;
use super::variables::Filler;
use crate::agent::{Agent, Capability, Context, Prompt, Source, Value};
use crate::explain::{Extent, RenderOptions};
use crate::syntax::Text;
use crate::{Host, Span};

/// These decide who may start an agent and on which model, and what its callers are told of it.
const DISPATCH_KEYS: &[&str] = &[
    "description",
    "whenToUse",
    "when",
    "main",
    "private",
    "allowed_subagents",
    "preferred_subagents",
    "deny_subagents",
    "allow_parent_notify",
    "model_selection",
    "restrict_models_to_menu",
    "allowed_models",
    "preferred_models",
    "deny_models",
    "discouraged_models",
    "allowed_efforts",
    "preferred_efforts",
];

pub fn effective_agent(binding: Binding, options: &RenderOptions) -> Agent {
    let asked = &options.context;
    let context = Context {
        agent: Some(binding.name().to_owned()),
        model: binding.model_key().map(str::to_owned),
        executor: Some(binding.executor.to_owned()),
        position: Some(binding.position),
        persona: binding.persona.map(|persona| persona.id.to_string()),
        ..asked.clone()
    };
    let filler = Filler::new(binding, &options.variables);
    let mut agent = Agent::new(Host::Kiki, binding.name().to_owned(), context);
    agent.definition = binding.definition();
    agent.prompt = filler.system_prompt();
    agent.refusals = binding.start_refusals(asked.model.is_some());
    if options.extent == Extent::Prompt {
        return agent;
    }
    agent.settings = identity_settings(binding, asked.model.is_some());
    for named in NAMED {
        // The prompt holds the overlay and the Recipe's text.
        if matches!(named.rule, Rule::Model | Rule::Tools) || matches!(named.name, "overlay" | "system") {
            continue;
        }
        let chain = binding.chain(Subject::Named(named));
        if matches!(named.rule, Rule::Slot | Rule::SourceSlot(_)) {
            agent.slots.push(value(binding, named.name, &chain));
        } else if !chain.offers.is_empty() {
            agent.settings.push(value(binding, named.name, &chain));
        }
    }
    agent.settings.extend(other_settings(binding));

    let lists = sources(&binding.tools_chain());
    for name in binding.tools() {
        agent.tools.push(Capability { description: filler.tool_description(&name), name, chain: lists.clone() });
    }
    if binding.is_native() {
        let instructions = binding.instructions();
        let text = if instructions.is_empty() { None } else { Some(instructions) };
        agent.slots.push(Value { name: "instructions".into(), text, chain: Vec::new() });
    }
    if options.extent == Extent::Whole && agent.tools.iter().any(|tool| tool.name == "Skill") {
        agent.skills = binding.listed_skills();
    }
    agent.unknowns = binding.unknowns();
    agent.notes = binding.assumptions(asked.model.is_some());
    agent.notes.extend(binding.rival_note());
    agent
}

impl<'a> Binding<'a> {
    /// The text that the winner of a setting or a slot gives, if any is in effect.
    pub fn winning_text(self, chain: &Chain<'a>) -> Option<Prompt> {
        let winner = chain.effective()?;
        match winner.written {
            // A steering source's mode is no text.
            Written::Plain(_) if winner.path.is_some_and(|path| path.key == "mode") => None,
            Written::Plain(node) => Some(Prompt::written(Text::at(node.span(), &show(node)), winner.origin.layer())),
            Written::Field(value) => Some(Prompt::written(value.text.clone(), winner.origin.layer())),
            Written::Cognition(_) | Written::RecipeSlot(..) => self.slot_text(winner).ok()?,
        }
    }

    /// The start of the route's file, or the profile's name.
    pub fn definition(self) -> Option<Span> {
        match self.route {
            Some(route) => Some(Span::new(route.file, 0..0)),
            None => self.profile.span(),
        }
    }
}

fn value<'a>(binding: Binding<'a>, name: impl Into<Substr>, chain: &Chain<'a>) -> Value {
    let name = name.into();
    Value { text: binding.winning_text(chain).map(|text| text.in_part(name.clone())), name, chain: sources(chain) }
}

fn sources(chain: &Chain) -> Vec<Source> {
    let source = |offer: &Offer| Source {
        layer: offer.origin.layer(),
        status: chain.status_of(offer),
        span: Some(offer.key),
        value: offer.node().map(|node| show(node).into()),
    };
    chain.offers.iter().map(source).collect()
}

/// The values at `path`, of which each replaces the last.
fn chain_through<'a>(tunings: impl IntoIterator<Item = Tuning<'a>>, path: &[&str]) -> Chain<'a> {
    let mut chain = Chain::default();
    for tuning in tunings {
        if let Some(entry) = written_at(tuning.table, path) {
            chain.replace(Offer::plain(tuning.origin, entry));
        }
    }
    chain
}

/// The model, the mode, the Recipes and the executor.
fn identity_settings(binding: Binding, is_model_chosen: bool) -> Vec<Value> {
    let setting =
        |name: &str, text: &str, chain| Value { name: name.into(), text: Some(Prompt::run_time(text)), chain };
    let own_key = |key| sources(&chain_through(binding.profile_tuning(), &[key]));
    let mut settings = Vec::new();
    if let Some(model) = binding.model_key() {
        let chain = if is_model_chosen { Vec::new() } else { sources(&binding.model_chain()) };
        settings.push(setting(Agent::MODEL, model, chain));
    }
    if binding.profile.frontmatter().is_some() {
        settings.push(setting(Agent::MODE, Mode::of(binding.profile).id(), own_key("system_prompt_mode")));
    }
    let recipes = binding.recipes().map(|layer| Prompt::written(layer.reference.trimmed(), layer.origin.layer()));
    let recipes = Prompt::join(recipes, ", ");
    if !recipes.is_empty() {
        settings.push(Value { name: Agent::RECIPE.into(), text: Some(recipes), chain: Vec::new() });
    }
    if !binding.is_native() {
        settings.push(setting("executor", binding.executor, own_key("executor")));
    }
    settings
}

/// What else changes a request, though `explain` has no chain for it.
fn other_settings(binding: Binding) -> Vec<Value> {
    let mut chains: Vec<(String, Chain)> = Vec::new();
    let own: Vec<Tuning> = binding.agent_tunings().collect();
    let mut tunings = binding.model_tunings();
    tunings.extend(&own);
    let highest = |path: &[&str]| chain_through(tunings.iter().copied(), path);
    chains.push(("provider's model".to_owned(), highest(&["model"])));
    for key in ["base_url", "capabilities", "permission_mode", "can_spawn_subagents"] {
        chains.push((key.to_owned(), highest(&[key])));
    }
    let parameters = tunings.iter().filter_map(|tuning| tuning.table.get_in_either_case("request_params")?.as_table());
    let keys: BTreeSet<&str> = parameters.flat_map(|table| table.entries.iter()).map(|entry| &*entry.key).collect();
    for key in keys.into_iter().filter(|key| !matches!(*key, "temperature" | "top_p")) {
        chains.push((format!("request_params.{key}"), highest(&["request_params", key])));
    }
    if let (Some(model), Some(provider)) = (binding.native_model(), binding.provider()) {
        let offers = vec![Offer::plain(Origin::Model(model), provider)];
        chains.push(("provider".to_owned(), Chain { offers, ..Chain::default() }));
    }
    if binding.may_have_cadence() {
        let of_sources = STEERING_SOURCES
            .iter()
            .flat_map(|source| CADENCE_KEYS.iter().map(move |key| format!("steering_sources.{source}.{}", key.name)));
        for name in ["anchor_steps", "anchor_scope"].map(str::to_owned).into_iter().chain(of_sources) {
            let chain = binding.cadence_chain(&name);
            chains.push((name, chain));
        }
    }
    for &key in DISPATCH_KEYS {
        chains.push((key.to_owned(), chain_through(own.iter().copied(), &[key])));
    }
    // The built-in prompt holds this name, and until a sync that prompt is only a marker.
    let config = Tuning { origin: Origin::Global, table: &binding.home.config.table };
    chains.push(("identity.name".to_owned(), chain_through([config], &["identity", "name"])));
    let written = chains.iter().filter(|(_, chain)| !chain.offers.is_empty());
    let mut settings: Vec<Value> = written.map(|(name, chain)| value(binding, name.as_str(), chain)).collect();

    let denied = binding.denied_foreign_tools();
    if !denied.is_empty() {
        let text = Some(Prompt::run_time(denied.join(", ")));
        settings.push(Value { name: "denied tools".into(), text, chain: sources(&binding.tools_chain()) });
    }
    settings
}
