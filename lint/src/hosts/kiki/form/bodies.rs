//! What a prompt must hold, or may not, in each mode. Kiki refuses the file for any of these.

use promptls_schemas::FileKind;
use promptls_schemas::kiki::{PERSONA, ROUTE};

use super::Outcome;
use crate::fault::{Cause, Wording};
use crate::hosts::family::frontmatter::empty_body;
use crate::hosts::kiki::fixes;
use crate::locale::translate;
use crate::syntax::{self, Text, placeholders};
use crate::wording::code;
use crate::{Document, Fault, Fix, Span, Workspace, rules, say};

/// The faults of the body of a profile, a SYSTEM.md, a route or a persona.
pub fn refusals(document: &Document, kind: &'static FileKind) -> Vec<Fault> {
    let parsed = syntax::parse(document, kind.syntax);
    let (table, body) = (parsed.table(), &parsed.body);
    let if_empty = || empty_body(document, kind).into_iter().collect();
    if *kind == PERSONA {
        return if_empty();
    }
    let Some(mode) = table.get(if *kind == ROUTE { "prompt_mode" } else { "system_prompt_mode" }) else {
        // The mode may be `inherit`, on a broken line.
        return if table.damaged || *kind == ROUTE { Vec::new() } else { if_empty() };
    };
    let Some(mode) = mode.as_text() else { return Vec::new() };
    let fault = |span, what| conflict(span, what, mode, kind.refusal);
    match &**mode {
        "inherit" if body.is_empty() => Vec::new(),
        "inherit" if *kind == ROUTE => vec![fault(mode.span, What::InheritsWithBody)],
        "inherit" => vec![fault(body.part_at(body.lines().next().unwrap_or_default()).span, What::InheritsWithBody)],
        "replace" | "prepend" | "append" | "wrap" if body.is_empty() => if_empty(),
        _ if *kind == ROUTE => parent_placeholder_fault(mode, body, kind.refusal).into_iter().collect(),
        "prepend" | "append" => parent_placeholders(body).take(100).map(|span| fault(span, What::BaseTwice)).collect(),
        _ => Vec::new(),
    }
}

/// The fault of the `prompt` of an entry or a lease, or of a route's body.
pub fn parent_placeholder_fault(mode: &Text, prompt: &Text, outcome: Outcome) -> Option<Fault> {
    let mut parents = parent_placeholders(prompt);
    let (span, what) = match (&**mode, parents.next(), parents.next()) {
        ("wrap", None, _) => (mode.span, What::WrapsNothing),
        ("wrap", _, Some(second)) => (second, What::WrapsTwice),
        ("prepend" | "append", Some(first), _) => (first, What::ParentTwice),
        _ => return None,
    };
    Some(conflict(span, what, mode, outcome))
}

pub fn parent_placeholders(text: &Text) -> impl Iterator<Item = Span> {
    placeholders::expressions(text)
        .filter(|expression| matches!(expression.name(), Some("base_prompt" | "parent_prompt")))
        .map(|expression| text.span_of(expression.range))
}

fn conflict(span: Span, what: What, mode: &Text, outcome: Outcome) -> Fault {
    Fault::new(&rules::CONFLICTING_KEYS, span, BodyFault { what, mode: mode.clone(), outcome })
}

#[derive(Debug)]
struct BodyFault {
    what: What,
    mode: Text,
    outcome: Outcome,
}

#[derive(Debug)]
enum What {
    InheritsWithBody,
    BaseTwice,
    ParentTwice,
    WrapsNothing,
    WrapsTwice,
}

impl Cause for BodyFault {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let outcome = translate(self.outcome);
        let change_mode = |mode: &str| self.mode.replace_with(mode);
        let remove = || {
            let document = workspace.document(span.file);
            // A prompt that is only the placeholder would be left empty.
            let is_whole_value = fixes::editor(&document).path_to(span).is_some();
            let is_whole_body = syntax::parse(&document, ROUTE.syntax).body.span == span;
            let title = say!("Remove {name}", name = code(document.slice(span)));
            (!is_whole_value && !is_whole_body).then(|| Fix::guess(title, span, ""))
        };
        match self.what {
            What::InheritsWithBody => Wording::new(say!(
                "In `inherit` mode the body must be empty, so {outcome}. Remove it, or use `append`.",
                outcome
            ))
            .fix(change_mode("append")),
            What::BaseTwice => Wording::new(say!(
                "This mode adds the base prompt itself, and the body may not hold it too, even in code, so {outcome}. Remove the placeholder.",
                outcome
            ))
            .fix(remove()),
            What::ParentTwice => Wording::new(say!(
                "This mode adds the parent prompt itself, so {outcome}. Remove the placeholder, or use `wrap`.",
                outcome
            ))
            .fix(change_mode("wrap"))
            .fix(remove()),
            What::WrapsNothing => Wording::new(say!(
                "`wrap` needs `${{parent_prompt}}` in the prompt, so {outcome}. Put it where the agent's prompt should go.",
                outcome
            ))
            .fix(change_mode("append")),
            What::WrapsTwice => Wording::new(say!(
                "`wrap` takes one `${{parent_prompt}}` or `${{base_prompt}}`, and this is a second, so {outcome}. Remove it.",
                outcome
            ))
            .fix(remove()),
        }
    }
}
