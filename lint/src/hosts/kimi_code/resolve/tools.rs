//! The tools that an agent is sent, with their descriptions and their sources.

use promptls_schemas::kimi_code::TOOLS;

use super::layers::{self, own_layer};
use super::offer::Offer;
use super::{Session, subagents};
use crate::Position;
use crate::agent::{Capability, LayerKind, Prompt, Source, Status};
use crate::hosts::kimi_code::agents::Definition;
use crate::syntax::Entry;

pub fn capabilities(offer: &Offer, definition: &Definition, position: Position) -> Vec<Capability> {
    let listed = definition.entry("tools").map(|entry| entry.value.comma_list()).unwrap_or_default();
    let mut tools = Vec::new();
    for name in offer.names(definition) {
        let mut source =
            Source { layer: LayerKind::BUILT_IN.layer(), status: Status::Effective, span: None, value: None };
        if let Some(written) = listed.iter().find(|written| written.value == name) {
            source = Source { layer: own_layer(definition), span: Some(written.span), ..source };
        }
        tools.push(Capability {
            name: name.into(),
            description: describe(offer, name, definition, position),
            chain: vec![source],
        });
    }
    tools
}

/// Its description and its parameters.
fn describe(offer: &Offer, name: &str, caller: &Definition, position: Position) -> Prompt {
    let texts = offer.session.registry.texts.tools.get(name);
    let mut description = match texts {
        Some(texts) => Prompt::built_in(texts.description.as_str()),
        None => Prompt::marker(&format!("description of {name}"), LayerKind::BUILT_IN),
    };
    if name == TOOLS.delegation {
        description = Prompt::join([description, subagents::listing(offer, caller, position)], "\n");
    }
    let parameters = texts.map(|texts| Prompt::built_in(texts.parameters.as_str()));
    Prompt::join([description, parameters.unwrap_or_default()], "\n\n")
}

/// The lists that decide an agent's tools, from the lowest. Each narrows what the one before it leaves.
pub fn tool_chain<'a>(session: &'a Session, definition: &'a Definition) -> Vec<(Source, &'a Entry)> {
    let config = &session.home.config;
    let own = ["tools", "disallowedTools"].map(|key| (own_layer(definition), definition.entry(key)));
    let global = [config.enabled_tools(), config.disabled_tools()].map(|entry| (layers::CONFIG.layer(), entry));
    let mut chain = Vec::new();
    for (layer, entry) in own.into_iter().chain(global) {
        let Some(entry) = entry else { continue };
        let names = entry.value.comma_list().iter().map(|name| name.to_string()).collect::<Vec<_>>().join(", ");
        chain.push((
            Source { layer, status: Status::Effective, span: Some(entry.key.span), value: Some(names.into()) },
            entry,
        ));
    }
    chain
}
