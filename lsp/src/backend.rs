//! Routes each message to the session, and starts the thread that follows the disk.

use std::sync::{Arc, OnceLock};
use std::{io, thread};

use parking_lot::{Mutex, MutexGuard};
use promptls_lint::workspace::Stamp;
use serde::Serialize;
use serde_json::Value;
use tower_lsp::LanguageServer;
use tower_lsp::jsonrpc::{Id, Result};
use tower_lsp::lsp_types::*;

use crate::capabilities;
use crate::options::{self, Options};
use crate::outbox::to_json;
use crate::session::Session;
use crate::transport::{Server, guarded};
use crate::watch::Watcher;

pub struct Backend {
    session: Arc<Mutex<Session>>,
    /// What had been read when the watcher was last woken.
    stamp: Mutex<(usize, Vec<Stamp>)>,
    wake_watcher: OnceLock<Box<dyn Fn() + Send + Sync>>,
    written_result: Mutex<Option<String>>,
}

impl Backend {
    pub fn new(session: Session) -> Backend {
        Backend {
            stamp: Mutex::new(session.stamp()),
            session: Arc::new(Mutex::new(session)),
            wake_watcher: OnceLock::new(),
            written_result: Mutex::new(None),
        }
    }

    fn session(&self) -> MutexGuard<'_, Session> {
        self.session.lock()
    }

    /// Leaves `result` for [`Server::take_written_result`].
    fn write<T: Serialize>(&self, result: Option<T>) -> Result<Option<T>> {
        *self.written_result.lock() = Some(to_json(&result));
        Ok(None)
    }

    fn start_watching(&self) -> io::Result<Box<dyn Fn() + Send + Sync>> {
        const MAIN_THREADS_STACK: usize = 8 << 20;
        let (watcher, session) = (Watcher::new()?, self.session.clone());
        let waker = Box::new(watcher.waker());
        thread::Builder::new().stack_size(MAIN_THREADS_STACK).spawn(move || follow_disk(watcher, &session))?;
        Ok(waker)
    }
}

fn follow_disk(mut watcher: Watcher, session: &Mutex<Session>) {
    let (mut folders, mut stamp) = (Vec::new(), None);
    loop {
        {
            let session = session.lock();
            if stamp != Some(session.stamp()) {
                (folders, stamp) = (session.folders_read(), Some(session.stamp()));
            }
        }
        let unwatched = watcher.follow(&folders);
        let mut changes = if unwatched.folders.is_empty() { watcher.next() } else { unwatched };
        if !changes.folders.is_empty() {
            // No request should wait while a large home is read again.
            let snapshots = session.lock().snapshots();
            guarded(|| changes.try_on(snapshots));
        }
        let mut session = session.lock();
        guarded(|| {
            session.disk_changed(&changes);
            session.publish();
        });
    }
}

impl Server for Backend {
    fn settle(&self) {
        let mut session = self.session();
        session.publish();
        let stamp = session.stamp();
        if *self.stamp.lock() != stamp && !session.projects.is_empty() {
            *self.stamp.lock() = stamp;
            let without = |error: io::Error| -> Box<dyn Fn() + Send + Sync> {
                session
                    .outbox
                    .warn(format!("Files cannot be watched ({error}), so only edits in open files are seen."));
                Box::new(|| ())
            };
            self.wake_watcher.get_or_init(|| self.start_watching().unwrap_or_else(without))();
        }
    }

    fn receive_reply(&self, id: Id, result: Value) {
        self.session().receive_reply(id, result);
    }

    fn take_written_result(&self) -> Option<String> {
        self.written_result.lock().take()
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        self.session().initialize(params);
        let info = ServerInfo { name: "promptls".to_owned(), version: Some(env!("CARGO_PKG_VERSION").to_owned()) };
        Ok(InitializeResult { capabilities: capabilities::offered(), server_info: Some(info) })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.session().request_settings();
    }

    async fn shutdown(&self) -> Result<()> {
        // With no projects, a change on disk has nothing to publish.
        let mut session = self.session();
        *session = Session::new(session.outbox.clone());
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

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.session().open(params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.session().edit(params);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.session().close(&params.text_document.uri);
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.write(self.session().hover(params))
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        self.write(self.session().completion(params))
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        self.write(self.session().definition(params))
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.write(self.session().references(params))
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        self.write(self.session().links(params))
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        self.session().prepare_rename(params)
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        self.write(self.session().rename(params)?)
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        self.write(self.session().actions(params))
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.write(self.session().inlay_hints(params))
    }

    async fn semantic_tokens_full(&self, params: SemanticTokensParams) -> Result<Option<SemanticTokensResult>> {
        self.write(self.session().semantic_tokens(params))
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        self.write(self.session().document_symbols(params))
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<Vec<SymbolInformation>>> {
        self.write(self.session().workspace_symbols(params))
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        self.session().execute(params).map(Some)
    }
}
