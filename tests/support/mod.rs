//! What the test programs share. Each includes this module by its path.

#![allow(dead_code, unused_imports, reason = "each test program uses a different part")]

mod binary;
pub mod case;
mod library;
mod tree;

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

pub use binary::{Run, promptls};
pub use library::workspace;
use proptest::test_runner::{Config, RngSeed};
pub use tree::{Tree, write};

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Every file under `folder`, in order, without build products.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.retain(|path| !["target", "node_modules", ".git"].iter().any(|name| path.ends_with(name)));
    entries.sort();
    entries.into_iter().flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// The folders in `fixtures/`, in order.
pub fn fixtures() -> Vec<PathBuf> {
    let all = dunce::canonicalize(repository().join("fixtures")).unwrap();
    let mut folders: Vec<_> = fs::read_dir(all).unwrap().map(|entry| entry.unwrap().path()).collect();
    folders.retain(|path| path.is_dir());
    folders.sort();
    folders
}

/// Settings for a property test. Each run tries new inputs, and a failure prints the seed that repeats it.
pub fn random_cases(cases: u32) -> Config {
    let seed = match Config::default().rng_seed {
        RngSeed::Fixed(seed) => seed,
        RngSeed::Random => RandomState::new().hash_one(()),
    };
    println!("Repeat this run with PROPTEST_RNG_SEED={seed}");
    Config { cases, rng_seed: RngSeed::Fixed(seed), failure_persistence: None, ..Config::default() }
}
