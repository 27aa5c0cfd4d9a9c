//! Typing prose checks only that file again, and gives what a fresh run gives.

use promptls_lint::Analysis;
use promptls_lint::analysis::Update;

use super::SPEC;
use crate::support::Tree;

/// Whether the analysis took in the change of `file` to `text`.
#[track_caller]
fn is_incremental(files: &[(&str, &str)], file: &str, text: &str) -> bool {
    let project = Tree::project(files);
    let (mut workspace, mut analysis) = project.check();
    let id = workspace.read_path(&project.path(file)).unwrap().id;
    workspace.set_buffer(&project.path(file), Some(text.into()));
    if analysis.update(&workspace, id) == Update::Spent {
        return false;
    }
    assert_eq!(analysis.findings, Analysis::run(&workspace, &[project.path("")]).findings);
    true
}

#[test]
fn prose_in_a_template_leaves_the_specs_alone() {
    let files = [("agent.yaml", SPEC), ("system.md", "${TEAM} ${U}")];
    assert!(is_incremental(&files, "system.md", "More words.\n${TEAM} ${U}"));
    for text in ["${U}", "{{ TEAM }} ${U}", "${TEAM} ${U} {% include 'part.md' %}"] {
        assert!(!is_incremental(&files, "system.md", text), "{text}");
    }
}

#[test]
fn prose_around_tags_and_in_includes_does_too() {
    let top = "{% if TEAM %}{% include 'part.md' %}{% endif %}${U}";
    let files = [("agent.yaml", SPEC), ("system.md", top), ("part.md", "${V}")];
    assert!(is_incremental(&files, "system.md", &format!("More words.\n{top}")));
    assert!(is_incremental(&files, "part.md", "More words.\n${V}"));
    assert!(!is_incremental(&files, "system.md", &top.replace("if TEAM", "if not TEAM")));
}

#[test]
fn prose_in_a_skill_matters_to_others_only_if_its_name_is_taken() {
    let (own, other) = (".kimi/skills/a/SKILL.md", ".kimi/skills/a.md");
    let (before, after) = ("---\ntype: flow\n---\nOne.", "---\ntype: flow\n---\n```d2\nbegin -> end\n```");
    assert!(is_incremental(&[(own, before)], own, after));
    assert!(!is_incremental(&[(own, before), (other, before)], own, after));
}

#[test]
fn instructions_are_measured_again_as_they_grow() {
    let long = "Keep it short.\n".repeat(3000);
    assert!(is_incremental(&[(".kimi/AGENTS.md", "Short.")], ".kimi/AGENTS.md", &long));
    assert!(!is_incremental(&[(".kimi/AGENTS.md", "Short."), ("AGENTS.md", "Short.")], "AGENTS.md", &long));
}
