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
mod fields;
pub mod frontmatter;
mod idle_keys;
pub mod literals;
pub mod manifest;
pub mod paths;
pub mod system_file;
pub mod templates;

/// What Kiki does about a fault, as a clause marked with `phrase!`.
pub type Outcome = &'static str;

/// The outcome of a fault in a block's ids, files or values, since Kiki looks at those only then.
pub const FAILS_BINDING: Outcome = crate::phrase!("agents that get it fail to start");
pub const FAILS_AGENT: Outcome = crate::phrase!("this agent fails to start");
