//! Kimi Code's answers to `explain`, `render` and the editor.

use std::path::PathBuf;

use promptls_schemas::kimi_code::{AGENT, BUILT_IN_AGENTS, SKILLS, TOOLS, VARIABLES};
use promptls_schemas::shape::Meaning;

use super::agents::Agent;
use super::{Home, KimiCode};
use crate::explain::{Answer, Context, Explanation, Question, RenderOptions};
use crate::hosts::family::layout::Scope;
use crate::hosts::family::{agent_files, body, skills, tools};
use crate::hosts::{Candidate, Choices, HostModel, Referent};
use crate::mention::Mention;
use crate::wording::{code, nearest, suggestion};
use crate::workspace::Place;
use crate::{FileId, Workspace, syntax};

impl KimiCode {
    /// The agent that `file` defines, with its home; else the user's home.
    fn agent_in(&self, file: FileId) -> (&Home, Option<&Agent>) {
        let found = self.0.iter().find_map(|home| Some((home, Some(home.agents.in_file(file)?))));
        found.unwrap_or((&self.0[0], None))
    }

    fn explain_skill(&self, workspace: &Workspace, file: Option<FileId>, name: &str) -> Option<Explanation> {
        self.0.iter().find_map(|home| home.skills.explain(workspace, file, name))
    }
}

impl Home {
    fn project_of(&self, workspace: &Workspace, agent: Option<&Agent>) -> Option<usize> {
        agent.and_then(|agent| agent.standing.project).or_else(|| self.layout.working_project(workspace))
    }

    fn explain_agent(&self, workspace: &Workspace, name: &str, asked_from: Option<&Agent>) -> Option<Explanation> {
        let files = self.agents.rivals(name, self.project_of(workspace, asked_from));
        let files = files.iter().map(|agent| (agent.standing.scope, Some(agent.name.span), agent.passed_over));
        let rivals: Vec<_> =
            files.chain(BUILT_IN_AGENTS.contains(&name).then_some((Scope::BuiltIn, None, None))).collect();
        (!rivals.is_empty()).then(|| skills::explain_rivals(workspace, name, "names an agent", rivals))
    }

    fn system_prompt(&self, workspace: &Workspace, options: &RenderOptions) -> Option<String> {
        let system = self.agents.all.iter().find(|agent| agent.is_system && agent.passed_over.is_none())?;
        Some(body::render(&workspace.document(system.name.span.file).text, &VARIABLES, options, |_| None))
    }
}

impl HostModel for KimiCode {
    fn explain(&self, workspace: &Workspace, question: &Question) -> Answer<Vec<Explanation>> {
        let file = question.context.agent_file.as_ref().and_then(|path| workspace.read_path(path));
        let (home, agent) = file.map_or((&self.0[0], None), |file| self.agent_in(file.id));
        let explain = |name: &str| {
            home.explain_agent(workspace, name, agent).or_else(|| self.explain_skill(workspace, None, name))
        };
        match &question.name {
            None => Ok(self.choices().agents.iter().filter_map(|name| explain(name)).collect()),
            Some(name) => explain(name).map(|answer| vec![answer]).ok_or_else(|| {
                format!(
                    "Kimi Code has no agent or skill named {}.{}",
                    code(name),
                    suggestion(nearest(name, home.agents.names()), "")
                )
            }),
        }
    }

    fn render(&self, workspace: &Workspace, file: &Place, options: &RenderOptions) -> Answer<Option<String>> {
        let document = workspace.read(file);
        Ok(Some(match self.agent_in(document.id) {
            (_, Some(agent)) if agent.is_system => body::render(&document.text, &VARIABLES, options, |_| None),
            (home, Some(_)) => {
                let template = syntax::parse(&document, AGENT.syntax).body.replace("\r\n", "\n");
                let base =
                    |name: &str| (name == "base_prompt").then(|| home.system_prompt(workspace, options)).flatten();
                body::render(&template, &VARIABLES, options, base)
            }
            _ => {
                return Err(
                    "Kimi Code makes a prompt only of an agent file or of the SYSTEM.md in its home.".to_owned()
                );
            }
        }))
    }

    fn explain_mention(&self, workspace: &Workspace, mention: &Mention, _: &Context) -> Option<Explanation> {
        let (home, agent) = self.agent_in(mention.name.span.file);
        match mention.meaning {
            Meaning::Agent => home.explain_agent(workspace, mention.name.trim(), agent),
            Meaning::Skill => self.explain_skill(workspace, Some(mention.name.span.file), mention.name.trim()),
            _ => None,
        }
    }

    fn referent(&self, workspace: &Workspace, mention: &Mention) -> Option<Referent> {
        let (file, name) = (mention.name.span.file, mention.name.trim());
        let (home, agent) = self.agent_in(file);
        match mention.meaning {
            Meaning::Variable if agent.is_some() => body::describe_variable(&VARIABLES, name),
            Meaning::Variable => skills::describe_variable(&SKILLS, name),
            Meaning::Tool => tools::describe(&TOOLS, name),
            Meaning::Skill => self.0.iter().find_map(|home| home.skills.resolve(workspace, file, name)),
            Meaning::Agent => {
                let rivals = home.agents.rivals(name, home.project_of(workspace, agent));
                match rivals.iter().find(|rival| rival.passed_over.is_none()).or(rivals.first()) {
                    Some(found) => {
                        Some(Referent { definition: Some(found.name.span), description: describe(found), value: None })
                    }
                    None => BUILT_IN_AGENTS
                        .contains(&name)
                        .then(|| Referent { description: BUILT_IN.to_owned(), ..Referent::default() }),
                }
            }
            _ => None,
        }
    }

    fn candidates(&self, workspace: &Workspace, mention: &Mention) -> Vec<Candidate> {
        let (home, agent) = self.agent_in(mention.name.span.file);
        match mention.meaning {
            _ if mention.declares => Vec::new(),
            Meaning::Variable if agent.is_some() => body::variable_candidates(&VARIABLES).collect(),
            Meaning::Variable => skills::variable_candidates(&SKILLS),
            Meaning::Tool => tools::candidates(&TOOLS, &workspace.settings),
            Meaning::Skill => self.0.iter().flat_map(|home| home.skills.candidates()).collect(),
            Meaning::Agent => {
                let project = home.project_of(workspace, agent);
                let files = home.agents.all.iter().filter(|agent| {
                    agent.standing.is_seen_from(project) && !BUILT_IN_AGENTS.contains(&agent.name.text.as_str())
                });
                let built_in = BUILT_IN_AGENTS.iter().map(|&name| Candidate::new(name, BUILT_IN));
                built_in.chain(files.map(|agent| Candidate::new(agent.name.text.as_str(), describe(agent)))).collect()
            }
            _ => Vec::new(),
        }
    }

    fn base_folder(&self, workspace: &Workspace, _: &Mention) -> Option<PathBuf> {
        let layout = &self.0[0].layout;
        Some(layout.projects[layout.working_project(workspace)?].project.clone())
    }

    fn refuse_name(&self, _: &Workspace, _: &Mention, _: &str) -> Option<String> {
        Some("Kimi Code's files declare no variables, models or options to rename.".to_owned())
    }

    fn choices(&self) -> Choices {
        let mut agents: Vec<String> = self.0.iter().flat_map(|home| home.agents.names()).map(str::to_owned).collect();
        agents.sort();
        agents.dedup();
        Choices { agents, models: Vec::new() }
    }
}

const BUILT_IN: &str = "A built-in agent.";

fn describe(agent: &Agent) -> String {
    agent_files::describe(agent.standing.scope, &agent.frontmatter)
}
