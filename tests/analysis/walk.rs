//! What a walk checks, and what it says of the rest.

use crate::NONE;
use crate::support::Tree;

const BAD_CONFIG: &str = "[prompt.overrides.fields]\n\"system.codign\" = \"x\"\n";

fn rules(tree: &Tree) -> Vec<&'static str> {
    tree.check().1.findings.iter().map(|finding| finding.rule.name).collect()
}

#[test]
fn what_a_host_loads_is_checked_though_git_ignores_it() {
    for ignored in [".kiki/", "config.toml", "*"] {
        let tree = Tree::project(&[(".gitignore", ignored), (".kiki/config.toml", BAD_CONFIG)]);
        assert_eq!(rules(&tree), ["unknown-field"], "{ignored}");
    }
    let tree = Tree::project(&[
        (".gitignore", "build/\n"),
        (".kimi-code/skills/build/SKILL.md", "---\ndescription: d\nname: [\n---\n"),
    ]);
    assert_eq!(rules(&tree), ["syntax-error"]);
}

#[test]
fn an_ignored_config_is_checked_in_a_home_that_its_content_shows() {
    let profile = crate::agent("", "x");
    let files = [(".gitignore", "config.toml"), ("kiki/config.toml", BAD_CONFIG), ("kiki/agents/a.md", &profile)];
    assert_eq!(rules(&Tree::project(&files)), ["unknown-field"]);
}

#[test]
fn elsewhere_git_is_obeyed() {
    let tree = Tree::project(&[(".gitignore", "dist/"), ("dist/.kiki/config.toml", BAD_CONFIG)]);
    assert_eq!(tree.findings(), NONE);
    assert!(tree.findings_in("dist")[0].starts_with("error unknown-field"));
}

#[test]
#[cfg_attr(not(unix), ignore = "needs symbolic links")]
fn a_link_that_a_host_would_follow_must_lead_somewhere() {
    for link in [".kiki", ".kiki/config.toml", ".kimi-code/agents/a.md", ".kimi/skills/s", ".kimi/skills/s/SKILL.md"] {
        let tree = Tree::project(&[]);
        tree.symlink(link, "gone");
        assert_eq!(rules(&tree), ["dangling-link"], "{link}");
    }
    for link in ["docs/a.md", ".kimi/skills/s/scripts/run.sh", ".claude/agents/a.md", ".agents/skills/s"] {
        let tree = Tree::project(&[]);
        tree.symlink(link, "gone");
        assert_eq!(rules(&tree), NONE, "{link}");
    }
}

#[test]
fn a_named_file_that_is_not_checked_is_listed_with_the_reason() {
    let tree = Tree::project(&[("notes.md", "x")]);
    tree.write("other.toml", b"\xff\xfea\0=\0");
    for (path, reason) in [("notes.md", "No host reads `notes.md`"), ("other.toml", "`other.toml` is not UTF-8")] {
        let skipped = Vec::from_iter(tree.analyse(path).1.skipped);
        assert!(skipped.len() == 1 && skipped[0].starts_with(reason), "{skipped:?}");
    }
}
