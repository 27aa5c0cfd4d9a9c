//! The effective agent, beyond what the conformance suite on prompts asks.

use promptls_lint::Position;
use promptls_lint::agent::Agent;
use promptls_lint::explain::{Answer, Context, RenderOptions, Status};

use crate::support::Tree;

const MODELS: &str = "default_model = \"fast\"\n[models.fast]\nmodel = \"k2\"\n";

fn profile(keys: &str, body: &str) -> String {
    format!("---\ndescription: d\n{keys}---\n{body}\n")
}

fn context(agent: &str, position: Position) -> Context {
    Context { agent: Some(agent.into()), position: Some(position), ..Context::default() }
}

fn resolve(tree: &Tree, context: Context) -> Answer<Agent> {
    let (workspace, analysis) = tree.check();
    analysis.agent(&workspace, &RenderOptions { context, ..RenderOptions::default() })
}

fn tools(tree: &Tree, context: Context) -> Vec<String> {
    resolve(tree, context).unwrap().tools.iter().map(|tool| tool.name.to_string()).collect()
}

#[test]
fn a_tool_must_pass_every_list() {
    let lead =
        "spawn_constraints: { disallowed_tools: [Grep] }\nallowed_subagents: [{ name: x, tools: [Grep, Glob] }]\n";
    let own = "tools: [Read, Bash, Write, CronList, Goal, 'mcp__git__*']\ndisallowedTools: [Write]\ndisabled-tool-groups: [fsRead]\n";
    let tree = Tree::new(&[
        (".kiki/config.toml", &format!("{MODELS}[tools]\ndisabled = [\"Bash\"]\n")),
        (".kiki/agents/x.md", &profile(own, "Body.")),
        (".kiki/agents/open.md", &profile("disabled-tool-groups: [fsRead]\n", "Body.")),
        (".kiki/agents/lead.md", &profile(lead, "Lead.")),
    ]);
    assert_eq!(tools(&tree, context("x", Position::Main)), ["Read", "Cron", "Goal", "mcp__git__*"]);
    assert_eq!(tools(&tree, context("x", Position::Sub)), ["Read", "Cron", "mcp__git__*"]);
    assert_eq!(tools(&tree, Context { caller: Some("lead".into()), ..context("x", Position::Sub) }), ["Glob"]);
    let open = tools(&tree, context("open", Position::Sub));
    let has = |tool: &str| open.iter().any(|name| name == tool);
    assert!(has("Write") && !has("Read") && !has("Cron") && !has("Bash"), "{open:?}");
}

#[test]
fn javascripts_patterns_act_in_a_wrapped_prompt() {
    let overlay = "cognition = { overlay = { text = \"<${profile_prompt}>\" }, overlay_mode = \"wrap\" }\n";
    let tree = Tree::new(&[
        (".kiki/config.toml", &format!("{MODELS}{overlay}")),
        (".kiki/agents/x.md", &profile("", "$$5 $& $` $' $1 $$$")),
    ]);
    assert_eq!(resolve(&tree, context("x", Position::Main)).unwrap().prompt.text(), "<$5 ${profile_prompt} < > $1 $$>");
}

#[test]
fn a_reply_style_stands_inside_a_section_that_is_only_a_marker() {
    let style = "[prompt.overrides.fields]\n\"system.reply_style\" = \"Short. ${reply_style_guide}\"\n";
    let tree = Tree::new(&[(".kiki/config.toml", &format!("{MODELS}{style}"))]);
    let text = resolve(&tree, Context::default()).unwrap().prompt.text();
    assert!(text.contains("⟦system.intent_tool_use⟧\n\nShort. ⟦reply_style_guide⟧\n\n⟦rest of"), "{text}");
}

#[test]
fn a_system_file_that_inherits_is_not_its_own_base() {
    let tree = Tree::new(&[
        ("base/config.toml", ""),
        ("base/agents/agent.md", &profile("system_prompt_mode: append\n", "Base body.")),
    ]);
    tree.write(".kiki/home.toml", tree.expand("schema = 1\nid = \"h-child\"\nbase = \"{ROOT}/base\"\n"));
    tree.write(
        ".kiki/SYSTEM.md",
        profile("system_prompt_mode: inherit\nprompt_overrides: { fields: { system.coding: Test. } }\n", ""),
    );
    let text = resolve(&tree, Context::default()).unwrap().prompt.text();
    assert_eq!((text.matches("Base body.").count(), text.matches("Test.").count()), (1, 1), "{text}");
}

#[test]
fn a_section_that_the_base_leaves_out_is_effective_and_not_sent() {
    let keys = "system_prompt_mode: append\nprompt_overrides: { fields: { system.coding: Test. } }\n";
    let tree =
        Tree::new(&[(".kiki/SYSTEM.md", "---\n---\nOnly this."), (".kiki/agents/x.md", &profile(keys, "Body."))]);
    let answer = tree.explain("system.coding", context("x", Position::Main), false).remove(0);
    assert!(answer.status == Status::Effective && answer.text.is_none());
    assert_eq!(tree.findings(), ["warning dead-override: system.coding"]);
}

