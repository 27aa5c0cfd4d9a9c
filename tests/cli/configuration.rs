//! `promptls.toml`.

use crate::support::{Run, Tree};
use crate::{CONFIG, MISSPELT};

const OVERRIDES: &str = "schema_version = 1\n[fields]\n\"system.codign\" = \"Test first.\"\n";

#[test]
fn levels_apply_by_rule_and_then_by_path() {
    let settings = "[rules]\nunknown-field = \"warning\"\n\
                    [[overrides]]\npaths = [\"old\", \"new/*.toml\"]\nrules.unknown-field = \"off\"\n\
                    [[overrides]]\npaths = [\"new/\"]\nrules.unknown-field = \"error\"\n";
    let tree = Tree::new(&[
        ("promptls.toml", settings),
        ("a.toml", OVERRIDES),
        ("old/a.toml", OVERRIDES),
        ("new/a.toml", OVERRIDES),
    ]);
    assert_eq!(tree.reported(""), ["a.toml:3 warning unknown-field", "new/a.toml:3 error unknown-field"]);
    assert_eq!(tree.reported("old"), [""; 0]);
    assert_eq!(tree.reported("old --select unknown-field"), ["old/a.toml:3 error unknown-field"]);
}

#[test]
fn the_nearest_file_decides() {
    let off = "rules.unknown-field = \"off\"\nextra.tools = [\"Mine\"]\n";
    let tree = Tree::new(&[("a.toml", OVERRIDES), ("团队 a/promptls.toml", off), ("团队 a/a.toml", OVERRIDES)]);
    assert_eq!(tree.reported(""), ["a.toml:3 error unknown-field"]);
    tree.run("check").says("`团队 a/promptls.toml` sets `extra`");
    tree.run("check '团队 a/a.toml'").exits(0);
}

#[test]
fn excluded_files_are_still_resolved_and_never_reported() {
    let config = "[prompt.overrides]\nfiles = [\"vendor/a.toml\"]\n";
    let tree = Tree::new(&[(CONFIG, config), (".kiki/vendor/a.toml", OVERRIDES), ("b.toml", OVERRIDES)]);
    tree.write("promptls.toml", "exclude = [\"vendor\"]\n");
    assert_eq!(tree.reported(""), ["b.toml:3 error unknown-field"]);
    tree.run("check .kiki/vendor/a.toml").exits(0).says("excludes 1 file");
    tree.write("promptls.toml", "include = [\"./.kiki\"]\n");
    assert_eq!(tree.reported(""), [".kiki/vendor/a.toml:3 error unknown-field"]);
}

#[test]
fn mistakes_are_findings_with_a_nearest_match() {
    let settings = "exclud = []\nhosts = [\"kimi_cli\"]\ninclude = [\"a/{b\"]\nregistry = \"gone.json\"\nversion = 2\n\
                    homes.kiki = \"gone\"\n[rules]\nunknown-feild = \"off\"\n";
    let tree = Tree::new(&[("promptls.toml", settings)]);
    let rules = ["unknown-key", "invalid-value", "invalid-value", "missing-file", "invalid-value", "missing-file"];
    let mut expected: Vec<_> =
        (1..).zip(rules).map(|(line, rule)| format!("promptls.toml:{line} error {rule}")).collect();
    expected.push("promptls.toml:8 error unknown-key".to_owned());
    assert_eq!(tree.reported(""), expected);
    tree.run("check").prints("Did you mean `exclude`?").prints("Did you mean `unknown-field`?");
}

#[test]
fn naming_hosts_claims_no_file_but_files_does() {
    let tree =
        Tree::new(&[("promptls.toml", "hosts = [\"kiki\"]\n"), ("team/a.md", "---\ndescription: [\n---\nReview.\n")]);
    assert_eq!(tree.reported("team/a.md"), [""; 0]);
    tree.run("check team/a.md --host kiki").exits(1);
    tree.write("promptls.toml", "files.kiki = [\"team/*.md\"]\n");
    tree.run("check").exits(1).prints("team/a.md");
}

#[test]
fn a_home_is_found_from_the_files_folder() {
    let config = "[prompt.overrides.fields]\n\"system.coding\" = \"Test first.\"\n";
    let tree = Tree::new(&[
        ("repo/promptls.toml", "homes.kiki = \"kiki\"\n"),
        ("repo/kiki/config.toml", config),
        ("repo/src/a", ""),
    ]);
    Run::of(tree.command("explain system.coding").current_dir(tree.path("repo/src")), "")
        .exits(0)
        .prints("Test first.");
}

#[test]
fn extra_names_are_accepted() {
    let profile = "---\ndescription: Reviews diffs\ntools: [Reed]\n---\nReview.\n";
    let config = format!("{MISSPELT}\"system.shared\" = \"On ${{weekday}}.\"\n");
    let tree = Tree::new(&[(CONFIG, &config), (".kiki/agents/reviewer.md", profile)]);
    assert_eq!(tree.reported("").len(), 3);
    tree.write(
        "promptls.toml",
        "[extra]\nfields = [\"system.codign\"]\ntools = [\"Reed\"]\nvariables = [\"weekday\"]\n",
    );
    assert_eq!(tree.reported(""), [""; 0]);
}

/// The samples in `frozen/` are never edited: they stand for files that users wrote for an earlier release.
#[test]
fn files_of_format_1_still_open() {
    let tree = Tree::new(&[
        ("promptls.toml", include_str!("frozen/promptls-1.toml")),
        ("kiki-registry.json", include_str!("frozen/kiki-registry-1.json")),
        (
            "kiki/config.toml",
            "[prompt.overrides.fields]\n\"system.memory\" = \"x\"\n\"system.later\" = \"x\"\n\"system.coding\" = \"x\"\n",
        ),
        ("kiki/old/a.toml", OVERRIDES),
        ("vendor/a.toml", OVERRIDES),
    ]);
    assert_eq!(tree.reported(""), ["kiki/config.toml:4 warning unknown-field"]);
    tree.run("show system.memory").prints("Default value:\nRemember ${memory}.\n");
}
