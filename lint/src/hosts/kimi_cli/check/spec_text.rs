//! What a spec's own text shows.

use super::{Scope, outcome};
use crate::document::{line_around, next_line};
use crate::hosts::kimi_cli::spec::Quirk;
use crate::syntax::edit;
use crate::wording::code;
use crate::{Cause, Document, Edit, Fault, Fix, Span, Wording, Workspace, rules, say};

pub fn check(scope: &Scope) -> Vec<Fault> {
    let mut faults = Vec::new();
    for spec in scope.specs.iter().map(|spec| spec.file().spec()) {
        faults.extend_from_slice(&spec.verdict.faults);
        for quirk in &spec.quirks {
            let (rule, span) = match quirk {
                Quirk::TypedKey(key) => (&rules::WRONG_TYPE, key.span),
                Quirk::FractionalVersion(span) => (&rules::INVALID_VALUE, *span),
                Quirk::TakenForAbsent(entry) => (&rules::INEFFECTIVE_SETTING, entry.value.span()),
                Quirk::LostIndentation => (&rules::WRONG_TYPE, spec.head),
                Quirk::NoAgentKey(first) => (&rules::MISSING_KEY, *first),
            };
            faults.push(Fault::new(rule, span, quirk.clone()));
        }
    }
    faults
}

impl Cause for Quirk {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let outcome = outcome();
        match self {
            Quirk::TypedKey(key) => {
                let wording = Wording::new(say!(
                    "YAML does not read the key {key} as a string, so {outcome}. Put it in quotes.",
                    key = code(key),
                    outcome
                ));
                if key.contains(['"', '\\', '\n']) {
                    return wording;
                }
                wording.fix(Fix::guess(say!("Quote the key"), span.before(), "\"").and(span.after(), "\""))
            }
            Quirk::FractionalVersion(_) => Wording::new(say!(
                "`version` must be `1`, with no fraction, so {outcome}.",
                outcome
            ))
            .fix(Fix::safe(say!("Write {text}", text = code("1")), span, "1")),
            Quirk::TakenForAbsent(entry) => {
                let wording = Wording::new(say!(
                    "Kimi CLI reads this as if {key} were not set, so a base's value stays.",
                    key = code(&entry.key)
                ));
                let empty = match &*entry.key {
                    "name" | "system_prompt_path" => return wording.and(say!("Give it a string, or remove it.")),
                    "subagents" => "{}",
                    _ => "[]",
                };
                let text = code(empty);
                wording.and(say!("To have none, write {text}.", text)).fix(Fix::guess(
                    say!("Write {text}", text),
                    span,
                    empty,
                ))
            }
            Quirk::LostIndentation => {
                let document = workspace.document(span.file);
                Wording::new(say!(
                    "`agent` is empty, because the settings below it are not indented, so {outcome}. Indent them.",
                    outcome
                ))
                .fix(indentation(&document, next_line(&document.text, span.end()), ""))
            }
            Quirk::NoAgentKey(_) => Wording::new(say!(
                "The file lacks `agent`, so {outcome}. Write `agent:` above the settings, and indent them.",
                outcome
            ))
            .fix(indentation(&workspace.document(span.file), span.start(), "agent:\n")),
        }
    }
}

/// Indents the lines from `start` on, with `heading` above them.
fn indentation(document: &Document, mut start: usize, mut heading: &str) -> Option<Fix> {
    // In a flow mapping, indentation means nothing.
    if line_around(&document.text, start).start.max(document.bom_len()) != start {
        return None;
    }
    let mut edits = Vec::new();
    for line in document.text[start..].split_inclusive('\n').take_while(|line| !line.starts_with("version:")) {
        if !line.trim().is_empty() {
            edits.push(Edit { span: document.span(start..start), text: format!("{heading}  ") });
            heading = "";
        }
        start += line.len();
    }
    if edits.is_empty() {
        return None;
    }
    Some(edit::guess(say!("Indent the settings"), edits))
}
