//! A plugin's manifest, which is JSON.

use serde_json::json;

use crate::editor::{Editor, assert_holds, list, offsets, string};

const MANIFEST: &str = "kit/kimi.plugin.json";

fn editor(members: &str) -> Editor {
    Editor::new(&[
        ("kit/prompt.md", "Be brief.\n"),
        ("kit/tasks/deploy/SKILL.md", "---\nname: deploy\ndescription: Deploys\n---\nDeploy.\n"),
        (MANIFEST, &format!("{{\r\n  \"name\": \"kit\",\r\n  {members}\r\n}}\r\n")),
    ])
}

/// The last member of the manifest after `label` is accepted.
fn completed(typed: &str, label: &str) -> String {
    let mut editor = editor(typed);
    let items = list(&editor.ask("completion", json!({})));
    let item =
        items.iter().find(|item| item["label"] == label).unwrap_or_else(|| panic!("{label} is not in {items:#?}"));
    let mut text = editor.text(MANIFEST);
    text.replace_range(offsets(&text, &item["textEdit"]["range"]), string(&item["textEdit"]["newText"]));
    text.lines().nth(2).unwrap().trim().to_owned()
}

#[test]
fn keys_and_paths_are_completed() {
    assert_eq!(completed("█", "systemPromptPath"), r#""systemPromptPath": "$0""#);
    assert_eq!(completed(r#""sess█""#, "sessionStart"), r#""sessionStart": {$0\}"#);
    assert_eq!(completed(r#""systemPromptPath": "./█""#, "./prompt.md"), r#""systemPromptPath": "./prompt.md""#);
    assert_eq!(completed(r#""skills": ["█"]"#, "./"), r#""skills": ["./$0"]"#);
    assert_eq!(completed(r#""skills": ["./█"]"#, "./tasks/"), r#""skills": ["./tasks/$0"]"#);
}

#[test]
fn keys_have_docs_and_paths_are_links() {
    let mut editor = editor(r#""system█PromptPath": "./prompt.md""#);
    assert_holds(&editor.hover(), &["**systemPromptPath** · ", "Takes "]);
    let links = list(&editor.ask("documentLink", json!({})));
    assert_eq!(links.iter().map(|link| editor.name(&link["target"])).collect::<Vec<_>>(), ["kit/prompt.md"]);
}

#[test]
fn other_json_gets_silence() {
    let mut editor = Editor::new(&[("kit/package.json", r#"{"na█me": 1"#)]);
    assert!(editor.ask("completion", json!({})).is_null());
    assert!(editor.diagnostics().is_empty());
}
