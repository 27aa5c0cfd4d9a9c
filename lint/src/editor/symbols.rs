//! Declarations and overridden fields. Other servers list the plain keys and headings.

use std::collections::BTreeSet;

use promptls_schemas::shape::Meaning;

use super::{Reading, View};
use crate::mention::Mention;
use crate::syntax::Text;
use crate::workspace::parallel_map;
use crate::{Analysis, Host, Workspace, config};

pub struct Symbol {
    pub name: Text,
    pub meaning: Meaning,
    /// The keys above it, dotted.
    pub container: String,
}

impl View<'_> {
    pub fn symbols(&self) -> Vec<Symbol> {
        let mut symbols = Vec::new();
        for reading in self.readings() {
            symbols.extend(reading.mentions.iter().filter_map(Symbol::of));
        }
        symbols.sort_by_key(|symbol| symbol.name.span);
        symbols.dedup_by_key(|symbol| symbol.name.span);
        symbols
    }
}

/// The `most` shortest symbols whose names hold the characters of `query` in order. They come from every file of the
/// hosts that read a target: a home is left out where the targets have nothing to do with it.
pub fn search(workspace: &Workspace, analysis: &Analysis, query: &str, most: usize) -> Vec<Symbol> {
    let matches = |mention: &&Mention| {
        let mut letters = mention.name.chars();
        query.chars().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
    };
    let checked = analysis.checked.iter().filter(|(_, kind)| !config::is_own(kind));
    let hosts: BTreeSet<Host> = checked.map(|(_, kind)| kind.host).collect();
    let files: Vec<_> = analysis.claims.iter().filter(|(_, kind)| hosts.contains(&kind.host)).collect();
    let by_file = parallel_map(&files, |&&(file, kind)| {
        let reading = Reading::of(analysis, &workspace.document(file), kind);
        reading.mentions.iter().filter(matches).filter_map(Symbol::of).collect::<Vec<_>>()
    });
    let mut found: Vec<Symbol> = by_file.into_iter().flatten().collect();
    found.sort_by_key(|symbol| (symbol.name.len(), symbol.name.span));
    found.dedup_by_key(|symbol| symbol.name.span);
    found.truncate(most);
    found
}

impl Symbol {
    fn of(mention: &Mention) -> Option<Symbol> {
        let is_override = mention.meaning == Meaning::FieldId && mention.value.is_some();
        if !(mention.declares || is_override) || mention.name.trim().is_empty() {
            return None;
        }
        let mut keys: Vec<&str> = mention.keys().collect();
        keys.pop();
        Some(Symbol { name: mention.name.clone(), meaning: mention.meaning, container: keys.join(".") })
    }
}
