//! The contexts in which a host can run an agent, and sets of them.

use std::path::PathBuf;

use arcstr::ArcStr;
use rustc_hash::FxHashMap;

use super::chain::LayerKind;
use crate::Position;

/// The context to answer for. What is left out comes from the cursor, and then from the host's defaults.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Context {
    pub agent: Option<String>,
    /// The profile or spec to answer in. Absolute, and among the analysed paths.
    pub agent_file: Option<PathBuf>,
    pub model: Option<String>,
    pub executor: Option<String>,
    pub position: Option<Position>,
    /// The agent that delegates to this one.
    pub caller: Option<String>,
    pub persona: Option<String>,
}

/// An exact product: each combination of its members is meant.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Audience {
    /// Empty for every agent but `excluded_agents`.
    pub agents: Vec<String>,
    pub excluded_agents: Vec<String>,
    /// Empty for any model but `excluded_models`, as where the model has no bearing on what the host sends.
    pub models: Vec<String>,
    pub excluded_models: Vec<String>,
    /// Empty where the host has no positions.
    pub positions: Vec<Position>,
    /// Empty unless only these callers' leases bring it about.
    pub callers: Vec<String>,
}

/// Every context of a host, described so that those which are alike can be resolved once.
///
/// A member is a choice on one axis. Fingerprints hash text and settings, never places, so that they can be compared
/// between two revisions.
#[derive(Clone, Debug, Default)]
pub struct ContextSpace {
    /// A fingerprint of all that reaches agents from outside every member.
    pub shared: u64,
    pub agents: Vec<AgentChoice>,
    /// Empty where the model has no bearing on what the host sends.
    pub models: Vec<Member>,
    /// Empty where the host has no positions.
    pub positions: Vec<Position>,
    /// The layers whose text comes from the agent that was chosen, and so differs between agents of one shape.
    pub agent_layers: &'static [&'static LayerKind],
    /// The same for the model.
    pub model_layers: &'static [&'static LayerKind],
    /// None where the host has no fields.
    pub outlines: Option<Outlines>,
}

/// The shapes taken apart, so that members which differ only in fields that an edit leaves alone count as alike.
#[derive(Clone, Debug, Default)]
pub struct Outlines {
    pub shared: Outline,
    /// By their members' names.
    pub agents: FxHashMap<String, Outline>,
    pub models: FxHashMap<String, Outline>,
}

#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// The shape of all but the fields.
    pub frame: u64,
    pub fields: Vec<FieldPrint>,
}

/// One value of a field, in one layer and position.
#[derive(Clone, Debug)]
pub struct FieldPrint {
    pub id: ArcStr,
    /// Its text, with the values of its variables.
    pub content: u64,
    pub shape: u64,
    /// Whether it can bear on other texts, or on whether the agent starts.
    pub is_entangled: bool,
    /// A frame decides which tools an agent has, but has no bearing on their texts.
    pub is_tool_text: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Member {
    pub name: String,
    /// A fingerprint of all that it brings to a context.
    pub content: u64,
    /// A fingerprint of how it treats what others bring: the names that it overrides, its modes, the variables that
    /// it uses. A change elsewhere changes the same parts for all members of one shape, and in the same way unless
    /// the part holds text from the member's own layers.
    pub shape: u64,
}

/// An agent as a list shows it.
#[derive(Clone, Debug)]
pub struct Listed {
    pub name: String,
    /// What selects it.
    pub context: Context,
}

#[derive(Clone, Debug, Default)]
pub struct AgentChoice {
    pub member: Member,
    /// What selects this agent.
    pub context: Context,
    /// The models that it has settings of its own for. Agents of one shape treat their first alike, and so on.
    pub particular_models: Vec<String>,
    /// The agents that change what this one gets when they call it, in an order that its shape speaks for too.
    pub callers: Vec<String>,
}
