//! `explain` and `inspect` beyond what the conformance suites ask.

use promptls_lint::analysis::Update;
use promptls_lint::explain::Status;
use promptls_lint::{Analysis, Host};

use super::{named, project};
use crate::support::Tree;

#[test]
fn a_name_is_explained_across_scopes() {
    let agent = |keys: &str| format!("---\ndescription: d\n{keys}---\nBody.\n");
    let tree = Tree::new(&[
        (".kimi-code/agents/coder.md", &agent("override: true\n")),
        ("p/.git/HEAD", ""),
        ("p/.kimi-code/agents/coder.md", &agent("")),
    ]);
    let (workspace, analysis) = tree.check();
    let question = promptls_lint::explain::Question { name: Some("coder".to_owned()), ..Default::default() };
    let chain = analysis.model(Host::KimiCode).explain(&workspace, &question).unwrap().remove(0).chain;
    let links: Vec<_> = chain.iter().map(|link| (link.surface, link.status)).collect();
    assert_eq!(links, [("built-in", Status::Shadowed), ("user", Status::Effective), ("project", Status::Inactive)]);
}

#[test]
fn an_agents_model_and_tools_are_explained() {
    let keys = "model: opus\ntools: Read, Bash";
    let config = "default_model = \"k2\"\n[tools]\ndisabled = [\"Bash\"]\n";
    let tree = project(config, &[(".kimi-code/agents/a.md", &crate::agent(keys, "Body."))]);
    let model = tree.explain("model", named("a"), false).remove(0);
    assert_eq!((model.value.as_deref(), model.passed_over.len()), (Some("k2"), 1));
    let tools = tree.explain("tools", named("a"), false).remove(0);
    let surfaces: Vec<_> = tools.chain.iter().map(|link| link.surface).collect();
    assert_eq!((tools.value.as_deref(), surfaces), (Some("Read"), vec!["default", "agent", "config"]));
}

#[test]
fn each_file_has_its_status() {
    let agent = crate::agent("", "Body.");
    let tree = project(
        "",
        &[
            ("../.kimi-code/agents/a.md", &agent),
            (".kimi-code/agents/a.md", &agent),
            (".kimi-code/agents/b.md", "Body."),
            (".kimi-code/agent/c.md", &agent),
        ],
    );
    let workspace = tree.workspace();
    let mut statuses = Vec::new();
    for used in Analysis::run(&workspace, &[]).model(Host::KimiCode).files(&workspace) {
        statuses.push(format!("{} {}", workspace.settings.show(&workspace.document(used.file).path), used.status.id()));
    }
    statuses.sort();
    assert_eq!(
        statuses,
        [
            ".kimi-code/agent/c.md unread",
            ".kimi-code/agents/a.md loaded",
            ".kimi-code/agents/b.md dropped",
            "~/.kimi-code/agents/a.md shadowed",
            "~/.kimi-code/config.toml loaded",
        ]
    );
}

#[test]
fn prose_is_checked_again_without_loading() {
    let path = ".kimi-code/agents/a.md";
    let tree = project("", &[(path, &crate::agent("", "Body."))]);
    let (mut workspace, mut analysis) = tree.check();
    let file = workspace.read_path(&tree.path(path)).unwrap().id;
    workspace.set_buffer(&tree.path(path), Some(crate::agent("", "Body in ${cdw}.").into()));
    assert_eq!(analysis.update(&workspace, file), Update::OwnFindings);
    assert_eq!(analysis.findings_in(file)[0].rule.name, "literal-placeholder");
    workspace.set_buffer(&tree.path(path), Some(crate::agent("", "").into()));
    assert_eq!(analysis.update(&workspace, file), Update::Spent, "an empty body changes whether the agent loads");
}

#[test]
fn a_skill_that_is_switched_off_leaves_its_name_to_the_next() {
    let config = "[[skills.config]]\npath = \"{ROOT}/.kimi-code/skills/write-goal.md\"\nenabled = false\n";
    let tree = project(config, &[(".kimi-code/skills/write-goal.md", "Ours.")]);
    let chain = tree.explain("write-goal", Default::default(), false).remove(0).chain;
    let links: Vec<_> = chain.iter().map(|link| (link.surface, link.status)).collect();
    assert_eq!(links, [("built-in", Status::Effective), ("project", Status::Inactive)]);
}
