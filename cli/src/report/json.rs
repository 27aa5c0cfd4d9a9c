//! The `json` format.

use promptls_lint::{Finding, Fix};
use serde::Serialize;
use serde_json::{Value, json};

use super::summary::Counts;
use super::{Location, Report, path};

#[derive(Serialize)]
pub struct Findings<'a> {
    diagnostics: Vec<Diagnostic<'a>>,
    summary: Value,
}

#[derive(Serialize)]
struct Diagnostic<'a> {
    rule: &'a str,
    severity: &'a str,
    message: &'a str,
    #[serde(flatten)]
    location: Location,
    hosts: Vec<&'a str>,
    related: Vec<Related<'a>>,
    fix: Option<Remedy<'a>>,
}

#[derive(Serialize)]
struct Related<'a> {
    message: &'a str,
    #[serde(flatten)]
    location: Location,
}

#[derive(Serialize)]
struct Remedy<'a> {
    title: &'a str,
    safe: bool,
    edits: Option<Vec<Replacement<'a>>>,
    creates: Option<Value>,
}

#[derive(Serialize)]
struct Replacement<'a> {
    #[serde(flatten)]
    location: Location,
    text: &'a str,
}

impl Report<'_> {
    pub fn json(&self) -> Findings<'_> {
        let Counts { errors, warnings, hints } = self.counts();
        let hosts: Value = self.files_by_host().into_iter().map(|(host, files)| (host.id(), files)).collect();
        let summary = json!({
            "files": self.files().len(), "files_by_host": hosts,
            "errors": errors, "warnings": warnings, "hints": hints, "skipped": self.analysis.skipped,
            "old_findings": self.old_findings(),
        });
        Findings { diagnostics: self.findings().map(|finding| self.diagnostic(finding)).collect(), summary }
    }

    fn diagnostic<'a>(&self, finding: &'a Finding) -> Diagnostic<'a> {
        let related =
            finding.labels.iter().map(|label| Related { message: &label.message, location: self.locate(label.span) });
        Diagnostic {
            rule: finding.rule.name,
            severity: finding.severity.id(),
            message: &finding.message,
            location: self.locate(finding.span),
            hosts: finding.hosts.iter().map(|host| host.id()).collect(),
            related: related.collect(),
            fix: finding.fix.as_ref().map(|fix| self.remedy(fix)),
        }
    }

    fn remedy<'a>(&self, fix: &'a Fix) -> Remedy<'a> {
        let edits = self.printable(fix).map(|edits| {
            edits.iter().map(|edit| Replacement { location: self.locate(edit.span), text: &edit.text }).collect()
        });
        let creates = fix.creates.as_ref();
        let creates = creates.map(|(file, text)| json!({ "file": path(&self.workspace.settings, file), "text": text }));
        Remedy { title: &fix.title, safe: fix.safe, edits, creates }
    }
}
