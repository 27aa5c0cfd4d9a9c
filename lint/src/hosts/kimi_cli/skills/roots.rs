//! The skill folders of a project and its user.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use promptls_schemas::kimi_cli::BRAND_FOLDERS;

use crate::hosts::kimi_cli::config::{self, Config};
use crate::syntax::Node;
use crate::workspace::Place;
use crate::{Host, Workspace, paths};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Project,
    User,
    Extra,
}

impl Scope {
    pub const ALL: [Scope; 3] = [Scope::Project, Scope::User, Scope::Extra];

    /// As the prompt has it.
    pub fn heading(self) -> &'static str {
        match self {
            Scope::Project => "Project",
            Scope::User => "User",
            Scope::Extra => "Extra",
        }
    }
}

pub struct Root {
    pub folder: Place,
    pub scope: Scope,
    /// Other tools read it too.
    pub is_shared: bool,
    /// The folder that the host reads in its place.
    pub hidden_by: Option<Arc<Path>>,
}

/// The folders that exist, highest first.
pub fn find(workspace: &Workspace, project: Option<&Path>) -> Vec<Root> {
    let settings = &workspace.settings;
    let config = config::read_own(workspace);
    let keys = config.as_deref().map(|config| &Config::of(config).keys);
    let merges = keys.and_then(|keys| keys.bool("merge_all_available_skills")).unwrap_or(true);
    let skills_in =
        |base: &Path, names: &[&str]| names.iter().map(|name| paths::join(base, name).join("skills")).collect();

    let mut finder = Finder { workspace, roots: Vec::new() };
    if let Some(project) = project {
        finder.add(skills_in(project, BRAND_FOLDERS), Scope::Project, merges);
        finder.add(skills_in(project, &[".agents"]), Scope::Project, false);
    }
    if let Some(home) = &settings.user_home {
        finder.add(skills_in(home, BRAND_FOLDERS), Scope::User, merges);
        finder.add(skills_in(home, &[".config/agents", ".agents"]), Scope::User, false);
    }
    let base = project.or(settings.user_home.as_deref()).unwrap_or(&settings.working_dir);
    let written = keys.into_iter().flat_map(|keys| keys.items("extra_skill_dirs")).filter_map(Node::as_text);
    let extra = written.filter(|path| !path.is_empty()).filter_map(|path| settings.expand(base, path));
    let plugins = settings.home(Host::KimiCli).map(|home| home.join("plugins"));
    finder.add(extra.chain(plugins).collect(), Scope::Extra, true);
    finder.roots
}

struct Finder<'a> {
    workspace: &'a Workspace,
    roots: Vec<Root>,
}

impl Finder<'_> {
    /// Unless the host `reads_all` of these folders, the first that exists hides the others.
    fn add(&mut self, folders: Vec<PathBuf>, scope: Scope, reads_all: bool) {
        let mut first = None;
        for folder in folders.iter().filter_map(|folder| self.workspace.find_folder(folder)) {
            let hidden_by = if reads_all { None } else { first.clone() };
            first.get_or_insert(folder.path.clone());
            let is_shared = scope != Scope::Extra && paths::name(folder.parent()) != Host::KimiCli.folder();
            if !self.roots.iter().any(|root| root.folder.real == folder.real && root.hidden_by.is_none()) {
                self.roots.push(Root { folder, scope, is_shared, hidden_by });
            }
        }
    }
}
