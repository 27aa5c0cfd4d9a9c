//! What Kiki and Kimi Code, which share ancestry, have in common: the form of their tables, and the skill keys.

use crate::shape::{Key, Meaning, Shape, Text, key};
use crate::{FileKind, Host};

/// A name with its one-line description.
pub type Described = (&'static str, &'static str);

/// The `${variables}` of a prompt body.
pub struct Variables {
    pub host: Host,
    pub groups: &'static [&'static [Described]],
    /// Names that the host no longer substitutes.
    pub removed: &'static [&'static str],
    pub always_empty: &'static [&'static str],
}

/// Each host has one table.
impl PartialEq for Variables {
    fn eq(&self, other: &Variables) -> bool {
        self.host == other.host
    }
}

impl Variables {
    pub fn all(&self) -> impl Iterator<Item = Described> + Clone + use<> {
        self.groups.iter().copied().flatten().copied()
    }

    pub fn describe(&self, name: &str) -> Option<&'static str> {
        self.all().find(|(known, _)| *known == name).map(|(_, description)| description)
    }
}

pub const COMMON_VARIABLES: &[Described] = &[
    ("cwd", "The working directory."),
    ("cwd_listing", "A listing of the working directory."),
    ("os", "The operating system."),
    ("shell", "The shell that runs commands."),
    ("agents_md", "The project's AGENTS.md files."),
    ("skills", "The list of skills; empty if the Skill tool is off."),
    ("additional_dirs_info", "Listings of the added folders."),
    ("product_name", "The host's name."),
    ("reply_style_guide", "The host's guide to reply style."),
    ("windows_notes", "Advice for Windows; empty elsewhere."),
    ("additional_dirs_section", "A whole section on the added folders, or nothing."),
    ("skills_section", "A whole section on skills, or nothing."),
    ("plugin_sections", "The sections that plugins add."),
    ("role_additional", "Always empty."),
    ("base_prompt", "The prompt of SYSTEM.md if there is one, else the built-in prompt."),
];

/// Kimi CLI's variables, each with the name that it has in these hosts.
pub const KIMI_CLI_VARIABLES: &[(&str, &str)] = &[
    ("KIMI_WORK_DIR", "cwd"),
    ("KIMI_WORK_DIR_LS", "cwd_listing"),
    ("KIMI_AGENTS_MD", "agents_md"),
    ("KIMI_SKILLS", "skills"),
    ("KIMI_ADDITIONAL_DIRS_INFO", "additional_dirs_info"),
    ("KIMI_OS", "os"),
    ("KIMI_SHELL", "shell"),
    ("KIMI_NOW", "now"),
    ("ROLE_ADDITIONAL", "role_additional"),
];

/// The names that `tools` lists can hold.
pub struct Tools {
    pub host: Host,
    pub groups: &'static [&'static [Described]],
    /// Accepted, but not worth offering.
    pub legacy: &'static [&'static str],
    /// Names with these prefixes come from outside the host, so any of them may exist.
    pub open_prefixes: &'static [&'static str],
    /// The tool that starts a subagent.
    pub delegation: &'static str,
    /// `*` means every tool even beside other entries.
    pub star_beside_others: bool,
}

impl Tools {
    pub fn all(&self) -> impl Iterator<Item = Described> + Clone + use<> {
        self.groups.iter().copied().flatten().copied()
    }
}

pub const COMMON_TOOLS: &[Described] = &[
    ("Read", "Reads a text file."),
    ("ReadMediaFile", "Reads an image or a video."),
    ("Glob", "Finds files by name."),
    ("Grep", "Searches file contents."),
    ("Write", "Writes a file."),
    ("Edit", "Changes part of a file."),
    ("Bash", "Runs shell commands."),
    ("Skill", "Loads a skill."),
    ("AskUserQuestion", "Asks the user a question."),
    ("WebSearch", "Searches the web."),
    ("FetchURL", "Fetches a web page."),
    ("ExitPlanMode", "Ends plan mode."),
    ("TodoList", "Keeps the to-do list."),
    ("TaskList", "Lists background tasks."),
    ("TaskOutput", "Reads a background task's output."),
    ("TaskStop", "Stops a background task."),
];

/// Other programs' names for [`COMMON_TOOLS`].
pub const FOREIGN_TOOLS: &[(&str, &str)] = &[
    ("Shell", "Bash"),
    ("ReadFile", "Read"),
    ("WriteFile", "Write"),
    ("StrReplaceFile", "Edit"),
    ("MultiEdit", "Edit"),
    ("SearchWeb", "WebSearch"),
    ("WebFetch", "FetchURL"),
    ("SetTodoList", "TodoList"),
    ("TodoWrite", "TodoList"),
    ("LS", "Glob"),
];

