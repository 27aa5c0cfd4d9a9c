//! What Kimi CLI and Kimi Code build alike when a session starts.

pub mod instructions;
pub mod machine;
pub mod registry;
pub mod tree;

use std::path::{Path, PathBuf};

use crate::Workspace;

/// The root of the repository around `working_dir`, or else that folder itself.
pub fn project_root(workspace: &Workspace, working_dir: &Path) -> PathBuf {
    workspace.repository(working_dir).unwrap_or_else(|| working_dir.to_owned())
}
