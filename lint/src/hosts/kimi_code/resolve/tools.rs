//! The tools that an agent is sent.

use arcstr::Substr;
use promptls_schemas::kimi_code::{TOOLS, UNSENT_TOOLS};

use super::{Session, layers, subagents};
use crate::Position;
use crate::agent::{Capability, Layer, LayerKind, Prompt, Source, Status};
use crate::hosts::kimi_code::agents::Definition;
use crate::syntax::{Entry, Node};

/// The tools that a session can send at all.
pub struct Offer<'a> {
    pub session: &'a Session<'a>,
    /// Those that the model and the services allow, by name.
    pub available: Vec<&'a str>,
    /// Those of them that `[tools]` lets through.
    pub enabled: Vec<&'a str>,
}

impl<'a> Offer<'a> {
    pub fn of(session: &'a Session<'a>, model: Option<&str>) -> Offer<'a> {
        let config = &session.home.config;
        let synced = &session.registry.texts.tools;
        let mut available: Vec<&str> = match synced.is_empty() {
            true => TOOLS.all().map(|(name, _)| name).filter(|name| !UNSENT_TOOLS.contains(name)).collect(),
            false => synced.keys().map(String::as_str).collect(),
        };
        available.retain(|&name| match name {
            "WebSearch" => config.has_search(),
            "ReadMediaFile" => model.is_some_and(|model| config.takes_media(model)),
            _ => true,
        });
        available.sort_unstable();
        let lists = |entry: &Entry, name: &str| entry.value.one_or_many().iter().any(|listed| listed.is_word(name));
        let is_enabled = |name: &&str| {
            config.enabled_tools().is_none_or(|entry| lists(entry, name))
                && !config.disabled_tools().is_some_and(|entry| lists(entry, name))
        };
        Offer { session, enabled: available.iter().copied().filter(is_enabled).collect(), available }
    }

    /// The tools that `definition` gets, by name.
    pub fn names(&self, definition: &Definition) -> Vec<&'a str> {
        allowed(definition, &self.enabled)
    }

    pub fn reaches(&self, definition: &Definition, tool: &str) -> bool {
        self.names(definition).contains(&tool)
    }

    pub fn capabilities(&self, definition: &Definition, position: Position) -> Vec<Capability> {
        let listed = definition.entry("tools").map(|entry| entry.value.comma_list()).unwrap_or_default();
        let mut tools = Vec::new();
        for name in self.names(definition) {
            let mut source =
                Source { layer: LayerKind::BUILT_IN.layer(), status: Status::Effective, span: None, value: None };
            if let Some(written) = listed.iter().find(|written| written.value == name) {
                source = Source { layer: own_layer(definition), span: Some(written.span), ..source };
            }
            tools.push(Capability {
                name: name.into(),
                description: self.describe(name, definition, position),
                chain: vec![source],
            });
        }
        tools
    }

    /// Its description and its parameters.
    fn describe(&self, name: &str, caller: &Definition, position: Position) -> Prompt {
        let texts = self.session.registry.texts.tools.get(name);
        let mut description = match texts {
            Some(texts) => Prompt::built_in(texts.description.as_str()),
            None => Prompt::marker(&format!("description of {name}"), LayerKind::BUILT_IN),
        };
        if name == TOOLS.delegation {
            description = Prompt::join([description, subagents::listing(self, caller, position)], "\n");
        }
        let parameters = texts.map(|texts| Prompt::built_in(texts.parameters.as_str()));
        Prompt::join([description, parameters.unwrap_or_default()], "\n\n")
    }
}

/// Those of `tools` that the agent's own keys let through.
pub fn allowed<'a>(definition: &Definition, tools: &[&'a str]) -> Vec<&'a str> {
    let (only, disallowed) = (definition.tools(), definition.disallowed_tools());
    let holds = |names: &[Substr], tool: &str| names.iter().any(|name| name == tool);
    let is_allowed = |tool: &&str| only.as_ref().is_none_or(|only| holds(only, tool)) && !holds(&disallowed, tool);
    tools.iter().copied().filter(is_allowed).collect()
}

pub fn own_layer(definition: &Definition) -> Layer {
    layers::AGENT_FILE.named(definition.name())
}

/// The lists that decide an agent's tools, from the lowest. Each narrows what the one before it leaves.
pub fn tool_chain<'a>(session: &'a Session, definition: &'a Definition) -> Vec<(Source, &'a Entry)> {
    let config = &session.home.config;
    let own = ["tools", "disallowedTools"].map(|key| (own_layer(definition), definition.entry(key)));
    let global = [config.enabled_tools(), config.disabled_tools()].map(|entry| (layers::CONFIG.layer(), entry));
    let mut chain = Vec::new();
    for (layer, entry) in own.into_iter().chain(global) {
        let Some(entry) = entry else { continue };
        let names = Node::comma_list(&entry.value).iter().map(|name| name.to_string()).collect::<Vec<_>>().join(", ");
        chain.push((
            Source { layer, status: Status::Effective, span: Some(entry.key.span), value: Some(names.into()) },
            entry,
        ));
    }
    chain
}
