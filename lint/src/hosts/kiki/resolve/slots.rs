//! Slots: the texts that a model's cognition and Recipes give, and the settings that stand beside them.

use super::binding::Binding;
use super::chain::{Chain, Fare, Gap, KeyPath, Offer, Written, written_at};
use super::obstacle::Obstacle;
use super::origin::Origin;
use crate::Position;
use crate::agent::{Layer, Prompt};
use crate::hosts::kiki::recipe::{BoundRecipe, Choices, Declaration, SlotFailure};
use crate::syntax::{Node, Style, Table, Text};

impl<'a> Binding<'a> {
    pub(super) fn slot_chain(self, slot: &'static str) -> Chain<'a> {
        let mut chain = self.slot_offers(slot, &[slot]);
        if slot == "parent_steering" && self.position != Position::Sub {
            chain.obstacle = Some(Obstacle::OnlyIn(Position::Sub));
        }
        chain
    }

    /// `path` leads to the slot in a model's cognition.
    fn slot_offers(self, slot: &'static str, path: &[&str]) -> Chain<'a> {
        let mut chain = Chain { gap: self.config_gap(), ..Chain::default() };
        if let Some(model) = self.native_model()
            && let Some(entry) = self.cognition().and_then(|cognition| written_at(cognition, path))
        {
            chain.replace(Offer::new(Origin::Cognition(model), entry.key.span, Written::Cognition(&entry.value)));
            let mut paths = cognition_paths(&entry.value);
            chain.gap = paths.find(|path| self.home.cognition_file(path).is_none()).map(|path| Gap::File(path.span));
        }
        if slot == "overlay" {
            return chain;
        }
        for layer in self.recipes() {
            chain.gap = layer.gap.or(chain.gap);
            let Some(recipe) = layer.recipe else { continue };
            let Some((_, content)) = recipe.package.declaration.content(self.position) else { continue };
            let Some(declared) = content.slots.get(slot) else { continue };
            let offer = Offer::new(layer.origin, declared.key, Written::RecipeSlot(recipe, slot));
            // For a steering source, `"off"` stands for empty text.
            if declared.sources.is_none() && path.len() == 1 {
                chain.pass(offer, Fare::Off);
                continue;
            }
            chain.replace(offer);
            // A parent that was not read may have options that change this text.
            chain.gap = layer.gap;
        }
        chain
    }

    /// The source's modes, and then the chain of the text that the winning mode selects.
    pub(super) fn source_chain(self, slot: &'static str, source: &str) -> Chain<'a> {
        let mode =
            |origin, entry| Offer { path: Some(KeyPath { table: None, key: "mode" }), ..Offer::plain(origin, entry) };
        let mut chain = Chain { gap: self.config_gap(), ..Chain::default() };
        if let Some(model) = self.native_model()
            && let Some(entry) =
                self.cognition().and_then(|keys| written_at(keys, &["steering_sources", source, "mode"]))
        {
            chain.replace(mode(Origin::Cognition(model), entry));
        }
        for layer in self.recipes() {
            chain.gap = layer.gap.or(chain.gap);
            let content = layer.recipe.and_then(|recipe| recipe.package.declaration.content(self.position));
            if let Some(entry) = content.and_then(|(_, content)| content.source_modes.get(source)) {
                chain.replace(mode(layer.origin, entry));
            }
        }
        let text = match chain.winner().and_then(Offer::node) {
            Some(mode) if mode.is_word("inherit") => self.slot_chain("steering"),
            Some(mode) if mode.is_word("custom") => self.custom_steering(slot, source),
            _ => return chain,
        };
        chain.offers.extend(text.offers);
        chain.gap = chain.gap.or(text.gap);
        chain
    }

    /// A source's own texts, whatever its mode.
    pub fn custom_steering(self, slot: &'static str, source: &str) -> Chain<'a> {
        self.slot_offers(slot, &["steering_sources", source, "custom", "steering"])
    }

    /// `name` is a key beside the slots, or one below `steering_sources.<source>.`.
    pub(super) fn cadence_chain(self, name: &str) -> Chain<'a> {
        let mut chain = Chain { gap: self.config_gap(), ..Chain::default() };
        let mut path: Vec<&str> = name.split('.').collect();
        if path.len() > 1 {
            path.insert(path.len() - 1, "custom");
        }
        if let Some(model) = self.native_model()
            && let Some(entry) = self.cognition().and_then(|cognition| written_at(cognition, &path))
        {
            chain.replace(Offer::plain(Origin::Cognition(model), entry));
        }
        for layer in self.recipes() {
            chain.gap = layer.gap.or(chain.gap);
            let content = layer.recipe.and_then(|recipe| recipe.package.declaration.content(self.position));
            if let Some(entry) = content.and_then(|(_, content)| content.cadence.get(name)) {
                chain.replace(Offer::plain(layer.origin, entry));
            }
        }
        chain
    }

    /// Whether the cognition or a Recipe could give any key that [`Binding::cadence_chain`] knows.
    pub(super) fn may_have_cadence(self) -> bool {
        let mut contents = self.recipes().filter_map(|layer| layer.recipe?.package.declaration.content(self.position));
        self.cognition().is_some() || contents.any(|(_, content)| !content.cadence.is_empty())
    }

    /// The text of a slot's offer. A mode has none.
    pub fn slot_text(self, offer: &Offer<'a>) -> Result<Option<Prompt>, SlotFailure> {
        match offer.written {
            Written::Cognition(value) => {
                let text = self.cognition_text(value, offer.origin).ok_or(SlotFailure::Unknown)?;
                Ok(if text.is_empty() { None } else { Some(text) })
            }
            Written::RecipeSlot(recipe, slot) => {
                let choices = self.choices(offer.origin, recipe);
                recipe.package.declaration.slot_prompt(self.position, slot, &choices, offer.origin.layer())
            }
            Written::Field(_) | Written::Plain(_) => Ok(None),
        }
    }

    /// Inline text as it is written, or files trimmed and joined. None if a file could not be read.
    pub(super) fn cognition_text(self, value: &Node, origin: Origin) -> Option<Prompt> {
        if let Some(inline) = value.as_table() {
            return Some(Prompt::written(inline.text("text")?.clone(), origin.layer()));
        }
        let mut texts = Vec::new();
        for path in cognition_paths(value) {
            let document = self.workspace.document(self.home.cognition_file(path)?);
            let text = Text::verbatim(&document, 0..document.text.len(), Style::Block);
            texts.push(Prompt::written(text.trimmed(), origin.layer()));
        }
        Some(Prompt::join(texts, "\n\n"))
    }

    /// The tables of choices that the agent brings to the Recipe of `origin`, from the lowest to the highest.
    pub(super) fn agent_choices(self, origin: Origin) -> impl Iterator<Item = &'a Table> {
        let mut tables = Vec::new();
        // A profile that names a Recipe, even `off`, keeps its choices from the model's.
        if let Some(keys) = self.profile.frontmatter()
            && (matches!(origin, Origin::ProfileRecipe) || keys.get("recipe").is_none())
        {
            tables.push(keys);
        }
        tables.extend(self.profile_entries().chain(self.lease_entry()).map(|entry| &entry.table));
        tables.into_iter().filter_map(|keys| keys.table("recipe_options"))
    }

    fn choices(self, origin: Origin, recipe: &'a BoundRecipe) -> Choices {
        let tables = recipe.options.iter().chain(self.agent_choices(origin));
        let entries = tables.flat_map(|table| table.entries.iter());
        let written = entries.filter_map(|entry| Some((&*entry.key, entry.value.as_bool()?)));
        let given = self.chosen_options.iter().map(|(id, value)| (id.as_str(), *value));
        Choices::new(&recipe.package.declaration, written.chain(given))
    }
}

pub(super) fn cognition_paths(value: &Node) -> impl Iterator<Item = &Text> {
    value.one_or_many().iter().filter_map(Node::as_text)
}

/// What one Recipe by itself sends in `slot`, with a steering source's mode followed.
pub fn recipe_slot(
    declaration: &Declaration,
    position: Position,
    slot: &str,
    choices: &Choices,
    layer: Layer,
) -> Result<Option<Prompt>, SlotFailure> {
    let Some(source) = slot.strip_prefix("steering_sources.") else {
        if slot == "parent_steering" && position != Position::Sub {
            return Ok(None);
        }
        return declaration.slot_prompt(position, slot, choices, layer);
    };
    match declaration.content(position).and_then(|(_, content)| content.source_modes.get(source)) {
        Some(mode) if mode.value.is_word("inherit") => declaration.slot_prompt(position, "steering", choices, layer),
        Some(mode) if mode.value.is_word("custom") => declaration.slot_prompt(position, slot, choices, layer),
        _ => Ok(None),
    }
}
