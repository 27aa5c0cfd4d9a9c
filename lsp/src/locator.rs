//! Spans as the client's URIs, ranges and edits.

use promptls_lint::Move;
use std::collections::BTreeMap;
use std::iter;
use std::path::Path;
use std::sync::Arc;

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
        self.tab(real).map_or_else(|| uri::from_path(real), |tab| tab.uri.clone())
    }

    /// [`Locator::uri`], encoded once for each document.
    pub fn document_uri(&self, file: FileId) -> Url {
        let document = self.workspace.document(file);
        match self.tab(&document.path) {
            Some(tab) => tab.uri.clone(),
            None => document.cached(|document| uri::from_path(&document.path)).clone(),
        }
    }

    pub fn location(&self, span: Span) -> Location {
        Location::new(self.document_uri(span.file), self.range(span))
    }

    pub fn range(&self, span: Span) -> Range {
        let document = self.workspace.document(span.file);
        Range::new(self.position(&document, span.start()), self.position(&document, span.end()))
    }

    pub fn position(&self, document: &Document, offset: usize) -> Position {
        positions::position(document, offset, self.hides_bom(document))
    }

    pub fn offset(&self, document: &Document, position: Position) -> usize {
        positions::offset(document, position, self.hides_bom(document))
    }

    /// Whether the client can make an edit. It cannot reach a byte order mark that it does not show, and it would
    /// damage a closed file that has changed unseen.
    pub fn can_make(&self, edit: &Edit) -> bool {
        let document = self.workspace.document(edit.span.file);
        let touches_hidden_bom = !edit.span.is_empty() && edit.span.start() == 0 && self.hides_bom(&document);
        !touches_hidden_bom && document.fault.is_none() && !self.workspace.is_stale(&document)
    }

    pub fn text_edit(&self, span: Span, text: impl Into<String>) -> TextEdit {
        TextEdit::new(self.range(span), text.into())
    }

    /// Makes `edits`, and then `operations`, which only a client that takes versioned edits can.
    pub fn workspace_edit(&self, edits: &[Edit], operations: Vec<DocumentChangeOperation>) -> WorkspaceEdit {
        let mut by_file: BTreeMap<FileId, Vec<TextEdit>> = BTreeMap::new();
        for edit in edits {
            by_file.entry(edit.span.file).or_default().push(self.text_edit(edit.span, &edit.text));
        }
        let by_path = by_file.into_iter().map(|(file, edits)| (self.workspace.document(file).path.clone(), edits));
        self.edit_of(by_path, operations)
    }

    /// For a file that nothing need have read.
    pub fn insertion_at_start(&self, real: &Path, text: String) -> WorkspaceEdit {
        self.edit_of(iter::once((real.into(), vec![TextEdit::new(Range::default(), text)])), Vec::new())
    }

    fn edit_of(
        &self,
        by_path: impl Iterator<Item = (Arc<Path>, Vec<TextEdit>)>,
        operations: Vec<DocumentChangeOperation>,
    ) -> WorkspaceEdit {
        if !self.session.client.takes_versioned_edits && operations.is_empty() {
            return WorkspaceEdit::new(by_path.map(|(path, edits)| (self.uri(&path), edits)).collect());
        }
        let changes = by_path.map(|(path, edits)| self.change(&path, edits)).chain(operations).collect();
        WorkspaceEdit { document_changes: Some(DocumentChanges::Operations(changes)), ..Default::default() }
    }

    pub fn renaming(&self, moved: &Move) -> DocumentChangeOperation {
        let (old_uri, new_uri) = (self.uri(&moved.from), self.uri(&moved.to));
        DocumentChangeOperation::Op(ResourceOp::Rename(RenameFile {
            old_uri,
            new_uri,
            options: None,
            annotation_id: None,
        }))
    }

    /// The operations that create a file with its text.
    pub fn creation(&self, path: &Path, text: &str) -> Vec<DocumentChangeOperation> {
        let create = CreateFile { uri: self.uri(path), options: None, annotation_id: None };
        let fill = self.change(path, vec![TextEdit::new(Range::default(), text.to_owned())]);
        vec![DocumentChangeOperation::Op(ResourceOp::Create(create)), fill]
    }

    fn change(&self, real: &Path, edits: Vec<TextEdit>) -> DocumentChangeOperation {
        let version = self.tab(real).map(|tab| tab.version);
        let text_document = OptionalVersionedTextDocumentIdentifier { uri: self.uri(real), version };
        let edits = edits.into_iter().map(OneOf::Left).collect();
        DocumentChangeOperation::Edit(TextDocumentEdit { text_document, edits })
    }

    /// An editor drops the byte order mark when it loads a file.
    pub fn hides_bom(&self, document: &Document) -> bool {
        document.bom_len() > 0 && !self.tab(&document.path).is_some_and(OpenFile::shows_bom)
    }

    fn tab(&self, real: &Path) -> Option<&OpenFile> {
        self.session.open.at(real).next()
    }
}
