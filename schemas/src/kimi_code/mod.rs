//! What Kimi Code accepts.

use crate::family::{
    self, COMMON_TOOLS, COMMON_VARIABLES, FOLDERS, Skills, TOOL_LIST, Tools, Variables, WHEN_TO_USE, is_joined_words,
};
use crate::shape::{Foreign, Key, Meaning, Pattern, Shape, Table, Text, Unknown, foreign, key, unchecked};
use crate::{Body, FileKind, Host, Syntax, YamlDialect};

pub const FILE_KINDS: &[&FileKind] = &[&CONFIG, &AGENT, &SYSTEM, &SKILL, &FLAT_SKILL];

pub const BUILT_IN_AGENTS: &[&str] = &["agent", "coder", "explore", "plan"];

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
    ..markdown("kimi-code-config", &CONFIG_KEYS, "Kimi Code ignores the whole configuration")
};

const SKIPS_SKILL: &str = "Kimi Code skips this skill";

const fn skill(groups: &'static [&'static [Key]]) -> Table {
    const PROMISES: &[Foreign] = &[
        foreign("allowed-tools", "A skill cannot grant or limit tools here; set `tools` on the agent."),
        foreign("model", "A skill runs on the agent's model."),
    ];
    Table::new(Unknown::Tolerated, groups).foreign(PROMISES)
}

pub static SKILLS: Skills = Skills {
    in_folder: &SKILL,
    flat: &FLAT_SKILL,
    variables: &[("KIMI_SKILL_DIR", "The skill's folder."), ("KIMI_SESSION_ID", "The session's id.")],
    listed_characters: Some(250),
    invokes_references: false,
};

pub const NAME: Pattern = Pattern {
    expected: "lower-case letters and digits, joined by single `-`",
    regex: "^[a-z0-9]+(-[a-z0-9]+)*$",
    test: |name| is_joined_words(name, &['-']),
};

const NO_PERMISSIONS: &str = "It restricts nothing here; use `tools` or `disallowedTools`.";
const NO_TUNING: &str = "An agent file cannot set this; the agent runs as the session does.";

