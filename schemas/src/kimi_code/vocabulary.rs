//! The names that Kimi Code knows: tools, variables, and its own agents and skills.

use crate::Host;
use crate::family::{COMMON_TOOLS, COMMON_VARIABLES, Tools, Variables};

pub static TOOLS: Tools = Tools {
    host: Host::KimiCode,
    groups: &[
        COMMON_TOOLS,
        &[
            ("Agent", "Starts a subagent."),
            ("AgentSwarm", "Starts many subagents at once."),
            ("CreateGoal", "Sets a goal."),
            ("GetGoal", "Reads the goal."),
            ("UpdateGoal", "Changes the goal."),
            ("SetGoalBudget", "Sets the goal's budget."),
            ("CronCreate", "Schedules a prompt."),
            ("CronList", "Lists scheduled prompts."),
            ("CronDelete", "Removes a scheduled prompt."),
            ("NotifyUser", "Notifies the user."),
            ("select_tools", "Loads further tools."),
        ],
    ],
    legacy: &[
        "TowerExec",
        "WaitFor",
        "TowerInit",
        "TowerPlan",
        "TowerSpawn",
        "TowerMerge",
        "TowerRebase",
        "TowerTeardown",
        "TowerSend",
        "TowerFinding",
        "TowerReview",
        "TowerMission",
    ],
    open_prefixes: &[],
    delegation: "Agent",
    star_beside_others: false,
};

pub static VARIABLES: Variables = Variables {
    host: Host::KimiCode,
    groups: &[
        COMMON_VARIABLES,
        &[
            ("reply_rendering", "How replies are displayed."),
            ("coding_section", "The built-in section on coding."),
            ("delivering_work_section", "The built-in section on handing over work."),
            ("agents_section", "A whole section with the AGENTS.md files."),
            ("organization_section", "A whole section with the organisation's instructions."),
            ("notify_user_guidance", "Always empty."),
            ("todo_list_guidance", "Always empty."),
        ],
    ],
    removed: &["now"],
    always_empty: &["role_additional", "notify_user_guidance", "todo_list_guidance"],
};

/// The tools that start subagents.
pub const DELEGATING_TOOLS: [&str; 2] = ["Agent", "AgentSwarm"];

/// Tools that only some front ends or experiments send.
pub const UNSENT_TOOLS: [&str; 2] = ["NotifyUser", "select_tools"];

pub const MAIN_AGENT: &str = "agent";

/// The agents that one with no `subagents` key may start, beside the user's own.
pub const DEFAULT_SUBAGENTS: [&str; 3] = ["coder", "explore", "plan"];

#[derive(Debug)]
pub struct BuiltInAgent {
    pub name: &'static str,
    /// Its prompt has nothing on changing code.
    pub is_read_only: bool,
    /// In the order in which its callers are told of them, with commas between.
    pub tools: &'static str,
}

/// In the order in which the `Agent` tool lists them.
pub static BUILT_IN_DEFINITIONS: [BuiltInAgent; 4] = [
    BuiltInAgent { name: "plan", is_read_only: true, tools: "Read,ReadMediaFile,Glob,Grep,WebSearch,FetchURL" },
    BuiltInAgent {
        name: MAIN_AGENT,
        is_read_only: false,
        tools: "Read,Write,Edit,Grep,Glob,Bash,TaskList,TaskOutput,TaskStop,CronCreate,CronList,CronDelete,\
                ReadMediaFile,TodoList,Skill,WebSearch,Agent,AgentSwarm,FetchURL,AskUserQuestion,ExitPlanMode,\
                CreateGoal,GetGoal,SetGoalBudget,UpdateGoal,mcp__*",
    },
    BuiltInAgent {
        name: "coder",
        is_read_only: false,
        tools: "Bash,CronCreate,CronDelete,CronList,Edit,Glob,Grep,Read,ReadMediaFile,Skill,TaskList,TaskOutput,\
                TaskStop,TodoList,WebSearch,FetchURL,Write,mcp__*",
    },
    BuiltInAgent { name: "explore", is_read_only: true, tools: "Bash,Read,ReadMediaFile,Glob,Grep,WebSearch,FetchURL" },
];

pub fn built_in_agent(name: &str) -> Option<&'static BuiltInAgent> {
    BUILT_IN_DEFINITIONS.iter().find(|agent| agent.name == name)
}

/// The built-in skills about Kimi Code itself, which `builtin_product_skills = false` hides.
pub const PRODUCT_SKILLS: &[&str] =
    &["mcp-config", "import-from-cc-codex", "update-config", "custom-theme", "check-kimi-code-docs"];

pub const OTHER_BUILT_IN_SKILLS: &[&str] = &["write-goal", "sub-skill", "sub-skill.review", "sub-skill.consolidate"];

/// The built-in skills that the model is told of.
pub const LISTED_BUILT_IN_SKILLS: [&str; 3] = ["check-kimi-code-docs", "update-config", "write-goal"];
