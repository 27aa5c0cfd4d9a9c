//! Help from an empty file.

use serde_json::{Value, json};

use crate::editor::{Editor, assert_holds, list, string};

fn skeleton_actions(editor: &mut Editor) -> Vec<Value> {
    let range = json!({"start": editor.position(), "end": editor.position()});
    let actions = list(&editor.ask("codeAction", json!({"range": range, "context": {"diagnostics": []}})));
    actions.into_iter().filter(|action| string(&action["title"]).contains("skeleton")).collect()
}

#[test]
fn each_kind_of_file_has_one_skeleton_and_it_is_clean() {
    let cases = [
        (".kiki/config.toml", "[prompt.overrides.fields]"),
        (".kiki/SYSTEM.md", "system_prompt_mode: append"),
        (".kiki/agents/Code Review.md", "name: code-review\n"),
        (".kiki/personas/ada/persona.md", "name: ada\n"),
        (".kiki/skills/deploy/SKILL.md", "name: deploy\n"),
        (".kiki/skills/deploy.md", "name: deploy\n"),
        (".kiki/recipes/terse/recipe.toml", "id = \"terse\""),
        (".kiki/prompt/base.toml", "[fields]"),
        (".kimi-code/SYSTEM.md", "${base_prompt}"),
        (".kimi-code/agents/写作.md", "name: name\n"),
        ("work/.kimi-code/skills/deploy/SKILL.md", "name: deploy\n"),
        ("work/.kimi-code/kit/kimi.plugin.json", "\"name\": \"kit\""),
        ("work/.kimi/lead.yaml", "extend: default"),
    ];
    for (name, part) in cases {
        let listing = (".kiki/config.toml", "[prompt.overrides]\nfiles = ['prompt/base.toml']\n");
        let mut editor = Editor::new(&[listing, (name, "█")]);
        let [action] = &skeleton_actions(&mut editor)[..] else { panic!("{name} has not one skeleton") };
        editor.apply(&action["edit"]);
        assert_holds(&editor.text(name), &[part]);
        assert!(editor.diagnostics().contains_key(name), "{name} is not ours");
        assert_eq!(editor.faults(name), [""; 0], "{name}");
    }
}

#[test]
fn a_skeleton_is_the_first_completion_until_a_word_is_finished() {
    let name = ".kiki/agents/a.md";
    let mut editor = Editor::new(&[(name, "--█")]);
    let first = list(&editor.ask("completion", json!({}))).remove(0);
    assert_eq!(editor.slice(name, &first["textEdit"]["range"]), "--");
    assert!(string(&first["filterText"]).starts_with("--"));
    assert_holds(string(&first["textEdit"]["newText"]), &["---\nname: ${1:a}\n"]);

    editor.splice(name, 0..2, "Be brief");
    assert_eq!(editor.ask("completion", json!({})), json!([]));
}

#[test]
fn other_peoples_empty_files_get_none() {
    for name in ["work/agents/a.md", "work/recipe.toml", "work/.claude/skills/a/SKILL.md", ".kiki/notes.md"] {
        assert_eq!(skeleton_actions(&mut Editor::new(&[(name, "█")])), [] as [Value; 0], "{name}");
    }
}
