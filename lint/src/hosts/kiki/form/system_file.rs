//! A SYSTEM.md with no frontmatter, which Kiki's docs allow and its loader refuses.

use promptls_schemas::kiki::SYSTEM;
use promptls_schemas::kiki::profile::SYSTEM as SYSTEM_KEYS;

use crate::fault::{Cause, Wording};
use crate::syntax::frontmatter::Absence;
use crate::syntax::js_trim;
use crate::{Document, Fault, Fix, Severity, Span, Workspace, rules, say, shape};

/// The fault of a SYSTEM.md that has no frontmatter. A blank one is as good as none.
///
/// `has_overrides` says that the home has fields, which the prompt may shadow once it loads.
pub fn without_frontmatter(document: &Document, has_overrides: bool) -> Option<Fault> {
    if js_trim(&document.text).is_empty() {
        return None;
    }
    Some(
        Fault::new(&rules::INVALID_FRONTMATTER, document.first_line(), NoFrontmatter { has_overrides })
            .with_severity(Severity::Warning),
    )
}

#[derive(Debug)]
struct NoFrontmatter {
    has_overrides: bool,
}

impl Cause for NoFrontmatter {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let document = workspace.document(span.file);
        let wording = Wording::new(say!(
            "Kiki loads SYSTEM.md only if it has frontmatter, whatever its docs say, so this prompt is not used."
        ));
        let text = &document.text[document.bom_len()..];
        if let Some(absence) = Absence::of(&document) {
            // The wording for a file that must have frontmatter has the fix for each of these slips.
            let required = shape::frontmatter_verdict(&document, &SYSTEM).faults.first();
            let fix = required.and_then(|fault| fault.finding(workspace).fix);
            return wording.and(absence.advice()).fix(fix);
        }
        if starts_with_key(text) {
            return wording.and(say!("Put its keys between two `---` lines."));
        }
        // A later `---` may end keys that were not recognised, and a placeholder may be a fault once the file loads.
        let is_plain_prose = text.lines().all(|line| js_trim(line) != "---") && !text.contains('{');
        let fix = Fix::guess(say!("Add empty frontmatter"), span.before(), "---\n---\n")
            .safe_if(is_plain_prose && !self.has_overrides);
        wording.and(say!("Start it with two `---` lines.")).fix(fix)
    }
}

fn starts_with_key(text: &str) -> bool {
    let first = text.lines().map(js_trim).find(|line| !line.is_empty() && !line.starts_with('#'));
    first.and_then(|line| line.split_once(':')).is_some_and(|(key, _)| SYSTEM_KEYS.key(key).is_some())
}
