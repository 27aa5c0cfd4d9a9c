//! The built-in variables, worked out as the host would for a session in the working directory.

use std::path::Path;

use promptls_schemas::kimi_cli::template::{AGENTS_MD, OS, VARIABLES, WORK_DIR};

use super::instructions;
use super::skills::Catalog;
use crate::Workspace;
use crate::explain::marked_placeholder;
use crate::workspace::Place;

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
        "KIMI_SHELL" if !cfg!(windows) => {
            let exists = |path: &&str| workspace.find(Path::new(path)).is_some_and(|place| place.is_file());
            let bash = ["/bin/bash", "/usr/bin/bash", "/usr/local/bin/bash"].into_iter().find(exists);
            bash.map_or("sh (`/bin/sh`)".to_owned(), |path| format!("bash (`{path}`)"))
        }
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

fn system() -> &'static str {
    match std::env::consts::OS {
        "linux" => "Linux",
        "macos" => "macOS",
        "windows" => "Windows",
        "freebsd" => "FreeBSD",
        other => other,
    }
}

fn listing(workspace: &Workspace, folder: &Path) -> String {
    let mut lines = Vec::new();
    if let Some(folder) = workspace.find_folder(folder) {
        list(workspace, &folder, None, &mut lines);
    }
    if lines.is_empty() { "(empty directory)".to_owned() } else { lines.join("\n") }
}

/// Only the folders one level down have a `margin`.
fn list(workspace: &Workspace, folder: &Place, margin: Option<&str>, lines: &mut Vec<String>) {
    let (width, noun) = if margin.is_none() { (30, " entries") } else { (10, "") };
    let prefix = margin.unwrap_or_default();
    let Ok(entries) = workspace.list(folder) else { return lines.push(format!("{prefix}└── [not readable]")) };
    let (folders, files): (Vec<_>, Vec<_>) = entries.iter().partition(|entry| entry.is_folder());
    for (index, entry) in folders.into_iter().chain(files).take(width).enumerate() {
        let (branch, below) =
            if index + 1 == entries.len() { ("└── ", "    ") } else { ("├── ", "│   ") };
        lines.push(format!("{prefix}{branch}{}{}", entry.name(), if entry.is_folder() { "/" } else { "" }));
        if entry.is_folder() && margin.is_none() {
            list(workspace, entry, Some(below), lines);
        }
    }
    if entries.len() > width {
        lines.push(format!("{prefix}└── ... and {} more{noun}", entries.len() - width));
    }
}
