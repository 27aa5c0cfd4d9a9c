//! Where a host looks: its homes, the projects joined to them, and the roots of agents and skills in each.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::scope::{Scope, Standing};
use crate::hosts::is_in_use;
use crate::syntax::Text;
use crate::targets::{Site, Targets};
use crate::workspace::Place;
use crate::{FileId, Host, Workspace};

/// The folder beside a host's own that other tools read too.
pub const SHARED_FOLDER: &str = ".agents";

/// One home, and the projects that are judged with it.
#[derive(Clone, Debug)]
pub struct Layout {
    pub host: Host,
    /// `None` stands for the user's home where it does not exist, as in CI.
    pub home: Option<PathBuf>,
    /// This is the home that the host would use here.
    pub is_primary: bool,
    /// The home's own agents and skills are judged with it, rather than as a project's.
    pub owns_files: bool,
    /// The home that the host reads instead, if this one is really a project's folder.
    pub passed_over_for: Option<PathBuf>,
    /// The folder that plays `~`, whose `.agents` is in the user's scope.
    pub user_site: Option<Site>,
    pub projects: Vec<Site>,
}

/// A folder of agents or of skills.
#[derive(Clone, Debug)]
pub struct Root {
    /// For a plugin that is one skill and no more, this is its SKILL.md.
    pub folder: Place,
    pub standing: Standing,
    /// The config file or manifest that lists it.
    pub named_by: Option<FileId>,
}

/// A folder that is a home by its content.
pub struct FoundHome {
    pub folder: PathBuf,
    /// Its agents depend on its configuration, so they are judged with it even if it is also a project's folder.
    pub is_self_contained: bool,
}

impl Layout {
    /// The user's home first, with every project; then each other home.
    pub fn discover(workspace: &Workspace, host: Host, targets: &Targets, found: Vec<FoundHome>) -> Vec<Layout> {
        let mut primary = Layout::primary(workspace, host);
        let real = |folder: &Path| workspace.find_folder(folder).map(|place| place.real);

        // A named home is certain. So is `~/.kiki` among the targets, even if a variable has moved the home.
        let mut certain: Vec<PathBuf> = workspace.settings.named_homes(host).map(Path::to_owned).collect();
        for site in targets.sites.iter().filter(|site| site.is_user_home) {
            certain.push(site.folder.join(host.folder()));
        }
        let certain = certain.into_iter().map(|folder| FoundHome { folder, is_self_contained: true });

        let mut seen: FxHashSet<Arc<Path>> = primary.home.as_deref().and_then(real).into_iter().collect();
        let mut owners = seen.clone();
        let mut others = Vec::new();
        for home in certain.chain(found) {
            let Some(real) = real(&home.folder) else { continue };
            if !seen.insert(real.clone()) {
                continue;
            }
            let other = primary.beside(workspace, targets, home);
            if other.owns_files {
                owners.insert(real);
            }
            others.push(other);
        }

        for site in targets.sites.iter().filter(|site| !site.is_user_home) {
            let holds_a_home = real(&site.folder.join(host.folder())).is_some_and(|folder| owners.contains(&folder));
            if !holds_a_home {
                primary.projects.push(site.clone());
            }
        }
        others.insert(0, primary);
        others
    }

    fn primary(workspace: &Workspace, host: Host) -> Layout {
        let settings = &workspace.settings;
        let as_site = |folder: PathBuf| Site { project: folder.clone(), folder, is_user_home: true };
        Layout {
            host,
            home: settings.home(host).filter(|home| workspace.find_folder(home).is_some()),
            is_primary: true,
            owns_files: true,
            passed_over_for: None,
            user_site: settings.user_home.clone().map(as_site),
            projects: Vec::new(),
        }
    }

    /// The layout of another home than this, the primary one.
    fn beside(&self, workspace: &Workspace, targets: &Targets, home: FoundHome) -> Layout {
        let holds_it = |site: &&Site| !site.is_user_home && home.folder == site.folder.join(self.host.folder());
        let site = targets.sites.iter().find(holds_it);
        let is_named = workspace.settings.named_homes(self.host).any(|named| named == home.folder);
        let is_project_folder = !is_named && site.is_some_and(|site| site.folder == site.project);
        let passed_over_for = if is_project_folder { self.home.clone() } else { None };
        let owns_files = home.is_self_contained || passed_over_for.is_none();
        Layout {
            host: self.host,
            home: Some(home.folder),
            is_primary: false,
            owns_files,
            passed_over_for,
            user_site: if owns_files { site.cloned() } else { None },
            projects: Vec::new(),
        }
    }

