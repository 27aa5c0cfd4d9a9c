//! The values in a file that take part in the editor's context and lose there.

use arcstr::Substr;
use rustc_hash::FxHashSet;

use super::cursor;
use crate::explain::Context;
use crate::fault::{Cause, Wording};
use crate::finding::Tag;
use crate::hosts::Shadowed;
use crate::hosts::kiki::resolve::{Binding, Chain, Fare, Offer, Origin, Rule, Subject};
use crate::wording::code;
use crate::{Fault, FileId, Position, Span, Workspace, paths, rules, say};

/// `dead` holds the keys of values that have a warning already.
pub fn values(plain: Binding, file: FileId, settings: &Context, dead: &FxHashSet<Span>) -> Vec<Shadowed> {
    let home = plain.home;
    let gives_values = home.config.files.contains(&file)
        || home.profiles.in_file(file).is_some()
        || home.profiles.route_in_file(file).is_some()
        || home.override_files.contains(&file)
        || home.packages.contains_key(&file);
    if !gives_values {
        return Vec::new();
    }
    let Ok(binding) = cursor::binding_for_file(plain, file, settings) else { return Vec::new() };
    let mut seen = FxHashSet::default();
    let mut found = Vec::new();
    for subject in subjects(binding) {
        let chain = binding.chain(subject);
        for offer in chain.offers.iter().filter(|offer| offer.key.file == file && !dead.contains(&offer.key)) {
            // A file that is listed twice can lose to itself.
            let wins_too = offer.fare != Fare::Wins && chain.winners().rev().any(|winner| winner.key == offer.key);
            let Some((cause, words)) = cause(binding.workspace, &chain, offer) else { continue };
            if wins_too || !seen.insert(offer.key) {
                continue;
            }
            let unused = Unused {
                agent: binding.name().into(),
                model: binding.model_name.map(Substr::from),
                position: binding.position,
                cause,
                label: if offer.fare == Fare::Wins { words.clone() } else { say!("this value wins") },
            };
            let value = offer.field().map(|value| value.text.span).or(offer.node().map(|node| node.span()));
            let hint = Fault::new(&rules::SHADOWED_VALUE, value.unwrap_or(offer.key), unused);
            found.push(Shadowed { hint, winner: Some((cause, words)) });
        }
    }
    found
}

/// The fields that some layer of `binding` sets, and the settings and slots in which one value takes another's place.
fn subjects(binding: Binding) -> Vec<Subject> {
    let parts = binding.field_layers().filter_map(|layer| layer.overrides?.part(binding.position));
    let fields: FxHashSet<_> = parts.flat_map(|part| part.sources()).map(|(_, value)| value.field).collect();
    let is_wanted = |subject: &Subject| match subject {
        Subject::Field(field) => fields.contains(field),
        Subject::Named(named) => !matches!(named.rule, Rule::Model | Rule::Tools | Rule::Size | Rule::SourceSlot(_)),
    };
    Subject::all(binding.registry).filter(is_wanted).collect()
}

/// What keeps `offer` from the model, with a few words on it.
fn cause(workspace: &Workspace, chain: &Chain, offer: &Offer) -> Option<(Span, String)> {
    match offer.fare {
        Fare::Wins => match chain.obstacle {
            Some(obstacle) => obstacle.cause(),
            None => chain.unsent.as_ref()?.cause(),
        },
        Fare::Beaten | Fare::NotLower => {
            let winner = chain.winner()?;
            let document = workspace.document(winner.key.file);
            let words = match winner.origin {
                _ if document.id == offer.key.file => {
                    say!("shadowed by line {line}", line = document.line_index(winner.key.start()) + 1)
                }
                Origin::ModelRecipe(_) | Origin::ProfileRecipe => say!("shadowed by a Recipe"),
                _ => say!("shadowed by {file}", file = paths::name(&document.path)),
            };
            Some((winner.key, words))
        }
        Fare::Off | Fare::ForOtherModel => None,
    }
}

#[derive(Debug)]
struct Unused {
    agent: Substr,
    model: Option<Substr>,
    position: Position,
    cause: Span,
    label: String,
}

impl Cause for Unused {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        let (agent, position) = (code(&self.agent), code(self.position.id()));
        let message = match &self.model {
            Some(model) => {
                say!(
                    "This value is not used for agent {agent} on model {model} in position {position}.",
                    agent,
                    model = code(model),
                    position
                )
            }
            None => say!("This value is not used for agent {agent} in position {position}.", agent, position),
        };
        Wording::new(message).label(self.cause, self.label.clone()).tag(Tag::Unused)
    }
}
