//! Editor queries and `explain`, with only one file open.

use promptls_lint::Span;
use promptls_lint::editor::View;
use promptls_lint::explain::{Context, Question, Status};

use super::{SPEC, with_template};
use crate::support::Tree;

const CHILD: &str =
    "agent:\n  extend: agent.yaml\n  name: child\n  system_prompt_args:\n    TEAM: web\n  exclude_tools: []\n";

fn family() -> Tree {
    let project = with_template("{% include 'part.md' %}${KIMI_OS}");
    project.write("child.yaml", CHILD);
    project.write("part.md", "{% if TEAM %}{% set mine = 1 %}{% endif %}");
    project.write("other/agent.yaml", SPEC);
    project.write("other/system.md", "${TEAM}");
    project
}

/// Asks about the place in `file` just after `before`. The second argument of `ask` names a span's file.
fn at<T>(project: &Tree, file: &str, before: &str, ask: impl Fn(&View, usize, &dyn Fn(Span) -> String) -> T) -> T {
    let ((workspace, analysis), context, path) = (project.analyse(file), Context::default(), project.root.join(file));
    let offset = workspace.read_path(&path).unwrap().text.find(before).unwrap() + before.len();
    let name = |span: Span| workspace.settings.show(&workspace.document(span.file).path);
    ask(&View::of(&workspace, &analysis, &context, &path).unwrap(), offset, &name)
}

#[test]
fn rename_reaches_bases_children_and_includes_but_no_stranger() {
    let mut files = at(&family(), "part.md", "if TE", |view, offset, name| {
        view.rename(offset, "GROUP", &[view.path.to_path_buf()])
            .unwrap()
            .unwrap()
            .edits
            .iter()
            .map(|edit| name(edit.span))
            .collect::<Vec<_>>()
    });
    files.sort();
    assert_eq!(files, ["agent.yaml", "child.yaml", "part.md", "system.md"]);
}

#[test]
fn rename_refuses_a_name_that_is_malformed_reserved_or_taken() {
    for name in ["my-team", "KIMI_OS", "none", "mine", "ROLE_ADDITIONAL"] {
        assert!(
            at(&family(), "child.yaml", "  TE", |view, offset, _| view
                .rename(offset, name, &[view.path.to_path_buf()])
                .is_err()),
            "{name}"
        );
    }
}

#[test]
fn definitions_cross_files() {
    for (file, before, target) in [
        ("part.md", "if TE", "agent.yaml"),
        ("system.md", "'pa", "part.md"),
        ("child.yaml", "extend: ag", "agent.yaml"),
    ] {
        assert_eq!(at(&family(), file, before, |view, offset, name| name(view.definition(offset).unwrap())), target);
    }
}

#[test]
fn completion_works_in_a_half_typed_tag() {
    let project = family();
    project.write("part.md", "Text ${\nmore");
    let labels = at(&project, "part.md", "${", |view, offset, _| {
        view.completions(offset).into_iter().map(|offer| offer.label).collect::<Vec<_>>()
    });
    assert!(
        ["TEAM", "ROLE_ADDITIONAL", "KIMI_SKILLS"].iter().all(|name| labels.contains(&name.to_string())),
        "{labels:?}"
    );
}

#[test]
fn a_base_argument_that_every_child_replaces_is_shadowed() {
    let hints = at(&family(), "agent.yaml", "", |view, _, _| view.inlay_hints(0..SPEC.len()));
    assert_eq!(hints.iter().map(|hint| &hint.label).collect::<Vec<_>>(), ["shadowed by child.yaml"]);
}

#[test]
fn explain_gives_the_chain_and_the_tools_that_are_loaded() {
    let project = family();
    let tools =
        "['kimi_cli.tools.file:Grep', 'kimi_cli.tools.shell:Shell']\n  exclude_tools: ['kimi_cli.tools.shell:Shell']";
    project.write("child.yaml", CHILD.replace("exclude_tools: []", &format!("allowed_tools: {tools}")));
    let (workspace, analysis) = project.analyse("child.yaml");
    let explain = |name: &str| {
        let context = Context { agent_file: Some(project.root.join("child.yaml")), ..Context::default() };
        let question = Question { name: Some(name.to_owned()), context, all_contexts: false };
        let answer = analysis.explain(&workspace, &question).unwrap().remove(0);
        (answer.value.unwrap(), answer.chain.iter().map(|link| (link.surface, link.status)).collect::<Vec<_>>())
    };
    assert_eq!(explain("${TEAM}"), ("web".into(), vec![("base", Status::Shadowed), ("spec", Status::Effective)]));
    let chain = vec![("default", Status::Shadowed), ("spec", Status::Effective)];
    assert_eq!(explain("tools"), ("kimi_cli.tools.file:Grep".into(), chain));
}

#[test]
fn rename_refuses_while_a_child_lies_beyond_the_search() {
    let project = family();
    let far = "a/b/c/d/e/f/g/h/i/j/";
    project.write(format!("{far}far.yaml"), CHILD.replace("agent.yaml", &format!("{}agent.yaml", "../".repeat(10))));
    let refusal = at(&project, "agent.yaml", "  TE", |view, offset, _| {
        view.rename(offset, "GROUP", &[view.path.to_path_buf()]).unwrap_err()
    });
    assert!(refusal.contains("far.yaml"), "{refusal}");
}
