//! A home's `plugins/installed.json`, and the plugins that it enables.

use promptls_schemas::kimi_code::plugin::{ALL_PROMPTS_BYTES, INSTALLED};

use super::Plugin;
use crate::hosts::Inventory;
use crate::hosts::family::layout::Layout;
use crate::hosts::family::skills::Switches;
use crate::syntax::{self, Node, Table, Text};
use crate::targets::Targets;
use crate::{FileId, Workspace, paths, shape};

#[derive(Default)]
pub struct Installed {
    pub file: Option<FileId>,
    /// The host loads no plugin at all.
    pub is_refused: bool,
    /// The enabled ones, in their order.
    pub records: Vec<Record>,
}

pub struct Record {
    /// The prefix of its skills.
    pub id: String,
    pub root: Text,
    /// `None` if its root holds no manifest.
    pub plugin: Option<Plugin>,
}

/// One plugin's share of `${plugin_sections}`.
pub struct Block<'a> {
    pub record: &'a Record,
    pub heading: String,
    pub texts: Vec<Text>,
    /// Otherwise the plugins before it left too little room, and the host skips it.
    pub fits: bool,
}

impl Installed {
    pub fn load(
        workspace: &Workspace,
        targets: &Targets,
        layout: &Layout,
        switches: &Switches,
        inventory: &mut Inventory,
    ) -> Installed {
        let path = layout.home.as_ref().map(|home| home.join("plugins").join("installed.json"));
        let Some(document) = path.and_then(|path| workspace.read_path(&path)) else { return Installed::default() };
        inventory.add(document.id, &INSTALLED);
        let table = syntax::parse(&document, INSTALLED.syntax).table();
        let mut records = Vec::new();
        for record in table.items("plugins").iter().filter_map(Node::as_table) {
            records.extend(Record::load(workspace, targets, record, switches, inventory));
        }
        Installed { file: Some(document.id), is_refused: shape::verdict(&document, &INSTALLED).refuses_file(), records }
    }

    pub fn plugins(&self) -> impl Iterator<Item = &Plugin> {
        self.records.iter().filter_map(|record| record.plugin.as_ref())
    }

    /// Those that reach the model.
    pub fn active(&self) -> impl Iterator<Item = (&Record, &Plugin)> {
        let records = if self.is_refused { &[] } else { self.records.as_slice() };
        records
            .iter()
            .filter_map(|record| Some((record, record.plugin.as_ref()?)))
            .filter(|(_, plugin)| !plugin.is_refused)
    }

    /// One for each active plugin that has a prompt.
    pub fn blocks(&self, workspace: &Workspace) -> Vec<Block<'_>> {
        let mut blocks = Vec::new();
        let mut room = ALL_PROMPTS_BYTES;
        for (record, plugin) in self.active() {
            let texts = plugin.prompt_texts(workspace);
            if texts.is_empty() {
                continue;
            }
            let heading = format!("<!-- From: plugin {} -->\n", record.id);
            let separators = Block::SEPARATOR.len() * (texts.len() - 1);
            let size = heading.len() + separators + texts.iter().map(|text| text.len()).sum::<usize>();
            let fits = size <= room;
            if fits {
                room -= size;
            }
            blocks.push(Block { record, heading, texts, fits });
        }
        blocks
    }
}

impl Block<'_> {
    pub const SEPARATOR: &'static str = "\n\n";
}

impl Record {
    fn load(
        workspace: &Workspace,
        targets: &Targets,
        record: &Table,
        switches: &Switches,
        inventory: &mut Inventory,
    ) -> Option<Record> {
        if record.bool("enabled") != Some(true) {
            return None;
        }
        let root = record.text("root")?.clone();
        let path = paths::join(&workspace.settings.working_dir, &*root);
        let id = record.text("id").map_or(paths::name(&path), |id| id).to_owned();
        let folder = workspace.find_folder(&path);
        let plugin =
            folder.and_then(|folder| Plugin::load(workspace, targets, &folder, switches.for_plugin(&id), inventory));
        if let Some(plugin) = &plugin {
            inventory.refer(root.span.file, plugin.manifest);
        }
        Some(Record { id, root, plugin })
    }
}
