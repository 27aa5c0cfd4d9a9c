//! Feeds tower-lsp's service from a blocking reader. Its own transport needs a runtime and two thread hops for each
//! message, and gives up at the first one that it cannot decode.

use std::io::{BufRead, BufReader, Read};
use std::process::ExitCode;
use std::time::Instant;

use futures_util::FutureExt;
use promptls_lint::say;
use promptls_lint::syntax::surrogates::{self, REPLACEMENT};
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Id, Request, Response};
use tower_lsp::{LanguageServer, LspService};
use tower_service::Service;

use crate::log::{Panic, guarded};
use crate::outbox::Outbox;

/// A server whose handlers never wait.
pub trait Server: LanguageServer {
    /// Tells the client what the messages so far have changed.
    fn settle(&self);

    fn receive_reply(&self, id: Id, result: Value);

    /// Tells the user of a panic that no request was waiting for.
    fn report(&self, panic: Panic);
}

pub fn run<S: Server>(input: impl Read, outbox: &Outbox, mut service: LspService<S>) -> ExitCode {
    let mut input = BufReader::with_capacity(64 << 10, input);
    let mut status = ExitCode::FAILURE;
    while let Some(frame) = read_frame(&mut input) {
        match decode(&frame) {
            Message::Call(call) if call.method() == "exit" => break,
            Message::Call(call) => {
                let is_shutdown = call.method() == "shutdown";
                if let Some(response) = answer(&mut service, call) {
                    if is_shutdown && response.is_ok() {
                        status = ExitCode::SUCCESS;
                    }
                    outbox.send(&response);
                }
            }
            Message::Reply(id, result) => or_report(service.inner(), |server| server.receive_reply(id, result)),
            Message::Invalid(id, error) => {
                tracing::info!("a message of {} bytes is not valid: {error}", frame.len());
                outbox.send(&Response::from_error(id, error));
            }
        }
        // An edit that has already arrived would make the result stale before it was sent.
        if input.buffer().is_empty() {
            or_report(service.inner(), S::settle);
        }
    }
    status
}

/// `None` for a notification.
fn answer<S: Server>(service: &mut LspService<S>, call: Request) -> Option<Response> {
    let (id, method) = (call.id().cloned(), call.method().to_owned());
    if id.is_some() {
        or_report(service.inner(), S::settle);
    }
    let started = Instant::now();
    let outcome = guarded(|| service.call(call).now_or_never().expect("no handler waits").ok().flatten());
    tracing::debug!("{method} took {:?}", started.elapsed());
    match (outcome, id) {
        // tower-lsp answers no request whose name starts with `$/`.
        (Ok(response), Some(id)) => {
            Some(response.unwrap_or_else(|| Response::from_error(id, Error::method_not_found())))
        }
        (Ok(_), None) => None,
        (Err(Panic), Some(id)) => {
            tracing::error!("{method} failed");
            let message = say!("promptls failed on this request. Its log has the cause.").into();
            Some(Response::from_error(id, Error { message, ..Error::internal_error() }))
        }
        (Err(panic), None) => {
            service.inner().report(panic);
            None
        }
    }
}

fn or_report<S: Server>(server: &S, work: impl FnOnce(&S)) {
    if let Err(panic) = guarded(|| work(server)) {
        server.report(panic);
    }
}

/// `None` at the end of input.
fn read_frame(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line).ok()? == 0 {
            return None;
        }
        // A header may follow the remains of a frame whose length was wrong.
        if let Some((_, value)) = String::from_utf8_lossy(&line).to_ascii_lowercase().rsplit_once("content-length:") {
            length = value.trim().parse().ok();
        } else if let Some(length) = length
            && line.trim_ascii().is_empty()
        {
            let mut body = Vec::new();
            input.take(length).read_to_end(&mut body).ok()?;
            return if body.len() as u64 == length { Some(body) } else { None };
        }
    }
}

