//! `recipe.toml`.

use super::cognition::{
    CADENCE_KEYS, CUSTOM_DOC, SOURCES_DOC, STEERING_DOC, STEERING_MODE, STEERING_SOURCES, steering_sources,
};
use super::model::{BEHAVIOUR_KEYS, CLOSED_TABLES, TUNING_KEYS};
use super::overrides::{FIELD_ID, IDS_UNDER_FIELDS, NO_SUB_BRANCH, SAME_OR_OFF, SCHEMA_VERSION, TEMPLATE};
use crate::shape::{Foreign, Key, Meaning, Pattern, Shape, Table, Text, foreign, key};

pub const HEADER_KEYS: [&str; 4] = ["schema_version", "id", "name", "version"];
pub const FILE_BYTES: usize = 262_144;
pub const PACKAGE_BYTES: usize = 4 << 20;
pub const CHAIN_LENGTH: usize = 16;
pub const MOST_HOOKS: usize = 64;

pub const ID: Pattern = Pattern {
    expected: "an id of lower-case letters, digits, `.`, `_` and `-` that starts with a letter or digit",
    regex: "^[a-z0-9][a-z0-9._-]*$",
    test: |id| {
        let is_plain = |character: char| character.is_ascii_lowercase() || character.is_ascii_digit();
        id.starts_with(is_plain) && id.chars().all(|character| is_plain(character) || "._-".contains(character))
    },
};

const OPTION_ID: Text = Text::ANY.matching(&ID).meaning(Meaning::RecipeOption);
const OFF: Shape = Shape::Words(&["off"]);

/// The key by which a model or a profile names its Recipe.
pub const REFERENCE: Key = key(
    "recipe",
    Text::NON_BLANK.meaning(Meaning::Recipe).shape(),
    "A Recipe to apply: a path, an installation id, or `off`.",
);
pub const OPTION_CHOICES: Key =
    key("recipe_options", Shape::Map { key: OPTION_ID, value: &Shape::Bool }, "Turns a Recipe's options on or off.");

pub const MANIFEST: Table = Table::closed(&[&[
    SCHEMA_VERSION,
    key("id", Text::ANY.matching(&ID).shape(), "The package's id.").required(),
    key("name", Shape::NON_EMPTY, "The name shown to the user.").required(),
    key("version", Shape::STRING, "The package's version, such as `1.0.0`.").required(),
    key("description", Shape::STRING, "What the package is for.").common(),
    key("extends", Shape::Table(&EXTENDS), "The Recipe that this one builds on."),
    key("model", Shape::OneOf(&[OFF, Shape::Table(&MODEL)]), "Model tuning, or `\"off\"` to clear the parent's."),
    key("prompts", Shape::Table(&PROMPTS), "Prompt text and fields. Subagents use this table itself.").common(),
    key(
        "options",
        Shape::Map { key: OPTION_ID.declaring(Meaning::RecipeOption), value: &Shape::Table(&OPTION) },
        "Switches that change the text.",
    ),
    key(
        "hooks",
        Shape::OneOf(&[OFF, Shape::List { item: &Shape::Table(&HOOK), min: 0, max: MOST_HOOKS }]),
        "Scripts that run on events, or `\"off\"` to clear the parent's.",
    ),
]])
.foreign(&[
    foreign("fields", "Write `[prompts.fields]`.").moved_to(&["prompts", "fields"]),
    foreign("prompt_overrides", "Write `[prompts.fields]`."),
]);

