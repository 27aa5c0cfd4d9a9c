//! Feeds tower-lsp's service from a blocking reader. Its own transport needs a runtime and two thread hops for each
//! message, and gives up at the first one that it cannot decode.

use std::io::{BufRead, BufReader, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use futures_util::FutureExt;
use promptls_lint::syntax::surrogates::{self, REPLACEMENT};
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};
use tower_lsp::{LanguageServer, LspService};
use tower_service::Service;

use crate::outbox::Outbox;

/// A server whose handlers never wait.
pub trait Server: LanguageServer {
    /// Tells the client what the notifications so far have changed.
    fn settle(&self);

    fn receive_reply(&self, id: Id, result: Value);

    /// The result that the last handler wrote as JSON, to be sent in place of the one it returned. tower-lsp would
    /// first build a tree of JSON values from it, which takes longer than finding a long answer does.
    fn take_written_result(&self) -> Option<String>;
}

pub fn run<S: Server>(input: impl Read, outbox: &Outbox, mut service: LspService<S>) -> ExitCode {
    let mut input = BufReader::with_capacity(64 << 10, input);
    let mut status = ExitCode::FAILURE;
    while let Some(frame) = read_frame(&mut input) {
        match decode(&frame) {
            Message::Call(call) if call.method() == "exit" => break,
            Message::Call(call) => {
                if call.method() == "shutdown" {
                    status = ExitCode::SUCCESS;
                }
                if call.id().is_some() {
                    guarded(|| service.inner().settle());
                }
                match (answer(&mut service, call), service.inner().take_written_result()) {
                    (Some(response), Some(result)) => outbox.respond(response.id(), &result),
                    (Some(response), None) => outbox.send(&response),
                    (None, _) => {}
                }
            }
            Message::Reply(id, result) => drop(guarded(|| service.inner().receive_reply(id, result))),
            Message::Invalid(id, error) => outbox.send(&Response::from_error(id, error)),
        }
        // An edit that has already arrived would make the result stale before it was sent.
        if input.buffer().is_empty() {
            guarded(|| service.inner().settle());
        }
    }
    status
}

fn answer<S: Server>(service: &mut LspService<S>, call: Request) -> Option<Response> {
    let id = call.id().cloned();
    guarded(|| service.call(call).now_or_never().expect("no handler waits").ok().flatten()).unwrap_or_else(|| {
        let message = "promptls failed on this request. Its log has the cause.".into();
        Some(Response::from_error(id?, Error { message, ..Error::internal_error() }))
    })
}

/// `None` if `work` panicked, which the default hook reports on standard error.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

/// `None` at the end of input.
fn read_frame(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let (mut length, mut line) = (None, Vec::new());
    loop {
        line.clear();
        input.read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        // A header may follow the remains of a frame whose length was wrong.
        if let Some((_, value)) = String::from_utf8_lossy(&line).to_ascii_lowercase().rsplit_once("content-length:") {
            length = value.trim().parse().ok();
        } else if let Some(length) = length.filter(|_| line.trim_ascii().is_empty()) {
            line.clear();
            let read = input.take(length).read_to_end(&mut line).ok()?;
            return (read as u64 == length).then_some(line);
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
            let mut call = Request::build(method);
            if let Some(id) = id {
                call = call.id::<Id>(id);
            }
            if let Some(params) = take("params").filter(|params| !params.is_null()) {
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
    surrogates::lone(json).for_each(|at| repaired.replace_range(at..at + REPLACEMENT.len(), REPLACEMENT));
    repaired
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};

    use serde_json::json;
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

        fn take_written_result(&self) -> Option<String> {
            None
        }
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
