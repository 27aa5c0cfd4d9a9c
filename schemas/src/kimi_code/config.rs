//! The keys of `config.toml` and of a project's `local.toml`.

use crate::family::FOLDERS;
use crate::shape::{Meaning, Shape, Table, Text, Unknown, key, unchecked};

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
        key("name", Text::NON_EMPTY.meaning(Meaning::Skill).shape(), "The skill's name. Give this or `path`."),
        key("path", Shape::NON_EMPTY, "The skill's file. Give this or `name`."),
    ]],
);

const SKILL_SETTINGS: Table = Table::new(
    Unknown::Tolerated,
    &[&[key("config", Shape::list(&Shape::Table(&SKILL_SWITCH)), "Switches for single skills. The last match wins.")]],
);

const IDENTITY: Table = Table::new(
    Unknown::Tolerated,
    &[&[
        key("name", Shape::STRING, "The value of `${product_name}`.").common(),
        key("slug", Shape::STRING, "The name in request headers."),
    ]],
);

const EVENTS: &[&str] = &[
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PermissionRequest",
    "PermissionResult",
    "UserPromptSubmit",
    "UserPromptQueued",
    "TurnStarted",
    "Stop",
    "StopFailure",
    "Interrupt",
    "SessionStart",
    "SessionEnd",
    "SessionHeartbeat",
    "SubagentStart",
    "SubagentStop",
    "TaskStarted",
    "PreCompact",
    "PostCompact",
    "Notification",
];

const HOOK: Table = Table::closed(&[&[
    key("event", Shape::Words(EVENTS), "When the command runs.").required(),
    key("command", Shape::NON_EMPTY, "The shell command.").required(),
    key("matcher", Shape::STRING, "A JavaScript regular expression for the event's subject. Empty matches all.")
        .common(),
    key("timeout", Shape::integer(1.0, 600.0), "How many seconds the command may take."),
]]);

pub(super) const HOOKS: Shape = Shape::list(&Shape::Table(&HOOK));

pub const CONFIG_KEYS: Table = Table::new(
    Unknown::Tolerated,
    &[
        &[
            key("extra_agent_dirs", FOLDERS, "More folders of agents. A relative one starts at the project root.")
                .refusal(DROPS_KEY),
            key("extra_skill_dirs", FOLDERS, "More folders of skills. A relative one starts at the project root.")
                .refusal(DROPS_KEY),
            key("tools", Shape::Table(&TOOL_FILTER), "A filter on every agent's tools.").refusal(DROPS_KEY),
            key("skills", Shape::Table(&SKILL_SETTINGS), "Settings for skills.").refusal(DROPS_KEY),
            key("identity", Shape::Table(&IDENTITY), "What the agent calls itself.").refusal(DROPS_KEY),
            key("hooks", HOOKS, "Commands that run on events.").refusal("Kimi Code drops every hook"),
            key(
                "cloud_instructions",
                Shape::Bool,
                "`false` keeps the server from replacing the built-in instructions.",
            )
            .refusal(DROPS_KEY),
            key("builtin_product_skills", Shape::Bool, "`false` hides the built-in skills about Kimi Code itself.")
                .refusal(DROPS_KEY),
            key("merge_all_available_skills", Shape::Bool, "Has no practical effect.").refusal(DROPS_KEY),
        ],
        &[
            unchecked("auto_review"),
            unchecked("background"),
            unchecked("cron"),
            unchecked("database"),
            unchecked("default_model"),
            unchecked("default_permission_mode"),
            unchecked("default_plan_mode"),
            unchecked("default_provider"),
            unchecked("environments"),
            unchecked("experimental"),
            unchecked("hosts"),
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

const WORKSPACE: Table = Table::new(
    Unknown::Tolerated,
    &[&[key(
        "additional_dir",
        Shape::list(&Text::NON_BLANK.meaning(Meaning::Path).shape()),
        "More folders for the agent to work in. A relative one starts at the project root.",
    )
    .required()]],
);

const PERMISSION_RULE: Table = Table::new(
    Unknown::Tolerated,
    &[&[
        key("decision", Shape::Words(&["allow", "deny", "ask"]), "What happens to a call that matches.").required(),
        key("pattern", Shape::NON_EMPTY, "A tool's name, with a pattern for its argument in parentheses.").common(),
        key("reason", Shape::STRING, "Why the rule is there."),
        unchecked("scope"),
        unchecked("tool"),
        unchecked("match"),
    ]],
);

const PERMISSION: Table = Table::new(
    Unknown::Tolerated,
    &[&[key("rules", Shape::list(&Shape::Table(&PERMISSION_RULE)), "Rules for tool calls in this project.")]],
);

pub const LOCAL_KEYS: Table = Table::new(
    Unknown::Tolerated,
    &[&[
        key("workspace", Shape::Table(&WORKSPACE), "Folders beside the project.").common(),
        key("permission", Shape::Table(&PERMISSION), "Permissions, which are read once the project is trusted.")
            .refusal("Kimi Code does not start once the project is trusted"),
    ]],
);
