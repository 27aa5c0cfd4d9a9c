//! A home's configuration: its files merged, its models, its variables and its global overrides.

mod lost_words;
pub mod models;
pub mod space;
mod switches;

use std::path::PathBuf;
use std::sync::Arc;

use promptls_schemas::kiki::CONFIG;
use promptls_schemas::kiki::sections::{RECIPES_SWITCH, ROUTES_SWITCH};
use rustc_hash::FxHashSet;

use self::models::Models;
use self::space::Space;
pub use self::switches::Switch;
use super::keys::{entries_in, table_at, text_at, texts_at};
use super::lookup::Lookup;
use super::overrides::Layer;
use super::recipe::Packages;
use super::variables::Variables;
use crate::hosts::family::layout::Layout;
use crate::syntax::{self, Entry, Table, Text};
use crate::{Document, FileId, Span};

pub struct Config {
    /// Where the home's own file is, or would be.
    pub path: Option<PathBuf>,
    /// From the lowest to the highest.
    pub files: Vec<FileId>,
    /// All of `files`, merged.
    pub table: Table,
    /// Every layer was read, so a name that is not here is not anywhere.
    pub is_complete: bool,
    pub global: Option<Arc<Layer>>,
    pub models: Models,
    pub variables: Variables,
    /// The providers that `credentials/credentials.toml` declares. Nothing else is taken from that file.
    pub credential_providers: Vec<Text>,
    pub recipes_off_by: Option<Switch>,
    pub routes_off_by: Option<Switch>,
    /// The words that syntax errors kept out of the tree. One of them may define what seems unknown.
    lost_words: Arc<FxHashSet<String>>,
}

impl Config {
    pub fn load(lookup: Lookup, layout: &Layout, space: &Space, packages: &mut Packages) -> Config {
        let (workspace, settings) = (lookup.workspace, &lookup.workspace.settings);
        let in_home = |name: &str| Some(layout.home.as_ref()?.join(name));
        let named = if layout.is_primary { settings.config_file.clone() } else { None };
        let path = named.or_else(|| in_home("config.toml"));

        let mut documents: Vec<Arc<Document>> = Vec::new();
        documents.extend(lookup.folders.inherited_config.map(|file| workspace.document(file)));
        for own in [path.clone(), in_home("config.local.toml")].into_iter().flatten() {
            documents.extend(workspace.find(&own).map(|file| workspace.read(&file)));
        }
        let tables = documents.iter().map(|document| syntax::parse(document, CONFIG.syntax).table());
        let merged = tables.reduce(|lower, upper| lower.merged(&upper));
        let table = merged.unwrap_or(Table::empty(Span::new(FileId::default(), 0..0)));

        let lost_words: Arc<FxHashSet<String>> =
            Arc::new(documents.iter().flat_map(|document| lost_words::of(document)).collect());
        let prompt = table.table("prompt");
        let variables = prompt.map_or(&[][..], |prompt| entries_in(prompt, "variables"));
        Config {
            files: documents.iter().map(|document| document.id).collect(),
            is_complete: (layout.home.is_some() || !documents.is_empty())
                && space.is_complete
                && documents.iter().all(|document| syntax::is_text(document)),
            global: prompt.and_then(|prompt| prompt.table("overrides")).map(|block| Layer::load(block, lookup)),
            models: Models::load(&table, lookup, packages),
            variables: Variables::new(variables, path.as_deref(), lost_words.clone()),
            credential_providers: credential_providers(lookup),
            recipes_off_by: Switch::that_turns_off(RECIPES_SWITCH, "KIKI_EXPERIMENTAL_RECIPES", &table, settings),
            routes_off_by: Switch::that_turns_off(
                ROUTES_SWITCH,
                "KIKI_EXPERIMENTAL_AGENT_PROFILE_ROUTES",
                &table,
                settings,
            ),
            lost_words,
            path,
            table,
        }
    }

    /// The global overrides, then each model's.
    pub fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.global.iter().chain(self.models.all.iter().flat_map(|model| &model.layer)).map(|layer| &**layer)
    }

    pub fn recipes_off(&self) -> bool {
        self.recipes_off_by.is_some()
    }

    pub fn reads_routes(&self) -> bool {
        self.routes_off_by.is_none()
    }

    pub fn default_model(&self) -> Option<&Text> {
        text_at(&self.table, &["default_model"]).filter(|name| !name.is_empty())
    }

    pub fn subagent_default_model(&self) -> Option<&Text> {
        text_at(&self.table, &["subagent", "default_model"]).filter(|name| !name.trim().is_empty())
    }

    pub fn variable(&self, name: &str) -> Option<&Entry> {
        self.variables.get(name)
    }

    /// In the order in which they are written.
    pub fn variable_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.variables.all.iter().map(|entry| &*entry.key)
    }

    /// Each provider's name, where it is declared.
    pub fn providers(&self) -> impl Iterator<Item = &Text> + Clone {
        let declared = table_at(&self.table, &["providers"]).into_iter().flat_map(|providers| providers.entries.iter());
        declared.map(|provider| &provider.key).chain(&self.credential_providers)
    }

    pub fn disabled_profiles(&self) -> impl Iterator<Item = &Text> {
        texts_at(&self.table, &["disabled_named_profiles"])
    }

    /// Whether a line with a syntax error may declare the model or provider `name`.
    pub fn may_have_lost(&self, name: &str) -> bool {
        name.split(['.', '/', ':']).all(|word| self.lost_words.contains(word))
    }
}

fn credential_providers(lookup: Lookup) -> Vec<Text> {
    let mut names = Vec::new();
    for document in lookup.in_home_and_base("credentials/credentials.toml") {
        let table = syntax::parse(&document, CONFIG.syntax).table();
        names.extend(entries_in(&table, "providers").iter().map(|provider| provider.key.clone()));
    }
    names
}
