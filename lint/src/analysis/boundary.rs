//! Which files may be quoted, and which may be changed.
//!
//! A repository can come from a stranger, and logs of CI are public. A path or a link in it can name any file on
//! the machine, so what it reaches outside itself is judged, and never shown or written.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use promptls_schemas::{FileKind, HOME_DATA, SHARED_FOLDERS};
use rustc_hash::FxHashSet;

use super::scope::References;
use crate::targets::{self, Targets};
use crate::workspace::Place;
use crate::{Document, FileId, Host, Settings, Workspace, paths};

#[derive(Default)]
pub struct Boundary {
    quotes_everything: bool,
    /// The real paths of the repositories or folders that the user gave.
    projects: Roots,
    /// The user's own homes, and where their links lead.
    homes: Roots,
    /// What hosts keep in those homes for themselves, such as credentials.
    private: Roots,
    /// Where the links lead that lie under a given path in the user's own home.
    linked_from_given: Roots,
    /// The files that the user's own homes name, wherever they lie.
    named_by_homes: FxHashSet<FileId>,
    /// The files that hosts loaded and that may not be quoted.
    outside: Vec<Arc<Document>>,
    /// The files that name an outside file or that one names, however indirectly.
    joined_to_outside: FxHashSet<FileId>,
}

#[derive(Default)]
struct Roots(FxHashSet<PathBuf>);

impl Boundary {
    pub(super) fn of(
        workspace: &Workspace,
        targets: &Targets,
        claims: &[(FileId, &FileKind)],
        references: &[(FileId, FileId)],
    ) -> Boundary {
        let quotes_everything = workspace.settings.for_editor;
        let mut boundary =
            Boundary { quotes_everything, projects: projects(workspace, targets), ..Boundary::default() };
        let trusted = boundary.add_own_homes(workspace, targets);
        let loaded = claims.iter().map(|(file, _)| *file).chain(references.iter().map(|(_, to)| *to));
        let outside: FxHashSet<FileId> =
            loaded.filter(|file| !boundary.may_quote(&workspace.document(*file))).collect();
        if outside.is_empty() {
            return boundary;
        }

        let is_users_own = |file: &FileId| {
            let path = &workspace.document(*file).path;
            trusted.hold(path) || (boundary.homes.hold(path) && !boundary.projects.hold(path))
        };
        let referrers = references.iter().map(|(from, _)| *from).filter(is_users_own).collect();
        let leaving: References = references.iter().copied().filter(|(_, to)| outside.contains(to)).collect();
        boundary.named_by_homes = leaving.reachable(referrers);

        let outside: Vec<FileId> = outside.difference(&boundary.named_by_homes).copied().collect();
        boundary.outside = outside.iter().map(|file| workspace.document(*file)).collect();
        let both_ways: References = references.iter().flat_map(|&(from, to)| [(from, to), (to, from)]).collect();
        boundary.joined_to_outside = both_ways.reachable(outside);
        boundary
    }

    /// Whether any of this file's text may be printed.
    pub fn may_quote(&self, document: &Document) -> bool {
        self.quotes_everything
            || self.projects.hold(&document.path)
            || (self.homes.hold(&document.path) && !self.private.hold(&document.path))
            || self.named_by_homes.contains(&document.id)
    }

    /// Whether `--fix` may change or create the file at this real path.
    pub fn may_write(&self, real: &Path) -> bool {
        self.projects.hold(real) || self.linked_from_given.hold(real)
    }

    /// Whether this real path lies in a repository or folder that the user gave.
    pub fn is_in_project(&self, real: &Path) -> bool {
        self.projects.hold(real)
    }

    pub(super) fn outside_files(&self) -> &[Arc<Document>] {
        &self.outside
    }

    pub(super) fn is_joined_to_outside(&self, file: FileId) -> bool {
        self.joined_to_outside.contains(&file)
    }

