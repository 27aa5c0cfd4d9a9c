//! The agents or the models of a census, in classes, and sets of them that cost no more than their exceptions.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

pub struct Axis<T> {
    pub members: Vec<T>,
    /// Indexes into `members`.
    pub classes: Vec<Vec<usize>>,
    pub class_of: Vec<usize>,
    by_signature: FxHashMap<u64, usize>,
}

/// Members of an axis: those of some classes, with a few more and a few less.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Set {
    pub classes: BTreeSet<usize>,
    pub added: BTreeSet<usize>,
    pub removed: BTreeSet<usize>,
}

impl<T> Axis<T> {
    pub fn has(&self, set: &Set, member: usize) -> bool {
        set.added.contains(&member) || (set.classes.contains(&self.class_of[member]) && !set.removed.contains(&member))
    }

    pub fn count(&self, set: &Set) -> usize {
        set.classes.iter().map(|&class| self.classes[class].len()).sum::<usize>() + set.added.len() - set.removed.len()
    }

    pub fn inside(&self, set: &Set) -> Vec<&T> {
        let of_classes = set.classes.iter().flat_map(|&class| &self.classes[class]);
        let members = of_classes.filter(|member| !set.removed.contains(member)).chain(&set.added);
        members.map(|&member| &self.members[member]).collect()
    }

    pub fn outside(&self, set: &Set) -> Vec<&T> {
        let classes = self.classes.iter().enumerate().filter(|(class, _)| !set.classes.contains(class));
        let members = classes.flat_map(|(_, members)| members).filter(|member| !set.added.contains(member));
        members.chain(&set.removed).map(|&member| &self.members[member]).collect()
    }

    pub fn new() -> Axis<T> {
        Axis { members: Vec::new(), classes: Vec::new(), class_of: Vec::new(), by_signature: FxHashMap::default() }
    }

    /// Returns the member's index. One with no signature is a class of its own.
    pub fn add(&mut self, member: T, signature: Option<u64>) -> usize {
        let next = self.classes.len();
        let class = signature.map_or(next, |signature| *self.by_signature.entry(signature).or_insert(next));
        if class == self.classes.len() {
            self.classes.push(Vec::new());
        }
        self.classes[class].push(self.members.len());
        self.class_of.push(class);
        self.members.push(member);
        self.members.len() - 1
    }
}

impl Set {
    /// Adds a set that has no member in common with this one.
    pub fn extend(&mut self, other: Set) {
        self.classes.extend(other.classes);
        for member in other.added {
            if !self.removed.remove(&member) {
                self.added.insert(member);
            }
        }
        for member in other.removed {
            if !self.added.remove(&member) {
                self.removed.insert(member);
            }
        }
    }

    pub fn one(member: usize) -> Set {
        Set { added: [member].into(), ..Set::default() }
    }

    pub fn class(class: usize, removed: BTreeSet<usize>) -> Set {
        Set { classes: [class].into(), added: BTreeSet::new(), removed }
    }
}
