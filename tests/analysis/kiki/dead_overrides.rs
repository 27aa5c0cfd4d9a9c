//! The rule on dead overrides takes short cuts. These tests hold it to what trying every context shows.

use std::collections::BTreeSet;

use promptls_lint::explain::{Context, Question, Status};
use promptls_lint::{Position, Span, rules};
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{Tree, random_cases};

const FIELDS: [&str; 3] = ["system.language", "system.shared", "delegation.sub.notice"];

/// A block in a form that is both an inline TOML table and, with `=` for `:`, a YAML flow mapping.
fn block() -> impl Strategy<Value = String> {
    let fields = || {
        let pairs = |ids: Vec<&str>| ids.iter().map(|id| format!("\"{id}\" = \"x\"")).collect::<Vec<_>>().join(", ");
        prop::sample::subsequence(&FIELDS[..], 1..=2).prop_map(move |ids| format!("fields = {{ {} }}", pairs(ids)))
    };
    let main = prop_oneof![
        3 => Just(String::new()),
        1 => Just(", main = \"off\"".to_owned()),
        1 => fields().prop_map(|own| format!(", main = {{ {own} }}")),
    ];
    (fields(), main).prop_map(|(common, main)| format!("{{ {common}{main} }}"))
}

fn profile() -> impl Strategy<Value = String> {
    let parts = (
        select(&["append", "replace"][..]),
        prop::option::of(block()),
        prop::option::of(block()),
        prop::bool::weighted(0.2),
        prop::bool::weighted(0.2),
    );
    parts.prop_map(|(mode, own, entry, has_recipe, is_external)| {
        let mut keys = format!("description: d\nsystem_prompt_mode: {mode}\n");
        keys.extend(own.map(|block| format!("prompt_overrides: {block}\n")));
        keys.extend(entry.map(|block| format!("model_profiles: [{{ alias: a, prompt_overrides: {block} }}]\n")));
        keys += if is_external {
            "executor: claude-acp\n"
        } else if has_recipe {
            "recipe: ../r\n"
        } else {
            ""
        };
        format!("---\n{}---\nBody.\n", keys.replace(" = ", ": "))
    })
}

fn model(alias: &'static str) -> impl Strategy<Value = String> {
    (prop::option::of(block()), any::<bool>(), prop::bool::weighted(0.2)).prop_map(
        move |(block, has_recipe, replaces)| {
            let mut table = format!("[models.{alias}]\nmodel = \"{alias}-1\"\n");
            table.extend(block.map(|block| format!("prompt_overrides = {block}\n")));
            table += if has_recipe { "recipe = \"./r\"\n" } else { "" };
            table
                + if replaces { "cognition = { overlay = { text = \"x\" }, overlay_mode = \"replace\" }\n" } else { "" }
        },
    )
}

/// The built-in profiles would let every global value through, so they are replaced or switched off.
fn home() -> impl Strategy<Value = Vec<(&'static str, String)>> {
    let parts = (block(), block(), model("a"), model("b"), profile(), profile());
    parts.prop_map(|(global, recipe, a, b, agent, general)| {
        let config = format!("disabled_named_profiles = [\"explore\"]\nprompt.overrides = {global}\n{a}{b}");
        let recipe = format!("schema_version = 1\nid = \"r\"\nname = \"R\"\nversion = \"1.0.0\"\nprompts = {recipe}\n");
        vec![
            (".kiki/config.toml", config),
            (".kiki/r/recipe.toml", recipe),
            (".kiki/agents/agent.md", agent),
            (".kiki/agents/general.md", general),
        ]
    })
}

fn every_context() -> Vec<Context> {
    let mut contexts = Vec::new();
    for agent in ["agent", "general"] {
        for model in [None, Some("a"), Some("b")] {
            for position in Position::ALL {
                contexts.push(Context {
                    agent: Some(agent.to_owned()),
                    model: model.map(str::to_owned),
                    position: Some(position),
                    ..Context::default()
                });
            }
        }
    }
    contexts
}

fn assert_the_dead_are_unused(tree: &Tree) {
    let (workspace, analysis) = tree.check();
    assert!(analysis.findings.iter().all(|finding| finding.rule == &rules::DEAD_OVERRIDE), "{:?}", tree.findings());

    let mut sources = BTreeSet::<Span>::new();
    let mut used = BTreeSet::new();
    let mut winners = BTreeSet::new();
    for field in FIELDS {
        let links = |context, all_contexts| {
            let question = Question { name: Some(field.to_owned()), context, all_contexts };
            analysis.explain(&workspace, &question).unwrap().into_iter().flat_map(|answer| answer.chain)
        };
        for link in every_context().into_iter().flat_map(|context| links(context, false)) {
            sources.extend(link.span);
            if link.status == Status::Effective {
                used.extend(link.span);
            }
        }
        for link in links(Context::default(), true) {
            if link.status == Status::Effective {
                winners.extend(link.span);
            }
        }
    }
    let dead: BTreeSet<Span> = analysis.findings.iter().map(|finding| finding.span).collect();
    assert_eq!(&dead & &sources, &sources - &used);
    assert_eq!(winners, used);
}

proptest! {
    #![proptest_config(random_cases(300))]

    #[test]
    fn the_dead_are_those_that_no_context_uses(files in home()) {
        let files: Vec<_> = files.iter().map(|(path, text)| (*path, text.as_str())).collect();
        assert_the_dead_are_unused(&Tree::new(&files));
    }
}

#[test]
fn the_label_shows_what_wins() {
    let tree = Tree::new(&[
        (
            ".kiki/config.toml",
            "[models.a]\nmodel = \"a\"\nrecipe = \"./r\"\nprompt_overrides.fields.\"system.coding\" = \"Lost.\"\n",
        ),
        (
            ".kiki/r/recipe.toml",
            "schema_version = 1\nid = \"r\"\nname = \"R\"\nversion = \"1.0.0\"\n[prompts.fields]\n\"system.coding\" = \"Won.\"\n",
        ),
    ]);
    let (workspace, analysis) = tree.check();
    let [finding] = analysis.findings.as_slice() else { panic!("{:?}", tree.findings()) };
    assert!(finding.message.contains("Recipe of model `a`"), "{}", finding.message);
    assert!(workspace.document(finding.labels[0].span.file).path.ends_with("r/recipe.toml"));
}
