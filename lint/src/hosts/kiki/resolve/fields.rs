//! Prompt fields: their layers, their status, and whether they are sent.

use super::binding::Binding;
use super::chain::{Chain, Gap, Offer, Written, written_at};
use super::obstacle::{Obstacle, Unsent};
use super::origin::Origin;
use crate::hosts::kiki::overrides::{Layer, Part, Value};
use crate::hosts::kiki::recipe::BoundRecipe;
use crate::hosts::kiki::registry::{Field, FieldIndex};
use crate::syntax::{Table, Text, js_trim, placeholders};
use crate::{Position, Span};

pub const SHARED: &str = "system.shared";
pub const REPLY_STYLE: &str = "system.reply_style";
pub const INTENT: &str = "system.intent_tool_use";
pub const STYLE_VARIABLE: &str = "reply_style_guide";

/// One layer of fields. What it could not read lies below its own values.
pub struct FieldLayer<'a> {
    pub origin: Origin<'a>,
    pub overrides: Option<&'a Layer>,
    gap: Option<Gap>,
}

impl<'a> Binding<'a> {
    /// From the lowest to the highest.
    pub fn field_layers(self) -> impl Iterator<Item = FieldLayer<'a>> {
        let block = |origin, overrides| FieldLayer { origin, overrides, gap: None };
        let global = FieldLayer {
            origin: Origin::Global,
            overrides: self.home.config.global.as_deref(),
            gap: self.config_gap(),
        };
        let model = self.saved_model().map(|model| block(Origin::Model(model), model.layer.as_deref()));
        let recipes = self.recipes().map(|layer| FieldLayer {
            origin: layer.origin,
            overrides: layer.recipe.map(|recipe| &recipe.package.layer),
            gap: layer.gap,
        });
        let own =
            self.profile.stack.iter().map(move |own| block(Origin::of_profile(own.is_system), own.layer.as_deref()));
        let entries =
            self.profile_entries().map(move |entry| block(Origin::ProfileModel(entry), entry.layer.as_deref()));
        let lent = self.caller.zip(self.lease_entry());
        let lent = lent.map(|(caller, entry)| block(Origin::LeaseModel(caller.profile), entry.layer.as_deref()));
        [global].into_iter().chain(model).chain(recipes).chain(own).chain(entries).chain(lent)
    }

    /// The model's Recipe and then the profile's, where they name one.
    pub fn recipes(self) -> impl Iterator<Item = RecipeLayer<'a>> {
        let of_model = self
            .native_model()
            .and_then(|model| RecipeLayer::of(Origin::ModelRecipe(model), &model.table, self.model_recipe()));
        let keys = if self.is_native() { self.profile.frontmatter() } else { None };
        let of_profile = keys.and_then(|keys| RecipeLayer::of(Origin::ProfileRecipe, keys, self.profile_recipe()));
        of_model.into_iter().chain(of_profile)
    }

    pub(super) fn config_gap(&self) -> Option<Gap> {
        if self.home.config.is_complete { None } else { Some(Gap::Config) }
    }

    pub(super) fn field_chain(self, index: FieldIndex) -> Chain<'a> {
        let field = &self.registry.fields()[index];
        let mut chain = self.field_offers(index);
        chain.obstacle = self.obstacle(field);
        chain.unsent = self.unsent(field);
        chain
    }

    fn field_offers(self, field: FieldIndex) -> Chain<'a> {
        let mut chain = Chain::default();
        for layer in self.field_layers() {
            chain.gap = layer.gap.or(chain.gap);
            if let Some(part) = layer.overrides.and_then(|overrides| overrides.part(self.position)) {
                add_part(&mut chain, layer.origin, part, field);
            }
        }
        chain
    }

    /// Each effective override with its layer, in the order in which the ids first appear.
    pub(super) fn effective_fields(self) -> Vec<(Origin<'a>, &'a Value)> {
        let mut winners: Vec<(Origin, &Value)> = Vec::new();
        for layer in self.field_layers() {
            let Some(part) = layer.overrides.and_then(|overrides| overrides.part(self.position)) else { continue };
            for (_, value) in part.sources() {
                match winners.iter_mut().find(|(_, known)| known.field == value.field) {
                    Some(lower) => *lower = (layer.origin, value),
                    None => winners.push((layer.origin, value)),
                }
            }
        }
        winners.retain(|(_, value)| self.obstacle(&self.registry.fields()[value.field]).is_none());
        winners
    }

    fn obstacle(self, field: &'a Field) -> Option<Obstacle<'a>> {
        if let Some(replacement) = &field.replacement {
            return Some(Obstacle::Deprecated(replacement));
        }
        if let Some(position) = field.position
            && position != self.position
        {
            return Some(Obstacle::OnlyIn(position));
        }
        if !field.is_section() {
            return None;
        }
        if self.profile.replaces_prompt() {
            return Some(Obstacle::ReplacingBody(self.profile));
        }
        if let Some(model) = self.native_model()
            && let Some(mode) = self.replacing_overlay()
        {
            return Some(Obstacle::ReplacingOverlay(model, mode));
        }
        if field.id != REPLY_STYLE {
            return None;
        }
        let intent = self.field_offers(self.registry.index_of(INTENT)?).winner()?.field()?;
        if keeps_style_slot(intent) { None } else { Some(Obstacle::NoStyleSlot(intent.key)) }
    }

    /// The `overlay_mode` that makes the model's overlay replace the whole prompt, if there is one.
    fn replacing_overlay(self) -> Option<Span> {
        let cognition = self.cognition()?;
        let mode = cognition.entry_in_either_case("overlay_mode")?;
        if !mode.value.is_word("replace") {
            return None;
        }
        let overlay = self.cognition_text(cognition.get("overlay")?, Origin::Cognition(self.native_model()?));
        if overlay.is_some_and(|overlay| overlay.is_empty()) { None } else { Some(mode.span()) }
    }

    fn unsent(self, field: &Field) -> Option<Unsent> {
        if let Some(tool) = field.tool() {
            if !self.is_native() {
                return Some(Unsent::ExternalTool);
            }
            let refusal = self.tool_policy().judge(tool).err()?;
            return Some(Unsent::ToolNotOffered(tool.into(), refusal.key));
        }
        if !self.is_native() {
            let prompt = self.executor_prompt();
            let is_embedded = field.is_section()
                && prompt.body.is_none()
                && self.engine.is_none()
                && self.body_without_sections().is_none();
            return if is_embedded || prompt.includes(&field.id) { None } else { Some(Unsent::NotIncluded) };
        }
        if field.is_section() {
            return self.body_without_sections().map(Unsent::NotEmbedded);
        }
        field.position.and_then(|_| self.notice_switch()).map(Unsent::NoticeOff)
    }

    /// The line that switches this position's notice off. A lease's word beats the profile's.
    pub(super) fn notice_switch(self) -> Option<Span> {
        let agents = self.section("agents");
        if let Some(switch) = agents.and_then(|agents| written_at(agents, &["delegation", self.position.id()]))
            && switch.value.as_bool() == Some(false)
        {
            return Some(switch.span());
        }
        let tables = [self.lease().map(|lease| &lease.table), self.profile.frontmatter()];
        let word = tables.into_iter().flatten().find_map(|keys| written_at(keys, &["delegation_notice"]))?;
        if word.value.is_word("off") { Some(word.span()) } else { None }
    }

    /// The id of the notice for this position. The main agent has none.
    pub(super) fn notice_id(&self) -> Option<&'static str> {
        match self.position {
            Position::Main => None,
            Position::Sub => Some("delegation.sub.notice"),
            Position::Independent => Some("delegation.independent.notice"),
        }
    }
}

