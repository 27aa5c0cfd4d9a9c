//! A small editor: files in a fresh home directory, buffers, a cursor and a server.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::time::Duration;
use std::{fs, io, thread};

use serde_json::{Value, json};
use url::Url;

use crate::client::Client;
use crate::support::Tree;

pub struct Editor {
    pub client: Client,
    pub tree: Tree,
    pub buffers: BTreeMap<String, String>,
    /// A file and an offset in it.
    pub cursor: (String, usize),
    published: BTreeMap<String, Vec<Value>>,
    version: i32,
}

impl Editor {
    /// Opens the file that holds the cursor. Of two files of one name, the later counts.
    pub fn new(files: &[(&str, &str)]) -> Editor {
        Editor::with(files, |_, _| {})
    }

    /// `adjust` gets the parameters of `initialize`, and the home directory.
    pub fn with(files: &[(&str, &str)], adjust: impl FnOnce(&mut Value, &Path)) -> Editor {
        let tree = Tree::nested("李 (a)", "", &[]);
        for (name, text) in files {
            tree.write(name, text.replace('█', ""));
        }
        let mut params = json!({"capabilities": capabilities()});
        adjust(&mut params, &tree.home);
        let mut client = Client::start(&tree.home);
        client.request("initialize", params);
        client.notify("initialized", json!({}));
        let mut editor = Editor {
            client,
            tree,
            buffers: BTreeMap::new(),
            cursor: (String::new(), 0),
            published: BTreeMap::new(),
            version: 0,
        };
        for (name, text) in files.iter().filter(|(_, text)| text.contains('█')) {
            editor.open(name);
            editor.cursor = (name.to_string(), text.find('█').unwrap());
        }
        editor
    }

    /// With these workspace folders.
    pub fn in_folders(files: &[(&str, &str)], folders: &[&str]) -> Editor {
        Editor::with(files, |params, home| {
            let folders = folders.iter().map(|name| json!({"uri": uri(&home.join(name)), "name": name}));
            params["workspaceFolders"] = folders.collect();
        })
    }

    pub fn uri(&self, name: &str) -> String {
        uri(&self.tree.path(name))
    }

    /// Runs one of the server's commands on a file or folder.
    pub fn run(&mut self, command: &str, name: &str, mut arguments: Value) -> Result<Value, Value> {
        arguments["uri"] = json!(self.uri(name));
        let params = json!({"command": format!("promptls.server.{command}"), "arguments": [arguments]});
        self.client.try_request("workspace/executeCommand", params)
    }

    pub fn name(&self, uri: &Value) -> String {
        let path = Url::parse(uri.as_str().unwrap()).unwrap().to_file_path().unwrap();
        path.strip_prefix(&self.tree.home).unwrap().to_string_lossy().replace('\\', "/")
    }

    /// As an editor shows it, which is without a byte order mark.
    pub fn text(&self, name: &str) -> String {
        let on_disk = || fs::read_to_string(self.tree.path(name)).unwrap_or_default().replace('\u{feff}', "");
        self.buffers.get(name).cloned().unwrap_or_else(on_disk)
    }

    pub fn save(&self, name: &str, text: &str) {
        self.tree.write(name, text);
    }

    pub fn open(&mut self, name: &str) {
        self.buffers.insert(name.to_owned(), self.text(name));
        let item =
            json!({"uri": self.uri(name), "languageId": "text", "version": self.version, "text": self.text(name)});
        self.client.notify("textDocument/didOpen", json!({"textDocument": item}));
    }