    /// The existing roots called `name`, in the order in which a scope's files claim names.
    pub fn roots(&self, workspace: &Workspace, name: &str, extra: &[Text]) -> Vec<Root> {
        let mut roots = Roots { workspace, found: Vec::new() };
        if self.owns_files {
            let user = Standing::everywhere(Scope::User);
            if let Some(home) = &self.home {
                roots.add(&home.join(name), user, None);
            }
            if let Some(site) = &self.user_site {
                roots.add_shared(self.host, site, name, user);
            }
        }
        let in_project = |scope, index| Standing { scope, project: Some(index), is_judged: true };
        for (index, site) in self.projects.iter().enumerate() {
            roots.add(&site.folder.join(self.host.folder()).join(name), in_project(Scope::Project, index), None);
            roots.add_shared(self.host, site, name, in_project(Scope::Project, index));
        }
        for written in extra {
            if !depends_on_project(written) {
                roots.add_extra(Path::new(""), written, Standing::everywhere(Scope::Extra));
                continue;
            }
            for (index, site) in self.projects.iter().enumerate() {
                roots.add_extra(&site.project, written, in_project(Scope::Extra, index));
            }
        }
        roots.found
    }

    /// The home, if its files are judged here, and the host's folder in each project. They may not exist.
    pub fn own_folders(&self) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        if self.owns_files {
            folders.extend(self.home.clone());
        }
        folders.extend(self.projects.iter().map(|site| site.folder.join(self.host.folder())));
        folders
    }

    /// The project to answer in when no file says which.
    pub fn working_project(&self, workspace: &Workspace) -> Option<usize> {
        if self.projects.is_empty() {
            return None;
        }
        let holds_working_dir = |site: &Site| workspace.settings.working_dir.starts_with(&site.folder);
        Some(self.projects.iter().rposition(holds_working_dir).unwrap_or(0))
    }
}

struct Roots<'a> {
    workspace: &'a Workspace,
    found: Vec<Root>,
}

impl Roots<'_> {
    fn add(&mut self, folder: &Path, standing: Standing, named_by: Option<FileId>) {
        let Some(folder) = self.workspace.find_folder(folder) else { return };
        let is_same =
            |root: &&mut Root| root.standing.is_seen_from(standing.project) && root.folder.real == folder.real;
        match self.found.iter_mut().rfind(is_same) {
            Some(same) => same.standing.is_judged |= standing.is_judged,
            None => self.found.push(Root { folder, standing, named_by }),
        }
    }

    fn add_shared(&mut self, host: Host, site: &Site, name: &str, standing: Standing) {
        let standing = Standing { is_judged: is_in_use(self.workspace, host, site), ..standing };
        self.add(&site.folder.join(SHARED_FOLDER).join(name), standing, None);
    }

    fn add_extra(&mut self, base: &Path, written: &Text, standing: Standing) {
        if let Some(folder) = self.workspace.settings.expand(base, written) {
            self.add(&folder, standing, Some(written.span.file));
        }
    }
}

impl Root {
    /// Whether other tools read it too.
    pub fn is_shared(&self) -> bool {
        self.folder.parent().ends_with(SHARED_FOLDER)
    }
}

/// Whether an extra folder starts at the root of each project.
pub fn depends_on_project(written: &str) -> bool {
    written != "~" && !written.starts_with("~/") && !written.starts_with("~\\") && !Path::new(written).is_absolute()
}

/// The `config.toml` files among the targets, in the folders above them, and in their sites.
pub fn nearby_configs(workspace: &Workspace, host: Host, targets: &Targets) -> Vec<Place> {
    const NAME: &str = "config.toml";
    let mut folders: Vec<&Path> = targets.given.iter().flat_map(|place| place.path.ancestors().skip(1)).collect();
    if targets.given.is_empty() {
        folders.push(&workspace.settings.working_dir);
    }
    folders.sort_unstable();
    folders.dedup();
    let above = folders.into_iter().map(|folder| folder.join(NAME));
    let in_sites = targets.sites.iter().map(|site| site.folder.join(host.folder()).join(NAME));
    let probed = above.chain(in_sites).filter_map(|path| workspace.find(&path));
    targets.files.iter().filter(|file| file.has_name(NAME)).cloned().chain(probed).collect()
}

/// Whether any of these real paths is a target, holds one or lies in one. What is not need not be read.
pub fn touches<'a>(targets: &Targets, reals: impl IntoIterator<Item = &'a Path>) -> bool {
    reals.into_iter().any(|real| targets.touches(real))
}
