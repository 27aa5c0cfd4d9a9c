//! The formats that CI services read: GitHub's annotations and GitLab's code quality report.

use std::io::{self, Write};
use std::path::PathBuf;

use promptls_lint::Severity;
use promptls_lint::files::real_path;
use promptls_lint::paths;
use serde_json::json;

use super::{Location, Report};
use crate::{inert, terminal};

pub fn github(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let data = |text: &str| inert::line(text).replace('%', "%25");
    let checkout = Checkout::named_by("GITHUB_WORKSPACE");
    for finding in report.findings() {
        let location = report.locate(finding.span);
        let level = if finding.severity == Severity::Hint { "notice" } else { finding.severity.id() };
        let file = data(&checkout.path(&location)).replace(':', "%3A").replace(',', "%2C");
        let (start, end, rule) = (location.start, location.end, finding.rule.name);
        write!(out, "::{level} title=promptls ({rule}),file={file},line={},endLine={}", start.line, end.line)?;
        // GitHub refuses columns on an annotation of several lines.
        if start.line == end.line {
            write!(out, ",col={},endColumn={}", start.column, end.column)?;
        }
        // The log shows the message alone, so it repeats the place.
        let lines: Vec<_> = report.with_labels(finding).iter().map(|line| data(line)).collect();
        writeln!(out, "::{}: {rule}: {}", data(&location.to_string()), lines.join("%0A"))?;
    }
    Ok(())
}

pub fn gitlab(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let checkout = Checkout::named_by("CI_PROJECT_DIR");
    let issues = report.findings().zip(report.fingerprints()).map(|(finding, fingerprint)| {
        let location = report.locate(finding.span);
        let (path, rule) = (checkout.path(&location), finding.rule.name);
        json!({
            "check_name": rule,
            "description": format!("{rule}: {}", finding.message),
            "severity": match finding.severity {
                Severity::Error => "major",
                Severity::Warning => "minor",
                Severity::Hint => "info",
            },
            "fingerprint": fingerprint,
            "location": { "path": path, "lines": { "begin": location.start.line, "end": location.end.line } },
        })
    });
    terminal::write_json(out, &issues.collect::<Vec<_>>())
}

/// The services want paths from the repository's root, wherever the job runs.
pub struct Checkout(Option<PathBuf>);

impl Checkout {
    pub fn named_by(variable: &str) -> Checkout {
        Checkout(std::env::var_os(variable).and_then(|root| real_path(root).ok()))
    }

    pub fn path(&self, location: &Location) -> String {
        let below = self.0.as_ref().and_then(|root| location.document.path.strip_prefix(root).ok());
        below.map_or_else(|| location.file.clone(), paths::with_slashes)
    }
}
