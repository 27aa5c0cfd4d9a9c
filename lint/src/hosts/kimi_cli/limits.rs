//! Bounds on the work that specs and templates can cause. `docs/kimi-cli.md` lists them for users.

/// Specs in one `extend` chain.
pub const EXTEND_DEPTH: usize = 100;

/// Includes, imports and macro calls inside one another.
pub const INCLUDE_DEPTH: usize = 50;

/// Blocks inside blocks, or brackets inside brackets.
pub const TEMPLATE_NESTING: usize = 50;

/// `elif`s in one `if`.
pub const BRANCHES: usize = 1_000;

/// Operators, filters and calls in one tag.
pub const OPERATORS: usize = 500;

pub const TAG_BYTES: usize = 256 << 10;

/// Tags in one file.
pub const TAGS: usize = 200_000;

/// Names, literals and symbols in all the tags of one file.
pub const TOKENS: usize = 500_000;

/// Tags and operations visited while following one agent's template through its includes, loops and macros.
pub const CHECK_STEPS: usize = 2_000_000;

/// Operations on constants that a check works out. Later ones count as unknown, which is no finding.
pub const FOLDED_OPERATIONS: usize = 2_000;
pub const FUEL_PER_OPERATION: u64 = 2_000;

/// Rounds of a loop that a check follows one by one. The rest are followed together.
pub const UNROLLED_ROUNDS: usize = 32;

/// Instructions in one rendering. Each 64 bytes that are built count as one.
pub const RENDER_FUEL: u64 = 2_000_000;

pub const OUTPUT_BYTES: usize = 16 << 20;

/// Enough for the deepest template that the limits above let through.
pub const STACK_BYTES: usize = 64 << 20;

/// Folder entries looked at, and levels entered, in the search for the specs that use a file.
pub const SEARCH_ENTRIES: usize = 20_000;
pub const SEARCH_DEPTH: usize = 8;

/// Folder entries looked at before a rename, which must miss no spec.
pub const RENAME_SEARCH_ENTRIES: usize = 500_000;
