//! Holds what `check` reports to a case's `errors`, `warnings` and `clean`.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::case::{Case, Expected};
use crate::support::{Run, Tree};
use crate::{is_same_file, snapshot, string};

pub fn check(tree: &Tree, case: &Case) -> Run {
    let mut command = tree.command("check --hints --output-format json");
    command.args(&case.paths).args(case.hosts.iter().map(|host| format!("--host={host}")));
    Run::of(&mut command, "")
}

pub fn faults(tree: &Tree, case: &Case, diagnostics: &[Value], status: Option<i32>) -> Vec<String> {
    let mut faults = Vec::new();
    for (severity, expectations) in [("error", &case.errors), ("warning", &case.warnings)] {
        let reported: Vec<&Value> = diagnostics.iter().filter(|found| found["severity"] == severity).collect();
        for expected in expectations {
            if !reported.iter().any(|found| meets(tree, found, expected)) {
                faults.push(format!("missed {severity}: {expected:?}"));
            }
        }
        // Without `clean`, it is the snapshot that holds the other warnings.
        let is_complete = severity == "error" || case.clean;
        let mut seen = BTreeSet::new();
        for found in reported {
            let place = snapshot::place(tree, found);
            let summary = format!("{} at {place}: {}", found["rule"], string(&found["message"]));
            if is_complete && !expectations.iter().any(|expected| meets(tree, found, expected)) {
                faults.push(format!("unexpected {severity}: {summary}"));
            }
            if !seen.insert(format!("{} {} {} {}", found["rule"], found["file"], found["start"], found["message"])) {
                faults.push(format!("reported twice: {summary}"));
            }
        }
    }
    let expected_status = i32::from(!case.errors.is_empty());
    if status != Some(expected_status) {
        faults.push(format!("check exits with {status:?}, expected {expected_status}"));
    }
    faults
}

fn meets(tree: &Tree, found: &Value, expected: &Expected) -> bool {
    let line = found["start"]["line"].as_u64().unwrap();
    let is_at = |file: &str, lines: Option<[u64; 2]>| {
        is_same_file(tree, "", &found["file"], file) && lines.is_none_or(|[first, last]| (first..=last).contains(&line))
    };
    let is_at_other = expected.or.as_ref().is_some_and(|other| is_at(&other.file, other.lines));
    found["rule"] == expected.rule && (is_at(&expected.file, expected.lines) || is_at_other)
}
