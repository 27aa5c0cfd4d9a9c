//! What a skill's own text shows.

use promptls_schemas::kimi_cli::SKILL;

use crate::hosts::kimi_cli::skills::SkillFile;
use crate::hosts::kimi_cli::skills::flow::check_flow;
use crate::locale::translate;
use crate::syntax::frontmatter::{Absence, Fences};
use crate::syntax::{self, Node, Text};
use crate::wording::code;
use crate::{Cause, Document, Fault, Fix, Severity, Span, Wording, Workspace, rules, say};

#[derive(Debug)]
enum SkillFault {
    TakenForAbsent(Text),
    UnclosedFrontmatter,
    /// The closing `---` ends a value's line, so the prose below it is read as YAML.
    GluedFence,
    HiddenFrontmatter(Absence),
}

pub fn check(document: &Document) -> Vec<Fault> {
    if let Some(fence) = glued_fence(document) {
        return vec![Fault::new(&rules::SYNTAX_ERROR, fence, SkillFault::GluedFence)];
    }
    let file = SkillFile::of(document);
    let warning = |rule, span, cause| Fault::new(rule, span, cause).with_severity(Severity::Warning);
    let mut faults = file.verdict.faults.clone();
    for entry in &file.falsy {
        if matches!(entry.value, Node::Bool(..) | Node::Integer(..) | Node::Float(..)) {
            faults.push(warning(&rules::WRONG_TYPE, entry.value.span(), SkillFault::TakenForAbsent(entry.key.clone())));
        }
    }
    let unseen = match syntax::parse(document, SKILL.syntax).fences {
        Fences::Unclosed(_) => Some(SkillFault::UnclosedFrontmatter),
        Fences::Absent => Absence::of(document).map(SkillFault::HiddenFrontmatter),
        Fences::Closed { .. } => None,
    };
    faults.extend(unseen.map(|cause| warning(&rules::INVALID_FRONTMATTER, document.first_line(), cause)));
    if let Some(kind) = file.keys.text("type").filter(|kind| kind.value == "flow") {
        faults.extend(check_flow(document, kind.span));
    }
    faults
}

/// A `---` at the end of a line of the frontmatter, if no syntax error stands above that line.
fn glued_fence(document: &Document) -> Option<Span> {
    let parsed = syntax::parse(document, SKILL.syntax);
    let (Fences::Closed { open, close }, Some(first_error)) = (parsed.fences, parsed.errors.first()) else {
        return None;
    };
    let mut start = open.end();
    for line in document.text[start..close.start()].split_inclusive('\n') {
        let end = start + line.trim_end().len();
        if start > first_error.span.start() {
            return None;
        }
        if line.contains(':') && line.trim_end().ends_with("---") {
            return Some(document.span(end - "---".len()..end));
        }
        start += line.len();
    }
    None
}

impl Cause for SkillFault {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let document = workspace.document(span.file);
        let unseen =
            || Wording::new(say!("Kimi CLI sees no frontmatter here, so the skill loses its name and description."));
        match self {
            SkillFault::TakenForAbsent(key) => Wording::new(say!(
                "YAML reads {value} as false, so Kimi CLI takes {key} for absent. Put it in quotes.",
                value = code(document.slice(span)),
                key = code(key)
            ))
            .fix(Fix::guess(say!("Quote the value"), span.before(), "\"").and(span.after(), "\"")),
            SkillFault::GluedFence => Wording::new(say!(
                "This `---` does not close the frontmatter, and the text below it is not valid YAML, so {outcome}. \
                 Put it on a line of its own.",
                outcome = translate(SKILL.refusal)
            ))
            .fix(Fix::guess(say!("Close the frontmatter"), span.before(), "\n")),
            SkillFault::UnclosedFrontmatter => {
                unseen().and(say!("End it with a line of exactly `---`.")).fix(closing_line(&document))
            }
            SkillFault::HiddenFrontmatter(absence) => {
                let wording = unseen().and(absence.advice());
                let hidden = document.text.len() - document.text[document.bom_len()..].trim_start().len();
                if hidden == 0 || !document.text[hidden..].starts_with("---") {
                    return wording;
                }
                let is_mark = hidden == document.bom_len();
                let title = if is_mark { say!("Remove the byte order mark") } else { say!("Remove the blank lines") };
                wording.fix(Fix::guess(title, document.span(0..hidden), ""))
            }
        }
    }
}

/// Closes the frontmatter after the last line that starts a key or continues one.
fn closing_line(document: &Document) -> Option<Fix> {
    let is_setting = |line: &&str| {
        let starts_key = line.split_once(':').is_some_and(|(key, _)| !key.contains(' '));
        starts_key || line.starts_with(' ') && !line.trim().is_empty()
    };
    let start = crate::document::next_line(&document.text, 0);
    let length: usize = document.text[start..].split_inclusive('\n').take_while(is_setting).map(str::len).sum();
    let end = document.text[..start + length].trim_end().len();
    (length > 0).then(|| Fix::guess(say!("Close the frontmatter"), document.span(end..end), "\n---"))
}
