//! What a client gets that declares few capabilities, or unknown ones.

use serde_json::{Value, json};

use crate::client::Client;
use crate::editor::{Editor, assert_holds, list, string};
use crate::samples::*;

const FAULTY: &str =
    "[prompt]\nshared = 'x'\n[prompt.overrides.fields]\n'system.co█ding' = '*x*'\nsystem.language = 'y'\n";

fn with_capabilities(capabilities: Value) -> Editor {
    Editor::with(&[(CONFIG, FAULTY)], |params, _| params["capabilities"] = capabilities)
}

fn all_actions(editor: &mut Editor) -> Vec<Value> {
    let range = json!({"start": {"line": 4, "character": 0}, "end": {"line": 4, "character": 9}});
    list(&editor.ask("codeAction", json!({"range": range, "context": {"diagnostics": []}})))
}

#[test]
fn text_is_plain_unless_markdown_is_preferred() {
    for formats in [json!(null), json!(["plaintext"]), json!(["html", "plaintext", "markdown"])] {
        let mut editor = with_capabilities(json!({"textDocument": {"hover": {"contentFormat": formats}}}));
        let hover = editor.ask("hover", json!({}))["contents"].take();
        assert_eq!(hover["kind"], "plaintext");
        assert_holds(string(&hover["value"]), &["system.coding · ", "\n*x*\n", "\n1. effective · ", "config.toml:4"]);
        assert!(!string(&hover["value"]).contains(['`', '[']), "{hover}");
        assert!(list(&editor.ask("completion", json!({}))).iter().all(|item| item["documentation"].is_string()));
    }
}

#[test]
fn nothing_optional_is_sent_unasked() {
    let mut editor = with_capabilities(json!({}));
    editor.replace(CONFIG, "'y'", "'z'");
    assert_eq!(all_actions(&mut editor), [] as [Value; 0]);
    assert!(!editor.client.calls.is_empty());
    for call in &editor.client.calls {
        assert_eq!(call["method"], "textDocument/publishDiagnostics");
        let text = call.to_string();
        assert!(["\"version\"", "\"tags\"", "relatedInformation"].iter().all(|key| !text.contains(key)), "{text}");
    }
}

#[test]
fn actions_are_commands_for_a_client_without_literals() {
    let mut editor =
        with_capabilities(json!({"workspace": {"applyEdit": true, "workspaceEdit": {"documentChanges": true}}}));
    let command = all_actions(&mut editor).remove(0);
    assert!(command.get("edit").is_none());
    editor.client.request("workspace/executeCommand", command);
    let edit = editor.client.take_calls("workspace/applyEdit").remove(0)["edit"].take();
    editor.apply(&edit);
    assert_holds(&editor.text(CONFIG), &["\"system.language\" = 'y'"]);
}

#[test]
fn values_from_a_later_protocol_are_passed_over() {
    let folder = tempfile::tempdir().unwrap();
    let mut client = Client::start(folder.path());
    let capabilities =
        json!({"workspace": {"workspaceEdit": {"resourceOperations": ["copy"], "failureHandling": "retry"}}});
    let offered = client.request("initialize", json!({"capabilities": capabilities, "trace": "compact"}));
    assert_eq!(offered["capabilities"]["renameProvider"], true);
    assert_eq!(offered["capabilities"]["codeActionProvider"], true);
    assert_eq!(client.try_request("$/unknown", json!({})).unwrap_err()["code"], -32601);
}

#[test]
fn the_log_names_each_message() {
    let mut editor = at(CONFIG, "█");
    editor.hover();
    assert_holds(&editor.client.finish().join("\n"), &["started", "analysed", "textDocument/hover took"]);
}
