//! Completion items.

use promptls_lint::editor::completion::{Completion, Kind};
use promptls_schemas::shape::Meaning;
use tower_lsp::lsp_types::*;

use super::markdown;
use crate::options::Feature;
use crate::session::Session;

impl Session {
    pub fn completion(&self, params: CompletionParams) -> Option<CompletionResponse> {
        let (view, locator, offset) = self.view_at(Feature::Completion, &params.text_document_position)?;
        let item = |Completion { label, kind, documentation, span, text, caret, filter }| {
            let caret = caret.filter(|_| self.client.takes_snippets);
            let snippet = caret.map(|caret| format!("{}$0{}", escape(&text[..caret]), escape(&text[caret..])));
            CompletionItem {
                kind: Some(item_kind(kind)),
                label_details: summary(&documentation).filter(|_| self.client.takes_label_details),
                documentation: (!documentation.is_empty())
                    .then(|| Documentation::MarkupContent(markdown(documentation))),
                filter_text: (filter != label).then_some(filter),
                insert_text_format: caret.map(|_| InsertTextFormat::SNIPPET),
                text_edit: Some(locator.text_edit(span, snippet.unwrap_or(text)).into()),
                label,
                ..CompletionItem::default()
            }
        };
        Some(CompletionResponse::Array(view.completions(offset).into_iter().map(item).collect()))
    }
}

/// The first sentence of the documentation, as plain text to stand beside the label.
fn summary(documentation: &str) -> Option<CompletionItemLabelDetails> {
    let first = documentation.lines().next()?;
    let sentence = first.split_once(". ").map_or(first.trim_end_matches('.'), |(sentence, _)| sentence);
    Some(CompletionItemLabelDetails { detail: None, description: Some(sentence.replace('`', "")) })
}

/// `${name}` means something in a snippet too.
fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('$', "\\$").replace('}', "\\}")
}

fn item_kind(kind: Kind) -> CompletionItemKind {
    match kind {
        Kind::Key => CompletionItemKind::PROPERTY,
        Kind::Word => CompletionItemKind::ENUM_MEMBER,
        Kind::Folder => CompletionItemKind::FOLDER,
        Kind::Name(Meaning::FieldId) => CompletionItemKind::FIELD,
        Kind::Name(Meaning::Variable) => CompletionItemKind::VARIABLE,
        Kind::Name(Meaning::Tool) => CompletionItemKind::FUNCTION,
        Kind::Name(Meaning::Path) => CompletionItemKind::FILE,
        Kind::Name(_) => CompletionItemKind::REFERENCE,
    }
}
