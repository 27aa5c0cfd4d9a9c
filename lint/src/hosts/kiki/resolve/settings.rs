//! Model settings, such as `temperature`: the places that give them, from the lowest to the highest.

use super::binding::Binding;
use super::chain::{Chain, Fare, KeyPath, Offer, written_at};
use super::origin::Origin;
use super::subject::{Named, Rule};
use super::tunings::Tuning;
use crate::Position;

impl<'a> Binding<'a> {
    pub(super) fn setting_chain(self, setting: &'static Named) -> Chain<'a> {
        let mut builder = Builder { binding: self, setting, tunings: self.model_tunings(), chain: Chain::default() };
        builder.add_defaults();
        builder.add_model();
        // A Recipe that was not read could give any setting, above the saved model's.
        builder.chain.gap = self.recipes().find_map(|layer| layer.gap).or(self.config_gap());
        builder.add_usage();
        match setting.rule {
            Rule::Size => {}
            Rule::Effort => builder.add_efforts(),
            _ => builder.add_agent(),
        }
        builder.add_limit();
        builder.chain
    }
}

struct Builder<'a> {
    binding: Binding<'a>,
    setting: &'static Named,
    tunings: Vec<Tuning<'a>>,
    chain: Chain<'a>,
}

impl<'a> Builder<'a> {
    /// Whether it is one of the values that `parameters` and a provider's `defaults` hold.
    fn is_generation_value(&self) -> bool {
        matches!(self.setting.rule, Rule::Sampling | Rule::Effort | Rule::Tier)
            || self.setting.name == "max_completion_tokens"
    }

    fn in_table(&self, table: &'static str) -> KeyPath {
        KeyPath { table: Some(table), key: self.setting.name }
    }

    fn bare(&self) -> KeyPath {
        KeyPath { table: None, key: self.setting.name }
    }

    /// Where the setting stands outside `parameters`.
    fn flat(&self) -> KeyPath {
        match self.setting.rule {
            Rule::Sampling => self.in_table("request_params"),
            Rule::Effort => KeyPath { table: None, key: "default_effort" },
            _ => self.bare(),
        }
    }

    fn replace(&mut self, tuning: Tuning<'a>, path: KeyPath) {
        if let Some(offer) = tuning.offer(path) {
            self.chain.replace(offer);
        }
    }

    /// Adds a value from above the merged model, where a cap can only be lowered.
    fn adjust(&mut self, offer: Offer<'a>) {
        let current = self.chain.winner().and_then(Offer::number);
        let is_higher = current.zip(offer.number()).is_some_and(|(current, offered)| current < offered);
        match self.setting.rule {
            Rule::Cap(_) if is_higher => self.chain.pass(offer, Fare::NotLower),
            Rule::Cap(_) => {
                // What was not read may be lower still.
                let gap = self.chain.gap;
                self.chain.replace(offer);
                self.chain.gap = gap;
            }
            _ => self.chain.replace(offer),
        }
    }

    fn add_defaults(&mut self) {
        let global = Tuning { origin: Origin::Global, table: &self.binding.home.config.table };
        if self.setting.name == "auto_compact" && self.binding.is_native() {
            self.replace(global, self.in_table("loop_control"));
        }
        if self.is_generation_value()
            && let Some(name) = self.binding.provider().and_then(|provider| provider.value.as_text())
            && let Some(provider) = self.binding.section("providers").and_then(|providers| providers.table(name))
            && let Some(table) = provider.table("defaults")
        {
            self.replace(Tuning { origin: Origin::Provider, table }, self.bare());
        }
    }

    /// The flat key of each table, and then the key in each `parameters`.
    fn add_model(&mut self) {
        // With a model Recipe, Kiki copies the generation values in `overrides` into `parameters`.
        let copies_overrides = self.is_generation_value() && self.binding.model_recipe().is_some();
        let is_overrides = |tuning: Tuning| matches!(tuning.origin, Origin::ModelOverrides(_));
        for tuning in self.tunings.clone() {
            if !(copies_overrides && is_overrides(tuning)) {
                self.replace(tuning, self.flat());
            }
        }
        if !self.is_generation_value() {
            return;
        }
        for tuning in self.tunings.clone() {
            if !is_overrides(tuning) {
                self.replace(tuning, self.in_table("parameters"));
            } else if copies_overrides {
                self.replace(tuning, self.flat());
            }
        }
    }

    fn add_usage(&mut self) {
        let (table, position) = match self.binding.position {
            Position::Main => ("usage.main", "main"),
            Position::Independent => ("usage.independent", "independent"),
            Position::Sub => return,
        };
        let mut offers = Vec::new();
        for tuning in self.tunings.iter().filter(|tuning| !matches!(tuning.origin, Origin::ModelOverrides(_))) {
            if let Some(entry) = written_at(tuning.table, &["usage", position, self.setting.name]) {
                offers.push(Offer { path: Some(self.in_table(table)), ..Offer::plain(tuning.origin, entry) });
            }
        }
        let Some(highest) = offers.pop() else { return };
        for lower in offers {
            self.chain.pass(lower, Fare::Beaten);
        }
        self.adjust(highest);
    }

    fn add_agent(&mut self) {
        if self.setting.rule == Rule::Sampling && self.binding.is_native() {
            let global = Tuning { origin: Origin::Global, table: &self.binding.home.config.table };
            self.replace(global, self.in_table("model_overrides"));
        }
        for tuning in self.binding.agent_tunings() {
            if let Some(offer) = tuning.offer(self.flat()) {
                self.adjust(offer);
            }
        }
    }

    fn add_efforts(&mut self) {
        let binding = self.binding;
        if let Some(offer) = binding.profile_tuning().and_then(|profile| profile.offer(self.bare())) {
            if binding.own_pin().is_some_and(|pin| pin == "inherit" || binding.runs_on(pin)) {
                self.chain.replace(offer);
            } else {
                self.chain.pass(offer, Fare::ForOtherModel);
            }
        }
        let persona = binding.persona.map(|persona| Tuning { origin: Origin::Persona(persona), table: &persona.table });
        for tuning in
            [binding.entry_tuning(), binding.lease_tuning(), binding.route_tuning(), persona].into_iter().flatten()
        {
            self.replace(tuning, self.bare());
        }
    }

    /// The model's own size limits a cap.
    fn add_limit(&mut self) {
        let Rule::Cap(key) = self.setting.rule else { return };
        let Some(limit) = self.tunings.iter().rev().find_map(|tuning| tuning.offer(KeyPath { table: None, key }))
        else {
            return;
        };
        if self.chain.winner().and_then(Offer::number) == limit.number() {
            self.chain.pass(limit, Fare::NotLower);
        } else {
            self.adjust(limit);
        }
    }
}
