//! Who gets a value, in words.

use crate::agent::Audience;
use crate::hosts::kiki::resolve::{Binding, Origin, Subject};
use crate::wording::{all_of, any_of};
use crate::{Span, say, say_count};

pub fn in_words(audiences: &[Audience]) -> String {
    const MOST: usize = 8;
    let mut groups: Vec<String> = audiences.iter().take(MOST).map(product).collect();
    if audiences.len() > MOST {
        groups.push(say_count!(audiences.len() - MOST, "{count} more group", "{count} more groups"));
    }
    groups.join("; ")
}

fn product(audience: &Audience) -> String {
    let agents = match (audience.agents.as_slice(), audience.excluded_agents.as_slice()) {
        ([], []) => say!("any agent"),
        ([], excluded) => say!("any agent but {names}", names = all_of(excluded)),
        (names, _) => say!("agent {names}", names = any_of(names)),
    };
    let models = match (audience.models.as_slice(), audience.excluded_models.as_slice()) {
        ([], []) => say!("any model"),
        ([], excluded) => say!("any model but {names}", names = all_of(excluded)),
        (names, _) => say!("model {names}", names = any_of(names)),
    };
    let positions = any_of(audience.positions.iter().map(|position| position.id()));
    if audience.callers.is_empty() {
        return say!("{agents}, on {models}, in position {positions}", agents, models, positions);
    }
    let caller = any_of(&audience.callers);
    say!("{agents}, on {models}, in position {positions}, when {caller} starts it", agents, models, positions, caller)
}

/// For whom the line at `key` wins on this model and in this position, unless it belongs to one agent anyway.
pub fn agents_won(binding: Binding, subject: Subject, key: Span) -> Option<String> {
    let chain = binding.chain(subject);
    let origin = chain.offers.iter().find(|offer| offer.key == key)?.origin;
    let is_in_own_file = binding.definition().is_some_and(|own| own.file == key.file);
    if is_in_own_file || matches!(origin, Origin::Lease(_) | Origin::LeaseModel(_) | Origin::Persona(_)) {
        return None;
    }
    let wins = |agent: &Binding| {
        let chain = agent.on_model(binding.model_name).at(binding.position).chain(subject);
        chain.is_sent() && chain.winners().any(|winner| winner.key == key)
    };
    let agents = binding.agents_here().into_iter().filter(|agent| agent.caller.is_none());
    let (won, lost): (Vec<Binding>, Vec<Binding>) = agents.partition(wins);
    Some(match (won.is_empty(), lost.is_empty()) {
        (true, _) => say!("On this model and in this position, this line wins for no agent."),
        (_, true) => say!("This line wins for every agent."),
        _ => say!("This line wins for: {names}.", names = all_of(won.iter().map(Binding::name))),
    })
}