/// The Recipe that a model or a profile names.
#[derive(Clone, Copy)]
pub struct RecipeLayer<'a> {
    pub origin: Origin<'a>,
    /// The name or path, as written.
    pub reference: &'a Text,
    /// None if it could not be loaded.
    pub recipe: Option<&'a BoundRecipe>,
    pub gap: Option<Gap>,
}

impl<'a> RecipeLayer<'a> {
    fn of(origin: Origin<'a>, keys: &'a Table, recipe: Option<&'a BoundRecipe>) -> Option<RecipeLayer<'a>> {
        let reference = keys.text("recipe")?;
        if matches!(js_trim(reference), "" | "off") {
            return None;
        }
        let is_whole = recipe.is_some_and(|recipe| recipe.package.declaration.is_complete);
        let gap = if is_whole { None } else { Some(Gap::Recipe(reference.span)) };
        Some(RecipeLayer { origin, reference, recipe, gap })
    }
}

fn add_part<'a>(chain: &mut Chain<'a>, origin: Origin<'a>, part: &'a Part, field: FieldIndex) {
    let offer = |values: &'a [Value]| {
        let value = values.iter().rfind(|value| value.field == field)?;
        Some(Offer::new(origin, value.key, Written::Field(value)))
    };
    for (index, listed) in part.files.iter().enumerate() {
        let Some(file) = &listed.file else {
            chain.gap = Some(Gap::File(listed.path.span));
            continue;
        };
        if let Some(offer) = offer(&file.values) {
            chain.replace(Offer { listed: Some((index, &listed.path)), ..offer });
        }
    }
    if let Some(offer) = offer(&part.values) {
        chain.replace(offer);
    }
}

pub fn keeps_style_slot(intent: &Value) -> bool {
    placeholders::uses(&intent.text, STYLE_VARIABLE)
}
