//! All that the frontmatter of a profile, a SYSTEM.md or a route shows by itself.

use promptls_schemas::FileKind;
use promptls_schemas::kiki::vocabulary::VARIABLES;
use promptls_schemas::kiki::{ROUTE, SYSTEM};

use super::literals::{self, Verbatim};
use super::{KeyFaults, blocks, conflicts, endpoint, escapes, executor, idle_keys};
use crate::hosts::kiki::keys::{with_branches, with_leases_and_entries};
use crate::hosts::kiki::registry::Registry;
use crate::syntax::{self, Table};
use crate::{Document, Fault, shape};

/// Whether Kiki's parser takes the frontmatter.
pub fn is_accepted(document: &Document, kind: &'static FileKind) -> bool {
    !shape::frontmatter_verdict(document, kind).refuses_file() && key_faults(document, kind).refusals.is_empty()
}

pub fn faults<'a>(document: &'a Document, kind: &'static FileKind) -> impl Iterator<Item = Fault> + use<'a> {
    let KeyFaults { refusals, others } = key_faults(document, kind);
    shape::frontmatter_verdict(document, kind).faults.iter().chain(refusals).chain(others).cloned()
}

fn key_faults<'a>(document: &'a Document, kind: &'static FileKind) -> &'a KeyFaults {
    document.cached_by(kind, |document, kind| {
        let table = syntax::parse(document, kind.syntax).table();
        if *kind == ROUTE {
            return KeyFaults { refusals: conflicts::in_route(&table), others: idle_keys::in_route(&table) };
        }
        let mut faults = KeyFaults {
            refusals: conflicts::in_profile(&table, kind.refusal),
            others: idle_keys::in_profile(&table, *kind == SYSTEM),
        };
        endpoint::check(&table, kind.refusal, &mut faults);
        faults.others.extend(executor::check(&table));
        for holder in with_leases_and_entries(&table) {
            faults.others.extend(check_model_prompts(holder));
            if let Some(block) = holder.table("prompt_overrides") {
                faults.refusals.extend(blocks::refusals(block, kind.refusal));
                faults.others.extend(blocks::field_faults(block, Registry::of(&document.settings)));
            }
        }
        faults
    })
}

/// The `prompt` of an entry or a lease is added after the variables are filled.
fn check_model_prompts(holder: &Table) -> Vec<Fault> {
    let is_unfilled = |name: &str| {
        !matches!(name, "base_prompt" | "parent_prompt" | "delegation_context") && VARIABLES.describe(name).is_some()
    };
    let mut faults = Vec::new();
    for part in with_branches(holder) {
        if let (Some(prompt), Some(_)) = (part.text("prompt"), part.text("prompt_mode")) {
            faults.extend(literals::in_verbatim_text(prompt, Verbatim::ModelPrompt, None, is_unfilled));
            faults.extend(escapes::check(prompt));
        }
    }
    faults
}
