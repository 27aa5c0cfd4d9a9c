//! One cause is one finding, and what is there for other tools is none.

use super::SPEC;
use crate::NONE;
use crate::support::Tree;

fn with_copies(path: &str, text: &str, count: usize) -> Tree {
    let project = Tree::project(&[]);
    for number in 0..count {
        project.write(path.replace('N', &number.to_string()), text);
    }
    project
}

#[test]
fn a_habit_of_many_specs_is_one_warning_in_the_files_that_are_checked() {
    let project = with_copies("agents/N.yaml", "agent:\n  extend: default\n  temperature: 1\n", 4);
    assert_eq!(project.findings(), ["warning ignored-key: temperature"]);
    assert_eq!(project.findings_in("agents/3.yaml"), ["warning ignored-key: temperature"]);
}

#[test]
fn keys_that_promise_nothing_are_no_finding() {
    let spec = "description: d\nagent:\n  extend: default\n  description: d\n  colour: red\n";
    assert_eq!(Tree::project(&[("a.yaml", spec)]).findings_in(""), NONE);
}

#[test]
fn allowed_tools_is_a_warning_only_in_a_skill_that_was_not_generated() {
    let skill = "---\ndescription: d\nallowed-tools: Read\n---\n";
    assert_eq!(with_copies(".kimi/skills/N.md", skill, 1).findings(), ["warning ignored-key: allowed-tools"]);
    assert_eq!(with_copies(".kimi/skills/N.md", skill, 3).findings(), NONE);
}

#[test]
fn files_for_features_that_the_host_lacks_are_one_warning() {
    let text = "---\ndescription: d\n---\n";
    assert_eq!(with_copies(".kimi/commands/N.md", text, 5).findings(), ["warning never-loaded: ---"]);
    assert_eq!(with_copies(".kimi/agents/N.md", text, 5).findings(), ["warning never-loaded: ---"]);
    let template = format!("{text}${{TEAM}}");
    assert_eq!(Tree::project(&[(".kimi/agents/a.yaml", SPEC), (".kimi/agents/system.md", &template)]).findings(), NONE);
}
