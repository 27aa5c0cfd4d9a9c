//! The resolver: for one agent, model and position, a field's sources, its winner and its status.

use promptls_schemas::kiki::vocabulary::NATIVE;

use super::config::models::Model;
use super::home::Home;
use super::overrides::{Layer, Value};
use super::profile::{Lease, ModelEntry, Profile, ProfileLayer};
use super::recipe::BoundRecipe;
use super::registry::{FieldIndex, Registry};
use crate::explain::Status;
use crate::syntax::{Text, placeholders};
use crate::wording::code;
use crate::{Position, Span};

#[derive(Clone, Copy)]
pub struct Binding<'a> {
    pub home: &'a Home,
    pub registry: &'a Registry,
    pub profile: &'a Profile,
    pub model: Option<usize>,
    /// The model as it was named, which is all that an external executor compares.
    pub model_name: Option<&'a str>,
    pub position: Position,
    pub executor: &'a str,
    /// The caller, and its lease on this profile.
    pub lease: Option<(&'a Profile, &'a Lease)>,
}

/// A layer, from the lowest to the highest.
#[derive(Clone, Copy)]
pub enum Surface<'a> {
    Global,
    Model(&'a Model),
    ModelRecipe(&'a Model),
    ProfileRecipe,
    Profile(&'a ProfileLayer),
    ProfileModel(&'a ModelEntry),
    Lease(&'a Profile),
}

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub surface: Surface<'a>,
    pub listed: Option<(usize, &'a Text)>,
    pub value: &'a Value,
}

/// Why a field's winner is not used.
#[derive(Clone, Copy)]
pub enum Obstacle<'a> {
    Deprecated(&'a str),
    OnlyIn(Position),
    ReplacingBody(&'a Profile),
    ReplacingOverlay(&'a Model, Span),
    NoStyleSlot(&'a Value),
}

pub const REPLY_STYLE: &str = "system.reply_style";
pub const INTENT: &str = "system.intent_tool_use";

impl<'a> Binding<'a> {
    /// With no model and no lease.
    pub fn new(home: &'a Home, registry: &'a Registry, profile: &'a Profile, position: Position) -> Binding<'a> {
        Binding {
            home,
            registry,
            profile,
            model: None,
            model_name: None,
            position,
            executor: profile.executor(),
            lease: None,
        }
    }

    pub fn on_model(self, model: Option<usize>) -> Binding<'a> {
        Binding { model, model_name: model.map(|index| &*self.home.config.models.all[index].key), ..self }
    }

    /// On the model that `entry` is for.
    pub fn for_entry(self, entry: &'a ModelEntry) -> Binding<'a> {
        Binding { model: entry.model, model_name: Some(&entry.alias), ..self }
    }

    pub fn is_native(&self) -> bool {
        self.executor == NATIVE
    }

    pub fn saved_model(&self) -> Option<&'a Model> {
        self.model.map(|index| &self.home.config.models.all[index])
    }

    pub fn model_recipe(&self) -> Option<&'a BoundRecipe> {
        self.saved_model()?.recipe.as_deref().filter(|_| self.is_native())
    }

    pub fn profile_recipe(&self) -> Option<&'a BoundRecipe> {
        self.profile.recipe.as_ref().filter(|_| self.is_native())
    }

    /// The first of `entries` that is for this binding's model.
    pub fn entry(&self, entries: &'a [ModelEntry]) -> Option<&'a ModelEntry> {
        let name = self.model_name?;
        entries.iter().find(|entry| {
            if self.is_native() && self.model.is_some() { entry.model == self.model } else { entry.alias.value == name }
        })
    }

    pub fn layers(self) -> impl DoubleEndedIterator<Item = (Surface<'a>, &'a Layer)> {
        let model = self.saved_model();
        let below_profile = [
            self.home.config.global.as_deref().map(|layer| (Surface::Global, layer)),
            model.and_then(|model| Some((Surface::Model(model), model.layer.as_deref()?))),
            model.zip(self.model_recipe()).map(|(model, recipe)| (Surface::ModelRecipe(model), &recipe.package.layer)),
            self.profile_recipe().map(|recipe| (Surface::ProfileRecipe, &recipe.package.layer)),
        ];
        let own = self.profile.stack.iter().filter_map(|own| Some((Surface::Profile(own), own.layer.as_deref()?)));
        let keeps_entries = self.lease.is_none_or(|(_, lease)| !lease.replaces_entries);
        let entries =
            self.profile.stack.iter().filter(move |_| keeps_entries).filter_map(move |own| self.entry(&own.entries));
        let entries = entries.filter_map(|entry| Some((Surface::ProfileModel(entry), entry.layer.as_deref()?)));
        let lease = self
            .lease
            .and_then(|(caller, lease)| Some((Surface::Lease(caller), self.entry(&lease.entries)?.layer.as_deref()?)));
        below_profile.into_iter().flatten().chain(own).chain(entries).chain(lease)
    }

    /// From the lowest to the highest.
    pub fn sources(self, field: FieldIndex) -> impl DoubleEndedIterator<Item = Source<'a>> {
        self.layers().flat_map(move |(surface, layer)| {
            let sources = layer.part(self.position).into_iter().flat_map(|part| part.sources());
            sources.filter(move |(_, value)| value.field == field).map(move |(listed, value)| Source {
                surface,
                listed,
                value,
            })
        })
    }

    pub fn winner(self, field: FieldIndex) -> Option<Source<'a>> {
        self.sources(field).next_back()
    }

    pub fn obstacle(self, field: FieldIndex) -> Option<Obstacle<'a>> {
        let field = &self.registry.fields()[field];
        if let Some(replacement) = &field.replacement {
            return Some(Obstacle::Deprecated(replacement));
        }
        if let Some(position) = field.position.filter(|&position| position != self.position) {
            return Some(Obstacle::OnlyIn(position));
        }
        if !field.id.starts_with("system.") || field.id == "system.shared" {
            return None;
        }
        let overlay = || {
            let model = self.saved_model().filter(|_| self.is_native())?;
            Some(Obstacle::ReplacingOverlay(model, model.replacing_overlay(self.position)?))
        };
        let slot = || {
            let intent = self.winner(self.registry.index_of(INTENT).filter(|_| field.id == REPLY_STYLE)?)?.value;
            (!keeps_style_slot(intent)).then_some(Obstacle::NoStyleSlot(intent))
        };
        self.profile.replaces_prompt().then_some(Obstacle::ReplacingBody(self.profile)).or_else(overlay).or_else(slot)
    }
}

pub fn keeps_style_slot(intent: &Value) -> bool {
    placeholders::uses(&intent.text, "reply_style_guide")
}

impl Surface<'_> {
    pub fn id(self) -> &'static str {
        match self {
            Surface::Global => "global",
            Surface::Model(_) => "model",
            Surface::ModelRecipe(_) | Surface::ProfileRecipe => "recipe",
            Surface::Profile(own) if own.is_system => "system",
            Surface::Profile(_) => "profile",
            Surface::ProfileModel(_) => "profile-model",
            Surface::Lease(_) => "caller-lease-model",
        }
    }

    pub fn label(self) -> String {
        match self {
            Surface::Global => "global".to_owned(),
            Surface::Model(model) => format!("model {}", code(&model.key)),
            Surface::ModelRecipe(model) => format!("Recipe of model {}", code(&model.key)),
            Surface::ProfileRecipe => "Recipe of the profile".to_owned(),
            Surface::Profile(own) if own.is_system => "SYSTEM.md".to_owned(),
            Surface::Profile(_) => "profile".to_owned(),
            Surface::ProfileModel(entry) => format!("profile, for model {}", code(&entry.alias)),
            Surface::Lease(caller) => format!("lease in {}", code(&caller.name)),
        }
    }
}

impl Source<'_> {
    pub fn label(self) -> String {
        self.surface.label() + &self.listed.map(|(index, _)| format!(", file {}", index + 1)).unwrap_or_default()
    }
}