    /// Returns the homes whose links and paths can be trusted.
    fn add_own_homes(&mut self, workspace: &Workspace, targets: &Targets) -> Roots {
        let mut trusted = Roots::default();
        for home in own_homes(&workspace.settings) {
            let Some(place) = workspace.find(&home) else { continue };
            // A home inside a repository is as much a stranger's as the rest of it, and may itself be a link.
            if is_in_repository(workspace, &home) {
                if place.is_link {
                    continue;
                }
            } else {
                trusted.0.extend([home, place.real.to_path_buf()]);
            }
            self.private.0.extend(HOME_DATA.iter().map(|name| place.real.join(name)));
            self.homes.0.insert(place.real.to_path_buf());
        }
        let given = Roots(targets.given.iter().map(|place| place.path.to_path_buf()).collect());
        for link in workspace.links().into_iter().filter(|link| trusted.hold(&link.path)) {
            if given.hold(&link.path) {
                self.linked_from_given.0.insert(link.real.to_path_buf());
            }
            self.homes.0.insert(link.real.to_path_buf());
        }
        trusted
    }
}

/// The real paths of the projects that hold the given paths.
fn projects(workspace: &Workspace, targets: &Targets) -> Roots {
    let mut folders: FxHashSet<PathBuf> = targets.given.iter().map(|place| project_of(workspace, place)).collect();
    if targets.given.is_empty() {
        folders.insert(targets::working_project(workspace));
    }
    let mut roots = Roots::default();
    for folder in folders {
        let user_home = workspace.settings.user_home.as_ref();
        if user_home.is_some_and(|home| home.starts_with(&folder)) {
            // All of `~` is no project. Only the folders and files that were named count.
            let named = targets.given.iter().filter(|place| place.path.starts_with(&folder));
            roots.0.extend(named.map(|place| named_folder(workspace, place)));
        } else {
            roots.0.insert(workspace.real_path(&folder));
        }
    }
    roots
}

/// As [`targets::project_of`], but a link that leaves a repository does not make a project of where it leads.
fn project_of(workspace: &Workspace, place: &Place) -> PathBuf {
    let link = place.path.ancestors().filter(|above| workspace.find(above).is_some_and(|above| above.is_link)).last();
    let around_link = link.and_then(Path::parent).and_then(|above| targets::project_root(workspace, above));
    around_link.unwrap_or_else(|| targets::project_of(workspace, place))
}

/// The host's folder that `place` lies in, else its own folder.
fn named_folder(workspace: &Workspace, place: &Place) -> PathBuf {
    let agent_folder = place.path.ancestors().find(|above| targets::is_agent_folder(paths::name(above)));
    workspace.real_path(agent_folder.unwrap_or(place.nearest_folder()))
}

fn is_in_repository(workspace: &Workspace, home: &Path) -> bool {
    home.parent().is_some_and(|above| targets::project_root(workspace, above).is_some())
}

/// What the user's own flags, variables and defaults give, and `promptls.toml` does not.
fn own_homes(settings: &Settings) -> Vec<PathBuf> {
    let mut homes: Vec<PathBuf> = settings.homes.iter().map(|(_, home)| home.clone()).collect();
    homes.truncate(homes.len().saturating_sub(settings.configured_homes.len()));
    homes.extend(settings.config_file.clone());
    if let Some(user_home) = &settings.user_home {
        let defaults = Host::ALL.into_iter().map(Host::folder).chain(SHARED_FOLDERS.iter().copied());
        homes.extend(defaults.chain([".config/agents"]).map(|folder| paths::join(user_home, folder)));
    }
    homes
}

impl Roots {
    fn hold(&self, path: &Path) -> bool {
        // Hashing each ancestor of a path costs more than comparing it with a few roots.
        if self.0.len() <= 16 {
            return self.0.iter().any(|root| paths::is_within(path, root));
        }
        path.ancestors().any(|above| self.0.contains(above))
    }
}
