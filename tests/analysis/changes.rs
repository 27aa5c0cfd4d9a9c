//! An analysis that takes in a change agrees with a fresh one.

use promptls_lint::{Analysis, Workspace};
use proptest::prelude::*;

use crate::agent;
use crate::support::{Tree, random_cases};

const CONFIG: &str = "[prompt.variables]\nteam = 'x'\n[models.fast]\nmodel = 'm'\n";
const PROSE_FILES: [&str; 4] =
    [".kiki/agents/a.md", ".kiki/skills/s/SKILL.md", ".kimi-code/agents/a.md", ".kimi-code/skills/s/SKILL.md"];
const WORDS: [&str; 14] = [
    "Read on. ",
    "先写测试。",
    "\n",
    "\n---\n",
    "```\n",
    "${team}",
    "${taem}",
    "${base_prompt}",
    "${agents_md}",
    "{{ cwd }}",
    "$1",
    "[a](gone.md)",
    "# promptls: ignore-file[literal-placeholder]\n",
    " ",
];

fn tree() -> Tree {
    let tree = Tree::new(&[(".kiki/config.toml", CONFIG), (".kiki/agents/b.md", &agent("model_alias: fsat", "x"))]);
    for path in PROSE_FILES {
        tree.write(path, with_body(path, "Work."));
    }
    tree
}

fn with_body(path: &str, body: &str) -> String {
    agent(if path.ends_with("SKILL.md") { "name: s" } else { "tools: [Raed]" }, body)
}

/// Types `body` into the file, and returns whether the analysis took that in.
fn type_body(tree: &Tree, workspace: &mut Workspace, analysis: &mut Analysis, path: &str, body: &str) -> bool {
    let file = workspace.id_of(&tree.path(path)).unwrap();
    workspace.set_buffer(&tree.path(path), Some(with_body(path, body).into()));
    analysis.update(workspace, file)
}

#[test]
fn prose_is_taken_in_and_frontmatter_is_not() {
    let tree = tree();
    for path in PROSE_FILES {
        let (mut workspace, mut analysis) = tree.check();
        assert!(type_body(&tree, &mut workspace, &mut analysis, path, "Work hard. 认真工作。"), "{path}");

        let file = workspace.id_of(&tree.path(path)).unwrap();
        workspace.set_buffer(&tree.path(path), Some(agent("name: other", "Work.").into()));
        assert!(!analysis.update(&workspace, file), "{path}");
    }
}

#[test]
fn a_file_that_is_loaded_already_can_be_added() {
    let tree = tree();
    let (first, second) = (tree.path(".kiki/agents/a.md"), tree.path(".kiki/agents/b.md"));
    let (workspace, mut analysis) = tree.analyse(".kiki/agents/a.md");
    let added = analysis.add_target(&workspace, &second).unwrap();
    assert_eq!(analysis.findings_in(added[0])[0].rule.name, "unknown-model");
    assert_eq!(analysis.findings, Analysis::run(&workspace, &[first, second]).findings);
}

proptest! {
    #![proptest_config(random_cases(40))]

    #[test]
    fn the_findings_after_any_prose_are_those_of_a_fresh_run(
        edits in prop::collection::vec((0..PROSE_FILES.len(), prop::collection::vec(prop::sample::select(&WORDS[..]), 0..5)), 1..8)
    ) {
        let tree = tree();
        let (mut workspace, mut analysis) = tree.check();
        for (index, words) in edits {
            let is_taken_in = type_body(&tree, &mut workspace, &mut analysis, PROSE_FILES[index], &words.concat());
            let fresh = Analysis::run(&workspace, std::slice::from_ref(&tree.root));
            if is_taken_in {
                prop_assert_eq!(&analysis.findings, &fresh.findings);
            } else {
                analysis = fresh;
            }
        }
    }
}
