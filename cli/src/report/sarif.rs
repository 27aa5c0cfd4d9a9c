//! The `sarif` format, version 2.1.0.

use std::io::{self, Write};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use promptls_lint::rules::{self, Rule};
use promptls_lint::{Edit, Finding, Fix, Severity};
use serde_json::{Value, json};

use super::ci::Checkout;
use super::{Location, Report};
use crate::inert;

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let notification = |sentence: &String| json!({ "level": "note", "message": message(sentence) });
    let skipped: Value = report.analysis.skipped.iter().map(notification).collect();
    let rules: Value = rules::ALL.iter().copied().map(rule).collect();
    let log = json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "promptls", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": skipped }],
            "columnKind": "unicodeCodePoints",
            "results": [],
        }],
    });
    // The results are written one by one into the last list, so that thousands are never held at once.
    let frame = serde_json::to_string(&log)?;
    let (head, tail) = frame.split_at(frame.rfind("[]").expect("the results come last") + 1);
    write!(out, "{}", inert::json(head))?;
    let sarif = Sarif { report, checkout: Checkout::named_by("GITHUB_WORKSPACE") };
    for (index, finding) in report.findings.iter().enumerate() {
        let result = serde_json::to_string(&sarif.result(finding))?;
        write!(out, "{}\n{}", if index == 0 { "" } else { "," }, inert::json(&result))?;
    }
    writeln!(out, "{tail}")
}

fn rule(rule: &Rule) -> Value {
    json!({
        "id": rule.name,
        "shortDescription": { "text": rule.summary() },
        "help": { "text": rule.page, "markdown": rule.page },
        "defaultConfiguration": { "level": level(rule.severity) },
    })
}

struct Sarif<'a> {
    report: &'a Report<'a>,
    checkout: Checkout,
}

impl Sarif<'_> {
    fn result(&self, finding: &Finding) -> Value {
        let mut result = json!({
            "ruleId": finding.rule.name,
            "ruleIndex": rules::ALL.iter().position(|rule| *rule == finding.rule),
            "level": level(finding.severity),
        });
        result["message"] = message(&finding.message);
        result["locations"] = vec![self.place(&self.report.locate(finding.span))].into();
        let related = finding.labels.iter().enumerate().map(|(id, label)| {
            let mut place = self.place(&self.report.locate(label.span));
            (place["id"], place["message"]) = (id.into(), message(&label.message));
            place
        });
        result["relatedLocations"] = related.collect();
        result["fixes"] = finding.fix.iter().filter_map(|fix| self.fix(fix)).collect();
        result
    }

    /// SARIF cannot say that a file is created.
    fn fix(&self, fix: &Fix) -> Option<Value> {
        let mut edits: Vec<&Edit> = self.report.printable(fix).filter(|_| fix.creates.is_none())?.iter().collect();
        edits.sort_by_key(|edit| edit.span);
        let change = |edits: &[&Edit]| {
            let replacement = |edit: &&Edit| {
                object([
                    ("deletedRegion", region(&self.report.locate(edit.span))),
                    ("insertedContent", json!({ "text": edit.text })),
                ])
            };
            let artifact = self.artifact(&self.report.locate(edits[0].span));
            object([("artifactLocation", artifact), ("replacements", edits.iter().map(replacement).collect())])
        };
        let changes = edits.chunk_by(|left, right| left.span.file == right.span.file).map(change).collect();
        let properties = json!({ "safe": fix.safe });
        Some(object([("description", message(&fix.title)), ("artifactChanges", changes), ("properties", properties)]))
    }

    fn place(&self, location: &Location) -> Value {
        object([(
            "physicalLocation",
            object([("artifactLocation", self.artifact(location)), ("region", region(location))]),
        )])
    }

    fn artifact(&self, location: &Location) -> Value {
        const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
        const IN_ABSOLUTE_PATH: &AsciiSet = &IN_PATH.remove(b':');
        let path = self.checkout.path(location);
        let uri = match Path::new(&path).is_absolute() {
            true if path.starts_with("//") => format!("file:{}", utf8_percent_encode(&path, IN_ABSOLUTE_PATH)),
            true => format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), IN_ABSOLUTE_PATH)),
            false => utf8_percent_encode(&path, IN_PATH).to_string(),
        };
        json!({ "uri": uri })
    }
}

fn region(Location { start, end, .. }: &Location) -> Value {
    json!({ "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column })
}

/// Viewers make a link of `[text](address)`, even in plain text.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "]\\(") })
}

/// Unlike `json!`, this moves its values in.
fn object<const N: usize>(members: [(&str, Value); N]) -> Value {
    members.into_iter().collect()
}

fn level(severity: Severity) -> &'static str {
    if severity == Severity::Hint { "note" } else { severity.id() }
}
