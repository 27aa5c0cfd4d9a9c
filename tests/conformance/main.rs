//! Runs the suites in this folder against the binary, one test per case. `README.md` has the format.

mod answers;
mod findings;
mod snapshot;
#[path = "../support/mod.rs"]
mod support;

use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use serde_json::Value;
use support::case::{self, Case};
use support::{Tree, files_under, repository};

fn main() -> ExitCode {
    let mut trials = vec![Trial::test("every_snapshot_has_a_case", every_snapshot_has_a_case)];
    for path in case::paths() {
        let suite = path.parent().unwrap().file_name().unwrap();
        let name = format!("{}::{}", suite.display(), path.file_stem().unwrap().display());
        let case = Case::read(&path);
        let obstacle = obstacle(&case);
        let trial = Trial::test(name, move || run(&path, &case));
        trials.push(trial.with_ignored_flag(obstacle.is_some()).with_kind(obstacle.unwrap_or_default()));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// Why this system cannot run the case. It is printed beside the name.
fn obstacle(case: &Case) -> Option<&'static str> {
    if !cfg!(unix) && !case.symlinks.is_empty() {
        Some("needs symbolic links")
    } else if !cfg!(target_os = "linux") && case.case_sensitive {
        Some("needs a case-sensitive disk")
    } else {
        None
    }
}

fn run(path: &Path, case: &Case) -> Result<(), Failed> {
    let tree = case.tree();
    for (link, target) in &case.symlinks {
        tree.symlink(link, tree.expand(target));
    }
    let check = findings::check(&tree, case);
    let report = check.json();
    let diagnostics = items(&report["diagnostics"]);
    let mut faults = findings::faults(&tree, case, diagnostics, check.status);
    faults.extend(answers::faults(&tree, case));
    if !faults.is_empty() {
        return Err(format!("{}\n{}", case.why, faults.join("\n")).into());
    }
    snapshot::compare(path, &tree, diagnostics)
}

fn every_snapshot_has_a_case() -> Result<(), Failed> {
    let mut orphans = files_under(&repository().join("tests/conformance"));
    orphans.retain(|path| path.extension().is_some_and(|extension| extension == "snap"));
    orphans.retain(|path| !path.with_extension("toml").exists());
    if orphans.is_empty() { Ok(()) } else { Err(format!("delete {orphans:#?}").into()) }
}

/// Whether a path that the binary printed, when run in `cwd`, leads to the case's file `expected`.
fn is_same_file(tree: &Tree, cwd: &str, printed: &Value, expected: &str) -> bool {
    let Some(printed) = printed.as_str() else { return false };
    let real = |path| dunce::canonicalize(&path).unwrap_or(path);
    real(tree.path(cwd).join(printed)) == real(tree.path(expected))
}

#[track_caller]
fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

#[track_caller]
fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}
