//! The built-in variables, worked out as the host would for a session in the working directory.

use std::path::Path;

use promptls_schemas::kimi_cli::template::{AGENTS_MD, OS, VARIABLES, WORK_DIR};

use super::instructions;
use super::skills::Catalog;
use crate::Workspace;
use crate::explain::marked_placeholder;
use crate::hosts::session::machine::{self, system};
use crate::hosts::session::tree::{self, TreeStyle};

pub fn value(workspace: &Workspace, name: &str, folder: &Path) -> String {
    match name {
        WORK_DIR => folder.display().to_string(),
        "KIMI_WORK_DIR_LS" => listing(workspace, folder),
        AGENTS_MD => instructions::merged(workspace, folder),
        "KIMI_SKILLS" => {
            let project = workspace.repository(folder).unwrap_or_else(|| folder.to_owned());
            Catalog::load(workspace, Some(&project)).listing()
        }
        "KIMI_ADDITIONAL_DIRS_INFO" => String::new(),
        OS => system().to_owned(),
        "KIMI_SHELL" => machine::shell(workspace).text(),
        _ => marked_placeholder(name),
    }
}

/// Stand-ins that cost nothing, for a trial run.
pub fn samples() -> Vec<(&'static str, String)> {
    VARIABLES
        .iter()
        .map(|variable| (variable.name, if variable.name == OS { system() } else { "x" }.to_owned()))
        .collect()
}

fn listing(workspace: &Workspace, folder: &Path) -> String {
    let style = TreeStyle { order: &str::cmp, is_hidden: |_| false, is_closed: |_| false, opens_links: true };
    tree::draw(workspace, folder, &style)
}
