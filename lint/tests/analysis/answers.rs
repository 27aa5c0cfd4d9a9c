//! `explain` and `render` beyond what the conformance suites ask.

use promptls_lint::Position;
use promptls_lint::explain::{Context, RenderOptions, Status};

use crate::tree::Tree;

const HEADER: &str = "schema_version = 1\nid = \"r\"\nname = \"R\"\nversion = \"1.0.0\"\n";

fn home(model: &str, model_recipe: &str, profile: &str, profile_recipe: &str) -> Tree {
    Tree::new(&[
        (
            ".kiki/config.toml",
            &format!(
                "default_model = \"m\"\n[providers.p.defaults]\ntop_p = 0.5\n[models.m]\nprovider = \"p\"\nmodel = \"m\"\nrecipe = \"./a\"\n{model}"
            ),
        ),
        (".kiki/a/recipe.toml", &format!("{HEADER}{model_recipe}")),
        (".kiki/b/recipe.toml", &format!("{HEADER}{profile_recipe}")),
        (".kiki/agents/x.md", &format!("---\ndescription: d\nrecipe: ../b\n{profile}\n---\nBody.\n")),
    ])
}

fn value(tree: &Tree, name: &str, position: Position) -> Option<String> {
    let context = Context { agent: Some("x".to_owned()), position: Some(position), ..Context::default() };
    tree.explain(name, context, false).remove(0).value
}

#[test]
fn model_settings_follow_kikis_order() {
    let cases = [
        ("top_p", "", "", "", "0.5"),
        ("temperature", "parameters.temperature = 0.7", "model.parameters.temperature = 0.2", "", "0.2"),
        ("temperature", "parameters.temperature = 0.7", "model.request_params.temperature = 0.2", "", "0.7"),
        ("temperature", "overrides.request_params.temperature = 0.9", "model.parameters.temperature = 0.2", "", "0.9"),
        ("temperature", "parameters.temperature = 0.7", "", "request_params: { temperature: 0.1 }", "0.1"),
        ("temperature", "", "model.parameters.temperature = { kind = \"api_default\" }", "", "api_default"),
        (
            "service_tier",
            "service_tier = \"flex\"",
            "",
            "service_tier: auto\nmodel_profiles: [{ alias: m, service_tier: priority }]",
            "priority",
        ),
        ("max_completion_tokens", "max_completion_tokens = 1000", "model.maxCompletionTokens = 4000", "", "4000"),
        ("max_completion_tokens", "max_completion_tokens = 1000", "", "max_completion_tokens: 4000", "1000"),
        (
            "max_completion_tokens",
            "max_completion_tokens = 9000\nmax_output_size = 2000",
            "",
            "max_completion_tokens: 4000",
            "2000",
        ),
        ("context_budget", "context_budget = 9000\nusage.main.context_budget = 5000", "", "", "5000"),
        ("context_budget", "context_budget = 9000\nusage.main.context_budget = 12000", "", "", "9000"),
        ("auto_compact", "auto_compact = 9000\nusage.main.auto_compact = 12000", "", "", "12000"),
    ];
    for (name, model, recipe, profile, expected) in cases {
        assert_eq!(
            value(&home(model, recipe, profile, ""), name, Position::Main).as_deref(),
            Some(expected),
            "{model} | {recipe} | {profile}"
        );
    }
    assert_eq!(
        value(
            &home("context_budget = 9000\nusage.main.context_budget = 5000", "", "", ""),
            "context_budget",
            Position::Sub
        )
        .unwrap(),
        "9000"
    );
}

#[test]
fn a_slot_comes_from_the_highest_recipe_that_has_it() {
    let cognition = "cognition.steering = { text = \"model\" }";
    for (lower, upper, expected) in
        [("", "", "model"), ("{ text = \"a\" }", "\"off\"", "a"), ("{ text = \"a\" }", "{ text = \"\" }", "")]
    {
        let slot = |value: &str| if value.is_empty() { String::new() } else { format!("prompts.steering = {value}") };
        assert_eq!(
            value(&home(cognition, &slot(lower), "", &slot(upper)), "steering", Position::Main).unwrap(),
            expected
        );
    }
}

#[test]
fn all_contexts_names_who_gets_each_winner() {
    let lease = "allowed_subagents:\n  - name: explore\n    model_profiles: [{ alias: m, prompt_overrides: { fields: { system.shared: lease } } }]";
    let tree = home(
        "[prompt.overrides.fields]\n\"system.shared\" = \"global\"",
        "prompts.fields.\"system.shared\" = \"recipe\"",
        lease,
        "",
    );
    let mut answers = tree.explain("system.shared", Context::default(), true);
    answers.sort_by(|left, right| left.value.cmp(&right.value));
    let values: Vec<_> = answers.iter().map(|answer| answer.value.as_deref().unwrap()).collect();
    assert_eq!(values, ["global", "lease", "recipe"]);
    assert_eq!(
        answers[1].audience.as_deref(),
        Some("agent `explore`, on model `m`, in position `sub`, when `x` starts it")
    );
    assert_eq!(answers[1].chain.last().unwrap().surface, "caller-lease-model");
}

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
    let chain = analysis.model(promptls_lint::Host::KimiCode).explain(&workspace, &question).unwrap().remove(0).chain;
    let links: Vec<_> = chain.iter().map(|link| (link.surface, link.status)).collect();
    assert_eq!(links, [("built-in", Status::Shadowed), ("user", Status::Effective), ("project", Status::Inactive)]);
}

#[test]
fn a_profile_renders_on_its_base_prompt() {
    let tree = Tree::new(&[
        (".kiki/config.toml", "prompt.variables.team = \"平台组\""),
        (".kiki/SYSTEM.md", "---\nsystem_prompt_mode: prepend\n---\nFor ${team}."),
        (
            ".kiki/agents/x.md",
            "---\r\ndescription: d\r\nsystem_prompt_mode: append\r\n---\r\nIn ${cwd},\r\n${unknown}.\r\n",
        ),
    ]);
    let (workspace, analysis) = tree.check();
    let text = analysis.render(&workspace, &tree.root.join(".kiki/agents/x.md"), &RenderOptions::default());
    assert_eq!(text.unwrap().unwrap(), "For 平台组.\n\n⟦built-in prompt⟧\n\nIn ⟦cwd⟧,\n${unknown}.");
}
