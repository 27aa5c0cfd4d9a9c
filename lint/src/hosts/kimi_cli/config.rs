//! `config.toml`: the user's own, and those that lie where the host never looks.

use std::sync::Arc;

use promptls_schemas::kimi_cli::config::{CONFIG, MEDIA_MODELS};
use promptls_schemas::shape::Shape;

use super::python;
use crate::syntax::{self, Entry, Node, Table, Text};
use crate::targets::Targets;
use crate::{Document, Host, Workspace, paths, shape};

const FILE_NAME: &str = "config.toml";

#[derive(Default)]
pub struct ConfigFiles {
    /// The one in the host's home.
    pub own: Option<Arc<Document>>,
    /// Those that the user says are Kimi CLI's, as `--config-file` would.
    pub requested: Vec<Arc<Document>>,
    /// Those in a project's `.kimi`.
    pub unread: Vec<Arc<Document>>,
}

impl ConfigFiles {
    pub fn of_user(workspace: &Workspace) -> ConfigFiles {
        ConfigFiles { own: read_own(workspace), ..ConfigFiles::default() }
    }

    pub fn add_others(&mut self, workspace: &Workspace, targets: &Targets) {
        let homes = workspace.settings.named_homes(Host::KimiCli).map(|home| home.join(FILE_NAME));
        let named = targets
            .requested(Host::KimiCli)
            .filter(|file| file.name() == FILE_NAME && !super::discover::is_in_other_host(workspace, &file.path));
        for document in
            homes.chain(named.map(|file| file.path.to_path_buf())).filter_map(|path| workspace.read_path(&path))
        {
            if self.all().all(|known| known.id != document.id) {
                self.requested.push(document);
            }
        }
        for site in targets.sites.iter().filter(|site| !site.is_user_home) {
            if let Some(document) =
                workspace.read_path(&paths::join(&site.folder, Host::KimiCli.folder()).join(FILE_NAME))
                && self.read().all(|known| known.id != document.id)
            {
                self.unread.push(document);
            }
        }
    }

    pub fn read(&self) -> impl Iterator<Item = &Arc<Document>> {
        self.own.iter().chain(&self.requested)
    }

    pub fn all(&self) -> impl Iterator<Item = &Arc<Document>> {
        self.read().chain(&self.unread)
    }

    pub fn settings(&self) -> Option<&Config> {
        self.own.as_deref().map(Config::of)
    }

    /// The user's models, unless there are none or the file may hold more than we can read.
    pub fn models(&self) -> Option<&[Entry]> {
        self.settings()?.entries("models").filter(|models| !models.is_empty())
    }
}

pub fn read_own(workspace: &Workspace) -> Option<Arc<Document>> {
    workspace.read_path(&workspace.settings.home(Host::KimiCli)?.join(FILE_NAME))
}

/// One file, with its values converted as the host converts them.
pub struct Config {
    pub keys: Table,
    pub verdict: shape::Verdict,
    is_whole: bool,
}

/// What a model takes beside text.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Media {
    pub images: bool,
    pub video: bool,
}

impl Config {
    pub fn of(document: &Document) -> &Config {
        document.cached(|document| {
            let parsed = syntax::parse(document, CONFIG.syntax);
            let root = converted(&parsed.root, &CONFIG.shape);
            let on_shape = shape::judge(&root, &CONFIG.shape, document.first_line(), &CONFIG);
            Config {
                keys: root.as_table().cloned().unwrap_or_else(|| parsed.table()),
                verdict: shape::syntax_verdict(document, &CONFIG).and(&on_shape),
                is_whole: parsed.errors.is_empty() && root.as_table().is_some(),
            }
        })
    }

    /// The entries of `models` or `providers`, unless some may be lost to a fault.
    pub fn entries(&self, key: &str) -> Option<&[Entry]> {
        match self.keys.get(key) {
            _ if !self.is_whole => None,
            Some(value) => Some(&value.as_table()?.entries),
            None => Some(&[]),
        }
    }

    pub fn default_model(&self) -> Option<&Text> {
        self.keys.text("default_model").filter(|alias| !alias.is_empty())
    }

    pub fn has_search_service(&self) -> bool {
        self.keys.table("services").is_some_and(|services| services.table("moonshot_search").is_some())
    }

    pub fn media(&self, alias: &str) -> Media {
        let Some(model) = self.keys.table("models").and_then(|models| models.table(alias)) else {
            return Media::default();
        };
        let takes_all = model.text("model").is_some_and(|name| MEDIA_MODELS.contains(&name.as_ref()));
        let takes = |word: &str| takes_all || model.items("capabilities").iter().any(|item| item.is_word(word));
        Media { images: takes("image_in"), video: takes("video_in") }
    }
}

/// The host takes a string or a number for a boolean, and a string or a boolean for a number.
fn converted(node: &Node, shape: &Shape) -> Node {
    let each_value = |table: &Table, shape_of: &dyn Fn(&str) -> Shape| {
        let convert =
            |entry: &Entry| Entry { key: entry.key.clone(), value: converted(&entry.value, &shape_of(&entry.key)) };
        Node::Table(Table { entries: table.entries.iter().map(convert).collect(), ..table.clone() })
    };
    let span = node.span();
    match (shape, node) {
        (Shape::Bool, _) if let Some(value) = as_bool(node) => Node::Bool(span, value),
        (Shape::Number { .. }, Node::Bool(_, value)) => Node::Integer(span, i64::from(*value)),
        (Shape::Number { .. }, Node::Text(text)) if let Ok(value) = python::strip(text).replace('_', "").parse() => {
            Node::Float(span, value)
        }
        (Shape::List { item, .. }, Node::List(_, items)) => {
            Node::List(span, items.iter().map(|node| converted(node, item)).collect())
        }
        (Shape::Map { value, .. }, Node::Table(table)) => each_value(table, &|_| **value),
        (Shape::Table(keys), Node::Table(table)) => {
            each_value(table, &|name| keys.key(name).map_or(Shape::Any, |key| key.shape))
        }
        _ => node.clone(),
    }
}

fn as_bool(node: &Node) -> Option<bool> {
    let word = match node {
        Node::Text(text) => text.to_lowercase(),
        number => number.as_number()?.to_string(),
    };
    match word.as_str() {
        "1" | "t" | "y" | "true" | "yes" | "on" => Some(true),
        "0" | "f" | "n" | "false" | "no" | "off" => Some(false),
        _ => None,
    }
}
