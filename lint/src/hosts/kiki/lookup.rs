//! Follows the paths in a home's files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use promptls_schemas::kiki::{overrides, recipe};

use crate::files::ReadFault;
use crate::syntax::Text;
use crate::targets::Targets;
use crate::workspace::Place;
use crate::{Document, FileId, Workspace, paths};

/// The folders that a home's paths start from.
#[derive(Clone, Default)]
pub struct Folders {
    pub home: Option<Place>,
    /// The base of a child space.
    pub base: Option<Place>,
    /// The base's `config.toml`, if the space inherits it.
    pub inherited_config: Option<FileId>,
    /// Whether this machine is one on which the user runs Kiki.
    pub has_user_home: bool,
}

#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub workspace: &'a Workspace,
    pub targets: &'a Targets,
    pub folders: &'a Folders,
}

/// What a path is meant to lead to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    OverrideFile,
    Cognition,
    /// The steering of a source whose mode is not `custom`, which Kiki does not open.
    DormantCognition,
    PackageFile,
    LeaseSource,
}

/// A well-formed path that gives Kiki no file.
#[derive(Clone, Debug)]
pub struct DeadEnd {
    pub written: Text,
    pub purpose: Purpose,
    pub why: Why,
}

#[derive(Clone, Debug)]
pub enum Why {
    /// There is no home to look in, so nothing is known.
    NoHome,
    Outside,
    OutsideThroughLink,
    NotAFile,
    Missing {
        path: PathBuf,
        start: PathBuf,
        limit: Place,
    },
    TooLarge {
        size: usize,
        most: usize,
    },
}

pub type Followed = Result<Place, Box<DeadEnd>>;

impl Lookup<'_> {
    /// The file at `written`, which starts from the home.
    pub fn in_home(&self, written: &Text, purpose: Purpose) -> Followed {
        match &self.folders.home {
            Some(home) => self.inside(written, &written.replace('\\', "/"), &home.path, home, purpose),
            None => Err(Box::new(DeadEnd { written: written.clone(), purpose, why: Why::NoHome })),
        }
    }

    /// The file at `relative`, which starts from `start` and must stay in `limit`.
    pub fn inside(&self, written: &Text, relative: &str, start: &Path, limit: &Place, purpose: Purpose) -> Followed {
        let dead_end = |why| Err(Box::new(DeadEnd { written: written.clone(), purpose, why }));
        let path = paths::join(start, relative);
        if !path.starts_with(&limit.path) && !path.starts_with(&limit.real) {
            return dead_end(Why::Outside);
        }
        let Some(place) = self.workspace.find(&path) else {
            return dead_end(Why::Missing { path, start: start.to_owned(), limit: limit.clone() });
        };
        if !place.real.starts_with(&limit.real) {
            return dead_end(Why::OutsideThroughLink);
        }
        if !place.is_file() {
            return dead_end(Why::NotAFile);
        }
        if let Some(most) = purpose.most_bytes() {
            let size = size_of_file(&self.workspace.read(&place));
            if size > most {
                return dead_end(Why::TooLarge { size, most });
            }
        }
        Ok(place)
    }

    /// Whether a missing `path` may exist on the machine that `written` was meant for.
    pub fn may_be_elsewhere(&self, written: &str, path: &Path) -> bool {
        let is_portable = !written.starts_with('~') && !paths::is_absolute_anywhere(written);
        if self.folders.has_user_home || is_portable {
            return false;
        }
        paths::is_foreign_absolute(written) || self.targets.sites.iter().all(|site| !path.starts_with(&site.project))
    }

    /// A file of the home, then the same file of its base.
    pub fn in_home_and_base(&self, relative: &str) -> Vec<Arc<Document>> {
        let homes = [&self.folders.home, &self.folders.base].into_iter().flatten();
        homes.filter_map(|home| self.workspace.read_path(&home.path.join(relative))).collect()
    }
}

impl Purpose {
    fn most_bytes(self) -> Option<usize> {
        match self {
            Purpose::OverrideFile => Some(overrides::FILE_BYTES),
            Purpose::PackageFile => Some(recipe::FILE_BYTES),
            Purpose::Cognition | Purpose::DormantCognition | Purpose::LeaseSource => None,
        }
    }
}

pub fn size_of_file(document: &Document) -> usize {
    match document.fault {
        Some(ReadFault::TooLarge(size)) => size as usize,
        _ => document.text.len(),
    }
}
