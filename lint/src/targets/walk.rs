//! The walk under a given folder.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use promptls_schemas::{HOME_DATA, HOME_FILES, HOME_FOLDERS, MANIFESTS};
use rustc_hash::FxHashSet;

use super::{holder_of_agent_folder, is_agent_folder};
use crate::workspace::{Kind, Place, parallel_map};
use crate::{Host, Workspace, paths};

/// Other files are ours only by reference.
const EXTENSIONS: &[&str] = &["md", "toml", "yaml", "yml"];
const NEVER_ENTERED: &[&str] = &[".git", ".hg", ".jj", ".svn", ".cache", ".venv", "node_modules", "__pycache__"];
const LINKS_IN_A_ROW: usize = 3;

#[derive(Default)]
pub struct Walk {
    pub files: Vec<Place>,
    pub sites: Vec<PathBuf>,
    pub unreadable: Vec<(Place, ErrorKind)>,
    pub broken_links: Vec<Place>,
}

/// What a folder inherits from those above it.
#[derive(Clone, Default)]
struct Route {
    ignores: Vec<Arc<Gitignore>>,
    /// Hosts follow links inside their own folders. Elsewhere a link may lead to anything, of any size.
    follows_links: bool,
    /// A host loads from here, and knows nothing of git.
    is_loaded_from: bool,
    /// Where the links that led here point.
    entered: Vec<Arc<Path>>,
}

/// What a folder is to the hosts.
struct Role {
    is_project_root: bool,
    /// It is a host's folder or a named home.
    is_home: bool,
    /// It is one of those, a shared folder, or it holds what a home holds.
    may_be_home: bool,
}

impl Walk {
    pub fn from(workspace: &Workspace, start: &Place) -> Walk {
        let mut route = Route { follows_links: holder_of_agent_folder(&start.path).is_some(), ..Route::default() };
        route.is_loaded_from =
            route.follows_links && start.path.ancestors().any(|above| HOME_FOLDERS.contains(&paths::name(above)));
        if let Some(root) = workspace.repository(&start.path) {
            let above: Vec<_> = start.path.ancestors().skip(1).take_while(|above| above.starts_with(&root)).collect();
            for folder in above.into_iter().rev() {
                route.read_ignores(workspace, folder);
            }
        }
        // A folder that was asked for by name is wanted, whatever the rules above it say.
        route.ignores.retain(|rules| !rules.matched_path_or_any_parents(&start.path, true).is_ignore());
        Walk::folder(workspace, start, route, true)
    }

    pub fn absorb(&mut self, other: Walk) {
        self.files.extend(other.files);
        self.sites.extend(other.sites);
        self.unreadable.extend(other.unreadable);
        self.broken_links.extend(other.broken_links);
    }

    fn folder(workspace: &Workspace, folder: &Place, mut route: Route, is_start: bool) -> Walk {
        let mut walk = Walk::default();
        let entries = match workspace.list(folder) {
            Ok(entries) => entries,
            Err(error) => return Walk { unreadable: vec![(folder.clone(), error)], ..walk },
        };
        let holds = |name: &str| entries.iter().any(|entry| entry.has_name(name));
        let is_repository = holds(".git");
        let role = Role::of(workspace, folder, is_start || is_repository, holds);
        route.follows_links |= role.may_be_home || holds("config.toml");
        if folder.is_link {
            route.entered.push(folder.real.clone());
        }
        if is_repository {
            walk.sites.push(folder.path.to_path_buf());
        }
        if holds(".gitignore") {
            route.read_ignores(workspace, &folder.path);
        }

        let mut folders = Vec::new();
        let mut linked = FxHashSet::default();
        for entry in entries.iter() {
            let name = entry.path.file_name().unwrap_or_default().to_string_lossy();
            let is_sought = || role.is_sought(&name);
            if entry.kind == Kind::BrokenLink {
                if is_sought() || route.is_loaded_from {
                    walk.broken_links.push(entry.clone());
                }
                continue;
            }
            let is_wanted = || route.is_loaded_from || is_sought() || !route.ignores(entry);
            if !entry.is_folder() {
                if may_be_ours(&name) && is_wanted() {
                    walk.files.push(entry.clone());
                }
                continue;
            }
            let is_data = NEVER_ENTERED.contains(&&*name) || (role.is_home && HOME_DATA.contains(&&*name));
            let is_reachable = !entry.is_link || (route.may_follow(folder, entry) && linked.insert(&entry.real));
            if is_reachable && !is_data && is_wanted() {
                if is_agent_folder(&name) {
                    walk.sites.push(folder.path.to_path_buf());
                }
                folders.push(entry);
            }
        }
        let walk_below = |below: &&Place| {
            let is_loaded_from = route.is_loaded_from || (role.may_be_home && HOME_FOLDERS.contains(&below.name()));
            Walk::folder(workspace, below, Route { is_loaded_from, ..route.clone() }, false)
        };
        for below in parallel_map(&folders, walk_below) {
            walk.absorb(below);
        }
        walk
    }
}

fn may_be_ours(name: &str) -> bool {
    EXTENSIONS.iter().any(|extension| paths::has_extension(name, extension)) || MANIFESTS.contains(&name)
}

impl Role {
    fn of(workspace: &Workspace, folder: &Place, is_project_root: bool, holds: impl Fn(&str) -> bool) -> Role {
        let name = folder.name();
        let is_home = Host::ALL.iter().any(|host| host.folder() == name)
            || workspace.settings.homes.iter().any(|(_, home)| *home == *folder.path);
        let looks_like_home = || holds("SYSTEM.md") || (holds("config.toml") && (is_project_root || holds("agents")));
        Role { is_project_root, is_home, may_be_home: is_home || is_agent_folder(name) || looks_like_home() }
    }

    /// Whether a host looks for this name here, so that it counts even if git ignores it.
    fn is_sought(&self, name: &str) -> bool {
        let is_in_home = self.may_be_home && (HOME_FILES.contains(&name) || HOME_FOLDERS.contains(&name));
        is_in_home || (self.is_project_root && (is_agent_folder(name) || name == "AGENTS.md"))
    }
}

impl Route {
    fn read_ignores(&mut self, workspace: &Workspace, folder: &Path) {
        let Some(file) = workspace.read_path(&folder.join(".gitignore")) else { return };
        let mut rules = GitignoreBuilder::new(folder);
        for line in file.text[file.bom_len()..].lines() {
            // Git passes over a pattern that it cannot read, too.
            let _ = rules.add_line(None, line);
        }
        self.ignores.extend(rules.build().map(Arc::new));
    }

    fn ignores(&self, place: &Place) -> bool {
        let mut verdicts = self.ignores.iter().rev().map(|rules| rules.matched(&place.path, place.is_folder()));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }

    fn may_follow(&self, folder: &Place, link: &Place) -> bool {
        let is_cycle = folder.real.starts_with(&link.real) || self.entered.contains(&link.real);
        (self.follows_links || is_agent_folder(link.name())) && !is_cycle && self.entered.len() < LINKS_IN_A_ROW
    }
}
