//! Finds the nearest of many names without comparing each of them.

use std::sync::OnceLock;

use super::{Near, Wanted, letters};

/// Names that users define. They are indexed when the first suggestion is asked for.
#[derive(Clone, Debug, Default)]
pub struct KnownNames {
    names: Vec<String>,
    /// In order, so that names with a common prefix lie together.
    sorted: OnceLock<Vec<Indexed>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Indexed {
    letters: Vec<char>,
    name: String,
}

impl<T: Into<String>> FromIterator<T> for KnownNames {
    fn from_iter<I: IntoIterator<Item = T>>(names: I) -> KnownNames {
        KnownNames { names: names.into_iter().map(Into::into).collect(), sorted: OnceLock::new() }
    }
}

impl KnownNames {
    pub fn nearest(&self, written: &str) -> Option<Near> {
        let wanted = Wanted::new(written)?;
        let sorted = self.sorted.get_or_init(|| self.index());
        let mut search = Search::new(&wanted);
        // Most slips are one edit, and a search for those is far cheaper than one for three.
        for most_edits in 0..=wanted.most_edits {
            search.visit(sorted, 0, most_edits);
            if !search.found.is_empty() {
                break;
            }
        }
        wanted.choose(search.found)
    }

    fn index(&self) -> Vec<Indexed> {
        let indexed = |name: &String| Indexed { letters: letters(name).collect(), name: name.clone() };
        let mut sorted: Vec<Indexed> = self.names.iter().map(indexed).collect();
        sorted.sort_unstable();
        sorted.dedup();
        sorted
    }
}

/// A walk down the names' common prefixes that turns back where a prefix is already too far from the wanted name.
struct Search<'a> {
    written: &'a str,
    wanted: Vec<char>,
    /// `distances[i][j]` is between the first `i` letters of the prefix at hand and the first `j` wanted ones.
    distances: Vec<Vec<usize>>,
    found: Vec<(usize, String)>,
    prefixes_left: usize,
}

impl<'a> Search<'a> {
    fn new(wanted: &Wanted<'a>) -> Search<'a> {
        const MOST_PREFIXES: usize = 2_000;
        let letters: Vec<char> = wanted.letters.chars().collect();
        let first_row = (0..=letters.len()).collect();
        Search {
            written: wanted.written,
            wanted: letters,
            distances: vec![first_row],
            found: Vec::new(),
            prefixes_left: MOST_PREFIXES,
        }
    }

    /// All of `names` share their first `depth` letters.
    fn visit(&mut self, names: &[Indexed], depth: usize, most_edits: usize) {
        let (whole, mut longer) = names.split_at(names.partition_point(|name| name.letters.len() == depth));
        let distance = self.distances[depth][self.wanted.len()];
        if distance <= most_edits {
            let others = whole.iter().filter(|known| known.name != self.written);
            self.found.extend(others.take(2).map(|known| (distance, known.name.clone())));
        }
        while let Some(first) = longer.first()
            && self.prefixes_left > 0
        {
            self.prefixes_left -= 1;
            let prefix = &first.letters[..=depth];
            let (branch, rest) = longer.split_at(longer.partition_point(|name| name.letters[depth] == prefix[depth]));
            if self.measure(prefix) <= most_edits {
                self.visit(branch, depth + 1, most_edits);
            }
            longer = rest;
        }
    }

    /// Fills in the distances for the last letter of `prefix`, and returns the least of them.
    fn measure(&mut self, prefix: &[char]) -> usize {
        let (wanted, i) = (&self.wanted, prefix.len());
        if self.distances.len() == i {
            self.distances.push(vec![i; wanted.len() + 1]);
        }
        let rows = &mut self.distances;
        let mut least = i;
        for j in 1..=wanted.len() {
            let replaced = rows[i - 1][j - 1] + usize::from(prefix[i - 1] != wanted[j - 1]);
            let mut distance = replaced.min(rows[i - 1][j] + 1).min(rows[i][j - 1] + 1);
            let is_swap = i > 1 && j > 1 && prefix[i - 1] == wanted[j - 2] && prefix[i - 2] == wanted[j - 1];
            if is_swap {
                distance = distance.min(rows[i - 2][j - 2] + 1);
            }
            rows[i][j] = distance;
            least = least.min(distance);
        }
        least
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::suggest::nearest;

    #[test]
    fn a_slip_is_found_among_many_names() {
        let known: KnownNames = (0..20_000).map(|number| format!("worker-{number}")).collect();
        assert_eq!(known.nearest("wroker-19876").unwrap().name, "worker-19876");
        assert_eq!(known.nearest("reviewer"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]
        #[test]
        fn the_index_agrees_with_comparing_every_name(
            written in "[abA_中]{0,10}",
            names in prop::collection::vec("[abA_中]{0,10}", 0..30),
        ) {
            let known: KnownNames = names.iter().collect();
            prop_assert_eq!(known.nearest(&written), nearest(&written, &names));
        }
    }
}
