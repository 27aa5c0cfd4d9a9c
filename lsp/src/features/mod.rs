//! Requests. Each converts a position, asks the analysis and converts back; a file that is not ours gets no answer.

pub mod actions;
mod annotations;
pub mod commands;
mod completion;
mod navigation;

use std::path::PathBuf;

use promptls_lint::Analysis;
use promptls_lint::editor::View;
use promptls_lint::targets::Site;
use tower_lsp::jsonrpc::{Error, ErrorCode};
use tower_lsp::lsp_types::{MarkupContent, MarkupKind, TextDocumentPositionParams, Url};

use crate::locator::Locator;
use crate::options::Feature;
use crate::project::Project;
use crate::session::Session;
use crate::uri;

impl Session {
    fn view(&self, feature: Feature, uri: &Url) -> Option<(View<'_>, Locator<'_>)> {
        let path = uri::to_path(uri).filter(|_| self.options.offers(feature))?;
        let view = self.project_of(&path)?.view(&path, &self.options.context)?;
        let locator = Locator { session: self, workspace: view.workspace };
        Some((view, locator))
    }

    fn view_at(&self, feature: Feature, at: &TextDocumentPositionParams) -> Option<(View<'_>, Locator<'_>, usize)> {
        let (view, locator) = self.view(feature, &at.text_document.uri)?;
        let offset = locator.offset(&view.document, at.position);
        Some((view, locator, offset))
    }

    /// Asks about a name whose uses may lie in any root that shares this file's homes, open or not.
    fn across_roots<T>(&self, view: View, ask: impl FnOnce(View) -> T) -> T {
        let workspace = view.workspace;
        let shares_homes = |project: &Project| project.workspace.settings.homes == workspace.settings.homes;
        let open = self.projects.iter().filter(|project| shares_homes(project)).flat_map(Project::targets);
        let mut paths: Vec<PathBuf> = open.collect();
        for root in self.roots().iter().filter(|root| shares_homes(&self.passing_project(root, Vec::new()))) {
            let project = Site::at(workspace, root.clone());
            let names = view.analysis.kinds(view.document.id).map(|kind| kind.host.folder());
            let folders = names.chain([".agents"]).map(|name| project.project.join(name));
            paths.extend(folders.filter(|folder| !project.is_user_home && workspace.find_folder(folder).is_some()));
        }
        if self.project_of(&view.path).is_some_and(|own| own.targets() == paths) {
            return ask(view);
        }
        ask(View { analysis: &Analysis::run(workspace, &paths), ..view })
    }
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

/// An error whose message is for the user.
fn refusal(message: String) -> Error {
    const REQUEST_FAILED: i64 = -32803;
    Error { code: ErrorCode::ServerError(REQUEST_FAILED), message: message.into(), data: None }
}
