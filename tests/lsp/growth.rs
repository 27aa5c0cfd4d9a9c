//! What must not cost more in a larger project. The server's log says how often it loaded the files.

use crate::editor::Editor;
use crate::samples::*;

const FAULTY: &str = "---\ndescription: A\nmodel_alias: none\n---\nWork.\n";

fn analyses(mut editor: Editor) -> usize {
    editor.client.finish().iter().filter(|line| line.contains("analysed")).count()
}

#[test]
fn typing_prose_loads_nothing_again() {
    for (name, word) in [(PROFILE, "Review for"), (AGENT, "Write in"), (TEMPLATE, "You are")] {
        // Where a template has tags, the place of each bears on other files.
        let plain = (TEMPLATE, "You are ${ROLE}.\n");
        let mut editor = Editor::new(&[FILES, &[plain]].concat());
        editor.open(name);
        editor.diagnostics();
        for letter in ["a", "中", "\n"] {
            editor.replace(name, word, &format!("{word}{letter}"));
            let published = editor.client.take_calls("textDocument/publishDiagnostics");
            assert_eq!(published.len(), 1, "{name}");
        }
        assert_eq!(analyses(editor), 1, "{name}");
    }
}

#[test]
fn typing_in_a_placeholder_that_no_file_declares_loads_nothing_again() {
    let mut editor = Editor::new(&[FILES, &[(PROFILE, "---\ndescription: Reviews\n---\nWork in ${cwd}.\n")]].concat());
    editor.open(PROFILE);
    editor.diagnostics();
    editor.replace(PROFILE, "${cwd}", "${cwxd}");
    assert_eq!(editor.client.take_calls("textDocument/publishDiagnostics").len(), 1);
    assert_eq!(analyses(editor), 1);
}

#[test]
fn typing_in_a_profiles_keys_loads_nothing_again() {
    let mut editor = Editor::new(&[FILES, &[(PROFILE, FAULTY)]].concat());
    editor.open(PROFILE);
    assert_eq!(editor.faults(PROFILE), ["unknown-model none"]);
    editor.replace(PROFILE, "none", "slow");
    assert_eq!(editor.faults(PROFILE), [""; 0]);
    assert_eq!(analyses(editor), 1);
}

#[test]
fn typing_in_someone_elses_file_loads_nothing_again() {
    let mut editor = at(CONFIG, "█");
    editor.save("work/ci.yaml", "jobs: {}\n");
    editor.diagnostics();
    editor.open("work/ci.yaml");
    for _ in 0..5 {
        editor.diagnostics();
        editor.splice("work/ci.yaml", 0..0, "# note\n");
    }
    // The first edit shows that nothing but a test of its content has read the file.
    assert!(analyses(editor) <= 2);
}

#[test]
fn opening_a_file_that_is_loaded_loads_nothing_again() {
    let names: Vec<String> = (0..20).map(|number| format!(".kiki/agents/a{number}.md")).collect();
    let profiles: Vec<(&str, &str)> = names.iter().map(|name| (name.as_str(), FAULTY)).collect();
    let mut editor = Editor::new(&[FILES, &profiles].concat());
    for name in &names {
        editor.open(name);
        assert_eq!(editor.faults(name), ["unknown-model none"]);
    }
    assert_eq!(analyses(editor), 1);
}

#[test]
fn workspace_folders_on_one_home_share_an_analysis() {
    let folders: Vec<String> = (0..10).map(|number| format!("project{number}")).collect();
    let names: Vec<String> = folders.iter().map(|folder| format!("{folder}/.kiki/agents/a.md")).collect();
    let profiles: Vec<(&str, &str)> = names.iter().map(|name| (name.as_str(), FAULTY)).collect();
    let folders: Vec<&str> = folders.iter().map(String::as_str).collect();
    let mut editor = Editor::in_folders(&[FILES, &profiles].concat(), &folders);
    for name in names.iter().map(String::as_str).chain([CONFIG]) {
        editor.open(name);
    }
    editor.diagnostics();
    editor.replace(CONFIG, "models.slow", "models.none");
    for name in &names {
        assert_eq!(editor.faults(name), [""; 0]);
    }
    let log = editor.client.finish();
    let since_the_edit = log.iter().skip_while(|line| !line.contains("didChange"));
    assert_eq!(since_the_edit.filter(|line| line.contains("analysed")).count(), 1);
}
