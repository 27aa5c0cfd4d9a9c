//! The diagram of a `type: flow` skill.

mod d2;
mod faults;
mod fences;
mod mermaid;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use self::faults::Flaw;
use crate::hosts::kimi_cli::python;
use crate::{Document, Fault, Span, limits};

/// The faults in the first Mermaid or D2 block of `document`. The lack of one is reported at `declaration`.
pub fn check_flow(document: &Document, declaration: Span) -> Vec<Fault> {
    let is = |fence: &fences::Fence, language: &str| fence.language.eq_ignore_ascii_case(language);
    let Some(fence) = fences::closed(&document.text).find(|fence| is(fence, "mermaid") || is(fence, "d2")) else {
        return vec![Flaw::NoDiagram.at(declaration)];
    };
    let mut flow = Flow::default();
    let parse = if is(&fence, "d2") { d2::parse } else { mermaid::parse };
    parse(&document.text[fence.code.clone()], fence.code.start, &mut flow);
    if !flow.flaws.iter().any(|(_, flaw)| flaw.is_fatal()) {
        flow.validate(fence.opening);
    }
    flow.flaws.into_iter().map(|(place, flaw)| flaw.at(document.span(place))).collect()
}

type Place = Range<usize>;

#[derive(Default)]
struct Flow {
    steps: Vec<Step>,
    by_id: FxHashMap<String, usize>,
    flaws: Vec<(Place, Flaw)>,
}

struct Step {
    id: String,
    label: Option<String>,
    place: Place,
    edges: Vec<(usize, Option<String>, Place)>,
}

impl Flow {
    fn report(&mut self, place: &Place, flaw: Flaw) {
        if self.flaws.len() < limits::FINDINGS_PER_FILE {
            self.flaws.push((place.clone(), flaw));
        }
    }

    fn step(&mut self, id: &str, label: Option<String>, place: &Place) -> usize {
        let index = *self.by_id.entry(id.to_owned()).or_insert(self.steps.len());
        if label.as_deref() == Some("") {
            self.report(place, Flaw::EmptyLabel(id.to_owned()));
        }
        match self.steps.get_mut(index) {
            None => self.steps.push(Step { id: id.to_owned(), label, place: place.clone(), edges: Vec::new() }),
            Some(_) if label.is_none() => {}
            // The host goes on counting a label that equals the id as not given.
            Some(step) if step.label.is_none() && label.as_deref() == Some(id) => {}
            Some(step) if step.label.is_none() => (step.label, step.place) = (label, place.clone()),
            Some(step) if step.label == label => {}
            Some(_) => self.report(place, Flaw::SecondLabel(id.to_owned())),
        }
        index
    }

    fn connect(&mut self, from: usize, to: usize, label: Option<String>, place: &Place) {
        self.steps[from].edges.push((to, label, place.clone()));
    }

    /// The one node labelled `word`.
    fn only(&mut self, word: &'static str, fence: &Place) -> Option<usize> {
        let is_labelled = |&index: &usize| {
            let step = &self.steps[index];
            python::strip(step.label.as_ref().unwrap_or(&step.id)).eq_ignore_ascii_case(word)
        };
        match (0..self.steps.len()).filter(is_labelled).collect::<Vec<_>>()[..] {
            [only] => return Some(only),
            [] => self.report(fence, Flaw::NoNode(word)),
            [_, second, ..] => {
                let place = self.steps[second].place.clone();
                self.report(&place, Flaw::SecondNode(word));
            }
        }
        None
    }

    fn validate(&mut self, fence: Place) {
        let (begin, end) = (self.only("BEGIN", &fence), self.only("END", &fence));
        let (mut pending, mut is_reached) = (Vec::from_iter(begin), vec![false; self.steps.len()]);
        while let Some(index) = pending.pop() {
            if std::mem::replace(&mut is_reached[index], true) {
                continue;
            }
            let (id, edges) = (self.steps[index].id.clone(), std::mem::take(&mut self.steps[index].edges));
            pending.extend(edges.iter().map(|edge| edge.0));
            if edges.len() < 2 {
                continue;
            }
            let mut labels = FxHashSet::default();
            for (_, label, place) in &edges {
                match label.as_ref().filter(|label| !python::strip(label).is_empty()) {
                    None => self.report(place, Flaw::UnlabelledBranch(id.clone())),
                    Some(label) if !labels.insert(label) => {
                        self.report(place, Flaw::TwinBranches { id: id.clone(), label: label.clone() })
                    }
                    Some(_) => {}
                }
            }
        }
        if let Some(end) = end.filter(|&end| begin.is_some() && !is_reached[end]) {
            let place = self.steps[end].place.clone();
            self.report(&place, Flaw::NoPath);
        }
    }
}

/// The length of the node id that `text` starts with. `marks` may stand in it, though not first.
fn id_length(text: &str, marks: &str) -> usize {
    let is_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let rest = text.trim_start_matches(|character| is_word(character) || marks.contains(character));
    if text.starts_with(is_word) { text.len() - rest.len() } else { 0 }
}

/// The value of the quoted string that `text` starts with, and what follows it.
fn unquote(text: &str) -> Option<(String, &str)> {
    let mut characters = text.chars();
    let (quote, mut value) = (characters.next()?, String::new());
    loop {
        match characters.next()? {
            '\\' => value.push(characters.next()?),
            last if last == quote => return Some((value, characters.as_str())),
            other => value.push(other),
        }
    }
}
