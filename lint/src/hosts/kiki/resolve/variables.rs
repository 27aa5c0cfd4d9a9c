//! Fills the variables of one binding's templates.

use promptls_schemas::kiki::assembly::{EXTERNAL_VARIABLES, MACHINE_VARIABLES, POINTER_VARIABLES};

use super::binding::Binding;
use super::chain::written_at;
use super::origin::{Origin, VARIABLE};
use crate::agent::{Content, LayerKind, Prompt};
use crate::hosts::kiki::overrides::Value;

/// Holds the persona's place while the steps before it run. No finished prompt has it.
pub static PERSONA_PLACE: LayerKind = LayerKind { id: "persona-place", title: "" };

/// A binding with what it takes to turn its texts into a prompt.
pub struct Filler<'a> {
    pub binding: Binding<'a>,
    /// Values that the user gave, which beat all others.
    given: &'a [(String, String)],
    /// The effective overrides, in the order in which their ids first appear.
    pub(super) overrides: Vec<(Origin<'a>, &'a Value)>,
}

impl<'a> Filler<'a> {
    pub fn new(binding: Binding<'a>, given: &'a [(String, String)]) -> Filler<'a> {
        Filler { binding, given, overrides: binding.effective_fields() }
    }

    /// The effective override of a field, with no variable filled.
    pub(super) fn raw_override(&self, id: &str) -> Option<Prompt> {
        let field = self.binding.registry.index_of(id)?;
        let (origin, value) = self.overrides.iter().find(|(_, value)| value.field == field)?;
        Some(Prompt::written(value.text.clone(), origin.layer()))
    }

    /// The effective override of a field, with the variables that Kiki fills in it.
    pub fn filled_override(&self, id: &str) -> Option<Prompt> {
        let raw = self.raw_override(id)?;
        if self.binding.registry.get(id)?.is_section() {
            return Some(raw.fill(|name| self.variable(name)));
        }
        Some(raw.fill(|name| self.custom_variable(name)))
    }

    /// Any variable but those that stand for a prompt. `${delegation_context}` is left for a later step.
    pub(super) fn variable(&self, name: &str) -> Option<Prompt> {
        if let Some(given) = self.given_variable(name) {
            return Some(given);
        }
        let is_native = self.binding.is_native();
        match name {
            "product_name" => Some(self.product_name()),
            "role_additional" => Some(Prompt::default()),
            "persona" if self.binding.persona.is_some() => {
                Some(Prompt::of(Content::Supplied("${persona}".into()), PERSONA_PLACE.layer()))
            }
            "persona" => Some(Prompt::default()),
            "delegation_context" => None,
            _ if is_native && POINTER_VARIABLES.contains(&name) => Some(Prompt::marker(name, LayerKind::BUILT_IN)),
            _ if is_native && EXTERNAL_VARIABLES.contains(&name) => Some(Prompt::default()),
            _ if [POINTER_VARIABLES, EXTERNAL_VARIABLES, MACHINE_VARIABLES]
                .iter()
                .any(|names| names.contains(&name)) =>
            {
                Some(Prompt::marker(name, LayerKind::RUN_TIME))
            }
            _ => self.custom_variable(name),
        }
    }

    pub(super) fn given_variable(&self, name: &str) -> Option<Prompt> {
        self.given.iter().rfind(|(given, _)| given == name).map(|(_, value)| Prompt::run_time(value.as_str()))
    }

    fn custom_variable(&self, name: &str) -> Option<Prompt> {
        self.given_variable(name).or_else(|| {
            let definition = self.binding.home.config.variable(name)?;
            Some(Prompt::written(definition.value.as_text()?.clone(), VARIABLE.named(definition.key.value.clone())))
        })
    }

    fn product_name(&self) -> Prompt {
        if let Some(name) = self.binding.workspace.settings.variable("KIKI_IDENTITY_NAME") {
            return Prompt::run_time(name);
        }
        let configured = written_at(&self.binding.home.config.table, &["identity", "name"]);
        match configured.and_then(|entry| entry.value.as_text()).filter(|name| !name.is_empty()) {
            Some(name) => Prompt::written(name.clone(), VARIABLE.named("product_name")),
            None => Prompt::built_in("Kiki"),
        }
    }
}
