//! Generators repeat one fault in many files. One cause is one warning, and its repeats are hints.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::{Severity, say};

/// Fewer repeats than this are each worth a warning.
pub const WORTH_FOLDING: usize = 3;

/// How to report one occurrence of a cause.
#[derive(Clone, Copy)]
pub struct Occurrence {
    pub severity: Severity,
    /// How many more occurrences this one speaks for.
    pub others: usize,
}

/// One occurrence for each of `causes`, in their order.
pub fn fold<K: Hash + Eq>(causes: &[K]) -> Vec<Occurrence> {
    let mut groups: FxHashMap<&K, Vec<usize>> = FxHashMap::default();
    for (index, cause) in causes.iter().enumerate() {
        groups.entry(cause).or_default().push(index);
    }
    let mut occurrences = vec![Occurrence { severity: Severity::Warning, others: 0 }; causes.len()];
    for group in groups.values().filter(|group| group.len() >= WORTH_FOLDING) {
        occurrences[group[0]].others = group.len() - 1;
        for &repeat in &group[1..] {
            occurrences[repeat].severity = Severity::Hint;
        }
    }
    occurrences
}

pub fn same_goes_for(others: usize) -> Option<String> {
    (others > 0).then(|| say!("The same goes for {others} more files in this folder.", others))
}
