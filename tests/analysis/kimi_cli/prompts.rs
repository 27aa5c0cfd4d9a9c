//! The whole prompt and the tools, with and without a sync.

use serde_json::{Value, json};

use super::{SPEC, resolved, with_template};
use crate::support::Tree;

const CONFIG: &str = "default_model = 'text'\nproviders.p = { type = 'kimi', base_url = '', api_key = '' }\n\
                      models.text = { provider = 'p', model = 't', max_context_size = 9 }\n\
                      models.eyes = { provider = 'p', model = 'e', max_context_size = 9, capabilities = ['image_in'] }\n";

const PARENT: &str = "agent:
  extend: default
  name: lead
  model: eyes
  tools: [kimi_cli.tools.agent:Agent, kimi_cli.tools.file:ReadMediaFile, kimi_cli.tools.web:SearchWeb]
  subagents:
    checker: {path: sub.yaml, description: Checks.}
";

const SUBAGENT: &str = "agent:
  extend: default
  model: eyes
  when_to_use: \"Before\\n  commits.\\n\"
  allowed_tools: [kimi_cli.tools.file:ReadMediaFile]
  system_prompt_args: {ROLE_ADDITIONAL: You check.}
";

fn team() -> Tree {
    Tree::project(&[("../.kimi/config.toml", CONFIG), ("lead.yaml", PARENT), ("sub.yaml", SUBAGENT)])
}

/// Format 1, which must stay readable.
fn add_registry(project: &Tree) {
    let tool = |name: &str, capabilities: &[&str], description: &str| json!({ "name": name, "capabilities": capabilities, "description": description, "parameters": {} });
    let registry = json!({
        "version": 1,
        "kimi_cli_version": "1.51.0",
        "template": "Help.\n${ROLE_ADDITIONAL}\n{% if KIMI_ADDITIONAL_DIRS_INFO %}\nMore.\n{% endif %}\n${KIMI_SKILLS}\n",
        "subagents": [{ "name": "plan", "description": "Plans.", "when_to_use": "First.", "role": "You plan." }],
        "skills": [{ "name": "help", "path": "/opt/help.md", "description": "Helps." }],
        "tools": [
            tool("Agent", &[], "Types:\n${BUILTIN_AGENT_TYPES_MD}\nGo."),
            tool("ReadMediaFile", &["video_in"], "Watches."),
            tool("ReadMediaFile", &["image_in"], "Looks."),
        ],
    });
    project.write("../.config/promptls/kimi-cli-registry.json", registry.to_string());
}

/// Each piece from a file, as `file:line text`.
fn traced(answer: &Value) -> Vec<String> {
    let written = answer["pieces"].as_array().unwrap().iter().filter(|piece| !piece["file"].is_null());
    let show = |piece: &Value| {
        format!("{}:{} {}", piece["file"].as_str().unwrap(), piece["line"], piece["text"].as_str().unwrap())
    };
    written.map(show).collect()
}

#[test]
fn pieces_are_traced_through_arguments_includes_and_filters() {
    let project = with_template("{# Notes. #}\r\n{% include 'part.md' %}\r\nEnd ${KIMI_AGENTS_MD}");
    project.write("part.md", "\n${TEAM | trim}-${TEAM | upper}");
    project.write("AGENTS.md", "\r\n\r\nUse tabs.\r\n");
    let expected = [
        "agent.yaml:5 core",
        "system.md:1 \n",
        "part.md:1 \n",
        "agent.yaml:5 core",
        "part.md:2 -",
        "part.md:2 CORE",
        "system.md:4 End ",
        "AGENTS.md:3 Use tabs.",
    ];
    assert_eq!(traced(&project.json("render agent.yaml")), expected);
}

#[test]
fn without_a_sync_the_users_text_stands_between_markers() {
    let answer = team().json("render lead.yaml --agent checker");
    assert!(answer["text"].as_str().unwrap().starts_with("⟦identity⟧\n\nYou check.\n\n⟦tool use⟧"), "{answer}");
    assert_eq!(traced(&answer), ["sub.yaml:6 You check."]);
}

