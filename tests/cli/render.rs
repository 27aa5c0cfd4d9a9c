//! `promptls render`, and what `explain` says of a value as it is sent.

use crate::CONFIG;
use crate::support::Tree;

fn home() -> Tree {
    let config =
        "[prompt.variables]\nteam = \"平台组\"\n[prompt.overrides.fields]\n\"system.shared\" = \"Ask ${team}.\"\n";
    Tree::new(&[
        (CONFIG, config),
        (".kiki/unlisted.toml", "schema_version = 1\n[fields]\n\"system.shared\" = \"Lost.\"\n"),
        (".kiki/agents/a.md", "---\r\ndescription: Works\r\nmain: true\r\n---\r\nFirst.\r\nSecond.\r\n"),
        (".kiki/agents/broken.md", "---\ndescription: Works\nsystem_prompt_mode: sideways\n---\nNever sent.\n"),
    ])
}

#[test]
fn a_file_and_its_name_give_the_same_prompt() {
    for arguments in ["render .kiki/agents/a.md", "render --agent a"] {
        assert_eq!(home().run(arguments).exits(0).stdout, "First.\nSecond.\n\nAsk 平台组.\n");
    }
}

#[test]
fn blame_gives_each_line_its_sources_and_each_layer_its_size() {
    let page = home().run("render --agent a --blame").exits(0).stdout;
    let has_row = |parts: &[&str]| page.lines().any(|line| parts.iter().all(|part| line.contains(part)));
    assert!(has_row(&["agents/a.md:6", "│ Second."]), "{page}");
    assert!(has_row(&["config.toml:4", "│ Ask 平台组."]), "{page}");
    assert!(has_row(&["`team`", "config.toml:2", "↳"]), "{page}");
    assert!(has_row(&["`team`", "≈3"]) && has_row(&["Total", "≈8"]), "{page}");
}

#[test]
fn a_file_that_the_host_refuses_has_no_prompt() {
    assert_eq!(home().run("render .kiki/agents/broken.md").exits(1).stdout, "");
    home().run("render --agent a --model nothing").exits(1).says("`nothing`");
}

#[test]
fn a_caller_that_the_host_skips_is_refused() {
    for command in ["render", "explain system.shared"] {
        let run = home().run(&format!("{command} --agent explore --caller broken"));
        assert_eq!(run.exits(1).says("Kiki skips `.kiki/agents/broken.md`").stdout, "");
    }
}

#[test]
fn explain_shows_the_value_as_sent_and_what_was_passed_over() {
    let run = home().run("explain system.shared --output-format pretty").exits(0);
    run.prints("│ Ask 平台组.\n  ≈4 tokens\n").prints("Passed over:\n  - .kiki/unlisted.toml:3  ");
    home().run("explain delegation.sub.notice").prints("Status: inactive\n").prints("\nReason: ");
}
