//! A Markdown file of these hosts as a whole: whether it was meant as an agent, has a body, and what mends its keys.

use std::hash::{BuildHasher, Hash};

use promptls_schemas::FileKind;
use rustc_hash::FxBuildHasher;

use crate::fault::{Cause, Wording};
use crate::locale::translate;
use crate::syntax::edit::{self, Editor};
use crate::syntax::frontmatter::Fences;
use crate::wording::code;
use crate::workspace::Place;
use crate::{Document, Fault, Fix, Move, Severity, Span, Workspace, rules, say, syntax};
use serde_json::Value;

pub fn is_absent(document: &Document, kind: &FileKind) -> bool {
    syntax::is_text(document) && syntax::parse(document, kind.syntax).fences == Fences::Absent
}

/// Whether the host tries to load as an agent what its author wrote for people.
pub fn is_readme(file: &Place, document: &Document, kind: &FileKind) -> bool {
    let is_named_so = file.name().get(..6).is_some_and(|start| start.eq_ignore_ascii_case("readme"));
    is_named_so && syntax::parse(document, kind.syntax).table().get("description").is_none()
}

/// The one fault of a file for which [`is_readme`] holds.
pub fn readme(document: &Document, kind: &'static FileKind) -> Fault {
    Fault::new(&rules::INVALID_FRONTMATTER, document.first_line(), FileFault::Readme(kind))
        .with_severity(Severity::Warning)
}

/// The fault of a body that has no text.
pub fn empty_body(document: &Document, kind: &'static FileKind) -> Option<Fault> {
    let parsed = syntax::parse(document, kind.syntax);
    let Fences::Closed { close, .. } = parsed.fences else { return None };
    parsed.body.is_empty().then(|| Fault::new(&rules::EMPTY_BODY, close, FileFault::EmptyBody(kind)))
}

/// The fix that gives `key` this value.
pub fn set_key(document: &Document, kind: &FileKind, key: &str, value: impl Into<Value>) -> Option<Fix> {
    let value = value.into();
    let edits = Editor::new(document, kind.syntax).set(&[key], &value)?;
    let shown = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    Some(edit::guess(say!("Add {line}", line = code(format!("{key}: {shown}"))), edits))
}

/// The fix that removes the entry or list item at `span`.
pub fn remove_at(document: &Document, kind: &FileKind, span: Span, name: &str) -> Option<Fix> {
    let editor = Editor::new(document, kind.syntax);
    Some(edit::guess(say!("Remove {text}", text = code(name)), editor.remove(&editor.path_to(span)?)?))
}

/// A fingerprint of all that this module and [`super::names`] read of a body, together with the host's `own` facts.
pub fn body_facts(document: &Document, kind: &FileKind, own: impl Hash) -> Option<u64> {
    let parsed = syntax::parse(document, kind.syntax);
    // Such faults have their places in the prose.
    if document.fault.is_some() || matches!(parsed.fences, Fences::Unclosed(_)) {
        return None;
    }
    let mut start = vec![document.slice(document.first_line())];
    if parsed.fences == Fences::Absent {
        // These lines decide what is said of frontmatter that is not where it must be.
        start.extend(document.text.lines().filter(|line| line.trim() == "---"));
    }
    let body_start = parsed.body.span.start();
    Some(FxBuildHasher.hash_one((start, body_start, parsed.body.is_empty(), parsed.warnings.len(), own)))
}

#[derive(Debug)]
enum FileFault {
    Readme(&'static FileKind),
    EmptyBody(&'static FileKind),
}

impl Cause for FileFault {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        match *self {
            FileFault::Readme(kind) => Wording::new(say!(
                "{host} tries every `.md` file here as an agent, and logs that it skips this one. Move it out of the folder, or rename it `README.txt`.",
                host = kind.host.title()
            ))
            .moves([Move::to_extension(&workspace.document(span.file).path, "txt")]),
            FileFault::EmptyBody(kind) => Wording::new(say!(
                "There is no prompt below the frontmatter, so {outcome}. Write one.",
                outcome = translate(kind.refusal)
            )),
        }
    }
}
