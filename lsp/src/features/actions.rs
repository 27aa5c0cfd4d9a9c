//! Quick fixes and fix-all.

use promptls_lint::document::line_around;
use promptls_lint::{Finding, Fix, fix, suppression};
use tower_lsp::lsp_types::*;

use crate::options::Feature;
use crate::publish;
use crate::session::Session;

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

        let mut findings = view.findings();
        for finding in &mut findings {
            finding.fix.take_if(|fix| !fix.edits.iter().all(|edit| locator.can_make(edit)));
        }
        // Whatever lies on the selected lines, nearest to the selection first.
        let [start, end] = [params.range.start, params.range.end].map(|end| locator.offset(&view.document, end));
        let lines = line_around(&view.document.text, start).start..=line_around(&view.document.text, end).end;
        let is_selected =
            |finding: &&Finding| finding.span.start() <= *lines.end() && *lines.start() <= finding.span.end();
        let mut selected: Vec<&Finding> = findings.iter().filter(is_selected).collect();
        selected
            .sort_by_key(|finding| finding.span.start().saturating_sub(end) + start.saturating_sub(finding.span.end()));
        let selected = selected.into_iter().take(MOST);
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
