//! Sections of the built-in prompt that a body leaves out, or brings in twice.

use std::path::PathBuf;

use promptls_schemas::kimi_code::MAIN_AGENT;

use crate::fault::{Cause, Wording};
use crate::hosts::family::roster::Contender;
use crate::hosts::kimi_code::agents::AgentFile;
use crate::hosts::kimi_code::home::Home;
use crate::hosts::kimi_code::instructions;
use crate::syntax::{self, Text, placeholders};
use crate::wording::{code, placeholder};
use crate::{Document, Fault, Fix, Severity, Span, Workspace, rules, say};

const BASE: &str = "base_prompt";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Section {
    Instructions,
    Skills,
    Plugins,
}

impl Section {
    pub const ALL: [Section; 3] = [Section::Instructions, Section::Skills, Section::Plugins];

    /// The variables that bring it in, the one with its heading first.
    fn variables(self) -> &'static [&'static str] {
        match self {
            Section::Instructions => &["agents_section", "agents_md"],
            Section::Skills => &["skills_section", "skills"],
            Section::Plugins => &["plugin_sections"],
        }
    }

    fn first_use(self, body: &Text) -> Option<Text> {
        let is_own = |name: &str| self.variables().contains(&name);
        let found = placeholders::expressions(body).find(|found| found.name().is_some_and(is_own))?;
        Some(body.part(found.range))
    }

    /// Whether a SYSTEM.md has it, by a variable of its own or through the built-in prompt.
    pub fn is_in(self, system: &Document) -> bool {
        let brings_it = |name: &str| name == BASE || self.variables().contains(&name);
        placeholders::expressions(&system.text).any(|found| found.name().is_some_and(brings_it))
    }
}

pub fn check(workspace: &Workspace, home: &Home, file: &AgentFile, document: &Document) -> Vec<Fault> {
    let body = &syntax::parse(document, file.kind.syntax).body;
    if placeholders::uses(body, BASE) {
        // What a SYSTEM.md below it leaves out is a fault of that file.
        return repeated(workspace, home, file, body).into_iter().collect();
    }
    if file.name.text != MAIN_AGENT {
        return Vec::new();
    }
    lost(workspace, home, file, document).into_iter().collect()
}

fn repeated(workspace: &Workspace, home: &Home, file: &AgentFile, body: &Text) -> Option<Fault> {
    let system = if file.is_system() { None } else { home.agents.system(workspace) };
    let is_in_base = |section: &Section| system.is_none_or(|system| section.is_in(&workspace.document(system.id())));
    let uses = Section::ALL.into_iter().filter(is_in_base).filter_map(|section| section.first_use(body));
    let first = uses.min_by_key(|written| written.span)?;
    Some(Fault::new(&rules::REPEATED_SECTION, first.span, SectionFault::Repeated(first)))
}

/// Only the main agent's prompt counts, since a subagent may well do without.
fn lost(workspace: &Workspace, home: &Home, file: &AgentFile, document: &Document) -> Option<Fault> {
    let body = &syntax::parse(document, file.kind.syntax).body;
    let roster = home.agents.roster(workspace);
    let mut projects: Vec<Option<usize>> = (0..home.layout.projects.len()).map(Some).collect();
    if projects.is_empty() {
        projects.push(None);
    }
    projects.retain(|&project| roster.holder(MAIN_AGENT, project).and_then(Contender::span) == Some(file.name.span));

    let mut agents_md = None;
    if Section::Instructions.first_use(body).is_none() {
        agents_md = projects.iter().find_map(|project| {
            let folder = project.map(|index| home.layout.projects[index].folder.as_path());
            Some(instructions::read(workspace, &home.layout, folder).pop()?.path)
        });
    }
    let has_skills = |project: &Option<usize>| {
        let skills = home.skills.skills(workspace).all();
        skills.iter().any(|skill| skill.standing.is_seen_from(*project) && skill.is_listed())
    };
    let loses_skills = Section::Skills.first_use(body).is_none() && projects.iter().any(has_skills);
    if agents_md.is_none() && !loses_skills {
        return None;
    }
    // The user can still invoke a skill that the model is not told of.
    let severity = if agents_md.is_some() { Severity::Warning } else { Severity::Hint };
    let end = body.span.start() + body.trim_end().len();
    let cause = SectionFault::Lost { agents_md, loses_skills, end: Span::new(file.id(), end..end) };
    let span = if file.is_system() { document.first_line() } else { file.name.span };
    Some(Fault::new(&rules::LOST_INSTRUCTIONS, span, cause).with_severity(severity))
}

#[derive(Debug)]
enum SectionFault {
    Repeated(Text),
    Lost { agents_md: Option<PathBuf>, loses_skills: bool, end: Span },
}

impl Cause for SectionFault {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        match self {
            SectionFault::Repeated(written) => Wording::new(say!(
                "`${{base_prompt}}` already holds {variable}, so the model gets it twice. Remove it here.",
                variable = code(written)
            ))
            .fix(Fix::guess(say!("Remove {text}", text = code(written)), span, "")),
            SectionFault::Lost { agents_md, loses_skills, end } => {
                let path = agents_md.as_ref().map(|path| code(workspace.settings.show(path)));
                let (message, variables) = match (path, loses_skills) {
                    (Some(path), true) => (
                        say!(
                            "This text replaces the main agent's whole prompt, so the model gets neither {path} nor the list of skills.",
                            path
                        ),
                        "${agents_section}${skills_section}",
                    ),
                    (Some(path), false) => (
                        say!("This text replaces the main agent's whole prompt, so the model never gets {path}.", path),
                        "${agents_section}",
                    ),
                    (None, _) => (
                        say!(
                            "This text replaces the main agent's whole prompt, so the model never gets the list of skills."
                        ),
                        "${skills_section}",
                    ),
                };
                let advice = say!(
                    "Add {variables}, or {base} for the whole built-in prompt.",
                    variables = code(variables),
                    base = placeholder(BASE)
                );
                let fix = Fix::guess(say!("Add {line}", line = code(variables)), *end, format!("\n\n{variables}"));
                Wording::new(message).and(advice).fix(fix)
            }
        }
    }
}
