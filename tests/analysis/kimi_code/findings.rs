//! Verdicts that the conformance suites leave out, each with its exact span.

use super::{project, skill};
use crate::support::Tree;
use crate::{NONE, agent};

#[test]
fn a_plugins_prompt_has_a_limit() {
    let manifest =
        format!(r#"{{"name": "kit", "systemPrompt": " {} ", "systemPromptPath": "./a.md"}}"#, "x".repeat(32_768));
    let tree = Tree::project(&[("kimi.plugin.json", &manifest), ("a.md", &"中".repeat(10_923))]);
    assert_eq!(tree.findings(), [r#"error invalid-value: "systemPromptPath""#]);
}

#[test]
fn a_plugin_that_no_longer_fits_is_reported_and_a_later_one_still_arrives() {
    let tree = Tree::new(&[(".kimi-code/SYSTEM.md", "${plugin_sections}")]);
    let mut records = Vec::new();
    for (id, size) in [("a", 32_000), ("b", 32_000), ("c", 2_000), ("d", 10)] {
        tree.write(
            format!("{id}/kimi.plugin.json"),
            format!(r#"{{"name": "{id}", "systemPrompt": "{}"}}"#, "x".repeat(size)),
        );
        records.push(tree.expand(&format!(r#"{{"id": "{id}", "root": "{{ROOT}}/{id}", "enabled": true}}"#)));
    }
    tree.write(".kimi-code/plugins/installed.json", format!(r#"{{"plugins": [{}]}}"#, records.join(",")));
    assert_eq!(tree.findings(), [tree.expand(r#"error invalid-value: "{ROOT}/c""#)]);
    let prompt = tree.render(".kimi-code/SYSTEM.md").unwrap();
    assert!(prompt.contains("From: plugin d") && !prompt.contains("From: plugin c"));
}

#[test]
fn a_plugins_file_is_judged_when_it_is_named_alone() {
    let manifest = r#"{"name": "kit", "skills": "./skills"}"#;
    let tree = Tree::project(&[("kit/kimi.plugin.json", manifest), ("kit/skills/a/SKILL.md", "# A\n")]);
    assert_eq!(tree.findings_in("kit/skills/a/SKILL.md"), ["error invalid-frontmatter: # A"]);
}

#[test]
fn a_plugin_without_skills_is_its_root_skill_and_no_other_file() {
    let files = [("kimi.plugin.json", r#"{"name": "kit"}"#), ("SKILL.md", "# A\n"), ("README.md", "# Kit\n")];
    assert_eq!(Tree::project(&files).findings(), ["error invalid-frontmatter: # A"]);
}

#[test]
fn a_plugin_shows_that_the_shared_folders_are_kimi_codes() {
    let files = [("tools/kit/kimi.plugin.json", r#"{"name": "kit"}"#), (".agents/skills/a/SKILL.md", "# A\n")];
    assert_eq!(Tree::project(&files).findings(), ["error invalid-frontmatter: # A"]);
}

#[test]
#[cfg_attr(not(unix), ignore = "needs symbolic links")]
fn a_link_may_not_lead_out_of_a_plugin() {
    let manifest = r#"{"name": "kit", "skills": "./skills"}"#;
    let tree = Tree::project(&[("kit/kimi.plugin.json", manifest), ("skills/a/SKILL.md", &skill("a", "", ""))]);
    tree.symlink("kit/skills", "../skills");
    assert_eq!(tree.findings(), [r#"error invalid-path: "./skills""#]);
}

#[test]
fn a_dropped_key_of_the_config_has_no_effect() {
    let tree = project("extra_agent_dirs = [\"team\", 7]\n", &[("team/a.md", "No frontmatter.")]);
    assert_eq!(tree.findings_in(".."), ["error wrong-type: 7"]);
}

#[test]
fn many_leftovers_are_one_warning() {
    let tree = Tree::new(&[(".kimi-code/config.toml", ""), (".kimi/.migrated-to-kimi-code", "")]);
    for name in ["a", "b", "c"] {
        tree.write(format!(".kimi/skills/{name}/SKILL.md"), skill(name, "", ""));
    }
    assert_eq!(tree.findings(), ["warning never-loaded: ---"]);
}

#[test]
fn only_the_prompt_that_wins_can_lose_the_instructions() {
    let main = agent("override: true", "${agents_md}");
    let tree = project("", &[("AGENTS.md", "Be brief."), ("../.kimi-code/SYSTEM.md", "Terse.")]);
    assert_eq!(tree.findings_in(".."), ["warning lost-instructions: Terse."]);
    tree.write(".kimi-code/agents/agent.md", main);
    assert_eq!(tree.findings_in(".."), NONE);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs file names that are not Unicode")]
fn an_agent_whose_file_name_is_not_unicode_is_reported() {
    #[cfg(unix)]
    {
        use std::os::unix::ffi::OsStrExt;
        let tree = Tree::project(&[(".kimi-code/agents/a.md", &agent("", "Body."))]);
        let name = std::ffi::OsStr::from_bytes(b"\xc6\xc0\xc9\xf3.md");
        std::fs::write(tree.path(".kimi-code/agents").join(name), agent("name: b", "Body.")).unwrap();
        assert_eq!(tree.findings(), ["warning never-loaded: ---"]);
    }
}
