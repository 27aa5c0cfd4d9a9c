//! One context: who runs, on which model, in which position.

use promptls_schemas::kiki::vocabulary::NATIVE;

use crate::hosts::kiki::config::models::Model;
use crate::hosts::kiki::home::Home;
use crate::hosts::kiki::persona::Persona;
use crate::hosts::kiki::profile::{Lease, ModelEntry, Profile, Route};
use crate::hosts::kiki::recipe::BoundRecipe;
use crate::hosts::kiki::registry::Registry;
use crate::syntax::{Table, js_trim};
use crate::{Position, Workspace};

#[derive(Clone, Copy)]
pub struct Binding<'a> {
    pub workspace: &'a Workspace,
    pub home: &'a Home,
    pub registry: &'a Registry,
    pub profile: &'a Profile,
    pub route: Option<&'a Route>,
    pub persona: Option<&'a Persona>,
    /// A name of the form `engine:<executor>`, which runs that executor with no role.
    pub engine: Option<&'a str>,
    pub caller: Option<Caller<'a>>,
    /// An index into the configured models.
    pub model: Option<usize>,
    /// The model as it was named, which is all that an external executor compares.
    pub model_name: Option<&'a str>,
    pub position: Position,
    pub executor: &'a str,
    /// Recipe options that the user gave, which beat those in the files.
    pub chosen_options: &'a [(String, bool)],
}

/// The profile that delegates to this agent.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    pub profile: &'a Profile,
    pub lease: Option<&'a Lease>,
}