/// Every program's name for the tool that starts a subagent.
pub const DELEGATION_TOOLS: &[&str] = &["Task", "Agent", "AgentRun"];

pub const TOOL_LIST: Shape = Shape::CommaList(&Text::NON_BLANK.meaning(Meaning::Tool).shape());
pub const FOLDERS: Shape = Shape::list(&Text::ANY.meaning(Meaning::Path).shape());

/// How a host reads skills.
pub struct SkillFormat {
    /// `<folder>/SKILL.md`.
    pub in_folder: &'static FileKind,
    /// `<root>/<name>.md`.
    pub flat: &'static FileKind,
    pub variables: &'static [Described],
    /// How much of a description the model sees.
    pub listed_characters: Option<usize>,
    /// Whether anything can invoke a skill of type `reference`, as far as is known.
    pub invokes_references: bool,
    /// Whether a flat skill may be a link in a project's or an extra root.
    pub follows_flat_links: bool,
    /// Other tools' keys that promise behaviour and have none here, each with a sentence that says so.
    pub unkept_promises: &'static [Described],
}

impl SkillFormat {
    /// For a host with none of the limits.
    pub const fn new(in_folder: &'static FileKind, flat: &'static FileKind, variables: &'static [Described]) -> Self {
        SkillFormat {
            in_folder,
            flat,
            variables,
            listed_characters: None,
            invokes_references: true,
            follows_flat_links: true,
            unkept_promises: &[],
        }
    }
}

/// Each host has one table.
impl PartialEq for SkillFormat {
    fn eq(&self, other: &SkillFormat) -> bool {
        self.in_folder == other.in_folder
    }
}

/// What the hosts list for a flat skill that has no text.
pub const NO_DESCRIPTION: &str = "No description provided.";

const SKILL_NAME: &str = "The name that invokes the skill.";
const SKILL_DESCRIPTION: &str = "What the skill does; the model picks skills by this.";

pub const FOLDER_SKILL_KEYS: &[Key] = &[
    key("name", Text::NON_BLANK.declaring(Meaning::Skill).shape(), SKILL_NAME).required(),
    key("description", Shape::NON_BLANK, SKILL_DESCRIPTION).required(),
];

pub const FLAT_SKILL_KEYS: &[Key] = &[
    key("name", Text::ANY.declaring(Meaning::Skill).shape(), SKILL_NAME).nullable().lenient(),
    key("description", Shape::STRING, SKILL_DESCRIPTION).nullable().lenient(),
];

pub const SKILL_TYPE: Key = key(
    "type",
    Shape::Words(&["prompt", "inline", "flow", "reference"]),
    "How the skill is invoked. The default is `prompt`.",
)
.trimmed();

const fn when_to_use(name: &'static str) -> Key {
    key(name, Shape::STRING, "Tells the model when to choose this.").nullable().lenient()
}

const fn manual_only(name: &'static str) -> Key {
    key(name, Shape::Bool, "If `true`, only the user can invoke the skill.").nullable().lenient()
}

const fn hint(name: &'static str) -> Key {
    key(name, Shape::Any, "Shows the user what arguments to give.")
}

const fn has_children(name: &'static str) -> Key {
    key(name, Shape::Bool, "If `true`, skills in this skill's folder load as `parent.child`.").nullable().lenient()
}

pub const WHEN_TO_USE: Key = when_to_use("whenToUse");

pub const SKILL_KEYS: &[Key] = &[
    WHEN_TO_USE,
    when_to_use("when-to-use"),
    when_to_use("when_to_use"),
    manual_only("disableModelInvocation"),
    manual_only("disable-model-invocation"),
    manual_only("disable_model_invocation"),
    hint("argumentHint"),
    hint("argument-hint"),
    hint("argument_hint"),
    key(
        "arguments",
        Shape::OneOf(&[Shape::STRING, Shape::list(&Shape::Any)]),
        "Names for the arguments, each usable as `$name`.",
    )
    .nullable()
    .lenient(),
    has_children("has-sub-skill"),
    has_children("hasSubSkill"),
    key("metadata", Shape::Any, "Free-form data about the skill."),
];

/// Whether `name` is runs of lower-case letters and digits, joined by single `separators`.
pub fn is_joined_words(name: &str, separators: &[char]) -> bool {
    name.split(separators)
        .all(|word| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()))
}
