//! What the user asked about: the given paths, the files under them, and the projects they lie in.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use promptls_schemas::SHARED_FOLDERS;
use rustc_hash::FxHashSet;

use crate::config::{self, Config};
use crate::workspace::{Place, parallel_map};
use crate::{Document, Host, Workspace, paths};

/// Other files are ours only by reference.
const EXTENSIONS: &[&str] = &["md", "toml", "yaml", "yml"];
const NEVER_ENTERED: &[&str] = &[".git", ".hg", ".jj", ".svn", ".cache", ".venv", "node_modules", "__pycache__"];
/// What hosts write in their homes, which can be huge.
const HOME_DATA: &[&str] = &["cache", "credentials", "history", "logs", "sessions", "store", "user-history"];

#[derive(Default)]
pub struct Targets {
    /// The given paths that exist.
    pub given: Vec<Place>,
    /// The given files, and the TOML, YAML and Markdown files under the given folders.
    pub files: Vec<Place>,
    /// Each folder that is a project, or holds a host's folder or a shared one, above or among the files.
    pub sites: Vec<Site>,
    /// Folders that could not be listed.
    pub unreadable: Vec<(Place, std::io::ErrorKind)>,
    /// Each `promptls.toml` above or among the files.
    pub configs: Vec<Arc<Document>>,
    requests: Vec<(Host, Place)>,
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
    /// `paths` are absolute. With none, the only site is the working directory's project.
    pub fn collect(workspace: &Workspace, paths: &[PathBuf]) -> Targets {
        let mut walk = Walk::default();
        let given: Vec<Place> = paths.iter().filter_map(|path| workspace.find(path)).collect();
        for place in &given {
            let holders = place.path.ancestors().filter(|folder| is_agent_folder(paths::name(folder)));
            let holder = holders.filter_map(Path::parent).next();
            let folder = if place.is_folder() { &place.path } else { place.parent() };
            let repository = project_root(workspace, holder.unwrap_or(folder));
            walk.sites.extend(holder.map(Path::to_owned).or(repository).or(Some(folder.to_owned())));
            match place.is_folder() {
                true => walk.absorb(Walk::folder(workspace, place, &Route::to(workspace, place, holder.is_some()))),
                false => walk.files.push(place.clone()),
            }
        }
        if paths.is_empty() {
            let folder = &workspace.settings.working_dir;
            let holds_agents = |above: &&Path| agent_folders().any(|name| workspace.find(&above.join(name)).is_some());
            let holder = || folder.ancestors().find(holds_agents).unwrap_or(folder).to_owned();
            walk.sites.push(project_root(workspace, folder).unwrap_or_else(holder));
        }
        let mut sites: Vec<Site> = walk.sites.into_iter().map(|folder| Site::at(workspace, folder)).collect();
        sites.sort();
        sites.dedup();

        let folders = given.iter().map(|place| if place.is_folder() { &place.path } else { place.parent() });
        let above = folders.filter_map(|folder| config::nearest(workspace, folder));
        let among =
            walk.files.iter().filter(|file| file.path.as_os_str().as_encoded_bytes().ends_with(b"promptls.toml"));
        let among = among.filter(|file| file.name() == config::FILE_NAME).map(|file| workspace.read(file));
        let mut configs: Vec<_> = above.chain(among).collect();
        configs.sort_by_key(|document| document.id);
        configs.dedup_by_key(|document| document.id);
        let mut targets =
            Targets { given, files: walk.files, sites, unreadable: walk.unreadable, configs, requests: Vec::new() };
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

    /// The files that were named one by one.
    pub fn given_files(&self) -> impl Iterator<Item = &Place> {
        self.given.iter().filter(|place| !place.is_folder())
    }
}

impl Site {
    pub fn at(workspace: &Workspace, folder: PathBuf) -> Site {
        let project = project_root(workspace, &folder).unwrap_or_else(|| folder.clone());
        Site { is_user_home: is_user_home(workspace, &folder), folder, project }
    }
}

/// The repository around `folder`, unless that is `~` or above it, as with dotfiles kept in git.
fn project_root(workspace: &Workspace, folder: &Path) -> Option<PathBuf> {
    let holds_home = |root: &PathBuf| workspace.settings.user_home.as_ref().is_some_and(|home| home.starts_with(root));
    workspace.repository(folder).filter(|root| !holds_home(root))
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

/// What a folder inherits from those above it.
#[derive(Clone, Default)]
struct Route {
    ignores: Vec<Arc<Gitignore>>,
    /// Hosts follow links inside their own folders. Elsewhere a link may lead to anything, of any size.
    follows_links: bool,
    /// Where the links that led here point.
    entered: Vec<Arc<Path>>,
}

impl Route {
    fn to(workspace: &Workspace, start: &Place, in_agent_folder: bool) -> Route {
        let mut route = Route { follows_links: in_agent_folder, ..Route::default() };
        if let Some(root) = workspace.repository(&start.path) {
            let above: Vec<_> = start.path.ancestors().skip(1).take_while(|above| above.starts_with(&root)).collect();
            above.into_iter().rev().for_each(|folder| route.read_ignores(workspace, folder));
        }
        // A folder that was asked for by name is wanted, whatever the rules above it say.
        route.ignores.retain(|rules| !rules.matched_path_or_any_parents(&start.path, true).is_ignore());
        route
    }

    fn read_ignores(&mut self, workspace: &Workspace, folder: &Path) {
        let Some(file) = workspace.read_path(&folder.join(".gitignore")) else { return };
        let mut rules = GitignoreBuilder::new(folder);
        // Git passes over a pattern that it cannot read, too.
        file.text[file.bom_len()..].lines().for_each(|line| drop(rules.add_line(None, line)));
        self.ignores.extend(rules.build().map(Arc::new));
    }

    fn ignores(&self, place: &Place) -> bool {
        let mut verdicts = self.ignores.iter().rev().map(|rules| rules.matched(&place.path, place.is_folder()));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

#[derive(Default)]
struct Walk {
    files: Vec<Place>,
    sites: Vec<PathBuf>,
    unreadable: Vec<(Place, std::io::ErrorKind)>,
}

impl Walk {
    fn folder(workspace: &Workspace, folder: &Place, route: &Route) -> Walk {
        const LINKS_IN_A_ROW: usize = 3;
        let mut walk = Walk::default();
        let entries = match workspace.list(folder) {
            Ok(entries) => entries,
            Err(error) => return Walk { unreadable: vec![(folder.clone(), error)], ..walk },
        };
        let holds = |name: &str| entries.iter().any(|entry| entry.name() == name);
        let is_home = Host::ALL.iter().any(|host| host.folder() == folder.name())
            || workspace.settings.homes.iter().any(|(_, home)| *home == *folder.path);
        let mut route = route.clone();
        route.follows_links |= is_home || is_agent_folder(folder.name()) || holds("config.toml");
        route.entered.extend(folder.is_link.then(|| folder.real.clone()));
        walk.sites.extend(holds(".git").then(|| folder.path.to_path_buf()));
        if holds(".gitignore") {
            route.read_ignores(workspace, &folder.path);
        }

        let mut folders = Vec::new();
        let mut linked = FxHashSet::default();
        for entry in entries.iter() {
            let name = entry.name();
            if !entry.is_folder() {
                if EXTENSIONS.iter().any(|extension| paths::has_extension(name, extension)) && !route.ignores(entry) {
                    walk.files.push(entry.clone());
                }
                continue;
            }
            let is_cycle = folder.real.starts_with(&entry.real) || route.entered.contains(&entry.real);
            let may_follow = || (route.follows_links || is_agent_folder(name)) && route.entered.len() < LINKS_IN_A_ROW;
            let is_reachable = !entry.is_link || (may_follow() && !is_cycle && linked.insert(&entry.real));
            let is_data = NEVER_ENTERED.contains(&name) || (is_home && HOME_DATA.contains(&name));
            if is_reachable && !is_data && !route.ignores(entry) {
                walk.sites.extend(is_agent_folder(name).then(|| folder.path.to_path_buf()));
                folders.push(entry);
            }
        }
        for below in parallel_map(&folders, |below| Walk::folder(workspace, below, &route)) {
            walk.absorb(below);
        }
        walk
    }

    fn absorb(&mut self, other: Walk) {
        self.files.extend(other.files);
        self.sites.extend(other.sites);
        self.unreadable.extend(other.unreadable);
    }
}
