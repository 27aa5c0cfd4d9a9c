//! What a Recipe declares, before options are applied, and how a child merges over its parent.

use std::collections::BTreeMap;

use arcstr::Substr;
use promptls_schemas::kiki::cognition::CADENCE_KEYS;
use rustc_hash::FxHashMap;

use super::sections::Action;
use crate::hosts::kiki::keys::{BRANCH_KEYS, entries_in};
use crate::hosts::kiki::overrides::{Branch, Layer, Part, Value};
use crate::hosts::kiki::registry::FieldIndex;
use crate::syntax::{Entry, Table, Text};
use crate::{Position, Span};

#[derive(Clone, Default)]
pub struct Declaration {
    pub common: Content,
    /// `main` and `independent`. `None` leaves the parent's.
    pub branches: [Option<Branch<Content>>; 2],
    pub model: Option<Table>,
    pub clears_model: bool,
    pub hooks: usize,
    pub clears_hooks: bool,
    /// In the order in which they apply.
    pub options: Vec<RecipeOption>,
    /// Every ancestor and every declaration was read, so what is not here does not exist.
    pub is_complete: bool,
    pub(super) option_indexes: FxHashMap<Substr, usize>,
}

/// `[prompts]`, or one of its branches.
#[derive(Clone, Default)]
pub struct Content {
    /// By name, such as `system`. `steering_sources.<source>` is that source's `custom.steering`.
    pub slots: BTreeMap<String, Slot>,
    /// By name: the three cadence keys, `steering_sources.<source>.<cadence key>`, `anchor_steps` and `anchor_scope`.
    pub cadence: BTreeMap<String, Entry>,
    /// The `mode` of each steering source, by the source's name.
    pub source_modes: BTreeMap<String, Entry>,
    pub fields: BTreeMap<FieldIndex, FieldEntry>,
    /// Its table has keys, valid or not.
    pub is_written: bool,
    /// A broken line or a misspelt key may have been meant as a slot.
    pub has_stray_key: bool,
}

#[derive(Clone)]
pub struct FieldEntry {
    pub key: Span,
    /// `None` for `false`.
    pub text: Option<Text>,
}

#[derive(Clone)]
pub struct Slot {
    pub key: Span,
    /// `None` for `"off"`.
    pub sources: Option<Vec<SlotSource>>,
}

#[derive(Clone, Debug)]
pub struct SlotSource {
    /// `None` if its file could not be read.
    pub text: Option<Text>,
    pub gate: Option<Gate>,
}

/// A `when` or an `unless`.
#[derive(Clone, Debug)]
pub struct Gate {
    pub option: Text,
    /// The option's value that keeps the source.
    pub keeps_if: bool,
}

#[derive(Clone)]
pub struct RecipeOption {
    pub id: Text,
    pub name: String,
    pub default: bool,
    /// The shorthands come first.
    pub patches: Vec<Patch>,
}

#[derive(Clone, Debug)]
pub struct Patch {
    /// `<branch>.<slot>`.
    pub target: Text,
    /// `None` for one that Kiki does not know.
    pub action: Option<Action>,
    pub section: Option<Text>,
    pub content: Vec<SlotSource>,
}

impl Declaration {
    pub fn merged(&self, child: Declaration) -> Declaration {
        let mut merged = self.clone();
        merged.common.overlay(child.common);
        for (inherited, own) in merged.branches.iter_mut().zip(child.branches) {
            match (inherited, own) {
                (Some(Branch::Own(_, inherited)), Some(Branch::Own(_, own))) => inherited.overlay(*own),
                (inherited, Some(own)) => *inherited = Some(own),
                (_, None) => {}
            }
        }
        if child.clears_model {
            merged.model = None;
        }
        merged.model = match (merged.model, child.model) {
            (Some(inherited), Some(own)) => Some(inherited.merged(&own)),
            (inherited, own) => own.or(inherited),
        };
        merged.hooks = if child.clears_hooks { 0 } else { merged.hooks + child.hooks };
        for option in child.options {
            merged.add_option(option);
        }
        merged.is_complete &= child.is_complete;
        merged
    }

