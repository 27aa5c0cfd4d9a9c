//! The frontmatter of profiles, SYSTEM.md and routes.

use super::executor::{ENDPOINT_KEYS, EXECUTOR_KEYS};
use super::model::{
    AUTO_COMPACT, CONTEXT_BUDGET, CONTEXT_STRATEGY, EFFORT, MAX_COMPLETION_TOKENS, REQUEST_PARAMS, SERVICE_TIER,
    THINKING_EFFORT,
};
use super::overrides::{BLOCK, PART, SAME_OR_OFF};
use super::recipe::{OPTION_CHOICES, REFERENCE};
use super::vocabulary::TOOL_GROUPS;
use crate::family::{TOOL_LIST, WHEN_TO_USE, is_joined_words};
use crate::shape::{Foreign, Key, Meaning, Pattern, Shape, Table, Text, foreign, key};

pub const BUILT_IN_PROFILES: &[&str] = &["agent", "general", "explore"];
/// Older installs have these too, so a reference to one is no fault.
pub const OLDER_BUILT_IN_PROFILES: &[&str] = &["coder", "plan"];
pub const LEASE_DEPTH: usize = 8;

pub const NAME: Pattern = Pattern {
    expected: "lower-case letters and digits, joined by single `-` or `_`",
    regex: r"^\s*[a-z0-9]+([-_][a-z0-9]+)*\s*$",
    test: |name| is_joined_words(name, &['-', '_']),
};

/// What starts the name of an executor that is run with no profile.
pub const ENGINE_PREFIX: &str = "engine:";

fn is_target(name: &str) -> bool {
    match name.strip_prefix(ENGINE_PREFIX) {
        Some(executor) => !executor.is_empty() && !executor.contains(char::is_whitespace),
        None => (NAME.test)(name),
    }
}

const TARGET: Pattern =
    Pattern { expected: "a profile's name, or `engine:` and an executor's id", regex: r"\S", test: is_target };
const TARGET_OR_STAR: Pattern = Pattern {
    expected: "a profile's name, `engine:` and an executor's id, or `*`",
    regex: r"\S",
    test: |name| name == "*" || is_target(name),
};

const AGENT: Shape = Text::NON_BLANK.matching(&NAME).meaning(Meaning::Agent).shape();
const AGENT_OR_STAR: Shape = Text::NON_BLANK.matching(&TARGET_OR_STAR).meaning(Meaning::Agent).shape();
const MODEL: Shape = Text::NON_BLANK.meaning(Meaning::Model).shape();

pub const PROFILE: Table = Table::closed(&[
    &[DESCRIPTION.required()],
    OWN_KEYS,
    ROLE_KEYS,
    MODEL_LISTS,
    REQUEST_KEYS,
    BUDGET_KEYS,
    EXECUTOR_KEYS,
    ENDPOINT_KEYS,
])
.foreign(FOREIGN);

pub const SYSTEM: Table = Table::closed(&[
    &[Key { shape: Shape::STRING, ..DESCRIPTION.nullable() }],
    OWN_KEYS,
    ROLE_KEYS,
    MODEL_LISTS,
    REQUEST_KEYS,
    BUDGET_KEYS,
    EXECUTOR_KEYS,
    ENDPOINT_KEYS,
])
.foreign(FOREIGN);

const FOREIGN: &[Foreign] = &[
    foreign(
        "subagents",
        "Write `allowed_subagents`; `preferred_subagents`, `deny_subagents` and `can_spawn_subagents` refine it.",
    )
    .removed()
    .rename("allowed_subagents"),
    foreign(
        "subagent_policy",
        "Use `allowed_subagents`, `preferred_subagents`, `deny_subagents` and `can_spawn_subagents`.",
    )
    .removed(),
    MODEL_PREFERENCE,
    foreign("recommended_models", "Write `model_profiles`, a list of entries that each have an `alias`.")
        .removed()
        .rename("model_profiles"),
    foreign("allowed-tools", "Write `tools`.").rename("tools"),
    foreign("temperature", "Put it under `request_params`.").moved_to(&["request_params", "temperature"]),
    foreign("top_p", "Put it under `request_params`.").moved_to(&["request_params", "top_p"]),
    foreign("prompt", "The prompt is the text below the frontmatter."),
    foreign("system_prompt", "The prompt is the text below the frontmatter."),
    foreign("fields", "Put it under `prompt_overrides`.").moved_to(&["prompt_overrides", "fields"]),
    foreign("color", "It belongs to another tool; remove it.").removable(),
    foreign("mode", "For a main agent, write `main: true`."),
];
const MODEL_PREFERENCE: Foreign =
    foreign("model_preference", "Write `model_alias`, with the name of a model.").removed().nullable();

