use serde_json::{Value, json};

use crate::editor::{Editor, assert_holds, list, string};
use crate::samples::*;

fn run(editor: &mut Editor, command: &str, name: &str, mut arguments: Value) -> Result<Value, Value> {
    arguments["uri"] = json!(editor.uri(name));
    let params = json!({"command": format!("promptls.server.{command}"), "arguments": [arguments]});
    editor.client.try_request("workspace/executeCommand", params)
}

#[test]
fn explain_takes_a_position_a_name_or_neither() {
    let mut editor = at(CONFIG, "in Fr█ench");
    let position = editor.position();
    let explained = run(&mut editor, "explain", CONFIG, json!({"position": position})).unwrap();
    assert_eq!(explained["name"], "system.language");
    assert_holds(string(&explained["markdown"]), &["Reply in French.", "*this line*"]);

    let explained = run(&mut editor, "explain", PROFILE, json!({"name": "system.language"})).unwrap();
    assert_holds(string(&explained["markdown"]), &["agent `reviewer`", "Reply in German."]);

    let explained = run(&mut editor, "explain", CONFIG, json!({})).unwrap();
    assert_eq!(explained["name"], Value::Null);
    assert_holds(string(&explained["markdown"]), &["**system.language**", "**system.shared**"]);

    let error = run(&mut editor, "explain", CONFIG, json!({"name": "system.nothing"})).unwrap_err();
    assert_holds(string(&error["message"]), &["system.nothing"]);
    let explained = run(&mut editor, "explain", CHILD_SPEC, json!({"name": "ROLE"})).unwrap();
    assert_holds(string(&explained["markdown"]), &["a helper", "helper.yaml:5", "agent.yaml:6"]);
}

#[test]
fn preview_renders_unsaved_text() {
    let mut editor = at(PROFILE, "█");
    editor.replace(PROFILE, "Review for", "Audit for");
    let cases = [
        (PROFILE, "Audit for 平台组 in ⟦"),
        (RECIPE, "Give line numbers."),
        (SPEC, "You are a planner in "),
        (TEMPLATE, "Be careful."),
        (AGENT, "Write in ⟦"),
    ];
    for (name, part) in cases {
        assert_holds(string(&run(&mut editor, "preview", name, json!({})).unwrap()["text"]), &[part]);
    }
    assert_eq!(run(&mut editor, "preview", RECIPE, json!({"slot": "anchor"})), Ok(json!({"text": null})));
    assert_holds(string(&run(&mut editor, "preview", "notes.md", json!({})).unwrap_err()["message"]), &["do not read"]);
}

#[test]
fn choices_list_the_contexts() {
    let mut editor = at(CONFIG, "█");
    let choices = run(&mut editor, "choices", CONFIG, json!({})).unwrap();
    assert_eq!((&choices["ours"], &choices["models"]), (&json!(true), &json!(["fast", "slow"])));
    assert!(list(&choices["agents"]).contains(&json!("reviewer")));
    assert!(list(&choices["positions"]).contains(&json!("sub")));
    assert_eq!(run(&mut editor, "choices", "notes.md", json!({})).unwrap()["ours"], false);
}
