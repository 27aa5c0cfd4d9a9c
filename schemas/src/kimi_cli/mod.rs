//! What Kimi CLI accepts.

use crate::FileKind;

pub const FILE_KINDS: &[&FileKind] = &[];
