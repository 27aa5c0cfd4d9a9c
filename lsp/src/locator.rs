//! Spans as the client's URIs, ranges and edits.

use std::collections::BTreeMap;
use std::path::Path;

use promptls_lint::{Document, Edit, FileId, Span, Workspace};
use tower_lsp::lsp_types::*;

use crate::open_file::OpenFile;
use crate::session::Session;
use crate::{positions, uri};

pub struct Locator<'a> {
    pub session: &'a Session,
    pub workspace: &'a Workspace,
}

impl Locator<'_> {
    /// An open file keeps the URI that the client gave it, which may go through a link.
    pub fn uri(&self, real: &Path) -> Url {
        self.open(real).map_or_else(|| uri::from_path(real), |open| open.uri.clone())
    }

    /// [`Locator::uri`], encoded once for each document.
    pub fn document_uri(&self, file: FileId) -> Url {
        struct Encoded(Url);
        let document = self.workspace.document(file);
        let encoded = || &document.memo(|| Encoded(uri::from_path(&document.path))).0;
        self.open(&document.path).map_or_else(encoded, |open| &open.uri).clone()
    }

    pub fn location(&self, span: Span) -> Location {
        Location::new(self.document_uri(span.file), self.range(span))
    }

    pub fn range(&self, span: Span) -> Range {
        let document = self.workspace.document(span.file);
        Range::new(self.position(&document, span.start()), self.position(&document, span.end()))
    }

    pub fn position(&self, document: &Document, offset: usize) -> Position {
        positions::position(document, offset, self.hidden(document))
    }

    pub fn offset(&self, document: &Document, position: Position) -> usize {
        positions::offset(document, position, self.hidden(document))
    }

    /// Whether the client can make an edit: it cannot reach a byte order mark that it does not show.
    pub fn can_make(&self, edit: &Edit) -> bool {
        edit.span.is_empty() || edit.span.start() >= self.hidden(&self.workspace.document(edit.span.file))
    }

    pub fn text_edit(&self, span: Span, text: impl Into<String>) -> TextEdit {
        TextEdit::new(self.range(span), text.into())
    }

    /// Makes `edits`, after creating a file with its text if one is given.
    pub fn workspace_edit(&self, edits: &[Edit], creates: Option<(&Path, &str)>) -> WorkspaceEdit {
        let mut by_file: BTreeMap<FileId, Vec<TextEdit>> = BTreeMap::new();
        for edit in edits {
            by_file.entry(edit.span.file).or_default().push(self.text_edit(edit.span, &edit.text));
        }
        if !self.session.client.takes_versioned_edits && creates.is_none() {
            return WorkspaceEdit::new(
                by_file.into_iter().map(|(file, edits)| (self.document_uri(file), edits)).collect(),
            );
        }
        let change = |path: &Path, uri: Url, edits: Vec<TextEdit>| {
            let version = self.open(path).map(|open| open.version);
            let text_document = OptionalVersionedTextDocumentIdentifier { uri, version };
            let edits = edits.into_iter().map(OneOf::Left).collect();
            DocumentChangeOperation::Edit(TextDocumentEdit { text_document, edits })
        };
        let mut operations = Vec::new();
        if let Some((path, text)) = creates {
            let create = CreateFile { uri: self.uri(path), options: None, annotation_id: None };
            operations.push(DocumentChangeOperation::Op(ResourceOp::Create(create)));
            operations.push(change(path, self.uri(path), vec![TextEdit::new(Range::default(), text.to_owned())]));
        }
        for (file, edits) in by_file {
            operations.push(change(&self.workspace.document(file).path, self.document_uri(file), edits));
        }
        WorkspaceEdit { document_changes: Some(DocumentChanges::Operations(operations)), ..Default::default() }
    }

    /// An editor drops the byte order mark when it loads a file.
    fn hidden(&self, document: &Document) -> usize {
        let is_shown = || self.open(&document.path).is_some_and(OpenFile::shows_bom);
        if document.bom_len() == 0 || is_shown() { 0 } else { document.bom_len() }
    }

    fn open(&self, real: &Path) -> Option<&OpenFile> {
        self.session.open.values().find(|open| open.real.as_os_str() == real.as_os_str())
    }
}
