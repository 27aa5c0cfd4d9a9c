//! The diagram of a `type: flow` skill.

mod d2;

mod fences;
mod mermaid;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::hosts::kimi_cli::python;
use crate::wording::code;
use crate::{Document, Finding, Span, limits, rules};

/// The faults in the first Mermaid or D2 block of `document`. The lack of one is reported at `declaration`.
pub fn check_flow(document: &Document, declaration: Span) -> Vec<Finding> {
    const OUTCOME: &str = "Kimi CLI loads this as a plain skill, with no `/flow:` command";
    let is = |fence: &fences::Fence, language: &str| fence.language.eq_ignore_ascii_case(language);
    let Some(fence) = fences::closed(&document.text).find(|fence| is(fence, "mermaid") || is(fence, "d2")) else {
        let message = format!("This file has no closed `mermaid` or `d2` code block, so {OUTCOME}. Add the diagram.");
        return vec![Finding::new(&rules::INVALID_FLOW, declaration, message)];
    };
    let mut flow = Flow::default();
    let parse = if is(&fence, "d2") { d2::parse } else { mermaid::parse };
    parse(&document.text[fence.code.clone()], fence.code.start, &mut flow);
    if flow.faults.iter().all(|fault| !fault.is_fatal) {
        flow.validate(fence.opening);
    }
    let finding = |fault: Fault| {
        let outcome = if fault.is_fatal { format!(", so {OUTCOME}") } else { String::new() };
        let message = format!("{}{outcome}. {}", fault.what, fault.advice);
        Finding::new(&rules::INVALID_FLOW, document.span(fault.place), message).warning_if(!fault.is_fatal)
    };
    flow.faults.into_iter().map(finding).collect()
}

type Place = Range<usize>;

#[derive(Default)]
struct Flow {
    steps: Vec<Step>,
    by_id: FxHashMap<String, usize>,
    faults: Vec<Fault>,
}

struct Step {
    id: String,
    label: Option<String>,
    place: Place,
    edges: Vec<(usize, Option<String>, Place)>,
}

struct Fault {
    place: Place,
    what: String,
    advice: &'static str,
    is_fatal: bool,
}

impl Flow {
    fn note(&mut self, place: &Place, what: impl Into<String>, advice: &'static str, is_fatal: bool) {
        if self.faults.len() < limits::FINDINGS_PER_FILE {
            self.faults.push(Fault { place: place.clone(), what: what.into(), advice, is_fatal });
        }
    }

    fn refuse(&mut self, place: &Place, what: impl Into<String>, advice: &'static str) {
        self.note(place, what, advice, true);
    }

    fn step(&mut self, id: &str, label: Option<String>, place: &Place) -> usize {
        let index = *self.by_id.entry(id.to_owned()).or_insert(self.steps.len());
        if label.as_deref() == Some("") {
            self.refuse(place, format!("The label of {} is empty", code(id)), "Say what the step does.");
        }
        match self.steps.get_mut(index) {
            None => self.steps.push(Step { id: id.to_owned(), label, place: place.clone(), edges: Vec::new() }),
            Some(_) if label.is_none() => {}
            // The host goes on counting a label that equals the id as not given.
            Some(step) if step.label.is_none() && label.as_deref() == Some(id) => {}
            Some(step) if step.label.is_none() => (step.label, step.place) = (label, place.clone()),
            Some(step) if step.label == label => {}
            Some(_) => {
                self.refuse(place, format!("{} already has another label", code(id)), "Give each node one label.")
            }
        }
        index
    }

    fn connect(&mut self, from: usize, to: usize, label: Option<String>, place: &Place) {
        self.steps[from].edges.push((to, label, place.clone()));
    }

    /// The one node labelled `word`.
    fn only(&mut self, word: &str, fence: &Place) -> Option<usize> {
        let is_labelled = |&index: &usize| {
            let step = &self.steps[index];
            python::strip(step.label.as_ref().unwrap_or(&step.id)).eq_ignore_ascii_case(word)
        };
        match (0..self.steps.len()).filter(is_labelled).collect::<Vec<_>>()[..] {
            [only] => return Some(only),
            [] => self.refuse(fence, format!("No node is labelled `{word}`"), "A flow has one `BEGIN` and one `END`."),
            [_, second, ..] => {
                let place = self.steps[second].place.clone();
                self.refuse(&place, format!("A second node is labelled `{word}`"), "Lead all the paths to one node.");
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
            let (id, edges) = (code(&self.steps[index].id), std::mem::take(&mut self.steps[index].edges));
            pending.extend(edges.iter().map(|edge| edge.0));
            let mut labels = FxHashSet::default();
            for (_, label, place) in edges.iter().filter(|_| edges.len() > 1) {
                let advice = "Give each of its edges a label of its own, for the model to choose by.";
                match label.as_ref().filter(|label| !python::strip(label).is_empty()) {
                    None => self.refuse(place, format!("{id} branches, and this edge has no label"), advice),
                    Some(label) if !labels.insert(label) => {
                        self.refuse(place, format!("{id} has two edges labelled {}", code(label)), advice)
                    }
                    Some(_) => {}
                }
            }
        }
        if let Some(end) = end.filter(|&end| begin.is_some() && !is_reached[end]) {
            let place = self.steps[end].place.clone();
            self.refuse(&place, "No path leads from `BEGIN` to `END`", "Add the missing edge.");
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
