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
