//! The rule on dead overrides and `--all-contexts` take short cuts. These tests hold them to what trying every
//! context shows.

mod random_home;

use std::collections::BTreeSet;

use promptls_lint::agent::Audience;
use promptls_lint::explain::{Context, Explanation, Question, Status};
use promptls_lint::{Analysis, Span, Workspace, rules};
use proptest::prelude::*;

use self::random_home::{FIELDS, SETTINGS};
use crate::support::{Tree, random_cases};

fn ask(
    workspace: &Workspace,
    analysis: &Analysis,
    name: &str,
    context: Context,
    all_contexts: bool,
) -> Vec<Explanation> {
    analysis.explain(workspace, &Question { name: Some(name.to_owned()), context, all_contexts }).unwrap()
}

/// The place of the value that is sent.
fn sent(answer: &Explanation) -> Option<Span> {
    answer.text.as_ref()?;
    answer.chain.iter().find(|link| link.status == Status::Effective)?.span
}

fn covers(audience: &Audience, context: &Context) -> bool {
    let has = |listed: &[String], excluded: &[String], name: &Option<String>| {
        let name = name.as_ref().unwrap();
        (listed.is_empty() || listed.contains(name)) && !excluded.contains(name)
    };
    has(&audience.agents, &audience.excluded_agents, &context.agent)
        && has(&audience.models, &audience.excluded_models, &context.model)
        && audience.positions.contains(&context.position.unwrap())
        && audience.callers.first() == context.caller.as_ref()
}

/// The answers that claim `context`, once for each audience that does.
fn claimants<'a>(answers: &'a [Explanation], context: &Context) -> Vec<&'a Explanation> {
    let mut found = Vec::new();
    for answer in answers {
        found.extend(answer.audiences.iter().filter(|audience| covers(audience, context)).map(|_| answer));
    }
    found
}

proptest! {
    #![proptest_config(random_cases(60))]

    #[test]
    fn the_dead_are_those_that_no_context_uses(home in random_home::home()) {
        let tree = home.tree();
        let (workspace, analysis) = tree.check();
        let mut contexts = random_home::contexts();
        // Kiki can also be started with the file that `helper` inherits from.
        let lower = contexts.iter().filter(|context| context.agent.as_deref() == Some("helper") && context.caller.is_none());
        let lower = lower.map(|context| Context { agent_file: Some(tree.path(".kiki/agents/helper.md")), ..context.clone() });
        let lower: Vec<Context> = lower.collect();

        let (mut sources, mut used, mut used_by_file) = (BTreeSet::<Span>::new(), BTreeSet::new(), BTreeSet::new());
        contexts.extend(lower);
        for name in FIELDS.into_iter().chain(SETTINGS) {
            for context in &contexts {
                let answer = ask(&workspace, &analysis, name, context.clone(), false).remove(0);
                sources.extend(answer.chain.iter().filter(|link| link.reason.is_none()).filter_map(|link| link.span));
                if context.agent_file.is_some() { &mut used_by_file } else { &mut used }.extend(sent(&answer));
            }
        }
        let dead = analysis.findings.iter().filter(|finding| finding.rule == &rules::DEAD_OVERRIDE);
        let dead: BTreeSet<Span> = dead.map(|finding| finding.span).collect();
        let show = |span: &Span| format!("{:?} at {}", workspace.document(span.file).path, span.start());
        let wrongly_dead: Vec<String> = dead.intersection(&used).map(show).collect();
        prop_assert!(wrongly_dead.is_empty(), "{wrongly_dead:?}");
        let missed = sources.difference(&used).filter(|span| !dead.contains(span) && !used_by_file.contains(span));
        let missed: Vec<String> = missed.map(show).collect();
        prop_assert!(missed.is_empty(), "{missed:?}");
    }

    #[test]
    fn each_context_is_in_the_audience_of_its_own_answer_and_no_other(home in random_home::home()) {
        let tree = home.tree();
        let (workspace, analysis) = tree.check();
        for name in FIELDS.into_iter().chain(SETTINGS).chain(["tools"]) {
            let answers = ask(&workspace, &analysis, name, Context::default(), true);
            for context in random_home::contexts() {
                let mut claimed = claimants(&answers, &context);
                if claimed.is_empty() {
                    claimed = claimants(&answers, &Context { caller: None, ..context.clone() });
                }
                prop_assert_eq!(claimed.len(), 1, "{} in {:?}", name, context);
                let own = ask(&workspace, &analysis, name, context.clone(), false).remove(0);
                let result = |answer: &Explanation| (answer.status, answer.value.clone(), sent(answer));
                prop_assert_eq!(result(claimed[0]), result(&own), "{} in {:?}", name, context);
            }
        }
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
