//! The prompt fields that Kiki registers.

use crate::Position;

/// The Kiki release that this registry describes.
pub const VERSION: &str = "0.3.4";

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub id: &'static str,
    /// What an override does, starting with a verb.
    pub summary: &'static str,
    pub owner: &'static str,
    pub consumer: &'static str,
    pub allow_empty: bool,
    pub variables: &'static [&'static str],
    pub required: &'static [&'static str],
    /// The only position in which the field applies.
    pub position: Option<Position>,
    /// Set on a deprecated field: the id that took over.
    pub replacement: Option<&'static str>,
}

pub fn fields() -> impl Iterator<Item = &'static Field> {
    PROMPT_FIELDS.iter().chain(TOOL_FIELDS.as_flattened())
}

/// Whether Kiki once had this id, and dropped it with no replacement.
pub fn is_removed(id: &str) -> bool {
    const TOWER_TOOLS: &[&str] =
        &["init", "finding", "inbox", "merge", "mission", "plan", "review", "send", "spawn", "status", "teardown"];
    id.strip_prefix("tool.tower-")
        .and_then(|rest| rest.split_once('.'))
        .is_some_and(|(tool, part)| TOWER_TOOLS.contains(&tool) && matches!(part, "description" | "guidance"))
}

/// Names that no field value may use.
pub const FORBIDDEN_VARIABLES: &[&str] =
    &["base_prompt", "parent_prompt", "builtin_prompt", "__proto__", "constructor", "prototype"];

/// Names that `[prompt.variables]` may not define, beside [`FORBIDDEN_VARIABLES`].
pub const RESERVED_VARIABLES: &[&str] = &[
    "role_additional",
    "product_name",
    "reply_style_guide",
    "os",
    "windows_notes",
    "shell",
    "now",
    "cwd",
    "cwd_listing",
    "agents_md",
    "additional_dirs_info",
    "additional_dirs_section",
    "skills",
    "skills_section",
    "plugin_sections",
];

const fn section(id: &'static str, summary: &'static str) -> Field {
    Field {
        id,
        summary,
        owner: "systemPrompt",
        consumer: "system",
        allow_empty: false,
        variables: &[],
        required: &[],
        position: None,
        replacement: None,
    }
}

const fn notice(id: &'static str, position: Position, summary: &'static str) -> Field {
    Field { owner: "delegation", consumer: "delegation", position: Some(position), ..section(id, summary) }
}

impl Field {
    const fn with(self, variables: &'static [&'static str], required: &'static [&'static str]) -> Field {
        Field { variables, required, ..self }
    }
}

const PROMPT_FIELDS: &[Field] = &[
    notice(
        "delegation.independent.notice",
        Position::Independent,
        "replaces the notice for an agent that an outside caller started",
    ),
    notice("delegation.sub.notice", Position::Sub, "replaces the notice that tells a subagent its role"),
    Field { allow_empty: true, ..section("system.shared", "adds text once to the end of every system prompt") },
    section("system.coding", "replaces the section on writing and changing code"),
    section("system.context", "replaces the section on managing a long context"),
    section("system.delegation_brief_hygiene", "replaces the section on briefing subagents"),
    section("system.environment", "replaces the section on the operating system, shell, time and working directory")
        .with(
            &["os", "shell", "windows_notes", "now", "cwd", "cwd_listing", "additional_dirs_section"],
            &["os", "windows_notes", "shell", "now", "cwd", "cwd_listing", "additional_dirs_section"],
        ),
    section("system.identity", "replaces the opening section, which says who the agent is")
        .with(&["product_name", "role_additional"], &["product_name", "role_additional"]),
    section("system.intent_tool_use", "replaces the section on reading the user's intent and using tools")
        .with(&["reply_style_guide"], &[]),
    section("system.judgment_workflow", "replaces the section on judgment and the order of work"),
    section("system.language", "replaces the language section of the system prompt"),
    section("system.project", "replaces the section that carries AGENTS.md, skills and plugins").with(
        &["agents_md", "memory", "skills_section", "plugin_sections"],
        &["agents_md", "skills_section", "plugin_sections"],
    ),
    section("system.public_artifacts", "replaces the section on text that others will see, such as commits"),
    section("system.reply_quality", "replaces the section on what makes a good reply"),
    section("system.reply_style", "replaces the style guide inside the section on intent and tool use")
        .with(&["reply_style_guide"], &["reply_style_guide"]),
    section("system.research", "replaces the section on research and data work"),
    section("system.ultimate_reminders", "replaces the closing reminders of the system prompt"),
];

/// A tool's two fields.
macro_rules! tool {
    ($id:literal, $name:literal, $does:literal $(, replaced by $new:literal)?) => {
        [
            tool!(@ $id, $name, "description", false, concat!("replaces the description of ", $name, ", which ", $does) $(, $new)?),
            tool!(@ $id, $name, "guidance", true, concat!("adds advice to the description of ", $name, ", which ", $does) $(, $new)?),
        ]
    };
    (@ $id:literal, $name:literal, $part:literal, $allow_empty:literal, $summary:expr $(, $new:literal)?) => {
        Field {
            owner: concat!("tool.", $id),
            consumer: concat!("tool:", $name),
            allow_empty: $allow_empty,
            $(replacement: Some(concat!("tool.", $new, ".", $part)),)?
            ..section(concat!("tool.", $id, ".", $part), $summary)
        }
    };
}

const TOOL_FIELDS: &[[Field; 2]] = &[
    tool!("agent-list", "AgentList", "lists subagents"),
    tool!("agent-run", "AgentRun", "starts a subagent"),
    tool!("agent-send", "AgentSend", "messages a subagent"),
    tool!("ask-user-question", "AskUserQuestion", "asks the user a question"),
    tool!("bash", "Bash", "runs shell commands"),
    tool!("create-goal", "CreateGoal", "set a goal", replaced by "goal"),
    tool!("cron-create", "CronCreate", "scheduled a prompt", replaced by "cron"),
    tool!("cron-delete", "CronDelete", "removed a scheduled prompt", replaced by "cron"),
    tool!("cron-list", "CronList", "listed scheduled prompts", replaced by "cron"),
    tool!("cron", "Cron", "manages scheduled prompts"),
    tool!("edit", "Edit", "changes part of a file"),
    tool!("enter-plan-mode", "EnterPlanMode", "starts plan mode"),
    tool!("exit-plan-mode", "ExitPlanMode", "ends plan mode"),
    tool!("fetch-url", "FetchURL", "fetches a web page"),
    tool!("get-goal", "GetGoal", "read the goal", replaced by "goal"),
    tool!("glob", "Glob", "finds files by name"),
    tool!("goal", "Goal", "manages the goal"),
    tool!("grep", "Grep", "searches file contents"),
    tool!("read-media-file", "ReadMediaFile", "reads an image or video"),
    tool!("read", "Read", "reads a text file"),
    tool!("set-goal-budget", "SetGoalBudget", "set the goal's budget", replaced by "goal"),
    tool!("skill", "Skill", "loads a skill"),
    tool!("task-list", "TaskList", "lists background tasks"),
    tool!("task-output", "TaskOutput", "reads a background task's output"),
    tool!("task-stop", "TaskStop", "stops a background task"),
    tool!("task-wait", "TaskWait", "waits for a background task"),
    tool!("thread-send", "ThreadSend", "messages another thread"),
    tool!("todo-list", "TodoList", "keeps the to-do list"),
    tool!("update-goal", "UpdateGoal", "changed the goal", replaced by "goal"),
    tool!("web-search", "WebSearch", "searches the web"),
    tool!("write", "Write", "writes a file"),
];
