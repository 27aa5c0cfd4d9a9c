//! Override blocks and files, and the `main` and `independent` branches that other tables have too.

use promptls_schemas::kiki::OVERRIDE_FILE;

use super::{FAILS_BINDING, Outcome, fields, paths};
use crate::fault::{Cause, Wording};
use crate::hosts::kiki::fixes;
use crate::hosts::kiki::keys::{BRANCH_KEYS, with_branches};
use crate::hosts::kiki::registry::Registry;
use crate::locale::translate;
use crate::syntax::{self, Node, Table};
use crate::wording::code;
use crate::{Document, Fault, Fix, Severity, Span, Workspace, rules, say, shape};

/// The faults for which Kiki refuses whatever holds the block.
pub fn refusals(block: &Table, outcome: Outcome) -> Vec<Fault> {
    let mut faults = Vec::new();
    for part in with_branches(block) {
        for path in part.items("files").iter().filter_map(Node::as_text) {
            faults.extend(paths::check(&path.trimmed(), paths::override_file_flaw, outcome));
        }
    }
    if declares_nothing(block) {
        faults.extend(same_without_common(block, Common::Overrides, outcome));
    }
    for key in BRANCH_KEYS {
        if let Some(entry) = block.entry(key)
            && entry.value.as_table().is_some_and(declares_nothing)
        {
            faults.push(Fault::new(&rules::CONFLICTING_KEYS, entry.key.span, BlockFault::EmptyBranch { key, outcome }));
        }
    }
    faults
}

/// The faults in the block's fields, which Kiki finds only when an agent starts.
pub fn field_faults(block: &Table, registry: &Registry) -> Vec<Fault> {
    with_branches(block).flat_map(|part| fields::check(part, registry, FAILS_BINDING)).collect()
}

/// Every fault of an override file but those of its templates, which depend on where it is listed.
pub fn override_file(document: &Document) -> &[Fault] {
    let faults: &Vec<Fault> = document.cached(|document| {
        let mut faults = shape::verdict(document, &OVERRIDE_FILE).faults.clone();
        if document.bom_len() > 0 {
            let fault = Fault::new(&rules::SYNTAX_ERROR, document.first_line(), BlockFault::ByteOrderMark);
            faults.push(fault.with_severity(Severity::Warning));
        }
        let table = syntax::parse(document, OVERRIDE_FILE.syntax).table();
        faults.extend(fields::check(&table, Registry::of(&document.settings), OVERRIDE_FILE.refusal));
        faults
    });
    faults
}

/// Whether a block's own `files` and `fields` are surely empty. Any other key in it is a fault of its own.
pub fn declares_nothing(block: &Table) -> bool {
    let is_empty = |value: &Node| match value {
        Node::List(_, items) => items.is_empty(),
        Node::Table(table) => table.entries.is_empty() && !table.damaged,
        _ => false,
    };
    !block.damaged && block.entries.iter().all(|entry| BRANCH_KEYS.contains(&&*entry.key) || is_empty(&entry.value))
}

/// What a branch that says `same` refers to.
#[derive(Clone, Copy, Debug)]
pub enum Common {
    Overrides,
    Cognition,
    Prompt,
}

/// A fault for each branch of `parent` that says `same`. The caller knows that there is no common part.
pub fn same_without_common(parent: &Table, common: Common, outcome: Outcome) -> Vec<Fault> {
    let mut faults = Vec::new();
    for key in BRANCH_KEYS {
        if let Some(same) = parent.get(key).filter(|value| value.is_word("same")) {
            faults.push(Fault::new(&rules::CONFLICTING_KEYS, same.span(), BlockFault::Same { key, common, outcome }));
        }
    }
    faults
}

#[derive(Debug)]
enum BlockFault {
    Same { key: &'static str, common: Common, outcome: Outcome },
    EmptyBranch { key: &'static str, outcome: Outcome },
    ByteOrderMark,
}

impl Cause for BlockFault {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        match *self {
            BlockFault::Same { key, common, outcome } => {
                let outcome = translate(outcome);
                let message = match common {
                    Common::Overrides => say!(
                        "`same` refers to the `files` or `fields` beside it, and there is none, so {outcome}.",
                        outcome
                    ),
                    Common::Cognition => {
                        say!("`same` refers to the cognition beside it, and there is none, so {outcome}.", outcome)
                    }
                    Common::Prompt => {
                        say!("`same` refers to the `prompt` beside it, and there is none, so {outcome}.", outcome)
                    }
                };
                Wording::new(message)
                    .and(say!("Remove {key}.", key = code(key)))
                    .fix(fixes::remove(workspace, span, key))
            }
            BlockFault::EmptyBranch { key, outcome } => Wording::new(say!(
                "{key} holds no file or field, so {outcome}. To give this position nothing, write `off`.",
                key = code(key),
                outcome = translate(outcome)
            ))
            .fix(fixes::set_beside(workspace, span, key, "off")),
            BlockFault::ByteOrderMark => {
                let document = workspace.document(span.file);
                Wording::new(say!(
                    "This file starts with a byte order mark, which some Kiki releases take for a syntax error in an override file. Save it as UTF-8 without one."
                ))
                .fix(Fix::safe(say!("Remove the byte order mark"), document.span(0..document.bom_len()), ""))
            }
        }
    }
}