#[test]
fn after_a_sync_no_marker_is_left() {
    let project = team();
    add_registry(&project);
    let skills = "### Built-in\n- help\n  - Path: /opt/help.md\n  - Description: Helps.";
    for (selection, role) in [("", ""), ("--agent plan", "You plan."), ("--agent checker", "You check.")] {
        let answer = project.json(&format!("render --host kimi-cli {selection}"));
        assert_eq!(answer["text"], format!("Help.\n{role}\n{skills}"));
    }
    let listing =
        "- `checker`: Checks. (Tools: ReadMediaFile, Model: eyes, Background: yes). When to use: Before commits.";
    assert_eq!(
        project.json("render lead.yaml --slot tools")["text"],
        format!("## Agent\n\nTypes:\n{listing}\nGo.\n\n{{}}")
    );
    assert_eq!(project.json("render sub.yaml --slot tools")["text"], "## ReadMediaFile\n\nLooks.\n\n{}");
}

#[test]
fn a_garbled_registry_is_named_and_passed_over() {
    let project = team();
    project.write("../.config/promptls/kimi-cli-registry.json", "{\"version\": 2}");
    project.run("render lead.yaml").exits(0).prints("⟦identity⟧").says("kimi-cli-registry.json");
}

#[test]
fn only_a_subagent_chooses_its_model_and_the_model_decides_on_tools() {
    let project = team();
    let model = project.json("explain model --agent-file lead.yaml");
    assert_eq!((&model["text"], &model["passed_over"][0]["line"]), (&json!("text"), &json!(4)));
    assert_eq!(project.json("explain model --agent-file sub.yaml --model text")["text"], "eyes");

    let tools = project.json("explain tools --agent-file lead.yaml");
    assert_eq!((&tools["text"], tools["passed_over"].as_array().unwrap().len()), (&json!("Agent"), 2));
    assert_eq!(project.json("explain tools --agent-file lead.yaml --model eyes")["text"], "Agent\nReadMediaFile");
}

#[test]
fn an_agent_or_model_that_does_not_exist_is_refused() {
    team().run("render --host kimi-cli --agent leda").exits(1).says("`lead`");
    team().run("render lead.yaml --model eye").exits(1).says("`eyes`");
}

#[test]
fn what_stops_the_host_is_a_refusal() {
    let with_tool = format!("{SPEC}  tools: [Shell]\n");
    let with_subagent = format!("{SPEC}  subagents: {{a: {{path: system.md, description: d}}}}\n");
    for (file, text, place) in [
        ("system.md", "${U}".as_bytes(), "system.md:1"),
        ("agent.yaml", with_tool.as_bytes(), "agent.yaml:6"),
        ("agent.yaml", with_subagent.as_bytes(), "system.md:1"),
        ("../.kimi/config.toml", b"theme = 'blue'", "config.toml:1"),
        ("AGENTS.md", b"\xd6\xd0", "AGENTS.md:1"),
    ] {
        let project = with_template("");
        project.write(file, text);
        let refusal = resolved(&project, "agent.yaml").unwrap_err();
        assert!(refusal.contains(place), "{refusal}");
    }
}

#[test]
fn an_answer_that_rests_on_a_lost_base_is_unknown() {
    let project = Tree::project(&[("a.yaml", "agent:\n  extend: gone.yaml\n")]);
    assert_eq!(project.json("explain tools --agent-file a.yaml")["status"], "unknown");
}

#[test]
fn inspect_says_what_becomes_of_each_file() {
    let project = Tree::project(&[
        ("base.yaml", "agent:\n  system_prompt_args: {}\n  system_prompt_path: s.md\n"),
        ("good.yaml", "agent: {extend: base.yaml, name: a, tools: []}"),
        ("bad.yaml", "agent: {extend: base.yaml, name: b, tools: [Shell]}"),
        ("s.md", "Help."),
        (".kimi/config.toml", ""),
        (".kimi/skills/tidy.md", "Tidies."),
        (".claude/skills/tidy.md", "Tidies for another tool."),
    ]);
    let answer = project.json("inspect");
    let line = |file: &Value| format!("{} {}", file["status"].as_str().unwrap(), file["file"].as_str().unwrap());
    let mut files: Vec<String> = answer["files"].as_array().unwrap().iter().map(line).collect();
    files.sort();
    let expected = [
        "dropped bad.yaml",
        "loaded .kimi/skills/tidy.md",
        "loaded base.yaml",
        "loaded good.yaml",
        "loaded s.md",
        "shadowed .claude/skills/tidy.md",
        "unread .kimi/config.toml",
    ];
    assert_eq!(files, expected);
}
