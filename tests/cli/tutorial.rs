//! Follows the tutorial from an empty folder, in both languages.
//!
//! A code block whose info string has a path is saved there. A `shell-session` block is run as `docs.rs` runs its own.

use std::fs;

use crate::support::{Run, Tree, repository};

const AUTHOR: [(&str, &str); 4] = [
    ("GIT_AUTHOR_NAME", "test"),
    ("GIT_AUTHOR_EMAIL", "test@example.invalid"),
    ("GIT_COMMITTER_NAME", "test"),
    ("GIT_COMMITTER_EMAIL", "test@example.invalid"),
];

#[test]
#[cfg_attr(not(unix), ignore = "needs a Unix shell")]
fn the_english_tutorial_is_true() {
    follow("docs/tutorial.md", "en_US.UTF-8");
}

#[test]
#[cfg_attr(not(unix), ignore = "needs a Unix shell")]
fn the_chinese_tutorial_is_true() {
    follow("docs/tutorial.zh-CN.md", "zh_CN.UTF-8");
}

fn follow(page: &str, language: &str) {
    let tree = Tree::nested("home", "team", &[]);
    let text = fs::read_to_string(repository().join(page)).unwrap();
    let mut commands = 0;
    for block in text.split("\n```").skip(1).step_by(2) {
        let (info, content) = block.split_once('\n').unwrap();
        if let Some((_, path)) = info.split_once(' ') {
            tree.write(path, format!("{content}\n"));
            continue;
        }
        for step in content.strip_prefix("$ ").unwrap().split("\n$ ") {
            let (line, expected) = step.split_once('\n').unwrap_or((step, ""));
            let mut command = tree.shell_command(&format!("exec 2>&1; {line}"));
            let printed = Run::of(command.envs(AUTHOR).env("LANG", language), "").stdout;
            snapbox::assert_data_eq!(printed.trim_end(), expected.trim_end());
            commands += 1;
        }
    }
    assert!(commands > 5, "{page} has only {commands} commands");
}
