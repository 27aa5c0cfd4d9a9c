//! Kiki's tools, executors and body variables.

use crate::Host;
use crate::family::{COMMON_TOOLS, COMMON_VARIABLES, Tools, Variables};

pub static TOOLS: Tools = Tools {
    host: Host::Kiki,
    groups: &[
        COMMON_TOOLS,
        &[
            ("AgentRun", "Starts a subagent."),
            ("AgentList", "Lists subagents."),
            ("AgentSend", "Messages a subagent."),
            ("AgentNotify", "Notifies the caller."),
            ("EnterPlanMode", "Starts plan mode."),
            ("TaskWait", "Waits for a background task."),
            ("ThreadCreate", "Starts a thread."),
            ("ThreadList", "Lists threads."),
            ("ThreadRead", "Reads a thread."),
            ("ThreadSend", "Messages another thread. Subagents never get it."),
            ("ThreadWait", "Waits for a thread."),
            ("Cron", "Manages scheduled prompts."),
            ("Goal", "Manages the goal. Subagents never get it."),
            ("SelectTools", "Loads further tools."),
            ("CallTool", "Calls a tool that was loaded later."),
            ("MemoryRead", "Reads a memory."),
            ("MemorySearch", "Searches memories."),
            ("MemoryWrite", "Stores a memory. Subagents never get it."),
            ("HistoryList", "Lists past sessions."),
            ("HistoryRead", "Reads a past session."),
            ("HistorySearch", "Searches past sessions."),
            ("SendMessage", "Messages the user. Subagents never get it."),
            ("RoomRead", "Reads a room."),
            ("RoomAdd", "Adds a member to a room."),
            ("ReadMessageHistory", "Reads earlier messages."),
            ("BrowserConnections", "Lists browser connections."),
            ("BrowserTabs", "Lists browser tabs."),
        ],
    ],
    legacy: &["CronCreate", "CronList", "CronDelete", "CreateGoal", "GetGoal", "UpdateGoal", "SetGoalBudget"],
    open_prefixes: &["plugin__", "browser__"],
    delegation: "AgentRun",
    star_beside_others: true,
};

pub const TOOL_GROUPS: &[&str] = &[
    "agent",
    "fsRead",
    "fsWrite",
    "shell",
    "skill",
    "question",
    "web",
    "plan",
    "task",
    "thread",
    "cron",
    "goal",
    "toolSelect",
    "board",
];

pub const NATIVE: &str = "native";

/// The executors known to be built in. The list is open.
pub const EXECUTORS: &[&str] = &[
    NATIVE,
    "codex-app-server",
    "agy-cli",
    "claude-acp",
    "codex-acp",
    "cursor-acp",
    "gemini-acp",
    "grok-acp",
    "kimi-acp",
    "opencode-acp",
    "antigravity-acp",
    "kiro-acp",
    "copilot-acp",
    "droid-acp",
    "devin-acp",
    "deepseek-acp",
    "dsh-acp",
];

pub static VARIABLES: Variables = Variables {
    host: Host::Kiki,
    groups: &[
        COMMON_VARIABLES,
        &[
            ("now", "The current time."),
            ("memory", "What the agent remembers."),
            ("persona", "Where the persona goes."),
            ("parent_prompt", "The same as `base_prompt`."),
            ("builtin_prompt", "The built-in prompt."),
            ("delegation_context", "The delegation notice; empty for the main agent."),
        ],
    ],
    removed: &[],
    always_empty: &["role_additional"],
};

/// The efforts that Kiki's docs mention. A model may list others.
pub const EFFORTS: &[&str] = &["low", "medium", "high", "xhigh", "max", "on", "off"];

/// The keys of `request_params` that providers commonly take. The list is open.
pub const REQUEST_PARAMETERS: &[(&str, &str)] = &[
    ("temperature", "The sampling temperature."),
    ("top_p", "The share of probability to sample from."),
    ("top_k", "How many of the likeliest tokens to sample from."),
    ("min_p", "The least probability of a token, relative to the likeliest."),
    ("seed", "Makes sampling repeatable, where the provider can."),
    ("frequency_penalty", "Discourages tokens by how often they have appeared."),
    ("presence_penalty", "Discourages tokens that have appeared."),
    ("repetition_penalty", "Discourages repeated tokens."),
    ("service_tier", "The provider's service tier."),
    ("parallel_tool_calls", "Whether the model may call several tools at once."),
];
