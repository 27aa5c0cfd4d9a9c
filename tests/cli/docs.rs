//! Runs the `console` blocks of the docs and READMEs, from the repository's root with an empty home.
//!
//! A line that starts with `$ ` is a shell command, and the lines below it are all that it prints. `[..]` stands for
//! any text in a line, and a line of `...` for any lines.

use std::collections::BTreeSet;
use std::fs;

use crate::support::{Run, Tree, files_under, repository};

#[test]
#[cfg_attr(not(unix), ignore = "needs a Unix shell")]
fn sample_sessions_are_true() {
    let mut commands = 0;
    for page in
        files_under(repository()).iter().filter(|path| path.extension().is_some_and(|extension| extension == "md"))
    {
        let text = fs::read_to_string(page).unwrap();
        for block in text.split("```console\n").skip(1) {
            let (block, _) = block.split_once("\n```").unwrap();
            let tree = Tree::new(&[]);
            for step in block.strip_prefix("$ ").unwrap().split("\n$ ") {
                let (line, expected) = step.split_once('\n').unwrap_or((step, ""));
                println!("{}: {line}", page.display());
                let printed =
                    Run::of(tree.shell_command(&format!("exec 2>&1; {line}")).current_dir(repository()), "").stdout;
                snapbox::assert_data_eq!(printed.trim_end(), expected.trim_end());
                commands += 1;
            }
        }
    }
    assert!(commands > 0);
}

#[test]
fn every_flag_is_in_the_manual() {
    let tree = Tree::new(&[]);
    let manual = fs::read_to_string(repository().join("docs/cli.md")).unwrap();
    let mut seen = BTreeSet::new();
    let mut commands = vec![String::new()];
    while let Some(command) = commands.pop() {
        let help = tree.run(&format!("{command} --help")).exits(0).stdout;
        // `--stdio` changes nothing: it is there because some editors always pass it.
        let offered = &flags(&help) - &flags("--help --version --stdio");
        let missing = &offered - &flags(&manual);
        assert!(missing.is_empty(), "docs/cli.md lacks {missing:?} of `promptls{command}`");
        seen.extend(offered);
        commands.extend(subcommands(&help).iter().map(|name| format!("{command} {name}")));
    }
    assert!(seen.contains("--timeout"), "the walk did not reach `registry sync`: {seen:?}");
}

/// The long flags in `text`, as whole words.
fn flags(text: &str) -> BTreeSet<String> {
    let words = text.split(|character: char| !character.is_ascii_alphanumeric() && character != '-');
    words.filter(|word| word.starts_with("--") && !word.ends_with('-')).map(str::to_owned).collect()
}

fn subcommands(help: &str) -> Vec<&str> {
    let Some((_, list)) = help.split_once("Commands:\n") else { return Vec::new() };
    let rows = list.lines().take_while(|line| !line.is_empty());
    rows.filter_map(|row| row.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect()
}

#[test]
fn the_sample_settings_hold_no_mistake() {
    let manual = fs::read_to_string(repository().join("docs/configuration.md")).unwrap();
    let (_, rest) = manual.split_once("```toml\n").unwrap();
    let tree = Tree::new(&[
        ("promptls.toml", rest.split_once("```").unwrap().0),
        ("kiki-registry.json", include_str!("frozen/kiki-registry-1.json")),
        ("dotfiles/kiki/config.toml", ""),
    ]);
    tree.run("check --deny-warnings").exits(0).says("promptls: 1");
}
