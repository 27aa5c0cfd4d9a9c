//! What Kimi CLI and Kimi Code build alike when a session starts.

pub mod instructions;
pub mod machine;
pub mod registry;
pub mod tree;

use std::path::{Path, PathBuf};

use crate::{Workspace, paths};

/// The root of the repository around `working_dir`, or else that folder itself.
pub fn project_root(workspace: &Workspace, working_dir: &Path) -> PathBuf {
    workspace.repository(working_dir).unwrap_or_else(|| working_dir.to_owned())
}

/// A file's name that is the same from every folder of the project: its path from the root, if it lies there.
pub fn name_in_project(workspace: &Workspace, path: &Path) -> String {
    match path.strip_prefix(project_root(workspace, &workspace.settings.working_dir)) {
        Ok(below) => paths::with_slashes(below),
        Err(_) => workspace.settings.show(path),
    }
}
