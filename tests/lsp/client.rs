//! JSON-RPC with a server process.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::promptls;

/// Long enough that only a hang reaches it.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Client {
    pub process: Child,
    pub input: Option<ChildStdin>,
    /// The server's notifications and requests, oldest first.
    pub calls: Vec<Value>,
    inbox: Receiver<Value>,
    last_id: u64,
    log: Option<JoinHandle<Vec<String>>>,
}

impl Client {
    pub fn start(home: &Path) -> Client {
        let mut command = promptls(home);
        command.env("PROMPTLS_LOG", "debug");
        command.args(["server", "--stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let (sender, inbox) = mpsc::channel();
        let (mut output, log) = (BufReader::new(process.stdout.take().unwrap()), process.stderr.take().unwrap());
        let log_sender = sender.clone();
        thread::spawn(move || std::iter::from_fn(|| read_message(&mut output)).try_for_each(|each| sender.send(each)));
        let log = thread::spawn(move || {
            let mut lines: Vec<String> = Vec::new();
            for line in BufReader::new(log).lines().map_while(Result::ok) {
                // The server would hide a panic by surviving it.
                if let Some(place) = lines.last().filter(|last| last.contains("panicked at")) {
                    drop(log_sender.send(json!({"stderr": [place, line]})));
                }
                lines.push(line);
            }
            lines
        });
        Client { input: process.stdin.take(), process, calls: Vec::new(), inbox, last_id: 0, log: Some(log) }
    }

    /// Ends the server, and returns all that it logged.
    pub fn finish(&mut self) -> Vec<String> {
        self.catch_up();
        self.input = None;
        self.log.take().unwrap().join().unwrap()
    }

    /// The parameters of the notifications and requests with this name since the last call.
    pub fn take_calls(&mut self, method: &str) -> Vec<Value> {
        self.catch_up();
        self.calls.extract_if(.., |call| call["method"] == method).map(|mut call| call["params"].take()).collect()
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, body: impl AsRef<[u8]>) {
        let body = body.as_ref();
        self.write(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// The result, or the error.
    pub fn try_request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        self.last_id += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}).to_string());
        let mut reply = self.reply();
        assert_eq!(reply["id"], self.last_id, "{reply}");
        reply.get_mut("error").map(Value::take).map_or_else(|| Ok(reply["result"].take()), Err)
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.try_request(method, params).unwrap_or_else(|error| panic!("{method}: {error}"))
    }

    /// Returns once the server has dealt with everything that was sent.
    pub fn catch_up(&mut self) {
        assert_eq!(self.try_request("nothing", Value::Null).unwrap_err()["code"], -32601);
    }

    pub fn reply(&mut self) -> Value {
        std::iter::repeat_with(|| self.receive()).flatten().next().unwrap()
    }

    /// Waits for one message, and returns it if it is a reply.
    pub fn receive(&mut self) -> Option<Value> {
        let message = self.inbox.recv_timeout(PATIENCE).expect("the server fell silent");
        assert!(message.get("stderr").is_none(), "{message}");
        if message.get("method").is_none() {
            return Some(message);
        }
        self.calls.push(message);
        None
    }

    pub fn exit_status(&mut self) -> Option<i32> {
        let end = std::iter::repeat_with(|| self.inbox.recv_timeout(PATIENCE)).find_map(Result::err);
        assert_eq!(end, Some(RecvTimeoutError::Disconnected), "the server is still running");
        self.process.wait().unwrap().code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.process.kill().and_then(|()| self.process.wait()));
    }
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let header: Vec<String> = output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = header.first()?.strip_prefix("Content-Length: ").unwrap().parse().unwrap();
    let mut body = Vec::new();
    output.take(length).read_to_end(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}
