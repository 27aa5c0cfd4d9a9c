//! What Kimi Code accepts.

use crate::FileKind;

pub const FILE_KINDS: &[&FileKind] = &[];
