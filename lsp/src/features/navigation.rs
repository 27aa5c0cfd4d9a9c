//! Requests about the name at a position.

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use super::{markdown, refusal};
use crate::options::Feature;
use crate::session::Session;

impl Session {
    pub fn hover(&self, params: HoverParams) -> Option<Hover> {
        let (view, locator, offset) = self.view_at(Feature::Hover, &params.text_document_position_params)?;
        let (text, span) =
            view.hover(offset, &|path| self.client.follows_links.then(|| String::from(locator.uri(path))))?;
        Some(Hover { contents: HoverContents::Markup(markdown(text)), range: Some(locator.range(span)) })
    }

    pub fn definition(&self, params: GotoDefinitionParams) -> Option<GotoDefinitionResponse> {
        let (view, locator, offset) = self.view_at(Feature::Navigation, &params.text_document_position_params)?;
        Some(locator.location(view.definition(offset)?).into())
    }

    pub fn references(&self, params: ReferenceParams) -> Option<Vec<Location>> {
        let (view, locator, offset) = self.view_at(Feature::Navigation, &params.text_document_position)?;
        let spans = self.across_roots(view, |view| view.references(offset, params.context.include_declaration));
        Some(spans.into_iter().map(|span| locator.location(span)).collect())
    }

    pub fn links(&self, params: DocumentLinkParams) -> Option<Vec<DocumentLink>> {
        let (view, locator) = self.view(Feature::Links, &params.text_document.uri)?;
        let links = view.links().into_iter().map(|(span, file)| DocumentLink {
            range: locator.range(span),
            target: Some(locator.document_uri(file)),
            tooltip: None,
            data: None,
        });
        Some(links.collect())
    }

    pub fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        let Some((view, locator, offset)) = self.view_at(Feature::Rename, &params) else { return Ok(None) };
        Ok(view.renamable(offset).map_err(refusal)?.map(|name| PrepareRenameResponse::RangeWithPlaceholder {
            range: locator.range(name.content_span()),
            placeholder: name.to_string(),
        }))
    }

    pub fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let Some((view, locator, offset)) = self.view_at(Feature::Rename, &params.text_document_position) else {
            return Ok(None);
        };
        let edits = self.across_roots(view, |view| view.rename(offset, &params.new_name)).map_err(refusal)?;
        Ok(edits.map(|edits| locator.workspace_edit(&edits, None)))
    }
}
