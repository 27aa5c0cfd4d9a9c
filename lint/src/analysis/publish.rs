//! From the faults of one file to the findings that a user sees.

use std::cmp::Reverse;

use super::verdicts::{FileVerdict, HostFault};
use super::{Analysis, conceal};
use crate::{Cause, Document, Fault, Finding, Span, Wording, Workspace};
use crate::{limits, locale, rules, say, secrets, suppression};

pub struct Published {
    pub findings: Vec<Finding>,
    pub skipped: Vec<String>,
}

impl Analysis {
    /// Checks the file's prose, and words that with the rest of its faults.
    pub(super) fn publish(&self, workspace: &Workspace, document: &Document) -> Published {
        let FileVerdict { mut faults, mut skipped } = self.verdicts.of(document.id);
        for kind in self.host_kinds(document.id) {
            let verdict = self.model(kind.host).check_body(workspace, document, kind);
            faults.extend(verdict.faults.into_iter().map(|fault| HostFault { host: Some(kind.host), fault }));
            skipped.extend(verdict.skipped.into_iter().map(|(_, sentence)| sentence));
        }
        let findings = self.findings_of(workspace, document, faults, skipped.is_empty());
        for sentence in &mut skipped {
            conceal::sentence(&self.boundary, Some(document), sentence);
        }
        Published { findings, skipped }
    }

    /// Takes the text of outside files, and credentials, out of a sentence about `file` or about no one file.
    pub fn conceal(&self, file: Option<&Document>, sentence: &mut String) {
        conceal::sentence(&self.boundary, file, sentence);
        *sentence = secrets::mask_text(sentence, file);
    }

    /// Unless `is_complete`, some checks of the file were skipped, so a comment that silences nothing may be needed.
    pub(super) fn findings_of(
        &self,
        workspace: &Workspace,
        document: &Document,
        mut faults: Vec<HostFault>,
        is_complete: bool,
    ) -> Vec<Finding> {
        if let Some(kind) = self.kinds(document.id).next() {
            let about_comments = suppression::silence(document, kind, is_complete, &mut faults, |found| &found.fault);
            faults.extend(about_comments.into_iter().map(|fault| HostFault { host: None, fault }));
        }
        let mut findings = Vec::new();
        for HostFault { host, fault } in faults {
            if let Some(severity) = self.policy.severity(&workspace.settings, &document.path, &fault) {
                findings.push(Finding { severity, hosts: Vec::from_iter(host), ..fault.finding(workspace) });
            }
        }
        merge_repeats(&mut findings);
        cap(workspace, &mut findings);
        for finding in &mut findings {
            conceal::finding(workspace, &self.boundary, document, finding);
            finding.is_masked = secrets::mask_finding(workspace, finding);
            fit_line_ends(workspace, finding);
        }
        findings
    }
}

/// Sorts the findings, and keeps one of those that report the same fault.
fn merge_repeats(findings: &mut Vec<Finding>) {
    findings.sort_by_key(|finding| (finding.span, finding.rule.name, Reverse(finding.severity)));
    findings.dedup_by(|later, first| {
        if (later.span, later.rule) != (first.span, first.rule) {
            return false;
        }
        let Some(&host) = later.hosts.first() else { return true };
        if !first.hosts.contains(&host) && later.severity == first.severity {
            first.hosts.push(host);
            locale::add_sentence(&mut first.message, &say!("{host} finds the same fault.", host = host.title()));
        }
        first.hosts.contains(&host)
    });
}

#[derive(Debug)]
struct TooManyFindings;

impl Cause for TooManyFindings {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        let most = limits::FINDINGS_PER_FILE;
        Wording::new(say!("This file has more than {most} findings; the rest are not shown.", most))
    }
}

fn cap(workspace: &Workspace, findings: &mut Vec<Finding>) {
    let hidden = findings.split_off(findings.len().min(limits::FINDINGS_PER_FILE));
    if let Some(first) = hidden.first() {
        let hides_error = hidden.iter().any(Finding::is_error);
        let fault = Fault::new(&rules::LIMIT_EXCEEDED, first.span, TooManyFindings).warning_if(!hides_error);
        findings.push(Finding { hosts: first.hosts.clone(), ..fault.finding(workspace) });
    }
}

fn fit_line_ends(workspace: &Workspace, finding: &mut Finding) {
    for fix in finding.fix.iter_mut().chain(&mut finding.alternatives) {
        for edit in &mut fix.edits {
            edit.fit_line_ends(&workspace.document(edit.span.file));
        }
    }
}
