//! Questions to the hosts. Each goes to the right one, and its answer comes back without credentials.

use std::path::Path;

use super::Analysis;
use crate::agent::{Agent, Prompt};
use crate::explain::{Answer, Context, Explanation, Extent, Question, RenderOptions};
use crate::mention::Mention;
use crate::wording::{any_of, code};
use crate::{Host, Workspace, limits, say, secrets, targets};

/// What `render` and a preview show.
pub struct Rendered {
    /// Whose text it is, without its list of skills. A Recipe's belongs to no agent.
    pub agent: Option<Agent>,
    /// None for an absent slot.
    pub text: Option<Prompt>,
    /// Counted before masking.
    pub tokens: usize,
    pub is_masked: bool,
}

impl Analysis {
    /// If the user names no host, the first that knows the name answers.
    pub fn explain(&self, workspace: &Workspace, question: &Question) -> Answer<Vec<Explanation>> {
        let mut hosts = self.hosts_for(workspace, &question.context)?;
        if question.name.is_some() && question.context.agent_file.is_none() && workspace.settings.hosts.is_empty() {
            hosts.retain(|host| *host != Host::DEFAULT);
            hosts.insert(0, Host::DEFAULT);
        }
        first_answer(&hosts, |host| self.explain_for(workspace, host, question))
    }

    pub fn explain_for(&self, workspace: &Workspace, host: Host, question: &Question) -> Answer<Vec<Explanation>> {
        let mut answers = self.model(host).explain(workspace, question)?;
        for answer in &mut answers {
            answer.is_masked = secrets::mask_explanation(workspace, answer);
        }
        Ok(answers)
    }

    /// `explain` for a mention, in the context that its place implies.
    pub fn explain_mention(
        &self,
        workspace: &Workspace,
        host: Host,
        mention: &Mention,
        context: &Context,
    ) -> Option<Explanation> {
        let mut answer = self.model(host).explain_mention(workspace, mention, context)?;
        answer.is_masked = secrets::mask_explanation(workspace, &mut answer);
        Some(answer)
    }

    /// The system prompt or a slot: of the file `options.context.agent_file`, else of the agent that the context names.
    pub fn rendered(&self, workspace: &Workspace, options: &RenderOptions) -> Answer<Rendered> {
        first_answer(&self.hosts_for(workspace, &options.context)?, |host| self.rendered_for(workspace, host, options))
    }

    pub fn rendered_for(&self, workspace: &Workspace, host: Host, options: &RenderOptions) -> Answer<Rendered> {
        let model = self.model(host);
        let file = options.context.agent_file.as_ref().and_then(|path| workspace.find(path));
        let (mut agent, mut text) = match file.and_then(|file| model.render_part(workspace, &file, options)) {
            Some(text) => (None, text?),
            None => {
                let agent =
                    model.resolve(workspace, &RenderOptions { extent: Extent::WithoutSkills, ..options.clone() })?;
                let text = slot_text(&agent, options.slot.as_deref())?;
                (Some(agent), text)
            }
        };
        if text.as_ref().is_some_and(Prompt::is_cut) {
            let most = limits::PROMPT_BYTES >> 20;
            return Err(say!("This text would be over {most} MiB, which is more than promptls builds.", most));
        }
        let tokens = text.as_ref().map_or(0, Prompt::tokens);
        let is_masked = text.as_mut().is_some_and(|text| secrets::mask_prompt(workspace, text));
        if let Some(agent) = &mut agent {
            secrets::mask_agent(workspace, agent);
        }
        Ok(Rendered { agent, text, tokens, is_masked })
    }

    /// Why the host would not send what [`Analysis::rendered`] gave for `options`, a sentence each.
    pub fn refusals(&self, workspace: &Workspace, rendered: &Rendered, options: &RenderOptions) -> Vec<String> {
        if let Some(agent) = &rendered.agent {
            return agent.refusals.clone();
        }
        let Some(path) = &options.context.agent_file else { return Vec::new() };
        match (self.host_of(workspace, path), workspace.find(path)) {
            (Ok(host), Some(file)) => self.model(host).part_refusals(workspace, &file, options),
            _ => Vec::new(),
        }
    }

