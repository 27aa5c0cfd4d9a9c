//! The preview, the inspection and the lens that opens the preview.

use serde_json::{Value, json};

use crate::editor::{Editor, assert_holds, list, string};
use crate::samples::*;

fn preview(editor: &mut Editor, name: &str, arguments: Value) -> Value {
    editor.run("preview", name, arguments).unwrap()
}

#[test]
fn pieces_add_up_to_the_prompt_and_point_at_their_source() {
    for name in [PROFILE, CONFIG, RECIPE, SPEC, AGENT] {
        let mut editor = at(name, "█");
        let preview = preview(&mut editor, name, json!({}));
        let pieces = list(&preview["pieces"]);
        assert_eq!(pieces.iter().map(|piece| string(&piece["text"])).collect::<String>(), preview["text"], "{name}");
        let written: Vec<&Value> = pieces.iter().filter(|piece| piece["kind"] == "written").collect();
        assert!(!written.is_empty(), "{name}");
        for piece in written {
            assert_eq!(editor.slice(&editor.name(&piece["uri"]), &piece["range"]), piece["text"], "{name}");
        }
    }
}

#[test]
fn the_preview_follows_the_context() {
    let mut editor = at(CONFIG, "█");
    assert_holds(string(&preview(&mut editor, CONFIG, json!({}))["text"]), &["Reply in French.", "work for 平台组"]);
    editor.configure(json!({"context": {"agent": "reviewer", "position": "main"}}));
    let answer = preview(&mut editor, CONFIG, json!({}));
    assert_holds(string(&answer["text"]), &["Reply in German."]);
    assert_eq!((&answer["title"], &answer["context"]["position"]), (&json!("reviewer · Kiki"), &json!("main")));
    assert_eq!((&answer["slots"][0]["name"], &answer["partial"]), (&json!("system"), &json!(true)));
    assert_holds(string(&preview(&mut editor, PROFILE, json!({"slot": "tools"}))["text"]), &["Read"]);

    // The pick is of one of Kiki's agents, which is no reason to refuse the files of other hosts.
    editor.configure(json!({"context": {"agent": "reviewer", "model": "slow"}}));
    assert_eq!(preview(&mut editor, AGENT, json!({}))["agent"], "writer");
    assert_eq!(preview(&mut editor, SPEC, json!({}))["host"], "kimi-cli");
}

#[test]
fn a_context_that_does_not_exist_is_refused() {
    for key in ["agent", "model", "caller", "persona"] {
        let mut editor = at(OVERRIDES, "system.lang█uage");
        editor.configure(json!({"context": {key: "gone"}}));
        assert_holds(&editor.hover(), &["does not exist", "`gone`"]);
        for command in ["preview", "explain"] {
            assert_holds(string(&editor.run(command, OVERRIDES, json!({})).unwrap_err()["message"]), &["`gone`"]);
        }
    }
}

#[test]
fn the_preview_masks_credentials() {
    let mut editor = changed(CONFIG, "平台组", "█sk-4f9Qz7Lm2Xv8Kp3Rt6Wb");
    let answer = preview(&mut editor, PROFILE, json!({})).to_string();
    assert!(answer.contains("Review for ") && !answer.contains("4f9Qz7"), "{answer}");
}

#[test]
fn the_client_is_told_of_edits_settings_and_the_disk() {
    let mut editor = Editor::new(FILES);
    preview(&mut editor, PROFILE, json!({}));
    editor.save(CONFIG, &text(CONFIG).replace("平台组", "安全组"));
    editor.wait_until(|editor| !editor.client.take_calls("promptls/changed").is_empty());
    editor.wait_until(|editor| string(&preview(editor, PROFILE, json!({}))["text"]).contains("安全组"));

    editor.open(PROFILE);
    editor.diagnostics();
    editor.replace(PROFILE, "Review for", "Audit for");
    assert!(!editor.client.take_calls("promptls/changed").is_empty());
    editor.configure(json!({"context": {"model": "slow"}}));
    assert!(!editor.client.take_calls("promptls/changed").is_empty());
}

#[test]
fn a_lens_gives_an_agents_size() {
    for name in [PROFILE, SPEC, AGENT] {
        let mut editor = at(name, "█");
        let tokens = preview(&mut editor, name, json!({}))["tokens"].take();
        let [lens] = &list(&editor.ask("codeLens", json!({})))[..] else { panic!("{name} has not one lens") };
        assert_holds(string(&lens["command"]["title"]), &[&format!("≈{tokens} tokens")]);
        assert_eq!(lens["command"]["arguments"], json!([{"uri": editor.uri(name)}]));
    }
    assert_eq!(at(CONFIG, "█").ask("codeLens", json!({})), json!([]));
}

#[test]
fn the_inspection_lists_agents_and_files_and_follows_edits() {
    let mut editor = Editor::in_folders(FILES, &["work"]);
    let find = |editor: &mut Editor, list_name: &str, name: &str| {
        let all = list(&editor.run("inspect", "work", json!({})).unwrap()[list_name]);
        all.into_iter().find(|entry| entry["uri"].is_string() && editor.name(&entry["uri"]) == name)
    };
    let reviewer = find(&mut editor, "agents", PROFILE).unwrap();
    assert_eq!((&reviewer["name"], &reviewer["model"]), (&json!("reviewer"), &json!("fast")));
    let whole = preview(&mut editor, "work", json!({"agent": "reviewer", "host": "kiki"}));
    assert_eq!(reviewer["tokens"], whole["tokens"]);
    for name in [SPEC, AGENT] {
        let agent = find(&mut editor, "agents", name).unwrap();
        let whole = preview(&mut editor, "work", json!({"agent": agent["name"], "host": agent["host"]}));
        assert_eq!(agent["tokens"], whole["tokens"], "{name}");
    }

    editor.open(PROFILE);
    editor.replace(PROFILE, "mode: append", "mode: [");
    assert_eq!(find(&mut editor, "files", PROFILE).unwrap()["status"], "dropped");
}

#[test]
fn a_pick_for_one_host_leaves_the_others_alone() {
    let mut editor = Editor::in_folders(FILES, &["work"]);
    editor.configure(json!({"context": {"model": "slow", "caller": "reviewer"}}));
    let agents = list(&editor.run("inspect", "work", json!({})).unwrap()["agents"]);
    let lead = agents.iter().find(|agent| agent["host"] == "kimi-cli" && agent["uri"].is_string()).unwrap();
    assert_eq!(lead["refusals"], json!([]));

    editor.configure(json!({"context": {"agent": "writer"}}));
    editor.open(AGENT);
    editor.open(OVERRIDES);
    editor.cursor = (OVERRIDES.to_owned(), text(OVERRIDES).find("language").unwrap());
    assert_holds(&editor.hover(), &["for agent `agent`"]);
}
