//! Takes credentials out of prompts, agents and explanations. Each function returns whether it hid anything.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::known::Known;
use super::values::QUOTES;
use super::{blot, certain, mask_value, names, of, scan};
use crate::agent::{Agent, Content, Piece, Prompt, Source};
use crate::explain::Explanation;
use crate::wording::map_code_spans;
use crate::{Document, FileId, Span, Workspace};

/// The pieces keep their sources and their lengths, so sizes stay as they were.
pub fn mask_prompt(workspace: &Workspace, prompt: &mut Prompt) -> bool {
    let mut masker = Masker::new(workspace, spans_of(prompt));
    masker.prompt("", prompt);
    masker.has_masked
}

pub fn mask_agent(workspace: &Workspace, agent: &mut Agent) -> bool {
    let mut texts = vec![("", Some(&mut agent.prompt), &mut [][..])];
    for value in agent.slots.iter_mut().chain(&mut agent.settings) {
        texts.push((&value.name, value.text.as_mut(), &mut value.chain));
    }
    for capability in agent.tools.iter_mut().chain(&mut agent.skills) {
        texts.push(("", Some(&mut capability.description), &mut capability.chain));
    }
    let mut spans = Vec::from_iter(agent.definition);
    for (_, prompt, chain) in &texts {
        spans.extend(prompt.iter().flat_map(|prompt| spans_of(prompt)));
        spans.extend(chain.iter().filter_map(|source: &Source| source.span));
    }
    let mut masker = Masker::new(workspace, spans);
    for (name, prompt, chain) in texts {
        if let Some(prompt) = prompt {
            masker.prompt(name, prompt);
        }
        for source in chain {
            if let Some(masked) = source.value.as_ref().and_then(|value| masker.value(name, value, source.span)) {
                source.value = Some(masked.into());
            }
        }
    }
    for sentence in agent.refusals.iter_mut().chain(&mut agent.unknowns).chain(&mut agent.notes) {
        masker.sentence(sentence);
    }
    masker.has_masked
}

pub fn mask_explanation(workspace: &Workspace, explanation: &mut Explanation) -> bool {
    let Explanation { name, value, text, default, chain, passed_over, reason, notes, blockers, .. } = explanation;
    let links = chain.iter().filter_map(|link| link.span).chain(passed_over.iter().map(|passed| passed.span));
    let mut masker = Masker::new(workspace, links.chain(text.iter().flat_map(spans_of)));
    if let Some(text) = text {
        masker.prompt(name, text);
    }
    let winner = chain.iter().rfind(|link| link.value == *value).and_then(|link| link.span);
    let links = chain.iter_mut().map(|link| (&mut link.value, link.span));
    for (value, span) in links.chain([(value, winner), (default, None)]) {
        if let Some(masked) = value.as_ref().and_then(|value| masker.value(name, value, span)) {
            *value = Some(masked);
        }
    }
    let reasons =
        chain.iter_mut().flat_map(|link| &mut link.reason).chain(passed_over.iter_mut().map(|it| &mut it.reason));
    for sentence in reasons.chain(reason).chain(notes).chain(blockers) {
        masker.sentence(sentence);
    }
    masker.has_masked
}

fn spans_of(prompt: &Prompt) -> impl Iterator<Item = Span> {
    prompt.pieces().iter().filter_map(Piece::span)
}

/// Knows the credentials of the files that an answer was made from, and of no others.
struct Masker {
    sources: FxHashMap<FileId, Arc<Document>>,
    known: Known,
    has_masked: bool,
}

impl Masker {
    fn new(workspace: &Workspace, spans: impl IntoIterator<Item = Span>) -> Masker {
        let mut sources = FxHashMap::default();
        for span in spans {
            sources.entry(span.file).or_insert_with(|| workspace.document(span.file));
        }
        let known = Known::of(sources.values().flat_map(|document| certain(document)));
        Masker { sources, known, has_masked: false }
    }

    /// `name` is that of the setting or variable whose value the prompt is, if it is one.
    fn prompt(&mut self, name: &str, prompt: &mut Prompt) {
        let text = prompt.text();
        let mut hidden = self.credentials_in(&text);
        if !prompt.has_markers() && names::holds_credential(super::last_step(name), text.trim()) {
            hidden.push(0..text.len());
        }
        let mut ranges = Vec::new();
        for piece in prompt.pieces() {
            let start = ranges.last().map_or(0, |last: &Range<usize>| last.end);
            ranges.push(start..start + piece.text().len());
            // A variable's value has lost its key here, but not in its file.
            if piece.span().is_some_and(|span| self.is_credential(span)) {
                hidden.push(start..start + piece.text().trim_end().len());
            }
        }
        if hidden.is_empty() {
            return;
        }
        let masked = blot(&text, &scan::merged(hidden));
        let mut replacements = Vec::new();
        for (piece, range) in prompt.pieces().iter().zip(ranges) {
            let shown = &masked[range.clone()];
            let content = match &piece.content {
                _ if shown == piece.text() => continue,
                Content::Written(text) => Content::Written(text.overwritten(shown)),
                Content::Supplied(_) => Content::Supplied(shown.into()),
                Content::Marker(_) => continue,
            };
            replacements.push((range, Prompt::of(content, piece.layer.clone())));
        }
        self.has_masked |= !replacements.is_empty();
        *prompt = prompt.splice(replacements);
    }

    /// A value as it is written at `span`, if it had to be masked.
    fn value(&mut self, name: &str, value: &str, span: Option<Span>) -> Option<String> {
        let by_name = match span {
            Some(span) if self.is_value_of_secret_key(value, span) => super::MASK.to_owned(),
            _ => mask_value(name, value),
        };
        let masked = blot(&by_name, &scan::merged(self.known.copies_in(&by_name))).into_owned();
        self.has_masked |= masked != value;
        (masked != value).then_some(masked)
    }

    fn sentence(&mut self, sentence: &mut String) {
        let written = sentence.clone();
        map_code_spans(sentence, |quoted| blot(quoted, &scan::merged(self.credentials_in(quoted))).into_owned());
        self.has_masked |= *sentence != written;
    }

    fn credentials_in(&self, text: &str) -> Vec<Range<usize>> {
        [scan::scan(text, 0).all, self.known.copies_in(text)].concat()
    }

    /// Whether all that is written at `span` is masked in its file.
    fn is_credential(&self, span: Span) -> bool {
        let document = &self.sources[&span.file];
        let is_edge = |character: char| character.is_whitespace() || QUOTES.contains(&character);
        let written = document.slice(span);
        let start = span.end() - written.trim_start_matches(is_edge).len();
        let end = span.start() + written.trim_end_matches(is_edge).len();
        start < end && of(document).overlapping(start..end).first().is_some_and(|it| it.start <= start && end <= it.end)
    }

    fn is_value_of_secret_key(&self, value: &str, span: Span) -> bool {
        let document = &self.sources[&span.file];
        let last = of(document).overlapping(span.range()).last();
        last.is_some_and(|range| document.text[range.clone()] == *value.trim())
    }
}