    /// All that the agent gets which `options.context` selects. Its credentials are not masked.
    pub fn agent(&self, workspace: &Workspace, options: &RenderOptions) -> Answer<Agent> {
        let hosts = self.hosts_for(workspace, &options.context)?;
        first_answer(&hosts, |host| self.model(host).resolve(workspace, options))
    }

    /// The host that answers first for `context`.
    pub fn host_for(&self, workspace: &Workspace, context: &Context) -> Answer<Host> {
        Ok(self.hosts_for(workspace, context)?[0])
    }

    /// The hosts that the user named, else those with files here. One with a folder in the project comes first.
    pub fn hosts_in_use(&self, workspace: &Workspace) -> Vec<Host> {
        if !workspace.settings.hosts.is_empty() {
            return Host::ALL.into_iter().filter(|host| workspace.settings.hosts.contains(host)).collect();
        }
        let project = targets::working_project(workspace);
        let has_folder = |host: Host| workspace.find_folder(&project.join(host.folder())).is_some();
        let has_home = |host: Host| workspace.settings.home(host).is_some_and(|home| workspace.find(&home).is_some());
        let has_files =
            |host: Host| self.claims.iter().any(|(_, kind)| kind.host == host && !crate::config::is_own(kind));
        let mut hosts = Host::ALL.to_vec();
        hosts.retain(|&host| has_folder(host) || has_home(host) || has_files(host));
        hosts.sort_by_key(|&host| !has_folder(host));
        hosts
    }

    /// The hosts that could answer for `context`. There is at least one.
    fn hosts_for(&self, workspace: &Workspace, context: &Context) -> Answer<Vec<Host>> {
        if let Some(path) = &context.agent_file {
            return Ok(vec![self.host_of(workspace, path)?]);
        }
        let hosts = self.hosts_in_use(workspace);
        Ok(if hosts.is_empty() { vec![Host::DEFAULT] } else { hosts })
    }

    /// The host that reads `path`; of several, one that the user named.
    fn host_of(&self, workspace: &Workspace, path: &Path) -> Answer<Host> {
        let file = workspace.find(path).and_then(|place| workspace.id_of(&place.real));
        let hosts = file.into_iter().flat_map(|file| self.host_kinds(file)).map(|kind| kind.host);
        hosts.min_by_key(|host| !workspace.settings.hosts.contains(host)).ok_or_else(|| {
            say!(
                "No host reads {file}. If one does, name it with `--host`.",
                file = code(workspace.settings.show(path))
            )
        })
    }
}

/// The first answer that is one, else the first host's reason.
fn first_answer<T>(hosts: &[Host], ask: impl Fn(Host) -> Answer<T>) -> Answer<T> {
    ask(hosts[0]).or_else(|why| hosts[1..].iter().find_map(|&host| ask(host).ok()).ok_or(why))
}

fn slot_text(agent: &Agent, slot: Option<&str>) -> Answer<Option<Prompt>> {
    const SYSTEM: &str = "system";
    match slot {
        None | Some(SYSTEM) => Ok(Some(agent.prompt.clone())),
        Some(Agent::TOOLS_SLOT) => Ok(Some(agent.tools_text())),
        Some(name) => agent.slot(name).map(|slot| slot.text.clone()).ok_or_else(|| {
            let known = agent.slots.iter().map(|slot| slot.name.as_str());
            let slots = any_of([SYSTEM, Agent::TOOLS_SLOT].into_iter().chain(known));
            say!(
                "An agent of {host} has no slot {name}. Choose {slots}.",
                host = agent.host.title(),
                name = code(name),
                slots
            )
        }),
    }
}
