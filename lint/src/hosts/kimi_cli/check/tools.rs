//! Tool paths that do not load, and lists that are never loaded.

use promptls_schemas::kimi_cli::tools;
use rustc_hash::FxHashSet;

use super::remarks::{Remark, dormant};
use super::{Scope, assignment, outcome, removal};
use crate::fault::Verdict;
use crate::finding::Tag;
use crate::hosts::kimi_cli::merged::{MergedSpec, strings};
use crate::hosts::kimi_cli::tool_paths::{MeantTool, is_custom, meant_tool};
use crate::syntax::Text;
use crate::wording::{any_of, code, full_width_advice};
use crate::{Cause, Fault, Severity, Span, Wording, Workspace, limits, rules, say};

#[derive(Debug)]
enum ToolFault {
    Unknown(Text),
    /// `allowed_tools`, whose key is at `winner`, replaces a `tools` list that names these classes too.
    ReplacedList {
        lost: Vec<String>,
        winner: Span,
    },
}

pub fn check(scope: &Scope) -> Verdict {
    let mut loaded_entries = FxHashSet::<Span>::default();
    let mut loaded_lists = FxHashSet::<Span>::default();
    for agent in &scope.agents {
        loaded_lists.extend(agent.tool_list().map(|list| list.entry.key.span));
        // A base that is lost may exclude any of them.
        if agent.is_whole() || agent.setting("exclude_tools").is_some() || agent.file().base.is_none() {
            let loaded = agent.tools().into_iter().filter(|tool| !tool.is_excluded);
            loaded_entries.extend(loaded.filter_map(|tool| Some(tool.text?.span)));
        }
    }

    let mut verdict = Verdict::default();
    for &agent in &scope.specs {
        let spec = agent.file().spec();
        let mut lists = Vec::from_iter(spec.setting("allowed_tools"));
        if let Some(list) = spec.setting("tools") {
            match replaced_list(agent) {
                Some(fault) if !loaded_lists.contains(&list.key.span) => verdict.faults.push(fault),
                _ => lists.push(list),
            }
        }
        for path in lists.into_iter().flat_map(strings).take(limits::FINDINGS_SOUGHT) {
            if tools::find(path).is_some() || scope.workspace.settings.extra_tools.iter().any(|extra| extra == &**path)
            {
                continue;
            }
            if is_custom(path) {
                verdict
                    .skip(path.span.file, say!("Tools from outside `kimi_cli` are Python code, and were not checked."));
                continue;
            }
            let fault = Fault::new(&rules::UNKNOWN_TOOL, path.span, ToolFault::Unknown(path.clone()));
            let fault = fault.with_severity(Severity::Error);
            verdict.faults.push(if loaded_entries.contains(&path.span) {
                fault
            } else {
                dormant(fault, Remark::UnloadedTool)
            });
        }
    }
    verdict
}

fn replaced_list(agent: MergedSpec) -> Option<Fault> {
    let own = agent.file().spec().setting("tools")?;
    let allowed = agent.allowed_tools()?.entry;
    let kept: FxHashSet<&str> = strings(allowed).chain(agent.exclusions()).map(Text::as_ref).collect();
    let lost = strings(own).map(Text::as_ref).filter(|path: &&str| !kept.contains(path));
    let lost: Vec<String> = lost.map(|path| tools::class(path).to_owned()).collect();
    if lost.is_empty() {
        return None;
    }
    Some(Fault::new(
        &rules::INEFFECTIVE_SETTING,
        own.key.span,
        ToolFault::ReplacedList { lost, winner: allowed.key.span },
    ))
}

impl Cause for ToolFault {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        match self {
            ToolFault::Unknown(path) => unknown(path, workspace),
            ToolFault::ReplacedList { lost, winner } => {
                let wording = Wording::new(say!(
                    "`allowed_tools` replaces this list, so the agent does not get {tools}.",
                    tools = any_of(lost)
                ))
                .label(*winner, say!("this list is loaded"));
                if winner.file == span.file {
                    return wording
                        .and(say!("Keep one list."))
                        .fix(removal(workspace, span))
                        .fix(removal(workspace, *winner));
                }
                let (document, title) = (workspace.document(span.file), say!("Set `allowed_tools: null`"));
                wording.and(say!("Set `allowed_tools: null` here to cancel the base's.")).fix(assignment(
                    &document,
                    &["allowed_tools"],
                    serde_json::Value::Null,
                    title,
                ))
            }
        }
    }
}

fn unknown(written: &Text, workspace: &Workspace) -> Wording {
    let (outcome, path) = (outcome(), code(written));
    let removed = tools::find_removed(written);
    let wording = match removed {
        Some(removed) => Wording::new(say!(
            "{path} was removed after Kimi CLI {version}, so {outcome}.",
            path,
            version = removed.last_version,
            outcome
        ))
        .tag(Tag::Deprecated),
        None if !written.contains(':') => {
            Wording::new(say!("{path} is not of the form `module:Class`, so {outcome}.", path, outcome))
        }
        None => Wording::new(say!("{path} is not one of Kimi CLI's tools, so {outcome}.", path, outcome)),
    };
    let wording = match meant_tool(written) {
        Some(MeantTool { tool, is_certain }) => {
            let meant = code(tool.path());
            let advice = match removed {
                _ if is_certain => say!("Write {text}.", text = meant),
                Some(_) => say!("The nearest tool is {tool}.", tool = meant),
                None => say!("Did you mean {name}?", name = meant),
            };
            // A class of the same name in another package is another tool.
            let is_own = written.starts_with("kimi") || !written.contains('.');
            wording.and(advice).fix(written.replace_with(&tool.path()).safe_if(is_certain && is_own))
        }
        None if removed.is_some() => {
            wording.and(say!("Nothing replaces it; remove the entry.")).fix(removal(workspace, written.span))
        }
        None if written.starts_with("mcp") => wording
            .and(say!("MCP tools are added by themselves; remove the entry."))
            .fix(removal(workspace, written.span)),
        None => wording.and(say!("Its tools are written like `kimi_cli.tools.file:ReadFile`.")),
    };
    wording.and(full_width_advice(written))
}
