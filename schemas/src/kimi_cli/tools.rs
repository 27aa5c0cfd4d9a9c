//! The tools that come with Kimi CLI. Paths are given without [`PREFIX`].

pub const PREFIX: &str = "kimi_cli.tools.";

pub const AGENT: &str = "Agent";
/// It needs a search service.
pub const SEARCH: &str = "SearchWeb";
/// It needs a model that takes images or video.
pub const READ_MEDIA: &str = "ReadMediaFile";

#[derive(Debug, PartialEq)]
pub struct Tool {
    /// The usual spelling, then others that load the same class.
    pub paths: &'static [&'static str],
    pub doc: &'static str,
    /// The tool that does the same in Kimi Code.
    pub successor: Option<&'static str>,
}

impl Tool {
    pub fn path(&self) -> String {
        format!("{PREFIX}{}", self.paths[0])
    }

    pub fn class(&self) -> &'static str {
        class(self.paths[0])
    }
}

/// What follows the last colon, or all of a path that has none.
pub fn class(path: &str) -> &str {
    path.rsplit_once(':').map_or(path, |(_, class)| class)
}

pub fn find(path: &str) -> Option<&'static Tool> {
    let path = path.strip_prefix(PREFIX)?;
    ALL.iter().find(|tool| tool.paths.contains(&path))
}

/// The offered tool of this class.
pub fn named(class: &str) -> Option<&'static Tool> {
    offered().iter().find(|tool| tool.class() == class)
}

/// The `tools` of the built-in agent.
pub fn defaults() -> &'static [Tool] {
    &ALL[..17]
}

/// Those worth offering to a user.
pub fn offered() -> &'static [Tool] {
    &ALL[..19]
}

const fn tool(paths: &'static [&'static str], successor: &'static str, doc: &'static str) -> Tool {
    Tool { paths, doc, successor: if successor.is_empty() { None } else { Some(successor) } }
}

static ALL: [Tool; 22] = [
    tool(&["agent:Agent", "agent:AgentTool"], "Agent", "Launches a subagent."),
    tool(&["ask_user:AskUserQuestion"], "AskUserQuestion", "Asks the user to choose."),
    tool(&["todo:SetTodoList"], "TodoList", "Keeps a to-do list."),
    tool(&["shell:Shell"], "Bash", "Runs a shell command."),
    tool(&["background:TaskList"], "TaskList", "Lists background tasks."),
    tool(&["background:TaskOutput"], "TaskOutput", "Reads a background task's output."),
    tool(&["background:TaskStop"], "TaskStop", "Stops a background task."),
    tool(&["file:ReadFile", "file.read:ReadFile"], "Read", "Reads a text file."),
    tool(
        &["file:ReadMediaFile", "file.read_media:ReadMediaFile"],
        "ReadMediaFile",
        "Reads an image or video. A text-only model does not get it.",
    ),
    tool(&["file:Glob", "file.glob:Glob"], "Glob", "Finds files by name."),
    tool(&["file:Grep", "file.grep_local:Grep"], "Grep", "Searches inside files."),
    tool(&["file:WriteFile", "file.write:WriteFile"], "Write", "Writes a file."),
    tool(&["file:StrReplaceFile", "file.replace:StrReplaceFile"], "Edit", "Replaces text in a file."),
    tool(&["web:SearchWeb", "web.search:SearchWeb"], "WebSearch", "Searches the web, if a search service is set."),
    tool(&["web:FetchURL", "web.fetch:FetchURL"], "FetchURL", "Fetches a web page."),
    tool(&["plan:ExitPlanMode"], "ExitPlanMode", "Submits a plan and leaves plan mode."),
    tool(&["plan.enter:EnterPlanMode"], "", "Enters plan mode."),
    tool(&["think:Think"], "", "Records a thought."),
    tool(&["dmail:SendDMail"], "", "Goes back to a checkpoint with a message."),
    tool(&["test:Plus"], "", "Adds two numbers, for tests."),
    tool(&["test:Compare"], "", "Compares two numbers, for tests."),
    tool(&["test:Panic"], "", "Fails, for tests."),
];

#[derive(Debug)]
pub struct Removed {
    pub path: &'static str,
    pub last_version: &'static str,
    pub replacement: Option<&'static str>,
    /// The replacement is the same tool under a new name.
    pub is_renamed: bool,
}

pub fn find_removed(path: &str) -> Option<&'static Removed> {
    let path = path.strip_prefix(PREFIX)?;
    REMOVED.iter().find(|removed| removed.path == path)
}

const fn renamed(path: &'static str, last_version: &'static str, replacement: &'static str) -> Removed {
    Removed { path, last_version, replacement: Some(replacement), is_renamed: true }
}

const fn dropped(path: &'static str, last_version: &'static str, nearest: Option<&'static str>) -> Removed {
    Removed { path, last_version, replacement: nearest, is_renamed: false }
}

static REMOVED: &[Removed] = &[
    renamed("bash:Bash", "0.56", "shell:Shell"),
    renamed("task:Task", "0.56", "agent:Agent"),
    renamed("file.grep:Grep", "0.57", "file:Grep"),
    renamed("multiagent:Task", "1.24", "agent:Agent"),
    renamed("multiagent.task:Task", "1.24", "agent:Agent"),
    renamed("dmail:DMail", "0.15", "dmail:SendDMail"),
    dropped("file:PatchFile", "0.56", Some("file:StrReplaceFile")),
    dropped("file.patch:PatchFile", "0.56", Some("file:StrReplaceFile")),
    dropped("multiagent:CreateSubagent", "1.24", None),
    dropped("multiagent.create:CreateSubagent", "1.24", None),
];
