//! What Kiki accepts.

pub mod registry;

use crate::FileKind;

pub const FILE_KINDS: &[&FileKind] = &[];
