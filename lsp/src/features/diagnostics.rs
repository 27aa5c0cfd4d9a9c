//! A finding as a diagnostic.

use promptls_lint::finding::Tag;
use promptls_lint::{Finding, Severity};
use serde_json::json;
use tower_lsp::lsp_types::*;

use crate::locator::Locator;

pub fn diagnostic(finding: &Finding, locator: &Locator) -> Diagnostic {
    let client = &locator.session.client;
    let mut diagnostic = Diagnostic {
        range: locator.range(finding.span),
        severity: Some(match finding.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Hint => DiagnosticSeverity::HINT,
        }),
        code: Some(NumberOrString::String(finding.rule.name.to_owned())),
        source: Some("promptls".to_owned()),
        message: finding.message.clone(),
        ..Diagnostic::default()
    };
    if client.takes_related_information {
        for label in &finding.labels {
            let related =
                DiagnosticRelatedInformation { location: locator.location(label.span), message: label.message.clone() };
            diagnostic.related_information.get_or_insert_default().push(related);
        }
    }
    let tag = finding.tag.map(|tag| match tag {
        Tag::Unused => DiagnosticTag::UNNECESSARY,
        Tag::Deprecated => DiagnosticTag::DEPRECATED,
    });
    if let Some(tag) = tag
        && client.diagnostic_tags.contains(&json!(tag))
    {
        diagnostic.tags = Some(vec![tag]);
    }
    diagnostic
}
