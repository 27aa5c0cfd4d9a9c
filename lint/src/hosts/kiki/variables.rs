//! `[prompt.variables]`: the names that a user defines for `${name}`.

use std::path::Path;
use std::sync::Arc;

use arcstr::Substr;
use promptls_schemas::kiki::config::is_identifier;
use promptls_schemas::kiki::registry::{FORBIDDEN_VARIABLES, RESERVED_VARIABLES};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::hosts::family::literal_placeholders::CustomVariables;
use crate::suggest::{KnownNames, Near};
use crate::syntax::Entry;

pub struct Variables {
    /// In the order in which they are written.
    pub all: Vec<Entry>,
    /// The file that a new variable belongs in. It may not exist.
    pub config_path: Option<Arc<Path>>,
    by_name: FxHashMap<Substr, usize>,
    usable: KnownNames,
    lost_words: Arc<FxHashSet<String>>,
}

impl Variables {
    /// `lost_words` are those that syntax errors kept out of the tree.
    pub fn new(entries: &[Entry], config_path: Option<&Path>, lost_words: Arc<FxHashSet<String>>) -> Variables {
        let names = entries.iter().map(|entry| &*entry.key);
        Variables {
            all: entries.to_vec(),
            config_path: config_path.map(Arc::from),
            by_name: entries.iter().enumerate().map(|(index, entry)| (entry.key.value.clone(), index)).collect(),
            usable: names.filter(|name| is_identifier(name) && !is_reserved(name)).collect(),
            lost_words,
        }
    }

    pub fn get(&self, name: &str) -> Option<&Entry> {
        Some(&self.all[*self.by_name.get(name)?])
    }

    /// The variable that `name` is a slip for. One whose own name is a fault is never suggested.
    pub fn nearest(&self, name: &str) -> Option<Near> {
        self.usable.nearest(name)
    }
}

impl CustomVariables for Variables {
    fn may_define(&self, name: &str) -> bool {
        self.by_name.contains_key(name) || self.lost_words.contains(name)
    }

    fn names(&self) -> Vec<&str> {
        let names = self.all.iter().map(|entry| &*entry.key);
        names.filter(|name| is_identifier(name)).take(crate::limits::NAMES_COMPARED).collect()
    }
}

pub fn is_reserved(name: &str) -> bool {
    RESERVED_VARIABLES.contains(&name) || FORBIDDEN_VARIABLES.contains(&name)
}
