//! Entries of `exclude_tools` that exclude nothing.

use promptls_schemas::kimi_cli::tools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Scope, removal};
use crate::finding::Tag;
use crate::hosts::kimi_cli::merged::ListedTool;
use crate::hosts::kimi_cli::tool_paths::meant_tool;
use crate::suggest::nearest;
use crate::syntax::Text;
use crate::wording::code;
use crate::{Cause, Fault, Severity, Span, Wording, Workspace, limits, rules, say};

#[derive(Debug)]
struct Unmatched {
    exclusion: Text,
    why: Why,
}

#[derive(Debug)]
enum Why {
    Wildcard,
    /// The tool that it means is loaded under this path.
    OtherSpelling(String),
    Mcp,
    NotLoaded,
    Unknown,
}

pub fn check(scope: &Scope) -> Vec<Fault> {
    let mut working = FxHashSet::<Span>::default();
    let mut gravest = FxHashMap::<Span, Fault>::default();
    for agent in scope.agents.iter().filter(|agent| agent.exclusions().next().is_some()) {
        let listed = agent.tools();
        let paths: FxHashSet<&str> = listed.iter().map(|tool| &*tool.path).collect();
        for exclusion in agent.exclusions().take(limits::FINDINGS_SOUGHT) {
            if !agent.is_whole() || paths.contains(&**exclusion) {
                working.insert(exclusion.span);
                continue;
            }
            let fault = unmatched(exclusion, &listed);
            if gravest.get(&exclusion.span).is_none_or(|known| fault.severity > known.severity) {
                gravest.insert(exclusion.span, fault);
            }
        }
    }
    gravest.into_values().filter(|fault| !working.contains(&fault.span)).collect()
}

/// A warning if what the exclusion was meant to remove is loaded. If that is absent anyway, no harm is done.
fn unmatched(exclusion: &Text, listed: &[ListedTool]) -> Fault {
    const MOST_COMPARED: usize = 200;
    let loaded = listed.iter().filter(|tool| !tool.is_excluded).take(MOST_COMPARED).map(|tool| &*tool.path);
    let is_removed = tools::find_removed(exclusion).is_some();
    let is_known = is_removed || tools::find(exclusion).is_some();
    let meant = meant_tool(exclusion).filter(|meant| meant.is_certain || !is_removed);
    let is_meant = |path: &&str| {
        meant.is_some_and(|meant| tools::find(path) == Some(meant.tool))
            || tools::class(path) == tools::class(exclusion)
    };
    let why = if exclusion.contains('*') {
        Why::Wildcard
    } else if let Some(path) = loaded.clone().find(is_meant) {
        Why::OtherSpelling(path.to_owned())
    } else if !is_known && let Some(near) = nearest(exclusion, loaded) {
        Why::OtherSpelling(near.name)
    } else if exclusion.starts_with("mcp") {
        Why::Mcp
    } else if is_known || meant.is_some() || exclusion.contains(':') && !exclusion.starts_with("kimi_cli") {
        Why::NotLoaded
    } else {
        Why::Unknown
    };
    let severity = if let Why::NotLoaded = why { Severity::Hint } else { Severity::Warning };
    let cause = Unmatched { exclusion: exclusion.clone(), why };
    Fault::new(&rules::UNMATCHED_EXCLUSION, exclusion.span, cause).with_severity(severity)
}

impl Cause for Unmatched {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let path = code(&self.exclusion);
        let wording = Wording::new(say!("{path} equals no entry of the agent's tools, so it excludes nothing.", path));
        match &self.why {
            Why::Wildcard => wording.and(say!("There are no wildcards; list each tool.")),
            Why::OtherSpelling(path) => wording
                .and(say!("{path} stays enabled; write exactly that.", path = code(path)))
                .fix(self.exclusion.replace_with(path)),
            Why::Mcp => {
                wording.and(say!("MCP and plugin tools cannot be excluded here.")).fix(removal(workspace, span))
            }
            Why::NotLoaded => wording.and(say!("The agent does not load that tool anyway.")).tag(Tag::Unused),
            Why::Unknown => {
                wording.and(say!("Write a tool's whole path, or remove the entry.")).fix(removal(workspace, span))
            }
        }
    }
}
