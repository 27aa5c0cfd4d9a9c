//! The places that Kimi Code takes an agent's texts and settings from.

use crate::agent::{Layer, LayerKind};
use crate::hosts::kimi_code::agents::Definition;
use crate::phrase;

pub static AGENT_FILE: LayerKind = LayerKind { id: "agent", title: phrase!("agent {name}") };
pub static SYSTEM_FILE: LayerKind = LayerKind { id: "system", title: phrase!("SYSTEM.md") };
pub static CONFIG: LayerKind = LayerKind { id: "config", title: phrase!("config.toml") };
pub static SKILL: LayerKind = LayerKind { id: "skill", title: phrase!("skill {name}") };
pub static PLUGIN: LayerKind = LayerKind { id: "plugin", title: phrase!("plugin {name}") };

pub fn own_layer(definition: &Definition) -> Layer {
    AGENT_FILE.named(definition.name())
}
