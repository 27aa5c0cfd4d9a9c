//! A model's `cognition`, and the steering keys that Recipes share with it.

use super::model::WHOLE;
use super::overrides::{NO_SUB_BRANCH, SAME_OR_OFF};
use crate::shape::{Key, Meaning, Shape, Table, Text, foreign, key};

/// The longest inline text, in UTF-16 units.
pub const TEXT_UNITS: usize = 2_097_152;

const PATH: Shape = Text::NON_BLANK.meaning(Meaning::Path).shape();
const COGNITION_TEXT: Shape = Shape::OneOf(&[
    PATH,
    Shape::List { item: &PATH, min: 1, max: usize::MAX },
    Shape::Table(
        &Table::closed(&[&[key("text", Shape::STRING, "The text itself.").required()]]).foreign(&[foreign(
            "file",
            "Write the path as a plain string, without a table.",
        )
        .unwrapped()]),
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
.required()
.setting();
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
    )
    .setting(),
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

pub const COGNITION: Table = Table::closed(&[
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
.foreign(&[NO_SUB_BRANCH, foreign("parent_steering", "Only a Recipe has this slot.")]);
