//! Comments that silence findings.

use crate::CONFIG;
use crate::support::Tree;

const PROFILE: &str = ".kiki/agents/reviewer.md";

fn in_fields(lines: &str) -> Vec<String> {
    let findings = |text: &str| Tree::new(&[(CONFIG, text)]).reported("");
    let text = format!("[prompt.overrides.fields]\n{lines}\n");
    assert_eq!(findings(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), findings(&text));
    findings(&text).iter().map(|found| found.replace(".kiki/config.toml:", "")).collect()
}

#[test]
fn a_comment_covers_its_own_line_or_the_next() {
    assert_eq!(
        in_fields("\"a.a\" = \"x\" # promptls: ignore[unknown-field]\n\"a.b\" = \"x\""),
        ["3 error unknown-field"]
    );
    let above = "# promptls: ignore[unknown-field] until 0.4\n# It is new.\n\"a.a\" = \"x\"\n\"a.b\" = \"x\"";
    assert_eq!(in_fields(above), ["5 error unknown-field"]);
    assert_eq!(in_fields("\"a.a\" = \"x\"\n\"a.b\" = \"x\"\n#promptls:ignore-file[unknown-field]"), [""; 0]);
}

#[test]
fn a_comment_covers_every_line_of_a_string() {
    let string = "\"system.shared\" = \"\"\"\n一\n${nobody}\n\"\"\"";
    assert_eq!(in_fields(&format!("# promptls: ignore[unknown-variable]\n{string}")), [""; 0]);
    assert_eq!(in_fields(&format!("{string} # promptls: ignore[unknown-variable]")), [""; 0]);
}

#[test]
fn text_in_a_string_is_no_comment() {
    assert_eq!(in_fields("\"a.a\" = \"x # promptls: ignore[unknown-field]\""), ["2 error unknown-field"]);
}

#[test]
fn unused_and_misspelt_suppressions_are_warnings() {
    let twice = "\"a.a\" = \"x\" # promptls: ignore[unknown-field, wrong-type]";
    assert_eq!(in_fields(twice), ["2 warning unused-suppression"]);
    for comment in ["ignore[unknown-feild]", "ignore", "ignore[]", "ingore[unknown-field]", "ignore【unknown-field】"]
    {
        let found = in_fields(&format!("\"a.a\" = \"x\" # promptls: {comment}"));
        assert_eq!(found, ["2 error unknown-field", "2 warning invalid-suppression"], "{comment}");
    }
    assert_eq!(in_fields("# promptls: a linter that checks this file"), [""; 0]);
}

#[test]
fn a_rule_that_is_off_leaves_its_suppressions_in_use() {
    let tree = Tree::new(&[(CONFIG, "[prompt.overrides.fields]\n\"a.a\" = \"x\" # promptls: ignore[unknown-field]\n")]);
    assert_eq!(tree.reported("--ignore unknown-field"), [""; 0]);
}

#[test]
fn markdown_takes_suppressions_in_its_frontmatter_only() {
    let check = |text: &str| Tree::new(&[(CONFIG, ""), (PROFILE, text)]).reported("");
    assert_eq!(
        check("---\ndescription: Reviews\ncolour: red # promptls: ignore[unknown-key]\n---\nReview.\n"),
        [""; 0]
    );
    let block = "---\ndescription: Reviews\nprompt_overrides:\n  fields:\n    # promptls: ignore[unknown-variable]\n    \
                 system.shared: |\n      One.\n      ${nobody}\n    tool.bash.guidance: ${nobody}\n---\nReview.\n";
    assert_eq!(check(block), [format!("{PROFILE}:9 error unknown-variable")]);
    let body =
        "---\ndescription: Reviews\n---\n<!-- promptls: ignore[unknown-key] -->\n`<!-- promptls: ignore[x] -->`\n";
    assert_eq!(check(body), [format!("{PROFILE}:4 warning invalid-suppression")]);
}

#[test]
fn specs_and_templates_take_suppressions() {
    let spec = "agent:\n  extend: default\n  name: a\n  name: b  # promptls: ignore[duplicate-key]\n  system_prompt_path: ./system.md\n";
    let template = "{# promptls: ignore[unknown-variable] #}\n${ONE}\n${TWO} {#- promptls: ignore[unknown-variable] #}\n${THREE}\n";
    let tree = Tree::new(&[("agent.yaml", spec), ("system.md", template)]);
    assert_eq!(tree.reported(""), ["system.md:4 error unknown-variable"]);
}
