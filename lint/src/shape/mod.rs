//! Checks a file against its kind in `schemas`: its encoding, its syntax, and the shape of its tree.

mod describe;
mod encoding;
mod frontmatter;
mod keys;
mod missing;
mod types;
mod values;
mod verdict;
mod walk;

pub use describe::{expected, type_name};
use promptls_schemas::FileKind;
use promptls_schemas::shape::Shape;
pub use verdict::{Refusal, Verdict};
pub use walk::alternative;

use crate::syntax::frontmatter::Fences;
use crate::syntax::{self, Node};
use crate::{Document, Span};

/// Everything that a file's kind alone can find: encoding, syntax and shape.
pub fn verdict<'a>(document: &'a Document, kind: &'static FileKind) -> &'a Verdict {
    document.cached_by(kind, |document, kind| {
        let root = &syntax::parse(document, kind.syntax).root;
        syntax_verdict(document, kind).and(&judge(root, &kind.shape, document.first_line(), kind))
    })
}

/// A file's encoding and syntax.
pub fn syntax_verdict<'a>(document: &'a Document, kind: &'static FileKind) -> &'a Verdict {
    document.cached_by(kind, |document, kind| {
        let parsed = syntax::parse(document, kind.syntax);
        let mut verdict = encoding::verdict(document, kind);
        if !parsed.errors.is_empty() {
            verdict.refusal.get_or_insert(Refusal::Syntax);
        }
        verdict.faults.extend(parsed.errors.iter().map(|error| error.fault(kind)));
        verdict.faults.extend_from_slice(&parsed.warnings);
        verdict
    })
}

/// As [`verdict`], for a file that must have frontmatter: its lack is one fault, not one for each key.
pub fn frontmatter_verdict<'a>(document: &'a Document, kind: &'static FileKind) -> &'a Verdict {
    if !syntax::is_text(document) || syntax::parse(document, kind.syntax).fences != Fences::Absent {
        return verdict(document, kind);
    }
    document.cached_by(kind, |document, kind| Verdict {
        faults: vec![frontmatter::absent(document, kind)],
        refusal: Some(Refusal::NoFrontmatter),
        ..Verdict::default()
    })
}

/// Checks `node`, which stands at `place`, against `shape`.
pub fn judge(node: &Node, shape: &'static Shape, place: Span, kind: &'static FileKind) -> Verdict {
    walk::Walker::run(node, shape, place, kind)
}
