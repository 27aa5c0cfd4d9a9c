//! Random Kiki homes in which every layer competes for a few names, and every context that such a home has.

use promptls_lint::Position;
use promptls_lint::explain::Context;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use crate::support::Tree;

pub const FIELDS: [&str; 5] =
    ["system.language", "system.shared", "delegation.sub.notice", "tool.bash.guidance", "system.reply_style"];
pub const SETTINGS: [&str; 4] = ["temperature", "max_completion_tokens", "thinking_effort", "steering"];
pub const AGENTS: [&str; 4] = ["agent", "general", "helper", "lead"];
pub const MODELS: [&str; 3] = ["a", "b", "c"];

const RECIPE_HEADER: &str = "schema_version = 1\nid = \"r\"\nname = \"R\"\nversion = \"1.0.0\"\n";

#[derive(Debug)]
pub struct Home {
    files: Vec<(String, String)>,
}

impl Home {
    pub fn tree(&self) -> Tree {
        Tree::new(&self.files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect::<Vec<_>>())
    }
}

/// Each agent on each model and on none, in each position, and as a subagent of `lead`.
pub fn contexts() -> Vec<Context> {
    let mut contexts = Vec::new();
    for agent in AGENTS {
        // `plain` stands for no model, since it sets nothing.
        for model in MODELS.into_iter().chain(["plain"]) {
            let context = Context { agent: Some(agent.into()), model: Some(model.into()), ..Context::default() };
            contexts.extend(Position::ALL.map(|position| Context { position: Some(position), ..context.clone() }));
            contexts.push(Context { position: Some(Position::Sub), caller: Some("lead".into()), ..context });
        }
    }
    contexts
}

pub fn home() -> impl Strategy<Value = Home> {
    let config = (block(true), model("a"), model("b"), model("c"), sometimes("model_overrides.temperature = 0.5\n"));
    let recipe =
        (fields(), sometimes("steering = { text = \"x\" }, "), sometimes("model.request_params.temperature = 0.3\n"));
    let profiles = (profile(), profile(), profile(), profile(), lease(), weighted(0.5, block(true)));
    (config, recipe, profiles, fields(), fields()).prop_map(|(config, recipe, profiles, first_file, second_file)| {
        let (global, a, b, c, sampling) = config;
        let (agent, general, helper, lead, lease, heir) = profiles;
        let (recipe_fields, steering, recipe_model) = recipe;
        let markdown =
            |keys: String, body: &str| format!("---\ndescription: d\n{}---\n{body}", keys.replace(" = ", ": "));
        // The built-in profiles would let every global value through, so they are replaced or switched off.
        let config = format!(
            "disabled_named_profiles = [\"explore\"]\nextra_agent_dirs = [\"~/.kiki/extra\"]\n{sampling}\
             prompt.overrides = {global}\n{a}{b}{c}[models.plain]\nmodel = \"plain\"\n"
        );
        let heir = match heir {
            Some(block) => {
                ("extra/helper.md", markdown(format!("system_prompt_mode: inherit\nprompt_overrides: {block}\n"), ""))
            }
            None => ("extra/notes.txt", String::new()),
        };
        let files = [
            ("config.toml", config),
            ("r/recipe.toml", format!("{RECIPE_HEADER}{recipe_model}prompts = {{ {steering}{recipe_fields} }}\n")),
            ("first.toml", format!("schema_version = 1\n{first_file}\n")),
            ("second.toml", format!("schema_version = 1\n{second_file}\n")),
            ("agents/agent.md", markdown(agent, "Body.\n")),
            ("agents/general.md", markdown(general, "Body.\n")),
            ("agents/helper.md", markdown(helper, "Body.\n")),
            ("agents/lead.md", markdown(lead + &lease, "Body.\n")),
            heir,
        ];
        Home { files: files.into_iter().map(|(path, text)| (format!(".kiki/{path}"), text)).collect() }
    })
}

