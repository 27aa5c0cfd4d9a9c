//! Where a message about syntax or shape names one remedy, a fix applies it.

use promptls_lint::{Severity, fix};

use crate::support::Tree;

/// `text` has findings, and its fixes turn it into `expected`, which has none.
#[track_caller]
fn assert_mended(file: &str, text: &str, expected: &str) {
    for line_end in ["\n", "\r\n"] {
        let tree = Tree::new(&[(file, &text.replace('\n', line_end))]);
        let mut workspace = tree.workspace();
        let fixed = fix::fix_all(
            &mut workspace,
            std::slice::from_ref(&tree.root),
            |finding, _| finding.severity != Severity::Hint,
            |_| true,
        );
        assert_eq!(workspace.read_path(&tree.path(file)).unwrap().text, expected.replace('\n', line_end));
        let left: Vec<_> =
            fixed.analysis.findings.iter().filter(|finding| finding.severity != Severity::Hint).collect();
        assert!(left.is_empty(), "{left:?}");
    }
}

const CONFIG: &str = ".kiki/config.toml";
const AGENT: &str = ".kimi-code/agents/a.md";
const PROFILE: &str = ".kiki/agents/a.md";
const PLUGIN: &str = "tools/kimi.plugin.json";
const SOUND_AGENT: &str = "---\ndescription: d\n---\nReview.\n";

#[test]
fn frontmatter_is_opened_closed_and_aligned() {
    assert_mended(AGENT, "---\ndescription: d\nReview.\n", SOUND_AGENT);
    assert_mended(AGENT, "---\ndescription: d\n--\nReview.\n", SOUND_AGENT);
    assert_mended(AGENT, "---\n  name: a\n  description: d\n---\nx\n", "---\nname: a\ndescription: d\n---\nx\n");
}

#[test]
fn a_fence_at_the_end_of_a_value_is_one_error() {
    let body = "\n# Title\n\nUse it: now: always\n* one\n\n---\nMore.\n";
    let text = format!("---\ndescription: d---\n{body}");
    assert_eq!(Tree::new(&[(AGENT, &text)]).findings(), ["error syntax-error: ---"]);
    assert_mended(AGENT, &text, &format!("---\ndescription: d\n---\n{body}"));
    assert_mended(AGENT, "---\ndescription: d---\nReview.\n", SOUND_AGENT);
}

#[test]
fn a_value_is_closed_or_keeps_its_backslashes() {
    assert_mended(CONFIG, "[prompt.variables]\na = \"b\n", "[prompt.variables]\na = \"b\"\n");
    assert_mended(CONFIG, "[prompt.variables]\na = \"C:\\Users\"\n", "[prompt.variables]\na = \"C:\\\\Users\"\n");
    assert_mended(AGENT, "---\ndescription: \"d\n---\nx\n", "---\ndescription: \"d\"\n---\nx\n");
}

#[test]
fn a_wrapped_line_is_indented() {
    assert_mended(
        AGENT,
        "---\ndescription: See\nhttps://go.dev\n---\nx\n",
        "---\ndescription: See\n  https://go.dev\n---\nx\n",
    );
}

#[test]
fn missing_keys_and_frontmatter_are_added() {
    assert_mended(AGENT, "# Reviewer\n", "---\ndescription: Reviewer\n---\n# Reviewer\n");
    assert_mended(AGENT, "description: d\n---\nReview.\n", SOUND_AGENT);
    assert_mended(
        AGENT,
        "---\nname: a # mine\n---\n审查。\n",
        "---\nname: a # mine\ndescription: \"审查。\"\n---\n审查。\n",
    );
    assert_mended(
        PLUGIN,
        "{\n  \"version\": \"1.0.0\"\n}\n",
        "{\n  \"version\": \"1.0.0\",\n  \"name\": \"tools\"\n}\n",
    );
}

#[test]
fn json_loses_what_javascript_refuses() {
    let sound = "{\n  \"name\": \"tools\",\n  \"version\": \"1.0.0\"\n}\n";
    assert_mended(PLUGIN, "\u{feff}{\n  name： 'tools'\n  \"version\": \"1.0.0\",\n}\n", sound);
}

#[test]
fn a_misplaced_key_moves_with_its_comments() {
    assert_mended(
        CONFIG,
        "[prompt.overrides]\n# why\n\"system.coding\" = \"a\" # mine\n[prompt.overrides.fields]\n\"system.language\" = \"b\"\n",
        "[prompt.overrides]\n[prompt.overrides.fields]\n\"system.language\" = \"b\"\n# why\n\"system.coding\" = \"a\" # mine\n",
    );
    assert_mended(
        PROFILE,
        "---\ndescription: d\ntemperature: 0.2 # cool\nrequest_params:\n  top_p: 0.9\n---\nx\n",
        "---\ndescription: d\nrequest_params:\n  top_p: 0.9\n  temperature: 0.2 # cool\n---\nx\n",
    );
    let header = "schema_version = 1\nid = \"r\"\nname = \"R\"\nversion = \"1.0.0\"\n";
    let prompts = "[prompts]\nsystem = { text = \"x\" }\n";
    let description = "description = \"d\"\n";
    assert_mended("r/recipe.toml", &[header, prompts, description].concat(), &[header, description, prompts].concat());
}

