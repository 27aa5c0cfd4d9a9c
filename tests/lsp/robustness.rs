use std::fs;

use serde_json::{Value, json};

use crate::client::Client;
use crate::editor::{Editor, assert_holds};
use crate::samples::*;
use crate::support::Tree;

fn assert_still_answers(editor: &mut Editor) {
    assert_holds(&editor.hover(), &["Reply in French."]);
}

#[test]
fn malformed_messages_get_errors() {
    let mut editor = at(CONFIG, "system.lang█uage");
    let deep = "[".repeat(100_000);
    let cases: [(&[u8], i64); 9] = [
        (b"{not json", -32700),
        (b"", -32700),
        (b"\xff\xfe", -32700),
        (deep.as_bytes(), -32700),
        (b"[]", -32600),
        (br#"{"id": 7}"#, -32600),
        (br#"{"id": 7, "method": 1}"#, -32600),
        (br#"{"id": "a", "method": "textDocument/hover", "params": {"position": -1}}"#, -32602),
        (
            br#"{"id": 7, "method": "workspace/executeCommand", "params": {"command": "promptls.server.explain"}}"#,
            -32602,
        ),
    ];
    for (body, code) in cases {
        editor.client.send(body);
        assert_eq!(editor.client.reply()["error"]["code"], code, "{}", String::from_utf8_lossy(body));
    }
    editor.client.write(b"noise\r\n\r\nContent-Length: many\r\n\r\n{}");
    editor.client.send(r#"{"id": 99, "result": null}"#);
    editor.client.notify("textDocument/didChange", json!({"textDocument": 3}));
    editor.client.notify("$/cancelRequest", json!({"id": 1}));
    editor.configure(json!({"home": 3, "context": [], "features": "all"}));
    assert_still_answers(&mut editor);
}

#[test]
fn half_a_surrogate_pair_keeps_its_width() {
    let mut editor = at(CONFIG, "█");
    let text = "[prompt.overrides]\nfields = { 'system.shared' = 'HALF', 'system.codign' = 'x' }";
    let params = json!({"textDocument": {"uri": editor.uri(CONFIG), "version": 1}, "contentChanges": [{"text": text}]});
    editor
        .client
        .send(json!({"method": "textDocument/didChange", "params": params}).to_string().replace("HALF", "\\ud83d"));
    editor.buffers.insert(CONFIG.to_owned(), text.replace("HALF", "?"));
    assert_eq!(editor.faults(CONFIG), ["unknown-field 'system.codign'"]);
}

#[test]
fn stray_positions_files_and_schemes_are_harmless() {
    let mut editor = at(CONFIG, "system.lang█uage");
    let far = json!({"line": u32::MAX, "character": u32::MAX});
    let change = json!([{"range": {"start": far, "end": far}, "text": "# end"}]);
    let git = editor.uri(CONFIG).replacen("file://", "git:", 1);
    for uri in [&git, "untitled:Untitled-1", "file:///", "file://elsewhere/config.toml"] {
        let item = json!({"uri": uri, "languageId": "toml", "version": 0, "text": "broken = "});
        editor.client.notify("textDocument/didOpen", json!({"textDocument": item}));
    }
    for uri in [editor.uri(CONFIG), editor.uri(PROFILE), git] {
        let document = json!({"uri": uri, "version": 1});
        editor.client.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": change}));
        assert!(
            editor.client.request("textDocument/hover", json!({"textDocument": document, "position": far})).is_null()
        );
    }
    editor.close(PROFILE);
    assert_eq!(editor.faults(CONFIG), [""; 0]);
    assert_still_answers(&mut editor);
}

#[test]
#[cfg_attr(not(unix), ignore = "needs to delete a watched folder, which can hang under wine")]
fn an_open_file_outlives_its_folder() {
    let mut editor = at(CONFIG, "system.lang█uage");
    editor.diagnostics();
    fs::remove_dir_all(editor.tree.path(".kiki")).unwrap();
    editor.wait_until(|editor| editor.faults(CONFIG) == ["missing-file \"prompt/base.toml\""]);
    assert_still_answers(&mut editor);
}

#[test]
fn it_exits_when_told_to_or_when_the_client_goes() {
    let mut editor = at(CONFIG, "█");
    editor.client.request("shutdown", Value::Null);
    assert_eq!(editor.try_ask("hover", json!({})).unwrap_err()["code"], -32600);
    editor.client.notify("exit", Value::Null);
    assert_eq!(editor.client.exit_status(), Some(0));

    let mut editor = at(CONFIG, "█");
    editor.client.notify("exit", Value::Null);
    assert_eq!(editor.client.exit_status(), Some(1));

    let mut editor = at(CONFIG, "█");
    editor.client.write(b"Content-Length: 99999999999\r\n\r\n{");
    editor.client.input = None;
    assert_eq!(editor.client.exit_status(), Some(1));
}

#[test]
fn it_offers_no_formatting_and_no_pulled_diagnostics() {
    let tree = Tree::new(&[]);
    let mut client = Client::start(&tree.home);
    assert_eq!(client.try_request("workspace/symbol", json!({"query": ""})).unwrap_err()["code"], -32002);
    let offered = client.request("initialize", json!({"capabilities": {"textDocument": {"diagnostic": {}}}}));
    assert_eq!(offered["capabilities"]["textDocumentSync"]["change"], 2);
    assert!(!offered.to_string().contains("ormatting") && !offered.to_string().contains("diagnosticProvider"));
}

/// Every folder that the server reads it also watches, and Linux lists the watches.
#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's list of watches")]
fn it_does_not_crawl_the_home_directory() {
    let files = [FILES, &[("Documents/a/config.toml", "[prompt.overrides]"), ("notes.md", "█")]].concat();
    let mut editor = Editor::with(&files, |params, home| {
        params["rootUri"] = json!(url::Url::from_file_path(home).unwrap().as_str())
    });
    FILES.iter().for_each(|(name, _)| editor.open(name));
    editor.close(OVERRIDES);
    editor.diagnostics();
    editor.save(OVERRIDES, "broken");
    editor.wait_until(|editor| !editor.faults(OVERRIDES).is_empty());

    let descriptors = fs::read_dir(format!("/proc/{}/fdinfo", editor.client.process.id())).unwrap();
    let watches: String = descriptors.filter_map(|entry| fs::read_to_string(entry.unwrap().path()).ok()).collect();
    let is_watched = |name: &str| {
        let listing = editor.tree.shell(&format!("ls -di {name}")).exits(0).stdout;
        let inode: u64 = listing.split_whitespace().next().unwrap().parse().unwrap();
        watches.contains(&format!(" ino:{inode:x} "))
    };
    assert!(is_watched(".kiki/prompt") && !is_watched("Documents/a") && !is_watched("Documents"));
}
