//! The layers that Kiki takes values and text from.

use crate::agent::{Layer, LayerKind};
use crate::hosts::kiki::config::models::Model;
use crate::hosts::kiki::persona::Persona;
use crate::hosts::kiki::profile::{ModelEntry, Profile, Route};
use crate::phrase;

#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Global,
    Provider,
    Model(&'a Model),
    Cognition(&'a Model),
    ModelRecipe(&'a Model),
    ModelOverrides(&'a Model),
    ProfileRecipe,
    /// SYSTEM.md.
    System,
    Profile,
    ProfileModel(&'a ModelEntry),
    Route(&'a Route),
    /// With the caller.
    Lease(&'a Profile),
    LeaseModel(&'a Profile),
    Persona(&'a Persona),
}

/// Which choice in a context brings a layer in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Shared,
    Model,
    Agent,
}

static GLOBAL: LayerKind = LayerKind { id: "global", title: phrase!("global") };
static PROVIDER: LayerKind = LayerKind { id: "provider", title: phrase!("provider's `defaults`") };
static MODEL: LayerKind = LayerKind { id: "model", title: phrase!("model {name}") };
static COGNITION: LayerKind = LayerKind { id: "model", title: phrase!("cognition of model {name}") };
static MODEL_RECIPE: LayerKind = LayerKind { id: "recipe", title: phrase!("Recipe of model {name}") };
static MODEL_OVERRIDES: LayerKind = LayerKind { id: "model", title: phrase!("`overrides` of model {name}") };
static PROFILE_RECIPE: LayerKind = LayerKind { id: "recipe", title: phrase!("Recipe of the profile") };
static SYSTEM: LayerKind = LayerKind { id: "system", title: phrase!("SYSTEM.md") };
static PROFILE: LayerKind = LayerKind { id: "profile", title: phrase!("profile") };
static PROFILE_MODEL: LayerKind = LayerKind { id: "profile-model", title: phrase!("profile, for model {name}") };
static ROUTE: LayerKind = LayerKind { id: "route", title: phrase!("route {name}") };
static LEASE: LayerKind = LayerKind { id: "caller-lease", title: phrase!("lease in {name}") };
static LEASE_MODEL: LayerKind = LayerKind { id: "caller-lease-model", title: phrase!("lease in {name}") };
static PERSONA: LayerKind = LayerKind { id: "persona", title: phrase!("persona {name}") };
pub static VARIABLE: LayerKind = LayerKind { id: "variable", title: phrase!("variable {name}") };
pub static INSTRUCTIONS: LayerKind = LayerKind { id: "instructions", title: phrase!("AGENTS.md") };
pub static SKILL: LayerKind = LayerKind { id: "skill", title: phrase!("skill {name}") };
/// A Recipe that is rendered by itself.
pub static RECIPE_FILE: LayerKind = LayerKind { id: "recipe", title: phrase!("Recipe") };

pub static MODEL_LAYERS: &[&LayerKind] = &[&PROVIDER, &MODEL, &COGNITION, &MODEL_RECIPE, &MODEL_OVERRIDES];
pub static AGENT_LAYERS: &[&LayerKind] =
    &[&PROFILE_RECIPE, &PROFILE, &PROFILE_MODEL, &ROUTE, &LEASE, &LEASE_MODEL, &PERSONA];

impl Origin<'_> {
    pub fn of_profile(is_system: bool) -> Self {
        if is_system { Origin::System } else { Origin::Profile }
    }

    pub fn layer(self) -> Layer {
        match self {
            Origin::Global => GLOBAL.layer(),
            Origin::Provider => PROVIDER.layer(),
            Origin::Model(model) => MODEL.named(model.key.value.clone()),
            Origin::Cognition(model) => COGNITION.named(model.key.value.clone()),
            Origin::ModelRecipe(model) => MODEL_RECIPE.named(model.key.value.clone()),
            Origin::ModelOverrides(model) => MODEL_OVERRIDES.named(model.key.value.clone()),
            Origin::ProfileRecipe => PROFILE_RECIPE.layer(),
            Origin::System => SYSTEM.layer(),
            Origin::Profile => PROFILE.layer(),
            Origin::ProfileModel(entry) => PROFILE_MODEL.named(entry.alias.value.clone()),
            Origin::Route(route) => ROUTE.named(route.id.clone()),
            Origin::Lease(caller) => LEASE.named(caller.name.clone()),
            Origin::LeaseModel(caller) => LEASE_MODEL.named(caller.name.clone()),
            Origin::Persona(persona) => PERSONA.named(persona.id.clone()),
        }
    }

    pub fn side(self) -> Side {
        match self {
            Origin::Global => Side::Shared,
            Origin::Provider
            | Origin::Model(_)
            | Origin::Cognition(_)
            | Origin::ModelRecipe(_)
            | Origin::ModelOverrides(_) => Side::Model,
            Origin::ProfileRecipe
            | Origin::System
            | Origin::Profile
            | Origin::ProfileModel(_)
            | Origin::Route(_)
            | Origin::Lease(_)
            | Origin::LeaseModel(_)
            | Origin::Persona(_) => Side::Agent,
        }
    }
}