#[test]
fn what_does_not_exist_is_refused() {
    let tree = Tree::new(&[(".kiki/config.toml", MODELS)]);
    let gone = Some("gone".to_owned());
    let contexts = [
        Context { agent: gone.clone(), ..Context::default() },
        Context { model: gone.clone(), ..Context::default() },
        Context { caller: gone.clone(), ..Context::default() },
        Context { persona: gone, ..Context::default() },
    ];
    for context in contexts {
        assert!(resolve(&tree, context).unwrap_err().contains("`gone`"));
    }
}

#[test]
fn an_agent_that_kiki_would_not_start_says_why() {
    let tree = Tree::new(&[
        (".kiki/config.toml", &format!("{MODELS}[subagent]\ndeny_models = [\"fast\"]\n")),
        (".kiki/agents/skipped.md", &profile("colour: red\n", "Body.")),
        (".kiki/agents/pinned.md", &profile("main: true\nmodel_alias: fast\n", "Body.")),
        (".kiki/agents/heir.md", &profile("model_alias: inherit\n", "Body.")),
        (".kiki/agents/plain.md", &profile("", "Body.")),
    ]);
    let refusals = |agent, position| resolve(&tree, context(agent, position)).unwrap().refusals.join(" ");
    assert!(refusals("skipped", Position::Main).contains("Kiki skips"));
    assert!(refusals("pinned", Position::Sub).contains("deny_models"));
    assert!(refusals("heir", Position::Main).contains("`model_alias: inherit`"));
    assert_eq!(refusals("plain", Position::Sub), "", "its model is only assumed");
    assert_eq!(refusals("plain", Position::Main), "");
}

#[test]
fn an_unread_parent_recipe_leaves_unknown_only_what_it_could_change() {
    let recipe = "schema_version = 1\nid = \"r\"\nname = \"R\"\nversion = \"1.0.0\"\n\
                  extends.source = \"https://recipes.example.test/recipe.toml\"\nprompts.fields.\"system.coding\" = \"Test.\"\n";
    let tree =
        Tree::new(&[(".kiki/config.toml", &format!("{MODELS}recipe = \"./r\"\n")), (".kiki/r/recipe.toml", recipe)]);
    let status = |name| tree.explain(name, Context::default(), false).remove(0).status;
    assert_eq!(["steering", "temperature", "system.language"].map(status), [Status::Unknown; 3]);
    assert_eq!(["system.coding", "model"].map(status), [Status::Effective; 2]);
    assert_eq!(resolve(&tree, Context::default()).unwrap().unknowns.len(), 1);
}

#[test]
fn a_large_audience_is_named_by_who_is_left_out() {
    let tree =
        Tree::new(&[(".kiki/config.toml", &format!("{MODELS}prompt_overrides.fields.\"system.shared\" = \"x\"\n"))]);
    for index in 0..20 {
        tree.write(format!(".kiki/agents/p{index}.md"), profile("", "Body."));
    }
    tree.write(".kiki/agents/own.md", profile("prompt_overrides: { fields: { system.shared: own } }\n", "Body."));
    let answers = tree.explain("system.shared", Context::default(), true);
    let answer = answers.iter().find(|answer| answer.value.as_deref() == Some("x")).unwrap();
    let expected = "any agent but `own`, on model `fast`, in position `main`, `sub` or `independent`";
    assert_eq!(answer.audience.as_deref(), Some(expected));
}

#[test]
fn a_bare_engine_gets_only_its_executors_defaults() {
    let defaults = "[agent_executor_overrides.claude-acp.defaults.executor_prompt]\nappend = \"Be brief.\"\n";
    let tree = Tree::new(&[(".kiki/config.toml", &format!("{MODELS}{defaults}"))]);
    let agent = resolve(&tree, context("engine:claude-acp", Position::Sub)).unwrap();
    assert_eq!((agent.name.as_str(), agent.prompt.text().as_str()), ("engine:claude-acp", "Be brief."));
}

#[test]
fn a_synced_registry_fills_the_sections_that_it_has() {
    let field = |id: &str, default: &str| {
        serde_json::json!({
            "id": id, "owner": "systemPrompt", "consumers": ["system"], "overridable": true, "allow_empty": false,
            "variables": [], "required": [], "default": default,
        })
    };
    let fields = [field("system.identity", "You are ${product_name}.\n\nBe kind."), field("system.language", "Any.")];
    let registry = serde_json::json!({ "version": 1, "kiki_version": "0.3.4", "fields": fields });
    let tree = Tree::new(&[
        (".config/promptls/kiki-registry.json", &registry.to_string()),
        (".kiki/config.toml", MODELS),
        (".kiki/personas/clerk/persona.md", "---\nname: Clerk\n---\nTidy."),
    ]);
    tree.run("render").exits(0).prints("You are Kiki.\n\nBe kind.\n\nAny.\n\n⟦system.intent_tool_use⟧");
    tree.run("render --persona clerk").exits(0).prints("⟧\n\nBe kind.\n\nAny.");
}
