//! The override block, which every surface shares, and the override file.

use crate::shape::{Foreign, Key, Meaning, Nested, Shape, Table, Text, foreign, key};

/// The most bytes in an override file.
pub const FILE_BYTES: usize = 1 << 20;
/// What a field's id starts with.
pub const FIELD_GROUPS: [&str; 3] = ["system", "tool", "delegation"];

pub const IDS_UNDER_FIELDS: Nested = Nested {
    under: "fields",
    test: |key| key.split('.').next().is_some_and(|group| FIELD_GROUPS.contains(&group)),
    advice: "Field ids go one level down, under `fields`.",
};

pub const FIELD_ID: Text = Text::ANY.meaning(Meaning::FieldId);
pub const TEMPLATE: Shape = Text::ANY.meaning(Meaning::Template).shape();
pub const SAME_OR_OFF: Shape = Shape::Words(&["same", "off"]);
pub const SCHEMA_VERSION: Key =
    key("schema_version", Shape::integer(1.0, 1.0), "The format's version, which is 1.").required();

const FIELDS: Key = key(
    "fields",
    Shape::Map { key: FIELD_ID, value: &TEMPLATE },
    "Prompt fields by id. They beat the `files` beside them.",
);

const PART_KEYS: &[Key] = &[
    key(
        "files",
        Shape::list(&Text::NON_BLANK.meaning(Meaning::Path).shape()),
        "Override files, relative to the Kiki home. A later file wins.",
    ),
    FIELDS,
];

pub const NO_SUB_BRANCH: Foreign =
    foreign("sub", "Subagents use the common part: write these keys one level up.").dissolved();
const NOT_HERE: &[Foreign] = &[
    NO_SUB_BRANCH,
    foreign("common", "The common part has no key of its own: write these keys one level up.").dissolved(),
    foreign("variables", "Variables are defined only in `[prompt.variables]` of config.toml."),
];

/// A block with no position branches.
pub const PART: Table = Table::closed(&[PART_KEYS]).foreign(NOT_HERE).nested(&IDS_UNDER_FIELDS);

const BRANCH: Shape = Shape::OneOf(&[SAME_OR_OFF, Shape::Table(&PART)]);

pub const BLOCK: Shape = Shape::Table(
    &Table::closed(&[
        PART_KEYS,
        &[
            key("main", BRANCH, "For the session's own agent: `same`, `off`, or overrides used instead of the common ones."),
            key("independent", BRANCH, "For an agent that an outside caller started: `same`, `off`, or overrides used instead of the common ones."),
        ],
    ])
    .foreign(NOT_HERE).nested(&IDS_UNDER_FIELDS),
);

const BRANCH_ADVICE: &str = "An override file has no branches. List it under that branch's `files` instead.";

pub const FILE: Table = Table::closed(&[&[SCHEMA_VERSION, Key { doc: "Prompt fields by id.", ..FIELDS.required() }]])
    .nested(&IDS_UNDER_FIELDS)
    .foreign(&[
        foreign("files", "An override file cannot include others. List them all where this one is listed."),
        foreign("main", BRANCH_ADVICE),
        foreign("independent", BRANCH_ADVICE),
    ]);
