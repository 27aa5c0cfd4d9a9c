//! The sections of `config.toml` besides `[prompt]` and `[models]`.

use super::executor::EXECUTOR_OVERRIDE;
use super::model::{SAMPLING_KEYS, WHOLE};
use crate::family::FOLDERS;
use crate::shape::{Foreign, Key, Meaning, Shape, Table, Text, Unknown, foreign, key, unchecked};

const DROPS_KEY: &str = "Kiki drops this setting";
const DROPS_SECTION: &str = "Kiki drops this whole section";

const MODEL: Shape = Text::ANY.meaning(Meaning::Model).shape();
const AGENT: Shape = Text::ANY.meaning(Meaning::Agent).shape();
const TOOL: Shape = Text::ANY.meaning(Meaning::Tool).shape();

/// The sections that bear on prompts, which are checked in full.
pub const CHECKED: &[Key] = &[
    key("default_model", MODEL, "The model for a main agent that names none.").common().refusal(DROPS_KEY),
    key("extra_agent_dirs", FOLDERS, "More folders of profiles. A relative one starts at the project root.")
        .refusal(DROPS_KEY),
    key("extra_skill_dirs", FOLDERS, "More folders of skills. A relative one starts at the project root.")
        .refusal(DROPS_KEY),
    key("disabled_named_profiles", Shape::list(&AGENT), "Profiles to hide. `agent` cannot be hidden.")
        .refusal(DROPS_KEY),
    key("subagent", Shape::Table(&SUBAGENT), "Settings for subagents.").refusal(DROPS_SECTION),
    key("agents", Shape::Table(&AGENTS), "Settings for delegation.").refusal(DROPS_SECTION),
    key("experimental", Shape::Table(&EXPERIMENTAL), "Feature switches.").refusal(DROPS_SECTION),
    key("agent_executor_overrides", Shape::map(&Shape::Table(&EXECUTOR_OVERRIDE)), "Settings by external executor.")
        .refusal("Kiki drops this executor's settings"),
    key(
        "providers",
        Shape::Map { key: Text::ANY.declaring(Meaning::Provider), value: &Shape::Table(&PROVIDER) },
        "The services that run models, by name.",
    )
    .refusal("Kiki drops this provider"),
];

const SUBAGENT: Table = Table::new(
    Unknown::Tolerated,
    &[&[
        key("default_profile", AGENT, "The profile of a subagent whose caller names none."),
        key(
            "default_model",
            Text::NON_BLANK.meaning(Meaning::Model).shape(),
            "The model of a subagent that names none. The top-level `default_model` never serves subagents.",
        ),
        key("deny_models", Shape::list(&MODEL), "Models that only a main agent may run on."),
        key("allowed_tools", Shape::list(&TOOL), "Tools that subagents get although they do not by default."),
        key("model_selection", Shape::Words(&["static", "auto"]), "Whether Kiki may pick a subagent's model."),
        key("auto_model", Shape::Table(&AUTO_MODEL), "How Kiki picks a subagent's model."),
        key("timeout_ms", WHOLE, "How long a subagent may run, in milliseconds."),
        key("max_direct_children", WHOLE, "The most subagents that one agent may start."),
        key("max_total_subagents", WHOLE, "The most subagents in a session."),
    ]],
)
.or_camel_case()
.foreign(&[
    foreign("default_effort", "Set `thinking_effort` in the profile, beside its `model_alias`.").removed(),
    foreign("main_dispatch_policy", USE_SUBAGENT_LISTS).removed(),
    foreign("subagent_dispatch_policy", USE_SUBAGENT_LISTS).removed(),
]);
const USE_SUBAGENT_LISTS: &str = "Use `allowed_subagents` and `deny_subagents` in the profiles.";

const AUTO_MODEL: Table = Table::closed(&[&[
    key(
        "weights",
        Shape::Map { key: Text::ANY.meaning(Meaning::Model), value: &Shape::Any },
        "How often each model is picked.",
    ),
    unchecked("scripts"),
    unchecked("script"),
    unchecked("plugin"),
]]);

const AGENTS: Table = Table::closed(&[&[
    key("enabled", Shape::Bool, "Whether agents may start subagents."),
    key("notify_parent", Shape::Bool, "Whether a subagent may notify its caller."),
    key("delegation", Shape::Table(&DELEGATION), "Switches for the delegation notices."),
]])
.or_camel_case();
const DELEGATION: Table = Table::closed(&[&[
    key("sub", Shape::Bool, "`false` leaves out the notice for subagents."),
    key("independent", Shape::Bool, "`false` leaves out the notice for an agent that an outside caller started."),
]]);

