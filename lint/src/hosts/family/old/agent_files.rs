//! Finding agent files, and the checks on their frontmatter and name that both hosts make.

use std::sync::Arc;

use arcstr::Substr;
use promptls_schemas::FileKind;
use promptls_schemas::shape::Pattern;
use rustc_hash::FxHashSet;

use crate::hosts::Report;
use crate::hosts::family::{agent_files::*, layout::Root};
use crate::syntax::frontmatter::{Fences, absence_note};
use crate::syntax::{self, Table, Text};
use crate::targets::Targets;
use crate::wording::{code, full_width_note};
use crate::workspace::Place;
use crate::{Document, Finding, Fix, Span, Workspace, paths, rules, shape};

/// Reports files with frontmatter that the scan passes over for their extension or their depth.
pub fn report_strays(
    workspace: &Workspace,
    targets: &Targets,
    roots: &[Root],
    kind: &'static FileKind,
    report: &mut Report,
) {
    let is_unread = |file: &Place, _: &Root| {
        let path = file.path.as_os_str().as_encoded_bytes();
        let may_be_deep = || path.iter().filter(|&&byte| std::path::is_separator(byte as char)).count() > DEPTH + 1;
        if path.ends_with(b".md") { may_be_deep() } else { paths::has_extension(file.name(), "md") }
    };
    for (file, _, depth) in targets_under(targets, roots, is_unread) {
        let fault = match file.name().ends_with(".md") {
            false => "only files that end in lower-case `.md`. Rename this one",
            true if depth > DEPTH => "agents at most 8 folders below a root. Move this one up",
            true => continue,
        };
        let document = workspace.read(file);
        if syntax::parse(&document, kind.syntax).fences != Fences::Absent {
            let finding = Finding::new(
                &rules::NEVER_LOADED,
                document.first_line(),
                format!("{} reads {fault}.", kind.host.title()),
            );
            report.claim(document.id, kind, &[finding]);
        }
    }
}

/// [`shape::check_file`] for a file that must have frontmatter: its lack is one fault, not one per key.
pub fn check_with_frontmatter(document: &Document, kind: &FileKind) -> Vec<Finding> {
    if !lacks_frontmatter(document, kind) {
        return shape::check_file(document, kind);
    }
    let advice = match absence_note(document) {
        "" => " Start it with a `---` line, its keys, and another `---` line.",
        cause => cause,
    };
    let message = format!("This file has no frontmatter, so {}.{advice}", kind.refusal);
    let blank_start = document.text.len() - document.text.trim_start_matches(['\u{feff}', '\r', '\n', ' ']).len();
    let blank = document.span(document.bom_len()..blank_start);
    let fix = (!blank.is_empty() && document.text[blank_start..].starts_with("---"))
        .then(|| Fix::safe("Remove the blank lines", blank, ""));
    let span = if fix.is_some() { blank } else { document.first_line() };
    vec![Finding::new(&rules::INVALID_FRONTMATTER, span, message).fix(fix)]
}

/// The one finding for a README that the host tries to load as an agent.
pub fn readme_warning(file: &Place, document: &Document, kind: &FileKind) -> Option<Finding> {
    let is_readme = file.name().get(..6).is_some_and(|start| start.eq_ignore_ascii_case("readme"));
    (is_readme && syntax::parse(document, kind.syntax).table().get("description").is_none()).then(|| {
        let message = format!("{} tries every `.md` file here as an agent, and logs that it skips this one. Move it out of the folder, or rename it `README.txt`.", kind.host.title());
        Finding::new(&rules::INVALID_FRONTMATTER, document.first_line(), message).warning_if(true)
    })
}

/// The finding for a body that has no text.
pub fn empty_body(document: &Document, kind: &FileKind) -> Option<Finding> {
    let parsed = syntax::parse(document, kind.syntax);
    let Fences::Closed { close, .. } = parsed.fences else { return None };
    let message = || format!("There is no prompt below the frontmatter, so {}. Write one.", kind.refusal);
    parsed.body.is_empty().then(|| Finding::new(&rules::EMPTY_BODY, close, message()))
}

impl Name {
    pub fn check(&self, document: &Document, kind: &FileKind, pattern: &Pattern) -> Option<Finding> {
        if (pattern.test)(&self.text) {
            return None;
        }
        let parsed = syntax::parse(document, kind.syntax);
        let (name, expected, refusal) = (code(&self.text), pattern.expected, kind.refusal);
        let message = match (&self.written, parsed.table()) {
            (Some(_), _) => format!("The name {name} must be {expected}, so {refusal}."),
            // The `name` key may be there, of the wrong type or lost to a syntax error.
            (None, table) if table.damaged || table.get("name").is_some_and(|name| name.as_text().is_none()) => {
                return None;
            }
            (None, _) if parsed.fences == Fences::Absent => return None,
            (None, _) => format!(
                "The file's name gives the agent the name {name}, which must be {expected}, so {refusal}. Rename the file, or add a `name` key."
            ),
        };
        let lower = self.text.to_lowercase();
        let words: Vec<&str> =
            lower.split(|part: char| !part.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let valid = Some(words.join("-")).filter(|valid| !valid.is_empty() && lower.is_ascii());
        let advice =
            valid.as_ref().map_or_else(|| full_width_note(&self.text), |valid| format!(" {} would do.", code(valid)));
        let fix = self.written.as_ref().zip(valid).map(|(written, valid)| written.replace_with(&valid));
        Some(Finding::new(&rules::INVALID_VALUE, self.span, message + &advice).fix(fix))
    }
}

/// The finding for a file that loses its name to an earlier one in its scope. A link to that file loses nothing.
pub fn name_clash(workspace: &Workspace, kind: &FileKind, name: &str, loser: Span, winner: Span) -> Option<Finding> {
    let first = workspace.document(winner.file);
    (loser.file != winner.file).then(|| {
        let (name, path, host) = (code(name), code(workspace.settings.show(&first.path)), kind.host.title());
        let message = format!("The name {name} is taken by {path}, which {host} reads first, so this file is never used. Rename or remove one.");
        Finding::new(&rules::NAME_CLASH, loser, message).label(winner, "this one wins")
    })
}
