//! `explain` and `render` beyond what the conformance suites ask.

mod actions;
mod agents;

use promptls_lint::Position;
use promptls_lint::explain::{Context, RenderOptions};

use crate::support::Tree;

const HEADER: &str = "schema_version = 1\nid = \"r\"\nname = \"R\"\nversion = \"1.0.0\"\n";

/// What each layer adds to a home with one model, `m`, and one profile, `x`.
struct Layers<'a> {
    model: &'a str,
    model_recipe: &'a str,
    profile: &'a str,
    profile_recipe: &'a str,
}

const NO_LAYERS: Layers = Layers { model: "", model_recipe: "", profile: "", profile_recipe: "" };

impl Layers<'_> {
    fn home(&self) -> Tree {
        let Layers { model, model_recipe, profile, profile_recipe } = self;
        let config = "default_model = \"m\"\n[providers.p.defaults]\ntop_p = 0.5\n\
                      [models.m]\nprovider = \"p\"\nmodel = \"m\"\nrecipe = \"./a\"\n";
        Tree::new(&[
            (".kiki/config.toml", &format!("{config}{model}")),
            (".kiki/a/recipe.toml", &format!("{HEADER}{model_recipe}")),
            (".kiki/b/recipe.toml", &format!("{HEADER}{profile_recipe}")),
            (".kiki/agents/x.md", &format!("---\ndescription: d\nrecipe: ../b\n{profile}\n---\nBody.\n")),
        ])
    }

    fn value(&self, name: &str, position: Position) -> String {
        let context = Context { agent: Some("x".to_owned()), position: Some(position), ..Context::default() };
        self.home().explain(name, context, false).remove(0).value.expect("some layer sets it")
    }
}

#[test]
fn model_settings_follow_kikis_order() {
    let layers = NO_LAYERS;
    assert_eq!(layers.value("top_p", Position::Main), "0.5");

    let layers = Layers {
        model: "parameters.temperature = 0.7",
        model_recipe: "model.parameters.temperature = 0.2",
        ..NO_LAYERS
    };
    assert_eq!(layers.value("temperature", Position::Main), "0.2");

    let layers = Layers {
        model: "parameters.temperature = 0.7",
        model_recipe: "model.request_params.temperature = 0.2",
        ..NO_LAYERS
    };
    assert_eq!(layers.value("temperature", Position::Main), "0.7");

    let layers = Layers {
        model: "overrides.request_params.temperature = 0.9",
        model_recipe: "model.parameters.temperature = 0.2",
        ..NO_LAYERS
    };
    assert_eq!(layers.value("temperature", Position::Main), "0.9");

    let layers =
        Layers { model: "parameters.temperature = 0.7", profile: "request_params: { temperature: 0.1 }", ..NO_LAYERS };
    assert_eq!(layers.value("temperature", Position::Main), "0.1");

    let layers = Layers { model_recipe: "model.parameters.temperature = { kind = \"api_default\" }", ..NO_LAYERS };
    assert_eq!(layers.value("temperature", Position::Main), "api_default");

    let layers = Layers {
        model: "service_tier = \"flex\"",
        profile: "service_tier: auto\nmodel_profiles: [{ alias: m, service_tier: priority }]",
        ..NO_LAYERS
    };
    assert_eq!(layers.value("service_tier", Position::Main), "priority");
}

#[test]
fn token_limits_follow_kikis_order() {
    let layers =
        Layers { model: "max_completion_tokens = 1000", model_recipe: "model.maxCompletionTokens = 4000", ..NO_LAYERS };
    assert_eq!(layers.value("max_completion_tokens", Position::Main), "4000");

    let layers = Layers { model: "max_completion_tokens = 1000", profile: "max_completion_tokens: 4000", ..NO_LAYERS };
    assert_eq!(layers.value("max_completion_tokens", Position::Main), "1000");

    let layers = Layers {
        model: "max_completion_tokens = 9000\nmax_output_size = 2000",
        profile: "max_completion_tokens: 4000",
        ..NO_LAYERS
    };
    assert_eq!(layers.value("max_completion_tokens", Position::Main), "2000");

    let layers = Layers { model: "context_budget = 9000\nusage.main.context_budget = 5000", ..NO_LAYERS };
    assert_eq!(layers.value("context_budget", Position::Main), "5000");
    assert_eq!(layers.value("context_budget", Position::Sub), "9000");

    let layers = Layers { model: "context_budget = 9000\nusage.main.context_budget = 12000", ..NO_LAYERS };
    assert_eq!(layers.value("context_budget", Position::Main), "9000");

    let layers = Layers { model: "auto_compact = 9000\nusage.main.auto_compact = 12000", ..NO_LAYERS };
    assert_eq!(layers.value("auto_compact", Position::Main), "12000");
}

#[test]
fn a_slot_comes_from_the_highest_recipe_that_has_it() {
    let steering = |model_recipe, profile_recipe| {
        let model = "cognition.steering = { text = 'model' }";
        Layers { model, model_recipe, profile_recipe, ..NO_LAYERS }.value("steering", Position::Main)
    };
    assert_eq!(steering("", ""), "model");
    assert_eq!(steering("prompts.steering = { text = 'a' }", "prompts.steering = 'off'"), "a");
    assert_eq!(steering("prompts.steering = { text = 'a' }", "prompts.steering = { text = '' }"), "");
}

#[test]
fn all_contexts_names_who_gets_each_winner() {
    let lease = "allowed_subagents:\n  - name: explore\n    \
                 model_profiles: [{ alias: m, prompt_overrides: { fields: { system.shared: lease } } }]";
    let layers = Layers {
        model: "[prompt.overrides.fields]\n\"system.shared\" = \"global\"",
        model_recipe: "prompts.fields.\"system.shared\" = \"recipe\"",
        profile: lease,
        ..NO_LAYERS
    };
    let tree = layers.home();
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
    let context = Context { agent_file: Some(tree.path(".kiki/agents/x.md")), ..Context::default() };
    let text =
        analysis.agent(&workspace, &RenderOptions { context, ..RenderOptions::default() }).unwrap().prompt.text();
    assert!(text.starts_with("⟦delegation.sub.notice⟧\n\nFor 平台组.\n\n⟦system.identity⟧\n\n"), "{text}");
    assert!(text.ends_with("⟧\n\nIn ⟦cwd⟧,\n${unknown}."), "{text}");
}
