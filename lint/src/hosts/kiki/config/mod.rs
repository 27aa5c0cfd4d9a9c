//! A home's configuration: its files merged, its variables and its global overrides.

mod cognition;
mod legacy;
pub mod models;
pub mod space;

use std::path::PathBuf;
use std::sync::Arc;

use arcstr::Substr;
use promptls_schemas::kiki::CONFIG;
use promptls_schemas::kiki::config::DROPS_PROMPT;
use promptls_schemas::kiki::registry::{FORBIDDEN_VARIABLES, RESERVED_VARIABLES};
use rustc_hash::{FxHashMap, FxHashSet};

use self::models::Models;
use super::loader::Loader;
use super::overrides::{Layer, template};
use super::profile::Profiles;
use crate::document::line_around;
use crate::hosts::Report;
use crate::hosts::family::layout::Layout;
use crate::hosts::kiki::registry::Registry;
use crate::syntax::{self, Entry, Node, Table, Text};
use crate::wording::code;
use crate::{Document, FileId, Finding, Span, rules, shape};

pub struct Config {
    /// Where the home's own file is, or would be.
    pub path: Option<PathBuf>,
    pub files: Vec<FileId>,
    pub table: Table,
    /// Every layer was read, so a name that is not here is not anywhere.
    pub is_complete: bool,
    /// The base home, if its profiles are inherited.
    pub inherits_agents: Option<PathBuf>,
    pub global: Option<Arc<Layer>>,
    pub models: Models,
    variables: FxHashMap<Substr, Entry>,
    /// The words that syntax errors kept out of the tree. One of them may define what seems unknown.
    lost_words: FxHashSet<String>,
}

impl Config {
    pub fn read(loader: &mut Loader, layout: &Layout) -> Config {
        let (workspace, settings) = (loader.workspace, &loader.workspace.settings);
        let space = space::Space::read(loader);
        let in_home = |name: &str| layout.home.as_ref().map(|home| home.join(name));
        let path = settings.config_file.clone().filter(|_| layout.is_primary).or_else(|| in_home("config.toml"));
        let inherited = loader
            .base
            .as_ref()
            .filter(|_| space.inherits_config)
            .and_then(|base| workspace.read_path(&base.path.join("config.toml")));
        loader.base_config = inherited.as_ref().map(|document| document.id);
        let own =
            [path.clone(), in_home("config.local.toml")].into_iter().flatten().filter_map(|path| workspace.find(&path));
        let documents: Vec<Arc<Document>> =
            inherited.into_iter().chain(own.map(|file| workspace.read(&file))).collect();

        let first_finding = loader.report.findings.len();
        for (index, document) in documents.iter().enumerate() {
            loader.report.claim(document.id, &CONFIG, &shape::check_syntax(document, &CONFIG));
            loader.report.references.extend(
                documents[..index]
                    .iter()
                    .filter(|lower| Some(lower.id) == loader.base_config)
                    .map(|base| (document.id, base.id)),
            );
        }
        let tables = documents.iter().map(|document| syntax::parse(document, CONFIG.syntax).table());
        let table = tables
            .reduce(|lower, upper| lower.merged(&upper))
            .unwrap_or(Table::empty(Span::new(FileId::default(), 0..0)));
        shape::check(&Node::Table(table.clone()), &CONFIG.shape, table.span, &CONFIG, &mut loader.report.findings);
        legacy::offer_fix(workspace, &mut loader.report.findings[first_finding..]);

        let switch = table.table("experimental").and_then(|experimental| experimental.bool("recipes"));
        loader.recipes_off = match recipes_variable(settings) {
            Some(is_on) => (!is_on).then_some("`KIKI_EXPERIMENTAL_RECIPES`"),
            None => (switch == Some(false)).then_some("`recipes = false` in `[experimental]`"),
        };
        let prompt = table.table("prompt");
        let block = prompt.and_then(|prompt| prompt.table("overrides"));
        let global =
            block.map(|block| Layer::read(block, Registry::of(settings), DROPS_PROMPT, &mut loader.report.findings));
        let variables = prompt.and_then(|prompt| prompt.table("variables"));
        loader.variables = variables.cloned();
        let variables = variables.into_iter().flat_map(|variables| variables.entries.iter());
        let config = Config {
            path,
            files: documents.iter().map(|document| document.id).collect(),
            is_complete: (layout.home.is_some() || !documents.is_empty())
                && space.is_complete
                && documents.iter().all(|document| syntax::is_text(document)),
            inherits_agents: loader.base.as_ref().filter(|_| space.inherits_agents).map(|base| base.path.to_path_buf()),
            global: global.map(|layer| loader.with_files(&layer)),
            models: Models::read(loader, &table),
            variables: variables.map(|entry| (entry.key.value.clone(), entry.clone())).collect(),
            lost_words: documents.iter().flat_map(|document| lost_words(document)).collect(),
            table,
        };
        config.check_variables(loader.report);
        if let Some(name) = config.default_model() {
            config.check_model_name(name, "agents that name no model fail to start", false, loader.report);
        }
        config
    }

