//! What differs between two texts, part by part and variable by variable.

use arcstr::Substr;
use indexmap::IndexMap;

use super::Subject;
use super::roster::Roster;
use crate::agent::{LayerKind, Piece, Prompt};
use crate::syntax::Text;
use crate::{FileId, Span};

/// The id of the layer that hosts give to a variable's value.
const VARIABLE: &str = "variable";

/// What differs in one context.
#[derive(Default)]
pub struct Outcome {
    pub differences: Vec<Difference>,
    /// One for each part that differs, even if only in its source.
    pub owners: Vec<Owners>,
}

#[derive(Clone)]
pub struct Difference {
    pub subject: Subject,
    pub name: Substr,
    pub before: Side,
    pub after: Side,
    /// How many more tokens the model gets.
    pub tokens: isize,
    pub owners: Owners,
}

/// One version of what differs. Its places belong to that version's workspace.
#[derive(Clone, Default)]
pub struct Side {
    pub text: Option<Prompt>,
    /// Where it is set, apart from where its text is written.
    pub places: Vec<Span>,
    /// The file of the agent that gets it.
    pub definition: Option<FileId>,
    /// Why the agent does not start, a sentence each.
    pub reasons: Vec<String>,
}

/// Whether something holds the own text of the chosen agent, or of the chosen model.
#[derive(Clone, Copy, Default)]
pub struct Owners {
    pub agent: bool,
    pub model: bool,
}

impl Outcome {
    /// Compares the parts of two prompts. Pieces with no part count as the part `rest`.
    pub fn add_parts(&mut self, roster: &Roster, subject: Subject, rest: &Substr, before: &Prompt, after: &Prompt) {
        if are_identical(before, after) {
            return;
        }
        let first = self.differences.len();
        let (old, new) = (parts(before, rest), parts(after, rest));
        let gone = old.keys().filter(|name| !new.contains_key(*name));
        for name in new.keys().chain(gone) {
            let (old, new) = (old.get(name), new.get(name));
            if !old.zip(new).is_some_and(|(old, new)| are_identical(old, new)) {
                self.add_text(roster, subject, name, Side::of(old), Side::of(new));
            }
        }
        if before.text() == after.text() {
            self.differences.truncate(first);
            return;
        }
        self.gather_built_in(first);

        let order = |of: &IndexMap<Substr, Prompt>, other: &IndexMap<Substr, Prompt>| {
            let shared = of.iter().filter(|(name, _)| other.contains_key(*name));
            Prompt::join(shared.map(|(name, text)| name_at(name, first_place(text))), "\n")
        };
        let (old_order, new_order) = (order(&old, &new), order(&new, &old));
        if old_order.text() != new_order.text() {
            let order =
                Difference::new(Subject::Order, "order", Side::of(Some(&old_order)), Side::of(Some(&new_order)));
            self.differences.push(Difference { tokens: 0, ..order });
        }
        // Then only the separators differ, or the place of one part within another.
        if self.differences.len() == first {
            let owners = Owners::of(roster, layers(before).chain(layers(after)));
            let whole = Difference::new(subject, rest.clone(), Side::of(Some(before)), Side::of(Some(after)));
            self.owners.push(owners);
            self.differences.push(Difference { owners, ..whole });
        }
    }

    /// Compares one text. A changed variable is a difference of its own, so that it is shown once for all its uses.
    pub fn add_text(&mut self, roster: &Roster, subject: Subject, name: &Substr, before: Side, after: Side) {
        let (old, new) = (before.text.as_ref(), after.text.as_ref());
        match (old, new) {
            (None, None) => return,
            (Some(old), Some(new)) if are_identical(old, new) => return,
            _ => {}
        }
        let is_same_template = old.map(template) == new.map(template);
        let own_layers = |text: Option<&Prompt>| {
            let mut kinds: Vec<_> = text.into_iter().flat_map(layers).filter(|kind| kind.id != VARIABLE).collect();
            kinds.dedup();
            kinds
        };
        let (old_layers, new_layers) = (own_layers(old), own_layers(new));
        let owners = Owners::of(roster, old_layers.iter().chain(&new_layers).copied());
        if !is_same_template || old_layers != new_layers {
            self.owners.push(owners);
        }
        if old.map(Prompt::text) == new.map(Prompt::text) {
            return;
        }
        let first = self.differences.len();
        if let (Some(old), Some(new)) = (old, new) {
            self.add_variables(roster, old, new, is_same_template);
        }
        if !is_same_template || self.differences.len() == first {
            self.differences.push(Difference { owners, ..Difference::new(subject, name.clone(), before, after) });
        }
    }

