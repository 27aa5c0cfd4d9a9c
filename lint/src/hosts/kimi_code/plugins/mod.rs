//! Plugins: a manifest, and the skills, agents, commands and prompt that it names.

mod discover;
mod installed;
mod paths;

use std::path::Path;

use promptls_schemas::kimi_code::SKILLS;
use promptls_schemas::kimi_code::plugin::{COMMAND, MANIFEST, MANIFESTS, PROMPT, PROMPT_BYTES};

pub use self::discover::discover;
pub use self::installed::{Block, Installed};
pub use self::paths::{BadPath, PathFault, PathKey};
use crate::hosts::Inventory;
use crate::hosts::family::layout::Root;
use crate::hosts::family::scope::{Scope, Standing};
use crate::hosts::family::skills::{SkillCatalog, Switches};
use crate::syntax::{self, Table, Text, js_trim};
use crate::targets::Targets;
use crate::workspace::Place;
use crate::{FileId, Workspace, shape};

pub struct Plugin {
    pub root: Place,
    pub manifest: FileId,
    pub keys: Table,
    /// A second manifest, which the first hides.
    pub hidden_manifest: Option<FileId>,
    /// A fault costs the whole plugin. What it names is checked all the same.
    pub is_refused: bool,
    pub bad_paths: Vec<BadPath>,
    pub skills: SkillCatalog,
    pub agent_roots: Vec<Root>,
    pub commands: Vec<FileId>,
    pub prompt_file: Option<FileId>,
}

impl Plugin {
    /// `None` if `root` holds no manifest.
    pub fn load(
        workspace: &Workspace,
        targets: &Targets,
        root: &Place,
        switches: Switches,
        inventory: &mut Inventory,
    ) -> Option<Plugin> {
        let mut manifests = manifests(workspace, &root.path).map(|file| workspace.read(&file));
        let document = manifests.next()?;
        let hidden_manifest = manifests.next().map(|hidden| hidden.id).filter(|hidden| *hidden != document.id);
        let keys = syntax::parse(&document, MANIFEST.syntax).table();

        let mut named = paths::Resolver::new(workspace, root, &keys);
        let as_root =
            |folder| Root { folder, standing: Standing::everywhere(Scope::Plugin), named_by: Some(document.id) };
        let skill_roots = named.places(PathKey::Skills).into_iter().map(as_root).collect();
        let skills = SkillCatalog::unchecked(skill_roots, &SKILLS).with_switches(switches);
        let agent_roots = named.places(PathKey::Agents).into_iter().map(as_root).collect();
        let mut commands = Vec::new();
        for place in named.places(PathKey::Commands) {
            collect_commands(workspace, &place, &mut commands);
        }
        let prompt_file = named.places(PathKey::Prompt).first().map(|file| workspace.read(file).id);
        let bad_paths = named.bad_paths;

        inventory.add(document.id, &MANIFEST);
        let files = commands.iter().map(|&file| (file, &COMMAND)).chain(prompt_file.map(|file| (file, &PROMPT)));
        for (file, kind) in files.chain(hidden_manifest.map(|file| (file, &MANIFEST))) {
            inventory.add(file, kind);
            inventory.refer(document.id, file);
        }
        Some(Plugin {
            root: root.clone(),
            manifest: document.id,
            hidden_manifest,
            is_refused: shape::verdict(&document, &MANIFEST).refuses_file()
                || bad_paths.iter().any(BadPath::costs_plugin),
            bad_paths,
            skills: skills.checked(workspace, targets, inventory),
            agent_roots,
            commands,
            prompt_file,
            keys,
        })
    }

    /// `systemPrompt`, trimmed, whatever its size.
    pub fn inline_prompt(&self) -> Option<Text> {
        Some(self.keys.text("systemPrompt")?.trimmed())
    }

    /// The inline text and the file's, less any that is blank or over the limit.
    pub fn prompt_texts(&self, workspace: &Workspace) -> Vec<Text> {
        let mut texts = Vec::from_iter(self.inline_prompt().filter(|text| text.len() <= PROMPT_BYTES));
        if let Some(file) = self.prompt_file {
            let document = workspace.document(file);
            let whole = &syntax::parse(&document, PROMPT.syntax).body;
            if whole.len() <= PROMPT_BYTES {
                texts.push(whole.part_at(js_trim(whole)));
            }
        }
        texts.retain(|text| !text.is_empty());
        texts
    }
}

/// The manifests in `folder`, the one that counts first.
fn manifests(workspace: &Workspace, folder: &Path) -> impl Iterator<Item = Place> {
    MANIFESTS.iter().filter_map(|name| workspace.find(&crate::paths::join(folder, name))).filter(Place::is_file)
}

/// A folder is searched to any depth, without following links.
fn collect_commands(workspace: &Workspace, place: &Place, commands: &mut Vec<FileId>) {
    if place.is_folder() {
        for entry in workspace.entries(place).iter().filter(|entry| !entry.is_link) {
            collect_commands(workspace, entry, commands);
        }
    } else if place.name().ends_with(".md") {
        commands.push(workspace.read(place).id);
    }
}
