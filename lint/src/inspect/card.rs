//! One agent in detail: its settings, and where its tokens go.

use std::cmp::Reverse;

use arcstr::Substr;
use indexmap::IndexMap;

use super::{AgentSummary, FileSummary, Screen, screen};
use crate::agent::{self, Agent, Context, Piece, Prompt};
use crate::explain::{Answer, RenderOptions};
use crate::{Analysis, Host, Position, Span, Workspace};

/// It holds no credential, and no text of a file outside the repository.
#[derive(Clone, Debug)]
pub struct Card {
    pub agent: AgentSummary,
    pub position: Option<Position>,
    pub settings: Vec<Setting>,
    pub skills: Vec<Substr>,
    /// The parts of the system prompt, the largest first.
    pub parts: Vec<Share>,
    /// What is sent beside the system prompt: each slot that has a text, and the tools.
    pub slots: Vec<Share>,
    /// The files that its texts come from.
    pub files: Vec<FileSummary>,
    /// What was assumed or could not be read, a sentence each.
    pub notes: Vec<String>,
    pub is_masked: bool,
}

#[derive(Clone, Debug)]
pub struct Setting {
    pub name: Substr,
    pub value: String,
    /// The host's own value has no place.
    pub span: Option<Span>,
}

/// A text's share of a request.
#[derive(Clone, Debug)]
pub struct Share {
    pub name: String,
    pub tokens: usize,
    /// Whether it has text that only the host knows, which `tokens` lacks.
    pub has_markers: bool,
    /// Where the user's text in it starts.
    pub span: Option<Span>,
}

impl Card {
    pub fn of(workspace: &Workspace, analysis: &Analysis, context: &Context) -> Answer<Card> {
        let screen = Screen::new(workspace, analysis);
        let mut options = RenderOptions { context: context.clone(), ..RenderOptions::default() };
        let agent = match analysis.agent(workspace, &options) {
            Ok(agent) => agent,
            Err(why) => {
                let (host, listed) = listed(workspace, analysis, context).ok_or_else(|| screen.sentence(&why, None))?;
                options.context = listed;
                analysis.model(host).resolve(workspace, &options).map_err(|why| screen.sentence(&why, None))?
            }
        };

        let mut settings = Vec::new();
        for setting in &agent.settings {
            if let Some(value) = screen.value(setting) {
                settings.push(Setting { name: setting.name.clone(), value, span: screen::place(&setting.chain) });
            }
        }
        let mut files = super::files(&screen, agent.host, &super::bytes_by_file(&agent));
        files.retain(|file| file.tokens > 0 || agent.definition.is_some_and(|span| span.file == file.file));
        Ok(Card {
            agent: AgentSummary::of(&screen, &agent, &agent.name, options.context),
            position: agent.context.position,
            settings,
            skills: agent.skills.iter().map(|skill| screen.capability(skill)).collect(),
            parts: parts(&screen, &agent.prompt),
            slots: slots(&agent),
            files,
            notes: agent.unknowns.iter().chain(&agent.notes).map(|note| screen.sentence(note, None)).collect(),
            is_masked: screen.has_masked(),
        })
    }
}

/// The context of an agent that is asked for by its name in an inspection, which need not be the host's name for it.
fn listed(workspace: &Workspace, analysis: &Analysis, asked: &Context) -> Option<(Host, Context)> {
    analysis.hosts_in_use(workspace).into_iter().find_map(|host| {
        let choices = analysis.model(host).agents(workspace);
        let choice = choices.iter().find(|choice| Some(&choice.name) == asked.agent.as_ref())?;
        Some((host, super::context_of(choice, asked)))
    })
}

fn parts(screen: &Screen, prompt: &Prompt) -> Vec<Share> {
    let mut pieces_by_part: IndexMap<&str, Vec<&Piece>> = IndexMap::new();
    for piece in prompt.pieces() {
        pieces_by_part.entry(piece.part.as_deref().unwrap_or(piece.layer.kind.id)).or_default().push(piece);
    }
    let mut parts = Vec::new();
    for (name, pieces) in pieces_by_part {
        let mut part = Share::of(name, &pieces);
        part.name = screen.name(name, part.span).to_owned();
        parts.push(part);
    }
    parts.sort_by_key(|part| Reverse(part.tokens));
    parts
}

fn slots(agent: &Agent) -> Vec<Share> {
    let mut slots = Vec::new();
    for slot in &agent.slots {
        if let Some(text) = &slot.text {
            slots.push(Share::of(&slot.name, &Vec::from_iter(text.pieces())));
        }
    }
    if !agent.tools.is_empty() {
        let descriptions = agent.tools.iter().flat_map(|tool| tool.description.pieces());
        slots.push(Share::of(Agent::TOOLS_SLOT, &Vec::from_iter(descriptions)));
    }
    slots
}

impl Share {
    fn of(name: &str, pieces: &[&Piece]) -> Share {
        Share {
            name: name.to_owned(),
            tokens: agent::tokens(pieces.iter().map(|piece| piece.size()).sum()),
            has_markers: pieces.iter().any(|piece| matches!(piece.content, agent::Content::Marker(_))),
            span: pieces.iter().find_map(|piece| piece.span()),
        }
    }
}
