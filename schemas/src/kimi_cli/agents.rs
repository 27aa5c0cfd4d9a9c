//! The agents that come with Kimi CLI. All of them render the built-in template.

use super::tools::{self, Tool};

#[derive(Debug, PartialEq)]
pub struct BuiltInAgent {
    pub name: &'static str,
    pub is_subagent: bool,
    tools: Tools,
}

#[derive(Debug, PartialEq)]
enum Tools {
    Default,
    /// The default tools, with this class after the first.
    DefaultAnd(&'static str),
    Only(&'static [&'static str]),
}

pub static DEFAULT: BuiltInAgent = BuiltInAgent { name: "default", is_subagent: false, tools: Tools::Default };

static OKABE: BuiltInAgent = BuiltInAgent { name: "okabe", is_subagent: false, tools: Tools::DefaultAnd("SendDMail") };

const fn subagent(name: &'static str, classes: &'static [&'static str]) -> BuiltInAgent {
    BuiltInAgent { name, is_subagent: true, tools: Tools::Only(classes) }
}

/// What `extend: default` lists.
pub static SUBAGENTS: [BuiltInAgent; 3] = [
    subagent(
        "coder",
        &["Shell", "ReadFile", "ReadMediaFile", "Glob", "Grep", "WriteFile", "StrReplaceFile", "SearchWeb", "FetchURL"],
    ),
    subagent("explore", &["Shell", "ReadFile", "ReadMediaFile", "Glob", "Grep", "SearchWeb", "FetchURL"]),
    subagent("plan", &["ReadFile", "ReadMediaFile", "Glob", "Grep", "SearchWeb", "FetchURL"]),
];

pub fn all() -> impl Iterator<Item = &'static BuiltInAgent> {
    [&DEFAULT, &OKABE].into_iter().chain(&SUBAGENTS)
}

pub fn subagent_names() -> Vec<&'static str> {
    SUBAGENTS.iter().map(|agent| agent.name).collect()
}

impl BuiltInAgent {
    pub fn tools(&self) -> Vec<&'static Tool> {
        let (first, rest) = tools::defaults().split_at(1);
        match self.tools {
            Tools::Default => tools::defaults().iter().collect(),
            Tools::DefaultAnd(class) => first.iter().chain(tools::named(class)).chain(rest).collect(),
            Tools::Only(classes) => classes.iter().filter_map(|class| tools::named(class)).collect(),
        }
    }
}
