//! `config.toml`, `home.toml` and a project's `local.toml`.

use super::model::{OPEN_TABLES, TUNING_KEYS, WHOLE};
use super::overrides::{BLOCK, NO_SUB_BRANCH, SAME_OR_OFF};
use super::recipe::{OPTION_CHOICES, REFERENCE};
use crate::family::FOLDERS;
use crate::shape::{Foreign, Key, Meaning, Pattern, Shape, Table, Text, Unknown, foreign, key, unchecked};

pub const DROPS_PROMPT: &str = "Kiki drops the whole `[prompt]` section";
pub const DROPS_MODEL: &str = "Kiki drops this model";
const DROPS_KEY: &str = "Kiki drops this setting";

const MODEL_NAME: Text = Text::ANY.meaning(Meaning::Model);
const AGENT_NAME: Shape = Text::ANY.meaning(Meaning::Agent).shape();

pub const CONFIG: Table = Table::new(
    Unknown::Tolerated,
    &[
        &[
            key("prompt", Shape::Table(&PROMPT), "Prompt variables, and the overrides that every agent gets.")
                .refusal(DROPS_PROMPT),
            key(
                "models",
                Shape::Map { key: Text::ANY.declaring(Meaning::Model), value: &Shape::Table(&MODEL) },
                "The models, by alias.",
            )
            .refusal(DROPS_MODEL),
            key("default_model", MODEL_NAME.shape(), "The model for an agent that names none.").refusal(DROPS_KEY),
            key("extra_agent_dirs", FOLDERS, "More folders of profiles. A relative one starts at the project root.")
                .refusal(DROPS_KEY),
            key("extra_skill_dirs", FOLDERS, "More folders of skills. A relative one starts at the project root.")
                .refusal(DROPS_KEY),
            key("disabled_named_profiles", Shape::list(&AGENT_NAME), "Profiles to hide. `agent` cannot be hidden.")
                .refusal(DROPS_KEY),
            key("subagent", Shape::Table(&SUBAGENT), "Settings for subagents.").refusal(DROPS_KEY),
            key("agents", Shape::Table(&AGENTS), "Settings for delegation.").refusal(DROPS_KEY),
            key("experimental", Shape::Table(&EXPERIMENTAL), "Feature switches.").refusal(DROPS_KEY),
        ],
        OTHER_SECTIONS,
    ],
)
.or_camel_case()
.foreign(&[
    foreign("prompts", "That is the spelling in a Recipe. Here, write `[prompt.overrides.fields]`."),
    foreign("prompt_overrides", "Write `[prompt.overrides]`, or put it under `[models.<alias>]`."),
    foreign("overrides", "Write `[prompt.overrides]`."),
    foreign("fields", "Write `[prompt.overrides.fields]`."),
    foreign("variables", "Write `[prompt.variables]`."),
    foreign("system_prompt", "Put the prompt in SYSTEM.md, or add to it with the field `system.shared`."),
    foreign("cognition", UNDER_A_MODEL),
    foreign("recipe", UNDER_A_MODEL),
    foreign("recipe_options", UNDER_A_MODEL),
]);

const UNDER_A_MODEL: &str = "It belongs directly under `[models.<alias>]`.";
const IN_PARAMETERS: &str = "It belongs in the model's `parameters` table.";

const SUBAGENT: Table = Table::new(
    Unknown::Tolerated,
    &[&[key("default_profile", AGENT_NAME, "The profile of a subagent that names none. The default is `general`.")]],
)
.or_camel_case();
const EXPERIMENTAL: Table =
    Table::new(Unknown::Tolerated, &[&[key("recipes", Shape::Bool, "Whether Recipes are on. The default is `true`.")]]);
const AGENTS: Table = Table::new(
    Unknown::Tolerated,
    &[&[key("delegation", Shape::Table(&DELEGATION), "Switches for the delegation notices.")]],
);
const DELEGATION: Table = Table::new(
    Unknown::Tolerated,
    &[&[
        key("sub", Shape::Any, "`false` leaves out the notice for subagents."),
        key("independent", Shape::Any, "`false` leaves out the notice for an agent that an outside caller started."),
    ]],
);

const VARIABLE_NAME: Pattern = Pattern {
    expected: "a name of ASCII letters, digits and `_` that does not start with a digit",
    regex: "^[A-Za-z_][A-Za-z0-9_]*$",
    test: is_identifier,
};
pub const IDENTIFIER: Text = Text::ANY.matching(&VARIABLE_NAME);

pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

const PROMPT: Table = Table::closed(&[&[
    key(
        "variables",
        Shape::Map { key: IDENTIFIER.declaring(Meaning::Variable), value: &Shape::STRING },
        "Values for `${name}` in overrides and profile bodies.",
    ),
    key("overrides", BLOCK, "The lowest layer of overrides: every model and profile can replace them."),
]])
.foreign(&[
    foreign("shared", "Move its text to the field `system.shared` in `[prompt.overrides.fields]`.").removed(),
    foreign("tools", "Move each text to the field `tool.<name>.guidance` in `[prompt.overrides.fields]`.").removed(),
    foreign("fields", "Write `[prompt.overrides.fields]`."),
    foreign("files", "It belongs in `[prompt.overrides]`."),
]);