pub const RECIPES_SWITCH: &str = "recipes";
pub const ROUTES_SWITCH: &str = "agent-profile-routes";
const EXPERIMENTAL: Table = Table::new(
    Unknown::Unchecked,
    &[&[
        key(RECIPES_SWITCH, Shape::Bool, "Whether Recipes are on. The default is `true`."),
        key(ROUTES_SWITCH, Shape::Bool, "Whether routes are read. The default is `true`."),
    ]],
)
.foreign(&[
    foreign("recipe", "Write `recipes`.").rename(RECIPES_SWITCH),
    foreign("agent_profile_routes", "Write `agent-profile-routes`.").rename(ROUTES_SWITCH),
    STRAY_DEFAULT_MODEL,
]);

/// A top-level key that is written last lands in the table above it.
const STRAY_DEFAULT_MODEL: Foreign =
    foreign("default_model", "It is a top-level key: move it above the first `[table]` header.")
        .moved_to(&["default_model"]);

/// Offered, but never demanded: a provider's connection has no bearing on a prompt, and Kiki keeps adding types.
const PROVIDER_TYPE: Shape = Shape::OneOf(&[
    Shape::Words(&["kimi", "openai", "openai_responses", "anthropic", "google-genai", "vertexai"]),
    Shape::Any,
]);
const LIKELY_STRING: Shape = Shape::OneOf(&[Shape::STRING, Shape::Any]);

const PROVIDER: Table = partial(&[&[
    key("type", PROVIDER_TYPE, "The API that the provider speaks.").common(),
    key("base_url", LIKELY_STRING, "The address of the provider's API.").common(),
    key("api_key_env", LIKELY_STRING, "The environment variable that holds the API key.").common(),
    key("api_key", LIKELY_STRING, "The API key itself. Keep it out of a repository."),
    key(
        "defaults",
        Shape::Table(&partial(&[SAMPLING_KEYS])),
        "Generation settings for this provider's models. Every other layer beats them.",
    ),
]]);

/// A table of which promptls knows only these keys.
const fn partial(groups: &'static [&'static [Key]]) -> Table {
    Table::new(Unknown::Unchecked, groups).or_camel_case()
}

/// Editors read a value of this shape, and no other value is a fault.
macro_rules! unjudged {
    ($shape:expr) => {
        Shape::OneOf(&[$shape, Shape::Any])
    };
}

/// A table with these keys among others. Nothing in it is a fault.
macro_rules! section {
    ($($key:expr),+ $(,)?) => {
        unjudged!(Shape::Table(&partial(&[&[$($key),+]])))
    };
}

const A_MODEL: Shape = unjudged!(MODEL);
const A_PROVIDER: Shape = unjudged!(Text::ANY.meaning(Meaning::Provider).shape());
const MODELS: Shape = unjudged!(Shape::list(&A_MODEL));
const PROVIDERS: Shape = unjudged!(Shape::list(&A_PROVIDER));
const PROFILES: Shape = unjudged!(Shape::list(&unjudged!(AGENT)));
const TOOLS: Shape = unjudged!(Shape::list(&unjudged!(TOOL)));

const MODEL_KEY: Key = key("model", A_MODEL, "The model to use.");
const MODELS_KEY: Key = key("models", MODELS, "The models that this applies to.");
const PROVIDERS_KEY: Key = key("providers", PROVIDERS, "The providers that this applies to.");
const PROFILES_KEY: Key = key("profiles", PROFILES, "The profiles that this applies to.");
const SOURCE_KEY: Key =
    key("source", section![MODEL_KEY, key("connection", A_PROVIDER, "The provider to use.")], "What answers.");

const HOOK_MATCH: Shape =
    section![MODELS_KEY, PROFILES_KEY, key("routes", PROFILES, "The routes that this applies to.")];
const HOOK_RULE: Shape = section![key("match", HOOK_MATCH, "When the rule applies.")];
const HOOK_KEYS: &[Key] = &[
    key("rules", unjudged!(Shape::list(&HOOK_RULE)), "Rules that react to events."),
    key("files", Shape::Any, "More files of rules, relative to this file."),
];
const HOOKS: Key = key("hooks", unjudged!(Shape::Table(&partial(&[HOOK_KEYS]))), "What happens on events.");

