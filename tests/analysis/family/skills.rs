//! What a skill's prose draws.

use crate::support::Tree;
use crate::{NONE, agent};

fn findings(keys: &str, body: &str) -> Vec<String> {
    let skill = agent(&format!("name: a\n{keys}"), body);
    Tree::project(&[(".kimi-code/skills/a/SKILL.md", &skill), ("README.md", "")]).findings()
}

#[test]
fn a_dollar_is_reported_where_it_is_not_an_argument() {
    let erased = |text: &str| [format!("warning erased-text: {text}")];
    let declared = "argument-hint: <file>";
    assert_eq!(findings("", "Open $1."), erased("$1"));
    assert_eq!(findings(declared, "Open $1."), NONE);
    assert_eq!(findings("", "Compare $ARGUMENTS[0] with $1."), NONE);
    assert_eq!(findings(declared, "It costs $1.50."), erased("$1"));
    assert_eq!(findings(declared, "```sh\nawk -F':' '\n{ print $2 }' $0\n```"), erased("$2"));
    assert_eq!(findings(declared, "```SQL\nwhere id = $1\n```"), erased("$1"));
    assert_eq!(findings("", "```sh\ncd $(dirname $0)\n```"), erased("$0"));
    assert_eq!(findings("", "$5k and $1_x are left alone."), NONE);
}

#[test]
fn only_links_into_the_skills_own_folder_are_checked() {
    let others =
        "[a](https://x.dev/a.md) [b](url) [c](../b/SKILL.md) [d](src/main.rs) [e](README.md) `[f](f.md)` [g](<g>.md)";
    assert_eq!(findings("", others), NONE);
    assert_eq!(findings("", "[说明](references/说明.md)"), ["warning broken-link: references/说明.md"]);
    assert_eq!(findings("", "[a](a.md) [b](b.md) [c](c.md)"), ["warning broken-link: a.md"]);
}

#[test]
fn a_promise_in_a_generated_skill_asks_for_no_action() {
    assert_eq!(findings("allowed-tools: Bash", ""), ["warning ignored-key: allowed-tools"]);
    assert_eq!(findings("allowed-tools: Bash\nmetadata:\n  generatedBy: \"1.2\"", ""), NONE);
}

#[test]
fn no_safe_fix_rewrites_a_word_of_prose() {
    let tree = Tree::project(&[(".kimi-code/agents/a.md", &agent("", "Write {{ os }}, ${ cwd } or ${KIMI_OS}."))]);
    let safety: Vec<_> =
        tree.check().1.findings.iter().map(|finding| finding.fix.as_ref().map(|fix| fix.safe)).collect();
    assert_eq!(safety, [Some(false), Some(true), Some(false)]);
}
