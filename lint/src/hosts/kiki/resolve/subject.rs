//! The things that several layers can give a value for.

use promptls_schemas::shape::is_camel_case_of;

use super::binding::Binding;
use super::chain::Chain;
use crate::hosts::kiki::registry::{FieldIndex, Registry};
use crate::phrase;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Field(FieldIndex),
    Named(&'static Named),
}

/// A setting, a slot, the model or the tools.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Named {
    pub name: &'static str,
    pub rule: Rule,
    /// What it does, starting with a verb.
    pub summary: &'static str,
}

/// How the layers of a [`Named`] subject combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    Model,
    Tools,
    /// Written in `parameters` or `request_params`.
    Sampling,
    Effort,
    Tier,
    /// Higher layers can only lower it, and the model's key of this name limits it.
    Cap(&'static str),
    Compaction,
    /// A fact about the model, which no profile changes.
    Size,
    Slot,
    /// The steering for one source of input.
    SourceSlot(&'static str),
    /// Written beside a slot.
    Cadence,
}

const fn named(name: &'static str, rule: Rule, summary: &'static str) -> Named {
    Named { name, rule, summary }
}

macro_rules! source_slot {
    ($source:literal) => {
        named(concat!("steering_sources.", $source), Rule::SourceSlot($source), SOURCE_SUMMARY)
    };
}

const SOURCE_SUMMARY: &str = phrase!("sets the steering for input from that source");

pub static NAMED: &[Named] = &[
    named("model", Rule::Model, phrase!("is the model that the agent runs on")),
    named("tools", Rule::Tools, phrase!("lists the tools that the agent is offered")),
    named("temperature", Rule::Sampling, phrase!("sets the sampling temperature")),
    named("top_p", Rule::Sampling, phrase!("sets the share of probability to sample from")),
    named("thinking_effort", Rule::Effort, phrase!("sets how hard the model thinks")),
    named("service_tier", Rule::Tier, phrase!("sets the provider's service tier")),
    named("max_completion_tokens", Rule::Cap("max_output_size"), phrase!("caps the tokens in one reply")),
    named("context_budget", Rule::Cap("max_context_size"), phrase!("caps the tokens of context")),
    named("auto_compact", Rule::Compaction, phrase!("sets the context size at which compaction starts")),
    named("context_strategy", Rule::Compaction, phrase!("sets what happens when the context is full")),
    named("max_context_size", Rule::Size, phrase!("gives the model's context window")),
    named("max_input_size", Rule::Size, phrase!("gives the most input that the model takes")),
    named("max_output_size", Rule::Size, phrase!("gives the most output that the model gives")),
    named("overlay", Rule::Slot, phrase!("adds the model's own text to the agent's prompt")),
    named("system", Rule::Slot, phrase!("adds a Recipe's text after the agent's prompt")),
    named("steering", Rule::Slot, phrase!("sets the reminder that is repeated to the model")),
    named("anchor", Rule::Slot, phrase!("sets the text that stands in during the first steps")),
    named("parent_steering", Rule::Slot, phrase!("sets the reminder that goes to the caller with a subagent's result")),
    source_slot!("thread"),
    source_slot!("room"),
    source_slot!("agent"),
    source_slot!("task"),
    source_slot!("cron"),
    source_slot!("hook"),
    source_slot!("automation"),
    source_slot!("skill"),
    source_slot!("external"),
    named("steering_on_turn", Rule::Cadence, phrase!("says whether to steer at the start of each turn")),
    named("steering_on_input", Rule::Cadence, phrase!("says whether to steer when input arrives")),
    named("steering_interval_steps", Rule::Cadence, phrase!("says after how many steps to steer again")),
];

impl Subject {
    /// The fields, and then the rest.
    pub fn all(registry: &Registry) -> impl Iterator<Item = Subject> + use<> {
        (0..registry.fields().len()).map(Subject::Field).chain(NAMED.iter().map(Subject::Named))
    }

    pub fn find(registry: &Registry, name: &str) -> Option<Subject> {
        let field = registry.index_of(name).map(Subject::Field);
        field.or_else(|| Subject::named(name.strip_prefix("parameters.").unwrap_or(name)))
    }

    pub fn named(name: &str) -> Option<Subject> {
        NAMED.iter().find(|named| named.name == name).map(Subject::Named)
    }

    /// The setting or slot that a key gives, in any of the spellings that Kiki takes.
    pub fn of_key(key: &str) -> Option<Subject> {
        if is_camel_case_of(key, "default_effort") {
            return Subject::named("thinking_effort");
        }
        // A key called `model` holds the provider's name for a model, and chooses none.
        let mut candidates = NAMED.iter().filter(|named| named.rule != Rule::Model);
        candidates.find(|named| is_camel_case_of(key, named.name)).map(Subject::Named)
    }

    pub fn name(self, registry: &Registry) -> &str {
        match self {
            Subject::Field(field) => &registry.fields()[field].id,
            Subject::Named(named) => named.name,
        }
    }

    /// A field has none.
    pub fn rule(self) -> Option<Rule> {
        match self {
            Subject::Field(_) => None,
            Subject::Named(named) => Some(named.rule),
        }
    }
}

impl<'a> Binding<'a> {
    pub fn chain(self, subject: Subject) -> Chain<'a> {
        let named = match subject {
            Subject::Field(field) => return self.field_chain(field),
            Subject::Named(named) => named,
        };
        match named.rule {
            Rule::Model => self.model_chain(),
            Rule::Tools => self.tools_chain(),
            Rule::Slot => self.slot_chain(named.name),
            Rule::SourceSlot(source) => self.source_chain(named.name, source),
            Rule::Cadence => self.cadence_chain(named.name),
            Rule::Sampling | Rule::Effort | Rule::Tier | Rule::Cap(_) | Rule::Compaction | Rule::Size => {
                self.setting_chain(named)
            }
        }
    }
}