    pub fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        self.client.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(name)}}));
    }

    pub fn splice(&mut self, name: &str, range: Range<usize>, text: &str) {
        let buffer = self.buffers.get_mut(name).unwrap();
        let ends = json!({"start": position(buffer, range.start), "end": position(buffer, range.end)});
        buffer.replace_range(range, text);
        self.version += 1;
        let document = json!({"uri": self.uri(name), "version": self.version});
        let params = json!({"textDocument": document, "contentChanges": [{"range": ends, "text": text}]});
        self.client.notify("textDocument/didChange", params);
    }

    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        let start = self.buffers[name].find(old).unwrap();
        self.splice(name, start..start + old.len(), new);
    }

    pub fn configure(&mut self, section: Value) {
        self.client.notify("workspace/didChangeConfiguration", json!({"settings": {"promptls": section}}));
    }

    pub fn position(&self) -> Value {
        position(&self.text(&self.cursor.0), self.cursor.1)
    }

    /// Sends a `textDocument/` request about the cursor, with any further parameters.
    pub fn try_ask(&mut self, method: &str, mut params: Value) -> Result<Value, Value> {
        params["textDocument"] = json!({"uri": self.uri(&self.cursor.0)});
        params["position"] = self.position();
        self.client.try_request(&format!("textDocument/{method}"), params)
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.try_ask(method, params).unwrap_or_else(|error| panic!("{method}: {error}"))
    }

    /// The Markdown, with each link cut down to its text.
    pub fn hover(&mut self) -> String {
        let hover = self.ask("hover", json!({}));
        let mut pieces = hover["contents"]["value"].as_str().unwrap_or_default().split("](file://");
        let first = pieces.next().unwrap().to_owned();
        pieces.fold(first, |text, piece| text + "]" + piece.split_once(')').unwrap().1)
    }

    /// What the server has published by now, by file.
    pub fn diagnostics(&mut self) -> &BTreeMap<String, Vec<Value>> {
        self.client.catch_up();
        for call in std::mem::take(&mut self.client.calls) {
            if call["method"] == "textDocument/publishDiagnostics" {
                self.published.insert(self.name(&call["params"]["uri"]), list(&call["params"]["diagnostics"]));
            }
        }
        &self.published
    }

    /// Each error and warning in a file, as its rule and the text that it underlines.
    pub fn faults(&mut self, name: &str) -> Vec<String> {
        let all = self.diagnostics().get(name).cloned().unwrap_or_default();
        let faults = all.iter().filter(|each| each["severity"] != 4);
        faults.map(|each| format!("{} {}", string(&each["code"]), self.slice(name, &each["range"]))).collect()
    }

    /// Waits for the server to notice a change on disk.
    pub fn wait_until(&mut self, is_done: impl Fn(&mut Editor) -> bool) {
        while !is_done(self) {
            eprintln!("waiting, with {:?}", self.published);
            self.client.receive();
        }
    }

    pub fn slice(&self, name: &str, range: &Value) -> String {
        let text = self.text(name);
        text[offsets(&text, range)].to_owned()
    }

    /// "file:line text".
    pub fn show(&self, location: &Value) -> String {
        let (name, range) = (self.name(&location["uri"]), &location["range"]);
        format!("{name}:{} {}", range["start"]["line"].as_u64().unwrap() + 1, self.slice(&name, range))
    }

    /// Saves and closes every file, and then moves a file or folder.
    pub fn move_on_disk(&mut self, from: &str, to: &str) {
        for (name, text) in self.buffers.clone() {
            self.save(&name, &text);
            self.close(&name);
        }
        fs::create_dir_all(self.tree.path(to).parent().unwrap()).unwrap();
        // Wine ignores a rename that changes only the letter case, so this takes two steps.
        let aside = self.tree.path("moving");
        once_free(|| fs::rename(self.tree.path(from), &aside));
        once_free(|| fs::rename(&aside, self.tree.path(to)));
    }

    /// Applies a workspace edit in buffers, as editors do.
    pub fn apply(&mut self, edit: &Value) {
        for change in list(&edit["documentChanges"]) {
            if change["kind"] == "create" {
                self.save(&self.name(&change["uri"]), "");
                continue;
            }
            if change["kind"] == "rename" {
                self.move_on_disk(&self.name(&change["oldUri"]), &self.name(&change["newUri"]));
                continue;
            }
            let name = self.name(&change["textDocument"]["uri"]);
            if !self.buffers.contains_key(&name) {
                self.open(&name);
            }
            let text = self.text(&name);
            let mut edits = list(&change["edits"]);
            edits.sort_by_key(|edit| offsets(&text, &edit["range"]).start);
            for edit in edits.iter().rev() {
                self.splice(&name, offsets(&text, &edit["range"]), string(&edit["newText"]));
            }
        }
    }
}

/// Makes a change that Windows refuses during the moment in which the server lists the folder.
pub fn once_free(change: impl Fn() -> io::Result<()>) {
    for _ in 0..100 {
        if change().is_ok() {
            return;
        }
        thread::sleep(Duration::from_millis(50));
    }
    change().unwrap();
}

/// Those of VS Code with our extension, as far as the server reads them.
fn capabilities() -> Value {
    let item = json!({"snippetSupport": true, "labelDetailsSupport": true, "documentationFormat": ["markdown"]});
    json!({
        "workspace": {"workspaceEdit": {"documentChanges": true, "resourceOperations": ["create", "rename"]}},
        "textDocument": {
            "hover": {"contentFormat": ["markdown", "plaintext"]},
            "completion": {"completionItem": item},
            "publishDiagnostics": {"relatedInformation": true, "versionSupport": true, "tagSupport": {"valueSet": [1, 2]}},
            "codeAction": {"codeActionLiteralSupport": {}, "isPreferredSupport": true},
        },
        "experimental": {"promptls": true},
    })
}

/// As VS Code spells it: on Windows, with the drive letter in lower case and its colon escaped.
pub fn uri(path: &Path) -> String {
    let uri = String::from(Url::from_file_path(path).unwrap());
    match uri.strip_prefix("file:///").and_then(|rest| rest.split_once(":/")) {
        Some((drive, rest)) if drive.len() == 1 => format!("file:///{}%3A/{rest}", drive.to_lowercase()),
        _ => uri,
    }
}

pub fn list(value: &Value) -> Vec<Value> {
    value.as_array().cloned().unwrap_or_default()
}

pub fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}

pub fn position(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({"line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count()})
}

pub fn offset(text: &str, position: &Value) -> usize {
    let number = |name: &str| position[name].as_u64().unwrap() as usize;
    let start: usize = text.split_inclusive('\n').take(number("line")).map(str::len).sum();
    let units: Vec<u16> = text[start..].encode_utf16().take(number("character")).collect();
    start + String::from_utf16(&units).unwrap().len()
}

pub fn offsets(text: &str, range: &Value) -> Range<usize> {
    offset(text, &range["start"])..offset(text, &range["end"])
}

#[track_caller]
pub fn assert_holds(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| match rest.split_once(part) {
        Some((_, after)) => after,
        None => panic!("{part:?} is missing or out of order in:\n{text}"),
    });
}
