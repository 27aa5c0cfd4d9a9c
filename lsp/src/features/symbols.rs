//! Symbols, by file and across the workspace.

use std::path::Path;

use promptls_lint::editor::symbols::{self, Symbol};
use promptls_schemas::shape::Meaning;
use tower_lsp::lsp_types::*;

use super::Subject;
use super::search::host_folders;
use crate::locator::Locator;
use crate::options::Feature;
use crate::project::Project;
use crate::session::Session;

impl Session {
    pub fn document_symbols(&self, params: DocumentSymbolParams) -> Option<DocumentSymbolResponse> {
        let Subject { view, locator } = self.subject(Feature::Symbols, &params.text_document.uri)?;
        let takes_all_kinds = self.client.takes_all_document_symbol_kinds;
        let symbols = view.symbols().into_iter().map(|symbol| information(symbol, &locator, takes_all_kinds));
        Some(DocumentSymbolResponse::Flat(symbols.collect()))
    }

    pub fn workspace_symbols(&self, params: WorkspaceSymbolParams) -> Option<Vec<SymbolInformation>> {
        // Editors ask again as the query grows.
        const MOST: usize = 256;
        if !self.options.offers(Feature::Symbols) {
            return None;
        }
        let unopened = self.unopened_projects();
        let mut found: Vec<SymbolInformation> = Vec::new();
        for project in self.projects.iter().chain(&unopened) {
            let Some(analysis) = project.analysis() else { continue };
            let locator = Locator { session: self, workspace: &project.workspace };
            for symbol in symbols::search(&project.workspace, analysis, &params.query, MOST) {
                let symbol = information(symbol, &locator, self.client.takes_all_workspace_symbol_kinds);
                if !found.contains(&symbol) {
                    found.push(symbol);
                }
            }
        }
        Some(found)
    }

    /// For the hosts' folders in the workspace folders that have no file of ours open.
    fn unopened_projects(&self) -> Vec<Project> {
        let mut projects: Vec<Project> = Vec::new();
        let disk = self.fresh_workspace();
        for root in self.roots.iter().filter(|root| !self.has_ours_open(root)) {
            let origin = self.origin_of(root);
            let folders = host_folders(&disk, &origin.settings(), root);
            if folders.is_empty() {
                continue;
            }
            let project = match projects.iter().position(|project| project.origin.is_like(&origin)) {
                Some(index) => &mut projects[index],
                None => projects.push_mut(self.new_project(origin)),
            };
            for folder in folders {
                project.add_target(folder);
            }
        }
        projects.retain_mut(|project| project.catch_up().is_ok());
        projects
    }

    fn has_ours_open(&self, root: &Path) -> bool {
        self.open.all().any(|file| file.path.starts_with(root) && self.subject(Feature::Symbols, &file.uri).is_some())
    }
}

#[expect(deprecated, reason = "the struct has no other constructor")]
fn information(symbol: Symbol, locator: &Locator, takes_all_kinds: bool) -> SymbolInformation {
    SymbolInformation {
        name: symbol.name.to_string(),
        kind: match symbol.meaning {
            Meaning::FieldId => SymbolKind::FIELD,
            Meaning::Variable => SymbolKind::VARIABLE,
            Meaning::RecipeOption => SymbolKind::BOOLEAN,
            Meaning::Agent => SymbolKind::CLASS,
            Meaning::Skill => SymbolKind::FUNCTION,
            _ if takes_all_kinds => SymbolKind::OBJECT,
            _ => SymbolKind::CONSTANT,
        },
        location: locator.location(symbol.name.span),
        container_name: Some(symbol.container).filter(|container| !container.is_empty()),
        tags: None,
        deprecated: None,
    }
}
