//! Which findings a run reports, and how severely.

use std::path::Path;
use std::sync::Arc;

use super::Config;
use super::check::{self, RegistryFault};
use crate::fault::Verdict;
use crate::syntax::Table;
use crate::{Document, Fault, Settings, Severity, Span, Workspace, paths};

/// The most tokens that a prompt may have, and where that is written.
#[derive(Clone, Copy)]
pub struct Budget {
    pub tokens: usize,
    pub span: Span,
}

/// The `promptls.toml` files of one run.
pub struct Policy {
    /// The deepest first.
    documents: Vec<Arc<Document>>,
    /// The one that the settings came from. Its levels also hold for the files that no other covers.
    main: Option<Arc<Document>>,
}

impl Policy {
    pub fn new(workspace: &Workspace, found: &[Arc<Document>]) -> Policy {
        let main = workspace.settings.promptls_toml.as_deref().and_then(|path| workspace.read_path(path));
        let mut documents: Vec<_> = found.iter().cloned().chain(main.clone()).collect();
        documents.sort_by_key(|document| (std::cmp::Reverse(document.path.as_os_str().len()), document.id));
        documents.dedup_by_key(|document| document.id);
        Policy { documents, main }
    }

    pub fn documents(&self) -> &[Arc<Document>] {
        &self.documents
    }

    /// The mistakes in the files.
    pub fn check(&self, workspace: &Workspace, registry_fault: RegistryFault) -> Verdict {
        let mut verdict = Verdict::default();
        for document in &self.documents {
            verdict.extend(check::file(workspace, document, registry_fault));
        }
        verdict
    }

    /// The `[budget]` tables.
    pub fn budgets(&self) -> impl Iterator<Item = &Table> {
        self.documents.iter().filter_map(|document| Config::of(document).root.table("budget"))
    }

    /// The budget of an agent, which is defined at `path` unless it is built in.
    pub fn budget_for(&self, path: Option<&Path>, agent: &str) -> Option<Budget> {
        let table = self.governing(path)?.root.table("budget")?;
        let entry = table.table("agents").and_then(|agents| agents.entry(agent)).or(table.entry("tokens"))?;
        let tokens = entry.value.as_number().filter(|tokens| *tokens >= 1.0)?;
        Some(Budget { tokens: tokens as usize, span: entry.span() })
    }

    pub fn excludes(&self, path: &Path) -> bool {
        let Some(config) = self.covering(path) else { return false };
        let is_left_out = config.include.as_ref().is_some_and(|include| !include.matches(path));
        config.exclude.matches(path) || is_left_out && !path.ends_with(super::FILE_NAME)
    }

    /// The severity that the user chose for a fault in the file at `path`. None if it is not to be reported.
    pub fn severity(&self, settings: &Settings, path: &Path, fault: &Fault) -> Option<Severity> {
        let rule = fault.rule.name;
        let is_selected = settings.selected_rules.contains(&rule);
        if settings.ignored_rules.contains(&rule) || (!is_selected && !settings.selected_rules.is_empty()) {
            return None;
        }
        let Some(config) = self.governing(Some(path)) else { return Some(fault.severity) };
        let overrides = config.overrides.iter().rev().filter(|(patterns, _)| patterns.matches(path));
        let mut levels = overrides.map(|(_, levels)| levels).chain([&config.levels]).flatten();
        match levels.find(|(name, _)| *name == rule) {
            Some((_, Some(chosen))) => Some(*chosen),
            Some((_, None)) if !is_selected => None,
            _ => Some(fault.severity),
        }
    }

    fn governing(&self, path: Option<&Path>) -> Option<&Config> {
        path.and_then(|path| self.covering(path)).or(self.main.as_deref().map(Config::of))
    }

    fn covering(&self, path: &Path) -> Option<&Config> {
        self.documents.iter().map(|document| Config::of(document)).find(|config| paths::is_within(path, &config.folder))
    }
}
