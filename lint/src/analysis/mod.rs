//! One run over the given paths: every host reads its files, and their findings are merged.

mod scope;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use promptls_schemas::FileKind;
use rustc_hash::FxHashMap;

use crate::agent::Agent;
use crate::config::Policy;
use crate::explain::{Answer, Context, Explanation, Question, RenderOptions};
use crate::hosts::{self, HostModel, Report};
use crate::mention::Mention;
use crate::targets::Targets;
use crate::wording::{code, count};
use crate::{FileId, Finding, Host, Severity, Workspace, config, limits, rules, secrets, suppression};

/// Valid until the workspace changes.
pub struct Analysis {
    /// In the given paths and the files that those refer to, ordered by path and place.
    pub findings: Vec<Finding>,
    /// The files that were checked, once for each way in which a host reads them.
    pub checked: Vec<(FileId, &'static FileKind)>,
    /// What was skipped and why, a sentence each.
    pub skipped: BTreeSet<String>,
    /// Every file that a host read, asked about or not.
    pub claims: Vec<(FileId, &'static FileKind)>,
    models: Vec<(Host, Box<dyn HostModel>)>,
    policy: Policy,
}

impl Analysis {
    /// `paths` are absolute. With none, this covers the user's homes and the working directory's project.
    pub fn run(workspace: &Workspace, paths: &[PathBuf]) -> Analysis {
        let targets = Targets::collect(workspace, paths);
        let (mut all, mut models) = (Report::default(), Vec::new());
        for &(host, load) in hosts::LOADERS {
            let (known, claimed) = (all.findings.len(), all.claims.len());
            let model = load(workspace, &targets, &mut all);
            let mut verdict = model.check(workspace, &targets);
            let mut own: Vec<_> = all.claims[claimed..].to_vec();
            own.sort_by_key(|(file, kind)| (*file, kind.id));
            own.dedup_by_key(|(file, kind)| (*file, kind.id));
            for (file, kind) in own {
                verdict.extend(model.check_body(workspace, &workspace.document(file), kind));
            }
            all.findings.extend(verdict.faults.iter().map(|fault| fault.finding(workspace)));
            all.skipped.extend(verdict.skipped);
            models.push((host, model));
            all.findings[known..].iter_mut().for_each(|finding| finding.hosts = vec![host]);
        }
        let policy = Policy::new(workspace, &targets.configs);
        policy.check(workspace, &mut all);
        all.findings.extend(scope::unreadable_folders(workspace, &targets));
        let mut claims = std::mem::take(&mut all.claims);
        claims.sort_by_key(|(file, kind)| (*file, kind.host));
        claims.dedup_by_key(|(file, kind)| (*file, kind.id));

        let scope = (!paths.is_empty()).then(|| scope::files(workspace, &targets, &policy, &all));
        let is_asked_for = |file: FileId| scope.as_ref().is_none_or(|scope| scope.contains(&file));
        let mut checked: Vec<_> = claims.iter().copied().filter(|(file, _)| is_asked_for(*file)).collect();
        let excluded = scope::excluded(workspace, &targets, &policy, &checked);
        checked.retain(|(file, _)| !excluded.contains(file));
        let in_scope = |file: FileId| is_asked_for(file) && !excluded.contains(&file);

        all.skipped.retain(|(file, _)| in_scope(*file));
        all.findings.retain(|finding| in_scope(finding.span.file));
        let mut findings = suppress(workspace, &checked, &all.skipped, all.findings);
        findings.retain_mut(|finding| policy.admit(workspace, finding));

        let mut skipped: BTreeSet<_> = all.skipped.into_iter().map(|(_, sentence)| sentence).collect();
        skipped.extend(scope::skipped_folders(workspace, &targets).into_iter().chain(all.notes));
        if !excluded.is_empty() {
            skipped.insert(format!("`promptls.toml` excludes {}.", count(excluded.len(), "file")));
        }
        Analysis { findings: arrange(workspace, findings), checked, skipped, claims, models, policy }
    }

    /// The values in a checked file that do not take effect in `context`, as hints that the user has not silenced.
    pub fn shadowed(&self, workspace: &Workspace, file: FileId, context: &Context) -> Vec<Finding> {
        let (document, mut hints) = (workspace.document(file), Vec::new());
        let Some(first) = self.kinds(file).next().filter(|_| !self.policy.excludes(&document.path)) else {
            return hints;
        };
        for kind in self.kinds(file).filter(|kind| !config::is_own(kind)) {
            let found = self.model(kind.host).shadowed(workspace, &document, context);
            hints.extend(found.into_iter().map(|hint| Finding { hosts: vec![kind.host], ..hint }));
        }
        if suppression::is_possible(&document) {
            suppression::apply(&document, first, false, &mut hints);
        }
        hints.retain_mut(|hint| hint.severity == Severity::Hint && self.policy.admit(workspace, hint));
        arrange(workspace, hints)
    }

    /// Adds the hints of [`Analysis::shadowed`] for every checked file.
    pub fn add_shadowed(&mut self, workspace: &Workspace, context: &Context) {
        let files = self.checked.chunk_by(|left, right| left.0 == right.0).map(|claims| claims[0].0);
        let hints: Vec<_> = files.flat_map(|file| self.shadowed(workspace, file, context)).collect();
        self.findings.extend(hints);
        self.findings.sort_by_cached_key(|finding| (workspace.document(finding.span.file).path.clone(), finding.span));
    }

    /// The ways in which hosts read a file. None means that it is not ours.
    pub fn kinds(&self, file: FileId) -> impl Iterator<Item = &'static FileKind> {
        let first = self.claims.partition_point(|(claimed, _)| *claimed < file);
        self.claims[first..].iter().take_while(move |(claimed, _)| *claimed == file).map(|(_, kind)| *kind)
    }

    pub fn model(&self, host: Host) -> &dyn HostModel {
        &*self.models.iter().find(|(owner, _)| *owner == host).expect("every host has a reader").1
    }

    pub fn explain(&self, workspace: &Workspace, question: &Question) -> Answer<Vec<Explanation>> {
        let host = match &question.context.agent_file {
            Some(path) => self.host_of(workspace, path)?,
            None => workspace.settings.hosts.iter().min().copied().unwrap_or(Host::Kiki),
        };
        let mut answers = self.model(host).explain(workspace, question)?;
        answers.iter_mut().for_each(|answer| secrets::scrub_explanation(workspace, answer));
        Ok(answers)
    }

    /// [`HostModel::explain_mention`], without credentials.
    pub fn explain_mention(
        &self,
        workspace: &Workspace,
        host: Host,
        mention: &Mention,
        context: &Context,
    ) -> Option<Explanation> {
        let mut answer = self.model(host).explain_mention(workspace, mention, context)?;
        secrets::scrub_explanation(workspace, &mut answer);
        Some(answer)
    }

    /// The text that the file at `path` produces, or `None` for an absent slot.
    pub fn render(&self, workspace: &Workspace, path: &Path, options: &RenderOptions) -> Answer<Option<String>> {
        let host = self.host_of(workspace, path)?;
        let file = workspace.find(path).expect("a claimed file exists");
        let text = self.model(host).render(workspace, &file, options)?;
        Ok(text.map(|text| secrets::mask_rendered(workspace, &text, &self.claims)))
    }

    /// All that the agent gets which `options.context` selects, with credentials masked.
    pub fn agent(&self, workspace: &Workspace, options: &RenderOptions) -> Answer<Agent> {
        self.model(self.host_for(workspace, &options.context)?).resolve(workspace, options)
    }

    /// The host that answers for `context`.
    pub fn host_for(&self, workspace: &Workspace, context: &Context) -> Answer<Host> {
        match &context.agent_file {
            Some(path) => self.host_of(workspace, path),
            None => Ok(workspace.settings.hosts.iter().min().copied().unwrap_or(Host::DEFAULT)),
        }
    }

    /// The host that reads `path`; of several, one that the user named.
    fn host_of(&self, workspace: &Workspace, path: &Path) -> Answer<Host> {
        let file = workspace.find(path).and_then(|place| workspace.id_of(&place.real));
        let kinds = file.into_iter().flat_map(|file| self.kinds(file));
        let hosts = kinds.filter(|kind| !config::is_own(kind)).map(|kind| kind.host);
        hosts.min_by_key(|host| !workspace.settings.hosts.contains(host)).ok_or_else(|| {
            format!("No host reads {}. If one does, name it with `--host`.", code(workspace.settings.show(path)))
        })
    }
}

/// `findings` without those that comments silence, and with those about the comments.
fn suppress(
    workspace: &Workspace,
    checked: &[(FileId, &FileKind)],
    skipped: &BTreeSet<(FileId, String)>,
    findings: Vec<Finding>,
) -> Vec<Finding> {
    let commented = checked.iter().filter(|(file, _)| suppression::is_possible(&workspace.document(*file)));
    let mut commented: FxHashMap<FileId, (&FileKind, Vec<Finding>)> =
        commented.rev().map(|&(file, kind)| (file, (kind, Vec::new()))).collect();
    if commented.is_empty() {
        return findings;
    }
    let mut kept = Vec::new();
    for finding in findings {
        commented.get_mut(&finding.span.file).map_or(&mut kept, |(_, findings)| findings).push(finding);
    }
    for (file, (kind, mut findings)) in commented {
        let is_complete = skipped.range((file, String::new())..).next().is_none_or(|(other, _)| *other != file);
        suppression::apply(&workspace.document(file), kind, is_complete, &mut findings);
        kept.append(&mut findings);
    }
    kept
}

/// Sorts the findings, merges those that say the same thing, masks credentials, and fits fixes to their files.
fn arrange(workspace: &Workspace, mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| (finding.span, finding.rule.name, std::cmp::Reverse(finding.severity)));
    findings.dedup_by(|later, first| {
        let is_same_fault = (later.span, later.rule) == (first.span, first.rule);
        let Some(&host) = later.hosts.first() else { return is_same_fault };
        if is_same_fault && !first.hosts.contains(&host) && later.severity == first.severity {
            first.hosts.push(host);
            first.message += &format!(" {} finds the same fault.", host.title());
        }
        is_same_fault && first.hosts.contains(&host)
    });
    let mut by_file: Vec<_> = findings
        .chunk_by(|left, right| left.span.file == right.span.file)
        .map(|findings| (workspace.document(findings[0].span.file), findings))
        .collect();
    by_file.sort_by(|(left, _), (right, _)| left.path.cmp(&right.path));

    let mut arranged = Vec::with_capacity(findings.len());
    for (document, findings) in by_file {
        let (shown, hidden) = findings.split_at(findings.len().min(limits::FINDINGS_PER_FILE));
        let known = arranged.len();
        arranged.extend_from_slice(shown);
        arranged[known..].iter_mut().for_each(|finding| secrets::scrub_finding(workspace, finding));
        if document.line_ending() == "\r\n" {
            let edits =
                arranged[known..].iter_mut().flat_map(|finding| &mut finding.fix).flat_map(|fix| &mut fix.edits);
            edits.for_each(|edit| edit.text = edit.text.replace("\r\n", "\n").replace('\n', "\r\n"));
        }
        if let Some(first) = hidden.first() {
            let message = format!("This file has more than {} findings; the rest are not shown.", shown.len());
            let finding = Finding::new(&rules::LIMIT_EXCEEDED, first.span, message)
                .warning_if(!hidden.iter().any(Finding::is_error));
            arranged.push(Finding { hosts: first.hosts.clone(), ..finding });
        }
    }
    arranged
}