enum Message {
    Call(Request),
    Reply(Id, Value),
    Invalid(Id, Error),
}

fn decode(frame: &[u8]) -> Message {
    let repaired = |_| serde_json::from_str(&without_lone_surrogates(&String::from_utf8_lossy(frame)));
    let Ok(mut message) = serde_json::from_slice::<Value>(frame).or_else(repaired) else {
        return Message::Invalid(Id::Null, Error::parse_error());
    };
    let mut take = |name: &str| message.get_mut(name).map(Value::take);
    let id = take("id").map(|id| serde_json::from_value(id).unwrap_or_default());
    match (take("method"), id) {
        (Some(Value::String(method)), id) => {
            let mut params = take("params").filter(|params| !params.is_null());
            if method == "initialize" {
                // lsp-types would refuse a capability with a value from a later protocol.
                params = params.map(|params| json!({"capabilities": {}, "initializationOptions": params}));
            }
            let mut call = Request::build(method);
            if let Some(id) = id {
                call = call.id::<Id>(id);
            }
            if let Some(params) = params {
                call = call.params(params);
            }
            Message::Call(call.finish())
        }
        (None, Some(id)) => match (take("result"), take("error")) {
            (None, None) => Message::Invalid(id, Error::invalid_request()),
            (result, _) => Message::Reply(id, result.unwrap_or_default()),
        },
        (_, id) => Message::Invalid(id.unwrap_or_default(), Error::invalid_request()),
    }
}

fn without_lone_surrogates(json: &str) -> String {
    let mut repaired = json.to_owned();
    for at in surrogates::lone(json) {
        repaired.replace_range(at..at + REPLACEMENT.len(), REPLACEMENT);
    }
    repaired
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};

    use tower_lsp::jsonrpc::Result;
    use tower_lsp::lsp_types::*;

    use super::*;

    struct Fragile;

    #[tower_lsp::async_trait]
    impl LanguageServer for Fragile {
        async fn initialize(&self, _: InitializeParams) -> Result<InitializeResult> {
            Ok(InitializeResult::default())
        }

        async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<Vec<SymbolInformation>>> {
            assert_ne!(params.query, "panic");
            Ok(Some(Vec::new()))
        }

        async fn shutdown(&self) -> Result<()> {
            Ok(())
        }
    }

    impl Server for Fragile {
        fn settle(&self) {
            panic!("while publishing");
        }

        fn receive_reply(&self, _: Id, _: Value) {}

        fn report(&self, _: Panic) {}
    }

    #[test]
    fn a_panic_costs_one_request() {
        let calls = [
            json!({"id": 1, "method": "initialize", "params": {"capabilities": {}}}),
            json!({"id": 2, "method": "workspace/symbol", "params": {"query": "panic"}}),
            json!({"id": 3, "method": "workspace/symbol", "params": {"query": "calm"}}),
            json!({"id": 4, "method": "shutdown"}),
        ];
        let input =
            calls.map(|call| call.to_string()).map(|body| format!("Content-Length: {}\r\n\r\n{body}", body.len()));
        let output = tempfile::NamedTempFile::new().unwrap();
        let outbox = Outbox::new(File::create(&output).unwrap());
        assert_eq!(run(input.concat().as_bytes(), &outbox, LspService::new(|_| Fragile).0), ExitCode::SUCCESS);

        let written = fs::read(&output).unwrap();
        let mut rest = &written[..];
        let replies: Vec<Value> =
            std::iter::from_fn(|| read_frame(&mut rest)).map(|frame| serde_json::from_slice(&frame).unwrap()).collect();
        assert_eq!(replies[1]["error"]["code"], -32603);
        assert_eq!(replies[2]["result"], json!([]));
    }

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let repaired = without_lone_surrogates(r#""\ud83d \ud83d\ude00 \\ud83d \ude00\ud83d""#);
        assert_eq!(repaired, r#""\ufffd \ud83d\ude00 \\ud83d \ufffd\ufffd""#);
    }
}
