//! A project's `.kimi-code/local.toml`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use promptls_schemas::kimi_code::LOCAL;

use super::HOST;
use crate::hosts::Inventory;
use crate::hosts::family::layout::Layout;
use crate::syntax::{self, Node, Text};
use crate::targets::{Site, Targets};
use crate::workspace::Place;
use crate::{Document, FileId, Workspace, paths, shape};

pub struct Local {
    pub file: FileId,
    pub project: PathBuf,
    pub added_folders: Vec<AddedFolder>,
    /// Kimi Code exits as it starts in this project.
    pub stops_start: bool,
}

pub struct AddedFolder {
    pub written: Text,
    pub path: PathBuf,
    pub exists: bool,
}

impl Local {
    pub fn load_all(
        workspace: &Workspace,
        targets: &Targets,
        primary: &Layout,
        inventory: &mut Inventory,
    ) -> Vec<Local> {
        let mut locals = Vec::new();
        let sites: BTreeSet<&Site> = targets.sites.iter().chain(&primary.projects).collect();
        for site in sites {
            let is_given = |given: &Place| *given.path == *site.folder;
            if site.folder != site.project && !targets.given.iter().any(is_given) {
                continue;
            }
            if let Some(document) = workspace.read_path(&site.folder.join(HOST.folder()).join("local.toml")) {
                inventory.add(document.id, &LOCAL);
                locals.push(Local::of(workspace, &document, site.folder.clone()));
            }
        }
        locals
    }

    fn of(workspace: &Workspace, document: &Document, project: PathBuf) -> Local {
        let table = syntax::parse(document, LOCAL.syntax).table();
        let entries = table.table("workspace").map(|table| table.items("additional_dir")).unwrap_or_default();
        let mut added_folders = Vec::new();
        for written in entries.iter().filter_map(Node::as_text).map(Text::trimmed) {
            // A path of another system cannot be looked up here.
            if written.is_empty() || paths::is_foreign_absolute(&written) {
                continue;
            }
            if let Some(path) = workspace.settings.expand(&project, &written) {
                added_folders.push(AddedFolder { exists: workspace.find_folder(&path).is_some(), written, path });
            }
        }
        let stops_start = shape::verdict(document, &LOCAL).refuses_file()
            || document.bom_len() > 0
            || added_folders.iter().any(|folder| !folder.exists);
        Local { file: document.id, project, added_folders, stops_start }
    }
}
