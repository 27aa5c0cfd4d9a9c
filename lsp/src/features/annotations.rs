//! Inlay hints, code lenses and semantic tokens.

use serde_json::json;
use tower_lsp::lsp_types::*;

use super::Subject;
use crate::options::Feature;
use crate::session::Session;

/// A command of the editors' plugins.
const SHOW_PROMPT: &str = "promptls.showPrompt";

impl Session {
    pub fn inlay_hints(&self, params: InlayHintParams) -> Option<Vec<InlayHint>> {
        let subject = self.subject(Feature::InlayHints, &params.text_document.uri)?;
        let visible = subject.offset(params.range.start)..subject.offset(params.range.end);
        let Subject { view, locator } = subject;
        let hints = view.inlay_hints(visible).into_iter().map(|hint| {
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

    pub fn lenses(&self, params: CodeLensParams) -> Option<Vec<CodeLens>> {
        let uri = params.text_document.uri;
        let Subject { view, locator } = self.subject(Feature::CodeLens, &uri)?;
        let Some(lens) = view.lens() else { return Some(Vec::new()) };
        let command = if self.client.is_plugin {
            Command::new(lens.title, SHOW_PROMPT.to_owned(), Some(vec![json!({"uri": uri})]))
        } else {
            Command::new(lens.title, String::new(), None)
        };
        Some(vec![CodeLens { range: locator.range(lens.span), command: Some(command), data: None }])
    }

    pub fn semantic_tokens(&self, params: SemanticTokensParams) -> Option<SemanticTokensResult> {
        let Subject { view, locator } = self.subject(Feature::SemanticTokens, &params.text_document.uri)?;
        let mut data = Vec::new();
        let mut previous = Position::default();
        for variable in view.variables() {
            let Range { start, end } = locator.range(variable.span);
            if start.line != end.line || start == end {
                continue;
            }
            data.push(SemanticToken {
                delta_line: start.line - previous.line,
                delta_start: start.character - if start.line == previous.line { previous.character } else { 0 },
                length: end.character - start.character,
                token_type: 0,
                token_modifiers_bitset: variable.declares.into(),
            });
            previous = start;
        }
        Some(SemanticTokens { result_id: None, data }.into())
    }
}
