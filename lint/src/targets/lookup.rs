//! Finds targets by their place, so that a host with many folders does not scan every file for each.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::Targets;
use crate::workspace::Place;

/// Each index is built when it is first asked for.
#[derive(Default)]
pub struct Indices {
    /// Into [`Targets::files`], in the order of the paths' bytes.
    by_path: OnceLock<Vec<usize>>,
    reals: OnceLock<RealPaths>,
}

struct RealPaths {
    /// Of the given paths, and of the files that links lead to.
    asked_for: FxHashSet<Arc<Path>>,
    /// Those, and every folder above one.
    on_the_way: FxHashSet<Arc<Path>>,
}

impl Targets {
    /// The files that were reached through `folder`, in the order of their paths.
    pub fn files_under<'a>(&'a self, folder: &Path) -> impl Iterator<Item = &'a Place> + use<'a> {
        let bytes = |index: usize| self.files[index].path.as_os_str().as_encoded_bytes();
        let by_path = self.indices.by_path.get_or_init(|| {
            let mut indices = Vec::from_iter(0..self.files.len());
            indices.sort_by_key(|&index| bytes(index));
            indices
        });
        let with_separator = folder.join("");
        let prefix = with_separator.as_os_str().as_encoded_bytes();
        let from_first = &by_path[by_path.partition_point(|&index| bytes(index) < prefix)..];
        let count = from_first.partition_point(|&index| bytes(index).starts_with(prefix));
        from_first[..count].iter().map(|&index| &self.files[index])
    }

    /// Whether a real path is a target, holds one or lies in one. What does not need not be read.
    pub fn touches(&self, real: &Path) -> bool {
        if self.given.is_empty() {
            return true;
        }
        let reals = self.indices.reals.get_or_init(|| {
            let linked = self.files.iter().filter(|file| file.is_reached_by_link());
            let asked_for: FxHashSet<_> = self.given.iter().chain(linked).map(|place| place.real.clone()).collect();
            let on_the_way = asked_for.iter().flat_map(|real| real.ancestors()).map(Arc::from).collect();
            RealPaths { asked_for, on_the_way }
        });
        reals.on_the_way.contains(real) || real.ancestors().any(|above| reals.asked_for.contains(above))
    }
}
