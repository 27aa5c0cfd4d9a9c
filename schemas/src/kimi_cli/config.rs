//! `config.toml`. Any invalid value in it stops Kimi CLI, and any unknown key is ignored.

use crate::shape::{Key, MAX_SAFE_INTEGER, Meaning, Shape, Table, Text, Unknown, foreign, key};
use crate::{Body, FileKind, Host, Syntax};

pub static CONFIG: FileKind = FileKind {
    id: "kimi-cli-config",
    host: Host::KimiCli,
    syntax: Syntax::Toml,
    body: Body::Verbatim,
    shape: Shape::Table(&ROOT),
    refusal: "Kimi CLI cannot start",
    strict_utf8: true,
};

/// The models that take images and video, whatever their `capabilities` say.
pub const MEDIA_MODELS: &[&str] = &["kimi-for-coding", "kimi-code"];

const fn table(groups: &'static [&'static [Key]]) -> Table {
    Table::new(Unknown::Tolerated, groups)
}

const fn at_least(min: f64) -> Shape {
    Shape::integer(min, MAX_SAFE_INTEGER)
}

const INTEGER: Shape = at_least(-MAX_SAFE_INTEGER);
const STRING_MAP: Shape = Shape::map(&Shape::STRING);
const NO_PROMPT_KEY: &str = "No key sets a prompt or an agent; write a spec, and name it with `--agent-file`.";

const ROOT: Table = table(&[&[
    key("default_model", Text::ANY.meaning(Meaning::Model).shape(), "The main agent's model, by its alias.").common(),
    key(
        "models",
        Shape::Map { key: Text::ANY.declaring(Meaning::Model), value: &Shape::Table(&MODEL) },
        "The models, by alias.",
    )
    .common(),
    key(
        "providers",
        Shape::Map { key: Text::ANY.declaring(Meaning::Provider), value: &Shape::Table(&PROVIDER) },
        "The services that run the models, by name.",
    )
    .common(),
    key("extra_skill_dirs", Shape::STRINGS, "More folders of skills, from the project's root or `~`."),
    key("merge_all_available_skills", Shape::Bool, "If false, only the first brand's skill folder is read."),
    key("hooks", Shape::list(&Shape::Table(&HOOK)), "Commands that run on events, each under `[[hooks]]`."),
    key("default_thinking", Shape::Bool, "Whether a session starts with thinking on."),
    key("default_yolo", Shape::Bool, "Whether a session starts by approving every action."),
    key("default_plan_mode", Shape::Bool, "Whether a session starts in plan mode."),
    key("skip_afk_prompt_injection", Shape::Bool, "Leaves out the reminder that the user is away."),
    key("show_thinking_stream", Shape::Bool, "Shows the model's reasoning as it arrives."),
    key("telemetry", Shape::Bool, "Whether usage data is sent."),
    key("default_editor", Shape::STRING, "The command that opens an editor."),
    key("theme", Shape::Words(&["dark", "light"]), "The terminal's colours."),
    key("loop_control", Shape::Table(&LOOP_CONTROL), "Limits on a turn, and when to compact."),
    key("services", Shape::Table(&SERVICES), "The services behind the web tools."),
    key("background", Shape::Table(&BACKGROUND), "Limits on background tasks."),
    key("notifications", Shape::Table(&NOTIFICATIONS), "How notifications are delivered."),
    key("mcp", Shape::Table(&MCP), "Limits on MCP calls. The servers are in `mcp.json`."),
]])
.foreign(&[
    foreign("system_prompt", NO_PROMPT_KEY),
    foreign("system_prompt_path", NO_PROMPT_KEY),
    foreign("agent_file", NO_PROMPT_KEY),
    foreign("default_agent", NO_PROMPT_KEY),
]);

const MODEL: Table = table(&[&[
    key("provider", Text::ANY.meaning(Meaning::Provider).shape(), "A name under `providers`.").required(),
    key("model", Shape::STRING, "The model's name at its provider.").required(),
    key("max_context_size", INTEGER, "The size of its context, in tokens.").required(),
    key(
        "capabilities",
        Shape::list(&Shape::Words(&["image_in", "video_in", "thinking", "always_thinking"])),
        "What it can do. With images or video, the agent gets `ReadMediaFile`.",
    ),
    key("display_name", Shape::STRING, "The name to show."),
]]);

