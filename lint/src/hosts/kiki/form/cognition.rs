//! A model's `cognition`: its branches, and the form of its slots.

use promptls_schemas::kiki::cognition::TEXT_UNITS;
use promptls_schemas::kiki::config::DROPS_MODEL;

use super::blocks::{Common, same_without_common};
use super::{escapes, paths};
use crate::fault::{Cause, Wording};
use crate::hosts::kiki::fixes;
use crate::hosts::kiki::keys::{BRANCH_KEYS, table_at, with_branches};
use crate::locale::translate;
use crate::syntax::{Node, Table, Text};
use crate::wording::code;
use crate::{Fault, Span, Workspace, rules, say};

/// The value of `overlay`, `steering` or `anchor`, in any branch.
pub struct CognitionSlot<'a> {
    value: &'a Node,
    /// It is the steering of a source whose mode is not `custom`.
    pub is_dormant: bool,
}

impl<'a> CognitionSlot<'a> {
    pub fn all_in(cognition: &'a Table) -> Vec<CognitionSlot<'a>> {
        let mut slots = Vec::new();
        for part in with_branches(cognition) {
            for value in ["overlay", "steering", "anchor"].into_iter().filter_map(|key| part.get(key)) {
                slots.push(CognitionSlot { value, is_dormant: false });
            }
            let Some(sources) = table_at(part, &["steering_sources"]) else { continue };
            for source in sources.entries.iter().filter_map(|source| source.value.as_table()) {
                if let Some(value) = source.table("custom").and_then(|custom| custom.get("steering")) {
                    let is_dormant = !source.get("mode").is_some_and(|mode| mode.is_word("custom"));
                    slots.push(CognitionSlot { value, is_dormant });
                }
            }
        }
        slots
    }

    pub fn inline_text(&self) -> Option<&'a Text> {
        self.value.as_table()?.text("text")
    }

    pub fn paths(&self) -> impl Iterator<Item = Text> + use<'a> {
        self.value.one_or_many().iter().filter_map(Node::as_text).map(Text::trimmed).filter(|path| !path.is_empty())
    }
}

pub fn check(cognition: &Table) -> Vec<Fault> {
    let mut faults = Vec::new();
    if !cognition.damaged && cognition.entries.iter().all(|entry| BRANCH_KEYS.contains(&&*entry.key)) {
        faults.extend(same_without_common(cognition, Common::Cognition, DROPS_MODEL));
    }
    for key in BRANCH_KEYS {
        if let Some(entry) = cognition.entry(key)
            && let Node::Table(branch) = &entry.value
            && branch.entries.is_empty()
            && !branch.damaged
        {
            let cause = CognitionFault::EmptyBranch { key, at: entry.key.span };
            faults.push(Fault::new(&rules::CONFLICTING_KEYS, branch.span, cause));
        }
    }
    for slot in CognitionSlot::all_in(cognition) {
        faults.extend(slot.paths().filter_map(|path| paths::check(&path, paths::cognition_flaw, DROPS_MODEL)));
        let Some(text) = slot.inline_text() else { continue };
        faults.extend(escapes::check(text));
        if text.len() > TEXT_UNITS && text.encode_utf16().count() > TEXT_UNITS {
            let start = text.span_of(0..text.ceil_char_boundary(1));
            faults.push(Fault::new(&rules::INVALID_VALUE, start, CognitionFault::TooLong));
        }
    }
    faults
}

#[derive(Debug)]
enum CognitionFault {
    EmptyBranch { key: &'static str, at: Span },
    TooLong,
}

impl Cause for CognitionFault {
    fn word(&self, _: Span, workspace: &Workspace) -> Wording {
        let outcome = translate(DROPS_MODEL);
        match *self {
            CognitionFault::EmptyBranch { key, at } => Wording::new(say!(
                "{key} is empty, so {outcome}. To give this position nothing, write {line}.",
                key = code(key),
                outcome,
                line = code(format!("{key} = \"off\""))
            ))
            .fix(fixes::set_beside(workspace, at, key, "off")),
            CognitionFault::TooLong => Wording::new(say!(
                "This text is longer than {most} characters, so {outcome}. Shorten it.",
                most = TEXT_UNITS,
                outcome
            )),
        }
    }
}
