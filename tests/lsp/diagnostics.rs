use std::fs;

use serde_json::{Value, json};
use url::Url;

use crate::editor::{Editor, list, once_free};
use crate::samples::{self, *};

const NONE: [&str; 0] = [];

fn publications(editor: &mut Editor) -> Vec<Value> {
    editor.client.catch_up();
    let calls = editor.client.calls.drain(..).filter(|call| call["method"] == "textDocument/publishDiagnostics");
    calls.map(|call| call["params"].clone()).collect()
}

#[test]
fn the_samples_are_clean() {
    let mut editor = Editor::new(FILES);
    FILES.iter().for_each(|(name, _)| editor.open(name));
    for (name, _) in FILES {
        assert!(editor.diagnostics().contains_key(*name), "{name} is not ours");
        assert_eq!(editor.faults(name), NONE, "{name}");
    }
}

#[test]
fn a_fault_appears_and_clears_as_the_user_types() {
    let cases = [
        (CONFIG, "${team}", "${taem}", "unknown-variable ${taem}"),
        (PROFILE, "alias: fast", "alias: fsat", "unknown-model fsat"),
        (RECIPE, "default = true", "default = 1", "wrong-type 1"),
        (SPEC, "./system.md", "./none.md", "missing-file ./none.md"),
        (AGENT, "description: Writes docs", "description: [1]", "wrong-type description"),
    ];
    for (name, right, wrong, expected) in cases {
        let mut editor = at(name, "█");
        editor.replace(name, right, wrong);
        assert_eq!(editor.faults(name), [expected]);
        editor.replace(name, wrong, right);
        assert_eq!(editor.faults(name), NONE);
    }
}

#[test]
fn an_edit_is_published_once_and_only_where_it_matters() {
    let mut editor = at(CONFIG, "█");
    editor.open(PROFILE);
    publications(&mut editor);
    editor.replace(CONFIG, "You work", "You labour");
    let published = publications(&mut editor);
    assert_eq!(published.len(), 1);
    assert_eq!((editor.name(&published[0]["uri"]), &published[0]["version"]), (CONFIG.to_owned(), &json!(1)));
}

#[test]
fn findings_follow_unsaved_text_in_other_files() {
    let mut editor = at(PROFILE, "█");
    editor.open(CONFIG);
    editor.replace(CONFIG, "[models.fast]", "[models.quick]");
    editor.replace(CONFIG, "[models.fast.", "[models.quick.");
    assert_eq!(editor.faults(PROFILE), ["unknown-model fast"]);
    editor.close(CONFIG);
    assert_eq!(editor.faults(PROFILE), NONE);
    assert_eq!(editor.faults(CONFIG), NONE);
}

#[test]
fn findings_follow_the_disk_without_the_clients_help() {
    let mut editor = at(CONFIG, "█");
    assert_eq!(editor.faults(CONFIG), NONE);
    editor.save(OVERRIDES, "fields = { \"system.codign\" = \"x\" }\nschema_version = 1\n");
    editor.wait_until(|editor| editor.faults(OVERRIDES) == ["unknown-field \"system.codign\""]);

    let (folder, moved) = (editor.tree.path(".kiki/prompt"), editor.tree.path(".kiki/moved"));
    once_free(|| fs::rename(&folder, &moved));
    editor.wait_until(|editor| editor.faults(CONFIG) == ["missing-file \"prompt/base.toml\""]);
    assert_eq!(editor.faults(OVERRIDES), NONE);

    editor.save(OVERRIDES, samples::text(OVERRIDES));
    editor.wait_until(|editor| editor.faults(CONFIG).is_empty());
    editor.save(OVERRIDES, "schema_version = \n[fields]\n");
    editor.wait_until(|editor| editor.faults(OVERRIDES).len() == 1);
}

#[test]
fn a_byte_order_mark_that_the_editor_hides_still_counts() {
    let faulty = "fields = { 'system.codign' = 'x' }\nschema_version = 1\n";
    let mut editor = Editor::new(&[FILES, &[(OVERRIDES, &format!("\u{feff}{faulty}"))]].concat());
    editor.open(CONFIG);
    let when_closed = editor.faults(OVERRIDES);
    assert_eq!(when_closed[1..], ["unknown-field 'system.codign'"]);
    editor.open(OVERRIDES);
    assert_eq!(editor.faults(OVERRIDES), when_closed);
    editor.save(OVERRIDES, faulty);
    editor.wait_until(|editor| editor.faults(OVERRIDES) == when_closed[1..]);
}