impl Obstacle<'_> {
    pub fn status(self) -> Status {
        match self {
            Obstacle::Deprecated(_) => Status::Unsupported,
            Obstacle::OnlyIn(_) => Status::Inactive,
            _ => Status::Shadowed,
        }
    }

    /// Why, and what would change it.
    pub fn reason(self) -> String {
        match self {
            Obstacle::Deprecated(replacement) => {
                format!("Kiki no longer uses this field. Write {}.", code(replacement))
            }
            Obstacle::OnlyIn(position) => format!("This notice applies only in position `{}`.", position.id()),
            Obstacle::ReplacingBody(profile) => format!(
                "The body of profile {} replaces the whole system prompt, even if it holds `${{base_prompt}}`. Set its `system_prompt_mode` to `append` or `prepend`.",
                code(&profile.name)
            ),
            Obstacle::ReplacingOverlay(model, _) => format!(
                "The cognition overlay of model {} replaces the whole system prompt. Change its `overlay_mode`.",
                code(&model.key)
            ),
            Obstacle::NoStyleSlot(_) => format!(
                "It goes where `{INTENT}` has `${{reply_style_guide}}`, and that field's override has none. Add it there."
            ),
        }
    }

    /// The place that causes it, with a few words on it.
    pub fn cause(self) -> Option<(Span, &'static str)> {
        match self {
            Obstacle::Deprecated(_) | Obstacle::OnlyIn(_) => None,
            Obstacle::ReplacingBody(profile) => {
                Some((profile.replacing()?, "shadowed by a body that replaces the prompt"))
            }
            Obstacle::ReplacingOverlay(_, mode) => Some((mode, "shadowed by an overlay that replaces the prompt")),
            Obstacle::NoStyleSlot(intent) => Some((intent.key, "shadowed by an override with no slot for it")),
        }
    }
}
