//! Recipes: loading a package with its ancestors, and checking what only the whole of it shows.

mod declaration;
mod evaluate;
mod files;
mod manifest;
mod reference;
pub mod sections;
mod store;

use std::sync::Arc;

pub use declaration::Declaration;
pub use evaluate::{Choices, Failure};
use promptls_schemas::kiki::RECIPE;
use promptls_schemas::kiki::recipe::{CHAIN_LENGTH, FILE_BYTES, MOST_HOOKS};
pub use reference::Bound;
use rustc_hash::FxHashMap;

use super::loader::Loader;
use super::overrides::Layer;
use crate::hosts::kiki::registry::Registry;
use crate::syntax::{self, Text};
use crate::wording::code;
use crate::workspace::Place;
use crate::{Document, FileId, Finding, Severity, Span, rules};

pub struct Package {
    /// The manifest, or an installed package's revision file.
    pub file: FileId,
    pub is_installed: bool,
    /// Merged with its ancestors.
    pub declaration: Declaration,
    pub layer: Layer,
    /// Its own file, then those of its ancestors.
    pub chain: Vec<FileId>,
    /// The places that it or an ancestor already has a finding about.
    faulted: FxHashMap<Span, Severity>,
}

impl Package {
    fn new(file: FileId, is_installed: bool, declaration: Declaration, ancestors: &[FileId]) -> Package {
        let chain = [&[file], ancestors].concat();
        Package { file, is_installed, layer: declaration.layer(), declaration, chain, faulted: FxHashMap::default() }
    }
}

impl Loader<'_> {
    /// The package of a manifest, reported on once. `None` if it is its own ancestor.
    pub fn package(&mut self, manifest: &Place) -> Option<Arc<Package>> {
        self.package_at_depth(manifest, 0)
    }

    fn package_at_depth(&mut self, manifest: &Place, depth: usize) -> Option<Arc<Package>> {
        let document = self.workspace.read(manifest);
        if let Some(known) = self.packages.get(&document.id) {
            return known.clone();
        }
        self.packages.insert(document.id, None);
        let package = Arc::new(self.load(&document, depth));
        self.packages.insert(document.id, Some(package.clone()));
        Some(package)
    }

    fn load(&mut self, document: &Document, depth: usize) -> Package {
        let checked = manifest::check(document, &self.workspace.settings);
        self.report.claim(document.id, &RECIPE, &checked.findings);
        if document.text.len() > FILE_BYTES {
            let message = format!(
                "This manifest has more than {FILE_BYTES} bytes, so {}. Move long text to `.md` files.",
                RECIPE.refusal
            );
            self.report.push(Finding::new(&rules::INVALID_VALUE, document.first_line(), message));
        }
        let table = syntax::parse(document, RECIPE.syntax).table();
        let own = files::read_declaration(self, document, &table);
        let source =
            table.table("extends").and_then(|extends| extends.text("source")).filter(|source| !source.is_empty());
        let parent = source
            .zip(table.table("extends"))
            .and_then(|(source, extends)| self.parent(document, source, extends.text("revision"), depth));
        let own = Declaration {
            is_complete: checked.is_whole && (parent.is_some() || table.entry("extends").is_none()),
            ..own
        };
        let inherited = parent.as_ref().map(|parent| &parent.declaration);
        self.report.findings.extend(own.idle_removals(inherited, Registry::of(&self.workspace.settings)));
        let declaration = match inherited {
            Some(inherited) => inherited.merged(own),
            None => own,
        };
        let mut package =
            Package::new(document.id, false, declaration, parent.as_ref().map_or(&[], |parent| &parent.chain));
        package.faulted = parent.map(|parent| parent.faulted.clone()).unwrap_or_default();
        if let Some(source) = source {
            self.check_inherited(&package, source, table.items("hooks").len());
        }
        for fault in evaluate::check(&package.declaration) {
            let known = package.faulted.entry(fault.span).or_insert(Severity::Hint);
            if std::mem::replace(known, fault.severity.max(*known)) < fault.severity {
                let extends = source.filter(|_| fault.span.file != document.id).map(|source| source.span);
                self.report.push(relocate(fault, extends, "An inherited option fails here"));
            }
        }
        package
    }

    fn check_inherited(&mut self, package: &Package, source: &Text, own_hooks: usize) {
        if package.chain.len() == CHAIN_LENGTH + 1 {
            let message = format!(
                "{} makes a chain of more than {CHAIN_LENGTH} manifests, so {}. Merge some of them.",
                code(source),
                RECIPE.refusal
            );
            self.report.push(Finding::new(&rules::INHERITANCE_CYCLE, source.span, message));
        }
        if package.declaration.hooks > MOST_HOOKS && (1..=MOST_HOOKS).contains(&own_hooks) {
            let message = format!(
                "With its parent's, this Recipe has more than {MOST_HOOKS} hooks, so {}. Remove some.",
                RECIPE.refusal
            );
            self.report.push(Finding::new(&rules::INVALID_VALUE, source.span, message));
        }
    }
}

/// Moves a fault to the place that set it off, keeping its own place as a label.
fn relocate(fault: Finding, place: Option<Span>, lead: &str) -> Finding {
    let Some(span) = place else { return fault };
    Finding { span, message: format!("{lead}. {}", fault.message), fix: None, ..fault.clone() }
        .label(fault.span, "the edit that fails")
}
