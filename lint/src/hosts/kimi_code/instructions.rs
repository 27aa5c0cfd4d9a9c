//! The AGENTS.md files that a session reads.

use std::path::{Path, PathBuf};

use super::HOST;
use crate::hosts::family::layout::{Layout, SHARED_FOLDER};
use crate::hosts::session;
use crate::syntax::{Style, Text, js_trim};
use crate::{Workspace, paths};

pub const FILE_NAME: &str = "AGENTS.md";

pub struct Instructions {
    /// As the host reaches it and writes it, with `/` on every system.
    pub path: PathBuf,
    /// Trimmed, and not empty.
    pub text: Text,
}

/// The user's files, then those from the project's root down to `working_dir`, if there is one.
pub fn read(workspace: &Workspace, layout: &Layout, working_dir: Option<&Path>) -> Vec<Instructions> {
    let mut choices: Vec<Vec<PathBuf>> = Vec::new();
    let either_case = |folder: &Path| vec![folder.join(FILE_NAME), folder.join("agents.md")];
    if let Some(home) = &layout.home {
        choices.push(vec![home.join(FILE_NAME)]);
    }
    if let Some(site) = &layout.user_site {
        choices.push(either_case(&site.folder.join(SHARED_FOLDER)));
    }
    for folder in working_dir.map(|folder| session::instructions::folders(workspace, folder)).unwrap_or_default() {
        choices.push(vec![folder.join(HOST.folder()).join(FILE_NAME)]);
        choices.push(either_case(&folder));
    }

    let mut found: Vec<Instructions> = Vec::new();
    for choice in choices {
        let mut unseen = choice.into_iter().filter(|path| found.iter().all(|seen| seen.path != *path));
        let first = unseen.find_map(|path| Instructions::at(workspace, path));
        found.extend(first);
    }
    found
}

impl Instructions {
    pub fn at(workspace: &Workspace, path: PathBuf) -> Option<Instructions> {
        let document = workspace.read_path(&path)?;
        let whole = Text::verbatim(&document, 0..document.text.len(), Style::Block);
        let text = whole.part_at(js_trim(&whole));
        (!text.is_empty()).then_some(Instructions { path: paths::with_slashes(&path).into(), text })
    }
}
