//! Messages to the client. They are written at once, on the thread that made them.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::Mutex;
use serde::Serialize;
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

    pub fn warn(&self, message: impl AsRef<str>) {
        let message = format!("promptls: {}", message.as_ref());
        self.notify::<ShowMessage>(&ShowMessageParams { typ: MessageType::WARNING, message });
    }

    pub fn send(&self, message: &impl Serialize) {
        self.write_frame(&[&to_json(message)]);
    }

    /// Answers a request with a result that is JSON already.
    pub fn respond(&self, id: &Id, result: &str) {
        self.write_frame(&[r#"{"jsonrpc":"2.0","id":"#, &to_json(id), r#","result":"#, result, "}"]);
    }

    fn write_frame(&self, body: &[&str]) {
        // Standard output is line-buffered: ending in a newline makes the frame one write, and one wake-up.
        let header = format!("Content-Length: {}\r\n\r\n", body.iter().map(|part| part.len()).sum::<usize>() + 1);
        let frame = [&[header.as_str()], body, &["\n"]].concat().concat();
        // If the client is gone, the end of input is about to say so.
        drop(self.0.lock().write_all(frame.as_bytes()));
    }
}

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("protocol types are JSON")
}
