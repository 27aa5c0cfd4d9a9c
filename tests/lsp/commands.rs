use serde_json::{Value, json};

use crate::editor::{assert_holds, list, string};
use crate::samples::*;

#[test]
fn explain_takes_a_position_a_name_or_neither() {
    let mut editor = at(CONFIG, "in Fr█ench");
    let position = editor.position();
    let explained = editor.run("explain", CONFIG, json!({"position": position})).unwrap();
    assert_eq!(explained["name"], "system.language");
    assert_holds(string(&explained["markdown"]), &["Reply in French.", "*this line*"]);

    let explained = editor.run("explain", PROFILE, json!({"name": "system.language"})).unwrap();
    assert_holds(string(&explained["markdown"]), &["agent `reviewer`", "Reply in German."]);

    let explained = editor.run("explain", CONFIG, json!({})).unwrap();
    assert_eq!(explained["name"], Value::Null);
    assert_holds(string(&explained["markdown"]), &["**system.language**", "**system.shared**"]);

    let error = editor.run("explain", CONFIG, json!({"name": "system.nothing"})).unwrap_err();
    assert_holds(string(&error["message"]), &["system.nothing"]);
    let explained = editor.run("explain", CHILD_SPEC, json!({"name": "ROLE"})).unwrap();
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
        (AGENT, "Write in "),
    ];
    for (name, part) in cases {
        assert_holds(string(&editor.run("preview", name, json!({})).unwrap()["text"]), &[part]);
    }
    assert_eq!(editor.run("preview", RECIPE, json!({"slot": "anchor"})).unwrap().get("text"), Some(&Value::Null));
    assert_holds(string(&editor.run("preview", "notes.md", json!({})).unwrap_err()["message"]), &["do not read"]);
}

#[test]
fn choices_list_the_contexts() {
    let mut editor = at(CONFIG, "█");
    let choices = editor.run("choices", CONFIG, json!({})).unwrap();
    assert_eq!((&choices["ours"], &choices["models"]), (&json!(true), &json!(["fast", "slow"])));
    assert!(list(&choices["agents"]).contains(&json!("reviewer")));
    assert!(list(&choices["positions"]).contains(&json!("sub")));
    assert_eq!(editor.run("choices", "notes.md", json!({})).unwrap()["ours"], false);
}
