use serde_json::{Value, json};

use crate::editor::{Editor, assert_holds, list, string};
use crate::samples::*;

fn actions(editor: &mut Editor, only: &str) -> Vec<Value> {
    let range = json!({"start": editor.position(), "end": editor.position()});
    list(&editor.ask("codeAction", json!({"range": range, "context": {"diagnostics": [], "only": [only]}})))
}

/// Plants a fault in a sample and takes the preferred quick fix, which must clear it.
#[track_caller]
fn fixed(name: &str, old: &str, faulty: &str) -> Editor {
    let mut editor = changed(name, old, faulty);
    assert_eq!(editor.faults(name).len(), 1, "{faulty}");
    let action = actions(&mut editor, "quickfix").into_iter().find(|action| action["isPreferred"] == true);
    let action = action.unwrap_or_else(|| panic!("{faulty} has no fix: {:?}", editor.diagnostics()));
    editor.apply(&action["edit"]);
    assert_eq!(editor.faults(name), [""; 0], "{}", editor.text(name));
    editor
}

#[test]
fn slips_are_put_right() {
    let cases = [
        (CONFIG, "\"system.language\"", "\"system.lang█auge\""),
        (CONFIG, "\"system.language\"", "sys█tem.language"),
        (CONFIG, "${team}", "${ta█em}"),
        (CONFIG, "prompt/base.toml", "prompt/bs█ae.toml"),
        (PROFILE, "alias: fast", "alias: fs█at"),
        (PROFILE, "prompt_overrides", "prompt_ov█erride"),
        (SPEC, "shell:Shell", "shell:Sh█el"),
        (AGENT, "Write]", "Wr█tie]"),
    ];
    for (name, old, faulty) in cases {
        assert_eq!(fixed(name, old, faulty).text(name), text(name));
    }
}

#[test]
fn larger_fixes_keep_the_users_words() {
    let cases: [(&str, &str, &str, &[&str]); 5] = [
        (
            CONFIG,
            "\"system.language\" = \"R",
            "\"system.reply_style\" = \"█R",
            &["Reply in French.", "${reply_style_guide}"],
        ),
        (
            CONFIG,
            "[prompt.variables]",
            "[prompt.to█ols]\nbash = \"Careful.\"\n[prompt.variables]",
            &["tool.bash.guidance", "Careful."],
        ),
        (PROFILE, "Reviews changes", "Reviews█: changes", &["description: \"Reviews: changes\""]),
        (SPEC, "agent:Agent", "multiagent:T█ask", &["kimi_cli.tools.agent:Agent"]),
        (TEMPLATE, "You are", "${█HOME:-x} You are", &["HOME:-x"]),
    ];
    for (name, old, faulty, parts) in cases {
        assert_holds(&fixed(name, old, faulty).text(name), parts);
    }
}

#[test]
fn a_missing_file_is_created() {
    let mut editor = fixed(CONFIG, "prompt/base.toml", "more/█style.toml");
    assert_holds(&editor.text(".kiki/more/style.toml"), &["schema_version = 1"]);
    assert_eq!(editor.faults(".kiki/more/style.toml"), [""; 0]);
}

#[test]
fn a_finding_can_be_suppressed() {
    let mut editor = changed(CONFIG, "${team}", "${ta█em}");
    let action = actions(&mut editor, "quickfix").pop().unwrap();
    editor.apply(&action["edit"]);
    assert_eq!(editor.faults(CONFIG), [""; 0]);
    assert_holds(&editor.text(CONFIG), &["# promptls", "unknown-variable", "${taem}"]);
}

#[test]
fn fix_all_makes_the_safe_fixes_and_keeps_comments_and_line_ends() {
    let config = "█[prompt.overrides.fields]\r\nsystem.language = \"中文\" # why\r\nsystem.coding = \"x\"\r\n'system.reserch' = 'x'\r\n";
    let mut editor = Editor::new(&[(CONFIG, config)]);
    let [action] = &actions(&mut editor, "source.fixAll")[..] else { panic!("expected one action") };
    assert_eq!(action["kind"], "source.fixAll.promptls");
    editor.apply(&action["edit"]);
    let expected = "[prompt.overrides.fields]\r\n\"system.language\" = \"中文\" # why\r\n\"system.coding\" = \"x\"\r\n'system.reserch' = 'x'\r\n";
    assert_eq!(editor.text(CONFIG), expected);
    assert!(actions(&mut editor, "source.fixAll").is_empty());
}

fn all_actions(editor: &mut Editor) -> Vec<Value> {
    let range = json!({"start": editor.position(), "end": editor.position()});
    list(&editor.ask("codeAction", json!({"range": range, "context": {"diagnostics": []}})))
}

#[test]
fn suppression_comes_last_once_and_is_never_preferred() {
    let mut editor = changed(CONFIG, "${team}", "${ta█em} ${nobody}");
    let actions = all_actions(&mut editor);
    let is_suppression = |action: &Value| string(&action["title"]).starts_with("Suppress");
    assert_eq!(actions.iter().position(is_suppression), Some(actions.len() - 1), "{actions:#?}");
    assert!(actions[0]["isPreferred"] == true && actions[actions.len() - 1]["isPreferred"] != true);
}

#[test]
fn every_remedy_of_a_finding_is_offered_and_mends_it() {
    let faulty = || changed(CONFIG, "${team}", "${ta█em}");
    let remedies = actions(&mut faulty(), "quickfix").len() - 1;
    assert!(remedies >= 2, "the variable can be corrected or declared");
    for index in 0..remedies {
        let mut editor = faulty();
        let action = actions(&mut editor, "quickfix").remove(index);
        assert_eq!(action["isPreferred"] == true, index == 0);
        editor.apply(&action["edit"]);
        assert_eq!(editor.faults(CONFIG), [""; 0], "{}", action["title"]);
    }
}

#[test]
fn a_field_can_be_overridden_for_the_chosen_agent() {
    let mut editor = at(CONFIG, "You wo█rk");
    editor.configure(json!({"context": {"agent": "reviewer"}}));
    let offered = actions(&mut editor, "refactor");
    let action = offered.iter().find(|action| string(&action["title"]).contains("`reviewer`"));
    editor.apply(&action.unwrap_or_else(|| panic!("{offered:#?}"))["edit"]);
    assert_holds(&editor.text(PROFILE), &["system.shared", "You work for ${team}."]);
    assert_eq!(editor.faults(PROFILE), [""; 0]);
}
