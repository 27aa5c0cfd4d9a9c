//! Tool paths, lists that are never loaded, and exclusions that exclude nothing.

use promptls_schemas::kimi_cli::SPEC;
use promptls_schemas::kimi_cli::tools::{self, PREFIX, Tool};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Check, harmless_for_now};
use crate::finding::Tag;
use crate::hosts::kimi_cli::graph::{Agent, ListedTool, strings};
use crate::hosts::kimi_cli::paths::rewrite;
use crate::syntax::Text;
use crate::wording::{code, full_width_note, listing, nearest};
use crate::{Finding, Severity, Span, rules};

impl<'a> Check<'a> {
    pub(super) fn tools(&mut self) {
        let graph = &self.host.graph;
        let (mut loaded, mut lists) = (FxHashSet::<Span>::default(), FxHashSet::<Span>::default());
        // Each exclusion's finding, until some agent shows that it works.
        let mut exclusions: FxHashMap<Span, Option<Finding>> = FxHashMap::default();
        for agent in graph.runnable() {
            let listed = agent.tools();
            lists.extend(agent.tool_list().map(|(_, entry)| entry.key.span));
            let is_certain = agent.is_whole() || agent.setting("exclude_tools").is_some();
            let is_loaded = |tool: &&ListedTool| !tool.is_excluded && (is_certain || agent.file().base.is_none());
            loaded.extend(listed.iter().filter(is_loaded).filter_map(|tool| Some(tool.text?.span)));
            let paths: FxHashSet<&str> = listed.iter().map(|tool| &*tool.path).collect();
            for exclusion in agent.exclusions().take(crate::limits::FINDINGS_PER_FILE) {
                let finding =
                    (agent.is_whole() && !paths.contains(&**exclusion)).then(|| unmatched(exclusion, &listed));
                let severity = |finding: &Option<Finding>| finding.as_ref().map(|finding| finding.severity);
                let known = exclusions.entry(exclusion.span).or_insert_with(|| finding.clone());
                if finding.is_none() || known.is_some() && severity(&finding) > severity(known) {
                    *known = finding;
                }
            }
        }
        self.report.findings.extend(exclusions.into_values().flatten());

        for agent in graph.agents() {
            let spec = agent.file().spec();
            let dead =
                spec.setting("tools").filter(|entry| !lists.contains(&entry.key.span)).and_then(|_| dead_list(agent));
            let keys = if dead.is_some() { &["allowed_tools"][..] } else { &["tools", "allowed_tools"] };
            self.report.findings.extend(dead);
            for path in keys
                .iter()
                .filter_map(|key| spec.setting(key))
                .flat_map(strings)
                .take(crate::limits::FINDINGS_PER_FILE + 1)
            {
                match self.fault(path) {
                    Some(finding) if loaded.contains(&path.span) => self.report.push(finding),
                    Some(finding) => self.report.push(harmless_for_now(finding, "no agent is known to load it")),
                    None => {}
                }
            }
        }
    }

    fn fault(&mut self, path: &Text) -> Option<Finding> {
        if tools::find(path).is_some() || self.workspace.settings.extra_tools.iter().any(|extra| extra == &**path) {
            return None;
        }
        let module = path.rsplit_once(':').map(|(module, _)| module);
        let is_module =
            |module: &str| !module.is_empty() && !module.starts_with('.') && !module.contains([' ', '/', ':']);
        let is_ours = |module: &str| module.replace('-', "_").split('.').next() == Some("kimi_cli");
        if module.is_some_and(|module| is_module(module) && !is_ours(module)) && !tools::class(path).is_empty() {
            self.report.skip(path.span.file, "Tools from outside `kimi_cli` are Python code, and were not checked.");
            return None;
        }
        let (removed, meant) = (tools::find_removed(path), meant_tool(path));
        let fault = match (removed, module) {
            (Some(removed), _) => format!("{} was removed after Kimi CLI {}", code(path), removed.last_version),
            (_, None) => format!("{} is not of the form `module:Class`", code(path)),
            _ => format!("{} is not one of Kimi CLI's tools", code(path)),
        };
        let advice = match (meant, removed) {
            (Some((tool, true)), _) => format!("Write `{}`.", tool.path()),
            (Some((tool, false)), Some(_)) => format!("The nearest tool is `{}`.", tool.path()),
            (Some((tool, false)), None) => format!("Did you mean `{}`?", tool.path()),
            (None, Some(_)) => "Nothing replaces it; remove the entry.".to_owned(),
            (None, None) if path.starts_with("mcp") => {
                "MCP tools are added by themselves; remove the entry.".to_owned()
            }
            (None, None) => format!("Its tools are written like `{PREFIX}file:ReadFile`."),
        };
        let message = format!("{fault}, so {}. {advice}{}", SPEC.refusal, full_width_note(path));
        let fix = meant.map(|(tool, is_certain)| {
            rewrite(path, &tool.path()).safe_if(is_certain && (path.starts_with("kimi") || !path.contains('.')))
        });
        let finding = Finding::new(&rules::UNKNOWN_TOOL, path.span, message).fix(fix);
        Some(Finding { severity: Severity::Error, tag: removed.map(|_| Tag::Deprecated), ..finding })
    }
}

