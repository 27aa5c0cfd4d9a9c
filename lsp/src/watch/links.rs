//! The way from each link to its target. A change anywhere on that way is a change to the link.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use promptls_lint::paths;
use rustc_hash::FxHashMap;

/// For each step on a way, the links that lead through it.
#[derive(Default)]
pub struct Links(FxHashMap<PathBuf, BTreeSet<PathBuf>>);

impl Links {
    /// Returns the folders that hold the steps from `link` to its target, as far as they exist.
    pub fn add(&mut self, link: &Path) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for step in steps(link) {
            folders.extend(step.parent().map(Path::to_owned));
            self.0.entry(step).or_default().insert(link.to_owned());
        }
        folders
    }

    pub fn through(&self, step: &Path) -> impl Iterator<Item = &PathBuf> + use<'_> {
        self.0.get(step).into_iter().flatten()
    }
}

/// Each file, folder or link that the system looks at to follow `link`, ending with the first that is missing.
fn steps(link: &Path) -> Vec<PathBuf> {
    // Linux gives up after as many.
    const LINKS_FOLLOWED: usize = 40;
    let mut steps = Vec::new();
    let mut reached = link.parent().unwrap_or(link).to_owned();
    let mut rest = PathBuf::from(link.file_name().unwrap_or_default());
    let mut followed = 0;
    while followed < LINKS_FOLLOWED {
        let mut components = rest.components();
        let Some(next) = components.next() else { break };
        let step = paths::join(&reached, next);
        rest = components.as_path().to_owned();
        steps.push(step.clone());
        match fs::read_link(&step) {
            Ok(target) => {
                rest = target.join(rest);
                followed += 1;
            }
            Err(_) if step.exists() => reached = step,
            Err(_) => break,
        }
    }
    steps
}
