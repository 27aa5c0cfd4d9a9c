//! The skill folders of a project and its user, the skills in them, and which wins each name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use promptls_schemas::kimi_cli::{BRAND_FOLDERS, BUILT_IN_SKILLS};
use rustc_hash::{FxHashMap, FxHashSet};

use super::file::SkillFile;
use crate::explain::marked_placeholder;
use crate::hosts::kimi_cli::config;
use crate::syntax::Node;
use crate::workspace::{Place, parallel_map};
use crate::{Document, Host, Workspace, paths};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Project,
    User,
    Extra,
}

impl Scope {
    pub fn title(self) -> &'static str {
        match self {
            Scope::Project => "Project",
            Scope::User => "User",
            Scope::Extra => "Extra",
        }
    }
}

#[derive(Clone)]
pub struct Root {
    pub folder: Place,
    pub scope: Scope,
    /// Other tools read it too.
    pub is_shared: bool,
    /// The folder that the host reads in its place.
    pub hidden_by: Option<Arc<Path>>,
}

/// The folders that exist, highest first.
pub fn roots(workspace: &Workspace, project: Option<&Path>) -> Vec<Root> {
    let settings = &workspace.settings;
    let keys = config::read(workspace).map(|config| config::keys(&config));
    let merges = keys.as_ref().and_then(|keys| keys.bool("merge_all_available_skills")).unwrap_or(true);
    let mut roots: Vec<Root> = Vec::new();
    let mut add = |folders: &mut dyn Iterator<Item = PathBuf>, scope, reads_all: bool| {
        let mut first = None;
        for folder in folders.filter_map(|folder| workspace.find_folder(&folder)) {
            let hidden_by = first.clone().filter(|_| !reads_all);
            first.get_or_insert(folder.path.clone());
            let is_shared = scope != Scope::Extra && paths::name(folder.parent()) != Host::KimiCli.folder();
            if !roots.iter().any(|root| root.folder.real == folder.real && root.hidden_by.is_none()) {
                roots.push(Root { folder, scope, is_shared, hidden_by });
            }
        }
    };
    let generic: [&[&str]; 2] = [&[".agents"], &[".config/agents", ".agents"]];
    for ((base, scope), generic) in
        [(project, Scope::Project), (settings.user_home.as_deref(), Scope::User)].into_iter().zip(generic)
    {
        let Some(base) = base else { continue };
        let skills = |name: &&str| paths::join(base, name).join("skills");
        add(&mut BRAND_FOLDERS.iter().map(skills), scope, merges);
        add(&mut generic.iter().map(skills), scope, false);
    }
    let extra = keys.iter().flat_map(|keys| keys.items("extra_skill_dirs")).filter_map(Node::as_text);
    let base = project.or(settings.user_home.as_deref()).unwrap_or(&settings.working_dir);
    let extra = extra.filter(|written| !written.is_empty()).filter_map(|written| settings.expand(base, written));
    add(&mut extra.chain(settings.home(Host::KimiCli).map(|home| home.join("plugins"))), Scope::Extra, true);
    roots
}

pub struct Skill {
    pub place: Place,
    pub document: Arc<Document>,
    pub root: usize,
    pub is_flat: bool,
    pub name: String,
}

pub struct Catalog {
    pub roots: Vec<Root>,
    /// Highest first, those that the host skips too.
    pub skills: Vec<Skill>,
    /// The skills that load, by their name in lower case, the winner first.
    by_name: FxHashMap<String, Vec<usize>>,
}

impl Catalog {
    pub fn load(workspace: &Workspace, project: Option<&Path>) -> Catalog {
        Catalog::of(workspace, roots(workspace, project))
    }

    pub fn of(workspace: &Workspace, roots: Vec<Root>) -> Catalog {
        let mut skills = Vec::new();
        for (index, root) in roots.iter().enumerate() {
            let found = parallel_map(&workspace.entries(&root.folder), |entry| Skill::at(workspace, entry, index));
            let (flat, in_folders): (Vec<_>, Vec<_>) = found.into_iter().flatten().partition(|skill| skill.is_flat);
            skills.extend(in_folders.into_iter().chain(flat));
        }
        let mut by_name: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (index, skill) in skills.iter().enumerate() {
            if SkillFile::of(&skill.document).is_loaded && roots[skill.root].hidden_by.is_none() {
                by_name.entry(skill.name.to_lowercase()).or_default().push(index);
            }
        }
        Catalog { roots, skills, by_name }
    }

    /// The winner first.
    pub fn named(&self, name: &str) -> impl DoubleEndedIterator<Item = &Skill> + use<'_> {
        self.by_name.get(&name.to_lowercase()).into_iter().flatten().map(|&index| &self.skills[index])
    }

    /// The value of `KIMI_SKILLS`.
    pub fn listing(&self) -> String {
        let line = |name: &str, path: &str, description: &str| {
            format!("\n- {name}\n  - Path: {path}\n  - Description: {description}")
        };
        let mut winners: Vec<&Skill> = self.by_name.values().map(|all| &self.skills[all[0]]).collect();
        winners.sort_by_key(|skill| &skill.name);
        let own = |scope: Scope| {
            let entry = |skill: &&Skill| {
                let root = &self.roots[skill.root].folder;
                let path = root.real.join(skill.place.path.strip_prefix(&root.path).expect("a skill lies in its root"));
                line(&skill.name, &path.display().to_string(), &SkillFile::of(&skill.document).description)
            };
            (
                scope.title(),
                winners.iter().filter(|skill| self.roots[skill.root].scope == scope).map(entry).collect::<String>(),
            )
        };
        let taken: FxHashSet<&str> = self.by_name.keys().map(String::as_str).collect();
        let built_in = BUILT_IN_SKILLS.iter().filter(|name| !taken.contains(*name));
        let built_in = built_in
            .map(|name| line(name, &marked_placeholder("built-in path"), &marked_placeholder("built-in description")));
        let groups =
            [Scope::Project, Scope::User, Scope::Extra].map(own).into_iter().chain([("Built-in", built_in.collect())]);
        let groups = groups.filter(|(_, lines)| !lines.is_empty()).map(|(title, lines)| format!("### {title}{lines}"));
        groups.collect::<Vec<_>>().join("\n\n")
    }
}

impl Skill {
    /// The skill that an entry of a root makes.
    fn at(workspace: &Workspace, entry: &Place, root: usize) -> Option<Skill> {
        let (name, is_flat) = (entry.name(), !entry.is_folder());
        let (place, default_name) = match is_flat {
            false => (workspace.find(&entry.path.join("SKILL.md")).filter(Place::is_file)?, name),
            true if paths::has_extension(name, "md") && !name.eq_ignore_ascii_case("SKILL.md") => {
                (entry.clone(), &name[..name.len() - 3])
            }
            true => return None,
        };
        let document = workspace.read(&place);
        let name = SkillFile::of(&document).name.as_deref().unwrap_or(default_name).to_owned();
        Some(Skill { place, document, root, is_flat, name })
    }

    /// Its name, or where it has none the first line.
    pub fn span(&self) -> crate::Span {
        SkillFile::of(&self.document).name.as_ref().map_or(self.document.first_line(), |name| name.span)
    }
}