pub const MODEL: Table = Table::new(
    Unknown::Tolerated,
    &[
        &[
            key("provider", Shape::STRING, "The entry of `[providers]` that serves the model."),
            key("model", Shape::STRING, "The model's name at its provider."),
            key("prompt_overrides", BLOCK, "Overrides for this model. They beat the global ones."),
            Key { shape: Text::NON_EMPTY.meaning(Meaning::Recipe).shape(), ..REFERENCE },
            OPTION_CHOICES,
            key(
                "cognition",
                Shape::Table(&COGNITION),
                "Text that goes around the prompt and between turns for this model.",
            ),
            key("aliases", Shape::list(&Text::ANY.declaring(Meaning::Model).shape()), "Other names for this model."),
            key("overrides", Shape::Table(&MODEL_OVERRIDES), "Tuning that beats the model's own and its Recipe's."),
            key("enabled", Shape::Bool, "`false` deletes the model."),
        ],
        TUNING_KEYS,
        OPEN_TABLES,
        &[
            unchecked("name"),
            unchecked("provider_id"),
            unchecked("api_key"),
            unchecked("base_url"),
            unchecked("beta_api"),
            unchecked("context_strategy"),
            unchecked("oauth"),
            unchecked("pricing_model"),
            unchecked("protocol"),
            unchecked("request_identity"),
        ],
    ],
)
.or_camel_case()
.foreign(&[
    foreign("prompt", "In a model, write `prompt_overrides`."),
    foreign("prompts", "In a model, write `prompt_overrides`."),
    foreign("fields", "It belongs in the model's `prompt_overrides` table."),
    foreign("variables", "Variables are defined only in `[prompt.variables]`."),
    foreign("system_prompt", "Use `prompt_overrides` or `cognition.overlay`."),
    foreign("temperature", IN_PARAMETERS),
    foreign("top_p", IN_PARAMETERS),
    foreign("thinking_effort", IN_PARAMETERS),
]);

const NOT_TUNING: &[Foreign] = &[
    foreign("prompt_overrides", UNDER_A_MODEL),
    foreign("cognition", UNDER_A_MODEL),
    foreign("recipe", UNDER_A_MODEL),
    foreign("recipe_options", UNDER_A_MODEL),
    foreign("fields", "Prompt fields go in the model's `prompt_overrides`, not its `overrides`."),
    foreign("files", "Override files go in the model's `prompt_overrides`, not its `overrides`."),
];
const MODEL_OVERRIDES: Table =
    Table::new(Unknown::Tolerated, &[TUNING_KEYS, OPEN_TABLES]).or_camel_case().foreign(NOT_TUNING);

const PATH: Shape = Text::NON_BLANK.meaning(Meaning::Path).shape();
const COGNITION_TEXT: Shape = Shape::OneOf(&[
    PATH,
    Shape::List { item: &PATH, min: 1, max: usize::MAX },
    Shape::Table(
        &Table::closed(&[&[key("text", Shape::STRING, "The text itself.").required()]])
            .foreign(&[foreign("file", "Write the path as a plain string, without a table.")]),
    ),
]);

pub const CADENCE_KEYS: &[Key] = &[
    key("steering_on_turn", Shape::Bool, "Whether to steer at the start of each turn. The default is `true`.")
        .setting(),
    key("steering_on_input", Shape::Bool, "Whether to steer when input arrives. The default is `true`.").setting(),
    key("steering_interval_steps", WHOLE, "Steer again after this many steps. The default, 0, is never.").setting(),
];

pub const STEERING_SOURCES: &[&str] =
    &["thread", "room", "agent", "task", "cron", "hook", "automation", "skill", "external"];
pub const STEERING_MODE: Key = key(
    "mode",
    Shape::Words(&["off", "inherit", "custom"]),
    "Whether this source gets no steering, the usual one, or `custom`.",
)
.required();
pub const STEERING_DOC: &str = "A reminder that is repeated to the model as it works.";
pub const CUSTOM_DOC: &str = "The steering for this source, used in mode `custom`.";
pub const SOURCES_DOC: &str = "Steering by where the input came from.";

/// One key of this shape for each source of input.
pub const fn steering_sources(shape: Shape) -> [Key; 9] {
    let mut keys = [key("", shape, "Steering for input from this source."); 9];
    let mut index = 0;
    while index < keys.len() {
        keys[index].name = STEERING_SOURCES[index];
        index += 1;
    }
    keys
}

const STEERING: &[Key] = &[key("steering", COGNITION_TEXT, STEERING_DOC).setting()];
const STEERING_SOURCE: Table = Table::closed(&[&[
    STEERING_MODE,
    key("custom", Shape::Table(&Table::closed(&[STEERING, CADENCE_KEYS])), CUSTOM_DOC),
]]);