/// A file of hook rules, which is read only for the models and profiles that it names.
pub const HOOK_FILE: Table = partial(&[HOOK_KEYS, &[HOOKS]]);

const RETRY_POLICY: Shape = section![MODELS_KEY, PROVIDERS_KEY];
const GOVERNANCE_RULE: Shape = section![MODELS_KEY, PROVIDERS_KEY, PROFILES_KEY];
const SWITCH_RULE: Shape = section![
    key("from_models", MODELS, "Patterns for the model that is left."),
    key("to_models", MODELS, "Patterns for the model that is taken."),
];
const REVIEWER: Shape = section![MODEL_KEY, SOURCE_KEY];
const ADVISOR: Shape = section![SOURCE_KEY, key("selector", section![MODEL_KEY], "What picks the memories.")];

/// The sections that are read only for the names and settings in them, so that a rename or a hover misses none.
pub const NAMING: &[Key] = &[
    key("default_provider", A_PROVIDER, "The provider of a model that names none."),
    key("fast_model", A_MODEL, "A model for small jobs."),
    key("session_title", section![MODEL_KEY], "How sessions get their titles."),
    key("permission", section![key("reviewer", REVIEWER, "What reviews tool calls.")], "How tool calls are approved."),
    key("memory", section![key("advisor", ADVISOR, "What recalls memories.")], "What agents remember."),
    HOOKS,
    key(
        "retry",
        section![key("policies", unjudged!(Shape::list(&RETRY_POLICY)), "Policies by model or provider.")],
        "How failed requests are repeated.",
    ),
    key(
        "request_governance",
        section![key("rules", unjudged!(Shape::list(&GOVERNANCE_RULE)), "Limits by model, provider or profile.")],
        "Limits on requests.",
    ),
    key(
        "model_switch",
        section![key("rules", unjudged!(Shape::list(&SWITCH_RULE)), "Rules by the models involved.")],
        "What happens when a session changes its model.",
    ),
    key("skip_builtin_profile_installation", PROFILES, "Built-in profiles that Kiki does not copy into the home."),
    key(
        "tools",
        section![
            key("enabled", TOOLS, "If not empty, the only tools that any agent gets."),
            key("disabled", TOOLS, "Tools that no agent gets."),
        ],
        "Tools for every agent.",
    ),
    key("identity", section![key("name", Shape::Any, "Fills `${product_name}`.")], "What the product calls itself."),
    key(
        "model_overrides",
        section![
            key("temperature", Shape::Any, "The sampling temperature of every model.").setting(),
            key("top_p", Shape::Any, "The share of probability that every model samples from.").setting(),
        ],
        "Sampling settings that beat every model's own.",
    ),
    key(
        "loop_control",
        section![key("auto_compact", Shape::Any, "When compaction starts, unless a model or profile says.").setting()],
        "Limits on an agent's loop.",
    ),
];

pub const UNCHECKED: &[Key] = &[
    unchecked("agent_executor_display"),
    unchecked("agent_executor_instances"),
    unchecked("agent_executors"),
    unchecked("anthropic_message_threads"),
    unchecked("background"),
    unchecked("bot"),
    unchecked("branch"),
    unchecked("browser_control"),
    unchecked("builtin_product_skills"),
    unchecked("cold_compaction"),
    unchecked("computer_control"),
    unchecked("cpu_workers"),
    unchecked("credentials"),
    unchecked("cron"),
    unchecked("default_permission_mode"),
    unchecked("default_plan_mode"),
    unchecked("disabled_skills"),
    unchecked("image"),
    unchecked("interaction"),
    unchecked("mcp"),
    unchecked("merge_all_available_skills"),
    unchecked("nb_search"),
    unchecked("nb_search_source"),
    unchecked("notifications"),
    unchecked("optional_capabilities"),
    unchecked("plan"),
    unchecked("plugin_settings"),
    unchecked("plugins"),
    unchecked("recipes"),
    unchecked("request_compression"),
    unchecked("request_identity"),
    unchecked("responses_web_socket"),
    unchecked("send_message"),
    unchecked("session_residency"),
    unchecked("space_ui"),
    unchecked("task"),
    unchecked("thinking"),
    unchecked("thread_communication"),
    unchecked("token_counting"),
    unchecked("transcript_memory"),
    unchecked("workspace_instance"),
    unchecked("worktree"),
];
