//! Routes each message to the session, and starts the thread that follows the disk.

use std::sync::{Arc, OnceLock};
use std::thread;

use parking_lot::{Mutex, MutexGuard};
use promptls_lint::say;
use serde_json::Value;
use tower_lsp::LanguageServer;
use tower_lsp::jsonrpc::{Id, Result};
use tower_lsp::lsp_types::*;

use crate::log::{Panic, guarded};
use crate::options::{self, Options};
use crate::session::Session;
use crate::transport::Server;
use crate::watch::{Changes, Waker, Watcher};
use crate::{capabilities, uri};

pub struct Backend {
    session: Arc<Mutex<Session>>,
    /// Set once there is something to watch.
    watcher: OnceLock<Waker>,
}

impl Backend {
    pub fn new(session: Session) -> Backend {
        Backend { session: Arc::new(Mutex::new(session)), watcher: OnceLock::new() }
    }

    fn session(&self) -> MutexGuard<'_, Session> {
        self.session.lock()
    }

    fn start_watching(&self, session: &Session) -> Waker {
        const MAIN_THREADS_STACK: usize = 8 << 20;
        let watcher = Watcher::new().unwrap_or_else(Watcher::polling);
        let (waker, shared) = (watcher.waker(), self.session.clone());
        let builder = thread::Builder::new().name("disk".to_owned()).stack_size(MAIN_THREADS_STACK);
        if let Err(error) = builder.spawn(move || follow_disk(watcher, &shared)) {
            session
                .outbox
                .warn(&say!("Files cannot be watched ({error}), so only edits in open files are seen.", error));
        }
        waker
    }
}

fn follow_disk(mut watcher: Watcher, session: &Mutex<Session>) {
    loop {
        if let Err(panic) = guarded(|| pass_on_changes(&mut watcher, session)) {
            session.lock().report(panic);
        }
    }
}

fn pass_on_changes(watcher: &mut Watcher, session: &Mutex<Session>) {
    let reads = session.lock().take_unwatched();
    let mut changes = watcher.follow(reads);
    if let Some(cause) = watcher.take_failure() {
        let message = say!(
            "Some folders cannot be watched ({cause}), so changes on disk are seen only after a few seconds.",
            cause
        );
        session.lock().outbox.warn(&message);
    }
    if changes.folders.is_empty() {
        changes = watcher.next();
    }
    if !changes.folders.is_empty() {
        // No request should wait while a large home is read again.
        let snapshots = session.lock().snapshots();
        if !changes.folders_differ(snapshots) {
            // The text of an open file hides its absence from a snapshot.
            changes.written.extend(session.lock().open_files_in(&changes.folders));
            changes.folders.clear();
        }
    }
    if !changes.is_empty() {
        let mut session = session.lock();
        session.disk_changed(&changes);
        session.publish();
    }
}

impl Server for Backend {
    fn settle(&self) {
        let mut session = self.session();
        session.publish();
        if session.has_unwatched() {
            self.watcher.get_or_init(|| self.start_watching(&session)).wake();
        }
    }

    fn receive_reply(&self, id: Id, result: Value) {
        self.session().receive_reply(id, result);
    }

    fn report(&self, panic: Panic) {
        self.session().report(panic);
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let mut session = self.session();
        // The transport has put the client's own parameters here, unread.
        session.initialize(&params.initialization_options.unwrap_or_default());
        let info = ServerInfo { name: "promptls".to_owned(), version: Some(env!("CARGO_PKG_VERSION").to_owned()) };
        Ok(InitializeResult { capabilities: capabilities::offered(&session.client), server_info: Some(info) })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.session().request_settings();
    }

    async fn shutdown(&self) -> Result<()> {
        self.session().shut_down();
        Ok(())
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        match params.settings.get(options::SECTION) {
            Some(section) => self.session().configure(Options::read(section)),
            None => self.session().request_settings(),
        }
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        self.session().change_roots(params.event);
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let paths = params.changes.iter().filter_map(|change| uri::to_path(&change.uri)).collect();
        self.session().disk_changed(&Changes { paths, ..Changes::default() });
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.session().open(params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.session().edit(params);
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {}

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.session().close(&params.text_document.uri);
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        Ok(self.session().hover(params))
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        Ok(self.session().completion(params))
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        Ok(self.session().definition(params))
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        Ok(self.session().references(params))
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        Ok(self.session().links(params))
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        self.session().prepare_rename(params)
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        self.session().rename(params)
    }

    async fn will_rename_files(&self, params: RenameFilesParams) -> Result<Option<WorkspaceEdit>> {
        Ok(self.session().will_move(params))
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        Ok(self.session().actions(params))
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        Ok(self.session().lenses(params))
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        Ok(self.session().inlay_hints(params))
    }

    async fn semantic_tokens_full(&self, params: SemanticTokensParams) -> Result<Option<SemanticTokensResult>> {
        Ok(self.session().semantic_tokens(params))
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        Ok(self.session().document_symbols(params))
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<Vec<SymbolInformation>>> {
        Ok(self.session().workspace_symbols(params))
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        self.session().execute(params).map(Some)
    }
}