#[test]
fn a_file_that_was_never_saved_counts() {
    let mut editor = changed(CONFIG, "base.toml", "█new/more.toml");
    assert_eq!(editor.faults(CONFIG).len(), 1);
    editor.open(".kiki/prompt/new/more.toml");
    assert_eq!(editor.faults(CONFIG), NONE);
    editor.close(".kiki/prompt/new/more.toml");
    assert_eq!(editor.faults(CONFIG).len(), 1);
}

#[test]
fn other_peoples_files_get_silence_until_their_content_is_ours() {
    let files = [
        ("a/config.toml", "█[build]\nbroken = \n"),
        ("a/README.md", "---\nname: [\n---\n█${x}"),
        ("a/agent.yaml", "█a: ["),
    ];
    let mut editor = Editor::new(&files);
    for (name, _) in files {
        editor.cursor = (name.to_owned(), 1);
        editor.splice(name, 0..0, "\n");
        for method in ["hover", "completion", "definition", "documentSymbol", "documentLink", "semanticTokens/full"] {
            assert_eq!(editor.ask(method, json!({})), Value::Null, "{method} in {name}");
        }
    }
    assert_eq!(publications(&mut editor), [] as [Value; 0]);

    editor.replace("a/config.toml", "[build]\nbroken = ", "[prompt.overrides.fields]\n'system.codign' = 'x'");
    assert_eq!(editor.faults("a/config.toml"), ["unknown-field 'system.codign'"]);
}

#[test]
fn shadowed_values_fade_and_point_to_the_winner() {
    let mut editor = at(OVERRIDES, "█");
    editor.configure(json!({"context": {"agent": "reviewer"}}));
    let [hint] = &editor.diagnostics()[OVERRIDES].clone()[..] else { panic!("expected one diagnostic") };
    assert_eq!((&hint["severity"], &hint["tags"]), (&json!(4), &json!([1])));
    assert!(editor.show(&hint["relatedInformation"][0]["location"]).starts_with(".kiki/agents/reviewer.md:9"));

    editor.configure(json!({"context": {"agent": "", "model": "slow"}}));
    assert!(editor.diagnostics()[OVERRIDES].is_empty());
}

#[test]
fn removed_keys_are_struck_through() {
    let mut editor = changed(CONFIG, "[prompt.variables]", "[prompt]\n█shared = \"x\"\n[prompt.variables]");
    assert_eq!(editor.diagnostics()[CONFIG][0]["tags"], json!([2]));
}

#[test]
fn settings_apply_without_a_restart() {
    let files = [
        ("work/.kiki/agents/a.md", "█---\ndescription: A\nmodel_alias: fast\n---\nWork.\n"),
        (CONFIG, ""),
        ("other/config.toml", "[models.fast]\nmodel = \"k2\"\n"),
    ];
    let name = files[0].0;
    let mut editor = Editor::with(&files, |params, _| {
        params["capabilities"]["workspace"]["configuration"] = json!(true);
        params["initializationOptions"] = json!({"home": "~/other", "context": null});
    });
    assert_eq!(editor.faults(name), NONE);
    editor.configure(json!({"home": ""}));
    assert_eq!(editor.faults(name), ["unknown-model fast"]);

    editor.client.notify("workspace/didChangeConfiguration", json!({"settings": null}));
    editor.client.catch_up();
    let request = editor.client.calls.pop().unwrap();
    assert_eq!(request["params"]["items"], json!([{"section": "promptls"}]));
    let section = json!({"features": {"diagnostics": false}});
    editor.client.send(json!({"jsonrpc": "2.0", "id": request["id"], "result": [section]}).to_string());
    assert_eq!(editor.faults(name), NONE);
}

