//! One run over the given paths: every host loads and checks its files, and what concerns the paths is reported.

mod answers;
mod boundary;
mod budget;
mod budget_names;
mod changes;
mod conceal;
mod passed_by;
mod publish;
mod scope;
mod verdicts;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use promptls_schemas::FileKind;
use rustc_hash::FxHashMap;

pub use self::answers::Rendered;
pub use self::boundary::Boundary;
pub use self::changes::Update;
use self::scope::{References, Scope};
use self::verdicts::{FileVerdicts, HostFault};
use crate::config::Policy;
use crate::explain::Context;
use crate::hosts::{self, Focus, HostModel, Inventory};
use crate::targets::Targets;
use crate::workspace::parallel_map;
use crate::{Document, FileId, Finding, Host, Severity, Workspace, config};

/// Valid until the workspace changes, unless [`Analysis::update`] takes the change in.
pub struct Analysis {
    /// In the given paths and the files that those refer to, ordered by path and place.
    pub findings: Vec<Finding>,
    /// The files that were checked, once for each way in which a host reads them.
    pub checked: Vec<(FileId, &'static FileKind)>,
    /// What was skipped and why, a sentence each.
    pub skipped: BTreeSet<String>,
    /// Every file that a host read, asked about or not.
    pub claims: Vec<(FileId, &'static FileKind)>,
    /// What may be quoted and what may be changed.
    pub boundary: Boundary,
    models: Vec<(Host, Box<dyn HostModel>)>,
    targets: Targets,
    policy: Policy,
    references: References,
    /// The files that `verdicts` is right about. They include those that are reported on.
    focus: Focus,
    /// Apart from those on prose.
    verdicts: FileVerdicts,
    /// The files that are reported on, each in the version that was judged.
    reported: FxHashMap<FileId, Arc<Document>>,
}

impl Analysis {
    /// `paths` are absolute. With none, this covers the user's homes and the working directory's project.
    pub fn run(workspace: &Workspace, paths: &[PathBuf]) -> Analysis {
        let mut analysis = Analysis::load(workspace, paths);
        let scope = |analysis: &Analysis| {
            Scope::of(workspace, &analysis.targets, &analysis.policy, &analysis.references, paths.is_empty())
        };
        // A budget reads whole prompts, and ties the files that fill one to its agent.
        let is_narrow = analysis.targets.are_only_files() && analysis.policy.budgets().next().is_none();
        let focus = if is_narrow { Focus::Files(scope(&analysis).into_files()) } else { Focus::Everything };
        analysis.check(workspace, focus);
        let excluded = analysis.choose_files(workspace, &scope(&analysis));
        analysis.skipped.extend(passed_by::sentences(workspace, &analysis.targets, &analysis.claims, excluded));
        analysis.publish_all(workspace);
        analysis
    }

    /// Only loads, for a command that asks questions and reports no findings.
    pub fn load(workspace: &Workspace, paths: &[PathBuf]) -> Analysis {
        let targets = Targets::collect(workspace, paths);
        let policy = Policy::new(workspace, &targets.configs);
        let mut inventory = Inventory::default();
        let mut models = Vec::new();
        for &(host, load) in hosts::LOADERS {
            models.push((host, load(workspace, &targets, &mut inventory)));
        }
        let Inventory { mut claims, references, notes } = inventory;
        claims.extend(policy.documents().iter().map(|document| (document.id, &*config::KIND)));
        claims.sort_by_key(|(file, kind)| (*file, kind.host));
        claims.dedup_by_key(|(file, kind)| (*file, kind.id));
        Analysis {
            findings: Vec::new(),
            checked: Vec::new(),
            skipped: notes.into_iter().collect(),
            boundary: Boundary::of(workspace, &targets, &claims, &references),
            claims,
            models,
            targets,
            policy,
            focus: Focus::on([]),
            references: references.into_iter().collect(),
            verdicts: FileVerdicts::default(),
            reported: FxHashMap::default(),
        }
    }

    fn check(&mut self, workspace: &Workspace, focus: Focus) {
        let targets = &self.targets;
        self.verdicts = FileVerdicts::default();
        self.verdicts.add(None, self.policy.check(workspace, hosts::registry_fault));
        for (host, model) in &self.models {
            self.verdicts.add(Some(*host), model.check(workspace, targets, &focus));
            let over_budget = budget::check(workspace, &self.policy, &**model, &mut self.references);
            self.verdicts.add(Some(*host), over_budget.into());
        }
        let models: Vec<&dyn HostModel> = self.models.iter().map(|(_, model)| &**model).collect();
        self.verdicts.add(None, budget_names::check(workspace, targets, &self.policy, &models));
        for (host, fault) in passed_by::faults(workspace, targets, &self.claims) {
            self.verdicts.add(Some(host), vec![fault].into());
        }
        self.focus = focus;
    }

    /// The values in a checked file that do not take effect in `context`, as hints that the user has not silenced.
    pub fn shadowed(&self, workspace: &Workspace, file: FileId, context: &Context) -> Vec<Finding> {
        let document = workspace.document(file);
        if self.policy.excludes(&document.path) {
            return Vec::new();
        }
        let mut hints = Vec::new();
        for kind in self.host_kinds(file) {
            let found = self.model(kind.host).shadowed_values(workspace, &document, context);
            hints.extend(found.into_iter().map(|value| HostFault { host: Some(kind.host), fault: value.hint }));
        }
        let mut findings = self.findings_of(workspace, &document, hints, false);
        findings.retain(|finding| finding.rule.severity == Severity::Hint);
        findings
    }

    /// Adds the hints of [`Analysis::shadowed`] for every checked file.
    pub fn add_shadowed(&mut self, workspace: &Workspace, context: &Context) {
        let files = self.checked.chunk_by(|left, right| left.0 == right.0).map(|claims| claims[0].0);
        let hints: Vec<_> = files.flat_map(|file| self.shadowed(workspace, file, context)).collect();
        self.findings.extend(hints);
        self.findings.sort_by_cached_key(|finding| (workspace.document(finding.span.file).path.clone(), finding.span));
    }

    /// The ways in which a file is read. None means that it is not ours.
    pub fn kinds(&self, file: FileId) -> impl Iterator<Item = &'static FileKind> {
        let first = self.claims.partition_point(|(claimed, _)| *claimed < file);
        self.claims[first..].iter().take_while(move |(claimed, _)| *claimed == file).map(|(_, kind)| *kind)
    }

    /// The ways in which hosts read a file. `promptls.toml` has none.
    pub fn host_kinds(&self, file: FileId) -> impl Iterator<Item = &'static FileKind> {
        self.kinds(file).filter(|kind| !config::is_own(kind))
    }

