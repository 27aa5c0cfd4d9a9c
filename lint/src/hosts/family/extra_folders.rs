//! `extra_agent_dirs` and `extra_skill_dirs`, and the entries that lead nowhere.

use std::path::Path;

use super::layout::{Layout, depends_on_project};
use crate::fault::{Cause, Wording};
use crate::syntax::{Node, Table, Text};
use crate::wording::code;
use crate::{Fault, Host, Severity, Span, Workspace, rules, say};

/// The folders that `key` of a configuration lists.
pub fn listed(config: &Table, key: &str) -> Vec<Text> {
    let entries = config.get_in_either_case(key).and_then(Node::as_list).unwrap_or_default();
    entries.iter().filter_map(Node::as_text).filter(|written| !written.is_empty()).cloned().collect()
}

/// The entries that are missing for every project.
pub fn check(workspace: &Workspace, layout: &Layout, listed: &[Text]) -> Vec<Fault> {
    let mut faults = Vec::new();
    for written in listed {
        let cause = if starts_with_variable(written) {
            FolderFault::Variable { host: layout.host, written: written.clone() }
        } else if is_missing(workspace, layout, written) {
            FolderFault::Missing { host: layout.host, written: written.clone() }
        } else {
            continue;
        };
        faults.push(Fault::new(&rules::MISSING_FILE, written.span, cause).with_severity(Severity::Warning));
    }
    faults
}

fn starts_with_variable(written: &str) -> bool {
    let is_unix =
        written.strip_prefix('$').is_some_and(|rest| rest.starts_with(|c: char| c == '{' || c.is_uppercase()));
    let is_windows = written.strip_prefix('%').is_some_and(|rest| rest.contains('%'));
    is_unix || is_windows
}

fn is_missing(workspace: &Workspace, layout: &Layout, written: &str) -> bool {
    // Another machine's home may name folders that only that machine has.
    if !layout.is_primary || depends_on_project(written) {
        return false;
    }
    workspace.settings.expand(Path::new(""), written).is_some_and(|path| workspace.find_folder(&path).is_none())
}

/// `written` with `~` in place of a variable that names the user's home.
pub fn with_tilde(written: &str) -> Option<String> {
    let rest = ["$HOME", "${HOME}", "%USERPROFILE%"].iter().find_map(|variable| written.strip_prefix(variable))?;
    (rest.is_empty() || rest.starts_with(['/', '\\'])).then(|| format!("~{}", rest.replace('\\', "/")))
}

#[derive(Debug)]
enum FolderFault {
    Missing { host: Host, written: Text },
    Variable { host: Host, written: Text },
}

impl Cause for FolderFault {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        match self {
            FolderFault::Missing { host, written } => Wording::new(say!(
                "There is no folder {folder}, and {host} passes over it in silence. Create it, or correct the path.",
                folder = code(written),
                host = host.title()
            )),
            FolderFault::Variable { host, written } => Wording::new(say!(
                "{host} expands no environment variable here, so it finds no folder {folder}. Start the path with `~/`, or write it in full.",
                host = host.title(),
                folder = code(written)
            ))
            .fix(with_tilde(written).map(|path| written.replace_with(&path))),
        }
    }
}
