//! Files that must have frontmatter, and have none that the host sees.

use promptls_schemas::FileKind;
use promptls_schemas::shape::Shape;

use super::missing;
use crate::document::line_around;
use crate::locale::translate;
use crate::syntax::edit::{self, Editor};
use crate::syntax::frontmatter::Absence;
use crate::{Cause, Document, Fault, Fix, Span, Wording, Workspace, rules, say};

pub fn absent(document: &Document, kind: &'static FileKind) -> Fault {
    let span = blank_lines_above(document).unwrap_or(document.first_line());
    Fault::new(&rules::INVALID_FRONTMATTER, span, NoFrontmatter(kind))
}

#[derive(Debug)]
struct NoFrontmatter(&'static FileKind);

impl Cause for NoFrontmatter {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let (document, kind) = (workspace.document(span.file), self.0);
        let wording =
            Wording::new(say!("This file has no frontmatter, so {outcome}.", outcome = translate(kind.refusal)));
        match Absence::of(&document) {
            Some(absence) => wording.and(absence.advice()).fix(mend(&document, absence, kind)),
            None => wording
                .and(say!("Start it with a `---` line, its keys, and another `---` line."))
                .fix(add_frontmatter(&document, kind)),
        }
    }
}

/// The blank lines that keep an opening `---` from being the first line.
fn blank_lines_above(document: &Document) -> Option<Span> {
    let rest = document.text.trim_start_matches(['\u{feff}', '\r', '\n', ' ']);
    let blank = document.bom_len()..document.text.len() - rest.len();
    (!blank.is_empty() && rest.starts_with("---")).then(|| document.span(blank))
}

/// The fix that makes the host see the frontmatter that is there.
fn mend(document: &Document, absence: Absence, kind: &'static FileKind) -> Option<Fix> {
    let first_line = document.first_line();
    let fix = match absence {
        Absence::ByteOrderMark => {
            Fix::safe(say!("Remove the byte order mark"), document.span(0..document.bom_len()), "")
        }
        Absence::NotFirst => Fix::safe(say!("Remove the blank lines"), blank_lines_above(document)?, ""),
        Absence::NoOpening => Fix::guess(say!("Add the opening `---`"), first_line.before(), "---\n"),
        Absence::MistypedOpening if !document.slice(first_line).contains(char::is_alphanumeric) => {
            Fix::guess(say!("Write `---`"), document.span(line_around(&document.text, 0)), "---")
        }
        _ => return None,
    };
    // A `---` that opens no sound frontmatter may be a rule in the prose.
    let text = edit::apply(&document.text, &[&fix.edits[0]]);
    let is_sound = !super::verdict(&document.with_text(&text), kind).refuses_file();
    let is_safe = fix.safe && is_sound;
    Some(fix.safe_if(is_safe))
}

fn add_frontmatter(document: &Document, kind: &'static FileKind) -> Option<Fix> {
    let Shape::Table(shape) = kind.shape else { return None };
    let entries = missing::first_values(shape.keys().filter(|key| key.required), document, kind)?;
    if entries.is_empty() {
        return Some(Fix::guess(say!("Add frontmatter"), document.first_line().before(), "---\n---\n"));
    }
    let edits = Editor::new(document, kind.syntax).add_all(&[] as &[&str], &entries)?;
    Some(edit::guess(say!("Add frontmatter"), edits))
}
