//! `check --since`.

use crate::git::{commit, committed, git, replace};
use crate::{CONFIG, MISSPELT};

#[test]
#[cfg_attr(not(unix), ignore = "needs git")]
fn only_new_findings_are_reported_and_counted() {
    let tree = committed(&[(CONFIG, MISSPELT)]);
    tree.run("check --since HEAD").exits(0).says("no new findings").says("1 finding is not shown");
    tree.write(CONFIG, format!("# Moved.\n\n{MISSPELT}\"system.nope\" = \"x\"\n"));
    assert_eq!(tree.reported("--since HEAD"), [".kiki/config.toml:5 error unknown-field"]);
    commit(&tree);
    tree.run("check --since HEAD").exits(0);
    tree.run("check --since HEAD~1").exits(1);
    tree.run("check --since nowhere").exits(2).says("no revision `nowhere`");
}

#[test]
#[cfg_attr(not(unix), ignore = "needs git")]
fn of_two_like_findings_the_added_one_is_new() {
    let tree = committed(&[(CONFIG, "[prompt.overrides.fields]\n\"system.shared\" = \"\"\"\nOld ${a}\n\"\"\"\n")]);
    replace(&tree, CONFIG, "Old", "New ${a}\nOld");
    assert_eq!(tree.reported("--since HEAD").len(), 1);
    assert!(tree.reported("--since HEAD")[0].starts_with(".kiki/config.toml:3 "));
}

#[test]
#[cfg_attr(not(unix), ignore = "needs git")]
fn a_second_erased_amount_is_new() {
    let skill = ".kimi-code/skills/a/SKILL.md";
    let tree = committed(&[(skill, "---\nname: a\ndescription: d\n---\nIt costs $500 a month.\n")]);
    replace(&tree, skill, "month.\n", "month.\nRefund $500 at most.\n");
    assert_eq!(tree.reported("--since HEAD"), [format!("{skill}:6 warning erased-text")]);
}

#[test]
#[cfg_attr(not(unix), ignore = "needs git")]
fn a_finding_moves_with_its_file_but_not_into_a_copy() {
    let faulty = "---\nname: Bad Name\ndescription: Reviews\n---\nReview.\n";
    let tree = committed(&[(".kimi-code/agents/a.md", faulty)]);
    tree.write(".kimi-code/agents/b.md", faulty);
    assert_eq!(tree.reported("--since HEAD"), [".kimi-code/agents/b.md:2 error invalid-value"]);
    git(&tree, "rm --quiet .kimi-code/agents/a.md");
    tree.run("check --since HEAD").exits(0);
}

#[test]
#[cfg_attr(not(unix), ignore = "needs git")]
fn a_finding_that_an_edit_causes_in_another_file_is_new() {
    let profile =
        "---\ndescription: Reviews\nprompt_overrides:\n  fields:\n    system.shared: Ask ${team}.\n---\nReview.\n";
    let tree = committed(&[(CONFIG, "[prompt.variables]\nteam = \"A\"\n"), (".kiki/agents/a.md", profile)]);
    replace(&tree, CONFIG, "team", "squad");
    tree.run("check --home .kiki --since HEAD").exits(1).prints(".kiki/agents/a.md:5:");
}
