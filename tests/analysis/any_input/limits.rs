//! Files past a limit, and things that are not files: each gets its finding and hides no other file's.

use std::fs::File;
use std::process::Command;

use promptls_lint::limits;

use crate::support::Tree;

/// The rules that fire after `set_up`, beside the one fault that is planted in another file.
fn rules_after(set_up: impl FnOnce(&Tree)) -> Vec<&'static str> {
    let tree = Tree::new(&[(".kiki/agents/zz.md", "---\ndescription: d\n---\n")]);
    set_up(&tree);
    let mut rules: Vec<_> = tree.check().1.findings.iter().map(|finding| finding.rule.name).collect();
    rules.remove(rules.iter().position(|rule| *rule == "empty-body").expect("the planted fault is found"));
    rules.dedup();
    rules
}

fn rules_for(path: &str, text: String) -> Vec<&'static str> {
    rules_after(|tree| tree.write(path, text))
}

#[test]
fn a_huge_file_is_not_read() {
    for path in [".kiki/config.toml", ".kiki/agents/x.md", ".kiki/skills/a/SKILL.md", ".kimi-code/SYSTEM.md"] {
        let grow = |tree: &Tree| {
            tree.write(path, "");
            File::create(tree.root.join(path)).unwrap().set_len(100 << 20).unwrap();
        };
        assert_eq!(rules_after(grow), ["limit-exceeded"], "{path}");
    }
}

#[test]
fn deep_nesting_stops_at_the_limit() {
    for text in [
        format!("mcp = {}", "[".repeat(100_000)),
        format!("mcp = {}", "{a=".repeat(100_000)),
        format!("[mcp{}]", ".a".repeat(100_000)),
    ] {
        assert_eq!(rules_for(".kiki/config.toml", text), ["limit-exceeded"]);
    }
    for value in ["[".repeat(100_000), format!("\n{}", "- ".repeat(100_000))] {
        assert_eq!(rules_for(".kiki/agents/x.md", format!("---\ntools: {value}\n---\nBody.")), ["limit-exceeded"]);
    }
}

#[test]
fn aliases_are_not_expanded_without_bound() {
    let levels = |count: usize, width: usize| -> String {
        (0..count)
            .map(|level| format!("k{}: &a{} [{}]\n", level + 1, level + 1, format!("*a{level},").repeat(width)))
            .collect()
    };
    for aliases in [levels(30, 9), levels(50_000, 1)] {
        assert_eq!(
            rules_for(".kimi-code/agents/x.md", format!("---\nk0: &a0 x\n{aliases}---\nBody.")),
            ["limit-exceeded"]
        );
    }
}

#[test]
fn findings_and_syntax_errors_are_capped() {
    let ids: String = (0..2 * limits::FINDINGS_PER_FILE).map(|index| format!("\"x.{index}\" = \"\"\n")).collect();
    assert_eq!(
        rules_for(".kiki/config.toml", format!("[prompt.overrides.fields]\n{ids}")),
        ["unknown-field", "limit-exceeded"]
    );
    assert_eq!(rules_for(".kiki/config.toml", "oops\n".repeat(1000)), ["syntax-error", "limit-exceeded"]);
    let frontmatter = format!("---\n{}---\nBody.", "a: b: c\n".repeat(1000));
    assert!(rules_for(".kiki/agents/x.md", frontmatter).contains(&"limit-exceeded"));
}

#[test]
#[cfg_attr(not(unix), ignore = "needs symbolic links")]
fn links_may_form_cycles() {
    let link = |tree: &Tree| {
        for (target, path) in [
            (".", "agents/self"),
            ("..", "agents/up"),
            ("b.md", "agents/a.md"),
            ("a.md", "agents/b.md"),
            ("..", "skills/group/up"),
        ] {
            tree.symlink(format!(".kiki/{path}"), target);
        }
    };
    assert_eq!(rules_after(link), ["dangling-link"]);
}

#[test]
#[cfg_attr(not(unix), ignore = "needs named pipes and devices")]
fn pipes_and_devices_are_not_opened() {
    let pipe =
        |tree: &Tree, path: &str| assert!(Command::new("mkfifo").arg(tree.root.join(path)).status().unwrap().success());
    assert_eq!(rules_after(|tree| pipe(tree, ".kiki/config.toml")), ["unreadable-file"]);
    assert_eq!(rules_after(|tree| pipe(tree, ".kiki/agents/x.md")), ["unreadable-file"]);
    assert_eq!(rules_after(|tree| tree.symlink(".kiki/SYSTEM.md", "/dev/zero")), ["unreadable-file"]);
    let listed = |tree: &Tree| {
        tree.write(".kiki/config.toml", "prompt.overrides.files = [\"o.toml\"]");
        pipe(tree, ".kiki/o.toml");
    };
    assert_eq!(rules_after(listed), ["invalid-path"]);
}
