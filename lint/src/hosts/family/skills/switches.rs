//! Settings that turn single skills off.

use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct Switches {
    entries: Arc<[Switch]>,
    /// `id:` in lower case, for a plugin's skills. A switch may name them with it or without.
    prefix: String,
}

pub struct Switch {
    pub selector: Selector,
    pub is_enabled: bool,
}

pub enum Selector {
    /// In lower case.
    Name(String),
    /// The real path of the skill's file.
    File(PathBuf),
}

impl Switches {
    pub fn new(entries: Vec<Switch>) -> Switches {
        Switches { entries: entries.into(), prefix: String::new() }
    }

    pub fn for_plugin(&self, id: &str) -> Switches {
        Switches { entries: self.entries.clone(), prefix: format!("{}:", id.to_lowercase()) }
    }

    /// The last switch that matches decides. `key` is the skill's name in lower case.
    pub fn turn_off(&self, key: &str, file: Option<&Path>) -> bool {
        let matches = |switch: &&Switch| match &switch.selector {
            Selector::Name(name) => name == key || name.strip_prefix(&self.prefix) == Some(key),
            Selector::File(path) => file == Some(path),
        };
        self.entries.iter().rfind(matches).is_some_and(|switch| !switch.is_enabled)
    }
}
