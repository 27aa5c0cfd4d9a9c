//! What each host loads, what it does not and why, and what that costs.

mod card;
mod screen;

use std::collections::BTreeSet;

use arcstr::Substr;
use rustc_hash::FxHashMap;

pub use self::card::{Card, Setting, Share};
pub(crate) use self::screen::{Screen, place};
use crate::agent::{self, Agent, Context, Listed, Prompt};
use crate::explain::{Answer, RenderOptions};
use crate::hosts::FileStatus;
use crate::workspace::parallel_map;
use crate::{Analysis, FileId, Host, Span, Workspace};

/// It holds no credential, and no text of a file outside the repository.
#[derive(Clone, Debug, Default)]
pub struct Inspection {
    /// By host, and then by name.
    pub agents: Vec<AgentSummary>,
    /// By host, and then by path.
    pub files: Vec<FileSummary>,
    /// What the answer rests on and could not be read, a sentence each.
    pub unknowns: BTreeSet<String>,
    pub is_masked: bool,
}

#[derive(Clone, Debug)]
pub struct AgentSummary {
    pub host: Host,
    pub name: String,
    /// What selects this agent, for a preview or a [`Card`].
    pub context: Context,
    /// A built-in agent has none.
    pub definition: Option<Span>,
    pub model: Option<String>,
    pub mode: Option<String>,
    pub recipe: Option<String>,
    pub tools: Vec<Substr>,
    /// Of the system prompt.
    pub tokens: usize,
    /// Whether the prompt has text that only the host knows, which `tokens` lacks.
    pub has_markers: bool,
    /// Why the host would not start it, a sentence each.
    pub refusals: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct FileSummary {
    pub host: Host,
    pub file: FileId,
    pub status: FileStatus,
    pub reason: Option<String>,
    /// The most that it adds to the requests of one of the listed agents.
    pub tokens: usize,
}

/// An agent's summary, and what the rest of an inspection needs to know of it.
struct Measured {
    summary: AgentSummary,
    bytes_by_file: FxHashMap<FileId, usize>,
    unknowns: Vec<String>,
}

impl Inspection {
    /// Every agent and file of the hosts in use. What `context` leaves out comes from each agent's own defaults.
    pub fn of(workspace: &Workspace, analysis: &Analysis, context: &Context) -> Answer<Inspection> {
        let screen = Screen::new(workspace, analysis);
        let mut inspection = Inspection::default();
        let mut is_answered = false;
        let mut first_refusal = None;
        for host in analysis.hosts_in_use(workspace) {
            let mut choices = analysis.model(host).agents(workspace);
            // A persona is a way to run an agent that is listed already.
            choices.retain(|choice| choice.context.persona.is_none());
            choices.sort_by(|left, right| left.name.cmp(&right.name));
            let answers = parallel_map(&choices, |choice| measure(&screen, host, choice, context));
            let mut agents = Vec::new();
            for (choice, answer) in choices.iter().zip(answers) {
                match answer {
                    Ok(measured) => {
                        is_answered = true;
                        agents.push(measured);
                    }
                    Err(why) => {
                        let why = first_refusal.insert(screen.sentence(&why, None));
                        agents.push(Measured::refused(host, choice, why.clone()));
                    }
                }
            }
            inspection.add(&screen, host, agents);
        }
        // Then the question names a model, caller or persona that does not exist.
        if !is_answered
            && *context != Context::default()
            && let Some(why) = first_refusal
        {
            return Err(why);
        }
        inspection.is_masked = screen.has_masked();
        Ok(inspection)
    }

