//! What a Recipe declares, before options are applied, and how a child merges over its parent.

use std::collections::BTreeMap;

use crate::hosts::kiki::overrides::{Branch, Layer, Part, Value};
use crate::hosts::kiki::registry::{FieldIndex, Registry};
use crate::syntax::{Entry, Table, Text};
use crate::wording::code;
use crate::{Finding, Position, Span, rules};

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
}

#[derive(Clone, Default)]
pub struct Content {
    /// By name: `system`, `steering`, `anchor`, `steering_sources.<source>`.
    pub slots: BTreeMap<String, Slot>,
    pub cadence: BTreeMap<String, Entry>,
    /// Each with its key. A field that is `false` has no text.
    pub fields: BTreeMap<FieldIndex, (Span, Option<Text>)>,
    /// Its table has keys, valid or not.
    pub is_written: bool,
    /// A broken line or a misspelt key may have been meant as a slot.
    pub has_stray_key: bool,
}

#[derive(Clone)]
pub struct Slot {
    pub key: Span,
    /// `None` for `"off"`.
    pub sources: Option<Vec<Source>>,
}

#[derive(Clone)]
pub struct Source {
    /// `None` if its file could not be read.
    pub text: Option<Text>,
    /// An option, and the value that keeps the source.
    pub gate: Option<(Text, bool)>,
}

#[derive(Clone)]
pub struct RecipeOption {
    pub id: Text,
    pub name: String,
    pub default: bool,
    /// The shorthands come first.
    pub patches: Vec<Patch>,
}

#[derive(Clone)]
pub struct Patch {
    /// `<branch>.<slot>`.
    pub target: Text,
    pub action: String,
    pub section: Option<Text>,
    pub content: Vec<Source>,
}

pub const POSITION_BRANCHES: [&str; 2] = ["main", "independent"];

impl Declaration {
    pub fn merged(&self, child: Declaration) -> Declaration {
        let mut merged = self.clone();
        merged.common.overlay(child.common);
        for (inherited, own) in merged.branches.iter_mut().zip(child.branches) {
            match (inherited, own) {
                (Some(Branch::Own(_, inherited)), Some(Branch::Own(_, own))) => inherited.overlay(*own),
                (inherited, own) => *inherited = own.or(inherited.take()),
            }
        }
        merged.model = match (merged.model.filter(|_| !child.clears_model), child.model) {
            (Some(inherited), Some(own)) => Some(inherited.merged(&own)),
            (inherited, own) => own.or(inherited),
        };
        merged.hooks = if child.clears_hooks { 0 } else { merged.hooks + child.hooks };
        for option in child.options {
            match merged.options[..self.options.len()]
                .iter_mut()
                .find(|inherited| inherited.id.value == option.id.value)
            {
                Some(inherited) => *inherited = option,
                None => merged.options.push(option),
            }
        }
        merged.is_complete &= child.is_complete;
        merged
    }

    /// The table that a patch's `<branch>` names.
    pub fn branch(&self, name: &str) -> Option<&Content> {
        match POSITION_BRANCHES.iter().position(|branch| *branch == name) {
            Some(index) => self.branches[index].as_ref()?.own(),
            None => Some(&self.common),
        }
    }

    /// The content that `position` gets, and the name of its branch.
    pub fn content(&self, position: Position) -> Option<(&'static str, &Content)> {
        let index = POSITION_BRANCHES.iter().position(|branch| *branch == position.id());
        match index.and_then(|index| self.branches[index].as_ref()) {
            None | Some(Branch::Same) => Some(("common", &self.common)),
            Some(branch) => Some((position.id(), branch.own()?)),
        }
    }

    pub fn contents(&self) -> impl Iterator<Item = (&'static str, &Content)> {
        ["common", "main", "independent"].into_iter().filter_map(|name| Some((name, self.branch(name)?)))
    }

    pub fn option(&self, id: &str) -> Option<&RecipeOption> {
        self.options.iter().find(|option| option.id.value == id)
    }

    pub(super) fn layer(&self) -> Layer {
        let part = |content: &Content| {
            let values = content
                .fields
                .iter()
                .filter_map(|(&field, (key, text))| Some(Value { field, key: *key, text: text.clone()? }));
            Part { files: Vec::new(), values: values.collect() }
        };
        let [main, independent] = self.branches.each_ref().map(|branch| match branch {
            Some(Branch::Own(key, content)) => Branch::Own(*key, Box::new(part(content))),
            Some(Branch::Off(span)) => Branch::Off(*span),
            Some(Branch::Same) | None => Branch::Same,
        });
        Layer { common: part(&self.common), main, independent }
    }

    /// Findings for each `false` that has no inherited value to remove, and each empty branch that hides content.
    pub(super) fn idle_removals(&self, parent: Option<&Declaration>, registry: &Registry) -> Vec<Finding> {
        let mut findings = Vec::new();
        if !self.is_complete || parent.is_some_and(|parent| !parent.is_complete) {
            return findings;
        }
        for (name, content) in self.contents() {
            let inherited = parent.and_then(|parent| parent.branch(name));
            for (&field, (key, _)) in content.fields.iter().filter(|(field, (_, text))| {
                text.is_none() && inherited.is_none_or(|inherited| !inherited.fields.contains_key(field))
            }) {
                let id = code(&registry.fields()[field].id);
                let message = format!(
                    "`false` removes only a parent Recipe's value in the same branch, and there is none for {id}. Other layers still apply; remove this line."
                );
                findings.push(Finding::new(&rules::INEFFECTIVE_SETTING, *key, message));
            }
        }
        for (name, branch) in POSITION_BRANCHES.into_iter().zip(&self.branches) {
            if let Some(Branch::Own(key, content)) = branch
                && !content.is_written
                && parent.is_none_or(|parent| parent.branch(name).is_none())
            {
                let message = format!(
                    "A branch table is used instead of the common content, so this empty one leaves `{name}` agents with nothing. Remove it, or write `{name} = \"off\"` if that is meant."
                );
                findings.push(Finding::new(&rules::INEFFECTIVE_SETTING, *key, message));
            }
        }
        findings
    }
}

impl Content {
    fn overlay(&mut self, child: Content) {
        self.slots.extend(child.slots);
        self.cadence.extend(child.cadence);
        self.fields.extend(child.fields);
        self.has_stray_key |= child.has_stray_key;
    }
}
