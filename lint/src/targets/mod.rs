//! What the user asked about: the given paths, the files under them, and the projects they lie in.

mod lookup;
mod walk;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use promptls_schemas::SHARED_FOLDERS;
use rustc_hash::FxHashSet;

use self::walk::Walk;
use crate::config::{self, Config};
use crate::workspace::Place;
use crate::{Document, Host, Workspace, paths};

#[derive(Default)]
pub struct Targets {
    /// The given paths that exist.
    pub given: Vec<Place>,
    /// The given files, and those under the given folders that a host might read.
    pub files: Vec<Place>,
    /// Each folder that is a project, or holds a host's folder or a shared one, above or among the files.
    pub sites: Vec<Site>,
    /// Folders that could not be listed.
    pub unreadable: Vec<(Place, std::io::ErrorKind)>,
    /// Links that lead nowhere, in homes and hosts' folders.
    pub broken_links: Vec<Place>,
    /// Each `promptls.toml` above or among the files.
    pub configs: Vec<Arc<Document>>,
    requests: Vec<(Host, Place)>,
    indices: lookup::Indices,
}

/// A folder in which hosts may look for `.kiki`, `.agents` and the like.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    pub folder: PathBuf,
    /// Where hosts really look when started in `folder`: the repository's root, else `folder` itself.
    pub project: PathBuf,
    /// `folder` is `~`, which is never also a project.
    pub is_user_home: bool,
}

impl Targets {
    /// `paths` are absolute. With none, this covers the working directory's project, so that every command finds
    /// the homes that `check` finds.
    pub fn collect(workspace: &Workspace, paths: &[PathBuf]) -> Targets {
        let mut walk = Walk::default();
        let given: Vec<Place> = paths.iter().filter_map(|path| workspace.find(path)).collect();
        for place in &given {
            let holder = holder_of_agent_folder(&place.path);
            walk.sites.push(holder.map_or_else(|| project_of(workspace, place), Path::to_owned));
            if place.is_folder() {
                walk.absorb(Walk::from(workspace, place));
            } else {
                walk.files.push(place.clone());
            }
        }
        if paths.is_empty() {
            let project = working_project(workspace);
            if !holds_user_home(workspace, &project)
                && let Some(folder) = workspace.find_folder(&project)
            {
                walk = Walk::from(workspace, &folder);
            }
            walk.sites.push(project);
        }
        walk.sites.sort();
        walk.sites.dedup();

        let mut targets = Targets {
            configs: configs(workspace, &given, &walk.files),
            given,
            files: walk.files,
            sites: walk.sites.into_iter().map(|folder| Site::at(workspace, folder)).collect(),
            unreadable: walk.unreadable,
            broken_links: walk.broken_links,
            requests: Vec::new(),
            indices: lookup::Indices::default(),
        };
        targets.requests = targets.find_requests(workspace);
        targets
    }

    /// The files that are `host`'s because the user says so: beside `--host`, or in `promptls.toml`.
    pub fn requested(&self, host: Host) -> impl Iterator<Item = &Place> {
        self.requests.iter().filter(move |(owner, _)| *owner == host).map(|(_, place)| place)
    }

    fn find_requests(&self, workspace: &Workspace) -> Vec<(Host, Place)> {
        let mut requests = Vec::new();
        for &host in &workspace.settings.requesting_hosts {
            requests.extend(self.given_files().map(|file| (host, file)));
        }
        for config in self.configs.iter().map(|document| Config::of(document)).filter(|config| config.has_requests()) {
            requests
                .extend(self.files.iter().flat_map(|file| config.requests(&file.real).map(move |host| (host, file))));
        }
        let hosts_files = requests.into_iter().filter(|(_, file)| file.name() != config::FILE_NAME);
        hosts_files.map(|(host, file)| (host, file.clone())).collect()
    }

    /// Whether every target was named one by one.
    pub fn are_only_files(&self) -> bool {
        !self.given.is_empty() && !self.given.iter().any(Place::is_folder)
    }

    /// The files that were named one by one.
    pub fn given_files(&self) -> impl Iterator<Item = &Place> {
        self.given.iter().filter(|place| !place.is_folder())
    }
}

/// Each `promptls.toml` above the given paths or among the files.
fn configs(workspace: &Workspace, given: &[Place], files: &[Place]) -> Vec<Arc<Document>> {
    let folders: FxHashSet<&Path> = given.iter().map(Place::nearest_folder).collect();
    let above = folders.into_iter().filter_map(|folder| config::nearest(workspace, folder));
    let among = files.iter().filter(|file| file.has_name(config::FILE_NAME)).map(|file| workspace.read(file));
    let mut configs: Vec<_> = above.chain(among).collect();
    configs.sort_by_key(|document| document.id);
    configs.dedup_by_key(|document| document.id);
    configs
}

impl Site {
    pub fn at(workspace: &Workspace, folder: PathBuf) -> Site {
        let project = project_root(workspace, &folder).unwrap_or_else(|| folder.clone());
        Site { is_user_home: is_user_home(workspace, &folder), folder, project }
    }
}

/// The repository around `folder`, unless that is `~` or above it, as with dotfiles kept in git.
pub fn project_root(workspace: &Workspace, folder: &Path) -> Option<PathBuf> {
    workspace.repository(folder).filter(|root| !holds_user_home(workspace, root))
}

/// The project that a path lies in: its repository, else the folder that holds its host's folder, else its own folder.
pub fn project_of(workspace: &Workspace, place: &Place) -> PathBuf {
    let folder = holder_of_agent_folder(&place.path).unwrap_or(place.nearest_folder());
    project_root(workspace, folder).unwrap_or_else(|| folder.to_owned())
}

/// The project that a command is about when it is given no path.
pub fn working_project(workspace: &Workspace) -> PathBuf {
    let folder = &workspace.settings.working_dir;
    if let Some(root) = project_root(workspace, folder) {
        return root;
    }
    let holds_agents = |above: &&Path| agent_folders().any(|name| workspace.find(&above.join(name)).is_some());
    let holder = folder.ancestors().find(holds_agents).filter(|holder| !holds_user_home(workspace, holder));
    holder.unwrap_or(folder).to_owned()
}

fn holder_of_agent_folder(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| is_agent_folder(paths::name(folder)))?.parent()
}

fn holds_user_home(workspace: &Workspace, folder: &Path) -> bool {
    workspace.settings.user_home.as_ref().is_some_and(|home| home.starts_with(folder))
}

fn is_user_home(workspace: &Workspace, folder: &Path) -> bool {
    workspace.settings.user_home.as_ref().is_some_and(|home| workspace.real_path(home) == workspace.real_path(folder))
}

fn agent_folders() -> impl Iterator<Item = &'static str> {
    Host::ALL.into_iter().map(Host::folder).chain(SHARED_FOLDERS.iter().copied())
}

/// Whether `name` is a host's folder or a shared one.
pub fn is_agent_folder(name: &str) -> bool {
    name.starts_with('.') && agent_folders().any(|known| known == name)
}
