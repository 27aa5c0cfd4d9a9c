//! The rule on dead overrides takes short cuts. These tests hold it to what trying every context shows.

use std::collections::BTreeSet;

use promptls_lint::explain::{Context, Question, Status};
use promptls_lint::{Position, Span, rules};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::tree::Tree;

const FIELDS: [&str; 3] = ["system.language", "system.shared", "delegation.sub.notice"];

/// A block in a form that is both an inline TOML table and, with `=` for `:`, a YAML flow mapping.
fn block() -> impl Strategy<Value = String> {
    let fields = || {
        let pairs = |ids: Vec<&str>| ids.iter().map(|id| format!("\"{id}\" = \"x\"")).collect::<Vec<_>>().join(", ");
        prop::sample::subsequence(&FIELDS[..], 1..=2).prop_map(move |ids| format!("fields = {{ {} }}", pairs(ids)))
    };
    let main = prop_oneof![3 => Just(String::new()), 1 => Just(", main = \"off\"".to_owned()), 1 => fields().prop_map(|own| format!(", main = {{ {own} }}"))];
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

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_dead_are_those_that_no_context_uses(global in block(), recipe in block(), a in model("a"), b in model("b"), profiles in [profile(), profile()]) {
        // The built-in profiles would let every global value through, so they are replaced or switched off.
        let tree = Tree::new(&[
            (".kiki/config.toml", &format!("disabled_named_profiles = [\"explore\"]\nprompt.overrides = {global}\n{a}{b}")),
            (".kiki/r/recipe.toml", &format!("schema_version = 1\nid = \"r\"\nname = \"R\"\nversion = \"1.0.0\"\nprompts = {recipe}\n")),
            (".kiki/agents/agent.md", &profiles[0]),
            (".kiki/agents/general.md", &profiles[1]),
        ]);
        let (workspace, analysis) = tree.check();
        prop_assert!(analysis.findings.iter().all(|finding| finding.rule == &rules::DEAD_OVERRIDE), "{:?}", tree.findings());

        let (mut sources, mut used, mut winners) = (BTreeSet::<Span>::new(), BTreeSet::new(), BTreeSet::new());
        for field in FIELDS {
            let ask = |context, all_contexts| analysis.explain(&workspace, &Question { name: Some(field.to_owned()), context, all_contexts }).unwrap();
            for (agent, model, position) in ["agent", "general"].into_iter().flat_map(|agent| [None, Some("a"), Some("b")].map(|model| (agent, model))).flat_map(|(agent, model)| Position::ALL.map(|position| (agent, model, position))) {
                let context = Context { agent: Some(agent.to_owned()), model: model.map(str::to_owned), position: Some(position), ..Context::default() };
                let chain = ask(context, false).remove(0).chain;
                sources.extend(chain.iter().filter_map(|link| link.span));
                used.extend(chain.iter().filter(|link| link.status == Status::Effective).filter_map(|link| link.span));
            }
            winners.extend(ask(Context::default(), true).iter().flat_map(|answer| &answer.chain).filter(|link| link.status == Status::Effective).filter_map(|link| link.span));
        }
        let dead: BTreeSet<Span> = analysis.findings.iter().map(|finding| finding.span).collect();
        prop_assert_eq!(dead.intersection(&sources).collect::<Vec<_>>(), sources.difference(&used).collect::<Vec<_>>());
        prop_assert_eq!(winners, used);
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
