use serde_json::{Value, json};

use crate::editor::{Editor, list, offsets, string};
use crate::samples::*;

fn items(editor: &mut Editor) -> Vec<Value> {
    list(&editor.ask("completion", json!({})))
}

fn labels(mut editor: Editor) -> Vec<String> {
    items(&mut editor).iter().map(|item| string(&item["label"]).to_owned()).collect()
}

/// Types `typed` over `old` in a sample and accepts `label`, which must leave `expected` in its place.
#[track_caller]
fn assert_completes(name: &str, old: &str, typed: &str, label: &str, expected: &str) {
    let mut editor = changed(name, old, typed);
    let all = items(&mut editor);
    let item = all.iter().find(|item| item["label"] == label).unwrap_or_else(|| panic!("{label} is not in {all:#?}"));
    let mut completed = editor.text(name);
    let range = offsets(&completed, &item["textEdit"]["range"]);
    let filter = string(item.get("filterText").unwrap_or(&item["label"]));
    assert!(filter.starts_with(&completed[range.start..editor.cursor.1]), "an editor would hide {item}");
    completed.replace_range(range, string(&item["textEdit"]["newText"]));
    assert_eq!(completed, text(name).replacen(old, expected, 1));
}

#[test]
fn keys_come_with_the_start_of_their_value() {
    assert_completes(CONFIG, "default_model = \"fast\"", "default_m█", "default_model", "default_model = \"$0\"");
    assert_completes(CONFIG, "default_model", "def█ault", "default_model", "default_model");
    assert_completes(CONFIG, "files = [\"prompt/base.toml\"]", "█", "files", "files = [$0]");
    assert_completes(
        CONFIG,
        "[models.slow]",
        "[models.fast.prompt_o█",
        "prompt_overrides",
        "[models.fast.prompt_overrides",
    );
    assert_completes(RECIPE, "when = \"cite\" }]", "unl█", "unless", "unless = \"$0\"");
    assert_completes(PROFILE, "model_alias: fast", "model_a█", "model_alias", "model_alias: ");
    assert_completes(SPEC, "description: Helps", "de█", "description", "description: ");
    assert_completes(AGENT, "description: Writes docs", "█", "description", "description: ");
}

#[test]
fn a_providers_connection_is_offered_but_never_judged() {
    let provider = |text: &str| Editor::new(&[(".kiki/config.toml", &format!("[providers.local]\n{text}\n"))]);
    assert_eq!(labels(provider("█"))[..3], ["type", "base_url", "api_key_env"]);
    assert!(labels(provider("type = \"█\"")).contains(&"anthropic".to_owned()));
    assert_eq!(provider("type = \"█a-later-api\"\nbase_url = 1").faults(".kiki/config.toml"), [""; 0]);
}

#[test]
fn keys_have_docs_and_are_offered_once() {
    let all = items(&mut changed(PROFILE, "model_alias: fast", "█"));
    assert!(all.iter().all(|item| item["documentation"]["value"].is_string()));
    assert!(all.iter().all(|item| !string(&item["labelDetails"]["description"]).contains(['`', '\n'])));
    assert!(all.len() > 5 && !all.iter().any(|item| item["label"] == "description"));
    assert!(!labels(changed(CONFIG, "[models.slow]", "[█]")).contains(&"default_model".to_owned()));
}

#[test]
fn field_ids_are_quoted_as_needed() {
    let (old, expected) = ("\"system.language\" = \"Reply in French.\"", "\"system.coding\" = \"$0\"");
    for typed in ["█", "sys█", "system.█", "system.co█", "\"system.co█", "\"system.co█\""] {
        assert_completes(CONFIG, old, typed, "system.coding", expected);
    }
    assert_completes(CONFIG, "\"system.language\"", "'system.█language'", "system.coding", "'system.coding'");
    assert_completes(PROFILE, "system.language: Reply in German.", "system.co█", "system.coding", "system.coding: ");
}

