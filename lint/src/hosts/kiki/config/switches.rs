//! `[experimental]`, and the environment variables that beat it.

use crate::syntax::{Node, Table};
use crate::{Settings, Span};

/// What turns a feature off.
#[derive(Clone, Copy, Debug)]
pub enum Switch {
    Variable(&'static str),
    /// The `false` in `[experimental]`.
    Key(Span),
}

impl Switch {
    pub(super) fn that_turns_off(
        key: &str,
        variable: &'static str,
        config: &Table,
        settings: &Settings,
    ) -> Option<Switch> {
        match settings.variable(variable).unwrap_or_default().trim().to_lowercase().as_str() {
            "1" | "true" | "yes" | "on" => None,
            "0" | "false" | "no" | "off" => Some(Switch::Variable(variable)),
            _ => match config.table("experimental")?.get(key)? {
                Node::Bool(span, false) => Some(Switch::Key(*span)),
                _ => None,
            },
        }
    }
}
