//! Tells the client what has changed: the diagnostics of an edited file once for each edit, and those of any other
//! file when they differ. After an edit that the analysis absorbs, nothing here looks at another file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use promptls_lint::{FileId, Finding, say};
use serde_json::json;
use tower_lsp::lsp_types::notification::PublishDiagnostics;
use tower_lsp::lsp_types::request::{CodeLensRefresh, InlayHintRefreshRequest, SemanticTokensRefresh};
use tower_lsp::lsp_types::*;

use super::Session;
use crate::features::diagnostics::diagnostic;
use crate::locator::Locator;
use crate::log::{Panic, guarded};
use crate::open_file::OpenFile;
use crate::options::Feature;
use crate::outbox::Changed;
use crate::project::{Project, Revised};
use crate::uri;

type Reports = BTreeMap<Url, PublishDiagnosticsParams>;

#[derive(Default)]
pub struct Publisher {
    /// What the client has, for the open files of ours and for other files with findings.
    published: Reports,
    news: News,
    /// The user has been told of a panic, and no analysis has gone well since.
    has_warned: bool,
}

/// What has happened since the client was last told.
#[derive(Default)]
struct News {
    /// The real paths of the files that were opened or edited.
    edited: BTreeSet<PathBuf>,
    /// One of those edits bears on an answer.
    edits_matter: bool,
    /// Something other than the text of an open file has changed.
    is_general: bool,
}

impl Publisher {
    pub fn note_edit(&mut self, real: &Path, matters: bool) {
        self.news.edited.insert(real.to_owned());
        self.news.edits_matter |= matters;
    }

    pub fn note_change(&mut self) {
        self.news.is_general = true;
    }
}

impl Session {
    pub fn publish(&mut self) {
        let news = std::mem::take(&mut self.publisher.news);
        let mut may_all_differ = news.is_general;
        let mut newly_reported = Vec::new();
        for index in 0..self.projects.len() {
            match self.projects[index].catch_up() {
                Ok(Revised::All) => may_all_differ = true,
                Ok(Revised::Files(files)) => newly_reported.extend(files.into_iter().map(|file| (index, file))),
                Err(panic) => self.report(panic),
            }
        }
        let outcome = guarded(|| {
            if may_all_differ {
                self.follow_rename();
                self.publish_all();
            } else {
                self.publish_some(&news.edited, &newly_reported);
            }
        });
        if let Err(panic) = outcome {
            self.report(panic);
        }
        if news.is_general || news.edits_matter {
            self.ask_to_refresh(&news, may_all_differ);
        }
    }

    /// Tells the user of a panic, once. The diagnostics that the client has stay, so that no file looks clean.
    pub fn report(&mut self, _: Panic) {
        if !std::mem::replace(&mut self.publisher.has_warned, true) {
            self.outbox.warn(&say!(
                "The analysis failed, so findings may be missing or out of date. The server's log has the cause."
            ));
        }
    }

    fn publish_all(&mut self) {
        let mut reports = Reports::new();
        reports.extend(self.open.all().filter_map(|file| self.report_on_open(file)).map(by_uri));
        for project in &self.projects {
            let findings = project.analysis().map_or(&[][..], |analysis| &analysis.findings);
            for in_file in findings.chunk_by(|left, right| left.span.file == right.span.file) {
                if let Some(report) = self.report_on_closed(project, in_file) {
                    reports.entry(report.uri.clone()).or_insert(report);
                }
            }
        }
        if self.projects.iter().all(|project| project.analysis().is_some()) {
            self.publisher.has_warned = false;
            // These go first: opening or closing a file may change how its URI is spelt, and both name one file.
            let gone = self.publisher.published.keys().filter(|uri| !reports.contains_key(uri));
            for uri in gone.cloned().collect::<Vec<_>>() {
                self.withdraw(&uri);
            }
        }
        for report in reports.into_values() {
            self.send(report);
        }
    }