    pub fn model(&self, host: Host) -> &dyn HostModel {
        &*self.models.iter().find(|(owner, _)| *owner == host).expect("every host has a loader").1
    }

    /// Fills in the files to report on. Returns how many more are in scope, but excluded.
    fn choose_files(&mut self, workspace: &Workspace, scope: &Scope) -> usize {
        let mut excluded = BTreeSet::new();
        for file in self.claims.iter().map(|(file, _)| *file).chain(self.verdicts.files()) {
            let document = workspace.document(file);
            if !scope.holds(&document) {
                continue;
            }
            if scope.is_excluded(&self.policy, &document) {
                excluded.insert(file);
            } else {
                self.reported.insert(file, document);
            }
        }
        self.checked = self.claims.iter().copied().filter(|(file, _)| self.reported.contains_key(file)).collect();
        excluded.len()
    }

    fn publish_all(&mut self, workspace: &Workspace) {
        let documents: Vec<&Arc<Document>> = self.reported.values().collect();
        let published = parallel_map(&documents, |document| self.publish(workspace, document));
        let mut faulty = Vec::new();
        for (document, published) in documents.iter().zip(published) {
            self.skipped.extend(published.skipped);
            if !published.findings.is_empty() {
                faulty.push((&document.path, published.findings));
            }
        }
        faulty.sort_by_key(|(path, _)| *path);
        self.findings = faulty.into_iter().flat_map(|(_, findings)| findings).collect();
    }
}
