//! The values that the layers offer for one subject in one binding, and how each fares.

use super::obstacle::{Obstacle, Unsent};
use super::origin::Origin;
use crate::agent::{Layer, Status};
use crate::hosts::kiki::overrides::Value;
use crate::hosts::kiki::recipe::BoundRecipe;
use crate::syntax::{Entry, Node, Table, Text};
use crate::{Span, say};

#[derive(Clone, Default)]
pub struct Chain<'a> {
    /// From the lowest layer to the highest.
    pub offers: Vec<Offer<'a>>,
    /// Why Kiki does not count the winner as effective.
    pub obstacle: Option<Obstacle<'a>>,
    /// Why an effective value still does not reach the model.
    pub unsent: Option<Unsent>,
    /// A layer above the winner that could not be read.
    pub gap: Option<Gap>,
}

#[derive(Clone, Copy)]
pub struct Offer<'a> {
    pub origin: Origin<'a>,
    pub key: Span,
    pub written: Written<'a>,
    pub fare: Fare,
    /// For a value in an override file: the file's index in `files`, and its path as listed.
    pub listed: Option<(usize, &'a Text)>,
    /// The keys that lead to the value, where they are not just the subject's name.
    pub path: Option<KeyPath>,
}

/// A key, in a table below the layer's own if `table` names one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct KeyPath {
    pub table: Option<&'static str>,
    pub key: &'static str,
}

#[derive(Clone, Copy)]
pub enum Written<'a> {
    Field(&'a Value),
    /// A setting, a name or a list of names.
    Plain(&'a Node),
    /// Inline text, or the paths of files.
    Cognition(&'a Node),
    RecipeSlot(&'a BoundRecipe, &'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fare {
    Wins,
    Beaten,
    /// It is `"off"`, which lets the lower layer through.
    Off,
    /// It is a cap, and a lower layer's is lower.
    NotLower,
    /// It is a profile's effort, and the agent is not on the profile's own model.
    ForOtherModel,
}

/// Something that a layer names and that could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gap {
    Config,
    File(Span),
    Recipe(Span),
}

impl<'a> Offer<'a> {
    pub fn new(origin: Origin<'a>, key: Span, written: Written<'a>) -> Offer<'a> {
        Offer { origin, key, written, fare: Fare::Wins, listed: None, path: None }
    }

    pub fn plain(origin: Origin<'a>, entry: &'a Entry) -> Offer<'a> {
        Offer::new(origin, entry.key.span, Written::Plain(&entry.value))
    }

    /// A layer in words, with the place of a file in its list.
    pub fn label_of(layer: &Layer, file_index: Option<usize>) -> String {
        match file_index {
            Some(index) => say!("{layer}, file {number}", layer = layer.label(), number = index + 1),
            None => layer.label(),
        }
    }

    pub fn field(&self) -> Option<&'a Value> {
        if let Written::Field(value) = self.written { Some(value) } else { None }
    }

    pub fn node(&self) -> Option<&'a Node> {
        if let Written::Plain(node) = self.written { Some(node) } else { None }
    }

    pub fn number(&self) -> Option<f64> {
        self.node()?.as_number()
    }
}

impl<'a> Chain<'a> {
    /// Adds a value that takes the place of those below it.
    pub fn replace(&mut self, offer: Offer<'a>) {
        if let Some(beaten) = self.offers.iter_mut().rfind(|lower| lower.fare == Fare::Wins) {
            beaten.fare = Fare::Beaten;
        }
        self.offers.push(offer);
        self.gap = None;
    }

    /// Adds a value that leaves the winner as it is.
    pub fn pass(&mut self, offer: Offer<'a>, fare: Fare) {
        self.offers.push(Offer { fare, ..offer });
    }

    /// Most chains have one winner. That of a steering source has its mode, and then its text.
    pub fn winners(&self) -> impl DoubleEndedIterator<Item = &Offer<'a>> {
        self.offers.iter().filter(|offer| offer.fare == Fare::Wins)
    }

    pub fn winner(&self) -> Option<&Offer<'a>> {
        self.winners().next_back()
    }

    /// The winner, unless an obstacle keeps it from use.
    pub fn effective(&self) -> Option<&Offer<'a>> {
        if self.obstacle.is_some() { None } else { self.winner() }
    }

    pub fn is_sent(&self) -> bool {
        self.obstacle.is_none() && self.unsent.is_none()
    }

    pub fn status(&self) -> Status {
        match self.obstacle {
            Some(obstacle) => obstacle.status(),
            None if self.gap.is_some() => Status::Unknown,
            None => Status::Effective,
        }
    }

    pub fn status_of(&self, offer: &Offer) -> Status {
        match (offer.fare, self.status()) {
            (Fare::Wins, Status::Unsupported) | (Fare::Beaten | Fare::NotLower, _) => Status::Shadowed,
            (Fare::Wins, status) => status,
            (Fare::Off | Fare::ForOtherModel, _) => Status::Inactive,
        }
    }
}

/// The entry at `path` below `table`, in either of the cases that Kiki takes, if it has a value.
pub fn written_at<'a>(table: &'a Table, path: &[&str]) -> Option<&'a Entry> {
    let (key, above) = path.split_last()?;
    let mut table = table;
    for name in above {
        table = table.get_in_either_case(name)?.as_table()?;
    }
    let entry = table.entry_in_either_case(key)?;
    if matches!(entry.value, Node::Null(_) | Node::Broken(_)) { None } else { Some(entry) }
}

/// A setting's value as a user would write it, without quotes.
pub fn show(value: &Node) -> String {
    match value {
        Node::Text(text) => text.to_string(),
        Node::Bool(_, value) => value.to_string(),
        Node::List(_, items) => items.iter().map(show).collect::<Vec<_>>().join(", "),
        // A lease is known by its name, and any other table by its kind.
        Node::Table(table) => table.get("name").or_else(|| table.get("kind")).map(show).unwrap_or_default(),
        other => other.as_number().map(|number| number.to_string()).unwrap_or_default(),
    }
}
