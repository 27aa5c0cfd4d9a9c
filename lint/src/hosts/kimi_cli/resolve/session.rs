//! The built-in variables, worked out as the host would for a session in the working directory.

use std::cell::OnceCell;
use std::path::PathBuf;

use promptls_schemas::kimi_cli::BUILT_IN_SKILLS;
use promptls_schemas::kimi_cli::template::{ADDITIONAL_DIRS, AGENTS_MD, LISTING, OS, SHELL, SKILLS, WORK_DIR};

use crate::agent::{Capability, LayerKind, Prompt, Source, Status};
use crate::explain::RenderOptions;
use crate::hosts::kimi_cli::instructions::{Share, shares};
use crate::hosts::kimi_cli::layers;
use crate::hosts::kimi_cli::registry::Registry;
use crate::hosts::kimi_cli::skills::{Catalog, Scope, Skill, SkillFile, description};
use crate::hosts::session::tree::{self, TreeStyle};
use crate::hosts::session::{instructions, machine, project_root};
use crate::{Workspace, paths};

pub struct Session<'a> {
    workspace: &'a Workspace,
    options: &'a RenderOptions,
    registry: Option<&'a Registry>,
    folder: PathBuf,
    catalog: OnceCell<Catalog>,
    instructions: OnceCell<Vec<Share>>,
}

/// One entry of `KIMI_SKILLS`.
struct ListedSkill {
    name: Prompt,
    path: Prompt,
    capability: Capability,
}

impl<'a> Session<'a> {
    pub fn new(workspace: &'a Workspace, options: &'a RenderOptions, registry: Option<&'a Registry>) -> Session<'a> {
        let folder = paths::join(&workspace.settings.working_dir, options.variable(WORK_DIR).unwrap_or_default());
        Session { workspace, options, registry, folder, catalog: OnceCell::new(), instructions: OnceCell::new() }
    }

    pub fn catalog(&self) -> &Catalog {
        self.catalog.get_or_init(|| Catalog::load(self.workspace, Some(&project_root(self.workspace, &self.folder))))
    }

    pub fn instructions(&self) -> &[Share] {
        self.instructions.get_or_init(|| shares(self.workspace, &self.folder))
    }

    pub fn variable(&self, name: &'static str) -> Prompt {
        let value = match name {
            _ if let Some(given) = self.options.variable(name) => Prompt::run_time(given),
            WORK_DIR => Prompt::run_time(self.folder.display().to_string()),
            LISTING if !self.options.is_steady => {
                let style =
                    TreeStyle { order: &str::cmp, is_hidden: |_| false, is_closed: |_| false, opens_links: true };
                Prompt::run_time(tree::draw(self.workspace, &self.folder, &style))
            }
            AGENTS_MD => {
                let text = |share: &Share| Prompt::written(share.kept.clone(), instructions::LAYER.layer());
                instructions::join(
                    self.workspace,
                    self.instructions().iter().map(|share| (&*share.place.path, text(share))),
                )
            }
            SKILLS => self.skill_listing(),
            ADDITIONAL_DIRS => Prompt::default(),
            OS => Prompt::run_time(machine::system()),
            SHELL => machine::shell(self.workspace),
            _ => Prompt::marker(name, LayerKind::RUN_TIME),
        };
        value.in_part(name)
    }

    pub fn skills(&self) -> Vec<Capability> {
        self.skill_groups().into_iter().flat_map(|(_, skills)| skills).map(|skill| skill.capability).collect()
    }

    fn skill_listing(&self) -> Prompt {
        let mut groups = Vec::new();
        for (heading, skills) in self.skill_groups().into_iter().filter(|(_, skills)| !skills.is_empty()) {
            let mut group = Prompt::framing(format!("### {heading}"));
            for ListedSkill { name, path, capability } in skills {
                let lines = [("\n- ", name), ("\n  - Path: ", path), ("\n  - Description: ", capability.description)];
                let entry = lines.into_iter().flat_map(|(label, value)| [Prompt::framing(label), value]);
                group.append(Prompt::join(entry, "").in_part(format!("skill {}", capability.name)));
            }
            groups.push(group);
        }
        if groups.is_empty() { Prompt::framing("No skills found.") } else { Prompt::join(groups, "\n\n") }
    }

    /// Each scope's heading, with its skills in the order of their names.
    fn skill_groups(&self) -> Vec<(&'static str, Vec<ListedSkill>)> {
        let catalog = self.catalog();
        let winners = catalog.winners();
        let mut groups = Vec::new();
        for scope in Scope::ALL {
            let own = winners.iter().filter(|skill| catalog.roots[skill.root].scope == scope);
            groups.push((scope.heading(), own.map(|skill| self.listed(skill)).collect()));
        }
        let mut built_in = self.built_in_skills();
        built_in.retain(|skill| catalog.winner(&skill.capability.name).is_none());
        groups.push(("Built-in", built_in));
        groups
    }

    fn listed(&self, skill: &Skill) -> ListedSkill {
        let document = self.workspace.document(skill.file);
        let layer = layers::SKILL.named(skill.name.as_str());
        let name = match &SkillFile::of(&document).name {
            Some(name) => Prompt::written(name.clone(), layer.clone()),
            None => Prompt::run_time(skill.name.as_str()),
        };
        let source = Source { layer, status: Status::Effective, span: Some(skill.span(self.workspace)), value: None };
        ListedSkill {
            name,
            path: Prompt::run_time(self.catalog().printed_path(skill).display().to_string()),
            capability: Capability {
                name: skill.name.as_str().into(),
                description: description(&document, &skill.name),
                chain: vec![source],
            },
        }
    }

    fn built_in_skills(&self) -> Vec<ListedSkill> {
        let skill = |name: &str, path: Prompt, description: Prompt| ListedSkill {
            name: Prompt::built_in(name),
            path,
            capability: Capability { name: name.into(), description, chain: vec![super::values::built_in(None)] },
        };
        let Some(registry) = self.registry else {
            let marker = |what: &str| Prompt::marker(what, LayerKind::BUILT_IN);
            let unsynced = |name: &&str| skill(name, marker("built-in path"), marker("built-in description"));
            return BUILT_IN_SKILLS.iter().map(unsynced).collect();
        };
        let synced = registry.texts.skills.iter();
        synced
            .map(|texts| skill(&texts.name, Prompt::built_in(&texts.path), Prompt::built_in(&texts.description)))
            .collect()
    }
}
