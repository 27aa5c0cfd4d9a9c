//! The keys of a Recipe's sources and patches that exclude or need each other.

use promptls_schemas::kiki::RECIPE;
use promptls_schemas::kiki::recipe::{BRANCHES, SLOTS};

use crate::fault::{Cause, Wording};
use crate::hosts::kiki::fixes;
use crate::hosts::kiki::form::{escapes, paths};
use crate::hosts::kiki::keys::{entries_in, tables_in, with_branches};
use crate::locale::translate;
use crate::syntax::{Node, Table, Text};
use crate::wording::code;
use crate::{Fault, Span, Workspace, rules, say};

pub fn check(manifest: &Table) -> Vec<Fault> {
    let mut faults = Vec::new();
    let mut slots = Vec::new();
    for content in manifest.table("prompts").into_iter().flat_map(with_branches) {
        slots.extend(declared_slots(content));
    }
    for option in entries_in(manifest, "options").iter().filter_map(|option| option.value.as_table()) {
        slots.extend(inserted_slots(option));
        for patch in tables_in(option, "patch") {
            slots.extend(patch.get("content"));
            faults.extend(check_patch(patch));
        }
    }
    for source in slots.into_iter().flat_map(Node::one_or_many).filter_map(Node::as_table) {
        faults.extend(check_source(source));
        faults.extend(source.text("file").and_then(|path| paths::check(path, paths::prompt_file_flaw, RECIPE.refusal)));
        faults.extend(source.text("text").and_then(escapes::check));
    }
    faults
}

fn declared_slots(content: &Table) -> Vec<&Node> {
    let mut slots = Vec::new();
    for name in SLOTS {
        match (name, content.get(name)) {
            ("anchor", Some(Node::Table(anchor))) => slots.extend(anchor.get("content")),
            (_, slot) => slots.extend(slot),
        }
    }
    for source in entries_in(content, "steering_sources") {
        slots.extend(source.value.as_table().and_then(|source| source.table("custom")?.get("steering")));
    }
    slots
}

fn inserted_slots(option: &Table) -> Vec<&Node> {
    let mut slots = Vec::new();
    for branches in ["prepend", "append"].into_iter().filter_map(|action| option.table(action)) {
        for branch in BRANCHES.into_iter().filter_map(|branch| branches.table(branch)) {
            slots.extend(SLOTS.into_iter().filter_map(|slot| branch.get(slot)));
            slots.extend(entries_in(branch, "steering_sources").iter().map(|source| &source.value));
        }
    }
    slots
}

fn check_source(source: &Table) -> Option<Fault> {
    if source.damaged {
        return None;
    }
    // An unknown key has its own fault, and may be a slip for `text` or `file`.
    let has_only_gates = source.entries.iter().all(|entry| matches!(&*entry.key, "when" | "unless"));
    if let (Some(_), Some(file)) = (source.entry("text"), source.entry("file")) {
        Some(conflict(file.key.span, Conflict::TextAndFile))
    } else if has_only_gates {
        Some(conflict(source.span, Conflict::NoTextOrFile))
    } else if let (Some(_), Some(unless)) = (source.entry("when"), source.entry("unless")) {
        Some(conflict(unless.key.span, Conflict::TwoGates))
    } else {
        None
    }
}

fn check_patch(patch: &Table) -> Option<Fault> {
    if patch.damaged {
        return None;
    }
    let action = patch.text("action")?;
    match (&**action, patch.entry("section"), patch.entry("content")) {
        ("before" | "after" | "replace" | "remove", None, _) => {
            Some(conflict(action.span, Conflict::NeedsSection(action.clone())))
        }
        ("remove", _, Some(content)) => Some(conflict(content.key.span, Conflict::RemovesWithContent)),
        ("prepend" | "append" | "before" | "after" | "replace", _, None) => {
            Some(conflict(action.span, Conflict::NeedsContent(action.clone())))
        }
        _ => None,
    }
}

fn conflict(span: Span, cause: Conflict) -> Fault {
    Fault::new(&rules::CONFLICTING_KEYS, span, cause)
}

#[derive(Debug)]
enum Conflict {
    TextAndFile,
    NoTextOrFile,
    TwoGates,
    NeedsSection(Text),
    NeedsContent(Text),
    RemovesWithContent,
}

impl Cause for Conflict {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let outcome = translate(RECIPE.refusal);
        match self {
            Conflict::TextAndFile => Wording::new(say!(
                "A source has `text` or `file`, not both, so {outcome}. For both, write a list of two sources.",
                outcome
            )),
            Conflict::NoTextOrFile => {
                Wording::new(say!("This source has neither `text` nor `file`, so {outcome}. Add one of them.", outcome))
            }
            Conflict::TwoGates => {
                Wording::new(say!("`when` and `unless` exclude each other, so {outcome}. Keep one.", outcome))
                    .fix(fixes::remove(workspace, span, "unless"))
            }
            Conflict::NeedsSection(action) => Wording::new(say!(
                "{action} needs a `section`, so {outcome}. Name a heading, or use `prepend` or `append`.",
                action = code(action),
                outcome
            ))
            .fix(match &**action {
                "before" => Some(action.replace_with("prepend")),
                "after" => Some(action.replace_with("append")),
                _ => None,
            }),
            Conflict::NeedsContent(action) => Wording::new(say!(
                "{action} needs `content`, so {outcome}. Add `content = {{ text = \"...\" }}`.",
                action = code(action),
                outcome
            ))
            .fix(fixes::set_beside(workspace, span, "content", serde_json::json!({ "text": "" }))),
            Conflict::RemovesWithContent => {
                Wording::new(say!("`remove` takes no `content`, so {outcome}. Delete it, or use `replace`.", outcome))
                    .fix(fixes::remove(workspace, span, "content"))
            }
        }
    }
}