#[test]
fn a_field_brings_its_required_placeholders() {
    let (id, value) = ("system.reply_style", r#""$0 \${reply_style_guide\}""#);
    assert_completes(CONFIG, "\"system.language\" = \"Reply in French.\"", "█", id, &format!("\"{id}\" = {value}"));
    assert_completes(PROFILE, "system.language: Reply in German.", "sys█", id, &format!("{id}: {value}"));

    let files = [(CONFIG, "[prompt.overrides.fields]\n█")];
    let all = items(&mut Editor::with(&files, |params, _| params["capabilities"] = json!({})));
    let plain = all.iter().find(|item| item["label"] == id).unwrap();
    assert_eq!(plain["textEdit"]["newText"], r#""system.reply_style" = " ${reply_style_guide}""#);
}

#[test]
fn words_and_names_are_values() {
    assert_completes(RECIPE, "\"append\"", "█", "replace", "\"replace\"");
    assert_completes(RECIPE, "true", "f█", "false", "false");
    assert_completes(RECIPE, "\"cite\"", "\"█\"", "cite", "\"cite\"");
    assert_completes(RECIPE, "\"Style\"", "\"Sc█", "Scope", "\"Scope\"");
    assert_completes(CONFIG, "\"fast\"", "'s█'", "slow", "'slow'");
    assert_completes(PROFILE, "mode: append", "mode: █", "prepend", "mode: prepend");
    assert_completes(PROFILE, "alias: fast", "alias: s█", "slow", "alias: slow");
    assert_completes(PROFILE, "Read, Grep", "Read, Gl█, Grep", "Glob", "Read, Glob, Grep");
    assert_completes(
        PROFILE,
        "tools: Read, Grep",
        "preferred_subagents: [ex█",
        "explore",
        "preferred_subagents: [explore",
    );
    assert_completes(AGENT, "Write]", "Ba█]", "Bash", "Bash]");
    let tool = "kimi_cli.tools.file:ReadFile";
    assert_completes(SPEC, "kimi_cli.tools.shell:Shell", "kimi_cli.█", tool, tool);
}

#[test]
fn variables_are_those_of_the_place() {
    assert_completes(CONFIG, "${team}.\"", "${█", "team", "${team}");
    assert_completes(CONFIG, "\"Reply in French.\"", "\"\"\"\n中 ${t█}\"\"\"", "team", "\"\"\"\n中 ${team}\"\"\"");
    assert_completes(PROFILE, "Reply in German.", "|\n      a: ${█ b", "team", "|\n      a: ${team} b");
    assert_completes(PROFILE, "${cwd}", "${c█}", "cwd", "${cwd}");
    assert_completes(AGENT, "${cwd}", "${█", "cwd", "${cwd}");
    assert_completes(TEMPLATE, "${ROLE}", "${█", "ROLE", "${ROLE}");
    assert_completes(TEMPLATE, "if ROLE", "if KIMI_█", "KIMI_OS", "if KIMI_OS");
    assert!(!labels(changed(CONFIG, "${team}", "${█}")).contains(&"reply_style_guide".to_owned()));
}

#[test]
fn paths_come_from_the_folder_that_the_host_uses() {
    assert_completes(CONFIG, "\"prompt/base.toml\"", "█", "prompt/", "\"prompt/$0\"");
    assert_completes(CONFIG, "prompt/base.toml", "prompt/█", "prompt/base.toml", "prompt/base.toml");
    assert_completes(RECIPE, "system.md", "sy█", "system.md", "system.md");
    assert_completes(SPEC, "./system.md", "./█", "./rules.md", "./rules.md");
    assert_completes(TEMPLATE, "rules.md", "ru█", "rules.md", "rules.md");
}

#[test]
fn prose_and_comments_get_nothing() {
    let places = [
        at(PROFILE, "Review █for"),
        at(PROFILE, "Reviews█"),
        at(CONFIG, "You █work"),
        changed(RECIPE, "[options", "fields.'system.coding' = 'Be █brief'\n[options"),
        changed(CONFIG, "\n", " # █\n"),
    ];
    assert_eq!(places.map(labels).concat(), [""; 0]);
}

#[test]
fn required_and_common_keys_come_first() {
    let in_order = |mut editor: Editor| {
        let mut all = items(&mut editor);
        all.sort_by_key(|item| string(&item["sortText"]).to_owned());
        all.iter().map(|item| string(&item["label"]).to_owned()).collect::<Vec<_>>()
    };
    let keys = in_order(Editor::new(&[(PROFILE, "---\n█\n---\nWork.\n")]));
    assert_eq!(keys[0], "description");
    assert!(keys[..8].contains(&"system_prompt_mode".to_owned()), "{keys:?}");
}

#[test]
fn a_key_with_one_possible_value_brings_it() {
    assert_completes(OVERRIDES, "schema_version = 1", "sch█", "schema_version", "schema_version = 1");
    assert_completes(RECIPE, "schema_version = 1", "schema_version = █", "1", "schema_version = 1");
}

#[test]
fn the_list_opens_again_where_there_is_more_to_choose() {
    let reopens = |mut editor: Editor, label: &str| {
        let item = items(&mut editor).into_iter().find(|item| item["label"] == label).unwrap();
        item["command"]["command"] == "editor.action.triggerSuggest"
    };
    assert!(reopens(changed(CONFIG, "prompt/base.toml", "█"), "prompt/"));
    assert!(reopens(changed(PROFILE, "model_alias: fast", "█"), "model_alias"));
    assert!(!reopens(changed(CONFIG, "base.toml", "█"), "prompt/base.toml"));
    assert!(!reopens(changed(PROFILE, "description: Reviews changes", "█"), "description"));
}