/// The tool that a faulty path stands for, and whether that is certain.
pub fn meant_tool(path: &str) -> Option<(&'static Tool, bool)> {
    if let Some(removed) = tools::find_removed(path) {
        return Some((tools::find(&format!("{PREFIX}{}", removed.replacement?))?, removed.is_renamed));
    }
    let class = path.rsplit([':', '：', '.']).next()?.trim();
    let named = |name: &str| tools::offered().iter().find(|tool| tool.class() == name);
    let by_successor = || tools::offered().iter().find(|tool| tool.successor == Some(class));
    let by_slip = || nearest(class, tools::offered().iter().map(Tool::class));
    match tools::find(path).or_else(|| named(class)) {
        Some(tool) => Some((tool, true)),
        None if let Some(tool) = by_successor().or_else(|| named("Agent").filter(|_| class == "Task")) => {
            Some((tool, false))
        }
        None => by_slip().and_then(|near| Some((named(near.name)?, near.certain))),
    }
}

/// A warning if what the exclusion was meant to remove is loaded. If that is absent anyway, no harm is done.
fn unmatched(exclusion: &Text, listed: &[ListedTool]) -> Finding {
    const MOST_COMPARED: usize = 200;
    let loaded = listed.iter().filter(|tool| !tool.is_excluded).take(MOST_COMPARED).map(|tool| &*tool.path);
    let finding = |advice: &str| {
        let message =
            format!("{} equals no entry of the agent's tools, so it excludes nothing. {advice}", code(exclusion));
        Finding::new(&rules::UNMATCHED_EXCLUSION, exclusion.span, message)
    };
    let meant = meant_tool(exclusion).filter(|(_, is_certain)| *is_certain || tools::find_removed(exclusion).is_none());
    let is_meant = |path: &&str| match meant {
        Some((tool, _)) if tools::find(path) == Some(tool) => true,
        _ => tools::class(path) == tools::class(exclusion),
    };
    let is_known = tools::find(exclusion).is_some() || tools::find_removed(exclusion).is_some();
    let similar = || Some(nearest(exclusion, loaded.clone()).filter(|_| !is_known)?.name);
    match loaded.clone().find(is_meant).or_else(similar) {
        _ if exclusion.contains('*') => finding("There are no wildcards; list each tool."),
        Some(path) => {
            let fix = rewrite(exclusion, path);
            finding(&format!("{} stays enabled; write exactly that.", code(path))).fix(fix)
        }
        None if exclusion.starts_with("mcp") => finding("MCP and plugin tools cannot be excluded here."),
        None if is_known || meant.is_some() || exclusion.contains(':') && !exclusion.starts_with("kimi_cli") => {
            Finding { severity: Severity::Hint, ..finding("The agent does not load that tool anyway.") }
                .tag(Tag::Unused)
        }
        None => finding("Write a tool's whole path, or remove the entry."),
    }
}

/// The finding for a `tools` list that names more than the `allowed_tools` which replaces it.
fn dead_list(agent: Agent) -> Option<Finding> {
    let own = agent.file().spec().setting("tools")?;
    let (file, allowed) = agent.tool_list().filter(|(_, entry)| &*entry.key == "allowed_tools")?;
    let kept: FxHashSet<&str> = strings(allowed).chain(agent.exclusions()).map(|path| &**path).collect();
    let lost: Vec<_> = strings(own).filter(|path| !kept.contains(&***path)).map(|path| tools::class(path)).collect();
    let advice = match std::ptr::eq(file, agent.file()) {
        true => "Keep one list.",
        false => "Set `allowed_tools: null` here to cancel the base's.",
    };
    (!lost.is_empty()).then(|| {
        let message =
            format!("`allowed_tools` replaces this list, so the agent does not get {}. {advice}", listing(lost, "or"));
        Finding::new(&rules::INEFFECTIVE_SETTING, own.key.span, message).label(allowed.key.span, "this list is loaded")
    })
}
