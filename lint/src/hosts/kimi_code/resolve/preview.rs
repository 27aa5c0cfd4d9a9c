//! What a plugin that is not installed would add, so that its author sees what an edit does.

use super::{Session, layers, skills};
use crate::agent::{Capability, Prompt, Value};
use crate::hosts::kimi_code::plugins::Plugin;
use crate::hosts::session::name_in_project;

/// A slot for each such plugin that has a prompt.
pub fn prompts(session: &Session) -> Vec<Value> {
    let mut slots = Vec::new();
    for plugin in plugins(session) {
        let name = name_of(session, plugin);
        let layer = layers::PLUGIN.named(name.as_str());
        let texts = plugin.prompt_texts(session.workspace);
        if !texts.is_empty() {
            let text = Prompt::join(texts.into_iter().map(|text| Prompt::written(text, layer.clone())), "\n\n");
            slots.push(Value { name: format!("plugin {name}").into(), text: Some(text), chain: Vec::new() });
        }
    }
    slots
}

pub fn listed_skills(session: &Session) -> Vec<Capability> {
    let mut listed = Vec::new();
    for plugin in plugins(session) {
        let prefix = name_of(session, plugin);
        for skill in plugin.skills.offered(session.workspace, None).into_iter().filter(|skill| skill.is_listed()) {
            let name = skills::with_prefix(&skill.name.text, Some(&prefix));
            listed.push(skills::capability(session.workspace, skill, &name));
        }
    }
    listed
}

fn plugins<'a>(session: &Session<'a>) -> impl Iterator<Item = &'a Plugin> {
    session.host.sources.iter().map(|source| &source.plugin).filter(|plugin| !plugin.is_refused)
}

fn name_of(session: &Session, plugin: &Plugin) -> String {
    match plugin.keys.get("name").and_then(|name| name.as_text()) {
        Some(name) => name.trim().to_lowercase(),
        None => name_in_project(session.workspace, &plugin.root.path),
    }
}
