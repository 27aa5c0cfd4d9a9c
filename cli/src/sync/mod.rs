//! Reads built-in texts from an installed host. No other code starts a host.

mod capture;
pub mod kiki;
pub mod kimi_cli;
pub mod kimi_code;
mod mock;
mod program;
mod scratch;

pub use self::capture::{Setup, agrees, capture};
pub use self::mock::{Request, Tool};
pub use self::program::Program;
pub use self::scratch::Scratch;

/// What was read from one of the Kimi hosts.
pub struct Synced {
    /// The host's.
    pub version: String,
    /// The whole registry file.
    pub file: String,
    /// A sentence, if what promptls builds from these texts differed from a real request.
    pub doubt: Option<String>,
}
