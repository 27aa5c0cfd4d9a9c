//! Bounds on the work that one file can cause. `docs/limits.md` lists them for users.

pub const FILE_BYTES: u64 = 32 << 20;

/// Levels of lists and tables in TOML or YAML.
pub const NESTING: usize = 80;

/// Values in one file, counting what YAML aliases expand to.
pub const VALUES: usize = 2_000_000;

/// Syntax errors in one file after which we stop reading it.
pub const SYNTAX_ERRORS: usize = 100;

/// Bytes that recovery from syntax errors may read again.
pub const REPARSED_BYTES: usize = 16 << 20;

pub const FINDINGS_PER_FILE: usize = 10_000;

/// Where a check may stop: one more than is shown, so that the analysis can say that there are more.
pub const FINDINGS_SOUGHT: usize = FINDINGS_PER_FILE + 1;

/// The size of one prompt or value that is built from several files or by filling in variables.
pub const PROMPT_BYTES: usize = 32 << 20;

/// The pieces of one such prompt.
pub const PROMPT_PIECES: usize = 500_000;

/// Known names that an unknown one is compared with, where no index is at hand.
pub const NAMES_COMPARED: usize = 1000;
