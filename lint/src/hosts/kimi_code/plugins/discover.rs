//! Finding the plugins that lie among the targets or hold them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use promptls_schemas::kimi_code::plugin::MANIFESTS;

use crate::Workspace;
use crate::hosts::family::layout::Layout;
use crate::hosts::kimi_code::HOST;
use crate::targets::Targets;
use crate::workspace::Place;

/// Their roots. The copies in a home are left to its list of installed plugins.
pub fn discover(workspace: &Workspace, targets: &Targets, layouts: &[Layout]) -> Vec<Place> {
    let mut folders: BTreeSet<&Path> = targets.files.iter().filter_map(root_of_manifest).collect();

    let mut above = BTreeSet::new();
    for given in &targets.given {
        for folder in given.path.ancestors() {
            let is_repository = workspace.find(&folder.join(".git")).is_some();
            if !above.insert(folder) || is_repository {
                break;
            }
        }
    }
    folders.extend(above.into_iter().filter(|folder| super::manifests(workspace, folder).next().is_some()));

    let homes = layouts.iter().filter_map(|layout| layout.home.clone());
    let in_sites = targets.sites.iter().map(|site| site.folder.join(HOST.folder()));
    let stores: Vec<PathBuf> = homes.chain(in_sites).map(|home| home.join("plugins").join("managed")).collect();
    let users_store = layouts[0].home.as_ref().map(|home| home.join("plugins"));
    folders.retain(|folder| !stores.iter().chain(&users_store).any(|store| folder.starts_with(store)));
    folders.into_iter().filter_map(|folder| workspace.find_folder(folder)).collect()
}

fn root_of_manifest(file: &Place) -> Option<&Path> {
    if !file.path.as_os_str().as_encoded_bytes().ends_with(b"plugin.json") {
        return None;
    }
    let name = MANIFESTS.iter().map(Path::new).find(|name| file.path.ends_with(name))?;
    file.path.ancestors().nth(name.iter().count())
}
