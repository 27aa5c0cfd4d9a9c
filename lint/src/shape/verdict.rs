//! What the host's parser and schema make of a file.

use arcstr::Substr;
use rustc_hash::FxHashSet;

use crate::Fault;

/// The faults, and beside them the facts that loading needs, so that it never reads a fault.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    pub faults: Vec<Fault>,
    pub(super) refusal: Option<Refusal>,
    /// The path of each value that is refused or dropped, and of each table above one.
    pub(super) refused_keys: FxHashSet<Vec<Substr>>,
}

/// Why the host refuses a whole file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Unreadable,
    Syntax,
    NoFrontmatter,
    Shape,
}

impl Verdict {
    /// The first cause. A fault under a lenient key, or under one with a refusal of its own, is none.
    pub fn refusal(&self) -> Option<Refusal> {
        self.refusal
    }

    pub fn refuses_file(&self) -> bool {
        self.refusal.is_some()
    }

    /// Whether the host refuses or drops a value at or below `path`. List items add no step to it.
    pub fn refuses_key(&self, path: &[&str]) -> bool {
        if self.refused_keys.is_empty() {
            return false;
        }
        self.refused_keys.contains(&path.iter().map(|&key| Substr::from(key)).collect::<Vec<_>>())
    }

    pub fn and(&self, other: &Verdict) -> Verdict {
        Verdict {
            faults: [&self.faults[..], &other.faults].concat(),
            refusal: self.refusal.or(other.refusal),
            refused_keys: self.refused_keys.union(&other.refused_keys).cloned().collect(),
        }
    }

    pub(super) fn refuse_key(&mut self, path: &[Substr]) {
        for length in (1..=path.len()).rev() {
            if !self.refused_keys.insert(path[..length].to_vec()) {
                break;
            }
        }
    }
}
