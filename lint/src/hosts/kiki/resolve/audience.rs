//! Who gets which value of a subject, as few exact products as the census allows.

use std::collections::BTreeMap;

use super::axis::Set;
use super::binding::Binding;
use super::census::Census;
use super::subject::{Rule, Subject};
use crate::agent::Audience;
use crate::{Position, Span};

/// One distinct result, and all who get it.
pub struct Outcome<'a> {
    pub sample: Binding<'a>,
    pub audiences: Vec<Audience>,
}

/// What tells one result from another.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Distinction {
    winners: Vec<Span>,
    status: &'static str,
    is_sent: bool,
    /// Where the same winners can give different texts.
    text: Option<String>,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Product<'a> {
    caller: Option<&'a str>,
    agents: Set,
    models: Set,
    positions: Vec<Position>,
}

/// The built-in value comes first, and then the winners in the order of their places.
pub fn outcomes<'a>(census: &Census<'a>, subject: Subject) -> Vec<Outcome<'a>> {
    let mut groups: BTreeMap<Distinction, (Binding, Vec<Product>)> = BTreeMap::new();
    for share in &census.shares {
        let sample = share.sample;
        groups.entry(distinction(sample, subject)).or_insert((sample, Vec::new())).1.push(Product {
            caller: sample.caller.map(|caller| caller.profile.name.as_str()),
            agents: share.agents.clone(),
            models: share.models.clone(),
            positions: vec![sample.position],
        });
    }
    let agent_count = census.agents.members.iter().filter(|agent| agent.caller.is_none()).count();
    let outcome = |(sample, mut products)| {
        products = merge(products, |product| &mut product.models, Set::extend);
        products = merge(products, |product| &mut product.positions, Vec::extend);
        products = merge(products, |product| &mut product.agents, Set::extend);
        Outcome { sample, audiences: products.iter().map(|product| audience(census, product, agent_count)).collect() }
    };
    groups.into_values().map(outcome).collect()
}

fn distinction(binding: Binding, subject: Subject) -> Distinction {
    let chain = binding.chain(subject);
    let text = match subject.rule() {
        Some(Rule::Slot | Rule::SourceSlot(_)) => {
            chain.winner().and_then(|winner| binding.slot_text(winner).ok()?).map(|text| text.text())
        }
        Some(Rule::Tools) => Some(binding.tools().join(" ")),
        _ => None,
    };
    let winners: Vec<Span> = chain.winners().map(|winner| winner.key).collect();
    Distinction { is_sent: winners.is_empty() || chain.is_sent(), winners, status: chain.status().id(), text }
}

/// Joins the products that differ only in the part that `axis` selects.
fn merge<'a, T: Default>(
    products: Vec<Product<'a>>,
    axis: impl for<'b> Fn(&'b mut Product<'a>) -> &'b mut T,
    join: impl Fn(&mut T, T),
) -> Vec<Product<'a>> {
    let mut joined: BTreeMap<Product, T> = BTreeMap::new();
    for mut product in products {
        product.positions.sort();
        let part = std::mem::take(axis(&mut product));
        join(joined.entry(product).or_default(), part);
    }
    let restore = |(mut product, part)| {
        *axis(&mut product) = part;
        product
    };
    joined.into_iter().map(restore).collect()
}

/// Most agents are named by who is left out, or the answers together would grow with agents times models.
fn audience(census: &Census, product: &Product, agent_count: usize) -> Audience {
    const ALWAYS_LISTED: usize = 16;
    let sorted = |mut names: Vec<String>| {
        names.sort_unstable();
        names
    };
    let agent_names = |agents: Vec<&Binding>| {
        let same_kind = agents.into_iter().filter(|agent| agent.caller.is_some() == product.caller.is_some());
        sorted(same_kind.map(|agent| agent.name().to_owned()).collect())
    };
    let model_names =
        |models: Vec<&Option<&str>>| sorted(models.into_iter().flatten().map(|&name| name.to_owned()).collect());

    let mut audience = Audience { positions: product.positions.clone(), ..Audience::default() };
    audience.callers.extend(product.caller.map(str::to_owned));
    let count = census.agents.count(&product.agents);
    if product.caller.is_none() && count > ALWAYS_LISTED && 2 * count > agent_count {
        audience.excluded_agents = agent_names(census.agents.outside(&product.agents));
    } else {
        audience.agents = agent_names(census.agents.inside(&product.agents));
    }
    // The first member is "no model", which stands for every model that nothing names.
    if census.models.has(&product.models, 0) {
        audience.excluded_models = model_names(census.models.outside(&product.models));
    } else {
        audience.models = model_names(census.models.inside(&product.models));
    }
    audience
}
