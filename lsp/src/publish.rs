//! Diagnostics: those of an edited file once for each edit, and those of any other file when they change.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use promptls_lint::finding::Tag;
use promptls_lint::{Finding, Severity};
use tower_lsp::lsp_types::notification::PublishDiagnostics;
use tower_lsp::lsp_types::request::{InlayHintRefreshRequest, SemanticTokensRefresh};
use tower_lsp::lsp_types::*;

use crate::locator::Locator;
use crate::options::Feature;
use crate::session::Session;
use crate::transport::guarded;

#[derive(Default)]
pub struct Publisher {
    /// What the client has, for the open files of ours and for other files with findings.
    published: BTreeMap<Url, PublishDiagnosticsParams>,
    edited: Option<PathBuf>,
    /// Something other than one file's text has changed.
    has_news: bool,
}

impl Publisher {
    pub fn note_edit(&mut self, path: &Path) {
        self.has_news |= self.edited.replace(path.to_owned()).is_some_and(|other| other != path);
    }

    pub fn note_change(&mut self) {
        self.has_news = true;
    }
}

impl Session {
    pub fn publish(&mut self) {
        if self.publisher.edited.is_none() && !self.publisher.has_news {
            return;
        }
        let Publisher { published: old, edited, has_news } = std::mem::take(&mut self.publisher);
        let new = guarded(|| self.diagnostics()).unwrap_or_default();
        // These go first: opening or closing a file may change how its URI is spelt, and both name one file.
        for gone in old.values().filter(|old| !new.contains_key(&old.uri) && !old.diagnostics.is_empty()) {
            let params = PublishDiagnosticsParams::new(gone.uri.clone(), Vec::new(), None);
            self.outbox.notify::<PublishDiagnostics>(&params);
        }
        for params in new.values().filter(|&params| old.get(&params.uri) != Some(params)) {
            self.outbox.notify::<PublishDiagnostics>(params);
        }
        self.publisher.published = new;

        // A client asks anew about the file that it edited, but cannot know what else that changed.
        let is_ours = |path: &Path| {
            self.project_of(path).is_some_and(|project| project.view(path, &self.options.context).is_some())
        };
        let others_may_differ = self.open.keys().any(|path| Some(path) != edited.as_ref() && is_ours(path));
        if others_may_differ && self.client.refreshes_hints {
            self.outbox.request::<InlayHintRefreshRequest>(None);
        }
        if others_may_differ && has_news && self.client.refreshes_tokens {
            self.outbox.request::<SemanticTokensRefresh>(None);
        }
    }

    fn diagnostics(&self) -> BTreeMap<Url, PublishDiagnosticsParams> {
        let mut all = BTreeMap::new();
        for project in self.projects.iter().filter(|_| self.options.offers(Feature::Diagnostics)) {
            let Some(analysis) = project.analysis() else { continue };
            let locator = Locator { session: self, workspace: &project.workspace };
            let params = |uri: Url, findings: &[Finding], version| {
                let diagnostics = findings.iter().map(|finding| diagnostic(finding, &locator)).collect();
                PublishDiagnosticsParams::new(uri, diagnostics, version)
            };
            for path in &project.files {
                let Some(view) = project.view(path, &self.options.context) else { continue };
                let file = &self.open[path];
                all.insert(file.uri.clone(), params(file.uri.clone(), &view.findings(), Some(file.version)));
            }
            // Files that the open ones refer to.
            for findings in analysis.findings.chunk_by(|left, right| left.span.file == right.span.file) {
                let uri = locator.document_uri(findings[0].span.file);
                all.entry(uri.clone()).or_insert_with(|| params(uri, findings, None));
            }
        }
        all
    }
}

pub fn diagnostic(finding: &Finding, locator: &Locator) -> Diagnostic {
    let related = finding.labels.iter().map(|label| DiagnosticRelatedInformation {
        location: locator.location(label.span),
        message: label.message.clone(),
    });
    Diagnostic {
        range: locator.range(finding.span),
        severity: Some(match finding.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Hint => DiagnosticSeverity::HINT,
        }),
        code: Some(NumberOrString::String(finding.rule.name.to_owned())),
        source: Some("promptls".to_owned()),
        message: finding.message.clone(),
        related_information: (!finding.labels.is_empty()).then(|| related.collect()),
        tags: finding.tag.map(|tag| match tag {
            Tag::Unused => vec![DiagnosticTag::UNNECESSARY],
            Tag::Deprecated => vec![DiagnosticTag::DEPRECATED],
        }),
        ..Diagnostic::default()
    }
}
