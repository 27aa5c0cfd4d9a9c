//! Hashes of what files say, with no trace of where they say it, so that two revisions can be compared.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

use super::binding::Binding;
use super::built_in::IDENTITY;
use super::fields::INTENT;
use super::prompt::says_you_are;
use crate::Position;
use crate::agent::{FieldPrint, Outline};
use crate::hosts::kiki::config::Config;
use crate::hosts::kiki::overrides::Layer;
use crate::hosts::kiki::recipe::{Declaration, SlotSource};
use crate::hosts::kiki::registry::Field;
use crate::syntax::{Node, Table, js_trim, placeholders};

/// Keys whose values are only ever passed on, so that no other layer's fate depends on them.
const PASSED_ON: &[&str] = &[
    "anchor",
    "auto_compact",
    "base_url",
    "overlay",
    "steering",
    "default_effort",
    "model",
    "request_params",
    "service_tier",
    "temperature",
    "thinking_effort",
    "top_p",
];

/// Keys that say nothing about how a member treats what others bring, or that are hashed by what they name.
const SHAPELESS: &[&str] = &[
    "alias",
    "aliases",
    "allowed_subagents",
    "deny_subagents",
    "description",
    "display_name",
    "id",
    "model_alias",
    "model_profiles",
    "name",
    "preferred_subagents",
    "prompt_overrides",
    "recipe",
    "whenToUse",
];

/// Both fingerprints of one member.
#[derive(Clone, Default)]
pub struct Fingerprint {
    content: DefaultHasher,
    /// The shape of all but the fields.
    shape: DefaultHasher,
    fields: Vec<FieldPrint>,
}

impl Fingerprint {
    pub fn content(&self) -> u64 {
        self.content.finish()
    }

    pub fn shape(&self) -> u64 {
        let mut shape = self.shape.clone();
        for field in &self.fields {
            field.shape.hash(&mut shape);
        }
        shape.finish()
    }

    pub fn into_outline(self) -> Outline {
        Outline { frame: self.shape.finish(), fields: self.fields }
    }

    pub fn add_content(&mut self, fact: impl Hash) {
        fact.hash(&mut self.content);
    }

    pub fn add(&mut self, fact: impl Hash) {
        fact.hash(&mut self.content);
        fact.hash(&mut self.shape);
    }

    pub fn add_other(&mut self, other: &Fingerprint) {
        other.content().hash(&mut self.content);
        other.shape.finish().hash(&mut self.shape);
        for field in &other.fields {
            self.push_field(field.clone());
        }
    }

    pub fn add_table(&mut self, table: &Table) {
        for entry in table.entries.iter() {
            self.add_content(&*entry.key);
            hash_node(&entry.value, Detail::All, &mut self.content);
            if !SHAPELESS.contains(&&*entry.key) {
                (*entry.key).hash(&mut self.shape);
                hash_node(&entry.value, Detail::Shape.below(&entry.key), &mut self.shape);
            }
        }
    }

    /// A value whose effects are hashed by other means.
    pub fn add_node_content(&mut self, node: &Node) {
        hash_node(node, Detail::All, &mut self.content);
    }

    pub fn add_text(&mut self, text: &str) {
        self.add_content(text);
        hash_shape_of_text(text, &mut self.shape);
    }

    pub fn add_overrides(&mut self, overrides: Option<&Layer>, plain: Binding) {
        let Some(overrides) = overrides else { return };
        for position in Position::ALL {
            self.add(position.id());
            let Some(part) = overrides.part(position) else { continue };
            self.add(part.files.iter().any(|listed| listed.file.is_none()));
            for (_, value) in part.sources() {
                self.add_field(&plain.registry.fields()[value.field], &value.text, &plain.home.config);
            }
        }
    }

