//! Turns a Kimi CLI spec, with its template and subagents, into Kimi Code agent files.

mod body;
mod frontmatter;

use std::path::Path;

use rustc_hash::FxHashSet;

use self::frontmatter::Role;
use crate::explain::Answer;
use crate::hosts::Report;
use crate::hosts::kimi_cli::{KimiCli, is_spec, located};
use crate::wording::{code, count};
use crate::{Finding, Span, Workspace, rules};

pub struct Migration {
    /// The main agent first.
    pub files: Vec<AgentFile>,
    /// What does not carry over, or changes on the way, in the order of the files.
    pub losses: Vec<Loss>,
}

pub struct AgentFile {
    /// The file's name, such as `reviewer.md`.
    pub name: String,
    pub text: String,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Loss {
    pub span: Span,
    pub message: String,
}

struct Conversion<'a> {
    workspace: &'a Workspace,
    host: &'a KimiCli,
    losses: Vec<Loss>,
    names: FxHashSet<String>,
}

/// Reads only. `spec` is absolute. A spec that Kimi CLI cannot run is refused, since its meaning is in doubt.
pub fn convert(workspace: &Workspace, spec: &Path) -> Answer<Migration> {
    let shown = code(workspace.settings.show(spec));
    let place = workspace.find(spec).filter(|place| !place.is_folder()).ok_or(format!("{shown} is not a file."))?;
    let mut report = Report::default();
    let host = KimiCli::of(workspace, std::slice::from_ref(&place), None, &mut report);
    // A stale tool path or model alias leaves no doubt about the rest.
    let is_tolerated = |finding: &Finding| [&rules::UNKNOWN_TOOL, &rules::UNKNOWN_MODEL].contains(&finding.rule);
    let mut errors: Vec<_> = report.findings.iter().filter(|found| found.is_error() && !is_tolerated(found)).collect();
    errors.sort_by_key(|error| error.span);
    match errors.first() {
        Some(_) if !is_spec(&workspace.read(&place)) => return Err(format!("{shown} is not a Kimi CLI spec.")),
        Some(first) => {
            return Err(format!(
                "{shown} has {} to mend first. {}",
                count(errors.len(), "error"),
                located(workspace, first)
            ));
        }
        None => {}
    }

    let mut conversion = Conversion { workspace, host: &host, losses: Vec::new(), names: FxHashSet::default() };
    let main = host.graph.agent(0);
    // Subagents choose their names first, because prompts call them by those.
    let subagents = main.subagents().filter_map(|(entry, agent)| Some((entry, agent?)));
    let subagents: Vec<_> =
        subagents.map(|(entry, agent)| (conversion.subagent_name(entry, agent), entry, agent)).collect();
    let listed: Vec<_> = subagents.iter().map(|(name, ..)| name.as_str()).collect();
    let name = conversion.main_name(main);
    let mut files = vec![conversion.file(main, &name, Role::Main(&listed))?];
    for (name, entry, agent) in &subagents {
        files.push(conversion.file(*agent, name, Role::Subagent(entry))?);
        if files.iter().map(|file| file.text.len()).sum::<usize>() > crate::limits::PROMPT_BYTES {
            return Err(crate::say!("The agents of {shown} are too large to convert together.", shown));
        }
    }

    let idle =
        [&rules::UNUSED_ARGUMENT, &rules::UNMATCHED_EXCLUSION, &rules::INEFFECTIVE_SETTING, &rules::DUPLICATE_KEY];
    for finding in
        report.findings.iter().filter(|found| idle.contains(&found.rule) && found.severity > crate::Severity::Hint)
    {
        if conversion.losses.iter().all(|loss| loss.span != finding.span) {
            let cause = finding.message.split_inclusive(". ").next().unwrap_or_default().trim_end();
            conversion.lose(finding.span, format!("This had no effect, and has none in the new files. {cause}"));
        }
    }
    let mut losses = conversion.losses;
    losses.sort();
    losses.dedup();
    Ok(Migration { files, losses })
}

impl Conversion<'_> {
    fn lose(&mut self, span: Span, message: impl Into<String>) {
        self.losses.push(Loss { span, message: message.into() });
    }

    fn file(&mut self, agent: crate::hosts::kimi_cli::graph::Agent, name: &str, role: Role) -> Answer<AgentFile> {
        let text = format!("---\n{}---\n\n{}\n", self.frontmatter(agent, name, role), self.body(agent)?);
        Ok(AgentFile { name: format!("{name}.md"), text })
    }
}
