//! Who is alike: two agents, or two models, with one signature treat a subject in the same way in every context.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

use super::binding::Binding;
use super::chain::{Chain, Fare};
use super::fields::{INTENT, REPLY_STYLE, keeps_style_slot};
use super::origin::{Origin, Side};
use super::subject::{Rule, Subject};

/// Of an agent that is bound to no model.
pub fn agent_signature(agent: Binding, subject: Subject) -> u64 {
    let mut hasher = DefaultHasher::new();
    agent.is_native().hash(&mut hasher);
    for &position in agent.positions() {
        position_signature(agent.at(position), subject).hash(&mut hasher);
    }
    hasher.finish()
}

/// Of what the agent brings to this one binding.
pub fn position_signature(binding: Binding, subject: Subject) -> u64 {
    let mut hasher = DefaultHasher::new();
    hash_side(binding, subject, Side::Agent, &mut hasher);
    hasher.finish()
}

/// Of the model that a plain agent is bound to.
pub fn model_signature(plain: Binding, subject: Subject) -> u64 {
    let mut hasher = DefaultHasher::new();
    // Whether a model has a Recipe decides where its `overrides` stand.
    (subject.rule().is_some() && plain.model_recipe().is_some()).hash(&mut hasher);
    for &position in plain.positions() {
        hash_side(plain.at(position), subject, Side::Model, &mut hasher);
    }
    hasher.finish()
}

/// Whether the agent brings something to the model of `bound` that it does not bring to every model.
pub fn is_particular(bound: Binding, subject: Subject) -> bool {
    let differs =
        |binding: Binding| position_signature(binding, subject) != position_signature(binding.on_model(None), subject);
    bound.positions().iter().any(|&position| differs(bound.at(position)))
}

fn hash_side(binding: Binding, subject: Subject, side: Side, hasher: &mut impl Hasher) {
    let chain = binding.chain(subject);
    hash_offers(&chain, subject, side, hasher);
    chain.obstacle.as_ref().map(discriminant).hash(hasher);
    chain.unsent.as_ref().map(discriminant).hash(hasher);
    chain.gap.is_some().hash(hasher);

    // These subjects also depend on chains that are not their own.
    match subject {
        Subject::Field(_) if subject.name(binding.registry) == REPLY_STYLE => {
            if let Some(intent) = Subject::find(binding.registry, INTENT) {
                let chain = binding.chain(intent);
                hash_offers(&chain, intent, side, hasher);
                chain
                    .offers
                    .iter()
                    .filter_map(|offer| offer.field())
                    .for_each(|value| keeps_style_slot(value).hash(hasher));
            }
        }
        Subject::Field(_) => {}
        Subject::Named(named) => match named.rule {
            Rule::Tools => binding.tools().hash(hasher),
            Rule::Slot => hash_choices(binding, hasher),
            Rule::SourceSlot(source) => {
                hash_offers(&binding.custom_steering(named.name, source), subject, side, hasher);
                hash_offers(&binding.slot_chain("steering"), subject, side, hasher);
                hash_choices(binding, hasher);
            }
            _ => {}
        },
    }
}

/// Where the offers of one side stand among the layers. Their values count only where they decide who wins.
fn hash_offers(chain: &Chain, subject: Subject, side: Side, hasher: &mut impl Hasher) {
    for offer in chain.offers.iter().filter(|offer| offer.origin.side() == side) {
        (discriminant(&offer.origin), offer.path).hash(hasher);
        matches!(offer.fare, Fare::Off | Fare::ForOtherModel).hash(hasher);
        match subject.rule() {
            Some(Rule::Cap(_)) => offer.number().map(f64::to_bits).hash(hasher),
            Some(Rule::SourceSlot(_)) => offer.node().and_then(|mode| mode.as_text()).map(|mode| &**mode).hash(hasher),
            _ => {}
        }
    }
    "end of the offers".hash(hasher);
}

/// An agent's choices change the text that the model's Recipe gives it.
fn hash_choices(binding: Binding, hasher: &mut impl Hasher) {
    for choice in binding.agent_choices(Origin::Global).flat_map(|choices| choices.entries.iter()) {
        (&*choice.key, choice.value.as_bool()).hash(hasher);
    }
}