const PROVIDER_TYPES: &[&str] = &[
    "kimi",
    "openai_legacy",
    "openai_responses",
    "anthropic",
    "google_genai",
    "gemini",
    "vertexai",
    "_echo",
    "_scripted_echo",
    "_chaos",
];

const ENDPOINT: &[Key] = &[
    key("base_url", Shape::STRING, "The service's address.").required(),
    key("api_key", Shape::STRING, "The key to it, which may be empty.").required(),
    key("custom_headers", STRING_MAP, "Headers to add to each request."),
    key("oauth", Shape::Table(&OAUTH), "Where a signed-in user's token is kept."),
];

const PROVIDER: Table = table(&[
    &[key("type", Shape::Words(PROVIDER_TYPES), "The protocol that it speaks.").required()],
    ENDPOINT,
    &[
        key("env", STRING_MAP, "Environment variables to set for it."),
        key("reasoning_key", Shape::STRING, "The field of a message that holds reasoning."),
    ],
]);

const OAUTH: Table = table(&[&[
    key("key", Shape::STRING, "The name that the token is kept under.").required(),
    key("storage", Shape::Words(&["keyring", "file"]), "What keeps the token."),
]]);

const EVENTS: &[&str] = &[
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "UserPromptSubmit",
    "Stop",
    "StopFailure",
    "SessionStart",
    "SessionEnd",
    "SubagentStart",
    "SubagentStop",
    "PreCompact",
    "PostCompact",
    "Notification",
];

const HOOK: Table = table(&[&[
    key("event", Shape::Words(EVENTS), "When the command runs.").required(),
    key("command", Shape::STRING, "The shell command.").required(),
    key("matcher", Shape::STRING, "A Python pattern that narrows the event."),
    key("timeout", Shape::integer(1.0, 600.0), "How many seconds the command may take."),
]]);

const LOOP_CONTROL: Table = table(&[&[
    key("max_steps_per_turn", at_least(1.0), "The most steps in one turn."),
    key("max_steps_per_run", at_least(1.0), "An older name for `max_steps_per_turn`."),
    key("max_retries_per_step", at_least(1.0), "The most tries of one step."),
    key("max_ralph_iterations", at_least(-1.0), "How often a task is repeated; -1 means without end."),
    key("reserved_context_size", at_least(1000.0), "The tokens that are kept free for the answer."),
    key(
        "compaction_trigger_ratio",
        Shape::Number { min: 0.5, max: 0.99, whole: false },
        "How full the context gets before it is compacted.",
    ),
]]);

const SERVICE: Shape = Shape::Table(&table(&[ENDPOINT]));

const SERVICES: Table = table(&[&[
    key("moonshot_search", SERVICE, "The search service. Without it, no agent gets `SearchWeb`."),
    key("moonshot_fetch", SERVICE, "The service that fetches pages for `FetchURL`."),
]]);

const fn limit(name: &'static str, min: f64) -> Key {
    key(name, at_least(min), "A limit that has no bearing on the prompt.")
}

const BACKGROUND: Table = table(&[&[
    limit("max_running_tasks", 1.0),
    limit("read_max_bytes", 1024.0),
    limit("notification_tail_lines", 1.0),
    limit("notification_tail_chars", 256.0),
    limit("wait_poll_interval_ms", 50.0),
    limit("worker_heartbeat_interval_ms", 100.0),
    limit("worker_stale_after_ms", 1000.0),
    limit("kill_grace_period_ms", 100.0),
    limit("agent_task_timeout_s", 60.0),
    limit("print_wait_ceiling_s", 1.0),
    key("keep_alive_on_exit", Shape::Bool, "Whether tasks outlive the session."),
]]);

const NOTIFICATIONS: Table = table(&[&[limit("claim_stale_after_ms", 1000.0)]]);
const MCP_CLIENT: Table = table(&[&[limit("tool_call_timeout_ms", -MAX_SAFE_INTEGER)]]);
const MCP: Table = table(&[&[key("client", Shape::Table(&MCP_CLIENT), "Limits on calls to MCP servers.")]]);
