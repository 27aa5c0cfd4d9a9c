//! The system prompt: a template, filled with the session's values and the agent's arguments.

use promptls_schemas::kimi_cli::template::{
    ADDITIONAL_DIRS, AGENTS_MD, LISTING, NOW, OS, ROLE_ADDITIONAL, SHELL, SKILLS, VARIABLES, WORK_DIR, find_variable,
};

use super::{Definition, Resolver};
use crate::agent::{Capability, LayerKind, Prompt};
use crate::hosts::kimi_cli::layers;
use crate::hosts::kimi_cli::template::{self, RenderError, Top, Variables};

/// The sections of the built-in template, by our own names, each with the variables that it holds.
const SECTIONS: &[(&str, &[&str])] = &[
    ("identity", &[ROLE_ADDITIONAL]),
    ("tool use", &[]),
    ("coding", &[]),
    ("research", &[]),
    ("environment", &[OS, SHELL, NOW, WORK_DIR, LISTING, ADDITIONAL_DIRS]),
    ("project information", &[AGENTS_MD]),
    ("skills", &[SKILLS]),
    ("reminders", &[]),
];

impl Resolver<'_> {
    /// None if the agent has no template that exists.
    pub fn prompt(&self) -> Option<Result<Prompt, RenderError>> {
        let top = match (self.definition.spec().and_then(|spec| spec.template()), self.registry) {
            (Some(file), _) => Top::File(file),
            _ if !self.definition.has_default_template() => return None,
            (None, Some(registry)) => Top::BuiltIn(&registry.template),
            (None, None) => return Some(Ok(self.outline())),
        };
        let mut variables = Variables::default();
        for (name, value) in &self.options.variables {
            variables.set_built_in(name, Prompt::run_time(value));
        }
        for variable in VARIABLES.iter().filter(|variable| self.may_use(variable.name)) {
            variables.set_built_in(variable.name, self.session.variable(variable.name));
        }
        if let Some(role) = self.built_in_value(ROLE_ADDITIONAL) {
            variables.set_built_in(ROLE_ADDITIONAL, role);
        }
        if let Some(spec) = self.definition.spec() {
            variables.set_arguments(spec);
        }
        Some(template::render(self.workspace, top, &variables))
    }

    /// Whether the template may read the variable `name`.
    pub fn may_use(&self, name: &str) -> bool {
        match self.definition.spec().and_then(|spec| self.host.templates.of(spec)) {
            Some(set) => set.may_use(name),
            None => !self.definition.has_default_template() || name == ROLE_ADDITIONAL || find_variable(name).is_some(),
        }
    }

    /// What the variable `name` holds where no spec gives it.
    pub fn built_in_value(&self, name: &str) -> Option<Prompt> {
        if let Some(variable) = find_variable(name) {
            return Some(self.session.variable(variable.name));
        }
        if name != ROLE_ADDITIONAL || !self.definition.extends_default() {
            return None;
        }
        let role = match self.definition {
            Definition::BuiltIn(agent) if agent.is_subagent => match self.subagent_texts(agent.name) {
                Some(texts) => Prompt::built_in(&texts.role),
                None => Prompt::marker("role", LayerKind::BUILT_IN),
            },
            _ => Prompt::default(),
        };
        Some(role.in_part(layers::BUILT_IN_PART))
    }

    /// The built-in template before a sync: a marker for each section, and every value in its place.
    fn outline(&self) -> Prompt {
        let mut parts = Vec::new();
        for (section, variables) in SECTIONS {
            parts.push(Prompt::marker(section, LayerKind::BUILT_IN).in_part(layers::BUILT_IN_PART));
            let values = variables.iter().filter_map(|name| Some(self.variable(name)?.text?.in_part(*name)));
            parts.push(Prompt::join(values, "\n"));
        }
        Prompt::join(parts, "\n\n")
    }

    /// The skills that the prompt tells the model of.
    pub(super) fn skills(&self) -> Vec<Capability> {
        let is_replaced = self.definition.spec().is_some_and(|spec| spec.argument(SKILLS).is_some());
        if self.may_use(SKILLS) && !is_replaced { self.session.skills() } else { Vec::new() }
    }
}
