//! Where `AGENTS.md` files are looked for, and how they are joined.

use std::path::{Path, PathBuf};

use crate::agent::{LayerKind, Prompt};
use crate::{Workspace, phrase};

pub static LAYER: LayerKind = LayerKind { id: "instructions", title: phrase!("instructions") };

pub const SEPARATOR: &str = "\n\n";

/// From the project's root down to `working_dir`.
pub fn folders(workspace: &Workspace, working_dir: &Path) -> Vec<PathBuf> {
    let root = super::project_root(workspace, working_dir);
    let upwards = working_dir.ancestors().take_while(|folder| folder.starts_with(&root));
    let mut folders: Vec<PathBuf> = upwards.map(Path::to_owned).collect();
    folders.reverse();
    folders
}

/// The line above a file's text, with its line end.
pub fn heading(path: &Path) -> String {
    format!("<!-- From: {} -->\n", path.display())
}

/// Each text, which is already trimmed, under its heading. An empty one is left out.
pub fn join<'a>(workspace: &Workspace, files: impl IntoIterator<Item = (&'a Path, Prompt)>) -> Prompt {
    let mut sections = Vec::new();
    for (path, text) in files {
        if !text.is_empty() {
            let section = Prompt::join([Prompt::framing(heading(path)), text], "");
            sections.push(section.in_part(super::name_in_project(workspace, path)));
        }
    }
    Prompt::join(sections, SEPARATOR)
}
