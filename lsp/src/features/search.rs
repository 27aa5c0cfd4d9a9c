//! Where the uses of a name or a file may lie, open or not.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use promptls_lint::targets::is_agent_folder;
use promptls_lint::{Host, Settings, Workspace, paths};
use promptls_schemas::SHARED_FOLDERS;

use crate::origin::Origin;
use crate::session::Session;

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// Quick enough for a list of references.
    HostFolders,
    /// For an edit, which must miss nothing.
    Everything,
}

impl Session {
    /// The homes, and the open files and workspace folders that share them. `workspace` is that of `path`.
    pub(super) fn search_targets(&self, workspace: &Workspace, path: &Path, depth: Depth) -> Vec<PathBuf> {
        let settings = &*workspace.settings;
        let mut targets = BTreeSet::from([path.to_owned()]);
        targets.extend(Host::ALL.into_iter().filter_map(|host| settings.home(host)));
        for project in self.projects.iter().filter(|project| has_same_homes(&project.workspace.settings, settings)) {
            targets.extend(project.targets().iter().cloned());
        }

        let mut folders = self.roots.clone();
        folders.extend(surroundings(workspace, path));
        let own_origin = self.origin_of(path);
        let shares_homes = |origin: Origin| origin.is_like(&own_origin) || has_same_homes(&origin.settings(), settings);
        for folder in folders.into_iter().filter(|folder| shares_homes(self.origin_of(folder))) {
            if depth == Depth::Everything && may_be_walked(settings, &folder) {
                targets.insert(folder);
            } else {
                targets.extend(host_folders(workspace, settings, &folder));
            }
        }
        targets.retain(|target| workspace.find(target).is_some());
        targets.into_iter().collect()
    }
}

/// The folders that hosts read in a workspace folder, or that folder itself if it lies in one.
pub(super) fn host_folders(workspace: &Workspace, settings: &Settings, root: &Path) -> Vec<PathBuf> {
    let is_in_home = settings.homes.iter().any(|(_, home)| root.starts_with(home));
    if is_in_home || root.ancestors().any(|folder| is_agent_folder(paths::name(folder))) {
        return vec![root.to_owned()];
    }
    let project = workspace.repository(root).filter(|repository| may_be_walked(settings, repository));
    let names = Host::ALL.into_iter().map(Host::folder).chain(SHARED_FOLDERS.iter().copied());
    let mut folders: Vec<PathBuf> = names.map(|name| project.as_deref().unwrap_or(root).join(name)).collect();
    folders.extend(settings.homes.iter().map(|(_, home)| home.clone()).filter(|home| home.starts_with(root)));
    folders.retain(|folder| workspace.find_folder(folder).is_some());
    folders
}

/// The user's home directory is never crawled.
pub(super) fn may_be_walked(settings: &Settings, folder: &Path) -> bool {
    folder.parent().is_some() && !settings.user_home.as_ref().is_some_and(|home| home.starts_with(folder))
}

pub(super) fn has_same_homes(left: &Settings, right: &Settings) -> bool {
    Host::ALL.into_iter().all(|host| left.home(host) == right.home(host))
}

/// The folders around a file that belong with it, whether or not the editor has them open.
fn surroundings(workspace: &Workspace, path: &Path) -> Vec<PathBuf> {
    let mut folders = Vec::from_iter(workspace.repository(path));
    folders.extend(workspace.settings.promptls_toml.as_deref().and_then(Path::parent).map(Path::to_owned));
    // A folder as near the top as `/tmp` is no one's project.
    folders.extend(path.parent().filter(|folder| folder.components().count() > 2).map(Path::to_owned));
    folders
}
