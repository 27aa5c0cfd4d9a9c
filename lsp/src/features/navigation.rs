//! Requests about the name at a position.

use std::path::Path;

use promptls_lint::Analysis;
use promptls_lint::editor::View;
use tower_lsp::lsp_types::*;

use super::Subject;
use super::search::Depth;
use crate::markup;
use crate::options::Feature;
use crate::session::Session;

impl Session {
    pub fn hover(&self, params: HoverParams) -> Option<Hover> {
        let at = params.text_document_position_params;
        let subject = self.subject(Feature::Hover, &at.text_document.uri)?;
        let link_to =
            |path: &Path| if self.client.follows_links { Some(subject.locator.uri(path).into()) } else { None };
        let hover = subject.view.hover(subject.offset(at.position), &link_to)?;
        Some(Hover {
            contents: HoverContents::Markup(markup::content(hover.markdown, self.client.hover_is_markdown)),
            range: Some(subject.locator.range(hover.span)),
        })
    }

    pub fn definition(&self, params: GotoDefinitionParams) -> Option<GotoDefinitionResponse> {
        let at = params.text_document_position_params;
        let subject = self.subject(Feature::Navigation, &at.text_document.uri)?;
        Some(subject.locator.location(subject.view.definition(subject.offset(at.position))?).into())
    }

    pub fn references(&self, params: ReferenceParams) -> Option<Vec<Location>> {
        let at = params.text_document_position;
        let own = self.subject(Feature::Navigation, &at.text_document.uri)?.view;
        // What is read only for this search need not be kept or watched.
        let workspace = own.workspace.snapshot();
        let analysis = Analysis::load(&workspace, &self.search_targets(&workspace, &own.path, Depth::HostFolders));
        let subject = self.subject_of(View { workspace: &workspace, analysis: &analysis, ..own });
        let spans = subject.view.references(subject.offset(at.position), params.context.include_declaration);
        Some(spans.into_iter().map(|span| subject.locator.location(span)).collect())
    }

    pub fn links(&self, params: DocumentLinkParams) -> Option<Vec<DocumentLink>> {
        let Subject { view, locator } = self.subject(Feature::Links, &params.text_document.uri)?;
        let links = view.links().into_iter().map(|link| DocumentLink {
            range: locator.range(link.span),
            target: Some(locator.document_uri(link.target)),
            tooltip: None,
            data: None,
        });
        Some(links.collect())
    }
}