    fn add_variables(&mut self, roster: &Roster, before: &Prompt, after: &Prompt, is_same_template: bool) {
        let (old, new) = (variables(before), variables(after));
        let gone = old.keys().filter(|name| !new.contains_key(*name));
        for &name in new.keys().chain(gone) {
            let (old, new) = (old.get(name), new.get(name));
            let is_used_by_both = is_same_template || (old.is_some() && new.is_some());
            if is_used_by_both && old.map(Prompt::text) != new.map(Prompt::text) {
                let owners = Owners::of(roster, old.into_iter().chain(new).flat_map(layers));
                let variable = Difference::new(Subject::Variable, name.clone(), Side::of(old), Side::of(new));
                self.owners.push(owners);
                self.differences.push(Difference { owners, ..variable });
            }
        }
    }

    /// An agent that gains or loses the built-in prompt has one change, and not one for each of its sections.
    fn gather_built_in(&mut self, first: usize) {
        let is_section = |difference: &Difference| match (&difference.before.text, &difference.after.text) {
            (Some(text), None) | (None, Some(text)) => {
                layers(text).any(|kind| kind == LayerKind::BUILT_IN)
                    && text.pieces().iter().all(|piece| piece.span().is_none())
            }
            _ => false,
        };
        if self.differences[first..].iter().filter(|difference| is_section(difference)).count() < 2 {
            return;
        }
        let sections: Vec<Difference> =
            self.differences.extract_if(first.., |difference| is_section(difference)).collect();
        let joined = |side: fn(&Difference) -> &Side| {
            let text = Prompt::join(sections.iter().filter_map(|section| side(section).text.clone()), "\n");
            if text.is_empty() { Side::default() } else { Side::of(Some(&text)) }
        };
        let (before, after) = (joined(|section| &section.before), joined(|section| &section.after));
        let tokens = sections.iter().map(|section| section.tokens).sum();
        let gathered = Difference::new(sections[0].subject, LayerKind::BUILT_IN.id, before, after);
        self.differences.push(Difference { tokens, ..gathered });
    }
}

impl Difference {
    pub fn new(subject: Subject, name: impl Into<Substr>, before: Side, after: Side) -> Difference {
        let size = |side: &Side| side.text.as_ref().map_or(0, Prompt::tokens) as isize;
        let tokens = size(&after) - size(&before);
        Difference { subject, name: name.into(), before, after, tokens, owners: Owners::default() }
    }
}

impl Side {
    pub fn of(text: Option<&Prompt>) -> Side {
        Side { text: text.cloned(), ..Side::default() }
    }
}

impl Owners {
    pub fn of(roster: &Roster, layers: impl Iterator<Item = &'static LayerKind>) -> Owners {
        let mut owners = Owners::default();
        for kind in layers {
            owners.agent |= roster.agent_layers.contains(&kind);
            owners.model |= roster.model_layers.contains(&kind);
        }
        owners
    }
}

pub fn are_identical(before: &Prompt, after: &Prompt) -> bool {
    let is_same = |(old, new): (&Piece, &Piece)| old.text() == new.text() && old.layer.kind.id == new.layer.kind.id;
    before.len() == after.len() && before.pieces().iter().zip(after.pieces()).all(is_same)
}

/// A name that keeps the place of what it names, so that one from outside the repository can be hidden.
pub fn name_at(name: &Substr, place: Option<Span>) -> Prompt {
    match place {
        Some(span) => Prompt::written(Text::at(span.before(), name), LayerKind::FRAMING.layer()),
        None => Prompt::framing(name.clone()),
    }
}

pub fn first_place(text: &Prompt) -> Option<Span> {
    text.pieces().iter().find_map(Piece::span)
}

fn layers(text: &Prompt) -> impl Iterator<Item = &'static LayerKind> {
    text.pieces().iter().map(|piece| piece.layer.kind)
}

/// In the order in which they start. The separators between parts belong to none.
fn parts(prompt: &Prompt, rest: &Substr) -> IndexMap<Substr, Prompt> {
    let mut parts: IndexMap<Substr, Prompt> = IndexMap::new();
    for piece in prompt.pieces() {
        if piece.part.is_some() || piece.layer.kind != LayerKind::FRAMING {
            parts.entry(piece.part.as_ref().unwrap_or(rest).clone()).or_default().push(piece.clone());
        }
    }
    parts
}

fn variable_name(piece: &Piece) -> Option<&Substr> {
    if piece.layer.kind.id == VARIABLE { piece.layer.name.as_ref() } else { None }
}

/// The text with `${name}` back in place of each variable's value.
fn template(text: &Prompt) -> String {
    let mut template = String::with_capacity(text.len());
    for piece in text.pieces() {
        match variable_name(piece) {
            Some(name) => template.extend(["${", name, "}"]),
            None => template += piece.text(),
        }
    }
    template
}

fn variables(text: &Prompt) -> IndexMap<&Substr, Prompt> {
    let mut values = IndexMap::new();
    for piece in text.pieces() {
        if let Some(name) = variable_name(piece) {
            values.entry(name).or_insert_with(|| Prompt::of(piece.content.clone(), piece.layer.clone()));
        }
    }
    values
}