const COGNITION_KEYS: &[Key] = &[
    key(
        "overlay",
        COGNITION_TEXT,
        "Text joined to the prompt: a path from the home, a list of paths, or `{ text = \"...\" }`.",
    ),
    key(
        "overlay_mode",
        Shape::Words(&["append", "prepend", "wrap", "persona", "replace"]),
        "Where the overlay goes. `replace` shadows the `system.*` sections.",
    ),
    key("anchor", COGNITION_TEXT, "Text that stands in for the prompt during the first steps.").setting(),
    key("anchor_steps", Shape::COUNT, "How many steps the anchor lasts."),
    key(
        "anchor_scope",
        Shape::Words(&["session", "turn"]),
        "Whether the anchor's steps count per session or per turn.",
    ),
    key(
        "steering_sources",
        Shape::Table(&Table::closed(&[&steering_sources(Shape::Table(&STEERING_SOURCE))])),
        SOURCES_DOC,
    ),
];

const COGNITION_BRANCH: Shape = Shape::OneOf(&[
    SAME_OR_OFF,
    Shape::Table(&Table::closed(&[COGNITION_KEYS, STEERING, CADENCE_KEYS]).or_camel_case()),
]);

const COGNITION: Table = Table::closed(&[
    COGNITION_KEYS,
    STEERING,
    CADENCE_KEYS,
    &[
        key("main", COGNITION_BRANCH, "For the session's own agent: `same`, `off`, or a table used instead."),
        key(
            "independent",
            COGNITION_BRANCH,
            "For an agent that an outside caller started: `same`, `off`, or a table used instead.",
        ),
    ],
])
.or_camel_case()
.foreign(&[NO_SUB_BRANCH]);

const OTHER_SECTIONS: &[Key] = &[
    unchecked("agent_executor_display"),
    unchecked("agent_executor_instances"),
    unchecked("agent_executor_overrides"),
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
    unchecked("default_provider"),
    unchecked("disabled_skills"),
    unchecked("fast_model"),
    unchecked("hooks"),
    unchecked("identity"),
    unchecked("image"),
    unchecked("interaction"),
    unchecked("loop_control"),
    unchecked("mcp"),
    unchecked("memory"),
    unchecked("merge_all_available_skills"),
    unchecked("model_overrides"),
    unchecked("model_switch"),
    unchecked("nb_search"),
    unchecked("nb_search_source"),
    unchecked("notifications"),
    unchecked("optional_capabilities"),
    unchecked("permission"),
    unchecked("plan"),
    unchecked("plugin_settings"),
    unchecked("plugins"),
    unchecked("providers"),
    unchecked("recipes"),
    unchecked("request_compression"),
    unchecked("request_governance"),
    unchecked("request_identity"),
    unchecked("responses_web_socket"),
    unchecked("retry"),
    unchecked("send_message"),
    unchecked("session_residency"),
    unchecked("session_title"),
    unchecked("skip_builtin_profile_installation"),
    unchecked("space_ui"),
    unchecked("task"),
    unchecked("thinking"),
    unchecked("thread_communication"),
    unchecked("token_counting"),
    unchecked("tools"),
    unchecked("workspace_instance"),
    unchecked("worktree"),
];

const SPACE_ID: Pattern =
    Pattern { expected: "an id that starts with `h-`", regex: "^h-", test: |id| id.starts_with("h-") };

pub const SPACE: Table = Table::new(
    Unknown::Tolerated,
    &[&[
        key("schema", Shape::integer(1.0, 1.0), "The format's version, which is 1.").required(),
        key("id", Text::ANY.matching(&SPACE_ID).shape(), "The space's id.").required(),
        key("name", Shape::STRING, "The name shown to the user."),
        key("color", Shape::STRING, "The colour shown to the user."),
        key("preset", Shape::STRING, "The preset that supplies the lowest layer of configuration."),
        key("base", PATH, "The absolute path of the home that this space builds on."),
        key(
            "inherit",
            Shape::Table(&Table::new(
                Unknown::Tolerated,
                &[&[
                    key("config", Shape::Bool, "Whether the base home's config.toml applies. The default is `true`."),
                    key("agents", Shape::Bool, "Whether the base home's profiles apply. The default is `true`."),
                ]],
            )),
            "What the space takes from its base.",
        ),
    ]],
);

const ONLY_IN_THE_HOME: &str =
    "A project's local.toml holds only `[workspace]`. Move this to config.toml in the Kiki home.";

/// `<project>/.kiki/local.toml`.
pub const PROJECT_SETTINGS: Table = Table::new(Unknown::Tolerated, &[&[unchecked("workspace")]]).foreign(&[
    foreign("prompt", ONLY_IN_THE_HOME),
    foreign("models", ONLY_IN_THE_HOME),
    foreign("default_model", ONLY_IN_THE_HOME),
    foreign("extra_agent_dirs", ONLY_IN_THE_HOME),
]);
