//! Quick fixes and fix-all.

use promptls_lint::{Finding, Fix, fix, suppression};
use tower_lsp::lsp_types::*;

use crate::options::Feature;
use crate::session::Session;
use crate::{positions, publish};

pub const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.promptls");

impl Session {
    pub fn actions(&self, params: CodeActionParams) -> Option<CodeActionResponse> {
        // More would not fit a menu.
        const MOST: usize = 32;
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
                is_preferred: Some(finding.fix.as_ref() == Some(fix)),
                ..CodeAction::default()
            })
        };

        let findings = view.findings();
        let [start, end] = [params.range.start, params.range.end].map(|end| positions::offset(&view.document, end));
        let selected = findings.iter().filter(|finding| finding.span.start() <= end && start <= finding.span.end());
        let selected = selected.take(MOST);
        let mut actions = Vec::new();
        if is_wanted(&CodeActionKind::QUICKFIX) {
            let suppress = |finding| quick_fix(finding, &suppression::fix(view.workspace, view.analysis, finding)?);
            actions.extend(selected.clone().filter_map(|finding| quick_fix(finding, finding.fix.as_ref()?)));
            actions.extend(selected.clone().filter_map(suppress));
        }
        // It may run on save, so it stays inside this file.
        let is_routine = |finding: &&Finding| {
            let is_here =
                |fix: &Fix| fix.creates.is_none() && fix.edits.iter().all(|edit| edit.span.file == view.document.id);
            finding.fix.as_ref().is_some_and(|fix| fix.safe && is_here(fix))
        };
        let is_asked_for = params.context.only.is_some() || selected.clone().any(|finding| is_routine(&finding));
        if is_wanted(&FIX_ALL) && is_asked_for {
            let fixes = fix::compatible(view.workspace, view.analysis, findings.iter().filter(is_routine));
            let edits: Vec<_> = fixes.iter().flat_map(|fix| fix.edits.clone()).collect();
            actions.extend((!edits.is_empty()).then(|| CodeAction {
                title: "Apply every safe promptls fix in this file".to_owned(),
                kind: Some(FIX_ALL),
                edit: Some(locator.workspace_edit(&edits, None)),
                ..CodeAction::default()
            }));
        }
        Some(actions.into_iter().map(CodeActionOrCommand::CodeAction).collect())
    }
}