#[test]
fn each_feature_can_be_switched_off() {
    let features = [
        ("hover", "hover"),
        ("completion", "completion"),
        ("navigation", "definition"),
        ("links", "documentLink"),
        ("rename", "prepareRename"),
        ("codeActions", "codeAction"),
        ("inlayHints", "inlayHint"),
        ("semanticTokens", "semanticTokens/full"),
        ("symbols", "documentSymbol"),
    ];
    let mut editor = at(CONFIG, "${te█am}");
    let params = json!({"range": {"start": editor.position(), "end": editor.position()}, "context": {"diagnostics": [], "triggerKind": 1}});
    for (off, _) in features {
        editor.configure(json!({"features": {off: false}}));
        for (feature, method) in features {
            assert_eq!(editor.ask(method, params.clone()).is_null(), feature == off, "{method} without {off}");
        }
    }
}

#[test]
fn each_root_has_its_own_settings() {
    let profile = "█---\ndescription: A\nmodel_alias: fast\n---\nWork.\n";
    let files = [
        ("one/.kiki/agents/a.md", profile),
        ("two/.kiki/agents/a.md", profile),
        ("one/home/config.toml", "[models.fast]\nmodel = \"k2\"\n"),
        ("two/home/config.toml", ""),
    ];
    let mut editor = Editor::with(&files, |params, home| {
        params["workspaceFolders"] =
            json!([{"uri": Url::from_file_path(home.join("one")).unwrap().as_str(), "name": "one"}]);
        params["initializationOptions"] = json!({"promptls": {"home": "home"}});
    });
    assert_eq!(editor.faults(files[1].0), NONE);
    let event = json!({"added": [{"uri": editor.uri("two"), "name": "two"}], "removed": []});
    editor.client.notify("workspace/didChangeWorkspaceFolders", json!({"event": event}));
    assert_eq!(editor.faults(files[0].0), NONE);
    assert_eq!(editor.faults(files[1].0), ["unknown-model fast"]);
}

#[test]
fn promptls_toml_applies_to_the_files_below_it_as_it_changes() {
    let profile = "█---\ndescription: A\nmodel_alias: fast\n---\nWork.\n";
    let (one, two) = ("one/.kiki/agents/a.md", "two/.kiki/agents/a.md");
    let files =
        [(one, profile), (two, profile), (CONFIG, ""), ("one/home/config.toml", "[models.fast]\nmodel = 'k2'\n")];
    let mut editor = Editor::new(&files);
    assert_eq!(editor.faults(one), ["unknown-model fast"]);
    editor.save("one/promptls.toml", "homes.kiki = 'home'\n");
    editor.wait_until(|editor| editor.faults(one).is_empty());
    assert_eq!(editor.faults(two), ["unknown-model fast"]);

    editor.open("one/promptls.toml");
    editor.replace("one/promptls.toml", "homes", "hoems");
    assert_eq!(editor.faults("one/promptls.toml").len(), 1);
    editor.save("one/promptls.toml", "");
    editor.wait_until(|editor| editor.faults(one) == ["unknown-model fast"]);
}

#[test]
#[cfg_attr(not(unix), ignore = "needs symbolic links")]
fn a_file_opened_through_a_link_keeps_its_uri() {
    let mut editor =
        Editor::new(&[("dotfiles/kiki/config.toml", "[prompt.overrides.fields]\n'system.codign' = 'x'\n")]);
    editor.tree.symlink(".kiki", "dotfiles/kiki");
    editor.open(CONFIG);
    let published = publications(&mut editor);
    assert_eq!(published.iter().map(|params| editor.name(&params["uri"])).collect::<Vec<_>>(), [CONFIG]);
    assert_eq!(list(&published[0]["diagnostics"]).len(), 1);
}

#[test]
fn a_value_that_never_takes_effect_has_one_diagnostic() {
    let mut editor = changed(CONFIG, "\"system.shared\"", "█\"system.language\" = \"x\"\n\"system.shared\"");
    editor.open(OVERRIDES);
    let codes: Vec<Value> = editor.diagnostics()[OVERRIDES].iter().map(|each| each["code"].clone()).collect();
    assert_eq!(codes, ["dead-override"]);
}

#[test]
fn no_message_sends_the_user_to_a_terminal_for_what_completion_lists() {
    let mut editor = changed(CONFIG, "system.shared", "█system.nothing_like_a_field");
    let message = editor.diagnostics()[CONFIG][0]["message"].to_string();
    assert!(message.contains("nothing_like_a_field") && !message.contains("`promptls "), "{message}");
}
