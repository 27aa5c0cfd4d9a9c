//! Renaming a name, and moving a file. Both read the disk afresh: an edit made from an old copy would damage a file.

use std::path::{Path, PathBuf};

use promptls_lint::editor::{View, moves, rename};
use promptls_lint::targets::is_agent_folder;
use promptls_lint::{Analysis, Host, Move, Settings, Workspace, paths, say};
use promptls_schemas::shape::Meaning;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use super::refusal;
use super::search::{Depth, has_same_homes};
use crate::locator::Locator;
use crate::options::Feature;
use crate::session::{Renamed, Session};
use crate::uri;

impl Session {
    pub fn prepare_rename(&self, at: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        let Some(subject) = self.subject(Feature::Rename, &at.text_document.uri) else { return Ok(None) };
        let name = subject.view.renamable(subject.offset(at.position)).map_err(refusal)?;
        Ok(name.map(|name| PrepareRenameResponse::RangeWithPlaceholder {
            range: subject.locator.range(name.content_span()),
            placeholder: name.to_string(),
        }))
    }

    pub fn rename(&mut self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let at = params.text_document_position;
        let Some(path) = self.subject(Feature::Rename, &at.text_document.uri).map(|subject| subject.view.path) else {
            return Ok(None);
        };
        let workspace = self.reread_workspace(&path);
        let targets = self.search_targets(&workspace, &path, Depth::Everything);
        let analysis = Analysis::run(&workspace, &targets);
        let Some(view) = View::of(&workspace, &analysis, &self.options.context, &path) else { return Ok(None) };
        let subject = self.subject_of(view);
        let renaming = subject.view.rename(subject.offset(at.position), &params.new_name, &targets);
        let Some(mut renaming) = renaming.map_err(refusal)? else { return Ok(None) };
        rename::unsearched_folder(&workspace, &targets).map_err(refusal)?;

        if matches!(renaming.meaning, Meaning::Model | Meaning::Provider | Meaning::Persona | Meaning::Variable) {
            renaming
                .edits
                .retain(|edit| !self.has_other_homes(&workspace.document(edit.span.file).path, &workspace.settings));
        }
        let mut operations = Vec::new();
        if let Some(moved) = &renaming.moved {
            if !self.client.moves_files {
                return Err(refusal(say!(
                    "This name is that of a folder, which this editor cannot be asked to rename."
                )));
            }
            operations.push(subject.locator.renaming(moved));
        }
        let edit = subject.locator.workspace_edit(&renaming.edits, operations);
        self.renamed = Some(Renamed { meaning: renaming.meaning, from: renaming.old_name, to: params.new_name });
        Ok(Some(edit))
    }

    pub fn will_move(&self, params: RenameFilesParams) -> Option<WorkspaceEdit> {
        if !self.options.offers(Feature::Rename) {
            return None;
        }
        let path_of = |uri: &str| uri::to_path(&Url::parse(uri).ok()?);
        let first = path_of(&params.files.first()?.old_uri)?;
        let workspace = self.reread_workspace(&first);
        let mut moves = Vec::new();
        for file in &params.files {
            let (from, to) = (path_of(&file.old_uri)?, path_of(&file.new_uri)?);
            moves.push(Move { from: in_real_folder(&workspace, &from)?, to: in_real_folder(&workspace, &to)? });
        }
        let analysis = Analysis::load(&workspace, &self.search_targets(&workspace, &first, Depth::Everything));
        let edits = moves::edits(&workspace, &analysis, &moves);
        if edits.is_empty() {
            return None;
        }
        Some(Locator { session: self, workspace: &workspace }.workspace_edit(&edits, Vec::new()))
    }

    /// Whether a file is in a project whose `promptls.toml` joins it to other homes than those of `settings`.
    /// A search that walks into such a project takes its names for those of our homes.
    fn has_other_homes(&self, file: &Path, settings: &Settings) -> bool {
        let mut own_homes = Host::ALL.into_iter().filter_map(|host| settings.home(host));
        if own_homes.any(|home| file.starts_with(home)) || !file.ancestors().map(paths::name).any(is_agent_folder) {
            return false;
        }
        let origin = self.origin_of(file);
        origin.promptls_toml.is_some() && !has_same_homes(&origin.settings(), settings)
    }
}

fn in_real_folder(workspace: &Workspace, path: &Path) -> Option<PathBuf> {
    Some(workspace.real_path(path.parent()?).join(path.file_name()?))
}
