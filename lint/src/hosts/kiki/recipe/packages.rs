//! Loads each package of a home once, with its ancestors.

use std::path::Path;
use std::sync::Arc;

use promptls_schemas::kiki::RECIPE;
use promptls_schemas::kiki::recipe::{CHAIN_LENGTH, REVISION};
use rustc_hash::FxHashMap;

use super::{Package, Unresolved, WhyUnresolved, reader, store};
use crate::hosts::kiki::form::paths::is_url;
use crate::hosts::kiki::lookup::Lookup;
use crate::syntax::{self, Table, Text};
use crate::workspace::Place;
use crate::{Document, FileId, paths};

pub struct Packages<'a> {
    pub(super) lookup: Lookup<'a>,
    /// By manifest. `None` while a package is being loaded.
    known: FxHashMap<FileId, Option<Arc<Package>>>,
    /// How many packages are being loaded, each as the parent of the last.
    depth: usize,
}

impl<'a> Packages<'a> {
    pub fn new(lookup: Lookup<'a>) -> Packages<'a> {
        Packages { lookup, known: FxHashMap::default(), depth: 0 }
    }

    /// Those that are loaded so far.
    pub fn loaded(&self) -> impl Iterator<Item = &Package> {
        self.known.values().filter_map(|package| package.as_deref())
    }

    /// All that were loaded, by manifest.
    pub fn finish(self) -> FxHashMap<FileId, Arc<Package>> {
        self.known.into_iter().filter_map(|(manifest, package)| Some((manifest, package?))).collect()
    }

    /// The package of a manifest. `None` if it is its own ancestor.
    pub fn of_manifest(&mut self, manifest: &Place) -> Option<Arc<Package>> {
        let document = self.lookup.workspace.read(manifest);
        if let Some(known) = self.known.get(&document.id) {
            return known.clone();
        }
        self.known.insert(document.id, None);
        self.depth += 1;
        let package = Arc::new(self.load(&document));
        self.depth -= 1;
        Some(self.remember(package))
    }

    pub(super) fn remember(&mut self, package: Arc<Package>) -> Arc<Package> {
        self.known.insert(package.file, Some(package.clone()));
        package
    }

    fn load(&mut self, manifest: &Document) -> Package {
        let table = syntax::parse(manifest, RECIPE.syntax).table();
        let (mut declaration, own_files) = reader::read(manifest, self.lookup);
        let parent = table.table("extends").and_then(|extends| self.parent(manifest, extends));
        let mut chain = vec![manifest.id];
        match &parent {
            Some(Ok(parent)) => {
                declaration = parent.declaration.merged(declaration);
                chain.extend(&parent.chain);
            }
            _ => declaration.is_complete &= table.entry("extends").is_none(),
        }
        Package {
            file: manifest.id,
            is_installed: false,
            layer: declaration.layer(),
            declaration,
            chain,
            parent,
            own_files,
        }
    }

    /// `None` if `extends` has a fault of shape.
    fn parent(&mut self, child: &Document, extends: &Table) -> Option<Result<Arc<Package>, Unresolved>> {
        let source = extends.text("source").filter(|source| !source.is_empty())?;
        let unresolved = |why| Err(Unresolved { written: source.clone(), why });
        if let Some(revision) = extends.text("revision") {
            if !(REVISION.test)(revision) {
                return None;
            }
            return Some(store::pinned(self.lookup, source, revision).map(|package| self.remember(package)));
        }
        if let Some(id) = source.strip_prefix("installation:") {
            return Some(store::installed(self.lookup, source, id).map(|installed| self.remember(installed.package)));
        }
        if is_url(source) {
            return Some(unresolved(WhyUnresolved::Remote));
        }
        // The chain is far too long by then, and the stack must not grow with it.
        if self.depth > 4 * CHAIN_LENGTH {
            return Some(unresolved(WhyUnresolved::ChainTooLong));
        }
        Some(self.at_path(source, child.path.parent()?))
    }

    /// The package at `written`, which names its folder or its manifest.
    pub(super) fn at_path(&mut self, written: &Text, start: &Path) -> Result<Arc<Package>, Unresolved> {
        let unresolved = |why| Unresolved { written: written.clone(), why };
        let manifest = self.manifest_at(written, start).map_err(unresolved)?;
        self.of_manifest(&manifest).ok_or_else(|| unresolved(WhyUnresolved::Cycle))
    }

    fn manifest_at(&self, written: &str, start: &Path) -> Result<Place, WhyUnresolved> {
        let workspace = self.lookup.workspace;
        let path = workspace.settings.expand(start, written).ok_or(WhyUnresolved::Elsewhere)?;
        let mut found = workspace.find(&path);
        // On Windows a backslash separates, and the file may have been written there.
        if found.is_none() && !self.lookup.folders.has_user_home {
            found = workspace.find(&paths::join(Path::new(""), path.to_string_lossy().replace('\\', "/")));
        }
        let found = match found {
            Some(found) => found,
            None if self.lookup.may_be_elsewhere(written, &path) => return Err(WhyUnresolved::Elsewhere),
            None => return Err(WhyUnresolved::Missing { start: start.to_owned(), path }),
        };
        if !found.is_folder() {
            return Ok(found);
        }
        let path = found.path.join("recipe.toml");
        let manifest = workspace.find(&path).ok_or(WhyUnresolved::NoManifest { path })?;
        if manifest.real.starts_with(&found.real) { Ok(manifest) } else { Err(WhyUnresolved::ManifestIsLinkedOut) }
    }
}
