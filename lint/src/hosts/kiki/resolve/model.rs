//! Which model an agent runs on when none is chosen.

use super::binding::Binding;
use super::chain::{Chain, Offer, written_at};
use super::origin::Origin;
use crate::Position;
use crate::syntax::js_trim;

const INHERIT: &str = "inherit";

impl<'a> Binding<'a> {
    pub(super) fn model_chain(self) -> Chain<'a> {
        let mut chain = Chain { gap: self.config_gap(), ..Chain::default() };
        let defaults = match self.position {
            _ if !self.is_native() => None,
            Position::Main => Some(&self.home.config.table),
            Position::Sub => self.section("subagent"),
            Position::Independent => None,
        };
        let default = defaults.and_then(|table| written_at(table, &["default_model"]));
        let mut entries = vec![(Origin::Global, default)];

        let pin = |keys| written_at(keys, &["model_alias"]);
        entries.push((Origin::of_profile(self.profile.is_system()), self.profile.frontmatter().and_then(pin)));
        if let (Some(caller), Some(lease)) = (self.caller, self.lease()) {
            entries.push((Origin::Lease(caller.profile), pin(&lease.table)));
        }
        if let Some(route) = self.route {
            entries.push((Origin::Route(route), pin(&route.table)));
        }
        if let Some(persona) = self.persona
            && self.position == Position::Main
        {
            entries.push((Origin::Persona(persona), pin(&persona.table)));
        }
        for (origin, entry) in entries {
            if let Some(entry) = entry
                && entry.value.as_text().is_some_and(|name| !js_trim(name).is_empty())
            {
                chain.replace(Offer::plain(origin, entry));
            }
        }
        chain
    }

    /// The name that wins the model's chain, which may be `inherit`.
    pub fn pinned_model(self) -> Option<&'a str> {
        Some(js_trim(self.model_chain().winner()?.node()?.as_text()?))
    }

    pub fn inherits_model(self) -> bool {
        self.pinned_model() == Some(INHERIT)
    }

    /// The model that Kiki picks, if its files decide that. A caller runs on the model that it gets as `main`.
    pub fn own_model(self) -> Option<&'a str> {
        match self.pinned_model()? {
            INHERIT => self.of_profile(self.caller?.profile).at(Position::Main).own_model(),
            name => Some(name),
        }
    }

    /// On `chosen`, else on its own model, else on `default_model` for lack of a better guess.
    pub fn on_chosen_model(self, chosen: Option<&'a str>) -> Binding<'a> {
        let default = if self.is_native() { self.home.config.default_model() } else { None };
        self.on_model(chosen.or_else(|| self.own_model()).or(default.map(|name| &**name)))
    }

    /// Whether `[subagent] deny_models` keeps this agent from starting.
    pub(super) fn is_model_denied(self) -> bool {
        let Some(subagent) = self.section("subagent") else { return false };
        let mut denied = subagent.items("deny_models").iter().filter_map(|name| name.as_text());
        self.position != Position::Main && denied.any(|name| self.runs_on(name))
    }
}
