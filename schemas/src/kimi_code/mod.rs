//! What Kimi Code accepts.

pub mod config;
pub mod plugin;
mod vocabulary;

pub use self::vocabulary::*;
use crate::family::{self, Described, SkillFormat, TOOL_LIST, WHEN_TO_USE, is_joined_words};
use crate::shape::{Key, Meaning, Pattern, Shape, Table, Text, Unknown, foreign, key};
use crate::{Body, FileKind, Host, Syntax, YamlDialect};

pub const FILE_KINDS: &[&FileKind] = &[
    &CONFIG,
    &LOCAL,
    &AGENT,
    &SYSTEM,
    &SKILL,
    &FLAT_SKILL,
    &plugin::MANIFEST,
    &plugin::INSTALLED,
    &plugin::COMMAND,
    &plugin::PROMPT,
];

const fn markdown(id: &'static str, table: &'static Table, refusal: &'static str) -> FileKind {
    let syntax = Syntax::Frontmatter(YamlDialect::JsYaml);
    FileKind {
        id,
        host: Host::KimiCode,
        syntax,
        body: Body::Placeholders,
        shape: Shape::Table(table),
        refusal,
        strict_utf8: false,
    }
}

pub static AGENT: FileKind = markdown("kimi-code-agent", &AGENT_KEYS, "Kimi Code skips this agent");
pub static SYSTEM: FileKind = FileKind {
    syntax: Syntax::Text,
    shape: Shape::Any,
    ..markdown("kimi-code-system", &AGENT_KEYS, "Kimi Code ignores SYSTEM.md")
};
pub static SKILL: FileKind = markdown(
    "kimi-code-skill",
    &skill(&[family::FOLDER_SKILL_KEYS, &[family::SKILL_TYPE], family::SKILL_KEYS]),
    SKIPS_SKILL,
);
pub static FLAT_SKILL: FileKind = markdown(
    "kimi-code-flat-skill",
    &skill(&[family::FLAT_SKILL_KEYS, &[family::SKILL_TYPE], family::SKILL_KEYS]),
    SKIPS_SKILL,
);
pub static CONFIG: FileKind = FileKind {
    syntax: Syntax::Toml,
    body: Body::Verbatim,
    ..markdown("kimi-code-config", &config::CONFIG_KEYS, "Kimi Code ignores the whole configuration")
};
pub static LOCAL: FileKind = FileKind {
    syntax: Syntax::Toml,
    body: Body::Verbatim,
    ..markdown("kimi-code-local", &config::LOCAL_KEYS, "Kimi Code does not start in this project")
};

const SKIPS_SKILL: &str = "Kimi Code skips this skill";

const fn skill(groups: &'static [&'static [Key]]) -> Table {
    Table::new(Unknown::Tolerated, groups)
}

pub static SKILLS: SkillFormat = SkillFormat {
    in_folder: &SKILL,
    flat: &FLAT_SKILL,
    variables: &[("KIMI_SKILL_DIR", "The skill's folder."), ("KIMI_SESSION_ID", "The session's id.")],
    listed_characters: Some(250),
    invokes_references: false,
    follows_flat_links: false,
    unkept_promises: &[
        ("allowed-tools", "A skill cannot grant or limit tools here; set `tools` on the agent."),
        ("model", "A skill runs on the agent's model."),
    ],
};

pub const NAME: Pattern = Pattern {
    expected: "lower-case letters and digits, joined by single `-`",
    regex: "^[a-z0-9]+(-[a-z0-9]+)*$",
    test: |name| is_joined_words(name, &['-']),
};

const NO_PERMISSIONS: &str = "It restricts nothing here; use `tools` or `disallowedTools`.";
const NO_TUNING: &str = "An agent file cannot set this; the agent runs as the session does.";

/// Other tools' keys that promise behaviour and have none in an agent file.
pub const UNKEPT_PROMISES: &[Described] = &[
    ("model", NO_TUNING),
    ("model_alias", NO_TUNING),
    ("temperature", NO_TUNING),
    ("permission", NO_PERMISSIONS),
    ("permissionMode", NO_PERMISSIONS),
    ("permission_mode", NO_PERMISSIONS),
];

const AGENT_KEYS: Table = Table::new(
    Unknown::Tolerated,
    &[&[
        key("name", Text::ANY.declaring(Meaning::Agent).shape(), "The agent's name. The default is the file's.")
            .nullable()
            .common(),
        key("description", Shape::NON_BLANK, "What the agent is for; callers pick agents by this.").required(),
        WHEN_TO_USE,
        key("override", Shape::Bool, "Must be `true` to replace a built-in agent.").nullable(),
        key("tools", TOOL_LIST, "The only tools that the agent gets. Absent or `*` alone means all.")
            .nullable()
            .common()
            .setting(),
        key("disallowedTools", TOOL_LIST, "Tools that the agent does not get.").nullable().setting(),
        key(
            "subagents",
            Shape::CommaList(&Text::NON_BLANK.meaning(Meaning::Agent).shape()),
            "The agents that this one may start, or `*`.",
        )
        .nullable(),
    ]],
)
.foreign(&[
    foreign("allowed-tools", "The agent keeps every tool. Write `tools`.").rename("tools"),
    foreign("allowed_tools", "The agent keeps every tool. Write `tools`.").rename("tools"),
    foreign("allowedTools", "The agent keeps every tool. Write `tools`.").rename("tools"),
    foreign("exclude_tools", "Write `disallowedTools`.").rename("disallowedTools"),
    foreign("allowed_subagents", "Write `subagents`.").rename("subagents"),
    foreign(
        "system_prompt_mode",
        "The body replaces the whole prompt. To keep the built-in one, write `${base_prompt}` in it.",
    ),
    foreign("prompt", "The prompt is the text below the frontmatter."),
    foreign("system_prompt", "The prompt is the text below the frontmatter."),
    foreign("system_prompt_path", "The prompt is the text below the frontmatter."),
    foreign("prompt_overrides", "Prompt fields are a feature of Kiki."),
]);
