//! The faults that one file's text decides.
//!
//! Loading asks here only whether Kiki's parser takes a file or a path. The faults that need more files are in `check`.

pub mod blocks;
pub mod bodies;
pub mod cognition;
mod conflicts;
mod endpoint;
pub mod escapes;
mod executor;
pub mod fields;
pub mod frontmatter;
mod idle_keys;
pub mod literals;
pub mod manifest;
pub mod paths;
pub mod system_file;
pub mod templates;

use crate::{Fault, phrase};

/// What Kiki does about a fault, as a clause marked with `phrase!`.
pub type Outcome = &'static str;

/// The outcome of a fault in a block's ids, files or values, since Kiki looks at those only then.
pub const FAILS_BINDING: Outcome = phrase!("agents that get it fail to start");
pub const FAILS_AGENT: Outcome = phrase!("this agent fails to start");

/// The faults of a frontmatter beyond those of syntax and shape.
#[derive(Default)]
struct KeyFaults {
    /// Kiki's parser refuses the file for each of these.
    refusals: Vec<Fault>,
    /// Kiki loads the file in spite of these.
    others: Vec<Fault>,
}
