use serde_json::{Value, json};

use crate::editor::{Editor, list, offset, string};
use crate::samples::*;

/// The lines that have inlay hints, with those written into them.
fn hinted(mut editor: Editor) -> Vec<String> {
    let everything = json!({"start": {"line": 0, "character": 0}, "end": {"line": 999, "character": 0}});
    let mut text = editor.text(&editor.cursor.0);
    for hint in list(&editor.ask("inlayHint", json!({"range": everything}))).iter().rev() {
        text.insert_str(offset(&text, &hint["position"]), &format!("‹{}›", string(&hint["label"][0]["value"])));
    }
    text.lines().filter(|line| line.contains('‹')).map(str::to_owned).collect()
}

fn tokens(name: &str) -> Vec<String> {
    let mut editor = at(name, "█");
    let data: Vec<u64> = serde_json::from_value(editor.ask("semanticTokens/full", json!({}))["data"].take()).unwrap();
    let (mut line, mut column) = (0, 0);
    let text_of = |token: &[u64]| {
        (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
        let at = |character: u64| json!({"line": line, "character": character});
        editor.slice(name, &json!({"start": at(column), "end": at(column + token[2])}))
    };
    data.chunks(5).map(text_of).collect()
}

fn names(symbols: &Value) -> Vec<String> {
    let name = |symbol: &Value| {
        format!("{} in {}", string(&symbol["name"]), symbol["containerName"].as_str().unwrap_or("file"))
    };
    list(symbols).iter().map(name).collect()
}

#[test]
fn inlay_hints_give_values_and_winners() {
    assert_eq!(hinted(at(PROFILE, "█")), ["Review for ${team}‹= \"平台组\"› in ${cwd}."]);
    let mut editor = at(TEMPLATE, "█");
    editor.open(CHILD_SPEC);
    editor.replace(CHILD_SPEC, "a helper", "a planner");
    assert_eq!(hinted(editor)[0], "You are ${ROLE}‹= \"a planner\"› in ${KIMI_WORK_DIR}.");
    let mut editor = at(OVERRIDES, "█");
    editor.configure(json!({"context": {"agent": "reviewer"}}));
    assert_eq!(hinted(editor), ["\"system.language\" = \"用中文回答。\"‹shadowed by reviewer.md›"]);
}

#[test]
fn the_client_is_told_when_another_file_changes_its_hints() {
    let mut editor = Editor::with(FILES, |params, _| {
        params["capabilities"]["workspace"]["inlayHint"] = json!({"refreshSupport": true})
    });
    let refreshes_after_edit = |editor: &mut Editor| {
        editor.diagnostics();
        editor.replace(CONFIG, "平台", "新平台");
        editor.client.catch_up();
        editor.client.calls.iter().filter(|call| call["method"] == "workspace/inlayHint/refresh").count()
    };
    editor.open(CONFIG);
    assert_eq!(refreshes_after_edit(&mut editor), 0);
    editor.open(PROFILE);
    assert_eq!(refreshes_after_edit(&mut editor), 1);
}

#[test]
fn variables_are_semantic_tokens() {
    assert_eq!(tokens(CONFIG), ["team", "${team}"]);
    assert_eq!(tokens(PROFILE), ["${team}", "${cwd}"]);
    assert_eq!(tokens(TEMPLATE), ["${ROLE}", "${KIMI_WORK_DIR}", "ROLE"]);
    assert_eq!(tokens(AGENT), ["${cwd}"]);
}

#[test]
fn declarations_and_overrides_are_symbols() {
    let in_config = [
        "team in prompt.variables",
        "system.shared in prompt.overrides.fields",
        "fast in models",
        "system.language in models.fast.prompt_overrides.fields",
        "slow in models",
    ];
    assert_eq!(names(&at(CONFIG, "█").ask("documentSymbol", json!({}))), in_config);
    assert_eq!(names(&at(RECIPE, "█").ask("documentSymbol", json!({}))), ["cite in options"]);
    let in_spec = ["ROLE in agent.system_prompt_args", "helper in agent.subagents"];
    assert_eq!(names(&at(SPEC, "█").ask("documentSymbol", json!({}))), in_spec);
}

#[test]
fn workspace_symbols_need_no_open_file() {
    let mut editor = Editor::in_folders(&[FILES, &[("shop/.kiki/agents/a.md", "")]].concat(), &["shop"]);
    assert_eq!(names(&editor.client.request("workspace/symbol", json!({"query": "RVW"}))), ["reviewer in file"]);
    editor.open(CONFIG);
    assert_eq!(list(&editor.client.request("workspace/symbol", json!({"query": "s.lang"}))).len(), 3);
}

#[test]
fn a_home_has_no_symbols_in_a_project_that_does_not_use_its_host() {
    let mut editor = Editor::in_folders(&[FILES, &[("shop/README.md", "█")]].concat(), &["shop"]);
    assert_eq!(editor.client.request("workspace/symbol", json!({"query": ""})), json!([]));
    let mut editor = Editor::in_folders(FILES, &["work"]);
    let found = names(&editor.client.request("workspace/symbol", json!({"query": "r"})));
    assert!(found.contains(&"helper in agent.subagents".to_owned()) && !found.contains(&"reviewer in file".to_owned()));
}
