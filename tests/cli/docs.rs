//! Runs the `console` blocks of the docs and READMEs, from the repository's root with an empty home.
//!
//! A line that starts with `$ ` is a shell command, and the lines below it are all that it prints. `[..]` stands for
//! any text in a line, and a line of `...` for any lines.

use std::fs;

use crate::sandbox::{Run, Sandbox, files_under, repository};

#[test]
fn sample_sessions_are_true() {
    let mut commands = 0;
    for page in
        files_under(repository()).iter().filter(|path| path.extension().is_some_and(|extension| extension == "md"))
    {
        let text = fs::read_to_string(page).unwrap();
        for block in text.split("```console\n").skip(1) {
            let (block, _) = block.split_once("\n```").unwrap();
            let sandbox = Sandbox::with(&[]);
            for step in block.strip_prefix("$ ").unwrap().split("\n$ ") {
                let (line, expected) = step.split_once('\n').unwrap_or((step, ""));
                println!("{}: {line}", page.display());
                let printed =
                    Run::of(sandbox.command(&format!("exec 2>&1; {line}")).current_dir(repository()), "").stdout;
                snapbox::assert_data_eq!(printed.trim_end(), expected.trim_end());
                commands += 1;
            }
        }
    }
    assert!(commands > 0);
}

#[test]
fn every_flag_is_in_the_manual() {
    let (sandbox, manual) = (Sandbox::with(&[]), fs::read_to_string(repository().join("docs/cli.md")).unwrap());
    for command in ["check", "explain", "validate", "render", "migrate", "registry sync"] {
        let help = sandbox.run(&format!("{command} --help")).exits(0).stdout;
        let flags = help.split_whitespace().filter(|word| word.starts_with("--") && *word != "--help");
        let missing: Vec<_> =
            flags.map(|flag| flag.trim_end_matches(',')).filter(|flag| !manual.contains(flag)).collect();
        assert!(missing.is_empty(), "{command}: {missing:?}");
    }
}

#[test]
fn the_sample_settings_hold_no_mistake() {
    let manual = fs::read_to_string(repository().join("docs/configuration.md")).unwrap();
    let (_, rest) = manual.split_once("```toml\n").unwrap();
    let sandbox = Sandbox::with(&[
        ("promptls.toml", rest.split_once("```").unwrap().0),
        ("kiki-registry.json", include_str!("frozen/kiki-registry-1.json")),
        ("dotfiles/kiki/config.toml", ""),
    ]);
    sandbox.run("check --deny-warnings").exits(0).says("promptls: 1");
}
