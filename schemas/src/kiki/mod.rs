//! What Kiki accepts.

pub mod assembly;
pub mod cognition;
pub mod config;
pub mod executor;
pub mod model;
pub mod overrides;
pub mod persona;
pub mod profile;
pub mod recipe;
pub mod registry;
pub mod sections;
pub mod space;
pub mod vocabulary;

use crate::family::{self, SkillFormat};
use crate::shape::{Key, Shape, Table, Unknown, key};
use crate::{Body, FileKind, Host, Syntax, YamlDialect};

pub const FILE_KINDS: &[&FileKind] = &[
    &CONFIG,
    &SPACE,
    &PROJECT_SETTINGS,
    &OVERRIDE_FILE,
    &RECIPE,
    &PROFILE,
    &SYSTEM,
    &ROUTE,
    &PERSONA,
    &HOOK_RULES,
    &SKILL,
    &FLAT_SKILL,
    &COMMAND,
    &PROMPT_TEXT,
];

const fn toml(id: &'static str, table: &'static Table, refusal: &'static str) -> FileKind {
    FileKind {
        id,
        host: Host::Kiki,
        syntax: Syntax::Toml,
        body: Body::Verbatim,
        shape: Shape::Table(table),
        refusal,
        strict_utf8: false,
    }
}

const fn markdown(id: &'static str, table: &'static Table, refusal: &'static str) -> FileKind {
    FileKind { syntax: Syntax::Frontmatter(YamlDialect::JsYaml), body: Body::Placeholders, ..toml(id, table, refusal) }
}

pub static CONFIG: FileKind = toml("kiki-config", &config::CONFIG, "Kiki ignores the whole configuration");
pub static SPACE: FileKind = toml("kiki-home", &space::SPACE, "Kiki cannot open this space");
pub static PROJECT_SETTINGS: FileKind =
    toml("kiki-local", &space::PROJECT_SETTINGS, "Kiki cannot read this project's settings");
pub static OVERRIDE_FILE: FileKind =
    toml("kiki-overrides", &overrides::FILE, "agents that use this file fail to start");
pub static RECIPE: FileKind =
    FileKind { strict_utf8: true, ..toml("kiki-recipe", &recipe::MANIFEST, "Kiki refuses this Recipe") };
pub static PROFILE: FileKind = markdown("kiki-profile", &profile::PROFILE, "Kiki skips this profile");
pub static SYSTEM: FileKind = markdown("kiki-system", &profile::SYSTEM, "Kiki ignores SYSTEM.md");
pub static ROUTE: FileKind = markdown("kiki-route", &profile::ROUTE, "Kiki skips this route");
pub static PERSONA: FileKind =
    FileKind { body: Body::Verbatim, ..markdown("kiki-persona", &persona::PERSONA, "Kiki discards this persona") };
pub static HOOK_RULES: FileKind = toml("kiki-hooks", &sections::HOOK_FILE, "Kiki loads no rule from this file");
pub static SKILL: FileKind =
    markdown("kiki-skill", &skill(&[family::FOLDER_SKILL_KEYS, TYPE, family::SKILL_KEYS, HOOKS]), SKIPS_SKILL);
pub static FLAT_SKILL: FileKind =
    markdown("kiki-flat-skill", &skill(&[family::FLAT_SKILL_KEYS, TYPE, family::SKILL_KEYS, HOOKS]), SKIPS_SKILL);
pub static COMMAND: FileKind =
    markdown("kiki-command", &skill(&[family::FLAT_SKILL_KEYS, family::SKILL_KEYS]), "Kiki skips this command");

/// The text of a Recipe slot or of a model's cognition, or a persona's examples.
pub static PROMPT_TEXT: FileKind = FileKind {
    id: "kiki-prompt-text",
    host: Host::Kiki,
    syntax: Syntax::Text,
    body: Body::Verbatim,
    shape: Shape::Any,
    refusal: "agents that use this file fail to start",
    strict_utf8: true,
};

pub static SKILLS: SkillFormat = SkillFormat::new(
    &SKILL,
    &FLAT_SKILL,
    &[("KIKI_SKILL_DIR", "The skill's folder."), ("KIKI_SESSION_ID", "The session's id.")],
);

const SKIPS_SKILL: &str = "Kiki skips this skill";
const TYPE: &[Key] = &[family::SKILL_TYPE];
const HOOK: Table = Table::new(
    Unknown::Tolerated,
    &[&[
        key("event", Shape::NON_BLANK, "When the script runs.").required(),
        key("command", Shape::NON_BLANK, "The command to run.").required(),
    ]],
);
const HOOKS: &[Key] = &[key(
    "hooks",
    Shape::OneOf(&[Shape::list(&Shape::Table(&HOOK)), Shape::map(&Shape::list(&Shape::Any))]),
    "Scripts that run on events while the skill is active.",
)
.nullable()];

const fn skill(groups: &'static [&'static [Key]]) -> Table {
    Table::new(Unknown::Tolerated, groups)
}
