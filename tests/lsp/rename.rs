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
    let mut editor = Editor::in_folders(&files, &["one", "two", "own"]);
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

#[test]
fn a_project_with_a_home_of_its_own_is_left_alone() {
    let profile = "---\ndescription: A\nmodel_alias: fast\n---\nWork.\n";
    let files = [
        (CONFIG, "[models.█fast]\nmodel = 'k2'\n"),
        ("work/.kiki/agents/a.md", profile),
        ("work/own/.kiki/agents/a.md", profile),
        ("work/own/promptls.toml", "homes.kiki = 'home'"),
        ("work/own/home/config.toml", "[models.fast]\nmodel = 'k2'"),
    ];
    let mut editor = Editor::in_folders(&files, &["work"]);
    rename(&mut editor, "quick");
    assert_eq!(files.map(|(name, _)| editor.text(name).contains("quick")), [true, true, false, false, false]);
}

#[test]
fn a_file_that_nothing_lists_yet_changes_too() {
    let spare = (".kiki/prompt/spare.toml", "schema_version = 1\n[fields]\n'system.context' = 'Spare ${team}'\n");
    let mut editor = Editor::new(&[(CONFIG, "[prompt.variables]\n█team = 'x'\n"), spare]);
    let edit = editor.ask("rename", json!({"newName": "crew"}));
    editor.apply(&edit);
    assert_holds(&editor.text(spare.0), &["Spare ${crew}"]);
}

#[test]
fn a_child_spec_is_found_however_deep_it_lies() {
    let base = "version: 1\nagent:\n  extend: default\n  system_prompt_path: s.md\n  system_prompt_args: {█A: x}\n";
    let child =
        format!("version: 1\nagent:\n  extend: {}base.yaml\n  system_prompt_args: {{A: y}}\n", "../".repeat(12));
    let deep = format!("work/{}child.yaml", "a/".repeat(12));
    let mut editor =
        Editor::new(&[("work/.git/HEAD", ""), ("work/base.yaml", base), ("work/s.md", "${A}"), (&deep, &child)]);
    rename(&mut editor, "B");
    assert_holds(&editor.text(&deep), &["{B: y}"]);
}

#[test]
fn a_closed_file_is_read_as_it_is_now() {
    let mut editor = at(CONFIG, "${te█am}");
    editor.diagnostics();
    // No watcher sees a write through a hard link in another folder.
    editor.save("elsewhere/other", "");
    std::fs::hard_link(editor.tree.path(PROFILE), editor.tree.path("elsewhere/a.md")).unwrap();
    editor.save("elsewhere/a.md", &text(PROFILE).replace("Review for", "Read and review for"));
    rename(&mut editor, "crew");
    assert_holds(&editor.text(PROFILE), &["Read and review for ${crew} in"]);
}

#[test]
fn a_yaml_alias_follows_only_where_it_is_the_same_name() {
    let anchored = |rest: &str| changed(PROFILE, "alias: fast", &format!("alias: &m fa█st\n{rest}"));
    assert_holds(&refusal(anchored("whenToUse: *m"), "quick"), &["YAML alias", "reviewer.md", "`fast`"]);

    let mut editor = anchored("model_profiles: [{alias: *m, thinking_effort: high}]");
    rename(&mut editor, "quick");
    assert_holds(&editor.text(PROFILE), &["&m quick", "alias: *m"]);
}

#[test]
fn a_rename_that_would_leave_a_fault_is_refused() {
    let config = "default_model = 'moon/fast'\n[providers.█moon]\ntype = 'kimi'\n[models.fast]\nprovider = 'moon'\nmodel = 'k2'\n";
    assert_holds(&refusal(Editor::new(&[(CONFIG, config)]), "sun"), &["would cause a fault in", "`moon/fast`"]);
}

#[test]
fn an_agent_is_renamed_by_its_name_key_which_is_added_if_need_be() {
    for (folder, key) in [(".kiki", "preferred_subagents"), (".kimi-code", "subagents")] {
        for name_key in ["name: scout\n", ""] {
            let (lead, scout) = (format!("{folder}/agents/lead.md"), format!("{folder}/agents/scout.md"));
            let mut editor = Editor::new(&[
                (&lead, &format!("---\ndescription: Leads\n{key}: [sc█out]\n---\nLead.\n")),
                (&scout, &format!("---\n{name_key}description: Scouts\n---\nLook.\n")),
            ]);
            rename(&mut editor, "ranger");
            assert_holds(&editor.text(&lead), &["[ranger]"]);
            assert_holds(&editor.text(&scout), &["name: ranger\n"]);
        }
    }
}

#[test]
fn a_provider_is_renamed() {
    let config = "[providers.█moon]\ntype = 'kimi'\n[models.fast]\nprovider = 'moon'\nmodel = 'k2'\n";
    let mut editor = Editor::new(&[(CONFIG, config)]);
    rename(&mut editor, "sun");
    assert_eq!(editor.text(CONFIG), config.replace('█', "").replace("moon", "sun"));
}

#[test]
fn a_picked_model_follows_its_rename_and_the_undoing_of_it() {
    let mut editor = at(CONFIG, "[models.sl█ow]");
    editor.configure(json!({"context": {"model": "slow"}}));
    let edit = editor.ask("rename", json!({"newName": "deep"}));
    assert!(editor.client.take_calls("promptls/contextRenamed").is_empty(), "nothing is applied yet");
    editor.apply(&edit);
    let told = editor.client.take_calls("promptls/contextRenamed");
    assert_eq!(told, [json!({"key": "model", "from": "slow", "to": "deep"})]);
    let explained = editor.run("explain", CONFIG, json!({"name": "system.language"})).unwrap();
    assert_holds(string(&explained["markdown"]), &["model `deep`"]);

    editor.replace(CONFIG, "models.deep", "models.slow");
    assert_eq!(editor.client.take_calls("promptls/contextRenamed")[0]["to"], "slow");
}

#[test]
fn a_persona_is_renamed_by_moving_its_folder() {
    let persona = "---\nna█me: Ada\n---\nYou are Ada.\n";
    let mut editor = Editor::new(&[(CONFIG, ""), (".kiki/personas/ada/persona.md", persona)]);
    assert_eq!(editor.ask("prepareRename", json!({}))["placeholder"], "ada");
    rename(&mut editor, "grace");
    assert_eq!(editor.text(".kiki/personas/grace/persona.md"), persona.replace('█', ""));
}
