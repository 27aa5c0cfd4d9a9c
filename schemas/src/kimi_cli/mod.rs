//! What Kimi CLI accepts.

pub mod agents;
pub mod config;
pub mod template;
pub mod tools;

use crate::shape::{Foreign, Key, Meaning, Shape, Table, Text, Unknown, foreign, key};
use crate::{Body, FileKind, Host, Syntax, YamlDialect};

pub const FILE_KINDS: &[&FileKind] = &[&SPEC, &SKILL, &config::CONFIG];

pub static SPEC: FileKind = FileKind {
    id: "kimi-cli-spec",
    host: Host::KimiCli,
    syntax: Syntax::Yaml(YamlDialect::PyYaml),
    body: Body::Verbatim,
    shape: Shape::Table(&ROOT),
    refusal: "Kimi CLI cannot start this agent",
    strict_utf8: true,
};

pub static TEMPLATE: FileKind =
    FileKind { id: "kimi-cli-template", syntax: Syntax::Text, body: Body::Jinja, shape: Shape::Any, ..SPEC };

pub static SKILL: FileKind = FileKind {
    id: "kimi-cli-skill",
    syntax: Syntax::Frontmatter(YamlDialect::PyYaml),
    shape: Shape::Table(&SKILL_KEYS),
    refusal: "Kimi CLI skips this skill",
    ..SPEC
};

/// An `AGENTS.md`.
pub static INSTRUCTIONS: FileKind = FileKind {
    id: "kimi-cli-instructions",
    syntax: Syntax::Text,
    shape: Shape::Any,
    refusal: "Kimi CLI cannot start",
    ..SPEC
};

/// A Markdown file under `.kimi` that is written for a feature which Kimi CLI lacks.
pub static STRAY: FileKind = FileKind { id: "kimi-cli-stray", ..INSTRUCTIONS };

/// The keys that a spec must have once its bases are merged in.
pub const REQUIRED: &[&str] = &["name", "system_prompt_path", "tools"];

pub const BUILT_IN_SKILLS: &[&str] = &["kimi-cli-help", "skill-creator"];

/// The folders whose `skills` are read in a project and in `~`, highest first.
pub const BRAND_FOLDERS: &[&str] = &[".kimi", ".claude", ".codex"];

/// What all `AGENTS.md` files may take together, with the lines that frame them.
pub const INSTRUCTIONS_BYTES: usize = 32 * 1024;

const PATH: Shape = Text::NON_EMPTY.meaning(Meaning::Path).shape();
const TOOLS: Shape = Shape::list(&Text::ANY.meaning(Meaning::Tool).shape());
const VERSION: Shape = Shape::OneOf(&[Shape::integer(1.0, 1.0), Shape::Words(&["1"])]);

const ROOT_KEYS: &[Key] = &[
    key("version", VERSION, "The spec format. Only `1` exists."),
    key("agent", Shape::Table(&AGENT), "The agent's settings.").required(),
];

/// `path` ends in the key.
const fn under_agent(path: &'static [&'static str; 2]) -> Foreign {
    foreign(path[1], "Indent it under `agent`.").moved_to(path)
}

const ROOT: Table = Table::new(Unknown::Tolerated, &[ROOT_KEYS]).foreign(&[
    under_agent(&["agent", "extend"]),
    under_agent(&["agent", "name"]),
    under_agent(&["agent", "system_prompt_path"]),
    under_agent(&["agent", "system_prompt_args"]),
    under_agent(&["agent", "model"]),
    under_agent(&["agent", "when_to_use"]),
    under_agent(&["agent", "tools"]),
    under_agent(&["agent", "allowed_tools"]),
    under_agent(&["agent", "exclude_tools"]),
    under_agent(&["agent", "subagents"]),
]);