    fn add(&mut self, screen: &Screen, host: Host, agents: Vec<Measured>) {
        let mut most_bytes: FxHashMap<FileId, usize> = FxHashMap::default();
        let mut unknowns = BTreeSet::new();
        for agent in agents {
            for (file, bytes) in agent.bytes_by_file {
                let most = most_bytes.entry(file).or_default();
                *most = bytes.max(*most);
            }
            unknowns.extend(agent.unknowns);
            self.agents.push(agent.summary);
        }
        self.unknowns.extend(unknowns.iter().map(|sentence| screen.sentence(sentence, None)));
        self.files.extend(files(screen, host, &most_bytes));
    }
}

fn files(screen: &Screen, host: Host, bytes_by_file: &FxHashMap<FileId, usize>) -> Vec<FileSummary> {
    let mut uses = screen.analysis.model(host).files(screen.workspace);
    uses.sort_by_cached_key(|used| screen.workspace.document(used.file).path.as_os_str().to_owned());
    let mut files = Vec::new();
    for used in uses {
        files.push(FileSummary {
            host,
            file: used.file,
            status: used.status,
            reason: used.reason.map(|reason| screen.sentence(&reason, Some(used.file))),
            tokens: agent::tokens(bytes_by_file.get(&used.file).copied().unwrap_or(0)),
        });
    }
    files
}

/// What selects an agent, completed by what the user asked for.
fn context_of(choice: &Listed, asked: &Context) -> Context {
    let own = choice.context.clone();
    Context {
        model: asked.model.clone().or(own.model),
        executor: asked.executor.clone().or(own.executor),
        position: asked.position.or(own.position),
        caller: own.caller.or_else(|| asked.caller.clone()),
        persona: own.persona.or_else(|| asked.persona.clone()),
        ..own
    }
}

fn measure(screen: &Screen, host: Host, choice: &Listed, asked: &Context) -> Answer<Measured> {
    let options = RenderOptions { context: context_of(choice, asked), ..RenderOptions::default() };
    let agent = screen.analysis.model(host).resolve(screen.workspace, &options)?;
    Ok(Measured {
        summary: AgentSummary::of(screen, &agent, &choice.name, options.context),
        bytes_by_file: bytes_by_file(&agent),
        unknowns: agent.unknowns,
    })
}

impl Measured {
    fn refused(host: Host, choice: &Listed, why: String) -> Measured {
        let summary = AgentSummary {
            host,
            name: choice.name.clone(),
            context: choice.context.clone(),
            definition: None,
            model: None,
            mode: None,
            recipe: None,
            tools: Vec::new(),
            tokens: 0,
            has_markers: false,
            refusals: vec![why],
        };
        Measured { summary, bytes_by_file: FxHashMap::default(), unknowns: Vec::new() }
    }
}

impl AgentSummary {
    fn of(screen: &Screen, agent: &Agent, name: &str, context: Context) -> AgentSummary {
        let setting = |name: &str| {
            let setting = agent.settings.iter().find(|setting| setting.name == name)?;
            screen.value(setting)
        };
        let file = agent.definition.map(|definition| definition.file);
        AgentSummary {
            host: agent.host,
            name: screen.name(name, agent.definition).to_owned(),
            context,
            definition: agent.definition,
            model: setting(Agent::MODEL),
            mode: setting(Agent::MODE),
            recipe: setting(Agent::RECIPE),
            tools: agent.tools.iter().map(|tool| screen.capability(tool)).collect(),
            tokens: agent.prompt.tokens(),
            has_markers: agent.prompt.has_markers(),
            refusals: agent.refusals.iter().map(|refusal| screen.sentence(refusal, file)).collect(),
        }
    }
}

/// How much of each file the agent is sent.
fn bytes_by_file(agent: &Agent) -> FxHashMap<FileId, usize> {
    let slots = agent.slots.iter().filter_map(|slot| slot.text.as_ref());
    let tools = agent.tools.iter().map(|tool| &tool.description);
    let mut bytes = sizes(slots.chain(tools).chain([&agent.prompt]));
    // Some hosts list the skills in the prompt, where they are counted already.
    for (file, size) in sizes(agent.skills.iter().map(|skill| &skill.description)) {
        bytes.entry(file).or_insert(size);
    }
    bytes
}

fn sizes<'a>(texts: impl Iterator<Item = &'a Prompt>) -> FxHashMap<FileId, usize> {
    let mut bytes: FxHashMap<FileId, usize> = FxHashMap::default();
    for piece in texts.flat_map(Prompt::pieces) {
        if let Some(span) = piece.span() {
            *bytes.entry(span.file).or_default() += piece.size();
        }
    }
    bytes
}
