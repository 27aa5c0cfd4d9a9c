use serde_json::json;

use crate::editor::{Editor, assert_holds, string};
use crate::samples::*;

fn rename(editor: &mut Editor, name: &str) {
    let edit = editor.ask("rename", json!({"newName": name}));
    editor.apply(&edit);
    for name in editor.buffers.clone().keys() {
        assert_eq!(editor.faults(name), [""; 0], "{name}");
    }
}

/// Renames from the cursor, which must change each `old` in the samples to `new`.
#[track_caller]
fn assert_renames_everywhere(mut editor: Editor, old: &str, new: &str) {
    assert_eq!(editor.ask("prepareRename", json!({}))["placeholder"], old);
    rename(&mut editor, new);
    FILES.iter().for_each(|(name, text)| assert_eq!(editor.text(name), text.replace(old, new)));
}

fn refusal(mut editor: Editor, name: &str) -> String {
    string(&editor.try_ask("rename", json!({"newName": name})).unwrap_err()["message"]).to_owned()
}

#[test]
fn users_own_names_change_in_every_file() {
    assert_renames_everywhere(at(PROFILE, "${te█am}"), "team", "squad");
    assert_renames_everywhere(at(CONFIG, "[models.fa█st.prompt"), "fast", "quick");
    assert_renames_everywhere(at(RECIPE, "when = \"ci█te"), "cite", "sources");
    assert_renames_everywhere(at(TEMPLATE, "${RO█LE}"), "ROLE", "JOB");
    assert_renames_everywhere(at(CHILD_SPEC, "RO█LE"), "ROLE", "JOB");
}

#[test]
fn unopened_files_change_in_each_root_that_shares_the_home() {
    let (config, profile) = ("[models.█fast]\nmodel = 'k2'\n", "---\ndescription: A\nmodel_alias: fast\n---\nWork.\n");
    let names = ["one/.kiki/agents/a.md", "two/.kiki/agents/a.md", "own/.kiki/agents/a.md"];
    let own_home =
        [("own/promptls.toml", "homes.kiki = 'home'"), ("own/home/config.toml", "[models.fast]\nmodel = 'k2'")];
    let files = [&names.map(|name| (name, profile))[..], &own_home, &[(CONFIG, config)]].concat();
    let mut editor = Editor::with(&files, |params, home| {
        let folder = |name| json!({"uri": url::Url::from_file_path(home.join(name)).unwrap().as_str(), "name": name});
        params["workspaceFolders"] = json!(["one", "two", "own"].map(folder));
    });
    rename(&mut editor, "quick");
    assert_eq!(names.map(|name| editor.text(name).contains("quick")), [true, true, false]);
}

#[test]
fn a_new_name_gets_the_quotes_that_each_place_needs() {
    let config = "default_model = 'a█'\r\n[models]\r\na.model = \"k2\"\r\n\"\\u0061\".provider = \"p\" # a\r\n[models.'a'.prompt_overrides]\r\n";
    let mut editor =
        Editor::new(&[(CONFIG, config), (PROFILE, "\u{feff}---\ndescription: a\nmodel_alias: a\n---\na\n")]);
    rename(&mut editor, "k2.5: it's");
    let renamed = "default_model = N\r\n[models]\r\nN.model = \"k2\"\r\nN.provider = \"p\" # a\r\n[models.N.prompt_overrides]\r\n";
    assert_eq!(editor.text(CONFIG), renamed.replace('N', "\"k2.5: it's\""));
    assert_eq!(editor.text(PROFILE), "---\ndescription: a\nmodel_alias: \"k2.5: it's\"\n---\na\n");

    let mut editor = at(TEMPLATE, "${RO█LE}");
    rename(&mut editor, "yes");
    assert_holds(&(editor.text(SPEC) + &editor.text(TEMPLATE)), &["\"yes\": a planner", "${yes}", "if yes"]);
}

#[test]
fn another_name_for_the_same_model_is_left_alone() {
    let config = "default_model = \"speedy\"\n[models.fa█st]\nmodel = \"k2\"\naliases = [\"speedy\"]\n";
    let mut editor = Editor::new(&[(CONFIG, config)]);
    rename(&mut editor, "quick");
    assert_eq!(editor.text(CONFIG), config.replace("fa█st", "quick"));
}

#[test]
fn a_name_made_from_the_old_one_does_not_dangle() {
    for (key, reference) in [("fast", "moonshot/fast"), ("'moonshot/fast'", "fast")] {
        let config = format!("default_model = '{reference}'\n[models.█{key}]\nprovider = 'moonshot'\nmodel = 'k2'\n");
        let mut editor = Editor::new(&[(CONFIG, &config)]);
        rename(&mut editor, "quick");
        assert_holds(&editor.text(CONFIG), &["default_model = 'quick'", "quick"]);
    }
}

#[test]
fn reserved_taken_and_malformed_names_are_refused() {
    let cases = [
        (CONFIG, "${te█am}", "cwd"),
        (CONFIG, "${te█am}", "two words"),
        (CONFIG, "[models.fa█st]", "slow"),
        (RECIPE, "options.ci█te]", "Not An Id"),
        (TEMPLATE, "${RO█LE}", "KIMI_OS"),
    ];
    for (name, marked, new) in cases {
        assert_holds(&refusal(at(name, marked), new), &[new]);
    }
    assert_holds(&refusal(at(PROFILE, "${c█wd}"), "here"), &["`cwd` is not defined in your files"]);
    assert!(at(PROFILE, "Review f█or").ask("prepareRename", json!({})).is_null());
}

#[test]
fn a_use_that_a_syntax_error_hides_stops_the_rename() {
    let mut editor = at(CONFIG, "[models.fa█st]");
    editor.open(PROFILE);
    editor.replace(PROFILE, "alias: fast", "alias: \"fast");
    assert_holds(&refusal(editor, "quick"), &["reviewer.md", "Mend it first"]);
}
