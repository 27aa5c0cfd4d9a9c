//! What users on Windows meet. A file that another program holds is in `fixes.rs`, and the server's tests all spell
//! URIs as VS Code does.

use std::path::Path;

use crate::support::{Run, Tree};
use crate::{CONFIG, FORMATS, MISSPELT};

const FINDING: &str = ".kiki/config.toml:2 error unknown-field";

/// Each finding of `check` on a path that is passed exactly as it is written.
fn reported_at(tree: &Tree, path: &str) -> Vec<String> {
    tree.reported(&shlex::try_quote(path).unwrap())
}

fn text(path: &Path) -> String {
    path.to_str().unwrap().to_owned()
}

#[test]
#[cfg_attr(not(windows), ignore = "needs Windows")]
fn every_spelling_of_a_path_names_the_same_file() {
    let tree = Tree::new(&[(CONFIG, MISSPELT)]);
    let full = text(&tree.path(CONFIG));
    let (drive, from_root) = full.split_at(2);
    for path in [
        r".kiki\config.toml",
        r".\.kiki\",
        r".kiki\..\.kiki/config.toml",
        &full,
        &full.replace('\\', "/"),
        from_root,
        &format!("{}{from_root}", drive.to_lowercase()),
        &format!(r"\\?\{full}"),
    ] {
        assert_eq!(reported_at(&tree, path), [FINDING], "{path}");
    }
}

#[test]
#[cfg_attr(target_os = "linux", ignore = "needs a disk that ignores letter case")]
fn a_path_may_be_typed_in_any_letter_case() {
    let tree = Tree::new(&[(CONFIG, MISSPELT)]);
    for path in [".KIKI", ".Kiki/Config.TOML", &text(&tree.path(CONFIG)).to_uppercase()] {
        assert_eq!(reported_at(&tree, path), [FINDING], "{path}");
    }
}

#[test]
#[cfg_attr(target_os = "linux", ignore = "needs a disk that ignores letter case")]
fn a_skill_file_is_loaded_in_any_letter_case() {
    let skill = "---\nname: tidy\ndescription: Tidies imports.\n---\nSort the imports.\n";
    for (host, folder) in [("kimi-cli", ".kimi"), ("kimi-code", ".kimi-code")] {
        let tree = Tree::project(&[(&format!("{folder}/skills/tidy/skill.md"), skill)]);
        assert_eq!(tree.reported(""), [""; 0], "{host}");
        tree.run(&format!("render --host {host}")).exits(0).prints("Tidies imports.");
    }
}

#[test]
#[cfg_attr(not(windows), ignore = "needs Windows")]
fn a_spec_may_name_its_prompt_with_backslashes_or_a_drive() {
    let tree = Tree::project(&[("prompts/system.md", "Help.\n")]);
    for path in [r"..\prompts\system.md", &text(&tree.path("prompts/system.md"))] {
        tree.write("agents/a.yaml", format!("version: 1\nagent:\n  extend: default\n  system_prompt_path: '{path}'\n"));
        tree.run("check agents/a.yaml").exits(0);
        tree.run("render agents/a.yaml").exits(0).prints("Help.");
    }
}

#[test]
#[cfg_attr(not(windows), ignore = "needs Windows")]
fn the_home_is_userprofile_unless_a_variable_names_another() {
    let config = |language: &str| format!("[prompt.overrides.fields]\n\"system.language\" = \"Use {language}.\"\n");
    let tree = Tree::project(&[
        ("../.kiki/config.toml", &config("German")),
        ("../git-bash/.kiki/config.toml", &config("French")),
        ("../named/config.toml", &config("Dutch")),
    ]);
    let mut command = tree.command("explain system.language");
    Run::of(command.env("HOME", tree.home.join("git-bash")), "").exits(0).prints("Use German.");
    Run::of(command.env("Kiki_Home", tree.home.join("named")), "").exits(0).prints("Use Dutch.");
}

/// Windows resolves a path of more than 260 characters to another form than that of the folders above it.
#[test]
fn a_long_path_lies_in_its_home_and_is_shown_plainly() {
    let file = format!("{}a.toml", "a-folder-with-a-long-name/".repeat(11));
    let tree = Tree::new(&[
        (CONFIG, &format!("[prompt.overrides]\nfiles = [\"{file}\"]\n")),
        (&format!(".kiki/{file}"), "schema_version = 1\n[fields]\n\"system.codign\" = \"Test first.\"\n"),
    ]);
    assert_eq!(tree.reported(""), [format!(".kiki/{file}:3 error unknown-field")]);
    for format in FORMATS {
        let run = tree.run(&format!("check --output-format {format}")).exits(1);
        let printed = run.stdout + &run.stderr;
        assert!(![r"\?\", "/?/", "%3F"].iter().any(|prefix| printed.contains(prefix)), "{printed}");
    }
}

#[test]
fn chinese_passes_through_pipes_as_utf8() {
    let tree = Tree::project(&[(".kimi-code/agents/评审.md", "")]);
    let agent = "---\r\nname: reviewer\r\ndescription: 评审\r\ntools: [读取]\r\n---\r\n每条意见不超过两句。\r\n";
    let mut command = tree.command("check --locale zh-CN --stdin-filename .kimi-code/agents/评审.md");
    let run = Run::of(&mut command, agent).prints(".kimi-code/agents/评审.md").prints("`读取`");
    assert!(!run.stderr.is_ascii(), "{run:?}");

    tree.write(".kimi-code/agents/评审.md", agent);
    tree.run("render .kimi-code/agents/评审.md").exits(0).prints("每条意见不超过两句。");
}

#[test]
#[cfg_attr(not(windows), ignore = "needs Windows")]
fn registry_sync_starts_the_cmd_shim_that_npm_installs() {
    let field = "ID: system.memory\r\nOwner: o\r\nConsumers: a\r\nOverridable: yes\r\nAllow empty: no\r\n\
        Allowed variables: (none)\r\nRequired placeholders: (none)\r\nDefault value:\r\nRemember.\r\n";
    let list = "ID\tOWNER\tCONSUMERS\tOVERRIDE\r\nsystem.memory\to\ta\tyes\r\n\r\n1 prompt fields.\r\n";
    let tree = Tree::new(&[
        // npm puts a script for Git Bash beside the shim.
        ("npm bin/kiki", "#!/bin/sh\n"),
        ("npm bin/kiki.cmd", "@type \"%~dp0answer-%~2.txt\"\r\n"),
        ("npm bin/answer-.txt", "0.4.0\r\n"),
        ("npm bin/answer-list.txt", list),
        ("npm bin/answer-show.txt", field),
    ]);
    let mut command = tree.command("registry sync");
    command.env("PATH", tree.path("npm bin")).env("PATHEXT", ".COM;.EXE;.BAT;.CMD");
    Run::of(&mut command, "").exits(0).prints("Kiki 0.4.0");
    assert_eq!(tree.json("show system.memory")["default"], "Remember.");
}
