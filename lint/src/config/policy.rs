//! Which findings a run reports, and how severely.

use std::path::Path;
use std::sync::Arc;

use super::{Config, KIND};
use crate::hosts::Report;
use crate::wording::{code, listing};
use crate::{Document, Finding, Workspace};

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

    /// Claims the files, with their mistakes.
    pub fn check(&self, workspace: &Workspace, report: &mut Report) {
        for document in &self.documents {
            let config = Config::of(document);
            report.claim(document.id, &KIND, &config.check(workspace));
            let keys = ["hosts", "homes", "registry", "extra"].into_iter().filter(|key| config.root.get(key).is_some());
            let keys: Vec<_> = keys.collect();
            if !keys.is_empty() && workspace.settings.promptls_toml.as_deref() != Some(&document.path) {
                let (file, keys) = (code(workspace.settings.show(&document.path)), listing(keys, "and"));
                report.skip(document.id, format!("{file} sets {keys}, which only a check of its own folder applies."));
            }
        }
    }

    pub fn excludes_anything(&self) -> bool {
        let mut configs = self.documents.iter().map(|document| Config::of(document));
        configs.any(|config| config.include.is_some() || !config.exclude.0.is_empty())
    }

    pub fn excludes(&self, path: &Path) -> bool {
        let Some(config) = self.covering(path) else { return false };
        let is_left_out = config.include.as_ref().is_some_and(|include| !include.matches(path));
        config.exclude.matches(path) || is_left_out && !path.ends_with(super::FILE_NAME)
    }

    /// Gives `finding` the severity that the user chose. Returns whether it is to be reported at all.
    pub fn admit(&self, workspace: &Workspace, finding: &mut Finding) -> bool {
        let (settings, rule) = (&workspace.settings, finding.rule.name);
        let is_selected = settings.selected_rules.contains(&rule);
        if settings.ignored_rules.contains(&rule) || !is_selected && !settings.selected_rules.is_empty() {
            return false;
        }
        if self.documents.is_empty() {
            return true;
        }
        let path = &workspace.document(finding.span.file).path;
        let Some(config) = self.covering(path).or(self.main.as_deref().map(Config::of)) else { return true };
        let overrides = config.overrides.iter().rev().filter(|(patterns, _)| patterns.matches(path));
        let mut levels = overrides.map(|(_, levels)| levels).chain([&config.levels]).flatten();
        match levels.find(|(name, _)| *name == rule) {
            Some((_, None)) => return is_selected,
            Some((_, Some(severity))) => finding.severity = *severity,
            None => {}
        }
        true
    }

    fn covering(&self, path: &Path) -> Option<&Config> {
        self.documents.iter().map(|document| Config::of(document)).find(|config| path.starts_with(&config.folder))
    }
}
