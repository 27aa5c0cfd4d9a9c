//! Finding agent files.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::layout::Root;
use super::scope::Scope;
use crate::syntax::Table;
use crate::targets::Targets;
use crate::wording::code;
use crate::workspace::Place;
use crate::{Workspace, say};

/// How many folders below a root the hosts go.
pub const DEPTH: usize = 8;

/// The `.md` files under `folder`, in the order in which they claim names.
pub fn scan(workspace: &Workspace, folder: &Place, skips: &dyn Fn(&Place) -> bool) -> Vec<Place> {
    let mut scan = Scan { workspace, skips, entered: FxHashSet::default(), found: Vec::new() };
    scan.folder(folder, 0);
    scan.found
}

struct Scan<'a> {
    workspace: &'a Workspace,
    skips: &'a dyn Fn(&Place) -> bool,
    /// Links can lead to a folder many times over, and a second visit would only repeat its names.
    entered: FxHashSet<Arc<Path>>,
    found: Vec<Place>,
}

impl Scan<'_> {
    fn folder(&mut self, folder: &Place, depth: usize) {
        if depth > DEPTH || !self.entered.insert(folder.real.clone()) {
            return;
        }
        for entry in self.workspace.entries(folder).iter() {
            // The name is empty if it is not Unicode, and then the host cannot open the entry.
            let name = entry.name();
            if name.is_empty() || is_hidden(name) || (self.skips)(entry) {
                continue;
            }
            if entry.is_folder() {
                self.folder(entry, depth + 1);
            } else if name.ends_with(".md") {
                self.found.push(entry.clone());
            }
        }
    }
}

pub fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name == "node_modules"
}

/// The files among the targets that lie under a judged root, outside hidden folders, with their depth there.
pub fn targets_under<'a>(
    targets: &'a Targets,
    roots: &'a [Root],
    wanted: impl Fn(&Place, &Root) -> bool,
) -> Vec<(&'a Place, &'a Root, usize)> {
    let mut found = Vec::new();
    let mut seen = FxHashSet::default();
    for root in roots.iter().filter(|root| root.standing.is_judged) {
        for file in targets.files_under(&root.folder.path).filter(|file| wanted(file, root)) {
            let Ok(below) = file.path.strip_prefix(&root.folder.path) else { continue };
            let is_visible = below.iter().all(|name| !is_hidden(&name.to_string_lossy()));
            // One root may lie in another.
            if is_visible && !below.as_os_str().is_empty() && seen.insert(file.path.as_os_str()) {
                found.push((file, root, below.iter().count() - 1));
            }
        }
    }
    found
}

/// An agent, for hover and completion.
pub fn describe(scope: Scope, frontmatter: &Table) -> String {
    match frontmatter.text("description") {
        Some(text) => say!("An agent in the {scope}: {text}", scope = scope.title(), text = code(text.trim())),
        None => say!("An agent in the {scope}", scope = scope.title()),
    }
}
