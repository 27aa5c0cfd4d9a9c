//! The context that the user picks in an editor. One pick serves the files of every host.

use promptls_schemas::shape::Meaning;

use super::View;
use crate::agent::{Context, Listed};
use crate::analysis::Rendered;
use crate::explain::{Answer, RenderOptions};
use crate::mention::Mention;
use crate::syntax::Text;
use crate::{Analysis, Host, Span, Workspace, config};

/// What can be picked, in order.
#[derive(Default)]
pub struct Choices {
    pub agents: Vec<String>,
    pub models: Vec<String>,
    pub personas: Vec<String>,
}

impl Choices {
    pub fn of_hosts_in_use(workspace: &Workspace, analysis: &Analysis) -> Choices {
        Choices::of(workspace, analysis, analysis.hosts_in_use(workspace))
    }

    fn of(workspace: &Workspace, analysis: &Analysis, hosts: impl IntoIterator<Item = Host>) -> Choices {
        let mut choices = Choices::default();
        for host in hosts {
            let own = analysis.model(host).choices();
            choices.agents.extend(own.agents);
            choices.models.extend(own.models);
            choices.personas.extend(personas(workspace, analysis, host).unwrap_or_default());
        }
        for names in [&mut choices.agents, &mut choices.models, &mut choices.personas] {
            names.sort();
            names.dedup();
        }
        choices
    }
}

/// Those that completion would offer in a file of `host`.
fn personas(workspace: &Workspace, analysis: &Analysis, host: Host) -> Option<Vec<String>> {
    let (file, _) = analysis.claims.iter().find(|(_, kind)| kind.host == host && !config::is_own(kind))?;
    let name = Text::at(Span::new(*file, 0..0), "");
    let mention = Mention { meaning: Meaning::Persona, name, declares: false, path: Vec::new(), value: None };
    Some(analysis.model(host).candidates(workspace, &mention).into_iter().map(|persona| persona.name).collect())
}

impl View<'_> {
    /// `None` in `promptls.toml`, which no host reads.
    pub fn choices(&self) -> Option<Choices> {
        self.hosts().next()?;
        Some(Choices::of(self.workspace, self.analysis, self.hosts()))
    }

    /// The hosts that read this file.
    pub(super) fn hosts(&self) -> impl Iterator<Item = Host> {
        self.analysis.host_kinds(self.document.id).map(|kind| kind.host)
    }

    /// The picked context, for the agent that this file defines.
    pub(super) fn context_of_file(&self) -> Context {
        Context { agent: None, agent_file: Some(self.path.to_path_buf()), ..self.context.clone() }
    }

    /// The picks that are meant for `host`.
    pub(super) fn picks_for(&self, host: Host) -> Context {
        without_foreign_picks(self.workspace, self.analysis, host, self.context.clone())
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
        let own = without_foreign_picks(workspace, analysis, host, context.clone());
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
    let listed = analysis.model(host).agents(workspace);
    match listed.into_iter().find(|choice| Some(&choice.name) == context.agent.as_ref()) {
        Some(Listed { context: own, .. }) => {
            render(workspace, analysis, host, Context { agent: own.agent, agent_file: own.agent_file, ..context }, slot)
        }
        None => by_name,
    }
}

/// A pick is foreign if `host` lacks the name and another host has it.
pub fn without_foreign_picks(workspace: &Workspace, analysis: &Analysis, host: Host, mut context: Context) -> Context {
    if context == Context::default() {
        return context;
    }
    let (own, all) = (Choices::of(workspace, analysis, [host]), Choices::of(workspace, analysis, Host::ALL));
    let picks = [
        (&mut context.agent, &own.agents, &all.agents),
        (&mut context.caller, &own.agents, &all.agents),
        (&mut context.model, &own.models, &all.models),
        (&mut context.persona, &own.personas, &all.personas),
    ];
    for (pick, own_names, all_names) in picks {
        pick.take_if(|name| !own_names.contains(name) && all_names.contains(name));
    }
    context
}
