//! The skill files that concern the targets, and the role of each.

mod catalog;
mod file;
pub mod flow;
mod roots;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

pub use self::catalog::{Catalog, Fate, Skill};
pub use self::file::{SkillFile, description, is_falsy};
pub use self::roots::{Root, Scope};
use crate::hosts::is_in_use;
use crate::targets::{Site, Targets};
use crate::workspace::Place;
use crate::{FileId, Host, Workspace};

#[derive(Default)]
pub struct Skills {
    /// One for each project that has a root to judge.
    catalogs: Vec<Catalog>,
    roles: BTreeMap<FileId, Role>,
    /// For each `.kimi/skills` below a project's root: its first skill, and that root.
    pub below_project: BTreeMap<FileId, PathBuf>,
    /// Every skill in those folders.
    unreached: FxHashSet<FileId>,
}

#[derive(Clone, Copy)]
pub enum Role {
    /// It lies where the host looks.
    Listed {
        catalog: usize,
        skill: usize,
    },
    Misplaced(Misplacement),
    /// The user says that it is a skill.
    Requested,
}

#[derive(Clone, Copy, Debug)]
pub enum Misplacement {
    DirectlyInRoot,
    WrongCase,
    TooDeep,
}

impl Skills {
    pub fn load(workspace: &Workspace, targets: &Targets, requested: &[Place]) -> Skills {
        let mut skills = Skills::default();
        let home = workspace.settings.user_home.clone().map(|home| Site::at(workspace, home));
        let is_used_in_home = home.is_some_and(|home| is_in_use(workspace, Host::KimiCli, &home));
        // A skill may be linked into a root from anywhere.
        let asks_for_all = targets.given.is_empty() || targets.given_files().any(|file| file.name() == "SKILL.md");
        let mut judged = FxHashSet::default();
        for site in &targets.sites {
            let roots = roots::find(workspace, if site.is_user_home { None } else { Some(&site.folder) });
            let mut fresh = Vec::new();
            for (index, root) in roots.iter().enumerate() {
                let is_used = match root.scope {
                    Scope::Project => is_in_use(workspace, Host::KimiCli, site),
                    Scope::User | Scope::Extra => is_used_in_home,
                };
                if root.is_shared && !is_used {
                    continue;
                }
                let files = targets_under(targets, &root.folder);
                if (asks_for_all || !files.is_empty()) && judged.insert(root.folder.real.clone()) {
                    fresh.push((index, files));
                }
            }
            if fresh.is_empty() {
                continue;
            }
            skills.catalogs.push(Catalog::of(workspace, roots));
            // A folder that is checked by name is taken for a project of its own, such as a sample or a starter kit.
            let is_named = targets.given.iter().any(|given| *given.path == *site.folder);
            let project_above = if site.folder == site.project || is_named { None } else { Some(&*site.project) };
            for (root, files) in fresh {
                skills.add_root(workspace, root, &files, project_above);
            }
        }
        for file in requested {
            skills.roles.entry(workspace.read(file).id).or_insert(Role::Requested);
        }
        skills
    }

    /// Gives roles in one root of the last catalog. `files` are the targets in that root.
    fn add_root(&mut self, workspace: &Workspace, index: usize, files: &[&Place], project_above: Option<&Path>) {
        let catalog_index = self.catalogs.len() - 1;
        let catalog = &self.catalogs[catalog_index];
        let root = &catalog.roots[index];
        let own = catalog.skills.iter().enumerate().filter(|(_, skill)| skill.root == index);
        for (position, skill) in own.clone() {
            self.roles.entry(skill.file).or_insert(Role::Listed { catalog: catalog_index, skill: position });
        }
        for file in files {
            if let Some(misplacement) = misplacement(workspace, root, file) {
                self.roles.entry(workspace.read(file).id).or_insert(Role::Misplaced(misplacement));
            }
        }
        if let Some(project) = project_above
            && root.scope == Scope::Project
            && !root.is_shared
        {
            self.unreached.extend(own.clone().map(|(_, skill)| skill.file));
            let asked: FxHashSet<&Path> = files.iter().map(|file| &*file.path).collect();
            if let Some(first) = own.map(|(_, skill)| skill).find(|skill| asked.contains(&*skill.place.path)) {
                self.below_project.insert(first.file, project.to_owned());
            }
        }
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.roles.keys().copied()
    }

    pub fn role(&self, file: FileId) -> Option<Role> {
        self.roles.get(&file).copied()
    }

    pub fn listed(&self, file: FileId) -> Option<(&Catalog, &Skill)> {
        let Role::Listed { catalog, skill } = self.role(file)? else { return None };
        Some((&self.catalogs[catalog], &self.catalogs[catalog].skills[skill]))
    }

    pub fn is_below_project(&self, file: FileId) -> bool {
        self.unreached.contains(&file)
    }

    /// Whether any project has another skill of the same name.
    pub fn is_contested(&self, skill: &Skill) -> bool {
        self.catalogs.iter().any(|catalog| catalog.rivals(&skill.name).any(|rival| rival.file != skill.file))
    }
}

fn targets_under<'a>(targets: &'a Targets, root: &Place) -> Vec<&'a Place> {
    let as_reached: Vec<&Place> = targets.files_under(&root.path).collect();
    if as_reached.is_empty() { targets.files_under(&root.real).collect() } else { as_reached }
}

/// For a `SKILL.md` under a root, unless it is where the host looks or is part of another skill.
fn misplacement(workspace: &Workspace, root: &Root, file: &Place) -> Option<Misplacement> {
    if !file.name().eq_ignore_ascii_case("SKILL.md") || root.hidden_by.is_some() {
        return None;
    }
    let below =
        file.path.strip_prefix(&root.folder.path).or_else(|_| file.path.strip_prefix(&root.folder.real)).ok()?;
    let depth = below.components().count();
    if depth == 1 {
        return Some(Misplacement::DirectlyInRoot);
    }
    let is_in_skill = workspace.find(&root.folder.path.join(below.iter().next()?).join("SKILL.md")).is_some();
    let is_tucked_away = below.iter().any(|folder| folder.as_encoded_bytes().starts_with(b"."));
    if is_in_skill || is_tucked_away {
        return None;
    }
    Some(if depth == 2 { Misplacement::WrongCase } else { Misplacement::TooDeep })
}
