//! `promptls.toml`: a project's own settings.
//!
//! What decides how files are read (homes, hosts, the registry) goes into [`Settings`], once. What decides which
//! findings are reported is read from the workspace on each run, from the nearest such file above each finding.

mod policy;
mod shape;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
pub(crate) use policy::Policy;
use promptls_schemas::FileKind;
pub use shape::KIND;

use crate::syntax::{self, Node, Table, Text};
use crate::wording::code;
use crate::{Document, Finding, Host, Settings, Severity, Workspace, paths, rules};

pub const FILE_NAME: &str = "promptls.toml";

/// Completes `settings` from the nearest `promptls.toml` at or above `start`, and from a synced registry. What
/// `settings` holds already wins. Mistakes in the file are passed over here; the analysis reports them.
pub fn apply(settings: &mut Settings, start: &Path) {
    let disk = Workspace::new(settings.clone());
    if let Some(document) = nearest(&disk, start) {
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
    kind.id == "promptls"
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
    /// The mistakes that its text alone shows.
    findings: Vec<Finding>,
}

/// Rules by name, each with its severity, or none if it is off.
type Levels = Vec<(&'static str, Option<Severity>)>;

struct Patterns(Gitignore);

impl Config {
    pub fn of(document: &Document) -> &Config {
        document.memo(|| Config::read(document))
    }

    fn read(document: &Document) -> Config {
        let folder = document.path.parent().unwrap_or(&document.path).to_owned();
        let root = syntax::parse(document, KIND.syntax).table();
        let mut findings = crate::shape::check_file(document, &KIND);
        let mut patterns = |table: &Table, key: &str| Patterns::new(&folder, table.items(key), &mut findings);
        let include = (!root.items("include").is_empty()).then(|| patterns(&root, "include"));
        let exclude = patterns(&root, "exclude");
        let files = root.table("files").map(|files| Host::ALL.map(|host| (host, patterns(files, host.id()))));
        let overrides = root.items("overrides").iter().filter_map(Node::as_table);
        let overrides = overrides.map(|entry| (patterns(entry, "paths"), levels(entry))).collect();
        let files = files.into_iter().flatten().collect();
        Config { include, exclude, files, levels: levels(&root), overrides, findings, folder, root }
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

    /// Its mistakes, with those that depend on other files.
    fn check(&self, workspace: &Workspace) -> Vec<Finding> {
        let settings = &workspace.settings;
        let find = |written: &Text| workspace.find(&settings.expand(&self.folder, written)?);
        // A home outside the project is on a developer's machine, and may be absent in CI.
        let is_inside = |written: &Text| !written.starts_with(['~', '/']) && !written.starts_with("..");
        let lost_homes = self.homes().filter(|(_, written)| is_inside(written) && find(written).is_none());
        let lost_homes = lost_homes.filter(|(_, written)| !paths::is_absolute_anywhere(written)).map(|(_, written)| {
            let message =
                format!("{} does not exist, so promptls cannot check this home. Correct the path.", code(written));
            Finding::new(&rules::MISSING_FILE, written.span, message)
        });
        let bad_registry = self.root.text("registry").and_then(|written| {
            let Some(place) = find(written) else {
                let outcome = "so promptls uses its bundled registry. Write it with `promptls registry sync`";
                let message = format!("{} does not exist, {outcome}.", code(written));
                return Some(Finding::new(&rules::MISSING_FILE, written.span, message));
            };
            let why = crate::hosts::registry_fault(&workspace.read(&place), settings)?;
            Some(Finding::new(&rules::INVALID_VALUE, written.span, why))
        });
        self.findings.iter().cloned().chain(lost_homes).chain(bad_registry).collect()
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
    fn new(folder: &Path, written: &[Node], findings: &mut Vec<Finding>) -> Patterns {
        let mut builder = GitignoreBuilder::new(folder);
        for pattern in texts(written) {
            let anchored = pattern.strip_prefix("./").map(|rest| format!("/{rest}"));
            let is_windows_path = pattern.value.split('\\').skip(1).any(|rest| rest.starts_with(char::is_alphanumeric));
            if is_windows_path || builder.add_line(None, anchored.as_deref().unwrap_or(pattern)).is_err() {
                let advice = "Write it as in `.gitignore`, with `/` between folders";
                let message = format!("{} is not a pattern, so {}. {advice}.", code(pattern), KIND.refusal);
                findings.push(Finding::new(&rules::INVALID_VALUE, pattern.span, message));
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
