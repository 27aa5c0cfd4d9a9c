//! Runs the examples on each rule's page.
//!
//! Under `## Fails` and `## Passes`, each code block is a file: its info string is a language and a path from `~`.
//! A block with no path is an illustration.

use std::fs;

use libtest_mimic::{Arguments, Failed, Trial};
use promptls_lint::rules::{self, Rule};
use promptls_lint::{Analysis, Finding, Settings, Workspace};

fn main() -> std::process::ExitCode {
    let trials = rules::ALL.iter().flat_map(|&rule| {
        [
            Trial::test(format!("{}::fails", rule.name), || fails(rule)),
            Trial::test(format!("{}::passes", rule.name), || passes(rule)),
        ]
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn fails(rule: &Rule) -> Result<(), Failed> {
    let findings = check(&example(rule, "Fails")?);
    match !findings.is_empty() && findings.iter().all(|finding| finding.rule == rule) {
        true => Ok(()),
        false => Err(format!("expected this rule alone, found {findings:#?}").into()),
    }
}

fn passes(rule: &Rule) -> Result<(), Failed> {
    match check(&example(rule, "Passes")?).as_slice() {
        [] => Ok(()),
        findings => Err(format!("expected nothing, found {findings:#?}").into()),
    }
}

/// The files under a heading. `Passes` starts from those of `Fails`, so that it need show only what changes.
fn example(rule: &Rule, heading: &str) -> Result<Vec<(String, Vec<u8>)>, Failed> {
    let mut files = if heading == "Passes" { example(rule, "Fails")? } else { Vec::new() };
    let (_, section) = rule.page.split_once(&format!("\n## {heading}\n")).ok_or(format!("no `## {heading}`"))?;
    let mut lines = section.lines();
    while let Some(line) = lines.next().filter(|line| !line.starts_with("## ")) {
        let fence = &line[..line.len() - line.trim_start_matches('`').len()];
        if fence.len() < 3 {
            continue;
        }
        let text: String = lines.by_ref().take_while(|line| *line != fence).flat_map(|line| [line, "\n"]).collect();
        match line.split(' ').collect::<Vec<_>>()[1..] {
            [] => {}
            [path] => files.push((path.to_owned(), text.into_bytes())),
            [path, "latin-1"] => files.push((path.to_owned(), text.chars().map(|letter| letter as u8).collect())),
            [path, "with-bom"] => files.push((path.to_owned(), format!("\u{feff}{text}").into_bytes())),
            [path, "removed"] => files.retain(|(known, _)| known != path),
            _ => return Err(format!("unknown info string: {line}").into()),
        }
    }
    Ok(files)
}

fn check(files: &[(String, Vec<u8>)]) -> Vec<Finding> {
    let folder = tempfile::tempdir().unwrap();
    let home = dunce::canonicalize(folder.path()).unwrap();
    for (path, bytes) in files {
        fs::create_dir_all(home.join(path).parent().unwrap()).unwrap();
        fs::write(home.join(path), bytes).unwrap();
    }
    let workspace =
        Workspace::new(Settings { working_dir: home.clone(), user_home: Some(home.clone()), ..Settings::default() });
    let analysis = Analysis::run(&workspace, &[home]);
    assert!(!analysis.checked.is_empty(), "no host reads the example");
    analysis.findings
}
