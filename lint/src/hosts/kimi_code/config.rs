//! A home's `config.toml`, as far as it shapes a prompt.

use promptls_schemas::kimi_code::config::CONFIG_KEYS;
use promptls_schemas::kimi_code::{CONFIG, PRODUCT_SKILLS};

use crate::hosts::Inventory;
use crate::hosts::family::extra_folders;
use crate::hosts::family::layout::Layout;
use crate::hosts::family::skills::{Selector, Switch, Switches};
use crate::syntax::{self, Entry, Node, Table, Text};
use crate::{FileId, Span, Workspace, paths, shape};

pub const FILE_NAME: &str = "config.toml";

pub struct Config {
    pub file: Option<FileId>,
    /// The host cannot parse it. What promptls could read of it still counts, so that an edit keeps its findings.
    pub is_refused: bool,
    /// Without the top-level keys that the host drops.
    table: Table,
    pub extra_agent_dirs: Vec<Text>,
    pub extra_skill_dirs: Vec<Text>,
    pub switches: Switches,
}

impl Config {
    pub fn load(workspace: &Workspace, layout: &Layout, inventory: &mut Inventory) -> Config {
        let mut table = Table::empty(Span::new(FileId::default(), 0..0));
        let mut is_refused = false;
        let file = layout.home.as_ref().and_then(|home| workspace.find(&home.join(FILE_NAME)));
        let document = file.map(|file| workspace.read(&file));
        if let Some(document) = &document {
            inventory.add(document.id, &CONFIG);
            let verdict = shape::verdict(document, &CONFIG);
            is_refused = verdict.refuses_file();
            table = syntax::parse(document, CONFIG.syntax).table();
            let is_dropped = |entry: &Entry| {
                let key = CONFIG_KEYS.key(&entry.key);
                verdict.refuses_key(&[&entry.key]) || key.is_some_and(|key| verdict.refuses_key(&[key.name]))
            };
            table.entries = table.entries.iter().filter(|entry| !is_dropped(entry)).cloned().collect();
        }
        Config {
            file: document.map(|document| document.id),
            is_refused,
            extra_agent_dirs: extra_folders::listed(&table, "extra_agent_dirs"),
            extra_skill_dirs: extra_folders::listed(&table, "extra_skill_dirs"),
            switches: switches(workspace, &table),
            table,
        }
    }

    fn get(&self, key: &str) -> Option<&Node> {
        self.table.get_in_either_case(key)
    }

    /// `[tools] enabled`, unless it is empty and so restricts nothing.
    pub fn enabled_tools(&self) -> Option<&Entry> {
        self.tool_filter("enabled")
    }

    pub fn disabled_tools(&self) -> Option<&Entry> {
        self.tool_filter("disabled")
    }

    fn tool_filter(&self, key: &str) -> Option<&Entry> {
        self.table.table("tools")?.entry(key).filter(|entry| !entry.value.one_or_many().is_empty())
    }

    pub fn product_name(&self) -> Option<Text> {
        Some(self.table.table("identity")?.text("name")?.trimmed()).filter(|name| !name.is_empty())
    }

    pub fn hides_built_in_skill(&self, name: &str) -> bool {
        let hides_product_skills = self.get("builtin_product_skills").and_then(Node::as_bool) == Some(false);
        (hides_product_skills && PRODUCT_SKILLS.contains(&name)) || self.switches.turn_off(name, None)
    }

    pub fn default_model(&self) -> Option<&Text> {
        self.get("default_model")?.as_text()
    }

    pub fn models(&self) -> &[Entry] {
        self.table.table("models").map_or(&[], |models| &models.entries)
    }

    pub fn takes_media(&self, model: &str) -> bool {
        let Some(model) = self.table.table("models").and_then(|models| models.table(model)) else { return false };
        model.items("capabilities").iter().any(|name| name.is_word("image_in") || name.is_word("video_in"))
    }

    pub fn has_search(&self) -> bool {
        self.table.table("services").is_some_and(|services| services.get_in_either_case("moonshot_search").is_some())
    }

    /// Whether the user is signed in to the provider whose server may replace the built-in instructions.
    pub fn takes_cloud_instructions(&self) -> bool {
        let is_signed_in = self.table.table("providers").is_some_and(|all| all.get("managed:kimi-code").is_some());
        is_signed_in && self.get("cloud_instructions").and_then(Node::as_bool) != Some(false)
    }
}

/// None at all if one of them is invalid.
fn switches(workspace: &Workspace, config: &Table) -> Switches {
    let entries = config.table("skills").map(|skills| skills.items("config")).unwrap_or_default();
    let switches: Option<Vec<Switch>> = entries.iter().map(|entry| switch(workspace, entry.as_table()?)).collect();
    Switches::new(switches.unwrap_or_default())
}

fn switch(workspace: &Workspace, entry: &Table) -> Option<Switch> {
    let selector = match (entry.text("name"), entry.text("path")) {
        (Some(name), None) => Selector::Name(name.to_lowercase()),
        (None, Some(path)) => {
            Selector::File(workspace.real_path(&paths::join(&workspace.settings.working_dir, &**path)))
        }
        _ => return None,
    };
    Some(Switch { selector, is_enabled: entry.bool("enabled")? })
}
