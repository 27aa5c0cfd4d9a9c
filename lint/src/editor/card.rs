//! What hover says of an agent.

use super::markdown::{Writer, title};
use super::{Reading, context, preview};
use crate::agent::{Agent, Context};
use crate::hosts::Referent;
use crate::mention::Mention;
use crate::say;
use crate::wording::{all_of, code};

impl Writer<'_> {
    /// `None` unless the host can resolve the agent that `mention` names.
    pub(super) fn card(&self, reading: &Reading, mention: &Mention) -> Option<String> {
        let referent = self.view.referent(reading, mention)?;
        let agent = self.agent(reading, mention, &referent)?;
        let mut blocks = vec![title(&agent.name, &referent.description), facts(&agent)];
        blocks.extend(agent.refusals.iter().map(|refusal| say!("**Blocked:** {refusal}", refusal)));
        if let Some(rivals) = self.view.explanation(reading, mention).filter(|rivals| rivals.chain.len() > 1) {
            blocks.push(self.chain(&rivals.chain, Some(mention)));
        } else if let Some(definition) = referent.definition {
            blocks.push(say!("Defined in {place}", place = self.place(definition)));
        }
        Some(blocks.join("\n\n"))
    }

    fn agent(&self, reading: &Reading, mention: &Mention, referent: &Referent) -> Option<Agent> {
        let (view, name) = (self.view, mention.name.trim());
        let context = match referent.definition {
            Some(definition) => {
                let file = view.workspace.document(definition.file).path.to_path_buf();
                Context { agent: None, agent_file: Some(file), ..view.context.clone() }
            }
            None => Context { agent: Some(name.to_owned()), ..view.context.clone() },
        };
        let agent = context::render(view.workspace, view.analysis, reading.kind.host, context, None).ok()?.agent?;
        // A file may declare the name of an agent other than its own.
        if agent.name == name { Some(agent) } else { None }
    }
}

fn facts(agent: &Agent) -> String {
    let setting = |name: &str| agent.setting(name).map(code);
    let mut facts = Vec::new();
    facts.extend(setting(Agent::MODEL).map(|model| say!("Model: {model}", model)));
    facts.extend(setting(Agent::MODE).map(|mode| say!("Mode: {mode}", mode)));
    facts.extend(setting(Agent::RECIPE).map(|recipe| say!("Recipe: {recipe}", recipe)));
    if !agent.tools.is_empty() {
        facts.push(say!("Tools: {tools}", tools = all_of(agent.tools.iter().map(|tool| tool.name.as_str()))));
    }
    facts.push(say!("Prompt: {size}", size = preview::size(&agent.prompt)));
    facts.iter().map(|fact| format!("- {fact}")).collect::<Vec<_>>().join("\n")
}
