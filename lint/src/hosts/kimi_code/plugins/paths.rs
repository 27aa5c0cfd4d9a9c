//! The paths in a manifest, each of which must start with `./` and stay inside the plugin.

use crate::syntax::{Node, Table, Text};
use crate::workspace::Place;
use crate::{Workspace, paths};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PathKey {
    Skills,
    Agents,
    Commands,
    Prompt,
}

#[derive(Clone, Debug)]
pub struct BadPath {
    pub key: PathKey,
    pub written: Text,
    pub fault: PathFault,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PathFault {
    NoPrefix,
    Outside,
    Missing,
    /// A file where a folder must be, or the like.
    WrongKind,
}

impl PathKey {
    pub const fn name(self) -> &'static str {
        match self {
            PathKey::Skills => "skills",
            PathKey::Agents => "agents",
            PathKey::Commands => "commands",
            PathKey::Prompt => "systemPromptPath",
        }
    }

    pub fn accepts(self, place: &Place) -> bool {
        match self {
            PathKey::Skills | PathKey::Agents => place.is_folder(),
            PathKey::Commands => place.is_folder() || paths::name(&place.real).ends_with(".md"),
            PathKey::Prompt => place.is_file(),
        }
    }

    /// What the host takes where the manifest lacks the key.
    fn default(self, workspace: &Workspace, root: &Place) -> Option<Place> {
        match self {
            PathKey::Skills => workspace.find(&root.path.join("SKILL.md")).filter(Place::is_file),
            PathKey::Agents => workspace.find_folder(&root.path.join("agents")),
            PathKey::Commands | PathKey::Prompt => None,
        }
    }
}

impl BadPath {
    pub fn costs_plugin(&self) -> bool {
        matches!(self.key, PathKey::Skills | PathKey::Agents)
            && matches!(self.fault, PathFault::NoPrefix | PathFault::Outside)
    }
}

pub struct Resolver<'a> {
    workspace: &'a Workspace,
    root: &'a Place,
    keys: &'a Table,
    pub bad_paths: Vec<BadPath>,
}

impl<'a> Resolver<'a> {
    pub fn new(workspace: &'a Workspace, root: &'a Place, keys: &'a Table) -> Resolver<'a> {
        Resolver { workspace, root, keys, bad_paths: Vec::new() }
    }

    /// What the sound paths of `key` lead to. The others are added to `bad_paths`.
    pub fn places(&mut self, key: PathKey) -> Vec<Place> {
        let Some(entry) = self.keys.entry(key.name()) else {
            // A syntax error may have cost the key.
            return if self.keys.damaged {
                Vec::new()
            } else {
                key.default(self.workspace, self.root).into_iter().collect()
            };
        };
        let paths: Vec<Text> = match key {
            PathKey::Prompt => {
                entry.value.as_text().map(Text::trimmed).filter(|path| !path.is_empty()).into_iter().collect()
            }
            _ => entry.value.one_or_many().iter().filter_map(Node::as_text).cloned().collect(),
        };
        let mut places = Vec::new();
        for written in paths {
            match self.place(key, &written) {
                Ok(place) => places.push(place),
                Err(fault) => self.bad_paths.push(BadPath { key, written, fault }),
            }
        }
        places
    }

    fn place(&self, key: PathKey, written: &str) -> Result<Place, PathFault> {
        let path = paths::join(&self.root.path, written);
        let is_inside = self.workspace.real_path(&path).starts_with(&self.root.real);
        if !is_inside {
            return Err(PathFault::Outside);
        }
        if !written.starts_with("./") {
            return Err(PathFault::NoPrefix);
        }
        let place = self.workspace.find(&path).ok_or(PathFault::Missing)?;
        if key.accepts(&place) { Ok(place) } else { Err(PathFault::WrongKind) }
    }
}
