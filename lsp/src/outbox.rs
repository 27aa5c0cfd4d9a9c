//! Messages to the client. They are written at once, on the thread that made them.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::Mutex;
use serde::Serialize;
use serde_json::Value;
use tower_lsp::jsonrpc::Id;
use tower_lsp::lsp_types::notification::{Notification, ShowMessage};
use tower_lsp::lsp_types::request::Request;
use tower_lsp::lsp_types::{MessageType, ShowMessageParams};

#[derive(Clone)]
pub struct Outbox(Arc<Mutex<dyn Write + Send>>);

#[derive(Serialize)]
struct Call<P> {
    jsonrpc: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Id>,
    method: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    params: Option<P>,
}

impl Outbox {
    pub fn new(output: impl Write + Send + 'static) -> Outbox {
        Outbox(Arc::new(Mutex::new(output)))
    }

    pub fn notify<N: Notification>(&self, params: &N::Params) {
        self.send(&Call { jsonrpc: "2.0", id: None, method: N::METHOD, params: Some(params) });
    }

    /// Returns the id that the reply will carry.
    pub fn request<R: Request>(&self, params: Option<R::Params>) -> Id {
        static SENT: AtomicU32 = AtomicU32::new(0);
        let id = Id::Number(SENT.fetch_add(1, Ordering::Relaxed).into());
        self.send(&Call { jsonrpc: "2.0", id: Some(id.clone()), method: R::METHOD, params });
        id
    }

    /// Shows the user a message, and logs it.
    pub fn warn(&self, message: &str) {
        tracing::warn!("{message}");
        let message = format!("promptls: {message}");
        self.notify::<ShowMessage>(&ShowMessageParams { typ: MessageType::WARNING, message });
    }

    pub fn send(&self, message: &impl Serialize) {
        let body = serde_json::to_string(message).expect("protocol types are JSON");
        // Standard output is line-buffered: ending in a newline makes the frame one write, and one wake-up.
        let frame = format!("Content-Length: {}\r\n\r\n{body}\n", body.len() + 1);
        if let Err(error) = self.0.lock().write_all(frame.as_bytes()) {
            tracing::info!("the client no longer reads: {error}");
        }
    }
}

/// A preview, an explanation or an inspection may now differ.
pub enum Changed {}

impl Notification for Changed {
    type Params = Value;
    const METHOD: &'static str = "promptls/changed";
}

/// A name in the picked context has followed its rename.
pub enum ContextRenamed {}

impl Notification for ContextRenamed {
    type Params = Value;
    const METHOD: &'static str = "promptls/contextRenamed";
}
