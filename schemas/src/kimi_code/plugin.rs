//! A plugin's manifest and files, and the home's list of installed plugins.

use super::config::HOOKS;
use crate::shape::{Foreign, Key, Meaning, Pattern, Shape, Table, Text, Unknown, foreign, key, unchecked};
use crate::{Body, FileKind, Host, Syntax, YamlDialect};

/// From a plugin's root. The first hides the second.
pub const MANIFESTS: [&str; 2] = ["kimi.plugin.json", ".kimi-plugin/plugin.json"];

/// The limit of `systemPrompt`, and of the file at `systemPromptPath`.
pub const PROMPT_BYTES: usize = 32_768;

/// The limit of all plugins' prompts together.
pub const ALL_PROMPTS_BYTES: usize = 65_536;

pub const DROPS_PLUGIN: &str = "Kimi Code loads nothing of this plugin";
pub const DROPS_VALUE: &str = "Kimi Code drops it";

const fn kind(id: &'static str, syntax: Syntax, shape: Shape, refusal: &'static str) -> FileKind {
    FileKind { id, host: Host::KimiCode, syntax, body: Body::Verbatim, shape, refusal, strict_utf8: false }
}

pub static MANIFEST: FileKind = kind("kimi-code-plugin", Syntax::Json, Shape::Table(&MANIFEST_KEYS), DROPS_PLUGIN);
pub static INSTALLED: FileKind =
    kind("kimi-code-installed-plugins", Syntax::Json, Shape::Table(&INSTALLED_KEYS), "Kimi Code loads no plugin");
pub static COMMAND: FileKind =
    kind("kimi-code-command", Syntax::Frontmatter(YamlDialect::JsYaml), Shape::Any, "Kimi Code skips this command");
pub static PROMPT: FileKind = kind("kimi-code-plugin-prompt", Syntax::Text, Shape::Any, "Kimi Code drops this text");

const NAME: Pattern = Pattern {
    expected: "letters, digits, `_` and `-`, in parts joined by `.`, with an optional `@` and one more part",
    regex: r"^\s*[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*(@[A-Za-z0-9_-]+)?\s*$",
    test: is_plugin_name,
};

fn is_plugin_name(name: &str) -> bool {
    let is_part =
        |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    match name.split_once('@') {
        Some((own, source)) => own.split('.').all(is_part) && is_part(source),
        None => name.split('.').all(is_part),
    }
}

const PATH: Shape = Text::ANY.meaning(Meaning::Path).shape();
const PATHS: Shape = Shape::OneOf(&[PATH, Shape::list(&PATH)]);

const SESSION_START: Table = Table::new(
    Unknown::Tolerated,
    &[&[key("skill", Text::NON_BLANK.meaning(Meaning::Skill).shape(), "A skill of this plugin, without its prefix.")
        .required()]],
);

/// A value of the wrong type does no harm.
const fn displayed(name: &'static str, doc: &'static str) -> Key {
    key(name, Shape::Any, doc)
}

const fn unsupported(name: &'static str) -> Foreign {
    foreign(name, "It belongs to another plugin format. Remove it.").removable()
}

const MANIFEST_KEYS: Table = Table::new(
    Unknown::Tolerated,
    &[&[
        key("name", Text::NON_BLANK.matching(&NAME).shape(), "The plugin's name. In lower case it is its id.")
            .required(),
        displayed("version", "The version that users see.").common(),
        displayed("description", "What the plugin is for.").common(),
        key("skills", PATHS, "Folders of skills, each starting with `./`. `skills/` is not found by itself.").common(),
        key("agents", PATHS, "Folders of agents, each starting with `./`. The default is `./agents`."),
        key("commands", PATHS, "Folders or `.md` files of commands, each starting with `./`.").refusal(DROPS_VALUE),
        key("systemPrompt", Shape::STRING, "Text for the end of the built-in prompt.").refusal(DROPS_VALUE),
        key(
            "systemPromptPath",
            Text::NON_BLANK.meaning(Meaning::Path).shape(),
            "A file of text for the end of the built-in prompt. The path starts with `./`.",
        )
        .refusal(DROPS_VALUE),
        key("sessionStart", Shape::Table(&SESSION_START), "A skill that the main agent gets as a session starts.")
            .refusal(DROPS_VALUE),
        key(
            "skillInstructions",
            Shape::STRING,
            "Text that goes before each of this plugin's skills when it is loaded.",
        )
        .refusal(DROPS_VALUE),
        key("hooks", HOOKS, "Commands that run on events, in the plugin's root.")
            .refusal("Kimi Code does not run the hook"),
        displayed("keywords", "Words to find the plugin by."),
        displayed("author", "Who wrote the plugin."),
        displayed("homepage", "Where to read more."),
        displayed("license", "The plugin's licence."),
        unchecked("mcpServers"),
        unchecked("interface"),
    ]],
)
.foreign(&[
    unsupported("tools"),
    unsupported("apps"),
    unsupported("inject"),
    unsupported("configFile"),
    unsupported("config_file"),
    unsupported("bootstrap"),
]);

const RECORD: Table = Table::new(
    Unknown::Tolerated,
    &[&[
        key("root", PATH, "The plugin's folder, as an absolute path.").required(),
        key("id", Shape::STRING, "The prefix of the plugin's skills and commands.").lenient().common(),
        key("enabled", Shape::Bool, "Whether the plugin is active. The default is `false`.").lenient().common(),
    ]],
);

const INSTALLED_KEYS: Table = Table::new(
    Unknown::Tolerated,
    &[&[
        key("plugins", Shape::list(&Shape::Table(&RECORD)), "The installed plugins, in the order of their prompts.")
            .required(),
        unchecked("version"),
    ]],
);
