//! Requests. Each converts a position, asks the analysis and converts back; a file that is not ours gets no answer.

pub mod actions;
mod annotations;
pub mod commands;
mod completion;
mod navigation;

use promptls_lint::editor::View;
use tower_lsp::jsonrpc::{Error, ErrorCode};
use tower_lsp::lsp_types::{MarkupContent, MarkupKind, TextDocumentPositionParams, Url};

use crate::locator::Locator;
use crate::options::Feature;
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
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

/// An error whose message is for the user.
fn refusal(message: String) -> Error {
    const REQUEST_FAILED: i64 = -32803;
    Error { code: ErrorCode::ServerError(REQUEST_FAILED), message: message.into(), data: None }
}
