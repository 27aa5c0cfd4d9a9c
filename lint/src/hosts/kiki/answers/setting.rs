//! The precedence chain of a model setting or a Recipe slot.

use promptls_schemas::kiki::cognition::CADENCE_KEYS;
use promptls_schemas::kiki::recipe::is_slot;
use promptls_schemas::shape::is_camel_case_of;

use crate::explain::{Explanation, Link, Status};
use crate::hosts::kiki::binding::{Binding, Surface};
use crate::hosts::kiki::recipe::{BoundRecipe, Choices};
use crate::mention::Mention;
use crate::syntax::{Entry, Node, Table};
use crate::{Position, Span};

pub const NAMES: &[(&str, &str)] = &[
    ("temperature", "sets the sampling temperature"),
    ("top_p", "sets the share of probability to sample from"),
    ("thinking_effort", "sets how hard the model thinks"),
    ("service_tier", "sets the provider's service tier"),
    ("max_completion_tokens", "caps the tokens in one reply"),
    ("context_budget", "caps the tokens of context"),
    ("auto_compact", "sets the context size at which compaction starts"),
    ("max_context_size", "gives the model's context window"),
    ("max_input_size", "gives the most input that the model takes"),
    ("max_output_size", "gives the most output that the model gives"),
    ("system", "adds a Recipe's text after the agent's prompt"),
    ("steering", "sets the reminder that is repeated to the model"),
    ("anchor", "sets the text that stands in during the first steps"),
    ("steering_on_turn", "says whether to steer at the start of each turn"),
    ("steering_on_input", "says whether to steer when input arrives"),
    ("steering_interval_steps", "says after how many steps to steer again"),
];

/// The name that `explain` knows the key at `mention` by.
pub fn name_at(mention: &Mention) -> Option<String> {
    let keys: Vec<&str> = mention.keys().collect();
    match keys.as_slice() {
        [.., source, "custom", "steering"] => Some(format!("steering_sources.{source}")),
        [.., "custom", _] => None,
        [.., key] if is_camel_case_of(key, "default_effort") => Some("thinking_effort".to_owned()),
        [.., key] => NAMES.iter().find(|(name, _)| is_camel_case_of(key, name)).map(|(name, _)| (*name).to_owned()),
        [] => None,
    }
}

pub fn explain(binding: Binding, name: &str) -> Option<Explanation> {
    let name = name.strip_prefix("parameters.").unwrap_or(name);
    let listed = NAMES.iter().find(|(known, _)| *known == name).map(|(_, summary)| *summary);
    let summary = listed.or(is_slot(name).then_some("sets the steering for input from that source"))?;
    let mut chain = Chain { links: Vec::new(), winner: 0 };
    chain.replace("default", "built-in default".to_owned(), None, None);
    match is_slot(name) || CADENCE_KEYS.iter().any(|key| key.name == name) {
        true => chain.slot(binding, name),
        false => chain.setting(binding, name),
    }
    let Chain { mut links, winner } = chain;
    links[winner].status = Status::Effective;
    Some(Explanation {
        name: name.to_owned(),
        summary: summary.to_owned(),
        value: links[winner].value.clone(),
        chain: links,
        ..Explanation::default()
    })
}

struct Chain {
    links: Vec<Link>,
    winner: usize,
}

/// A table that holds model settings.
type Tuning<'a> = (&'static str, String, &'a Table);

impl Chain {
    fn replace(&mut self, surface: &'static str, label: String, span: Option<Span>, value: Option<String>) {
        self.winner = self.links.len();
        self.links.push(Link { surface, label, status: Status::Shadowed, span, value, ..Link::default() });
    }

    /// Adds the value at `path` in a table, if it is there. A cap takes effect only by being lower.
    fn add(&mut self, (surface, label, table): &Tuning, path: &[&str], is_cap: bool) {
        let Some(entry) =
            find(table, path).filter(|entry| path[0] != "request_params" || entry.value.as_number().is_some())
        else {
            return;
        };
        let (before, label) = (
            self.winner,
            if path.len() > 1 || path[0] == "default_effort" {
                format!("{label}, `{}`", path.join("."))
            } else {
                label.clone()
            },
        );
        let current = self.links[before].value.as_ref().and_then(|value| value.parse::<f64>().ok());
        self.replace(surface, label, Some(entry.key.span), Some(show(&entry.value)));
        if is_cap && current.zip(entry.value.as_number()).is_some_and(|(current, cap)| current < cap) {
            self.links[self.winner].reason = Some("It can only lower the value.".to_owned());
            self.winner = before;
        }
    }

    fn setting(&mut self, binding: Binding, name: &str) {
        let model = binding.saved_model();
        let recipe = |surface: Surface, recipe: Option<&'_ BoundRecipe>| {
            Some((surface.id(), surface.label(), recipe?.package.declaration.model.clone()?))
        };
        let owned = [
            model.map(|model| ("model", Surface::Model(model).label(), model.table.clone())),
            model.and_then(|model| recipe(Surface::ModelRecipe(model), binding.model_recipe())),
            model.and_then(|model| {
                Some((
                    "model",
                    format!("`overrides` of {}", Surface::Model(model).label()),
                    model.table.table("overrides")?.clone(),
                ))
            }),
            recipe(Surface::ProfileRecipe, binding.profile_recipe()),
        ];
        let merged: [Option<Tuning>; 4] = owned
            .each_ref()
            .map(|layer| layer.as_ref().map(|(surface, label, table)| (*surface, label.clone(), table)));
        let flat: &[&str] = match name {
            "temperature" | "top_p" => &["request_params", name],
            "thinking_effort" => &["default_effort"],
            _ => &[name],
        };
        let provider = model.and_then(|model| {
            binding.home.config.table.table("providers")?.table(model.table.text("provider")?)?.table("defaults")
        });
        provider
            .into_iter()
            .for_each(|defaults| self.add(&("provider", "provider's `defaults`".to_owned(), defaults), &[name], false));

