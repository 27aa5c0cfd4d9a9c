//! `home.toml` and a project's `local.toml`.

use crate::shape::{Meaning, Pattern, Shape, Table, Text, Unknown, foreign, key, unchecked};

const SPACE_ID: Pattern =
    Pattern { expected: "an id that starts with `h-`", regex: "^h-", test: |id| id.starts_with("h-") };

const COLOUR: Pattern = Pattern {
    expected: "`#` and six hex digits",
    regex: "^#[0-9a-fA-F]{6}$",
    test: |colour| {
        colour.strip_prefix('#').is_some_and(|hex| hex.len() == 6 && hex.bytes().all(|byte| byte.is_ascii_hexdigit()))
    },
};

pub const SPACE: Table = Table::new(
    Unknown::Tolerated,
    &[&[
        key("schema", Shape::integer(1.0, 1.0), "The format's version, which is 1.").required(),
        key("id", Text::ANY.matching(&SPACE_ID).shape(), "The space's id.").required(),
        key("name", Shape::STRING, "The name shown to the user."),
        key("color", Text::ANY.matching(&COLOUR).shape(), "The colour shown to the user."),
        key("preset", Shape::STRING, "The preset that supplies the lowest layer of configuration."),
        key(
            "base",
            Text::NON_BLANK.meaning(Meaning::Path).shape(),
            "The absolute path of the home that this space builds on.",
        ),
        key("inherit", Shape::Table(&INHERIT), "What the space takes from its base."),
    ]],
);

const INHERIT: Table = Table::new(
    Unknown::Tolerated,
    &[&[
        key("config", Shape::Bool, "Whether the base home's config.toml applies. The default is `true`."),
        key("agents", Shape::Bool, "Whether the base home's profiles apply. The default is `true`."),
        key("skills", Shape::Bool, "Whether the base home's skills apply. The default is `true`."),
        key("mcp", Shape::Bool, "Whether the base home's MCP servers apply. The default is `true`."),
        key("appearance", Shape::Bool, "Whether the base home's appearance applies. The default is `true`."),
        key("generic_roots", Shape::Bool, "Whether `~/.agents/agents` is read. The default is `true`."),
        key("plugins", Shape::Bool, "Whether the base home's plugins apply. The default is `false`."),
        key(
            "credentials",
            Shape::Words(&["shared", "isolated"]),
            "Whether the space uses the base home's credentials. The default is `shared`.",
        ),
        key(
            "instructions",
            Shape::OneOf(&[Shape::Bool, Shape::Words(&["stack"])]),
            "Whether the base home's AGENTS.md applies, or `stack` for both. The default is `true`.",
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