const DESCRIPTION: Key = key("description", Shape::NON_BLANK, "What the agent is for; callers pick agents by this.");
const DELEGATION_NOTICE: Key = key(
    "delegation_notice",
    Shape::Words(&["auto", "off"]),
    "`off` leaves out the notice that tells a subagent its role.",
)
.nullable();
const ALLOWED_SUBAGENTS: Key =
    key("allowed_subagents", Shape::CommaList(&AGENT_OR_STAR), "The profiles that this agent may start, or `*`.")
        .nullable();
const PROMPT_OVERRIDES: Key =
    key("prompt_overrides", BLOCK, "Prompt fields for this agent. Its `files` start at the Kiki home.").common();
const MODEL_PROFILES: Key = key(
    "model_profiles",
    Shape::list(&Shape::Table(&ENTRY)),
    "Settings by model. The first entry that matches applies.",
)
.nullable();

const OWN_KEYS: &[Key] = &[
    key("name", Text::ANY.declaring(Meaning::Agent).shape(), "The agent's name. The default is the file's.")
        .common()
        .nullable(),
    WHEN_TO_USE,
    key(
        "system_prompt_mode",
        Shape::Words(&["replace", "prepend", "append", "inherit"]),
        "How the body joins the base prompt. `replace`, the default, shadows the `system.*` sections.",
    )
    .common()
    .nullable(),
    PROMPT_OVERRIDES,
    MODEL_PROFILES,
    REFERENCE.nullable(),
    OPTION_CHOICES,
    key("main", Shape::Bool, "Offers the profile as a main agent.").nullable(),
    key("private", Shape::Bool, "Hides the profile from lists and from dispatch by name.").nullable(),
    key("override", Shape::Bool, "Has no effect on precedence.").nullable(),
    DELEGATION_NOTICE,
    key("permission_mode", Shape::Words(&["manual", "auto", "review", "yolo"]), "How tool calls are approved.")
        .nullable(),
    key("allow_parent_notify", Shape::Bool, "Whether the agent may notify its caller."),
    key("restrict_models_to_menu", Shape::Bool, "Whether only the models that the profile lists may be chosen."),
    key(
        "disabled-tool-groups",
        Shape::CommaList(&Shape::Words(TOOL_GROUPS)),
        "Groups of tools to switch off. `tools` beats this.",
    )
    .nullable(),
    Key {
        shape: Shape::CommaList(&Shape::OneOf(&[AGENT_OR_STAR, Shape::Table(&LEASE)])),
        doc: "The profiles that this agent may start, or `*`. A mapping adjusts that subagent.",
        ..ALLOWED_SUBAGENTS
    },
    key(
        "spawn_constraints",
        Shape::Table(&Table::closed(&[
            MODEL_LISTS,
            &[key("disallowed_tools", TOOL_LIST, "Tools that no subagent gets.").nullable()],
        ])),
        "Limits on every subagent that this agent starts.",
    )
    .nullable(),
    key("model_selection", Shape::Words(&["static", "auto"]), "Whether Kiki may pick the model."),
    CONTEXT_STRATEGY,
    AUTO_COMPACT,
];

/// What profiles, leases and routes all take.
const ROLE_KEYS: &[Key] = &[
    key("model_alias", MODEL, "The model to run on, or `inherit` for the caller's.").common().nullable(),
    key("tools", TOOL_LIST, "The only tools that the agent gets. Absent or `*` means all.")
        .setting()
        .common()
        .nullable(),
    key("disallowedTools", TOOL_LIST, "Tools that the agent does not get. This beats `tools`.").setting().nullable(),
    key("can_spawn_subagents", Shape::Bool, "Whether the agent may start subagents.").nullable(),
    key("deny_subagents", Shape::CommaList(&AGENT_OR_STAR), "Profiles that this agent may not start, or `*`.")
        .nullable(),
    key(
        "preferred_subagents",
        Shape::CommaList(&Text::NON_BLANK.matching(&TARGET).meaning(Meaning::Agent).shape()),
        "Profiles to suggest first.",
    )
    .nullable(),
];

pub const MODEL_LISTS: &[Key] = &[
    key("allowed_models", Shape::CommaList(&MODEL), "The only models allowed. `*` alone means all.").nullable(),
    key("preferred_models", Shape::CommaList(&MODEL), "Models to suggest first.").nullable(),
    key("deny_models", Shape::CommaList(&MODEL), "Models that are not allowed.").nullable(),
    key("discouraged_models", Shape::CommaList(&MODEL), "Models to advise against.").nullable(),
    key("allowed_efforts", Shape::CommaList(&EFFORT), "The only thinking efforts allowed. `*` alone means all.")
        .nullable(),
    key("preferred_efforts", Shape::CommaList(&EFFORT), "Thinking efforts to suggest first.").nullable(),
];

