//! An agent's keys, variables and model, each with the layers that give it.

use arcstr::Substr;
use promptls_schemas::kimi_cli::template::ROLE_ADDITIONAL;
use promptls_schemas::kimi_cli::{agents, tools};

use super::{Definition, Resolver};
use crate::agent::{Agent, Layer, LayerKind, Prompt, Source, Status, Value};
use crate::explain::{Answer, marked_placeholder};
use crate::hosts::kimi_cli::layers;
use crate::hosts::kimi_cli::merged::{Setting, strings};
use crate::hosts::kimi_cli::registry::SubagentTexts;
use crate::suggest::{did_you_mean, nearest};
use crate::syntax::{Node, Text};
use crate::wording::{all_of, code};
use crate::{locale, say};

/// The host's own value.
pub fn built_in(value: Option<Substr>) -> Source {
    Source { layer: layers::DEFAULT.layer(), status: Status::Effective, span: None, value }
}

/// The last of `chain` wins.
fn layered(name: &str, text: Option<Prompt>, mut chain: Vec<Source>) -> Value {
    for lower in chain.iter_mut().rev().skip(1) {
        lower.status = Status::Shadowed;
    }
    Value { name: name.into(), text, chain }
}

impl<'a> Resolver<'a> {
    /// None if nothing defines it.
    pub fn variable(&self, name: &str) -> Option<Value> {
        let mut text = self.built_in_value(name);
        let mut chain = Vec::from_iter(text.as_ref().map(|own| built_in(Some(own.text().into()))));
        for layer in self.definition.spec().into_iter().flat_map(|spec| spec.argument_layers(name).rev()) {
            chain.push(self.source(layer));
            text =
                layer.entry.value.as_text().map(|value| Prompt::written(value.clone(), layers::ARGUMENT.named(name)));
        }
        if chain.is_empty() { None } else { Some(layered(name, text, chain)) }
    }

    /// A key under `agent`.
    pub fn key(&self, key: &'static str) -> Value {
        let mut chain = Vec::from_iter(self.built_in_key(key).map(|own| built_in(Some(own.into()))));
        let mut text = None;
        for layer in self.definition.spec().into_iter().flat_map(|spec| spec.layers(key).rev()) {
            chain.push(self.source(layer));
            text = layer.entry.value.as_text().map(|value| Prompt::written(value.clone(), self.layer(layer)));
        }
        layered(key, text, chain)
    }

    fn built_in_key(&self, key: &str) -> Option<String> {
        if !self.definition.extends_default() {
            return None;
        }
        let agent = match self.definition {
            Definition::BuiltIn(agent) => agent,
            Definition::Spec(_) => &agents::DEFAULT,
        };
        match key {
            "name" => Some(String::new()),
            "system_prompt_path" => Some(marked_placeholder("the built-in template")),
            "system_prompt_args" => Some(ROLE_ADDITIONAL.to_owned()),
            "tools" => Some(agent.tools().into_iter().map(tools::Tool::path).collect::<Vec<_>>().join("\n")),
            "subagents" if !agent.is_subagent => Some(agents::subagent_names().join("\n")),
            _ => None,
        }
    }

    /// The config's default, then the session's choice, then a subagent's own.
    pub fn model(&self) -> Value {
        let source = |layer: Layer, alias: &Text| Source {
            layer,
            status: Status::Effective,
            span: Some(alias.span),
            value: Some(alias.value.clone()),
        };
        let mut chain = Vec::new();
        let mut text = None;
        if let Some(alias) = self.host.configs.settings().and_then(|config| config.default_model()) {
            chain.push(source(layers::CONFIG.layer(), alias));
            text = Some(Prompt::written(alias.clone(), layers::CONFIG.layer()));
        }
        if let Some(alias) = &self.options.context.model {
            chain.push(Source { layer: layers::CHOSEN.layer(), ..built_in(Some(alias.into())) });
            text = Some(Prompt::run_time(alias));
        }
        if self.is_subagent {
            let own = self.key(Agent::MODEL);
            chain.extend(own.chain);
            text = own.text.or(text);
        }
        layered(Agent::MODEL, text, chain)
    }

    pub(super) fn refuse_unknown_model(&self) -> Answer<()> {
        let Some(alias) = &self.options.context.model else { return Ok(()) };
        let Some(models) = self.host.configs.settings().and_then(|config| config.entries("models")) else {
            return Ok(());
        };
        let known: Vec<&str> = models.iter().map(|model| &*model.key).collect();
        if known.contains(&alias.as_str()) {
            return Ok(());
        }
        let mut sentences = vec![say!("Kimi CLI's `config.toml` has no model {alias}.", alias = code(alias))];
        match did_you_mean(nearest(alias, &known).as_ref()) {
            Some(advice) => sentences.push(advice),
            None if known.is_empty() => {}
            None => sentences.push(say!("It has {names}.", names = all_of(&known))),
        }
        Err(locale::paragraph(sentences))
    }

    pub fn layer(&self, setting: Setting) -> Layer {
        let is_own = self.definition.spec().is_some_and(|spec| std::ptr::eq(spec.file(), setting.file));
        let kind: &'static LayerKind = if is_own { &layers::SPEC } else { &layers::BASE };
        kind.named(setting.file.place.name())
    }

    pub fn source(&self, setting: Setting) -> Source {
        let Setting { file, entry } = setting;
        let lines = |items: Vec<&str>| Substr::from(items.join("\n"));
        let value = match &entry.value {
            Node::Text(text) => text.value.clone(),
            Node::List(..) => lines(strings(entry).map(Text::as_ref).collect()),
            Node::Table(table) => lines(table.entries.iter().map(|entry| &*entry.key).collect()),
            other => file.document.text.substr(other.span().range()),
        };
        Source { layer: self.layer(setting), status: Status::Effective, span: Some(entry.span()), value: Some(value) }
    }

    pub(super) fn subagent_texts(&self, name: &str) -> Option<&'a SubagentTexts> {
        self.registry?.texts.subagents.iter().find(|texts| texts.name == name)
    }
}
