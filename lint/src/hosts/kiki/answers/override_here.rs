//! "Override here": gives a field or a setting a value for one agent or one model, at a layer where it wins.

use promptls_schemas::Syntax;
use promptls_schemas::kiki::PROFILE;
use serde_json::{Value, json};

use super::cursor;
use crate::explain::Context;
use crate::hosts::kiki::resolve::{Binding, Chain, Obstacle, Origin, Rule, Subject};
use crate::mention::Mention;
use crate::syntax::edit::{self, Editor, Step};
use crate::syntax::{Node, Table};
use crate::wording::code;
use crate::{Fix, Position, say};

pub fn actions(plain: Binding, mention: &Mention, settings: &Context) -> Vec<Fix> {
    let Some(subject) = cursor::subject_at(plain, mention) else { return Vec::new() };
    let Ok(binding) = cursor::binding_at(plain, mention, subject, settings) else { return Vec::new() };
    let chain = binding.chain(subject);
    let Some(value) = todays_value(&chain) else { return Vec::new() };
    let site = Site { binding, subject, chain, value };
    [site.for_agent(), site.for_model(), site.for_agent_on_model()].into_iter().flatten().collect()
}

fn todays_value(chain: &Chain) -> Option<Value> {
    let winner = chain.winner()?;
    if let Some(field) = winner.field() {
        return Some((*field.text).into());
    }
    match winner.node()? {
        Node::Text(text) => Some((**text).into()),
        Node::Integer(_, number) => Some((*number).into()),
        Node::Float(_, number) if number.is_finite() => Some((*number).into()),
        _ => None,
    }
}

struct Site<'a> {
    binding: Binding<'a>,
    subject: Subject,
    chain: Chain<'a>,
    value: Value,
}

/// The layers that the actions write to, and those between them.
#[derive(PartialEq, PartialOrd)]
enum Height {
    Global,
    Model,
    ModelRecipe,
    BelowProfile,
    Profile,
    Entry,
}

