//! All that Kimi CLI would read, as far as it concerns the targets.

use promptls_schemas::kimi_cli::config::CONFIG;
use promptls_schemas::kimi_cli::{INSTRUCTIONS, SKILL, SPEC, STRAY, TEMPLATE};

use super::config::ConfigFiles;
use super::discover::{self, Stray};
use super::graph::Graph;
use super::instructions::{self, InstructionFiles};
use super::merged::MergedSpec;
use super::skills::Skills;
use super::template_sets::TemplateSets;
use super::usage::Usage;
use crate::hosts::Inventory;
use crate::targets::Targets;
use crate::workspace::Place;
use crate::{FileId, Workspace};

#[derive(Default)]
pub struct KimiCli {
    pub graph: Graph,
    pub templates: TemplateSets,
    /// Requested templates that no spec uses.
    pub(super) lone_templates: Vec<FileId>,
    pub(super) usage: Usage,
    pub(super) skills: Skills,
    pub(super) instructions: InstructionFiles,
    pub(super) configs: ConfigFiles,
    pub(super) strays: Vec<Stray>,
    /// The user names this host, or has a folder or a spec of it.
    pub(super) is_in_use: bool,
}

impl KimiCli {
    pub(super) fn load(workspace: &Workspace, targets: &Targets) -> KimiCli {
        let found = discover::files(workspace, targets);
        let mut host = KimiCli::of(workspace, &found.specs);
        host.usage = Usage::of(workspace, targets, &host.graph, &host.templates);
        for file in found.templates.iter().map(|place| workspace.read(place).id) {
            if !host.is_spec_or_template(file) {
                host.lone_templates.push(file);
            }
        }
        host.skills = Skills::load(workspace, targets, &found.skills);
        host.instructions = instructions::load(workspace, targets);
        host.configs.add_others(workspace, targets);
        host.strays = discover::strays(workspace, targets);
        host.strays = host.strays.iter().copied().filter(|stray| host.is_stray(stray.file)).collect();
        host.is_in_use = discover::is_used_anywhere(workspace, targets) || host.read_specs().next().is_some();
        host
    }

    /// `specs` and all that they name, with the user's config.
    pub fn of(workspace: &Workspace, specs: &[Place]) -> KimiCli {
        let graph = Graph::load(workspace, specs);
        let templates = TemplateSets::load(workspace, &graph);
        KimiCli { graph, templates, configs: ConfigFiles::of_user(workspace), ..KimiCli::default() }
    }

    fn is_spec_or_template(&self, file: FileId) -> bool {
        self.graph.specs_in(file).next().is_some() || self.templates.with_file(file).next().is_some()
    }

    fn is_stray(&self, file: FileId) -> bool {
        !self.is_spec_or_template(file) && !self.lone_templates.contains(&file) && self.skills.role(file).is_none()
    }

    /// The specs that a host in use can be pointed at.
    pub fn read_specs(&self) -> impl Iterator<Item = MergedSpec<'_>> + Clone {
        self.graph.specs().filter(|spec| self.usage.why_unread(*spec).is_none())
    }

    /// Those of [`KimiCli::read_specs`] that are run, and not only extended.
    pub fn agents(&self) -> impl Iterator<Item = MergedSpec<'_>> + Clone {
        self.read_specs().filter(|spec| !spec.file().is_only_base)
    }

    /// The specs that are made from `file`, as themselves, a base or a template.
    pub(super) fn users(&self, file: FileId) -> impl Iterator<Item = MergedSpec<'_>> + Clone {
        let rendering = self.templates.with_file(file).flat_map(|set| &set.specs).map(|&index| self.graph.spec(index));
        self.graph.specs_in(file).chain(self.graph.heirs_of(file)).chain(rendering)
    }

    pub(super) fn list_files(&self, workspace: &Workspace, inventory: &mut Inventory) {
        for file in &self.graph.files {
            let id = file.document.id;
            inventory.add(id, &SPEC);
            for named in file.base.into_iter().chain(file.subagents.iter().filter_map(|subagent| subagent.spec)) {
                inventory.refer(id, self.graph.files[named].document.id);
            }
            if let Some(template) = &file.template {
                inventory.refer(id, workspace.read(template).id);
            }
        }
        for set in &self.templates.all {
            for &file in &set.files {
                inventory.add(file, &TEMPLATE);
                inventory.refer(set.files[0], file);
            }
        }
        self.lone_templates.iter().for_each(|&file| inventory.add(file, &TEMPLATE));
        self.skills.files().for_each(|file| inventory.add(file, &SKILL));
        self.instructions.keys().for_each(|&file| inventory.add(file, &INSTRUCTIONS));
        self.configs.all().for_each(|document| inventory.add(document.id, &CONFIG));
        self.strays.iter().for_each(|stray| inventory.add(stray.file, &STRAY));
    }
}