impl<'a> Binding<'a> {
    /// A built-in profile as a subagent, with no model and no caller. It lets every other layer through.
    pub fn plain(workspace: &'a Workspace, home: &'a Home) -> Binding<'a> {
        let profile = &home.profiles.all()[0];
        Binding {
            workspace,
            home,
            registry: Registry::of(&workspace.settings),
            profile,
            route: None,
            persona: None,
            engine: None,
            caller: None,
            model: None,
            model_name: None,
            position: Position::Sub,
            executor: profile.executor(),
            chosen_options: &[],
        }
    }

    /// A profile of the same home as a subagent, with no model and no caller.
    pub fn of_profile(self, profile: &'a Profile) -> Binding<'a> {
        Binding {
            profile,
            route: None,
            persona: None,
            engine: None,
            caller: None,
            model: None,
            model_name: None,
            position: Position::Sub,
            executor: profile.executor(),
            ..self
        }
    }

    /// The child that this binding's profile starts through `lease`.
    pub fn leased(self, lease: &'a Lease) -> Binding<'a> {
        let child = self.home.profiles.leased(self.profile, lease);
        Binding { caller: Some(Caller { profile: self.profile, lease: Some(lease) }), ..self.of_profile(child) }
    }

    /// The same, unless the lease names no profile that was read.
    pub fn known_child(self, lease: &'a Lease) -> Option<Binding<'a>> {
        self.home.profiles.child(self.profile, lease).map(|_| self.leased(lease))
    }

    /// `route` on its profile, if there is one.
    pub fn of_route(self, route: &'a Route) -> Option<Binding<'a>> {
        let profile = self.home.profiles.find(&route.profile, route.standing.project.or_else(|| self.project()))?;
        Some(Binding { route: Some(route), ..self.of_profile(profile) })
    }

    pub fn at(self, position: Position) -> Binding<'a> {
        Binding { position, ..self }
    }

    pub fn on_model(self, name: Option<&'a str>) -> Binding<'a> {
        let model = name.and_then(|name| self.home.config.models.index_of(name));
        Binding { model, model_name: name, ..self }
    }

    /// The name that selects this agent.
    pub fn name(&self) -> &'a str {
        self.engine.or(self.route.map(|route| route.id.as_str())).unwrap_or(&self.profile.name)
    }

    /// The model's key in the configuration, or else its name as it was given.
    pub fn model_key(&self) -> Option<&'a str> {
        self.native_model().map(|model| &*model.key).or(self.model_name)
    }

    /// Where nothing says otherwise, a main profile is the session's own agent and any other is a subagent.
    pub fn usual_position(&self) -> Position {
        let is_main = self.persona.is_some() || (self.profile.is_main() && self.engine.is_none());
        if is_main && self.caller.is_none() { Position::Main } else { Position::Sub }
    }

    /// The positions that can occur. Only a subagent has a caller.
    pub fn positions(&self) -> &'static [Position] {
        if self.caller.is_some() { &[Position::Sub] } else { &[Position::Sub, Position::Main, Position::Independent] }
    }

    /// The project that the working directory lies in.
    pub fn project(&self) -> Option<usize> {
        self.home.layout.working_project(self.workspace)
    }

    pub fn is_native(&self) -> bool {
        self.executor == NATIVE
    }

    pub fn lease(&self) -> Option<&'a Lease> {
        self.caller?.lease
    }

    pub fn saved_model(&self) -> Option<&'a Model> {
        self.model.map(|index| &self.home.config.models.all[index])
    }

    /// The saved model, unless an external executor runs a vendor's model of that name.
    pub fn native_model(&self) -> Option<&'a Model> {
        if self.is_native() { self.saved_model() } else { None }
    }

    pub fn cognition(&self) -> Option<&'a Table> {
        self.native_model()?.cognition(self.position)
    }

    pub fn model_recipe(&self) -> Option<&'a BoundRecipe> {
        self.native_model()?.recipe.as_deref()
    }

    pub fn profile_recipe(&self) -> Option<&'a BoundRecipe> {
        if self.is_native() { self.profile.recipe.as_ref() } else { None }
    }

    /// A top-level table of the configuration.
    pub fn section(&self, name: &str) -> Option<&'a Table> {
        self.home.config.table.get_in_either_case(name)?.as_table()
    }

    /// Whether `name` stands for this binding's model.
    pub fn runs_on(&self, name: &str) -> bool {
        match self.model {
            Some(model) if self.is_native() => self.home.config.models.index_of(name) == Some(model),
            _ => self.model_name == Some(name),
        }
    }

    /// The first of `entries` that is for this binding's model.
    pub fn entry(&self, entries: &'a [ModelEntry]) -> Option<&'a ModelEntry> {
        let name = self.model_name?;
        if self.is_native() && self.model.is_some() {
            return entries.iter().find(|entry| entry.model == self.model);
        }
        entries.iter().find(|entry| entry.alias.value == name)
    }

    /// The matching entry of each profile that this one inherits from, and then its own.
    pub fn profile_entries(self) -> impl Iterator<Item = &'a ModelEntry> {
        let is_replaced = self.lease().is_some_and(|lease| lease.replaces_entries);
        let left_native = !self.is_native() && self.profile.executor() == NATIVE;
        let layers = if is_replaced || left_native { &[] } else { self.profile.stack.as_slice() };
        layers.iter().filter_map(move |layer| self.entry(&layer.entries))
    }

    pub fn lease_entry(&self) -> Option<&'a ModelEntry> {
        self.entry(&self.lease()?.entries)
    }

    /// The profile's `model_alias`.
    pub fn own_pin(&self) -> Option<&'a str> {
        Some(js_trim(self.profile.frontmatter()?.text("model_alias")?))
    }

    /// The names of the models that the profile or its lease says something particular about.
    pub fn particular_models(self) -> impl Iterator<Item = &'a str> {
        let own = self.profile.stack.iter().flat_map(|layer| &layer.entries);
        let lent = self.lease().into_iter().flat_map(|lease| &lease.entries);
        let aliases = own.chain(lent).filter(|entry| entry.applies).map(|entry| &*entry.alias);
        aliases.chain(self.own_pin().filter(|pin| *pin != "inherit"))
    }
}
