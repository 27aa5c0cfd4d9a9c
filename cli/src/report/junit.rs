//! The `junit` format: a suite for each file, with a failed case for each finding, or else one that passes.

use std::collections::BTreeMap;
use std::io::{self, Write};

use promptls_lint::Finding;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{Report, path};
use crate::inert;

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let name =
        |file| inert::line(&path(&report.workspace.settings, &report.workspace.document(file).path)).into_owned();
    let mut cases_by_file: BTreeMap<String, Vec<TestCase>> = BTreeMap::new();
    for file in report.files() {
        cases_by_file.entry(name(file)).or_default();
    }
    for finding in report.findings() {
        cases_by_file.entry(name(finding.span.file)).or_default().push(failure(report, finding));
    }

    let mut suites = quick_junit::Report::new("promptls");
    for (file, mut cases) in cases_by_file {
        if cases.is_empty() {
            // Services follow a case by its name, so names are not translated.
            cases.push(TestCase::new("no findings", TestCaseStatus::success()));
        }
        let mut suite = TestSuite::new(&file);
        for mut case in cases {
            case.set_classname(&file);
            case.extra.insert("file".into(), file.as_str().into());
            suite.add_test_case(case);
        }
        suites.add_test_suite(suite);
    }
    out.write_all(suites.to_string().map_err(io::Error::other)?.as_bytes())
}

fn failure(report: &Report, finding: &Finding) -> TestCase {
    let location = report.locate(finding.span);
    let details: Vec<_> = report.with_labels(finding).iter().map(|line| inert::line(line).into_owned()).collect();
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
    status.set_type(finding.severity.id()).set_message(&details[0]);
    status.set_description(format!("{location}: {}", details.join("\n")));
    let name = format!("{} at {}:{}", finding.rule.name, location.start.line, location.start.column);
    let mut case = TestCase::new(name, status);
    case.extra.insert("line".into(), location.start.line.to_string().into());
    case
}
