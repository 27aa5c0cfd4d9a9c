//! The findings that need a spec's bases, subagents or template.

mod arguments;
mod links;
mod templates;
mod tools;

use promptls_schemas::kimi_cli::{SPEC, TEMPLATE};
use rustc_hash::FxHashSet;

pub use self::templates::lone_templates;
pub use self::tools::meant_tool;
use super::graph::Agent;
use super::{KimiCli, discover};
use crate::hosts::{Report, is_in_use};
use crate::targets::Targets;
use crate::wording::code;
use crate::{FileId, Finding, Host, Workspace, rules};

struct Check<'a> {
    workspace: &'a Workspace,
    host: &'a KimiCli,
    targets: Option<&'a Targets>,
    report: &'a mut Report,
    /// The runnable agents that have a file among the targets, and their subagents.
    asked: Vec<Agent<'a>>,
}

pub fn agents(workspace: &Workspace, host: &KimiCli, targets: Option<&Targets>, report: &mut Report) {
    let known = report.findings.len();
    let unread = targets.map(|targets| unread_specs(workspace, host, targets)).unwrap_or_default();
    let unread_files: FxHashSet<FileId> = unread.iter().map(|(file, _)| *file).collect();
    let mut asked = asked_agents(workspace, host, targets);
    asked.retain(|agent| !unread_files.contains(&agent.file().document.id));

    let mut check = Check { workspace, host, targets, report, asked };
    for file in &host.graph.files {
        check.report.claim(file.document.id, &SPEC, &file.spec().findings);
    }
    check.links();
    check.tools();
    let misspelt = check.templates();
    check.arguments(&misspelt);

    if !unread.is_empty() {
        let is_read = |prompt: &super::prompt::Prompt| {
            prompt.agents.iter().any(|&agent| !unread_files.contains(&host.graph.files[agent].document.id))
        };
        let is_muted = |file| {
            let mut prompts = host.prompts.with_file(file).peekable();
            unread_files.contains(&file) || prompts.peek().is_some() && !prompts.any(is_read)
        };
        let found = report.findings.split_off(known);
        report.findings.extend(found.into_iter().filter(|finding| !is_muted(finding.span.file)));
        report.findings.extend(unread.into_iter().filter_map(|(_, finding)| finding));
    }
    report.claims.extend(host.prompts.all.iter().flat_map(|prompt| &prompt.files).map(|file| (file.id, &TEMPLATE)));
}

/// The specs beside which only Kimi Code is in use. Kimi Code itself reports those in its own agents folders.
fn unread_specs(workspace: &Workspace, host: &KimiCli, targets: &Targets) -> Vec<(FileId, Option<Finding>)> {
    let unread = |file: &super::graph::SpecFile| {
        let site = discover::site_of(workspace, targets, &file.place);
        let uses = |host: Host| is_in_use(workspace, host, &site);
        let is_requested = || targets.requested(Host::KimiCli).any(|requested| requested.real == file.place.real);
        (uses(Host::KimiCode) && !uses(Host::KimiCli) && !uses(Host::Kiki) && !is_requested()).then(|| {
            let message = "This is a Kimi CLI spec, and Kimi Code, the only host in use here, never reads one. \
                           Convert it with `promptls migrate`, or check it with `--host kimi-cli`.";
            let homes = [Some(site.folder.join(Host::KimiCode.folder())), workspace.settings.home(Host::KimiCode)];
            let is_reported = homes.iter().flatten().any(|home| file.place.path.starts_with(home.join("agents")));
            let finding = Finding::new(&rules::NEVER_LOADED, file.document.first_line(), message);
            (file.document.id, (!is_reported).then_some(finding))
        })
    };
    host.graph.files.iter().filter_map(unread).collect()
}

/// The other agents only give context: a fault that one of them has in a shared template is not what was asked.
fn asked_agents<'a>(workspace: &Workspace, host: &'a KimiCli, targets: Option<&Targets>) -> Vec<Agent<'a>> {
    let Some(targets) = targets else { return host.graph.runnable().collect() };
    let files: FxHashSet<FileId> = targets.files.iter().filter_map(|file| workspace.id_of(&file.real)).collect();
    let has_target = |agent: &Agent| {
        let templates = host.prompts.of(*agent).into_iter().flat_map(|prompt| &prompt.files);
        agent.chain().map(|file| &file.document).chain(templates).any(|file| files.contains(&file.id))
    };
    let mut pending: Vec<Agent> = host.graph.agents().filter(has_target).collect();
    let mut is_asked = vec![false; host.graph.files.len()];
    let mut listers = FxHashSet::default();
    while let Some(agent) = pending.pop() {
        is_asked[agent.index] = true;
        if agent.setting("subagents").is_some_and(|(file, _)| listers.insert(std::ptr::from_ref(file))) {
            pending.extend(agent.subagents().filter_map(|(_, subagent)| subagent));
        }
    }
    host.graph.runnable().filter(|agent| is_asked[agent.index]).collect()
}

impl Check<'_> {
    /// An agent's spec, as a code span.
    fn show(&self, agent: Agent) -> String {
        code(self.workspace.settings.show(&agent.file().place.path))
    }
}

/// For a fault that no agent runs into, or not for certain.
fn harmless_for_now(mut finding: Finding, reason: &str) -> Finding {
    if finding.is_error() && finding.rule != &rules::LIMIT_EXCEEDED {
        let outcome = format!("so {}", SPEC.refusal);
        finding.message = finding.message.replacen(&outcome, &format!("which would stop Kimi CLI, but {reason}"), 1);
        return finding.warning_if(true);
    }
    finding
}
