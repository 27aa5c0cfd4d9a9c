//! What every Markdown file of these hosts needs: frontmatter that parses and, for an agent, a body.

use std::hash::{BuildHasher, Hash};

use promptls_schemas::FileKind;
use rustc_hash::FxBuildHasher;

use crate::document::line_around;
use crate::fault::{Cause, Wording};
use crate::locale::translate;
use crate::syntax::frontmatter::{Fences, absence_note};
use crate::wording::code;
use crate::workspace::Place;
use crate::{Document, Fault, Fix, Severity, Span, Workspace, rules, say, shape, syntax};

/// The verdict on a file's encoding, syntax and shape.
pub struct Form {
    pub faults: Vec<Fault>,
    /// The host does not load the file.
    pub is_refused: bool,
}

/// For a file that may have frontmatter or none.
pub fn optional<'a>(document: &'a Document, kind: &'static FileKind) -> &'a Form {
    document.cached_by(kind, |document, kind| {
        let faults: Vec<Fault> = shape::check_file(document, kind).into_iter().map(Fault::from).collect();
        Form { is_refused: faults.iter().any(Fault::is_error), faults }
    })
}

/// For a file that must have frontmatter: its lack is one fault, not one for each key.
pub fn required<'a>(document: &'a Document, kind: &'static FileKind) -> &'a Form {
    if !is_absent(document, kind) {
        return optional(document, kind);
    }
    document.cached_by(kind, |document, kind| {
        let span = blank_lines_above(document).unwrap_or(document.first_line());
        Form { faults: vec![Fault::new(&rules::INVALID_FRONTMATTER, span, FileFault::Absent(kind))], is_refused: true }
    })
}

pub fn is_absent(document: &Document, kind: &FileKind) -> bool {
    syntax::is_text(document) && syntax::parse(document, kind.syntax).fences == Fences::Absent
}

/// The blank lines that keep an opening `---` from being the first line.
fn blank_lines_above(document: &Document) -> Option<Span> {
    let rest = document.text.trim_start_matches(['\u{feff}', '\r', '\n', ' ']);
    let blank = document.bom_len()..document.text.len() - rest.len();
    (!blank.is_empty() && rest.starts_with("---")).then(|| document.span(blank))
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

/// The fix that adds a line for `key`, unless the frontmatter has that key or cannot take a line.
pub fn add_key(document: &Document, kind: &FileKind, key: &str, value: &str) -> Option<Fix> {
    let parsed = syntax::parse(document, kind.syntax);
    let Fences::Closed { close, .. } = parsed.fences else { return None };
    let table = parsed.root.as_table()?;
    if table.entry(key).is_some() || document.slice(table.span).starts_with('{') {
        return None;
    }
    let line = format!("{key}: {value}");
    let at = line_around(&document.text, close.start()).start;
    Some(Fix::guess(say!("Add {line}", line = code(&line)), document.span(at..at), line + "\n"))
}

/// A fingerprint of all that this module and [`super::names`] read of a body, together with the host's `own` facts.
pub fn body_facts(document: &Document, kind: &FileKind, own: impl Hash) -> Option<u64> {
    let parsed = syntax::parse(document, kind.syntax);
    // Such faults have their places in the prose.
    if document.fault.is_some() || matches!(parsed.fences, Fences::Unclosed(_)) {
        return None;
    }
    let start = (document.first_line().end(), blank_lines_above(document).map(Span::end));
    Some(FxBuildHasher.hash_one((start, parsed.body.is_empty(), parsed.warnings.len(), own)))
}

#[derive(Debug)]
enum FileFault {
    Absent(&'static FileKind),
    Readme(&'static FileKind),
    EmptyBody(&'static FileKind),
}

impl Cause for FileFault {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        match *self {
            FileFault::Absent(kind) => word_absence(&workspace.document(span.file), kind),
            FileFault::Readme(kind) => Wording::new(say!(
                "{host} tries every `.md` file here as an agent, and logs that it skips this one. Move it out of the folder, or rename it `README.txt`.",
                host = kind.host.title()
            )),
            FileFault::EmptyBody(kind) => Wording::new(say!(
                "There is no prompt below the frontmatter, so {outcome}. Write one.",
                outcome = translate(kind.refusal)
            )),
        }
    }
}

fn word_absence(document: &Document, kind: &'static FileKind) -> Wording {
    let wording = Wording::new(say!("This file has no frontmatter, so {outcome}.", outcome = translate(kind.refusal)));
    let cause = absence_note(document).trim_start().to_owned();
    let is_attempted = !cause.is_empty();
    let wording = match is_attempted {
        true => wording.and(cause),
        false => wording.and(say!("Start it with a `---` line, its keys, and another `---` line.")),
    };
    match blank_lines_above(document) {
        Some(blank) => {
            // A `---` that opens no sound frontmatter may be a rule in the prose.
            let trial = document.with_text(&document.text[blank.end()..]);
            let is_sound = !is_absent(&trial, kind) && optional(&trial, kind).faults.is_empty();
            wording.fix(Fix::guess(say!("Remove the blank lines"), blank, "").safe_if(is_sound))
        }
        None if is_attempted => wording,
        None => wording.fix(add_frontmatter(document, kind)),
    }
}

/// Frontmatter with the required keys, named after the file and described by its first line.
fn add_frontmatter(document: &Document, kind: &FileKind) -> Option<Fix> {
    let promptls_schemas::shape::Shape::Table(shape) = kind.shape else { return None };
    let first_line = document.text[document.bom_len()..].lines().find(|line| !line.trim().is_empty());
    let summary = first_line.unwrap_or_default().trim_start_matches('#').trim();
    let mut text = "---\n".to_owned();
    for key in shape.keys().filter(|key| key.required) {
        let value = match key.name {
            "name" => crate::paths::name(document.path.parent()?),
            "description" => summary,
            _ => return None,
        };
        if value.is_empty() {
            return None;
        }
        text += &format!("{}: {}\n", key.name, serde_json::Value::from(value));
    }
    let start = document.bom_len();
    Some(Fix::guess(say!("Add frontmatter"), document.span(start..start), text + "---\n"))
}
