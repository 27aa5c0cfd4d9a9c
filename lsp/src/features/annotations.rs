//! Inlay hints, semantic tokens and symbols.

use promptls_lint::editor::annotations::{self, Symbol};
use promptls_schemas::shape::Meaning;
use tower_lsp::lsp_types::*;

use crate::locator::Locator;
use crate::options::Feature;
use crate::session::Session;

impl Session {
    pub fn inlay_hints(&self, params: InlayHintParams) -> Option<Vec<InlayHint>> {
        let (view, locator) = self.view(Feature::InlayHints, &params.text_document.uri)?;
        let offset = |position| locator.offset(&view.document, position);
        let hints = view.inlay_hints(offset(params.range.start)..offset(params.range.end)).into_iter().map(|hint| {
            let location = hint.target.map(|target| locator.location(target));
            InlayHint {
                position: locator.position(&view.document, hint.offset),
                label: vec![InlayHintLabelPart { value: hint.label, location, ..Default::default() }].into(),
                padding_left: Some(true),
                padding_right: Some(true),
                kind: None,
                text_edits: None,
                tooltip: None,
                data: None,
            }
        });
        Some(hints.collect())
    }

    pub fn semantic_tokens(&self, params: SemanticTokensParams) -> Option<SemanticTokensResult> {
        let (view, locator) = self.view(Feature::SemanticTokens, &params.text_document.uri)?;
        let ranges = view.variables().into_iter().map(|(span, declares)| (locator.range(span), declares));
        let on_one_line = ranges.filter(|(range, _)| range.start.line == range.end.line && range.start != range.end);
        let tokens = on_one_line.scan(Position::default(), |last, (Range { start, end }, declares)| {
            let previous = std::mem::replace(last, start);
            Some(SemanticToken {
                delta_line: start.line - previous.line,
                delta_start: start.character - if start.line == previous.line { previous.character } else { 0 },
                length: end.character - start.character,
                token_type: 0,
                token_modifiers_bitset: declares.into(),
            })
        });
        Some(SemanticTokens { result_id: None, data: tokens.collect() }.into())
    }

    pub fn document_symbols(&self, params: DocumentSymbolParams) -> Option<DocumentSymbolResponse> {
        let (view, locator) = self.view(Feature::Symbols, &params.text_document.uri)?;
        Some(DocumentSymbolResponse::Flat(view.symbols().into_iter().map(|found| symbol(found, &locator)).collect()))
    }

    pub fn workspace_symbols(&self, params: WorkspaceSymbolParams) -> Option<Vec<SymbolInformation>> {
        // Editors ask again as the query grows.
        const MOST: usize = 256;
        self.options.offers(Feature::Symbols).then_some(())?;
        let unopened = self.roots().iter().filter(|&root| self.projects.iter().all(|open| open.origin.root != *root));
        let unopened: Vec<_> = unopened.map(|root| self.passing_project(root, Vec::new())).collect();
        let mut found: Vec<SymbolInformation> = Vec::new();
        for project in self.projects.iter().chain(&unopened) {
            let Some(analysis) = project.analysis() else { continue };
            let locator = Locator { session: self, workspace: &project.workspace };
            let symbols = annotations::search_symbols(&project.workspace, analysis, &params.query, MOST);
            // Projects share the user's home.
            let symbols = symbols.into_iter().map(|each| symbol(each, &locator));
            let new: Vec<_> = symbols.filter(|each| !found.contains(each)).collect();
            found.extend(new);
        }
        Some(found)
    }
}

#[expect(deprecated, reason = "the struct has no other constructor")]
fn symbol(symbol: Symbol, locator: &Locator) -> SymbolInformation {
    SymbolInformation {
        name: symbol.name.to_string(),
        kind: match symbol.meaning {
            Meaning::FieldId => SymbolKind::FIELD,
            Meaning::Variable => SymbolKind::VARIABLE,
            Meaning::RecipeOption => SymbolKind::BOOLEAN,
            Meaning::Agent => SymbolKind::CLASS,
            Meaning::Skill => SymbolKind::FUNCTION,
            _ => SymbolKind::OBJECT,
        },
        location: locator.location(symbol.name.span),
        container_name: Some(symbol.container).filter(|container| !container.is_empty()),
        tags: None,
        deprecated: None,
    }
}
