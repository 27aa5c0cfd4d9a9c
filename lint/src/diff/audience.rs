//! Who gets a change, as a few exact products.

use indexmap::IndexMap;

use crate::Position;

/// Each combination of its members is a context. Agents and models are indices, in ascending order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Product {
    pub agents: Vec<usize>,
    /// Empty where no model is given, so that each agent runs on its own.
    pub models: Vec<usize>,
    pub positions: Vec<Position>,
    /// Empty where no caller has a say.
    pub callers: Vec<usize>,
}

/// The same contexts in fewer products. A context with a caller, or with no model given, is left out where the
/// change reaches its agent anyway.
pub fn simplify(products: Vec<Product>) -> Vec<Product> {
    let is_plain = |product: &Product| product.callers.is_empty() && !product.models.is_empty();
    let (plain, others): (Vec<_>, Vec<_>) = products.into_iter().partition(is_plain);
    let mut kept = merge(plain);
    let mut additions = Vec::new();
    for product in others {
        additions.extend(not_covered(product, &kept));
    }
    kept.extend(merge(additions));
    kept
}

/// What `product`, which has one position at most, adds to the `plain` ones.
fn not_covered(product: Product, plain: &[Product]) -> Vec<Product> {
    let mut left = Vec::new();
    for &agent in &product.agents {
        let mut rest = Product { agents: vec![agent], models: product.models.clone(), ..Product::default() };
        let mut is_covered = false;
        for other in plain {
            let has_position = product.positions.iter().all(|position| other.positions.contains(position));
            if has_position && other.agents.binary_search(&agent).is_ok() {
                rest.models.retain(|model| other.models.binary_search(model).is_err());
                is_covered = rest.models.is_empty();
            }
        }
        if !is_covered {
            left.push(Product { positions: product.positions.clone(), callers: product.callers.clone(), ..rest });
        }
    }
    left
}

/// Joins products that differ on one axis alone, until none do.
fn merge(mut products: Vec<Product>) -> Vec<Product> {
    loop {
        let count = products.len();
        products = merge_on(products, |product| &mut product.models);
        products = merge_on(products, |product| &mut product.agents);
        products = merge_on(products, |product| &mut product.positions);
        products = merge_on(products, |product| &mut product.callers);
        if products.len() == count {
            products.sort_by(|left, right| (&left.agents, &left.models).cmp(&(&right.agents, &right.models)));
            return products;
        }
    }
}

fn merge_on<T: Ord>(products: Vec<Product>, axis: fn(&mut Product) -> &mut Vec<T>) -> Vec<Product> {
    // An empty axis has a meaning of its own, so it joins only other empty ones.
    let mut members_by_rest: IndexMap<(Product, bool), Vec<T>, rustc_hash::FxBuildHasher> = IndexMap::default();
    for mut product in products {
        let members = std::mem::take(axis(&mut product));
        members_by_rest.entry((product, members.is_empty())).or_default().extend(members);
    }
    let mut merged = Vec::new();
    for ((mut product, _), mut members) in members_by_rest {
        members.sort();
        members.dedup();
        *axis(&mut product) = members;
        merged.push(product);
    }
    merged
}
