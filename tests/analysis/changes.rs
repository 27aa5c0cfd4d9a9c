//! An analysis that takes in a change agrees with a fresh one.

use std::collections::BTreeSet;
use std::path::PathBuf;

use promptls_lint::analysis::Update;
use promptls_lint::hosts::Focus;
use promptls_lint::targets::Targets;
use promptls_lint::{Analysis, FileId, Host, Workspace};
use proptest::prelude::*;

use crate::agent;
use crate::support::case::{self, Case};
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
    analysis.update(workspace, file) != Update::Spent
}

#[test]
fn prose_is_taken_in_and_a_new_name_is_not() {
    let tree = tree();
    for path in PROSE_FILES {
        let (mut workspace, mut analysis) = tree.check();
        assert!(type_body(&tree, &mut workspace, &mut analysis, path, "Work hard. 认真工作。"), "{path}");

        let file = workspace.id_of(&tree.path(path)).unwrap();
        workspace.set_buffer(&tree.path(path), Some(agent("name: other", "Work.").into()));
        assert_eq!(analysis.update(&workspace, file), Update::Spent, "{path}");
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

const PROFILE: &str = ".kiki/agents/a.md";
const KEYS: [&str; 18] = [
    "model_alias: fast",
    "model_alias: fsat",
    "name: a",
    "name: b",
    "main: true",
    "executor: codex",
    "tools: [Raed",
    "thinking_effort: huge",
    "system_prompt_mode: append",
    "system_prompt_mode: inherit",
    "recipe: ../r",
    "recipe: ../gone",
    "recipe_options: { ters: true }",
    "prompt_overrides: { fields: { system.coding: '${team}' } }",
    "prompt_overrides: { files: [o.toml] }",
    "model_profiles: [{ alias: fast, request_params: { temprature: 1 } }]",
    "allowed_subagents: [{ name: b, model_alias: none }]",
    "allowed_subagents: [{ name: c, source: b.md }]",
];

/// A home in which other files' findings rest on the profile, and the files to keep open in it.
fn tangled_tree() -> (Tree, Vec<PathBuf>) {
    let tree = tree();
    let header = "schema_version = 1\nid = 'r'\nname = 'R'\nversion = '1.0.0'\n";
    tree.write(".kiki/r/recipe.toml", format!("{header}[prompts.fields]\n'system.coding' = 'r'\n"));
    tree.write(".kiki/o.toml", "schema_version = 1\n[fields]\n'system.coding' = 'o'\n");
    tree.write(".kiki/agents/caller.md", agent("allowed_subagents: [{ name: a, model_alias: none }]", "x"));
    let open = [PROFILE, ".kiki/config.toml", ".kiki/agents/caller.md"].map(|path| tree.path(path));
    (tree, open.into())
}

#[test]
fn a_profiles_keys_are_taken_in_with_what_they_do_to_other_files() {
    let (tree, open) = tangled_tree();
    let mut workspace = tree.workspace();
    let mut analysis = Analysis::run(&workspace, &open);
    let has_unused = |analysis: &Analysis| analysis.findings.iter().any(|found| found.rule.name == "unused-variable");
    assert!(has_unused(&analysis));

    let file = workspace.id_of(&open[0]).unwrap();
    workspace
        .set_buffer(&open[0], Some(agent("prompt_overrides: { fields: { system.shared: '${team}' } }", "x").into()));
    assert_eq!(analysis.update(&workspace, file), Update::AllFindings);
    assert!(!has_unused(&analysis));
}

#[test]
fn a_check_of_one_file_finds_all_that_a_check_of_everything_finds_in_it() {
    let mut compared = 0;
    for path in case::paths() {
        let tree = Case::read(&path).tree();
        let (workspace, paths) = (tree.workspace(), [tree.home.clone()]);
        let targets = Targets::collect(&workspace, &paths);
        let findings_in = |file: FileId, host: Host, focus: Focus| {
            let verdict = Analysis::load(&workspace, &paths).model(host).check(&workspace, &targets, &focus);
            let faults = verdict.faults.iter().filter(|fault| fault.span.file == file);
            let skipped = verdict.skipped.iter().filter(|(about, _)| *about == file).map(|(_, why)| why.clone());
            faults.map(|fault| format!("{:?}", fault.finding(&workspace))).chain(skipped).collect::<BTreeSet<_>>()
        };
        for (file, kind) in Analysis::load(&workspace, &paths).claims {
            let whole = findings_in(file, kind.host, Focus::Everything);
            assert_eq!(findings_in(file, kind.host, Focus::on([file])), whole, "{}", path.display());
            compared += whole.len();
        }
    }
    assert!(compared > 500, "{compared}");
}

proptest! {
    #![proptest_config(random_cases(150))]

    #[test]
    fn the_findings_after_any_keys_are_those_of_a_fresh_run(
        edits in prop::collection::vec(prop::sample::subsequence(&KEYS[..], 0..4), 1..8),
        kept in prop::sample::subsequence(&KEYS[..], 0..2),
    ) {
        let (tree, open) = tangled_tree();
        let mut workspace = tree.workspace();
        let mut analysis = Analysis::run(&workspace, &open);
        let file = workspace.id_of(&open[0]).unwrap();
        for keys in edits {
            workspace.set_buffer(&open[0], Some(agent(&[&kept[..], &keys].concat().join("\n"), "x").into()));
            let update = analysis.update(&workspace, file);
            let fresh = Analysis::run(&workspace, &open);
            if update == Update::Spent {
                analysis = fresh;
            } else {
                prop_assert_eq!(&analysis.findings, &fresh.findings);
            }
        }
    }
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