const AGENT_KEYS: Table = Table::new(
    Unknown::Tolerated,
    &[&[
        key("name", Text::ANY.declaring(Meaning::Agent).shape(), "The agent's name. The default is the file's.")
            .nullable(),
        key("description", Shape::NON_BLANK, "What the agent is for; callers pick agents by this.").required(),
        WHEN_TO_USE,
        key("override", Shape::Bool, "Must be `true` to replace a built-in agent.").nullable(),
        key("tools", TOOL_LIST, "The only tools that the agent gets. Absent or `*` alone means all.").nullable(),
        key("disallowedTools", TOOL_LIST, "Tools that the agent does not get.").nullable(),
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
    foreign("model", NO_TUNING),
    foreign("model_alias", NO_TUNING),
    foreign("temperature", NO_TUNING),
    foreign("permission", NO_PERMISSIONS),
    foreign("permissionMode", NO_PERMISSIONS),
    foreign("permission_mode", NO_PERMISSIONS),
    foreign(
        "system_prompt_mode",
        "The body replaces the whole prompt. To keep the built-in one, write `${base_prompt}` in it.",
    ),
    foreign("system_prompt_path", "The prompt is the text below the frontmatter."),
    foreign("prompt_overrides", "Prompt fields are a feature of Kiki."),
]);

const TOOL_NAMES: Shape = Shape::list(&Text::ANY.meaning(Meaning::Tool).shape());
const DROPS_KEY: &str = "Kimi Code drops this top-level key";

const TOOL_FILTER: Table = Table::new(
    Unknown::Tolerated,
    &[&[
        key("enabled", TOOL_NAMES, "The only tools that any agent gets. Empty means all."),
        key("disabled", TOOL_NAMES, "Tools that no agent gets."),
    ]],
);

const SKILL_SWITCH: Table = Table::new(
    Unknown::Tolerated,
    &[&[
        key("enabled", Shape::Bool, "Whether the skill is on.").required(),
        key("name", Text::ANY.meaning(Meaning::Skill).shape(), "The skill's name. Give this or `path`."),
        key("path", Shape::STRING, "The skill's file. Give this or `name`."),
    ]],
);

const SKILL_SETTINGS: Table = Table::new(
    Unknown::Tolerated,
    &[&[key("config", Shape::list(&Shape::Table(&SKILL_SWITCH)), "Switches for single skills. The last match wins.")]],
);

const CONFIG_KEYS: Table = Table::new(
    Unknown::Tolerated,
    &[
        &[
            key("extra_agent_dirs", FOLDERS, "More folders of agents. A relative one starts at the project root.")
                .refusal(DROPS_KEY),
            key("extra_skill_dirs", FOLDERS, "More folders of skills. A relative one starts at the project root.")
                .refusal(DROPS_KEY),
            key("tools", Shape::Table(&TOOL_FILTER), "A filter on every agent's tools.").refusal(DROPS_KEY),
            key("skills", Shape::Table(&SKILL_SETTINGS), "Settings for skills.").refusal(DROPS_KEY),
            key("builtin_product_skills", Shape::Bool, "`false` hides the built-in skills about Kimi Code itself.")
                .refusal(DROPS_KEY),
            key("merge_all_available_skills", Shape::Bool, "Has no practical effect.").refusal(DROPS_KEY),
        ],
        &[
            unchecked("auto_review"),
            unchecked("background"),
            unchecked("cloud_instructions"),
            unchecked("cron"),
            unchecked("database"),
            unchecked("default_model"),
            unchecked("default_permission_mode"),
            unchecked("default_plan_mode"),
            unchecked("default_provider"),
            unchecked("environments"),
            unchecked("experimental"),
            unchecked("hooks"),
            unchecked("hosts"),
            unchecked("identity"),
            unchecked("image"),
            unchecked("loop_control"),
            unchecked("mcp"),
            unchecked("model_catalog"),
            unchecked("model_overrides"),
            unchecked("models"),
            unchecked("permission"),
            unchecked("provider_registries"),
            unchecked("providers"),
            unchecked("read"),
            unchecked("secondary_model"),
            unchecked("services"),
            unchecked("subagent"),
            unchecked("swarm"),
            unchecked("task"),
            unchecked("telemetry"),
            unchecked("thinking"),
            unchecked("token_counting"),
            unchecked("update_channel"),
            unchecked("watch"),
            unchecked("workspace"),
        ],
    ],
)
.or_camel_case();

pub static TOOLS: Tools = Tools {
    host: Host::KimiCode,
    groups: &[
        COMMON_TOOLS,
        &[
            ("Agent", "Starts a subagent."),
            ("AgentSwarm", "Starts many subagents at once."),
            ("CreateGoal", "Sets a goal."),
            ("GetGoal", "Reads the goal."),
            ("UpdateGoal", "Changes the goal."),
            ("SetGoalBudget", "Sets the goal's budget."),
            ("CronCreate", "Schedules a prompt."),
            ("CronList", "Lists scheduled prompts."),
            ("CronDelete", "Removes a scheduled prompt."),
            ("NotifyUser", "Notifies the user."),
            ("select_tools", "Loads further tools."),
        ],
    ],
    legacy: &[
        "TowerExec",
        "WaitFor",
        "TowerInit",
        "TowerPlan",
        "TowerSpawn",
        "TowerMerge",
        "TowerRebase",
        "TowerTeardown",
        "TowerSend",
        "TowerFinding",
        "TowerReview",
        "TowerMission",
    ],
    open_prefixes: &[],
    delegation: "Agent",
    star_beside_others: false,
};

pub static VARIABLES: Variables = Variables {
    host: Host::KimiCode,
    groups: &[
        COMMON_VARIABLES,
        &[
            ("reply_rendering", "How replies are displayed."),
            ("coding_section", "The built-in section on coding."),
            ("delivering_work_section", "The built-in section on handing over work."),
            ("agents_section", "A whole section with the AGENTS.md files."),
            ("organization_section", "A whole section with the organisation's instructions."),
            ("notify_user_guidance", "Always empty."),
            ("todo_list_guidance", "Always empty."),
        ],
    ],
    removed: &["now"],
    always_empty: &["role_additional", "notify_user_guidance", "todo_list_guidance"],
};
