//! The frontmatter of `<home>/personas/<id>/persona.md`.

use super::model::THINKING_EFFORT;
use crate::family::is_joined_words;
use crate::shape::{Foreign, Key, Meaning, Pattern, Shape, Table, Text, foreign, key};

pub const FILE_BYTES: usize = 1 << 20;
pub const EXAMPLES_BYTES: usize = 256 << 10;

/// The name of a persona's folder.
pub const ID: Pattern = Pattern {
    expected: "lower-case letters and digits, joined by single `-`",
    regex: "^[a-z0-9]+(-[a-z0-9]+)*$",
    test: |id| is_joined_words(id, &['-']),
};

const fn text(name: &'static str, doc: &'static str) -> Key {
    key(name, Shape::NON_BLANK, doc).nullable()
}

const fn in_profile(name: &'static str) -> Foreign {
    foreign(name, "It belongs in the profile.")
}

const TEXTS: Shape = Shape::CommaList(&Shape::NON_BLANK);

const MEMORY: Table = Table::closed(&[&[key(
    "shared",
    Shape::CommaList(&Shape::Words(&["global", "workspace"])),
    "The shared memories that the persona can read. It may be `[]`.",
)
.required()]]);

pub const PERSONA: Table = Table::closed(&[&[
    key("name", Shape::NON_BLANK, "What the persona is called, in any language.").required(),
    text("title", "The persona's title, which the model is told."),
    text("job", "What the persona does. The model is not told."),
    key("profile", Text::NON_BLANK.meaning(Meaning::Agent).shape(), "The profile to run, unless one is named.")
        .nullable(),
    key("model_alias", Text::NON_BLANK.meaning(Meaning::Model).shape(), "The model to run on. It beats the profile's.")
        .nullable(),
    THINKING_EFFORT.nullable(),
    text("greeting", "The persona's first message."),
    key("greetings", TEXTS, "Other first messages.").nullable(),
    text("room_greeting", "The persona's first message in a room."),
    key("delivery", Shape::Words(&["reply", "message"]), "How the persona's answers reach the user.").nullable(),
    key("memory", Shape::Table(&MEMORY), "What the persona remembers.").nullable(),
    key("skills", Shape::CommaList(&Text::NON_BLANK.meaning(Meaning::Skill).shape()), "The persona's skills.")
        .nullable(),
    key("tags", TEXTS, "Labels for the list of personas.").nullable(),
    text("notes", "Notes for the user. The model is not told."),
    text("home_workspace", "The folder that the persona works in."),
]])
.foreign(&[
    foreign("description", "A persona's description is the text below the frontmatter."),
    foreign("model", "Write `model_alias`.").rename("model_alias"),
    in_profile("tools"),
    in_profile("disallowedTools"),
    in_profile("executor"),
    in_profile("prompt_overrides"),
    in_profile("allowed_subagents"),
    in_profile("preferred_subagents"),
    in_profile("deny_subagents"),
    in_profile("can_spawn_subagents"),
]);