fn is_digest(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

const DIGEST: Pattern = Pattern {
    expected: "64 hex digits",
    regex: "^[a-fA-F0-9]{64}$",
    test: |text| is_digest(&text.to_ascii_lowercase()),
};
pub const REVISION: Pattern = Pattern {
    expected: "`sha256:` and 64 lower-case hex digits",
    regex: "^sha256:[a-f0-9]{64}$",
    test: |text| text.strip_prefix("sha256:").is_some_and(is_digest),
};

const EXTENDS: Table = Table::closed(&[&[
    key("source", Text::NON_EMPTY.meaning(Meaning::Recipe).shape(), "A path, `installation:<id>` or an HTTPS URL.")
        .required(),
    key("sha256", Text::ANY.matching(&DIGEST).shape(), "The digest of a ZIP source."),
    key("revision", Text::ANY.matching(&REVISION).shape(), "Pins the parent to a revision in the store."),
]]);

const fn saved_only(name: &'static str) -> Foreign {
    foreign(name, "A Recipe only tunes a model. Set this in config.toml.").removable()
}

const MODEL: Table = Table::closed(&[TUNING_KEYS, BEHAVIOUR_KEYS, CLOSED_TABLES]).or_camel_case().foreign(&[
    foreign("temperature", "It belongs in `[model.parameters]`.").moved_to(&["model", "parameters", "temperature"]),
    foreign("top_p", "It belongs in `[model.parameters]`.").moved_to(&["model", "parameters", "top_p"]),
    foreign("thinking_effort", "It belongs in `[model.parameters]`.").moved_to(&[
        "model",
        "parameters",
        "thinking_effort",
    ]),
    foreign("prompt_overrides", "In a Recipe, write `[prompts.fields]`.").moved_to(&["prompts"]),
    foreign("cognition", "In a Recipe, write `system`, `steering` or `anchor` under `[prompts]`."),
    saved_only("provider"),
    saved_only("provider_id"),
    saved_only("model"),
    saved_only("name"),
    saved_only("aliases"),
    saved_only("base_url"),
    saved_only("api_key"),
    saved_only("oauth"),
    saved_only("protocol"),
    saved_only("beta_api"),
    saved_only("pricing_model"),
    saved_only("request_identity"),
    saved_only("recipe"),
    saved_only("recipe_options"),
    saved_only("overrides"),
]);

const PACKAGE_PATH: Shape = Text::NON_EMPTY.meaning(Meaning::Path).shape();
const SOURCE_KEYS: &[Key] = &[
    key("text", Shape::STRING, "The text itself. It is not a template."),
    key("file", PACKAGE_PATH, "A `.md` file in the package."),
];
const GATE_ADVICE: &str = "Text that an option inserts cannot have a gate of its own.";

fn file_or_text(written: &str) -> &'static str {
    if written.ends_with(".md") { "file" } else { "text" }
}

const GATED: Shape = Shape::Table(
    &Table::closed(&[
        SOURCE_KEYS,
        &[
            key("when", OPTION_ID.shape(), "Keeps this source only while the option is on."),
            key("unless", OPTION_ID.shape(), "Keeps this source only while the option is off."),
        ],
    ])
    .key_for_text(file_or_text),
);
const UNGATED: Shape = Shape::Table(
    &Table::closed(&[SOURCE_KEYS])
        .key_for_text(file_or_text)
        .foreign(&[foreign("when", GATE_ADVICE), foreign("unless", GATE_ADVICE)]),
);

const SLOT: Shape = Shape::OneOf(&[GATED, Shape::List { item: &GATED, min: 1, max: 64 }, OFF]);
const PLAIN: Shape = Shape::OneOf(&[UNGATED, Shape::List { item: &UNGATED, min: 1, max: 64 }]);

const STEERING: &[Key] = &[key("steering", SLOT, STEERING_DOC).setting()];
const STEERING_SOURCE: Table = Table::closed(&[&[
    STEERING_MODE,
    key("custom", Shape::Table(&Table::closed(&[STEERING, CADENCE_KEYS])), CUSTOM_DOC),
]])
.foreign(&[foreign("steering", "It belongs in this source's `custom` table.").moved_under("custom")]);

const ANCHOR: Table = Table::closed(&[&[
    key("content", SLOT, "The anchor's text.").required(),
    key("steps", Shape::integer(1.0, 1000.0), "How many steps the anchor lasts. The default is 1."),
    key("scope", Shape::Words(&["session", "turn"]), "Whether the steps count per session, the default, or per turn."),
]])
.foreign(&[
    foreign("text", "Write `content = { text = ... }`.").moved_under("content"),
    foreign("file", "Write `content = { file = ... }`.").moved_under("content"),
]);

const CONTENT_KEYS: &[Key] = &[
    key("system", SLOT, "Text added after the agent's prompt.").common().setting(),
    key("parent_steering", SLOT, "Text that a subagent's caller gets with its result.").setting(),
    key(
        "anchor",
        Shape::OneOf(&[Shape::Table(&ANCHOR), OFF]),
        "Text that stands in for `system` during the first steps.",
    )
    .setting(),
    key(
        "steering_sources",
        Shape::Table(&Table::closed(&[&steering_sources(Shape::Table(&STEERING_SOURCE))])),
        SOURCES_DOC,
    ),
    key(
        "fields",
        Shape::Map { key: FIELD_ID, value: &Shape::OneOf(&[TEMPLATE, Shape::False]) },
        "Prompt fields by id. `false` removes the parent's value.",
    ),
];

const BRANCH: Shape = Shape::OneOf(&[
    SAME_OR_OFF,
    Shape::Table(&Table::closed(&[CONTENT_KEYS, STEERING, CADENCE_KEYS]).nested(&IDS_UNDER_FIELDS)),
]);