fn sometimes(text: &'static str) -> impl Strategy<Value = &'static str> {
    select(vec!["", "", text])
}

/// In a form that is both inline TOML and, with `:` for `=`, YAML.
fn fields() -> impl Strategy<Value = String> {
    let pair = |id: &str| match id {
        "system.reply_style" => format!("\"{id}\" = \"${{reply_style_guide}}\""),
        _ => format!("\"{id}\" = \"x\""),
    };
    let intent = select(
        &[
            "",
            "",
            "",
            ", \"system.intent_tool_use\" = \"x\"",
            ", \"system.intent_tool_use\" = \"${reply_style_guide}\"",
        ][..],
    );
    (subsequence(&FIELDS[..], 1..=3), intent).prop_map(move |(ids, intent)| {
        format!("fields = {{ {}{intent} }}", ids.into_iter().map(pair).collect::<Vec<_>>().join(", "))
    })
}

fn block(may_branch: bool) -> impl Strategy<Value = String> {
    let files = select(&["", "", "files = [\"first.toml\"], ", "files = [\"first.toml\", \"second.toml\"], "][..]);
    let main = prop_oneof![
        3 => Just(String::new()),
        1 => Just(", main = \"off\"".to_owned()),
        1 => fields().prop_map(|own| format!(", main = {{ {own} }}")),
    ];
    (files, fields(), main)
        .prop_map(move |(files, common, main)| format!("{{ {files}{common}{} }}", if may_branch { &main } else { "" }))
}

fn cap() -> impl Strategy<Value = String> {
    weighted(0.4, 1..4_u32)
        .prop_map(|cap| cap.map(|cap| format!("max_completion_tokens = {cap}000\n")).unwrap_or_default())
}

fn model(alias: &'static str) -> impl Strategy<Value = String> {
    let cognition = select(
        &[
            "",
            "",
            "cognition.steering = { text = \"x\" }\n",
            "cognition = { overlay = { text = \"x\" }, overlay_mode = \"replace\" }\n",
        ][..],
    );
    let temperature = select(&["", "parameters.temperature = 0.1\n", "request_params.temperature = 0.2\n"][..]);
    (weighted(0.5, block(true)), sometimes("recipe = \"./r\"\n"), cognition, temperature, cap()).prop_map(
        move |(block, recipe, cognition, temperature, cap)| {
            let block = block.map(|block| format!("prompt_overrides = {block}\n")).unwrap_or_default();
            format!("[models.{alias}]\nmodel = \"{alias}-1\"\n{block}{recipe}{cognition}{temperature}{cap}")
        },
    )
}

fn entry(may_branch: bool) -> impl Strategy<Value = String> {
    (select(&MODELS[..]), block(may_branch), sometimes(", thinking_effort: low")).prop_map(|(alias, block, effort)| {
        format!("model_profiles: [{{ alias: {alias}, prompt_overrides: {block}{effort} }}]")
    })
}

fn profile() -> impl Strategy<Value = String> {
    let native = (
        sometimes("recipe: ../r\n"),
        sometimes("request_params: { temperature: 0.9 }\n"),
        cap(),
        sometimes("tools: [Read]\n"),
    );
    let engine = prop_oneof![
        4 => native.prop_map(|(recipe, temperature, cap, tools)| format!("{recipe}{temperature}{cap}{tools}")),
        1 => sometimes("executor_prompt: { include: [system.shared] }\n").prop_map(|prompt| format!("executor: claude-acp\n{prompt}")),
    ];
    let keys = (sometimes("delegation_notice: off\n"), sometimes("model_alias: a\nthinking_effort: high\n"));
    (select(&["append", "replace"][..]), weighted(0.5, block(true)), weighted(0.5, entry(true)), engine, keys).prop_map(
        |(mode, block, entry, engine, (notice, pin))| {
            let block = block.map(|block| format!("prompt_overrides: {block}\n")).unwrap_or_default();
            format!("system_prompt_mode: {mode}\n{block}{}\n{engine}{notice}{pin}", entry.unwrap_or_default())
        },
    )
}

fn lease() -> impl Strategy<Value = String> {
    let keys =
        (sometimes(", model_prompts: replace"), sometimes(", delegation_notice: auto"), sometimes(", tools: [Bash]"));
    (select(&["helper", "general"][..]), entry(false), keys).prop_map(|(child, entry, (replaces, notice, tools))| {
        format!("allowed_subagents: [{{ name: {child}, {entry}{replaces}{notice}{tools} }}]\n")
    })
}
