use serde_json::json;

use crate::editor::{Editor, assert_holds, string};
use crate::samples::*;

#[test]
fn a_field_shows_its_value_and_its_chain() {
    let hover = at(PROFILE, "system.lang█uage").hover();
    let parts = [
        "**system.language** · ",
        "Effective for agent `reviewer`, model `fast`, position",
        "```text\nReply in German.\n```",
        "Precedence, highest first:",
        "1. **effective** · profile",
        "[.kiki/agents/reviewer.md:9] · *this line*",
        "2. shadowed · model `fast` · [.kiki/config.toml:18]\n",
        "3. shadowed · global",
        "[.kiki/prompt/base.toml:4]\n",
        "4. shadowed · built-in default",
    ];
    assert_holds(&hover, &parts);
}

#[test]
fn a_fields_value_explains_the_field() {
    assert_eq!(at(CONFIG, "in Fre█nch").hover(), at(CONFIG, "system.lang█uage").hover());
}

#[test]
fn the_cursor_implies_the_context_and_settings_give_the_rest() {
    let mut editor = at(CONFIG, "system.lang█uage");
    editor.configure(json!({"context": {"model": "slow"}}));
    assert_holds(&editor.hover(), &["model `fast`", "Reply in French."]);
    editor.configure(json!({"context": {"agent": "reviewer"}}));
    assert_holds(&editor.hover(), &["agent `reviewer`", "Reply in German.", "2. shadowed", "*this line*"]);
}

#[test]
fn variables_show_their_value_and_where_it_is_defined() {
    assert_holds(&at(CONFIG, "█${team}").hover(), &["team", "平台组", "[.kiki/config.toml:4]"]);
    assert_holds(&at(PROFILE, "${te█am}").hover(), &["team", "平台组", "[.kiki/config.toml:4]"]);
    assert_holds(&at(TEMPLATE, "${RO█LE}").hover(), &["ROLE", "a planner", "[work/.kimi/agent.yaml:6]"]);
    assert_holds(&at(TEMPLATE, "KIMI_WO█RK").hover(), &["KIMI_WORK_DIR"]);
    assert_holds(&at(AGENT, "${c█wd}").hover(), &["cwd"]);
}

#[test]
fn references_say_what_they_name() {
    assert_holds(&at(PROFILE, "alias: fa█st").hover(), &["`fast`", "[.kiki/config.toml:12]"]);
    assert_holds(&at(CONFIG, "[models.fa█st.prompt").hover(), &["`fast`", "[.kiki/config.toml:12]"]);
    assert_holds(&at(CONFIG, "prompt/ba█se").hover(), &["[.kiki/prompt/base.toml:1]"]);
    assert_holds(&at(RECIPE, "when = \"ci█te").hover(), &["`cite`", "[recipes/terse/recipe.toml:9]"]);
    assert_holds(&at(SPEC, "shell:Sh█ell").hover(), &["Shell"]);
    assert_holds(&at(AGENT, "name: wri█ter").hover(), &["writer", "writer.md:"]);
}

#[test]
fn known_keys_have_their_docs() {
    let cases = [
        (CONFIG, "default_█model", "default_model"),
        (CONFIG, "[prompt.over█rides.fields]", "overrides"),
        (RECIPE, "{ fi█le =", "file"),
        (RECIPE, "act█ion", "action"),
        (PROFILE, "  fie█lds:", "fields"),
        (SPEC, "pa█th: ./helper", "path"),
        (AGENT, "descr█iption", "description"),
    ];
    for (name, marked, key) in cases {
        assert_holds(&at(name, marked).hover(), &[&format!("**{key}** · "), "Takes "]);
    }
    assert_eq!(at(PROFILE, "Review f█or").hover(), "");
}

#[test]
fn neovim_gets_places_without_links() {
    let files = [(CONFIG, "[prompt.overrides.fields]\n█'system.language' = 'x'\n")];
    let mut editor = Editor::with(&files, |params, _| params["clientInfo"] = json!({"name": "Neovim"}));
    assert_holds(&editor.hover(), &["global · .kiki/config.toml:2 · *this line*"]);
}

#[test]
fn a_broken_line_spares_the_others() {
    let mut editor = changed(CONFIG, "\"system.language\"", "\"system.co\n\"system.lang█uage\"");
    assert_holds(&editor.hover(), &["Reply in French.", "**Blocked:**"]);
}

#[test]
fn users_text_stays_text_and_credentials_are_masked() {
    let config = "[prompt.variables]\napi_key = \"hunter2\"\nnote = \"``` sk-4f9Qz7Lm2Xv8Kp3Rt6Wb\"\n\
                  [prompt.overrides.fields]\n\"system.shared\" = \"█${note} ${api_key}\"\n";
    let mut editor = Editor::new(&[(CONFIG, config)]);
    assert_holds(&editor.hover(), &["````text\n``` ***********************\n````"]);
    let hover = editor.ask("hover", json!({}));
    assert_holds(string(&hover["contents"]["value"]), &["/%E6%9D%8E%20%28a%29/.kiki/config.toml#L3)"]);
    editor.cursor.1 += "${note} ${".len();
    assert_holds(&editor.hover(), &["api_key", "********"]);

    let everything = json!({"range": {"start": {"line": 0, "character": 0}, "end": {"line": 9, "character": 0}}});
    let answers = ["hover", "completion", "inlayHint"].map(|method| editor.ask(method, everything.clone()).to_string());
    assert!(!answers.iter().any(|answer| answer.contains("hunter2") || answer.contains("4f9Qz7")), "{answers:#?}");
}

#[test]
fn a_value_is_shown_as_it_is_sent_with_its_size() {
    assert_holds(&at(CONFIG, "system.sha█red").hover(), &["```text\n😀 You work for 平台组.\n```\n≈7 tokens"]);
}

#[test]
fn what_is_written_for_others_is_listed_as_passed_over() {
    let mut editor = changed(PROFILE, "  fields:", "  main:\n    fields:\n      system.language: x\n  fields:█");
    editor.cursor.1 += "\n    sys".len();
    assert_holds(&editor.hover(), &["position `sub`", "Passed over:\n- [.kiki/agents/reviewer.md:10] · "]);
}

#[test]
fn an_agents_name_gives_its_card() {
    let parts = ["**reviewer** · ", "Reviews changes", "- Model: `fast`", "- Mode: `append`", "`Read`", "- Prompt: ≈"];
    assert_holds(&at(PROFILE, "name: rev█iewer").hover(), &parts);
    assert_holds(&changed(PROFILE, "tools:", "preferred_subagents: [ex█plore]\ntools:").hover(), &["- Prompt: ≈"]);
    assert_holds(&at(AGENT, "name: wri█ter").hover(), &["**writer**", "`Read` and `Write`", "writer.md:2"]);
}
