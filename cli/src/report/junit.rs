//! The `junit` format: a suite for each file, with a failed case for each finding, or else one that passes.

use std::collections::BTreeMap;
use std::io::{self, Write};

use promptls_lint::Finding;
use quick_xml::escape::escape;

use super::{Report, path};
use crate::inert;

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let name = |file| path(&report.workspace.settings, &report.workspace.document(file).path);
    let mut suites: BTreeMap<String, &[Finding]> =
        report.files().into_iter().map(|file| (name(file), &[][..])).collect();
    let by_file = report.findings.chunk_by(|left, right| left.span.file == right.span.file);
    suites.extend(by_file.map(|findings| (name(findings[0].span.file), findings)));

    let tests: usize = suites.values().map(|findings| findings.len().max(1)).sum();
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<testsuites name="promptls" tests="{tests}" failures="{}" errors="0">"#, report.findings.len())?;
    for (file, findings) in suites {
        let (file, tests, failures) = (text(&file), findings.len().max(1), findings.len());
        writeln!(out, r#"  <testsuite name="{file}" tests="{tests}" failures="{failures}" errors="0">"#)?;
        if findings.is_empty() {
            writeln!(out, r#"    <testcase name="no findings" classname="{file}" file="{file}"/>"#)?;
        }
        for finding in findings {
            let (location, rule, severity) = (report.locate(finding.span), finding.rule.name, finding.severity.id());
            let (line, column) = (location.start.line, location.start.column);
            let details: Vec<_> = report.with_labels(finding).iter().map(|line| text(line)).collect();
            writeln!(
                out,
                r#"    <testcase name="{rule} at {line}:{column}" classname="{file}" file="{file}" line="{line}">"#
            )?;
            write!(out, r#"      <failure type="{severity}" message="{}">"#, details[0])?;
            writeln!(out, "{}: {}</failure>\n    </testcase>", text(&location.to_string()), details.join("&#10;"))?;
        }
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

fn text(text: &str) -> String {
    escape(inert::line(text)).into_owned()
}