    fn add_field(&mut self, field: &Field, text: &str, config: &Config) {
        self.add_content((&field.id, text));
        let mut own = Fingerprint::default();
        own.add(&field.id);
        own.add_text(text);
        // Other texts are put into these two, or cut out of them.
        let holds_others = field.id == IDENTITY || field.id == INTENT;
        let mut is_entangled = holds_others
            || !field.overridable
            || !field.required.is_empty()
            || js_trim(text).is_empty()
            || text.contains("\n\n\n");
        for expression in placeholders::expressions(text) {
            match expression.name().and_then(|name| config.variable(name)) {
                Some(variable) => own.add_node_content(&variable.value),
                None => is_entangled = true,
            }
        }
        self.push_field(FieldPrint {
            id: field.id.clone(),
            content: own.content(),
            shape: own.shape(),
            is_entangled,
            is_tool_text: field.id.starts_with("tool."),
        });
    }

    /// What has been hashed so far tells one layer and position from another.
    fn push_field(&mut self, mut field: FieldPrint) {
        let mut shape = self.shape.clone();
        field.shape.hash(&mut shape);
        field.shape = shape.finish();
        self.fields.push(field);
    }

    /// A Recipe but for its fields.
    pub fn add_recipe(&mut self, declaration: &Declaration) {
        self.add(declaration.is_complete);
        if let Some(model) = &declaration.model {
            self.add_table(model);
        }
        for position in Position::ALL {
            let Some((branch, content)) = declaration.content(position) else { continue };
            self.add((position.id(), branch));
            for (name, slot) in &content.slots {
                self.add((name, slot.sources.is_some()));
                self.add_sources(slot.sources.as_deref().unwrap_or_default());
            }
            for (name, entry) in content.cadence.iter().chain(&content.source_modes) {
                self.add(name);
                hash_node(&entry.value, Detail::All, &mut self.content);
                hash_node(&entry.value, Detail::Shape, &mut self.shape);
            }
        }
        for option in &declaration.options {
            self.add((&*option.id, option.default));
            for patch in &option.patches {
                self.add((&*patch.target, patch.action.as_ref().map(discriminant), patch.section.as_deref()));
                self.add_sources(&patch.content);
            }
        }
    }

    fn add_sources(&mut self, sources: &[SlotSource]) {
        for source in sources {
            self.add((source.text.is_some(), source.gate.as_ref().map(|gate| (&*gate.option, gate.keeps_if))));
            self.add_text(source.text.as_deref().unwrap_or_default());
        }
    }
}

/// How much of a value counts.
#[derive(Clone, Copy, PartialEq)]
enum Detail {
    All,
    Shape,
    /// The shape of prompt text.
    Prose,
    KeysOnly,
}

impl Detail {
    fn below(self, key: &str) -> Detail {
        match self {
            Detail::Shape if PASSED_ON.contains(&key) => Detail::KeysOnly,
            Detail::Shape if matches!(key, "prompt" | "body" | "append") => Detail::Prose,
            same => same,
        }
    }
}

fn hash_node(node: &Node, detail: Detail, hasher: &mut impl Hasher) {
    discriminant(node).hash(hasher);
    match node {
        Node::Table(table) => {
            table.entries.len().hash(hasher);
            for entry in table.entries.iter() {
                (*entry.key).hash(hasher);
                hash_node(&entry.value, detail.below(&entry.key), hasher);
            }
        }
        Node::List(_, items) => {
            items.len().hash(hasher);
            for item in items.iter() {
                hash_node(item, detail, hasher);
            }
        }
        Node::Text(text) if detail == Detail::Prose => hash_shape_of_text(text, hasher),
        Node::Text(text) if detail != Detail::KeysOnly => (**text).hash(hasher),
        Node::Bool(_, value) => value.hash(hasher),
        number if detail != Detail::KeysOnly => number.as_number().map(f64::to_bits).hash(hasher),
        _ => {}
    }
}

/// The variables that a text uses, and what else makes Kiki rework it.
fn hash_shape_of_text(text: &str, hasher: &mut impl Hasher) {
    (text.is_empty(), says_you_are(js_trim(text)), text.contains("\n\n\n")).hash(hasher);
    for expression in placeholders::expressions(text) {
        expression.name().hash(hasher);
    }
}