    /// `newly_reported` are files of the projects with those indices.
    fn publish_some(&mut self, edited: &BTreeSet<PathBuf>, newly_reported: &[(usize, FileId)]) {
        let mut reports = Vec::new();
        for real in edited {
            let on_tabs: Vec<_> = self.open.at(real).filter_map(|tab| self.report_on_open(tab)).collect();
            let uri_when_closed = uri::from_path(real);
            if !on_tabs.is_empty() && on_tabs.iter().all(|report| report.uri != uri_when_closed) {
                self.withdraw(&uri_when_closed);
            }
            reports.extend(on_tabs);
        }
        for &(index, file) in newly_reported {
            let project = &self.projects[index];
            if let Some(analysis) = project.analysis() {
                reports.extend(self.report_on_closed(project, analysis.findings_in(file)));
            }
        }
        for report in reports {
            self.send(report);
        }
    }

    /// `None` unless the file is ours.
    fn report_on_open(&self, file: &OpenFile) -> Option<PublishDiagnosticsParams> {
        if !self.options.offers(Feature::Diagnostics) {
            return None;
        }
        let view = self.project_of(&file.path)?.view(&file.path, &self.options.context)?;
        let locator = Locator { session: self, workspace: view.workspace };
        let diagnostics = view.findings().iter().map(|finding| diagnostic(finding, &locator)).collect();
        Some(PublishDiagnosticsParams::new(file.uri.clone(), diagnostics, Some(file.version)))
    }

    /// On a file that an open one refers to. `None` if it has no findings, or is open itself.
    fn report_on_closed(&self, project: &Project, findings: &[Finding]) -> Option<PublishDiagnosticsParams> {
        let document = project.workspace.document(findings.first()?.span.file);
        let is_judged_as_open = |tab: &OpenFile| {
            self.project_of(&tab.path).is_some_and(|own| own.view(&tab.path, &self.options.context).is_some())
        };
        if !self.options.offers(Feature::Diagnostics) || self.open.at(&document.path).any(is_judged_as_open) {
            return None;
        }
        let locator = Locator { session: self, workspace: &project.workspace };
        let diagnostics = findings.iter().map(|finding| diagnostic(finding, &locator)).collect();
        Some(PublishDiagnosticsParams::new(locator.document_uri(document.id), diagnostics, None))
    }

    fn send(&mut self, mut report: PublishDiagnosticsParams) {
        if self.publisher.published.get(&report.uri) == Some(&report) {
            return;
        }
        self.publisher.published.insert(report.uri.clone(), report.clone());
        if !self.client.takes_diagnostic_versions {
            report.version = None;
        }
        self.outbox.notify::<PublishDiagnostics>(&report);
    }

    fn withdraw(&mut self, uri: &Url) {
        if self.publisher.published.remove(uri).is_some_and(|old| !old.diagnostics.is_empty()) {
            self.outbox.notify::<PublishDiagnostics>(&PublishDiagnosticsParams::new(uri.clone(), Vec::new(), None));
        }
    }

    /// A client asks anew about the file that it edited, but cannot know what else has changed.
    fn ask_to_refresh(&self, news: &News, may_all_differ: bool) {
        if self.client.is_plugin {
            self.outbox.notify::<Changed>(&json!({}));
        }
        let is_only_edit = !news.is_general && news.edited.len() == 1;
        if self.open.all().len() <= usize::from(is_only_edit) {
            return;
        }
        if self.client.refreshes_lenses {
            self.outbox.request::<CodeLensRefresh>(None);
        }
        if self.client.refreshes_hints && may_all_differ {
            self.outbox.request::<InlayHintRefreshRequest>(None);
        }
        if self.client.refreshes_tokens && !is_only_edit {
            self.outbox.request::<SemanticTokensRefresh>(None);
        }
    }
}

fn by_uri(report: PublishDiagnosticsParams) -> (Url, PublishDiagnosticsParams) {
    (report.uri.clone(), report)
}