    /// An option of the same id is replaced, and keeps its place.
    pub(super) fn add_option(&mut self, option: RecipeOption) {
        match self.option_index(&option.id) {
            Some(index) => self.options[index] = option,
            None => {
                self.option_indexes.insert(option.id.value.clone(), self.options.len());
                self.options.push(option);
            }
        }
    }

    pub fn option_index(&self, id: &str) -> Option<usize> {
        self.option_indexes.get(id).copied()
    }

    pub fn option(&self, id: &str) -> Option<&RecipeOption> {
        Some(&self.options[self.option_index(id)?])
    }

    pub fn patches(&self) -> impl Iterator<Item = &Patch> {
        self.options.iter().flat_map(|option| &option.patches)
    }

    /// The table that a patch's `<branch>` names.
    pub fn branch(&self, name: &str) -> Option<&Content> {
        match BRANCH_KEYS.iter().position(|branch| *branch == name) {
            Some(index) => self.branches[index].as_ref()?.own(),
            None => Some(&self.common),
        }
    }

    /// The content that `position` gets, and the name of its branch.
    pub fn content(&self, position: Position) -> Option<(&'static str, &Content)> {
        let index = BRANCH_KEYS.iter().position(|branch| *branch == position.id());
        match index.and_then(|index| self.branches[index].as_ref()) {
            None | Some(Branch::Same) => Some(("common", &self.common)),
            Some(branch) => Some((position.id(), branch.own()?)),
        }
    }

    /// Each table, with the name of its branch.
    pub fn contents(&self) -> impl Iterator<Item = (&'static str, &Content)> {
        ["common", "main", "independent"].into_iter().filter_map(|name| Some((name, self.branch(name)?)))
    }

    /// The sources of the slot `<branch>.<slot>`, unless it is absent or `"off"`.
    pub fn sources(&self, target: &str) -> Option<&[SlotSource]> {
        let (branch, slot) = target.split_once('.')?;
        self.branch(branch)?.slots.get(slot)?.sources.as_deref()
    }

    pub(super) fn layer(&self) -> Layer {
        let [main, independent] = self.branches.each_ref().map(|branch| match branch {
            Some(Branch::Own(key, content)) => Branch::Own(*key, Box::new(content.part())),
            Some(Branch::Off(span)) => Branch::Off(*span),
            Some(Branch::Same) | None => Branch::Same,
        });
        Layer { common: self.common.part(), main, independent }
    }
}

impl Content {
    fn overlay(&mut self, child: Content) {
        // An anchor is replaced whole.
        if child.slots.contains_key("anchor") {
            self.cadence.retain(|name, _| !name.starts_with("anchor_"));
        }
        self.slots.extend(child.slots);
        self.cadence.extend(child.cadence);
        self.source_modes.extend(child.source_modes);
        self.fields.extend(child.fields);
        self.has_stray_key |= child.has_stray_key;
    }

    fn part(&self) -> Part {
        let mut values = Vec::new();
        for (&field, FieldEntry { key, text }) in &self.fields {
            if let Some(text) = text {
                values.push(Value { field, key: *key, text: text.clone() });
            }
        }
        Part { values, ..Part::default() }
    }

    /// Takes all but the texts from `table`, which is shaped like `[prompts]`.
    pub(super) fn read_cadence(&mut self, table: &Table) {
        let mut add = |name: String, entry: Option<&Entry>| {
            if let Some(entry) = entry.filter(|entry| !entry.value.is_null()) {
                self.cadence.insert(name, entry.clone());
            }
        };
        for key in CADENCE_KEYS {
            add(key.name.to_owned(), table.entry(key.name));
        }
        if let Some(anchor) = table.table("anchor") {
            add("anchor_steps".to_owned(), anchor.entry("steps"));
            add("anchor_scope".to_owned(), anchor.entry("scope"));
        }
        for source in entries_in(table, "steering_sources") {
            let Some(settings) = source.value.as_table() else { continue };
            if let Some(mode) = settings.entry("mode") {
                self.source_modes.insert(source.key.to_string(), mode.clone());
            }
            let Some(custom) = settings.table("custom") else { continue };
            for key in CADENCE_KEYS {
                add(format!("steering_sources.{}.{}", &*source.key, key.name), custom.entry(key.name));
            }
        }
    }
}
