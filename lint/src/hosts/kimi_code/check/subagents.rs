//! `subagents` lists that name no agent, or that the agent has no tool to use.

use std::cell::LazyCell;

use promptls_schemas::family::DELEGATION_TOOLS;
use promptls_schemas::kimi_code::{AGENT, DELEGATING_TOOLS};

use crate::fault::{Cause, Wording};
use crate::finding::Edit;
use crate::hosts::Verdict;
use crate::hosts::family::frontmatter;
use crate::hosts::kimi_code::agents::{Agents, Definition};
use crate::hosts::kimi_code::home::Home;
use crate::suggest::{KnownNames, Near, did_you_mean};
use crate::syntax::edit::{self, Editor};
use crate::syntax::{self, Node, Text};
use crate::wording::code;
use crate::{Document, Fault, Fix, Severity, Span, Workspace, limits, rules, say};

/// `agents` are the home's own, or those of a plugin that would join them.
pub fn check(workspace: &Workspace, home: &Home, agents: &Agents) -> Verdict {
    let rosters = || [agents.roster(workspace), home.agents.roster(workspace)];
    let known = LazyCell::new(|| {
        let mut names: Vec<&str> = rosters().iter().flat_map(|roster| roster.all()).map(Definition::name).collect();
        names.sort_unstable();
        names.dedup();
        KnownNames::from_iter(names)
    });
    let mut verdict = Verdict::default();
    for definition in agents.roster(workspace).all() {
        let (Some(file), Some(entry)) = (definition.as_file(), definition.entry("subagents")) else { continue };
        let listed = entry.value.comma_list();
        if !file.standing.is_judged || listed.is_empty() {
            continue;
        }
        if let Some(cause) = why_unusable(definition) {
            verdict.faults.push(Fault::new(&rules::INEFFECTIVE_SETTING, entry.key.span, cause));
        }
        if listed.len() == 1 && listed[0].value == "*" {
            continue;
        }
        for name in listed.into_iter().take(limits::FINDINGS_SOUGHT) {
            if name.is_empty() || rosters().iter().any(|roster| !roster.indexes_of(&name).is_empty()) {
                continue;
            }
            let near = known.nearest(&name);
            if near.is_none() && home.layout.home.is_none() {
                let why = say!("There is no Kimi Code home here, so subagents that it may define were not looked up.");
                verdict.skip(file.id(), why);
                continue;
            }
            let fault = Fault::new(&rules::UNKNOWN_AGENT, name.span, SubagentFault::Unknown { name, near });
            verdict.faults.push(fault.with_severity(Severity::Warning));
        }
    }
    verdict
}

fn why_unusable(definition: &Definition) -> Option<SubagentFault> {
    if definition.can_delegate() {
        return None;
    }
    let Some(tools) = definition.tools() else { return Some(SubagentFault::ToolsDisallowed) };
    if tools.iter().any(|tool| DELEGATING_TOOLS.contains(&tool.as_str())) {
        return Some(SubagentFault::ToolsDisallowed);
    }
    // Another program's name for the tool has a fault of its own, whose fix mends this one too.
    let is_misnamed = tools.iter().any(|tool| tool == "*" || DELEGATION_TOOLS.contains(&tool.as_str()));
    (!is_misnamed).then_some(SubagentFault::ToolsNotListed)
}

#[derive(Debug)]
enum SubagentFault {
    Unknown { name: Text, near: Option<Near> },
    ToolsNotListed,
    ToolsDisallowed,
}

impl Cause for SubagentFault {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let document = workspace.document(span.file);
        match self {
            SubagentFault::Unknown { name, near } => {
                let wording = Wording::new(say!("No agent is named {name}, so delegating to it fails.", name = code(name)));
                match near {
                    Some(near) => wording.and(did_you_mean(Some(near))).fix(name.correct_to(near)),
                    None => wording.and(say!("Add that agent, or remove the name.")),
                }
            }
            SubagentFault::ToolsNotListed => Wording::new(say!(
                "`tools` has neither `Agent` nor `AgentSwarm`, so this agent cannot start subagents. Add one of them."
            ))
            .fix(add_agent_tool(&document)),
            SubagentFault::ToolsDisallowed => Wording::new(say!(
                "`disallowedTools` leaves neither `Agent` nor `AgentSwarm`, so this agent cannot start subagents. Allow one of them, or remove `subagents`."
            ))
            .fix(frontmatter::remove_at(&document, &AGENT, span, "subagents")),
        }
    }
}

fn add_agent_tool(document: &Document) -> Option<Fix> {
    let editor = Editor::new(document, AGENT.syntax);
    let edits = match syntax::parse(document, AGENT.syntax).table().get("tools")? {
        Node::Text(list) if list.trim().is_empty() => editor.set(&["tools"], &"Agent".into())?,
        Node::Text(list) => {
            let end = list.trim_end().len();
            vec![Edit { span: list.span_of(end..end), text: ", Agent".to_owned() }]
        }
        _ => editor.append(&["tools"], &"Agent".into())?,
    };
    Some(edit::guess(say!("Add `Agent` to `tools`"), edits))
}