pub const PROMPTS: Table = Table::closed(&[
    CONTENT_KEYS,
    STEERING,
    CADENCE_KEYS,
    &[
        key("main", BRANCH, "For the session's own agent: `same`, `off`, or a table used instead of all the rest."),
        key(
            "independent",
            BRANCH,
            "For an agent that an outside caller started: `same`, `off`, or a table used instead of all the rest.",
        ),
    ],
])
.nested(&IDS_UNDER_FIELDS)
.foreign(&[NO_SUB_BRANCH, foreign("common", "The common content is `[prompts]` itself.").dissolved()]);

pub const BRANCHES: [&str; 3] = ["common", "main", "independent"];

/// The slots besides `steering_sources.<source>`.
pub const SLOTS: [&str; 4] = ["system", "steering", "parent_steering", "anchor"];

/// Whether `name` is one of [`SLOTS`] or `steering_sources.<source>`.
pub fn is_slot(name: &str) -> bool {
    SLOTS.contains(&name)
        || name.strip_prefix("steering_sources.").is_some_and(|source| STEERING_SOURCES.contains(&source))
}

const TARGET: Pattern = Pattern {
    expected: "`common`, `main` or `independent`, a dot, and a slot, as in `common.system`",
    regex: r"^(common|main|independent)\.",
    test: |target| target.split_once('.').is_some_and(|(branch, slot)| BRANCHES.contains(&branch) && is_slot(slot)),
};

const INSERTED_SLOTS: Shape = Shape::Table(&Table::closed(&[&[
    key("system", PLAIN, "Text for the `system` slot."),
    key("steering", PLAIN, "Text for the `steering` slot."),
    key("parent_steering", PLAIN, "Text for the `parent_steering` slot."),
    key("anchor", PLAIN, "Text for the anchor's content."),
    key(
        "steering_sources",
        Shape::Table(&Table::closed(&[&steering_sources(PLAIN)])),
        "Text for a source's custom steering.",
    ),
]]));

const BRANCH_FIRST: &str = "Name the branch before the slot, as in `append.common.system`.";
const INSERTIONS: Shape = Shape::Table(
    &Table::closed(&[&[
        key("common", INSERTED_SLOTS, "Slots of `[prompts]` itself."),
        key("main", INSERTED_SLOTS, "Slots of `[prompts.main]`."),
        key("independent", INSERTED_SLOTS, "Slots of `[prompts.independent]`."),
    ]])
    .foreign(&[
        foreign("system", BRANCH_FIRST).moved_under("common"),
        foreign("steering", BRANCH_FIRST).moved_under("common"),
        foreign("parent_steering", BRANCH_FIRST).moved_under("common"),
        foreign("anchor", BRANCH_FIRST).moved_under("common"),
    ]),
);

const OPTION: Table = Table::closed(&[&[
    key("name", Shape::NON_EMPTY, "The name shown to the user.").required(),
    key("default", Shape::Bool, "Whether the option is on unless a model or profile chooses.").required(),
    key("description", Shape::STRING, "What the option does."),
    key("prepend", INSERTIONS, "Text put before a slot while the option is on."),
    key("append", INSERTIONS, "Text put after a slot while the option is on."),
    key(
        "patch",
        Shape::List { item: &Shape::Table(&PATCH), min: 0, max: 64 },
        "Edits to a slot while the option is on, each under `[[...patch]]`.",
    ),
]]);

const PATCH: Table = Table::closed(&[&[
    key(
        "slot",
        Text::ANY.matching(&TARGET).meaning(Meaning::PatchTarget).shape(),
        "The slot to edit, such as `common.system`.",
    )
    .required(),
    key("section", Text::NON_EMPTY.meaning(Meaning::Section).shape(), "The title of the heading to edit, without `#`."),
    key(
        "action",
        Shape::Words(&["prepend", "append", "before", "after", "replace", "remove"]),
        "What to do. Without `section`, only `prepend` and `append`.",
    )
    .required(),
    key("content", PLAIN, "The text. Every action but `remove` needs it."),
]]);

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
    "TaskStarted",
    "PreCompact",
    "PostCompact",
    "Notification",
];

const HOOK: Table = Table::closed(&[&[
    key("event", Shape::Words(EVENTS), "When the script runs. Session and subagent events are not open to Recipes.")
        .required(),
    key("command", Shape::NON_EMPTY, "The command to run.").required(),
    key("files", Shape::List { item: &PACKAGE_PATH, min: 1, max: 128 }, "The package files that the command needs.")
        .required(),
    key("root", PACKAGE_PATH, "The package folder that `files` are read from."),
    key("matcher", Shape::STRING, "A JavaScript regular expression that selects events."),
    key("timeout", Shape::integer(1.0, 600.0), "Seconds until the script is stopped. The default is 30."),
]]);
