//! Requests. Each converts a position, asks the analysis and converts back; a file that is not ours gets no answer.

pub mod actions;
mod annotations;
pub mod commands;
mod completion;
pub mod diagnostics;
mod inspection;
mod navigation;
mod preview;
mod rename;
mod search;
mod symbols;

use std::path::Path;

use promptls_lint::editor::{View, skeletons};
use tower_lsp::jsonrpc::{Error, ErrorCode};
use tower_lsp::lsp_types::{Position, Range, Url};

use crate::locator::Locator;
use crate::options::Feature;
use crate::session::Session;
use crate::uri;

/// A file of ours, and the means to speak of it to the client.
struct Subject<'a> {
    view: View<'a>,
    locator: Locator<'a>,
}

/// What a file that is still empty can start from.
struct Skeletons {
    offers: Vec<skeletons::Offer>,
    /// What has been typed.
    range: Range,
    typed: String,
}

impl Session {
    /// `None` if the feature is switched off, or the file is not open or not ours.
    fn subject(&self, feature: Feature, uri: &Url) -> Option<Subject<'_>> {
        if !self.options.offers(feature) {
            return None;
        }
        let path = uri::to_path(uri)?;
        Some(self.subject_of(self.project_of(&path)?.view(&path, &self.options.context)?))
    }

    fn subject_of<'a>(&'a self, view: View<'a>) -> Subject<'a> {
        Subject { locator: Locator { session: self, workspace: view.workspace }, view }
    }

    /// An empty file need not be ours yet.
    fn skeletons(&self, feature: Feature, path: &Path) -> Option<Skeletons> {
        let typed = self.open.get(path)?.first_word_alone()?;
        let project = self.project_of(path)?;
        let offers = skeletons::offers(&project.workspace, project.analysis()?, path);
        if offers.is_empty() || !self.options.offers(feature) {
            return None;
        }
        let range = Range::new(Position::default(), Position::new(0, typed.encode_utf16().count() as u32));
        Some(Skeletons { offers, range, typed })
    }
}

impl Subject<'_> {
    fn offset(&self, position: Position) -> usize {
        self.locator.offset(&self.view.document, position)
    }
}

/// An error whose message is for the user.
fn refusal(message: String) -> Error {
    const REQUEST_FAILED: i64 = -32803;
    Error { code: ErrorCode::ServerError(REQUEST_FAILED), message: message.into(), data: None }
}
