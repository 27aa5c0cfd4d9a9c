//! Finds the override files that no block lists.

use promptls_schemas::HOME_FILES;
use rustc_hash::FxHashSet;

use super::Home;
use crate::hosts::family::agent_files::is_hidden;
use crate::hosts::kiki::overrides::OverrideFile;
use crate::hosts::kiki::recognise::{LooseKind, by_content};
use crate::workspace::{Place, parallel_map};
use crate::{Workspace, paths};

/// How the folders in a home start that users keep override files in.
const USUAL_FOLDERS: [&str; 3] = ["prompt", "override", "field"];
const DEPTH: usize = 4;

/// Fills in `unlisted` and `homeless`. `targets` are the override files among the targets.
pub fn find<'a>(home: &mut Home, workspace: &Workspace, targets: impl Iterator<Item = &'a Place>) {
    let mut places: Vec<Place> = targets.cloned().collect();
    // Without the profiles there is no telling what is listed.
    if home.profiles.is_read {
        let candidates = usual_files(home, workspace);
        let kinds = parallel_map(&candidates, |file| by_content(workspace, file));
        places.extend(
            candidates
                .into_iter()
                .zip(kinds)
                .filter(|(_, kind)| *kind == Some(LooseKind::Overrides))
                .map(|(file, _)| file),
        );
    }
    let mut seen = home.override_files.clone();
    for place in places {
        let document = workspace.read(&place);
        if !seen.insert(document.id) {
            continue;
        }
        let is_in_home = home.folders.home.as_ref().is_some_and(|folder| paths::is_within(&place.real, &folder.real));
        let files = if is_in_home { &mut home.unlisted } else { &mut home.homeless };
        files.push(OverrideFile::of(&document));
    }
}

/// The TOML files in the home itself, in its usual folders for them, and beside those that are listed. A home can
/// hold much else, so it is not walked unless it is a target.
fn usual_files(home: &Home, workspace: &Workspace) -> Vec<Place> {
    let Some(root) = &home.folders.home else { return Vec::new() };
    let mut pending = vec![(root.clone(), DEPTH)];
    for folder in workspace.entries(root).iter().filter(|entry| entry.is_folder()) {
        if USUAL_FOLDERS.iter().any(|start| folder.name().starts_with(start)) {
            pending.push((folder.clone(), 1));
        }
    }
    let listed: Vec<_> = home.override_files.iter().map(|&file| workspace.document(file)).collect();
    let beside_listed: FxHashSet<_> = listed.iter().filter_map(|document| document.path.parent()).collect();
    pending.extend(beside_listed.into_iter().filter_map(|folder| Some((workspace.find_folder(folder)?, DEPTH))));

    let mut files = Vec::new();
    while let Some((folder, depth)) = pending.pop() {
        for entry in workspace.entries(&folder).iter() {
            if !paths::is_within(&entry.real, &root.real) || is_hidden(entry.name()) {
                continue;
            }
            if entry.is_folder() && depth < DEPTH {
                pending.push((entry.clone(), depth + 1));
            } else if entry.is_file()
                && entry.name().ends_with(".toml")
                && !HOME_FILES.contains(&entry.name())
                && !entry.name().starts_with("credentials")
                && workspace.id_of(&entry.real).is_none_or(|file| !home.override_files.contains(&file))
            {
                files.push(entry.clone());
            }
        }
    }
    files.sort_by(|left, right| left.path.cmp(&right.path));
    files
}