const AGENT_KEYS: &[Key] = &[
    key("extend", PATH, "The spec to start from: `default` for the built-in agent, or a path from this file's folder.")
        .nullable()
        .common(),
    key("name", Shape::STRING, "Names the agent.").setting().common(),
    key("system_prompt_path", PATH, "Names the Jinja template of the system prompt, from this file's folder.")
        .setting()
        .common(),
    key(
        "system_prompt_args",
        Shape::Map { key: Text::ANY.declaring(Meaning::Variable), value: &Shape::STRING },
        "Gives the template its variables. They are merged by name with those of the base.",
    )
    .setting()
    .common(),
    key("model", Text::ANY.meaning(Meaning::Model).shape(), "Picks the model, by its alias, when run as a subagent.")
        .nullable()
        .setting(),
    key("when_to_use", Shape::STRING, "Tells the parent agent when to launch this one.").nullable().setting(),
    key("tools", TOOLS, "Lists the tools to load, each as `module:Class`.").nullable().setting(),
    key("allowed_tools", TOOLS, "Lists the tools to load in place of `tools`.").nullable().setting(),
    key("exclude_tools", TOOLS, "Takes tools out of the list, each spelt exactly as it is there.").nullable().setting(),
    key(
        "subagents",
        Shape::Map { key: Text::ANY.declaring(Meaning::Agent), value: &Shape::Table(&SUBAGENT) },
        "Lists the agents that the `Agent` tool can launch, in place of those of the base.",
    )
    .nullable()
    .setting(),
];

const INLINE_PROMPT: &str =
    "Put the text in a file named by `system_prompt_path`, or in the argument `ROLE_ADDITIONAL` of `extend: default`.";
const NO_SUCH_SETTING: &str = "A spec has no such setting; remove it.";

pub const AGENT: Table = Table::new(Unknown::Tolerated, &[AGENT_KEYS]).foreign(&[
    foreign("system_prompt", INLINE_PROMPT),
    foreign("prompt", INLINE_PROMPT),
    foreign("instructions", INLINE_PROMPT),
    foreign("disallowedTools", "Write `exclude_tools`.").rename("exclude_tools"),
    foreign("disallowed_tools", "Write `exclude_tools`.").rename("exclude_tools"),
    foreign("ROLE_ADDITIONAL", "Indent it under `system_prompt_args`.").moved_to(&[
        "agent",
        "system_prompt_args",
        "ROLE_ADDITIONAL",
    ]),
    foreign("skills", "Every agent gets the skills that are found in the skill folders."),
    foreign("mcp_servers", "MCP servers are set in `mcp.json`."),
    foreign("mcpServers", "MCP servers are set in `mcp.json`."),
    foreign("hooks", "Hooks are set in `config.toml`."),
    foreign("max_steps", "Set `max_steps_per_turn` under `[loop_control]` in `config.toml`."),
    foreign("max_turns", "Set `max_steps_per_turn` under `[loop_control]` in `config.toml`."),
    foreign("thinking", "Set `default_thinking` in `config.toml`, or start Kimi CLI with `--thinking`."),
    foreign("max_tokens", NO_SUCH_SETTING).removable(),
    foreign("top_p", NO_SUCH_SETTING).removable(),
    foreign("permissions", NO_SUCH_SETTING).removable(),
    foreign("temperature", NO_SUCH_SETTING).removable(),
    foreign("permission", NO_SUCH_SETTING).removable(),
]);

const SUBAGENT_KEYS: &[Key] = &[
    key("path", PATH, "The subagent's spec, from this file's folder.").required(),
    key("description", Shape::STRING, "What the subagent does, as its parent is told.").required(),
];

const fn in_own_spec(name: &'static str) -> Foreign {
    foreign(name, "Move it to the subagent's own spec.")
}

const SUBAGENT: Table = Table::new(Unknown::Tolerated, &[SUBAGENT_KEYS]).foreign(&[
    in_own_spec("model"),
    in_own_spec("when_to_use"),
    in_own_spec("tools"),
    in_own_spec("allowed_tools"),
    in_own_spec("exclude_tools"),
    in_own_spec("system_prompt_path"),
    in_own_spec("system_prompt_args"),
]);

const SKILL_KEYS: Table = Table::new(
    Unknown::Tolerated,
    &[&[
        key("name", Text::ANY.declaring(Meaning::Skill).shape(), "The skill's name. The default is its folder's.")
            .nullable()
            .common(),
        key("description", Shape::STRING, "When to use the skill. The default is the first line of the body.")
            .nullable()
            .common(),
        key("type", Shape::Words(&["standard", "flow"]), "`flow` runs the skill's Mermaid or D2 diagram.").nullable(),
    ]],
);

/// Skill keys of other hosts that promise behaviour. Generators write the first into every tool's copy.
pub const FOREIGN_SKILL_KEYS: &[&str] =
    &["allowed-tools", "model", "disable-model-invocation", "disableModelInvocation"];