#[test]
fn a_misspelt_key_does_not_hide_the_faults_below_it() {
    let profile = "---\ndescription: d\nprompt_overides:\n  fields:\n    system.coding: [a]\n---\nx\n";
    let findings = Tree::new(&[(PROFILE, profile)]).findings();
    assert_eq!(findings, ["error unknown-key: prompt_overides", "error wrong-type: system.coding"]);
}

fn with_keys(keys: &str) -> String {
    format!("---\ndescription: d\n{keys}\n---\nx\n")
}

#[test]
fn tools_in_one_entry_are_separated() {
    for file in [AGENT, PROFILE] {
        for (faulty, mended) in [
            ("tools: Read Grep", "tools: \"Read, Grep\""),
            ("tools: Read、Grep", "tools: \"Read, Grep\""),
            ("tools: Bash, Read，Grep", "tools: Bash, Read, Grep"),
            ("tools: [\"Read, Grep\", Bash]", "tools: [Read, Grep, Bash]"),
            ("tools:\n  - Read, Grep # both\n  - Bash", "tools:\n  - Read\n  - Grep # both\n  - Bash"),
        ] {
            assert_mended(file, &with_keys(faulty), &with_keys(mended));
        }
    }
}

#[test]
fn a_level_too_many_is_dissolved() {
    assert_mended(
        PROFILE,
        &with_keys("prompt_overrides:\n  sub:\n    # why\n    fields:\n      system.shared: a\nmain: false"),
        &with_keys("prompt_overrides:\n  # why\n  fields:\n    system.shared: a\nmain: false"),
    );
    assert_mended(
        CONFIG,
        "[prompt.overrides.common.fields]\n\"system.shared\" = \"a\"\n",
        "[prompt.overrides.fields]\n\"system.shared\" = \"a\"\n",
    );
    assert_mended(
        CONFIG,
        "[prompts.fields]\n\"system.shared\" = \"a\"\n",
        "[prompt.overrides.fields]\n\"system.shared\" = \"a\"\n",
    );
}

#[test]
fn a_lone_table_becomes_a_list() {
    let entry = "alias: m\n  # cheap\n  context_budget: 9000";
    let home = [(CONFIG, "[models.m]\nmodel = \"m\"\n"), (PROFILE, &with_keys(&format!("model_profiles:\n  {entry}")))];
    let tree = Tree::new(&home);
    let mut workspace = tree.workspace();
    fix::fix_all(&mut workspace, std::slice::from_ref(&tree.root), |finding, _| finding.is_error(), |_| true);
    let mended = with_keys("model_profiles:\n  - alias: m\n    # cheap\n    context_budget: 9000");
    assert_eq!(workspace.read_path(&tree.path(PROFILE)).unwrap().text, mended);

    let hook = "event = \"Stop\"\ncommand = \"true\"\n";
    assert_mended(".kimi-code/config.toml", &format!("[hooks]\n{hook}"), &format!("[[hooks]]\n{hook}"));
}

#[test]
fn yaml_that_was_meant_as_text() {
    assert_mended(AGENT, "---\ndescription: !important d\n---\nx\n", "---\ndescription: \"!important d\"\n---\nx\n");
    let spec = "version: 1\nagent:\n  extend: default\n";
    assert_mended("agent.yaml", &format!("{spec}---\n"), spec);
    let (_, analysis) = Tree::new(&[("agent.yaml", &format!("{spec}---\nMy prompt.\n"))]).check();
    assert!(matches!(&analysis.findings[..], [only] if only.fix.is_none()), "no fix deletes a prompt");
}

#[test]
fn a_variable_is_written_out_unless_it_is_a_credential() {
    let with = |value: &str| {
        let uses = "[prompt.overrides.fields]\n\"system.shared\" = \"${a} ${b}\"\n";
        format!("[prompt.variables]\na = '平台 \"组\"'\nb = \"For {value}.\"\n{uses}")
    };
    assert_mended(CONFIG, &with("${a}"), &with("平台 \\\"组\\\""));
    let config = "[prompt.variables]\ndb_pass = \"hunter2hunter2\"\nb = \"Use ${db_pass}.\"\n";
    let (_, analysis) = Tree::new(&[(CONFIG, config)]).check();
    let finding = analysis.findings.iter().find(|finding| finding.rule.name == "literal-placeholder").unwrap();
    assert_eq!(finding.fix, None);
}

#[test]
fn an_amount_loses_its_dollar_sign() {
    let skill = |amount: &str| format!("---\nname: a\ndescription: d\n---\nSpend {amount} at most.\n");
    assert_mended(".kimi-code/skills/a/SKILL.md", &skill("$20.50"), &skill("USD 20.50"));
}
