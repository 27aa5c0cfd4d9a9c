//! Where an agent's values and text can come from.

use crate::agent::LayerKind;
use crate::phrase;

pub static DEFAULT: LayerKind = LayerKind { id: "default", title: phrase!("built-in") };
pub static CONFIG: LayerKind = LayerKind { id: "config", title: phrase!("`config.toml`") };
pub static CHOSEN: LayerKind = LayerKind { id: "session", title: phrase!("chosen for the session") };
pub static BASE: LayerKind = LayerKind { id: "base", title: phrase!("base {name}") };
pub static SPEC: LayerKind = LayerKind { id: "spec", title: phrase!("spec {name}") };
pub static TEMPLATE: LayerKind = LayerKind { id: "template", title: phrase!("template {name}") };
pub static ARGUMENT: LayerKind = LayerKind { id: "variable", title: phrase!("argument {name}") };
pub static SKILL: LayerKind = LayerKind { id: "skill", title: phrase!("skill {name}") };

/// The part of a prompt that holds the host's own prose.
pub const BUILT_IN_PART: &str = "built-in";
