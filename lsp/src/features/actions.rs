//! Quick fixes and fix-all.

use promptls_lint::{Finding, Fix};
use tower_lsp::lsp_types::*;

use crate::options::Feature;
use crate::session::Session;
use crate::{positions, publish};

pub const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.promptls");

impl Session {
    pub fn actions(&self, params: CodeActionParams) -> Option<CodeActionResponse> {
        let (view, locator) = self.view(Feature::CodeActions, &params.text_document.uri)?;
        let is_wanted = |kind: &CodeActionKind| {
            let covers =
                |only: &CodeActionKind| format!("{}.", kind.as_str()).starts_with(&format!("{}.", only.as_str()));
            params.context.only.as_ref().is_none_or(|only| only.iter().any(covers))
        };
        let quick_fix = |finding: &Finding, fix: &Fix| {
            let creates = fix.creates.as_ref().map(|(path, text)| (path.as_path(), text.as_str()));
            (creates.is_none() || self.client.creates_files).then(|| CodeAction {
                title: fix.title.clone(),
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![publish::diagnostic(finding, &locator)]),
                edit: Some(locator.workspace_edit(&fix.edits, creates)),
                is_preferred: Some(fix.safe),
                ..CodeAction::default()
            })
        };

        let findings = view.findings();
        let [start, end] = [params.range.start, params.range.end].map(|end| positions::offset(&view.document, end));
        let selected = findings.iter().filter(|finding| finding.span.start() <= end && start <= finding.span.end());
        let mut actions = Vec::new();
        if is_wanted(&CodeActionKind::QUICKFIX) {
            actions.extend(selected.clone().filter_map(|finding| quick_fix(finding, finding.fix.as_ref()?)));
        }
        Some(actions.into_iter().map(CodeActionOrCommand::CodeAction).collect())
    }
}
