//! A stand-in for the model, on loopback. It records what a host sends.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use miette::{Result, miette};
use promptls_lint::say;
use serde::Deserialize;
use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

/// One chat request.
pub struct Request {
    /// Empty if there is no system message.
    pub system: String,
    pub tools: Vec<Tool>,
}

#[derive(Clone, Deserialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub parameters: Value,
}

pub struct MockModel {
    server: Arc<Server>,
    recorder: JoinHandle<Vec<Request>>,
}

impl MockModel {
    /// It answers "ok" or, if `subagent` is given, first launches that.
    pub fn start(subagent: Option<&str>) -> Result<MockModel> {
        let server =
            Server::http("127.0.0.1:0").map_err(|cause| miette!(say!("Cannot listen on loopback: {cause}", cause)))?;
        let server = Arc::new(server);
        let (serving, subagent) = (server.clone(), subagent.map(str::to_owned));
        let recorder = thread::spawn(move || serve(&serving, subagent));
        Ok(MockModel { server, recorder })
    }

    pub fn url(&self) -> String {
        format!("http://{}/v1", self.server.server_addr())
    }

    pub fn finish(self) -> Vec<Request> {
        self.server.unblock();
        self.recorder.join().unwrap_or_default()
    }
}

fn serve(server: &Server, mut subagent: Option<String>) -> Vec<Request> {
    let mut recorded = Vec::new();
    for mut call in server.incoming_requests() {
        let body = serde_json::from_reader::<_, Value>(call.as_reader());
        let response = match body {
            Ok(body) if call.url().ends_with("/chat/completions") => {
                recorded.push(Request::of(&body));
                let stream = Header::from_bytes("Content-Type", "text/event-stream").expect("it is ASCII");
                Response::from_string(answer(subagent.take())).with_header(stream)
            }
            _ => Response::from_string("").with_status_code(404),
        };
        // A host that has gone away needs no answer.
        let _ = call.respond(response);
    }
    recorded
}

fn answer(subagent: Option<String>) -> String {
    let mut choice = json!({ "index": 0, "delta": { "role": "assistant", "content": "ok" }, "finish_reason": "stop" });
    if let Some(name) = subagent {
        let task = json!({ "description": "sync", "prompt": "ok", "subagent_type": name });
        let call = json!({ "name": "Agent", "arguments": task.to_string() });
        choice["delta"]["tool_calls"] = json!([{ "index": 0, "id": "call_1", "type": "function", "function": call }]);
        choice["finish_reason"] = "tool_calls".into();
    }
    format!("data: {}\n\ndata: [DONE]\n\n", json!({ "id": "mock", "choices": [choice] }))
}

impl Request {
    fn of(body: &Value) -> Request {
        let first = &body["messages"][0];
        let system = if first["role"] == "system" { first["content"].as_str().unwrap_or_default() } else { "" };
        let tools = body["tools"].as_array().into_iter().flatten();
        let tools = tools.filter_map(|tool| Tool::deserialize(&tool["function"]).ok()).collect();
        Request { system: system.to_owned(), tools }
    }
}
