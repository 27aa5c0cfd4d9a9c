//! The context that the user picks in an editor. One pick serves the files of every host.

use promptls_schemas::shape::Meaning;

use super::View;
use crate::agent::{AgentChoice, Context};
use crate::analysis::Rendered;
use crate::explain::{Answer, RenderOptions};
use crate::hosts::HostModel;
use crate::mention::Mention;
use crate::syntax::Text;
use crate::{Analysis, FileId, Host, Span, Workspace, config};

/// What can be picked, in order.
#[derive(Default)]
pub struct Choices {
    pub agents: Vec<String>,
    pub models: Vec<String>,
    pub personas: Vec<String>,
}

impl Choices {
    pub fn of_all_hosts(workspace: &Workspace, analysis: &Analysis) -> Choices {
        let mut choices = Choices::default();
        for host in analysis.hosts_in_use(workspace) {
            let claim = analysis.claims.iter().find(|(_, kind)| kind.host == host && !config::is_own(kind));
            choices.add(workspace, analysis.model(host), claim.map(|(file, _)| *file));
        }
        choices
    }

    /// Personas are completed as if in `file`, which is one of the host's.
    fn add(&mut self, workspace: &Workspace, model: &dyn HostModel, file: Option<FileId>) {
        if let Some(file) = file {
            let name = Text::at(Span::new(file, 0..0), "");
            let persona = Mention { meaning: Meaning::Persona, name, declares: false, path: Vec::new(), value: None };
            self.personas.extend(model.candidates(workspace, &persona).into_iter().map(|persona| persona.name));
        }
        let own = model.choices();
        self.agents.extend(own.agents);
        self.models.extend(own.models);
        for names in [&mut self.agents, &mut self.models, &mut self.personas] {
            names.sort();
            names.dedup();
        }
    }
}

impl View<'_> {
    /// `None` in `promptls.toml`, which no host reads.
    pub fn choices(&self) -> Option<Choices> {
        self.hosts().next()?;
        let mut choices = Choices::default();
        for host in self.hosts() {
            choices.add(self.workspace, self.analysis.model(host), Some(self.document.id));
        }
        Some(choices)
    }

    /// The hosts that read this file.
    pub(super) fn hosts(&self) -> impl Iterator<Item = Host> {
        self.analysis.host_kinds(self.document.id).map(|kind| kind.host)
    }

    /// The picked context, for the agent that this file defines.
    pub(super) fn context_of_file(&self) -> Context {
        Context { agent: None, agent_file: Some(self.path.to_path_buf()), ..self.context.clone() }
    }

    /// Why `host` cannot answer for what was picked: an agent, model, caller or persona does not exist.
    pub(super) fn refusal_of_picks(&self, host: Host) -> Option<String> {
        let render = |context: &Context| render(self.workspace, self.analysis, host, context.clone(), None);
        if *self.context == Context::default() {
            return None;
        }
        let refusal = render(self.context).err()?;
        // A host that has no agent even without the picks does not refuse because of them.
        render(&Context::default()).ok()?;
        Some(refusal)
    }
}

/// What `host` sends in `context`, less the picks that are meant for other hosts.
pub(super) fn render(
    workspace: &Workspace,
    analysis: &Analysis,
    host: Host,
    context: Context,
    slot: Option<&str>,
) -> Answer<Rendered> {
    let render = |context: &Context| {
        let options =
            RenderOptions { context: context.clone(), slot: slot.map(str::to_owned), ..RenderOptions::default() };
        analysis.rendered_for(workspace, host, &options)
    };
    render(&context).or_else(|refusal| {
        let own = without_foreign_picks(analysis, host, &context);
        if own == context { Err(refusal) } else { render(&own) }
    })
}

/// As [`render`], for an agent that is named as the inspection lists it. Some hosts select one only by its file.
pub fn render_listed(
    workspace: &Workspace,
    analysis: &Analysis,
    host: Host,
    context: Context,
    slot: Option<&str>,
) -> Answer<Rendered> {
    let by_name = render(workspace, analysis, host, context.clone(), slot);
    if by_name.as_ref().is_ok_and(|rendered| rendered.agent.as_ref().map(|agent| &agent.name) == context.agent.as_ref())
    {
        return by_name;
    }
    let listed = analysis.model(host).contexts(workspace).agents;
    match listed.into_iter().find(|choice| Some(&choice.member.name) == context.agent.as_ref()) {
        Some(AgentChoice { context: own, .. }) => {
            render(workspace, analysis, host, Context { agent: own.agent, agent_file: own.agent_file, ..context }, slot)
        }
        None => by_name,
    }
}

fn without_foreign_picks(analysis: &Analysis, host: Host, context: &Context) -> Context {
    let mut own = context.clone();
    let has_agent = |host: Host, name: &String| analysis.model(host).choices().agents.contains(name);
    own.agent.take_if(|name| !has_agent(host, name) && Host::ALL.into_iter().any(|other| has_agent(other, name)));
    // The other picks describe a session of the default host.
    if host != Host::DEFAULT {
        own = Context { agent: own.agent, agent_file: own.agent_file, ..Context::default() };
    }
    own
}
