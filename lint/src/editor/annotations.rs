//! What an editor draws in a file without being asked about one place.

use std::ops::Range;

use promptls_schemas::shape::Meaning;
use rustc_hash::FxHashSet;

use super::View;
use crate::document::line_around;
use crate::finding::Tag;
use crate::wording::is_invisible;
use crate::{Finding, Span, rules};

pub struct InlayHint {
    pub offset: usize,
    /// Plain text on one line.
    pub label: String,
    /// The place that it speaks of.
    pub target: Option<Span>,
}

pub struct Variable {
    pub span: Span,
    pub declares: bool,
}

impl View<'_> {
    /// What `check` finds in this file, and then the hints that depend on the context.
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = self.analysis.findings_in(self.document.id).to_vec();
        let mut hints = self.analysis.shadowed(self.workspace, self.document.id, self.context);
        // A value that never takes effect has its finding. A hint about the chosen context would hide that one's sign.
        let is_about_dead_value =
            |finding: &&Finding| finding.rule == &rules::DEAD_OVERRIDE || finding.tag == Some(Tag::Unused);
        let dead: Vec<Span> = findings.iter().filter(is_about_dead_value).map(|finding| finding.span).collect();
        // One may lie on the key and the other on its value.
        hints.retain(|hint| !overlaps_any(self.whole_lines(hint.span), &dead));
        findings.append(&mut hints);
        findings
    }

    fn whole_lines(&self, span: Span) -> Span {
        let lines = self.document.lines();
        let (first, last) = (lines.line_of(span.start()), lines.line_of(span.end()));
        self.document.span(lines.range(first).start..lines.range(last).end)
    }

    /// What beats each shadowed value, and the value of each variable.
    pub fn inlay_hints(&self, range: Range<usize>) -> Vec<InlayHint> {
        let is_visible = |offset: usize| range.start <= offset && offset <= range.end;
        let mut hints = self.winners();
        hints.retain(|hint| is_visible(hint.offset));
        for reading in self.readings() {
            for mention in reading.mentions.iter() {
                let offset = mention.extent(&self.document).end();
                let is_use = mention.meaning == Meaning::Variable && !mention.declares && !mention.is_key();
                if is_use
                    && is_visible(offset)
                    && let Some(referent) = self.referent(&reading, mention)
                    && let Some(value) = referent.value
                {
                    let label = format!("= \"{}\"", glimpse(&value));
                    hints.push(InlayHint { offset, label, target: referent.definition });
                }
            }
        }
        hints.sort_by_key(|hint| hint.offset);
        hints.dedup_by(|later, first| later.offset == first.offset && later.label == first.label);
        hints
    }

    /// At the end of each shadowed value's line, what takes its place.
    fn winners(&self) -> Vec<InlayHint> {
        let unsilenced = self.analysis.shadowed(self.workspace, self.document.id, self.context);
        let mut hints = Vec::new();
        let unsilenced: FxHashSet<Span> = unsilenced.iter().map(|hint| hint.span).collect();
        for model in self.hosts().map(|host| self.analysis.model(host)) {
            for value in model.shadowed_values(self.workspace, &self.document, self.context) {
                if let Some((winner, words)) = value.winner
                    && unsilenced.contains(&value.hint.span)
                {
                    let offset = line_around(&self.document.text, value.hint.span.start()).end;
                    hints.push(InlayHint { offset, label: words.replace('`', ""), target: Some(winner) });
                }
            }
        }
        hints
    }

    /// In order and apart.
    pub fn variables(&self) -> Vec<Variable> {
        let mut found = Vec::new();
        for reading in self.readings() {
            for mention in reading.mentions.iter().filter(|mention| mention.meaning == Meaning::Variable) {
                found.push(Variable { span: mention.extent(&self.document), declares: mention.declares });
            }
        }
        found.sort_by_key(|variable| variable.span);
        found.dedup_by(|later, first| later.span.start() < first.span.end());
        found
    }
}

/// `others` are in order.
fn overlaps_any(span: Span, others: &[Span]) -> bool {
    let starting_before_its_end = others.partition_point(|other| other.start() < span.end());
    others[..starting_before_its_end].last().is_some_and(|other| other.end() > span.start())
}

/// The start of a value, on one line.
fn glimpse(value: &str) -> String {
    const LONGEST: usize = 32;
    let mut characters = value.trim().chars().map(|character| if is_invisible(character) { ' ' } else { character });
    let shown: String = characters.by_ref().take(LONGEST).collect();
    match characters.next() {
        Some(_) => shown + "…",
        None => shown,
    }
}
