//! Being removed.

pub use crate::syntax::code_ranges::CodeRanges;
