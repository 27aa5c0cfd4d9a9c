//! `[budget]` in `promptls.toml`.

use crate::support::Tree;
use crate::{NONE, agent};

fn messages(tree: &Tree, path: &str) -> Vec<String> {
    let findings = tree.analyse(path).1.findings;
    findings.into_iter().filter(|finding| finding.rule.name == "over-budget").map(|finding| finding.message).collect()
}

fn words(tokens: usize) -> String {
    "abc.".repeat(tokens)
}

#[test]
fn an_agents_own_budget_beats_the_general_one() {
    let tree = Tree::project(&[
        ("promptls.toml", "[budget]\ntokens = 500\nagents = { long = 2000 }\n"),
        (".kiki/agents/long.md", &agent("", &words(1000))),
        (".kiki/agents/other.md", &agent("", &words(1000))),
    ]);
    let messages = messages(&tree, "");
    assert_eq!(messages.len(), 1, "{messages:?}");
    assert!(messages[0].contains("`other`") && messages[0].contains("`body` ≈1000"), "{messages:?}");
}

#[test]
fn an_agent_is_measured_on_the_model_that_adds_most() {
    let config = format!(
        "default_model = 'small'\n[models.small]\nmodel = 'm'\n[models.large]\nmodel = 'm'\ncognition.overlay.text = '{}'\n",
        words(600)
    );
    let tree = Tree::project(&[("promptls.toml", "budget.agents.a = 500"), (".kiki/agents/a.md", &agent("", "x"))]);
    assert_eq!(messages(&tree, ""), NONE);
    tree.write("../.kiki/config.toml", config);
    assert!(messages(&tree, "")[0].starts_with("On model `large`"));
}

#[test]
fn a_check_of_one_file_that_fills_the_prompt_fails_too() {
    let tree = Tree::project(&[
        ("promptls.toml", "budget.agents.a = 500"),
        (".kiki/agents/a.md", &agent("system_prompt_mode: append\nprompt_overrides:\n  files: [o.toml]", "x")),
        ("../.kiki/o.toml", &format!("schema_version = 1\n[fields]\n'system.coding' = '{}'\n", words(600))),
    ]);
    assert_eq!(messages(&tree, ".kiki/agents/a.md").len(), 1);

    let tree = Tree::project(&[
        ("promptls.toml", "budget.tokens = 500"),
        (".kimi-code/agents/a.md", &agent("", "${agents_md}")),
        ("AGENTS.md", &words(600)),
    ]);
    assert!(messages(&tree, "AGENTS.md").iter().any(|message| message.contains("`a`")));
}

#[test]
fn a_budget_for_an_agent_that_is_not_there_does_not_pass_in_silence() {
    let tree = Tree::project(&[
        ("promptls.toml", "[budget.agents]\nreviewer = 500\nreveiwer = 500\nelsewhere = 500\n"),
        (".kiki/agents/reviewer.md", &agent("", "x")),
    ]);
    assert_eq!(tree.findings(), ["warning unknown-agent: reveiwer"]);
    assert!(tree.check().1.skipped.iter().any(|sentence| sentence.contains("`elsewhere`")));
    assert_eq!(tree.findings_in(".kiki/agents/reviewer.md"), NONE);
}
