//! Every agent and file of a workspace folder.

use std::env;
use std::path::{Path, PathBuf};

use promptls_lint::{Analysis, Workspace, say};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::Url;

use super::commands::failed;
use super::refusal;
use crate::session::Session;
use crate::uri;

impl Session {
    /// Analyses the homes and the project of a folder. A file stands for its folder, and the default is the first
    /// workspace folder. Returns the path for [`Session::folder_analysis`].
    pub(super) fn prepare_folder(&mut self, uri: Option<&Url>) -> Result<PathBuf> {
        let path = match uri {
            Some(uri) => uri::to_path(uri),
            None => self.roots.first().cloned().or_else(|| env::current_dir().ok()),
        };
        let folder = path.and_then(|path| path.ancestors().find(|above| above.is_dir()).map(Path::to_owned));
        let folder = folder.ok_or_else(|| refusal(say!("Only a folder on disk can be inspected.")))?;
        self.prepare_panel(&folder);
        Ok(folder)
    }

    pub(super) fn folder_analysis(&self, folder: &Path) -> Result<(&Workspace, &Analysis)> {
        let project = self.panel_project(folder).ok_or_else(failed)?;
        Ok((&project.workspace, project.analysis().ok_or_else(failed)?))
    }
}

pub(super) fn is_folder(uri: &Url) -> bool {
    uri::to_path(uri).is_some_and(|path| path.is_dir())
}
