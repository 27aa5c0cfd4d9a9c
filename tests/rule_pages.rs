//! Runs the examples on each rule's page.
//!
//! Under `## Fails` and `## Passes`, each code block is a file: its info string is a language and a path from `~`.
//! A block with no path is an illustration.

#[path = "support/mod.rs"]
mod support;

use std::path::PathBuf;

use libtest_mimic::{Arguments, Failed, Trial};
use promptls_lint::rules::{self, Rule};
use promptls_lint::{Analysis, Finding, Fix, Severity, Workspace, fix, suppression};
use support::Tree;

enum Content {
    Bytes(Vec<u8>),
    /// Where a symbolic link points.
    Link(String),
}

fn main() -> std::process::ExitCode {
    let mut trials = vec![Trial::test("remedies_are_as_recorded", remedies_are_as_recorded)];
    for &rule in rules::ALL {
        let of_rule = [
            Trial::test(format!("{}::fails", rule.name), || fails(rule)),
            Trial::test(format!("{}::passes", rule.name), || passes(rule)),
            Trial::test(format!("{}::is_mended_by_its_fixes", rule.name), || is_mended_by_its_fixes(rule)),
            Trial::test(format!("{}::can_be_suppressed", rule.name), || can_be_suppressed(rule)),
        ];
        trials.extend(of_rule.map(|trial| trial.with_ignored_flag(needs_links(rule) && !cfg!(unix))));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn needs_links(rule: &Rule) -> bool {
    rule.page.lines().any(|line| line.starts_with("```") && line.ends_with(" link"))
}

/// The other tests pass if a remedy vanishes, so this one records which each example has.
fn remedies_are_as_recorded() -> Result<(), Failed> {
    let mut table = String::new();
    for &rule in rules::ALL.iter().filter(|rule| !needs_links(rule)) {
        let tree = home_with(&example(rule, "Fails")?);
        let workspace = tree.workspace();
        let analysis = analyse(rule, &workspace, std::slice::from_ref(&tree.root));
        let first = analysis.findings.first();
        let has_fix = analysis.findings.iter().any(|finding| finding.fix.is_some());
        let has_comment = first.is_some_and(|first| comment_for(&workspace, &analysis, first).is_some());
        let fix = if has_fix { "a fix" } else { "no fix" };
        let silencer = if has_comment { "a comment" } else { "promptls.toml" };
        table += &format!("{}: {fix}, silenced by {silencer}\n", rule.name);
    }
    insta::assert_snapshot!("remedies", table);
    Ok(())
}

fn fails(rule: &Rule) -> Result<(), Failed> {
    let findings = check(rule, "Fails")?;
    match !findings.is_empty() && findings.iter().all(|finding| finding.rule == rule) {
        true => Ok(()),
        false => Err(format!("expected this rule alone, found {findings:#?}").into()),
    }
}

fn passes(rule: &Rule) -> Result<(), Failed> {
    match check(rule, "Passes")?.as_slice() {
        [] => Ok(()),
        findings => Err(format!("expected nothing, found {findings:#?}").into()),
    }
}

/// With LF and with CRLF, the fixes remove their findings, add no error and leave nothing to fix.
fn is_mended_by_its_fixes(rule: &Rule) -> Result<(), Failed> {
    for line_end in ["\n", "\r\n"] {
        let mut files = example(rule, "Fails")?;
        for (_, content) in &mut files {
            let Content::Bytes(bytes) = content else { continue };
            *bytes = bytes.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(line_end.as_bytes());
        }
        let tree = home_with(&files);
        let (mut workspace, paths) = (tree.workspace(), [tree.root.clone()]);
        let before = Analysis::run(&workspace, &paths).findings;
        let unfixable = before.iter().filter(|finding| finding.fix.is_none()).count();
        let fixed = fix::fix_all(&mut workspace, &paths, |_, _| true, |_| true);
        let after = fixed.analysis.findings;
        let left = after.iter().filter(|finding| finding.rule == rule).count();
        let is_wrong = |finding: &Finding| finding.fix.is_some() || finding.is_error() && finding.rule != rule;
        if left > unfixable || after.iter().any(is_wrong) {
            return Err(format!("the fixes of {before:#?} leave {after:#?}").into());
        }
        for change in
            fixed.changes.iter().filter(|change| change.old.as_ref().is_some_and(|old| old.text.contains('\n')))
        {
            assert_eq!(change.new.text.matches(line_end).count(), change.new.text.matches('\n').count());
        }
    }
    Ok(())
}

/// The comment that an editor offers silences the finding and causes no other. Where none fits, `promptls.toml` does.
fn can_be_suppressed(rule: &Rule) -> Result<(), Failed> {
    let tree = home_with(&example(rule, "Fails")?);
    let (mut workspace, paths) = (tree.workspace(), [tree.root.clone()]);
    let analysis = analyse(rule, &workspace, &paths);
    let first = analysis.findings.first().ok_or("the example has no finding")?;
    let document = workspace.document(first.span.file);
    match comment_for(&workspace, &analysis, first) {
        Some(fix) => workspace.set_buffer(&document.path, Some(fix::apply(&document.text, &[&fix.edits[0]]).into())),
        None => workspace.set_buffer(&tree.path("promptls.toml"), Some(format!("rules.{} = 'off'", rule.name).into())),
    };
    let after = analyse(rule, &workspace, &paths).findings;
    match after.len() < analysis.findings.len() && after.iter().all(|finding| finding.rule == rule) {
        true => Ok(()),
        false => Err(format!("the suppression leaves {after:#?}").into()),
    }
}

fn comment_for(workspace: &Workspace, analysis: &Analysis, finding: &Finding) -> Option<Fix> {
    let kind = analysis.kinds(finding.span.file).next()?;
    suppression::comment_fix(&workspace.document(finding.span.file), kind, finding.rule, finding.span)
}

/// The files under a heading. `Passes` starts from those of `Fails`, so that it need show only what changes.
fn example(rule: &Rule, heading: &str) -> Result<Vec<(String, Content)>, Failed> {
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
            [path] => files.push((path.to_owned(), Content::Bytes(text.into_bytes()))),
            [path, "latin-1"] => {
                files.push((path.to_owned(), Content::Bytes(text.chars().map(|letter| letter as u8).collect())))
            }
            [path, "with-bom"] => files.push((path.to_owned(), Content::Bytes(format!("\u{feff}{text}").into_bytes()))),
            [path, "link"] => files.push((path.to_owned(), Content::Link(text.trim().to_owned()))),
            [path, "removed"] => files.retain(|(known, _)| known != path),
            _ => return Err(format!("unknown info string: {line}").into()),
        }
    }
    Ok(files)
}

fn check(rule: &Rule, heading: &str) -> Result<Vec<Finding>, Failed> {
    let tree = home_with(&example(rule, heading)?);
    let (workspace, paths) = (tree.workspace(), [tree.root.clone()]);
    let analysis = analyse(rule, &workspace, &paths);
    assert!(!analysis.checked.is_empty(), "no host reads the example");
    Ok(analysis.findings)
}

/// With the hints that an editor would add, if a hint is what the example is about.
fn analyse(rule: &Rule, workspace: &Workspace, paths: &[PathBuf]) -> Analysis {
    let mut analysis = Analysis::run(workspace, paths);
    if rule.severity == Severity::Hint {
        analysis.add_shadowed(workspace, &Default::default());
    }
    analysis
}

fn home_with(files: &[(String, Content)]) -> Tree {
    let tree = Tree::new(&[]);
    for (path, content) in files {
        match content {
            Content::Bytes(bytes) => tree.write(path, bytes),
            Content::Link(target) => tree.symlink(path, target),
        }
    }
    tree
}
