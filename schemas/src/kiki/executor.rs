//! A profile's keys for an external executor, and for a model endpoint of its own.

use super::config::IDENTIFIER;
use super::model::{MAX_COMPLETION_TOKENS, MAX_CONTEXT_SIZE, REQUEST_PARAMS, SCALARS};
use super::overrides::TEMPLATE;
use crate::shape::{Key, Pattern, Shape, Table, Text, key, unchecked};

const INSTANCE: Pattern = Pattern {
    expected: "`main`, `auto` or an id that starts with `instance-`",
    regex: "^(main|auto|instance-[a-z0-9][a-z0-9-]{0,79})$",
    test: |text| {
        let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
        let is_id = |id: &str| (1..=80).contains(&id.len()) && !id.starts_with('-') && id.bytes().all(is_plain);
        matches!(text, "main" | "auto") || text.strip_prefix("instance-").is_some_and(is_id)
    },
};

const INCLUDE: Pattern = Pattern {
    expected: "`agents_md`, `memory_snapshot`, `skill_catalog`, `workspace_info`, or a `system.` or `delegation.` id or `*`",
    regex: r"^(agents_md|memory_snapshot|skill_catalog|workspace_info|(system|delegation)\.(\*|[a-z][a-z0-9_.-]*))$",
    test: |text| {
        let is_plain = |part: char| part.is_ascii_lowercase() || part.is_ascii_digit() || "_.-".contains(part);
        let is_field = |rest: &str| {
            rest == "*" || rest.starts_with(|first: char| first.is_ascii_lowercase()) && rest.chars().all(is_plain)
        };
        matches!(text, "agents_md" | "memory_snapshot" | "skill_catalog" | "workspace_info")
            || text.strip_prefix("system.").or(text.strip_prefix("delegation.")).is_some_and(is_field)
    },
};

const EXECUTOR_PROMPT_KEYS: &[Key] = &[
    key("delivery", Shape::Words(&["append", "replace", "preamble"]), "How the text joins the executor's own prompt."),
    key("include", Shape::list(&Text::ANY.matching(&INCLUDE).shape()), "Context and overridden fields to pass on."),
    key("body", TEMPLATE, "Text used in place of the profile's body."),
    key("append", TEMPLATE, "Text added after the body."),
];

const LAUNCH: Table = Table::closed(&[&[
    key("bin_path", Shape::NON_BLANK, "The executor's program.").nullable(),
    key("home_dir", Shape::NON_BLANK, "The executor's home folder.").nullable(),
    key("args", Shape::STRINGS, "Arguments for the program.").nullable(),
    key("env", Shape::map(&Shape::STRING), "Environment variables for the program.").nullable(),
    key("options", SCALARS, "Options for the executor.").nullable(),
    key("configuration", Shape::map(&Shape::Any), "Where the executor's configuration comes from, by `kind`.")
        .nullable(),
    key("proxy", Shape::map(&Shape::Any), "The executor's proxy, by `kind`.").nullable(),
]]);

const EXECUTOR_PROMPT: Key = key(
    "executor_prompt",
    Shape::Table(&Table::closed(&[
        EXECUTOR_PROMPT_KEYS,
        &[key(
            "per_engine",
            Shape::map(&Shape::Table(&Table::closed(&[EXECUTOR_PROMPT_KEYS]))),
            "The same keys, by executor.",
        )],
    ])),
    "What an external executor is told. The native engine ignores it.",
);

/// `[agent_executor_overrides.<id>]` in config.toml.
pub const EXECUTOR_OVERRIDE: Table = Table::closed(&[&[
    key("defaults", Shape::Table(&EXECUTOR_DEFAULTS), "What a session on this executor gets unless its profile says."),
    unchecked("bin_path"),
    unchecked("home_dir"),
    unchecked("env"),
    unchecked("args"),
    unchecked("show_in_profile_list"),
    unchecked("quota_source"),
]])
.or_camel_case();

const EXECUTOR_DEFAULTS: Table = Table::closed(&[&[
    EXECUTOR_PROMPT,
    unchecked("model_alias"),
    unchecked("thinking_effort"),
    unchecked("native_agent"),
    unchecked("permission_mode"),
    unchecked("kiki_context"),
    unchecked("allow_kiki_subagents"),
    unchecked("inject_kiki_mcp"),
    unchecked("executor_instance"),
    unchecked("auto_continuation_policy"),
]])
.or_camel_case();

pub const EXECUTOR_KEYS: &[Key] = &[
    key("executor", Shape::NON_BLANK, "The engine that runs the agent. The default is `native`.").nullable(),
    key("executor_options", SCALARS, "Options for the `executor`."),
    key(
        "executor_instance",
        Shape::OneOf(&[
            Text::ANY.matching(&INSTANCE).shape(),
            Shape::Table(&Table::closed(&[
                &[key("account_id", Shape::NON_BLANK, "The account to run as.").required()],
            ])),
        ]),
        "Which instance of the executor to use.",
    ),
    key("executor_launch", Shape::Table(&LAUNCH), "How the executor is started."),
    EXECUTOR_PROMPT,
    key(
        "kiki_context",
        Shape::list(&Shape::Words(&["memory", "board", "cron", "threads", "history", "hooks"])),
        "The parts of Kiki that an external executor can reach.",
    ),
    key("allow_kiki_subagents", Shape::Bool, "Whether an external executor may start Kiki subagents."),
    key("inject_kiki_mcp", Shape::Bool, "Whether an external executor gets Kiki's MCP server."),
    key("endpoint", Shape::Table(&ENDPOINT), "A model endpoint for this profile alone."),
];

const PROVIDER_TYPES: &[&str] =
    &["openai", "openai_responses", "anthropic", "google-genai", "openai-chat", "openai-legacy", "openai-responses"];

/// They stand under `endpoint`, or flat in the profile.
pub const ENDPOINT_KEYS: &[Key] = &[
    key("base_url", Shape::NON_BLANK, "The endpoint's URL."),
    key("model", Shape::NON_BLANK, "The model's name at `base_url`. To pick a configured model, write `model_alias`."),
    key("provider_type", Shape::Words(PROVIDER_TYPES), "The endpoint's protocol."),
    key("api_key", Shape::STRING, "The endpoint's key. Prefer `api_key_env`."),
    key("api_key_env", IDENTIFIER.shape(), "The environment variable that holds the key, without `$`."),
];

const ENDPOINT: Table = Table::closed(&[
    ENDPOINT_KEYS,
    &[
        key(
            "capabilities",
            Shape::list(&Shape::Words(&["image_in", "video_in", "audio_in", "thinking", "tool_use"])),
            "What the model can do.",
        ),
        key(
            "support_efforts",
            Shape::list(&Shape::Words(&["low", "medium", "high", "xhigh"])),
            "The thinking efforts that the model takes.",
        ),
        Key { setting: false, ..MAX_CONTEXT_SIZE },
        Key { setting: false, ..MAX_COMPLETION_TOKENS },
        REQUEST_PARAMS,
    ],
]);