impl<'a> Site<'a> {
    fn name(&self) -> &'a str {
        self.subject.name(self.binding.registry)
    }

    /// How high today's winner is.
    fn height(&self) -> Height {
        let Some(winner) = self.chain.winner() else { return Height::Global };
        let is_in_own_file = self.binding.profile.span().is_some_and(|name| name.file == winner.key.file);
        match winner.origin {
            // `[model_overrides]` beats every model.
            Origin::Global if self.subject.rule() == Some(Rule::Sampling) => Height::BelowProfile,
            Origin::Global | Origin::Provider => Height::Global,
            // What a model gives for one position beats the rest of what it gives.
            _ if winner.path.and_then(|path| path.table).is_some_and(|table| table.starts_with("usage")) => {
                Height::BelowProfile
            }
            Origin::Model(_) | Origin::Cognition(_) => Height::Model,
            Origin::ModelRecipe(_) => Height::ModelRecipe,
            Origin::System | Origin::Profile if is_in_own_file => Height::Profile,
            Origin::ModelOverrides(_) | Origin::ProfileRecipe | Origin::System | Origin::Profile => {
                Height::BelowProfile
            }
            _ => Height::Entry,
        }
    }

    /// The keys below a profile or one of its entries.
    fn keys_in_profile(&self, owner: Option<&'a Table>) -> Option<Vec<&'a str>> {
        // A value that nothing would send is a fault, and an external executor refuses most settings.
        if !self.chain.is_sent() || (self.subject.rule().is_some() && !self.binding.is_native()) {
            return None;
        }
        match self.subject.rule() {
            None => self.field_keys(owner),
            Some(Rule::Sampling) => Some(vec!["request_params", self.name()]),
            Some(Rule::Effort | Rule::Tier | Rule::Cap(_) | Rule::Compaction) => Some(vec![self.name()]),
            Some(_) => None,
        }
    }

    /// The keys of a field in the part of `prompt_overrides` that this position uses.
    fn field_keys(&self, owner: Option<&'a Table>) -> Option<Vec<&'a str>> {
        let block = owner.and_then(|owner| owner.entry_in_either_case("prompt_overrides"));
        let block_key = block.map_or("prompt_overrides", |block| &block.key);
        let position = self.binding.position;
        let branch = block.and_then(|block| block.value.as_table()?.get(position.id()));
        match branch {
            Some(Node::Table(_)) if position != Position::Sub => {
                Some(vec![block_key, position.id(), "fields", self.name()])
            }
            Some(word) if word.is_word("off") => None,
            _ => Some(vec![block_key, "fields", self.name()]),
        }
    }

    fn for_agent(&self) -> Option<Fix> {
        let binding = self.binding;
        let is_effort_idle =
            self.subject.rule() == Some(Rule::Effort) && !binding.own_pin().is_some_and(|pin| binding.runs_on(pin));
        if self.height() >= Height::Profile || is_effort_idle {
            return None;
        }
        let keys = self.keys_in_profile(binding.profile.frontmatter())?;
        let document = binding.workspace.document(binding.profile.span()?.file);
        let edits = Editor::new(&document, PROFILE.syntax).set(&keys, &self.value)?;
        Some(edit::guess(
            say!("Override {name} for agent {agent}", name = code(self.name()), agent = code(&binding.profile.name)),
            edits,
        ))
    }

    fn for_model(&self) -> Option<Fix> {
        let model = self.binding.native_model()?;
        // Another agent may still get a value that this one's body shadows.
        if !matches!(self.chain.obstacle, None | Some(Obstacle::ReplacingBody(_))) || self.chain.unsent.is_some() {
            return None;
        }
        let name = self.name();
        let keys = match (self.subject.rule(), self.height()) {
            (None, Height::Global) => self.field_keys(Some(&model.table))?,
            (Some(Rule::Sampling | Rule::Effort | Rule::Tier), Height::Global) => vec!["parameters", name],
            (Some(Rule::Cap(_)), Height::Global) => vec![name],
            // Only a model's `overrides` beat its Recipe.
            (Some(Rule::Sampling), Height::ModelRecipe) => vec!["overrides", "request_params", name],
            (Some(Rule::Effort), Height::ModelRecipe) => vec!["overrides", "default_effort"],
            (Some(Rule::Tier | Rule::Cap(_) | Rule::Compaction), Height::ModelRecipe) => vec!["overrides", name],
            _ => return None,
        };
        // The model may be defined in a base home, which other spaces share.
        let document = self.binding.workspace.read_path(self.binding.home.config.path.as_ref()?)?;
        let path: Vec<&str> = ["models", &*model.key].into_iter().chain(keys).collect();
        let edits = Editor::new(&document, Syntax::Toml).set(&path, &self.value)?;
        Some(edit::guess(say!("Override {name} for model {model}", name = code(name), model = code(&model.key)), edits))
    }

    fn for_agent_on_model(&self) -> Option<Fix> {
        let binding = self.binding;
        let (own, model) = (binding.profile.stack.last()?, binding.model_key()?);
        if self.height() == Height::Entry
            || binding.caller.is_some()
            || (binding.is_native() && binding.model.is_none())
        {
            return None;
        }
        let document = binding.workspace.document(own.file);
        let editor = Editor::new(&document, PROFILE.syntax);
        let edits = match binding.entry(&own.entries) {
            Some(entry) => {
                let mut path = editor.path_to(entry.alias.span)?;
                path.pop();
                path.extend(self.keys_in_profile(Some(&entry.table))?.into_iter().map(Step::Key));
                editor.set(&path, &self.value)?
            }
            None => {
                let keys = self.keys_in_profile(None)?;
                let (first, below) = keys.split_first()?;
                let nested = below.iter().rfold(self.value.clone(), |inner, key| json!({ *key: inner }));
                editor.append(&["model_profiles"], &json!({ "alias": model, *first: nested }))?
            }
        };
        let (name, agent) = (code(self.name()), code(&binding.profile.name));
        Some(edit::guess(
            say!("Override {name} for agent {agent} on model {model}", name, agent, model = code(model)),
            edits,
        ))
    }
}