const REQUEST_KEYS: &[Key] = &[THINKING_EFFORT.nullable(), SERVICE_TIER.nullable(), REQUEST_PARAMS];
const NULLABLE_REQUEST_KEYS: &[Key] = &[THINKING_EFFORT.nullable(), SERVICE_TIER.nullable(), REQUEST_PARAMS.nullable()];
const BUDGET_KEYS: &[Key] = &[CONTEXT_BUDGET, MAX_COMPLETION_TOKENS];

const DELTA_MODE: Key = key(
    "prompt_mode",
    Shape::Words(&["prepend", "append", "wrap"]),
    "How `prompt` joins the agent's prompt. `wrap` needs one `${parent_prompt}`.",
);
const DELTA_PROMPT: Key = key("prompt", Shape::NON_BLANK, "Text to add. It is not a template.");
const DELTA_KEYS: &[Key] = &[DELTA_MODE.nullable(), DELTA_PROMPT.nullable()];
const DELTA_BRANCH: Shape =
    Shape::OneOf(&[SAME_OR_OFF, Shape::Table(&Table::closed(&[&[DELTA_MODE.required(), DELTA_PROMPT.required()]]))]);

const MATCH_KEYS: &[Key] = &[
    key("alias", MODEL, "The model that this entry is for.").required(),
    key("when", Shape::NON_BLANK, "Tells callers when to choose this model.").nullable(),
];

const ENTRY: Table = Table::closed(&[
    MATCH_KEYS,
    DELTA_KEYS,
    MODEL_LISTS,
    REQUEST_KEYS,
    BUDGET_KEYS,
    &[
        Key { doc: "Prompt fields for this agent on this model. They beat the profile's own.", ..PROMPT_OVERRIDES },
        OPTION_CHOICES,
        AUTO_COMPACT,
        CONTEXT_STRATEGY,
        key("main", DELTA_BRANCH, "The `prompt` for the session's own agent: `same`, `off`, or another."),
        key(
            "independent",
            DELTA_BRANCH,
            "The `prompt` for an agent that an outside caller started: `same`, `off`, or another.",
        ),
    ],
])
.foreign(&[
    foreign("recipe", "Name the Recipe in the profile or the model; an entry takes only `recipe_options`."),
    foreign("model", "Write `alias`.").rename("alias"),
    foreign("model_alias", "Write `alias`.").rename("alias"),
]);

const LEASE_ENTRY: Table = Table::closed(&[
    MATCH_KEYS,
    DELTA_KEYS,
    MODEL_LISTS,
    REQUEST_KEYS,
    BUDGET_KEYS,
    &[
        key(
            "prompt_overrides",
            Shape::Table(&PART),
            "Prompt fields for this subagent on this model: the highest layer.",
        ),
        OPTION_CHOICES,
    ],
]);

const LEASE: Table = Table::closed(&[
    &[
        key("name", AGENT, "The subagent that this lease adjusts.").required(),
        key(
            "source",
            Text::NON_BLANK.meaning(Meaning::Path).shape(),
            "A private profile that defines the subagent, relative to this file.",
        )
        .nullable(),
        DESCRIPTION.nullable(),
        key("whenToUse", Shape::NON_BLANK, WHEN_TO_USE.doc).nullable(),
        DELEGATION_NOTICE,
        ALLOWED_SUBAGENTS,
        Key { shape: Shape::list(&Shape::Table(&LEASE_ENTRY)), ..MODEL_PROFILES },
        key(
            "model_prompts",
            Shape::Words(&["preserve", "replace"]),
            "Whether the subagent's own `model_profiles` prompts still apply.",
        )
        .nullable(),
    ],
    ROLE_KEYS,
    MODEL_LISTS,
    NULLABLE_REQUEST_KEYS,
    DELTA_KEYS,
])
.foreign(&[MODEL_PREFERENCE, foreign("prompt_overrides", "In a lease it goes inside an entry of `model_profiles`.")]);

pub const ROUTE: Table = Table::closed(&[
    &[
        key("id", Shape::NON_BLANK, "`<profile>.<route>`: the folder's name and the file's.").required(),
        key("profile", AGENT, "The profile that this route varies: the folder's name.").required(),
        DESCRIPTION.required(),
        key(
            "prompt_mode",
            Shape::Words(&["append", "prepend", "wrap", "inherit"]),
            "How the body joins the profile's prompt.",
        )
        .required(),
        WHEN_TO_USE,
        ALLOWED_SUBAGENTS,
    ],
    ROLE_KEYS,
    NULLABLE_REQUEST_KEYS,
]);

/// The keys with which an external executor cannot be started.
pub const NATIVE_ONLY_KEYS: [&str; 4] = ["service_tier", "request_params", "context_budget", "max_completion_tokens"];

/// The keys that no other tool's SYSTEM.md has.
pub const DISTINCTIVE_KEYS: &[&str] = &[
    "system_prompt_mode",
    "prompt_overrides",
    "model_profiles",
    "model_alias",
    "recipe_options",
    "allowed_subagents",
    "delegation_notice",
];
