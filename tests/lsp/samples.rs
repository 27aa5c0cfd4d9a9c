//! Small valid files of each host, for tests to put a cursor or a fault in.

use crate::editor::Editor;

pub const CONFIG: &str = ".kiki/config.toml";
pub const OVERRIDES: &str = ".kiki/prompt/base.toml";
pub const PROFILE: &str = ".kiki/agents/reviewer.md";
pub const RECIPE: &str = "recipes/terse/recipe.toml";
pub const SPEC: &str = "work/.kimi/agent.yaml";
pub const CHILD_SPEC: &str = "work/.kimi/helper.yaml";
pub const TEMPLATE: &str = "work/.kimi/system.md";
pub const AGENT: &str = ".kimi-code/agents/writer.md";

pub const FILES: &[(&str, &str)] = &[
    (
        CONFIG,
        r#"default_model = "fast"

[prompt.variables]
team = "平台组"

[prompt.overrides]
files = ["prompt/base.toml"]

[prompt.overrides.fields]
"system.shared" = "😀 You work for ${team}."

[models.fast]
provider = "moonshot"
model = "k2"
max_context_size = 262144

[models.fast.prompt_overrides.fields]
"system.language" = "Reply in French."

[models.slow]
provider = "moonshot"
model = "k2-thinking"
max_context_size = 262144
"#,
    ),
    (OVERRIDES, "schema_version = 1\n\n[fields]\n\"system.language\" = \"用中文回答。\"\n"),
    (
        PROFILE,
        "---
name: reviewer
description: Reviews changes
model_alias: fast
system_prompt_mode: append
tools: Read, Grep
prompt_overrides:
  fields:
    system.language: Reply in German.
---
Review for ${team} in ${cwd}.
",
    ),
    (
        RECIPE,
        r#"schema_version = 1
id = "terse"
name = "Terse"
version = "1.0.0"

[prompts]
system = [{ file = "system.md" }, { text = "Cite sources.", when = "cite" }]

[options.cite]
name = "Cite"
default = true

[[options.cite.patch]]
slot = "common.system"
section = "Style"
action = "append"
content = { text = "Give line numbers." }
"#,
    ),
    ("recipes/terse/system.md", "# Style\n\nBe brief.\n\n# Scope\n\nStay on task.\n"),
    (
        SPEC,
        "version: 1
agent:
  name: lead
  system_prompt_path: ./system.md
  system_prompt_args:
    ROLE: a planner
  tools:
    - kimi_cli.tools.shell:Shell
    - kimi_cli.tools.agent:Agent
  subagents:
    helper:
      path: ./helper.yaml
      description: Helps
",
    ),
    (
        CHILD_SPEC,
        "version: 1\nagent:\n  extend: ./agent.yaml\n  system_prompt_args:\n    ROLE: a helper\n  subagents:\n",
    ),
    (TEMPLATE, "You are ${ROLE} in ${KIMI_WORK_DIR}.\n{% if ROLE %}{% include \"rules.md\" %}{% endif %}\n"),
    ("work/.kimi/rules.md", "Be careful.\n"),
    (AGENT, "---\nname: writer\ndescription: Writes docs\ntools: [Read, Write]\n---\nWrite in ${cwd}.\n"),
];

pub fn text(name: &str) -> &'static str {
    FILES.iter().find(|(known, _)| *known == name).unwrap().1
}

/// An editor on the samples, with the first `old` in one of them changed to `new`, which holds the cursor.
pub fn changed(name: &str, old: &str, new: &str) -> Editor {
    assert!(text(name).contains(old), "{name} lacks {old:?}");
    Editor::new(&[FILES, &[(name, &text(name).replacen(old, new, 1))]].concat())
}

/// An editor on the samples, with the cursor where `marked` shows it.
pub fn at(name: &str, marked: &str) -> Editor {
    changed(name, &marked.replace('█', ""), marked)
}
