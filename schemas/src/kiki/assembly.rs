//! How Kiki puts a request together: the order of its sections, and who is offered which tool.

/// The sections of the built-in prompt in order, each with what follows it.
pub const SECTIONS: &[(&str, &str)] = &[
    ("system.identity", "\n\n"),
    ("system.language", "\n\n"),
    ("system.intent_tool_use", "\n\n"),
    ("system.reply_quality", "\n\n"),
    ("system.judgment_workflow", "\n\n"),
    ("system.coding", "\n\n"),
    ("system.delegation_brief_hygiene", "\n\n"),
    ("system.research", "\n\n"),
    ("system.public_artifacts", "\n\n"),
    ("system.context", "\n\n"),
    ("system.environment", "\n"),
    ("system.project", "\n"),
    ("system.ultimate_reminders", "\n"),
];

/// Variables that a native session fills with a fixed sentence, which points to the message that has the live data.
pub const POINTER_VARIABLES: &[&str] = &["now", "cwd", "cwd_listing", "agents_md"];

/// Variables that only an external executor gets a value for.
pub const EXTERNAL_VARIABLES: &[&str] =
    &["memory", "skills", "skills_section", "plugin_sections", "additional_dirs_info", "additional_dirs_section"];

/// Variables that come from the machine or the client.
pub const MACHINE_VARIABLES: &[&str] = &["os", "shell", "windows_notes", "reply_style_guide"];

/// The live blocks that `executor_prompt.include` can name, in the order in which they are sent.
pub const EXTERNAL_BLOCKS: &[&str] = &["agents_md", "memory_snapshot", "skill_catalog", "workspace_info"];

/// Tools whose description ends in live text, which an override leaves in place.
pub const PARTLY_LIVE_TOOLS: &[&str] = &["AgentRun", "AskUserQuestion", "ReadMediaFile", "WebSearch", "FetchURL"];

/// The members of each group in `disabled-tool-groups`.
pub const GROUP_MEMBERS: &[(&str, &[&str])] = &[
    ("agent", &["AgentRun", "AgentList", "AgentSend", "AgentNotify"]),
    ("fsRead", &["Read", "ReadMediaFile", "Glob", "Grep"]),
    ("fsWrite", &["Write", "Edit"]),
    ("shell", &["Bash"]),
    ("skill", &["Skill"]),
    ("question", &["AskUserQuestion"]),
    ("web", &["WebSearch", "FetchURL"]),
    ("plan", &["EnterPlanMode", "ExitPlanMode", "TodoList"]),
    ("task", &["TaskList", "TaskOutput", "TaskStop", "TaskWait"]),
    ("thread", &["ThreadCreate", "ThreadList", "ThreadRead", "ThreadSend", "ThreadWait"]),
    ("cron", &["Cron"]),
    ("goal", &["Goal"]),
    ("toolSelect", &["SelectTools", "CallTool"]),
];

/// Tools that took over from several, with the names of those.
pub const MERGED_TOOLS: &[(&str, &[&str])] = &[
    ("Cron", &["CronCreate", "CronList", "CronDelete"]),
    ("Goal", &["CreateGoal", "GetGoal", "UpdateGoal", "SetGoalBudget"]),
];

pub const NEVER_FOR_SUBAGENTS: &[&str] = &["MemoryWrite", "ThreadSend", "SendMessage", "Goal"];

/// A subagent gets these only where a list names them.
pub const BY_NAME_FOR_SUBAGENTS: &[&str] = &[
    "AskUserQuestion",
    "Cron",
    "EnterPlanMode",
    "ExitPlanMode",
    "ThreadCreate",
    "ThreadList",
    "ThreadRead",
    "ThreadWait",
];

/// The `tools` of the profiles that Kiki ships.
pub const SHIPPED_TOOLS: &[(&str, &[&str])] = &[
    (
        "agent",
        &[
            "AgentList",
            "AgentRun",
            "AgentSend",
            "AskUserQuestion",
            "Bash",
            "Cron",
            "Edit",
            "EnterPlanMode",
            "ExitPlanMode",
            "FetchURL",
            "Glob",
            "Goal",
            "Grep",
            "HistoryList",
            "HistoryRead",
            "HistorySearch",
            "MemoryRead",
            "MemorySearch",
            "MemoryWrite",
            "Read",
            "ReadMediaFile",
            "SendMessage",
            "Skill",
            "TaskList",
            "TaskOutput",
            "TaskStop",
            "TaskWait",
            "ThreadCreate",
            "ThreadList",
            "ThreadRead",
            "ThreadSend",
            "ThreadWait",
            "TodoList",
            "WebSearch",
            "Write",
        ],
    ),
    (
        "general",
        &[
            "Bash",
            "Edit",
            "FetchURL",
            "Glob",
            "Grep",
            "Read",
            "ReadMediaFile",
            "Skill",
            "TaskList",
            "TaskOutput",
            "TaskStop",
            "TodoList",
            "WebSearch",
            "Write",
        ],
    ),
    ("explore", &["Bash", "FetchURL", "Glob", "Grep", "Read", "ReadMediaFile", "WebSearch"]),
];
