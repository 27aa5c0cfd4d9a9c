//! Completion items.

use promptls_lint::editor::completion::{Completion, Kind};
use promptls_schemas::shape::Meaning;
use tower_lsp::lsp_types::*;

use super::Skeletons;
use crate::locator::Locator;
use crate::options::Feature;
use crate::session::Session;
use crate::{markup, uri};

/// VS Code's, which other editors copy.
const REOPEN: &str = "editor.action.triggerSuggest";

impl Session {
    pub fn completion(&self, params: CompletionParams) -> Option<CompletionResponse> {
        let at = params.text_document_position;
        let mut items = Vec::new();
        if let Some(skeletons) = self.skeletons(Feature::Completion, &uri::to_path(&at.text_document.uri)?)
            && at.position <= skeletons.range.end
        {
            items = self.skeleton_items(skeletons);
        }
        match self.subject(Feature::Completion, &at.text_document.uri) {
            Some(subject) => {
                let completions = subject.view.completions(subject.offset(at.position));
                items.extend(completions.into_iter().map(|completion| self.item(completion, &subject.locator)));
            }
            None if items.is_empty() => return None,
            None => {}
        }
        // Without this, editors sort by label.
        for (index, item) in items.iter_mut().enumerate() {
            item.sort_text = Some(format!("{index:05}"));
        }
        Some(CompletionResponse::Array(items))
    }

    fn item(&self, completion: Completion, locator: &Locator) -> CompletionItem {
        let Completion { label, kind, documentation, span, mut text, caret, filter, mut continues } = completion;
        let mut item = CompletionItem { kind: Some(self.item_kind(kind)), ..CompletionItem::default() };
        if let Some(caret) = caret {
            if self.client.takes_snippets {
                text = format!("{}$0{}", escape(&text[..caret]), escape(&text[caret..]));
                item.insert_text_format = Some(InsertTextFormat::SNIPPET);
            } else {
                continues = false;
            }
        }
        if let Some(first_line) = documentation.lines().next() {
            if self.client.takes_label_details {
                let description = Some(markup::plain(first_line));
                item.label_details = Some(CompletionItemLabelDetails { detail: None, description });
            }
            let content = markup::content(documentation, self.client.documentation_is_markdown);
            item.documentation = Some(match content.kind {
                MarkupKind::Markdown => Documentation::MarkupContent(content),
                MarkupKind::PlainText => Documentation::String(content.value),
            });
        }
        if continues && self.client.reopens_completions {
            item.command = Some(Command::new(String::new(), REOPEN.to_owned(), None));
        }
        if filter != label {
            item.filter_text = Some(filter);
        }
        CompletionItem { label, text_edit: Some(locator.text_edit(span, text).into()), ..item }
    }

    fn skeleton_items(&self, Skeletons { offers, range, typed }: Skeletons) -> Vec<CompletionItem> {
        let mut items = Vec::new();
        for offer in offers {
            let (text, format) = if self.client.takes_snippets {
                (offer.snippet.clone(), InsertTextFormat::SNIPPET)
            } else {
                (offer.text(), InsertTextFormat::PLAIN_TEXT)
            };
            items.push(CompletionItem {
                kind: Some(CompletionItemKind::SNIPPET),
                documentation: Some(Documentation::String(offer.text())),
                // It stays in the list whichever word or fence the user has begun.
                filter_text: Some(format!("{typed}{}", offer.title)),
                insert_text_format: Some(format),
                text_edit: Some(TextEdit::new(range, text).into()),
                label: offer.title,
                ..CompletionItem::default()
            });
        }
        items
    }

    fn item_kind(&self, kind: Kind) -> CompletionItemKind {
        let takes_all = self.client.takes_all_completion_kinds;
        match kind {
            Kind::Key => CompletionItemKind::PROPERTY,
            Kind::Word if takes_all => CompletionItemKind::ENUM_MEMBER,
            Kind::Word => CompletionItemKind::VALUE,
            Kind::Folder if takes_all => CompletionItemKind::FOLDER,
            Kind::Folder | Kind::Name(Meaning::Path) => CompletionItemKind::FILE,
            Kind::Name(Meaning::FieldId) => CompletionItemKind::FIELD,
            Kind::Name(Meaning::Variable) => CompletionItemKind::VARIABLE,
            Kind::Name(Meaning::Tool) => CompletionItemKind::FUNCTION,
            Kind::Name(_) => CompletionItemKind::REFERENCE,
        }
    }
}

/// `${name}` means something in a snippet too.
fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('$', "\\$").replace('}', "\\}")
}
