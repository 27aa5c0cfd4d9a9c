//! What an editor draws or lists without being asked about one place.

use std::ops::Range;

use promptls_schemas::shape::Meaning;

use super::{Reading, View};
use crate::document::line_around;
use crate::mention::Mention;
use crate::syntax::Text;
use crate::wording::is_invisible;
use crate::workspace::parallel_map;
use crate::{Analysis, Finding, Span, Workspace};

pub struct InlayHint {
    pub offset: usize,
    /// Plain text on one line.
    pub label: String,
    /// The place that it speaks of.
    pub target: Option<Span>,
}

pub struct Symbol {
    pub name: Text,
    pub meaning: Meaning,
    /// The keys above it, dotted.
    pub container: String,
}

impl View<'_> {
    /// What `check` finds in this file, and then the hints that depend on the context.
    pub fn findings(&self) -> Vec<Finding> {
        let own = self.analysis.findings.iter().filter(|finding| finding.span.file == self.document.id);
        let mut hints = self.shadowed();
        // An editor shows a label beside its file's name, which the label would only repeat.
        let winners =
            hints.iter_mut().flat_map(|hint| &mut hint.labels).filter(|label| label.message.starts_with("shadowed by"));
        winners.for_each(|winner| winner.message = "this value wins".to_owned());
        own.cloned().chain(hints).collect()
    }

    fn shadowed(&self) -> Vec<Finding> {
        self.analysis.shadowed(self.workspace, self.document.id, self.context)
    }

    /// What beats each shadowed value, and the value of each variable.
    pub fn inlay_hints(&self, range: Range<usize>) -> Vec<InlayHint> {
        let is_visible = |offset: usize| range.start <= offset && offset <= range.end;
        let beaten = |hint: Finding| {
            let offset = line_around(&self.document.text, hint.span.start()).end;
            let winner = hint.labels.into_iter().next()?;
            is_visible(offset).then(|| InlayHint {
                offset,
                label: winner.message.replace('`', ""),
                target: Some(winner.span),
            })
        };
        let mut hints: Vec<_> = self.shadowed().into_iter().filter_map(beaten).collect();
        for reading in self.readings() {
            let uses =
                reading.mentions.iter().filter(|mention| mention.meaning == Meaning::Variable && !mention.declares);
            hints.extend(uses.filter(|mention| !mention.is_key()).filter_map(|mention| {
                let offset = Some(mention.extent(&self.document).end()).filter(|&offset| is_visible(offset))?;
                let referent = self.referent(&reading, mention)?;
                let label = format!("= \"{}\"", glimpse(&referent.value?));
                Some(InlayHint { offset, label, target: referent.definition })
            }));
        }
        hints.sort_by_key(|hint| hint.offset);
        hints.dedup_by(|later, first| (later.offset, &later.label) == (first.offset, &first.label));
        hints
    }

    /// The variables in order, each with whether it is being declared.
    pub fn variables(&self) -> Vec<(Span, bool)> {
        let mut found = Vec::new();
        for Reading { mentions, .. } in self.readings() {
            let variables = mentions.iter().filter(|mention| mention.meaning == Meaning::Variable);
            found.extend(variables.map(|mention| (mention.extent(&self.document), mention.declares)));
        }
        found.sort();
        found.dedup_by(|(later, _), (first, _)| later.start() < first.end());
        found
    }

    pub fn symbols(&self) -> Vec<Symbol> {
        let mut symbols = Vec::new();
        for reading in self.readings() {
            symbols.extend(reading.mentions.iter().filter(is_symbol).map(Symbol::of));
        }
        symbols.sort_by_key(|symbol| symbol.name.span);
        symbols.dedup_by_key(|symbol| symbol.name.span);
        symbols
    }
}

/// The `most` shortest symbols, in every file that a host read, whose names hold the characters of `query` in order.
pub fn search_symbols(workspace: &Workspace, analysis: &Analysis, query: &str, most: usize) -> Vec<Symbol> {
    let matches = |mention: &&Mention| {
        let mut letters = mention.name.chars();
        query.chars().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
    };
    let by_file = parallel_map(&analysis.claims, |&(file, kind)| {
        let mentions = Reading::of(analysis, &workspace.document(file), kind).mentions;
        mentions.iter().filter(is_symbol).filter(matches).map(Symbol::of).collect::<Vec<_>>()
    });
    let mut found: Vec<Symbol> = by_file.into_iter().flatten().collect();
    found.sort_by_key(|symbol| (symbol.name.len(), symbol.name.span));
    found.dedup_by_key(|symbol| symbol.name.span);
    found.truncate(most);
    found
}

/// Declarations and overridden fields are symbols. Other servers list the plain keys and headings.
fn is_symbol(mention: &&Mention) -> bool {
    let is_override = mention.meaning == Meaning::FieldId && mention.value.is_some();
    (mention.declares || is_override) && !mention.name.trim().is_empty()
}

impl Symbol {
    fn of(mention: &Mention) -> Symbol {
        let mut keys: Vec<&str> = mention.keys().collect();
        keys.pop();
        Symbol { name: mention.name.clone(), meaning: mention.meaning, container: keys.join(".") }
    }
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