        // With a model Recipe, Kiki copies the generation values in `overrides` into `parameters`.
        let is_generation =
            matches!(name, "temperature" | "top_p" | "thinking_effort" | "service_tier" | "max_completion_tokens");
        let is_promoted = |index: usize| index == 2 && is_generation && binding.model_recipe().is_some();
        let layers = || merged.iter().enumerate().filter_map(|(index, layer)| Some((index, layer.as_ref()?)));
        layers().filter(|(index, _)| !is_promoted(*index)).for_each(|(_, layer)| self.add(layer, flat, false));
        for (index, layer) in layers() {
            is_promoted(index).then(|| self.add(layer, flat, false));
            self.add(layer, &["parameters", name], false);
        }

        let is_cap = matches!(name, "max_completion_tokens" | "context_budget");
        let highest =
            |path: &[&str]| layers().rfind(|(_, layer)| find(layer.2, path).is_some()).map(|(_, layer)| layer);
        let usage = ["usage", binding.position.id(), name];
        highest(&usage)
            .filter(|_| binding.position != Position::Sub)
            .into_iter()
            .for_each(|layer| self.add(layer, &usage, is_cap));

        let own = binding.profile.stack.last();
        let profile = own.zip(binding.profile.frontmatter()).map(|(own, keys)| (Surface::Profile(own), keys));
        let entry =
            own.and_then(|own| binding.entry(&own.entries)).map(|entry| (Surface::ProfileModel(entry), &entry.table));
        for (surface, table) in profile.into_iter().chain(entry) {
            self.add(&(surface.id(), surface.label(), table), if flat.len() > 1 { flat } else { &usage[2..] }, is_cap);
        }
        let limit = [if name == "context_budget" { "max_context_size" } else { "max_output_size" }];
        if let Some((surface, label, table)) = highest(&limit).filter(|_| is_cap) {
            self.add(&(surface, format!("{label}, `{}`", limit[0]), table), &limit, true);
        }
    }

    fn slot(&mut self, binding: Binding, name: &str) {
        let model = binding.saved_model().filter(|_| binding.is_native());
        let path: Vec<&str> =
            name.split('.').chain(name.contains('.').then_some(["custom", "steering"]).into_iter().flatten()).collect();
        if let Some((model, entry)) =
            model.and_then(|model| Some((model, find(model.cognition(binding.position)?, &path)?)))
        {
            let inline = entry.value.as_table().and_then(|inline| inline.get("text")).unwrap_or(&entry.value);
            self.replace(
                "model",
                format!("cognition of {}", Surface::Model(model).label()),
                Some(entry.key.span),
                Some(show(inline)),
            );
        }
        let entry = binding.profile.stack.last().and_then(|own| binding.entry(&own.entries)).map(|entry| &entry.table);
        let recipes = [
            model.zip(binding.model_recipe()).map(|(model, recipe)| (Surface::ModelRecipe(model), recipe, None)),
            binding.profile_recipe().map(|recipe| (Surface::ProfileRecipe, recipe, entry)),
        ];
        for (surface, recipe, entry) in recipes.into_iter().flatten() {
            let declaration = &recipe.package.declaration;
            let Some((_, content)) = declaration.content(binding.position) else { continue };
            if let Some(slot) = content.slots.get(name) {
                let (before, text) = (
                    self.winner,
                    declaration.slot_prompt(
                        binding.position,
                        name,
                        &Choices::from_tables(
                            declaration,
                            recipe.options.iter().chain(entry.and_then(|entry: &Table| entry.table("recipe_options"))),
                        ),
                        crate::agent::LayerKind::BUILT_IN.layer(),
                    ),
                );
                let is_off = matches!(text, Ok(None));
                self.replace("recipe", surface.label(), Some(slot.key), text.ok().flatten().map(|text| text.text()));
                if is_off {
                    (self.links[self.winner].status, self.links[self.winner].reason) =
                        (Status::Inactive, Some("`\"off\"` lets the lower layer through.".to_owned()));
                    self.winner = before;
                }
            } else if let Some(cadence) = content.cadence.get(name).filter(|_| !is_slot(name)) {
                self.replace("recipe", surface.label(), Some(cadence.key.span), Some(show(&cadence.value)));
            }
        }
    }
}

fn find<'a>(table: &'a Table, path: &[&str]) -> Option<&'a Entry> {
    let (last, above) = path.split_last()?;
    let table = above.iter().try_fold(table, |table, key| table.get_in_either_case(key)?.as_table())?;
    table.entry_in_either_case(last).filter(|entry| !matches!(entry.value, Node::Null(_) | Node::Broken(_)))
}

fn show(value: &Node) -> String {
    match value {
        Node::Text(text) => text.to_string(),
        Node::Bool(_, value) => value.to_string(),
        Node::List(_, items) => items.iter().map(show).collect::<Vec<_>>().join(", "),
        Node::Table(table) => table.get("kind").map(show).unwrap_or_default(),
        other => other.as_number().map(|number| number.to_string()).unwrap_or_default(),
    }
}
