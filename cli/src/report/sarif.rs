//! The `sarif` format, version 2.1.0.

use std::io::{self, Write};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use promptls_lint::locale::Locale;
use promptls_lint::rules::{self, Rule};
use promptls_lint::{Edit, Finding, Fix, Severity, locale};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use url::Url;

use super::ci::Checkout;
use super::{Location, Report};
use crate::inert;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'a str,
    version: &'a str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    tool: Value,
    invocations: [Value; 1],
    language: &'a str,
    column_kind: &'a str,
    newline_sequences: [&'a str; 3],
    results: Results<'a>,
}

struct Results<'a> {
    report: &'a Report<'a>,
    checkout: Checkout,
}

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let notification = |sentence: &String| json!({ "level": "note", "message": message(sentence) });
    let skipped: Value = report.analysis.skipped.iter().map(notification).collect();
    let rules: Value = rules::ALL.iter().copied().map(rule).collect();
    let run = Run {
        tool: json!({ "driver": { "name": "promptls", "version": env!("CARGO_PKG_VERSION"), "rules": rules } }),
        invocations: [json!({ "executionSuccessful": true, "toolExecutionNotifications": skipped })],
        language: match locale::current() {
            Locale::English => "en-US",
            other => other.id(),
        },
        column_kind: "unicodeCodePoints",
        newline_sequences: ["\r\n", "\n", "\r"],
        results: Results { report, checkout: Checkout::named_by("GITHUB_WORKSPACE") },
    };
    let log = serde_json::to_string(&Log { schema: SCHEMA, version: "2.1.0", runs: [run] })?;
    writeln!(out, "{}", inert::json(&log))
}

fn rule(rule: &Rule) -> Value {
    let page = rule.page_in(locale::current());
    // The summary and the reason, which come before the first heading.
    let prose = page.split("\n#").next().unwrap_or_default().trim();
    let page = with_doubled_braces(&page);
    json!({
        "id": rule.name,
        "shortDescription": message(rule.summary()),
        "fullDescription": message(prose),
        "help": { "text": page, "markdown": page },
        "defaultConfiguration": { "level": level(rule.severity) },
    })
}

/// Each result is made as it is written, so that thousands are never held at once.
impl Serialize for Results<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let findings = self.report.findings().zip(self.report.fingerprints());
        serializer.collect_seq(findings.map(|(finding, fingerprint)| self.result(finding, fingerprint)))
    }
}

impl Results<'_> {
    fn result(&self, finding: &Finding, fingerprint: String) -> Value {
        let mut result = json!({
            "ruleId": finding.rule.name,
            "ruleIndex": rules::ALL.iter().position(|rule| *rule == finding.rule),
            "level": level(finding.severity),
            "partialFingerprints": { "promptls/v1": fingerprint },
        });
        result["message"] = message(&finding.message);
        result["locations"] = vec![self.place(&self.report.locate(finding.span))].into();
        let mut related = Vec::new();
        for (id, label) in finding.labels.iter().enumerate() {
            let mut place = self.place(&self.report.locate(label.span));
            place["id"] = id.into();
            place["message"] = message(&label.message);
            related.push(place);
        }
        result["relatedLocations"] = related.into();
        result["fixes"] = finding.fix.iter().filter_map(|fix| self.fix(fix)).collect();
        result
    }

    fn fix(&self, fix: &Fix) -> Option<Value> {
        // SARIF cannot say that a file is created.
        if fix.creates.is_some() || fix.edits.is_empty() {
            return None;
        }
        let mut edits: Vec<&Edit> = self.report.printable(fix)?.iter().collect();
        edits.sort_by_key(|edit| edit.span);
        let replacement = |edit: &&Edit| json!({ "deletedRegion": region(&self.report.locate(edit.span)), "insertedContent": { "text": edit.text } });
        let mut changes = Vec::new();
        for edits in edits.chunk_by(|left, right| left.span.file == right.span.file) {
            let artifact = self.artifact(&self.report.locate(edits[0].span));
            let replacements: Value = edits.iter().map(replacement).collect();
            changes.push(json!({ "artifactLocation": artifact, "replacements": replacements }));
        }
        Some(
            json!({ "description": message(&fix.title), "artifactChanges": changes, "properties": { "safe": fix.safe } }),
        )
    }

    fn place(&self, location: &Location) -> Value {
        json!({ "physicalLocation": { "artifactLocation": self.artifact(location), "region": region(location) } })
    }

    fn artifact(&self, location: &Location) -> Value {
        const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
        /// A browser's URL may hold these in its path, and a URI may not.
        const ONLY_IN_URLS: &AsciiSet = &AsciiSet::EMPTY.add(b'[').add(b']').add(b'|').add(b'^');
        let path = self.checkout.path(location);
        let uri = match Url::from_file_path(Path::new(&path)) {
            Ok(url) => utf8_percent_encode(url.as_str(), ONLY_IN_URLS).to_string(),
            Err(()) => utf8_percent_encode(&path, IN_PATH).to_string(),
        };
        json!({ "uri": uri })
    }
}

fn region(Location { start, end, .. }: &Location) -> Value {
    json!({ "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column })
}

/// Viewers make a link of `[text](address)`, even in plain text.
fn message(text: &str) -> Value {
    json!({ "text": with_doubled_braces(text).replace("](", "]\\(") })
}

/// A single brace would start a placeholder.
fn with_doubled_braces(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

fn level(severity: Severity) -> &'static str {
    if severity == Severity::Hint { "note" } else { severity.id() }
}