    pub fn default_model(&self) -> Option<&Text> {
        self.table.get_in_either_case("default_model")?.as_text().filter(|name| !name.is_empty())
    }

    pub fn variable(&self, name: &str) -> Option<&Entry> {
        self.variables.get(name)
    }

    pub fn may_define_variable(&self, name: &str) -> bool {
        self.variables.contains_key(name) || self.lost_words.contains(name)
    }

    /// In the order in which they are written.
    pub fn variable_names(&self) -> impl Iterator<Item = &str> + Clone {
        let variables = self.table.table("prompt").and_then(|prompt| prompt.table("variables"));
        variables.into_iter().flat_map(|variables| variables.entries.iter()).map(|entry| &*entry.key)
    }

    pub fn disabled_profiles(&self) -> impl Iterator<Item = &Text> {
        self.table
            .get_in_either_case("disabled_named_profiles")
            .and_then(Node::as_list)
            .into_iter()
            .flatten()
            .filter_map(Node::as_text)
    }

    fn check_variables(&self, report: &mut Report) {
        for Entry { key, value } in self.variables.values() {
            if is_reserved(key) {
                let message = format!("{} is a built-in name, so {DROPS_PROMPT}. Choose another.", code(key));
                report.push(Finding::new(&rules::RESERVED_VARIABLE, key.span, message));
            }
            // A value is the one way to emit a literal `${...}`, so only a reference to another variable is suspect.
            let is_other = |name: &str| name != &**key && self.variables.contains_key(name);
            report
                .findings
                .extend(value.as_text().and_then(|text| template::unsubstituted(text, "A variable's value", is_other)));
        }
    }

    pub fn check_agent_names(&self, profiles: &Profiles, report: &mut Report) {
        if let Some(agent) = self.disabled_profiles().find(|name| name.value == "agent") {
            report.push(Finding::new(
                &rules::INEFFECTIVE_SETTING,
                agent.span,
                "The main profile `agent` cannot be disabled. Remove it from this list.",
            ));
        }
        let default = self
            .table
            .table("subagent")
            .and_then(|subagent| subagent.get_in_either_case("default_profile"))
            .and_then(Node::as_text);
        default.into_iter().for_each(|name| profiles.check_name(name, self, report));
    }
}

pub fn is_reserved(name: &str) -> bool {
    RESERVED_VARIABLES.contains(&name) || FORBIDDEN_VARIABLES.contains(&name)
}

/// The words on each line with a syntax error and, below a broken header, on the lines up to the next header.
fn lost_words(document: &Document) -> Vec<String> {
    let text = document.text.as_str();
    let lost = syntax::parse(document, CONFIG.syntax).errors.iter().flat_map(|error| {
        let mut lines = text[line_around(text, error.span.start()).start..].lines();
        let first = lines.next().unwrap_or_default();
        let is_header = |line: &&str| line.trim_start().starts_with(['[', '【']);
        lines.take_while(move |line| is_header(&first) && !is_header(line)).take(1000).chain([first])
    });
    let words =
        lost.flat_map(|line| line.split(|part: char| !part.is_alphanumeric() && !"_-".contains(part)).take(100));
    words.map(str::to_owned).collect()
}

/// What the environment says of Recipes, if anything.
fn recipes_variable(settings: &crate::Settings) -> Option<bool> {
    match settings.variable("KIKI_EXPERIMENTAL_RECIPES")?.trim().to_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Some(true),
        "0" | "false" | "no" | "off" => Some(false),
        _ => None,
    }
}
