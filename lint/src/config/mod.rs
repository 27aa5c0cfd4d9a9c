//! `promptls.toml`: a project's own settings.
//!
//! What decides how files are read (homes, hosts, a registry) goes into [`Settings`], once. What decides which
//! findings are reported is read from the workspace on each run, from the nearest such file above each finding.

mod check;
mod policy;
mod shape;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
pub(crate) use policy::{Budget, Policy};
use promptls_schemas::FileKind;
pub use shape::KIND;

use crate::files::{Disk, Files};
use crate::syntax::{self, Node, Table, Text};
use crate::{Document, Host, Settings, Severity, Workspace, rules};

pub const FILE_NAME: &str = "promptls.toml";

/// Completes `settings` from the nearest `promptls.toml` at or above `start`. What
/// `settings` holds already wins. Mistakes in the file are passed over here; the analysis reports them.
pub fn apply(settings: &mut Settings, start: &Path) {
    apply_over(Arc::new(Disk), settings, start);
}

/// As [`apply`], with the files of a revision or the like.
pub fn apply_over(files: Arc<dyn Files>, settings: &mut Settings, start: &Path) {
    let workspace = Workspace::over(files, Arc::new(settings.clone()));
    if let Some(document) = nearest(&workspace, start) {
        Config::of(&document).apply(settings);
        settings.promptls_toml = Some(document.path.to_path_buf());
    }
}

/// The `promptls.toml` in `start`, or in the nearest folder above it.
pub fn nearest(workspace: &Workspace, start: &Path) -> Option<Arc<Document>> {
    start.ancestors().find_map(|folder| workspace.read_path(&folder.join(FILE_NAME)))
}

/// Whether a file of this kind is promptls's own, not a host's.
pub fn is_own(kind: &FileKind) -> bool {
    kind.id == shape::ID
}

/// One `promptls.toml`.
pub(crate) struct Config {
    /// Where its paths and patterns start.
    folder: PathBuf,
    root: Table,
    include: Option<Patterns>,
    exclude: Patterns,
    files: Vec<(Host, Patterns)>,
    levels: Levels,
    overrides: Vec<(Patterns, Levels)>,
    /// What stands where a pattern should and is none.
    bad_patterns: Vec<Text>,
}

/// Rules by name, each with its severity, or none if it is off.
type Levels = Vec<(&'static str, Option<Severity>)>;

struct Patterns(Gitignore);

impl Config {
    pub fn of(document: &Document) -> &Config {
        document.cached(Config::read)
    }

    fn read(document: &Document) -> Config {
        let folder = document.path.parent().unwrap_or(&document.path).to_owned();
        let root = syntax::parse(document, KIND.syntax).table();
        let mut bad_patterns = Vec::new();
        let mut patterns = |table: &Table, key: &str| Patterns::new(&folder, table.items(key), &mut bad_patterns);
        let include = (!root.items("include").is_empty()).then(|| patterns(&root, "include"));
        let exclude = patterns(&root, "exclude");
        let files = root.table("files").map(|files| Host::ALL.map(|host| (host, patterns(files, host.id()))));
        let overrides = root.items("overrides").iter().filter_map(Node::as_table);
        let overrides = overrides.map(|entry| (patterns(entry, "paths"), levels(entry))).collect();
        let files = files.into_iter().flatten().collect();
        Config { include, exclude, files, levels: levels(&root), overrides, bad_patterns, folder, root }
    }

    fn apply(&self, settings: &mut Settings) {
        if settings.hosts.is_empty() {
            settings.hosts = texts(self.root.items("hosts")).filter_map(|id| Host::from_id(id)).collect();
        }
        let homes = self.homes().filter_map(|(host, written)| Some((host, settings.expand(&self.folder, written)?)));
        let homes: Vec<_> = homes.collect();
        settings.configured_homes.extend(homes.iter().map(|(_, home)| home.clone()));
        settings.homes.extend(homes);
        if let Some(written) = self.root.text("registry") {
            settings.named_registry = settings.expand(&self.folder, written);
        }
        settings.extra_fields.extend(self.extra("fields"));
        settings.extra_tools.extend(self.extra("tools"));
        settings.extra_variables.extend(self.extra("variables"));
    }

    /// The hosts whose `[files]` name `path`.
    pub fn requests<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = Host> {
        self.files.iter().filter(move |(_, patterns)| patterns.matches(path)).map(|(host, _)| *host)
    }

    pub fn has_requests(&self) -> bool {
        !self.files.is_empty()
    }

    fn homes(&self) -> impl Iterator<Item = (Host, &Text)> {
        Host::ALL.into_iter().flat_map(|host| {
            let written = self.root.table("homes").and_then(|homes| homes.get(host.id()));
            texts(written.map(Node::one_or_many).unwrap_or_default()).map(move |path| (host, path))
        })
    }

    fn extra(&self, key: &str) -> Vec<String> {
        let names = self.root.table("extra").map(|extra| extra.items(key)).unwrap_or_default();
        texts(names).map(|name| name.to_string()).collect()
    }
}

impl Patterns {
    fn new(folder: &Path, written: &[Node], bad_patterns: &mut Vec<Text>) -> Patterns {
        let mut builder = GitignoreBuilder::new(folder);
        for pattern in texts(written) {
            let anchored = pattern.strip_prefix("./").map(|rest| format!("/{rest}"));
            let is_windows_path = pattern.value.split('\\').skip(1).any(|rest| rest.starts_with(char::is_alphanumeric));
            if is_windows_path || builder.add_line(None, anchored.as_deref().unwrap_or(pattern)).is_err() {
                bad_patterns.push(pattern.clone());
            }
        }
        Patterns(builder.build().unwrap_or_else(|_| Gitignore::empty()))
    }

    fn matches(&self, path: &Path) -> bool {
        !self.0.is_empty()
            && path
                .strip_prefix(self.0.path())
                .is_ok_and(|path| self.0.matched_path_or_any_parents(path, false).is_ignore())
    }
}

fn levels(owner: &Table) -> Levels {
    let entries = owner.table("rules").into_iter().flat_map(|rules| rules.entries.iter());
    let severities = [Severity::Hint, Severity::Warning, Severity::Error];
    entries
        .filter_map(|entry| {
            let severity = severities.into_iter().find(|severity| entry.value.is_word(severity.id()));
            (severity.is_some() || entry.value.is_word("off")).then_some((rules::find(&entry.key)?.name, severity))
        })
        .collect()
}

fn texts(nodes: &[Node]) -> impl Iterator<Item = &Text> {
    nodes.iter().filter_map(Node::as_text)
}
