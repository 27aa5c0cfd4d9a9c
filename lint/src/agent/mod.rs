//! The effective agent: all that the model gets in one context, and where each part of it comes from.

mod chain;
mod contexts;
mod prompt;

use arcstr::Substr;

pub use self::chain::{Layer, LayerKind, Source, Status};
pub use self::contexts::*;
pub use self::prompt::{Content, Piece, Prompt, tokens};
use crate::{Host, Span};

/// A host's resolver builds it. `render`, `inspect`, `diff`, the budget and the editors only read it.
#[derive(Clone, Debug)]
pub struct Agent {
    pub host: Host,
    pub name: String,
    /// Its name, or the start of its file. A built-in agent has none.
    pub definition: Option<Span>,
    /// What was asked for, completed with the host's defaults.
    pub context: Context,
    /// The system prompt.
    pub prompt: Prompt,
    /// Texts that are sent beside the system prompt, such as `steering`. An absent slot has no text.
    pub slots: Vec<Value>,
    /// `model`, `mode` and `recipe`, where the host has them, and whatever else changes a request.
    pub settings: Vec<Value>,
    pub tools: Vec<Capability>,
    pub skills: Vec<Capability>,
    /// Why the host would not start this agent, a sentence each.
    pub refusals: Vec<String>,
    /// What the answer rests on and could not be read, a sentence each.
    pub unknowns: Vec<String>,
    /// What was assumed, a sentence each.
    pub notes: Vec<String>,
}

/// A slot or a setting.
#[derive(Clone, Debug)]
pub struct Value {
    pub name: Substr,
    /// As it is sent.
    pub text: Option<Prompt>,
    /// From the lowest layer to the highest.
    pub chain: Vec<Source>,
}

/// A tool or a skill that the agent is offered.
#[derive(Clone, Debug)]
pub struct Capability {
    pub name: Substr,
    /// What the model is told of it.
    pub description: Prompt,
    /// The places that offer it, from the lowest layer to the highest.
    pub chain: Vec<Source>,
}

impl Agent {
    /// The slot that lists the tools, which every agent has.
    pub const TOOLS_SLOT: &str = "tools";
    pub const MODEL: &str = "model";
    /// How the agent's own text joins the prompt below it.
    pub const MODE: &str = "mode";
    pub const RECIPE: &str = "recipe";

    /// An agent that gets nothing yet.
    pub fn new(host: Host, name: String, context: Context) -> Agent {
        Agent {
            host,
            name,
            definition: None,
            context,
            prompt: Prompt::default(),
            slots: Vec::new(),
            settings: Vec::new(),
            tools: Vec::new(),
            skills: Vec::new(),
            refusals: Vec::new(),
            unknowns: Vec::new(),
            notes: Vec::new(),
        }
    }

    pub fn slot(&self, name: &str) -> Option<&Value> {
        self.slots.iter().find(|slot| slot.name == name)
    }

    pub fn setting(&self, name: &str) -> Option<String> {
        let setting = self.settings.iter().find(|setting| setting.name == name)?;
        setting.text.as_ref().map(Prompt::text)
    }

    /// Each tool under a heading, with what the model is told of it.
    pub fn tools_text(&self) -> Prompt {
        let sections = self.tools.iter().map(|tool| {
            let heading = Prompt::framing(format!("## {}", tool.name));
            Prompt::join([heading, tool.description.clone()], "\n\n").in_part(tool.name.clone())
        });
        Prompt::join(sections, "\n\n")
    }
}
