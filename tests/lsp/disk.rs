//! Changes on disk that no watch on a file's own folder would show, and files that change their role.

use std::fs;

use crate::editor::Editor;
use crate::samples::*;

const MODEL: &str = "[models.fast]\nmodel = 'k2'\n";
const PINNED: &str = "---\ndescription: A\nmodel_alias: fast\n---\nWork.\n";

#[test]
fn a_file_that_is_moved_away_is_absent_though_its_tab_stays() {
    let mut editor = at(CONFIG, "█");
    editor.open(OVERRIDES);
    editor.diagnostics();
    fs::rename(editor.tree.path(OVERRIDES), editor.tree.path(".kiki/prompt/other.toml")).unwrap();
    editor.wait_until(|editor| editor.faults(CONFIG) == ["missing-file \"prompt/base.toml\""]);

    fs::rename(editor.tree.path(".kiki/prompt/other.toml"), editor.tree.path(OVERRIDES)).unwrap();
    editor.wait_until(|editor| editor.faults(CONFIG).is_empty());
}

#[test]
#[cfg_attr(not(unix), ignore = "needs symbolic links")]
fn the_target_of_a_link_may_go_and_come_back() {
    let mut editor = Editor::new(&[(PROFILE, PINNED), ("dotfiles/kiki/config.toml", MODEL)]);
    editor.tree.symlink(CONFIG, "../dotfiles/kiki/config.toml");
    editor.open(PROFILE);
    editor.diagnostics();
    fs::remove_dir_all(editor.tree.path("dotfiles")).unwrap();
    editor.wait_until(|editor| editor.faults(PROFILE) == ["unknown-model fast"]);
    editor.save("dotfiles/kiki/config.toml", MODEL);
    editor.wait_until(|editor| editor.faults(PROFILE).is_empty());
}

#[test]
#[cfg_attr(not(unix), ignore = "needs symbolic links")]
fn a_link_on_the_way_to_a_target_may_be_switched() {
    let mut editor = Editor::new(&[(PROFILE, PINNED), ("nix/1/config.toml", MODEL), ("nix/2/config.toml", "")]);
    editor.tree.symlink("nix/now", "1");
    editor.tree.symlink("nix/next", "2");
    editor.tree.symlink(CONFIG, "../nix/now/config.toml");
    editor.open(PROFILE);
    assert_eq!(editor.faults(PROFILE), [""; 0]);
    fs::rename(editor.tree.path("nix/next"), editor.tree.path("nix/now")).unwrap();
    editor.wait_until(|editor| editor.faults(PROFILE) == ["unknown-model fast"]);
}

#[test]
fn a_file_that_changes_its_kind_is_judged_as_the_new_one() {
    let overlay = "[models.m.cognition]\noverlay = 't.md'\n";
    let mut editor = Editor::new(&[
        (CONFIG, &format!("█[models.m]\nmodel = 'm'\n{overlay}")),
        (".kiki/t.md", "█{# promptls: ignore[unknown-variable] #}\n${NOPE}\n${OTHER}\n"),
        ("other.md", "x"),
        ("a.yaml", "█version: 1\nagent:\n  extend: default\n  system_prompt_path: other.md\n"),
    ]);
    editor.diagnostics();
    editor.replace(CONFIG, overlay, "");
    editor.replace("a.yaml", "other.md", ".kiki/t.md");
    assert_eq!(editor.faults(".kiki/t.md"), ["unknown-variable ${OTHER}"]);
}
