//! Which tools a session can send, and which of them an agent's keys let through.

use arcstr::Substr;
use promptls_schemas::kimi_code::{TOOLS, UNSENT_TOOLS};

use super::Session;
use crate::hosts::kimi_code::agents::Definition;
use crate::syntax::Entry;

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
}

/// Those of `tools` that the agent's own keys let through.
pub fn allowed<'a>(definition: &Definition, tools: &[&'a str]) -> Vec<&'a str> {
    let (only, disallowed) = (definition.tools(), definition.disallowed_tools());
    let holds = |names: &[Substr], tool: &str| names.iter().any(|name| name == tool);
    let is_allowed = |tool: &&str| only.as_ref().is_none_or(|only| holds(only, tool)) && !holds(&disallowed, tool);
    tools.iter().copied().filter(is_allowed).collect()
}
