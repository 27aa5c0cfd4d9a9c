//! `promptls check --fix` and `--diff`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anstyle::Style;
use miette::miette;
use promptls_lint::fix::{self, Change, Fixed};
use promptls_lint::wording::code;
use promptls_lint::{Analysis, Finding, Fix, Severity, Workspace, say, say_count, secrets};

use super::check;
use crate::args::{Check, ReportFormat};
use crate::atomic::{self, Expected};
use crate::report::{self, Report};
use crate::terminal::{self, ADDED, BOLD, PLACE, REMOVED, paint};
use crate::{Outcome, Verdict, inert};

pub fn apply(arguments: &Check, workspace: &mut Workspace, paths: &[PathBuf]) -> Outcome {
    let Fixed { changes, fixes, analysis } = fix_in_memory(arguments, workspace, paths);
    if arguments.stdin_filename.is_some() {
        return filter(arguments, workspace, &analysis, &paths[0]);
    }
    let mut failures = Vec::new();
    for Change { old, new } in &changes {
        let file = code(workspace.settings.show(&new.path));
        let expected = old.as_ref().map_or(Expected::Nothing, |old| Expected::Text(&old.text));
        match atomic::write(&new.path, &new.text, expected) {
            Ok(()) if old.is_some() => terminal::note(say!("Changed {file}.", file)),
            Ok(()) => terminal::note(say!("Created {file}.", file)),
            Err(reason) => {
                failures.push(say!("{file} was left as it is: {reason}.", file, reason));
                workspace.set_buffer(&new.path, None);
            }
        }
    }
    if failures.is_empty() {
        let verdict = check::publish(arguments, &Report::new(workspace, &analysis));
        if fixes > 0 {
            terminal::note(say!(
                "Fixed {findings} in {files}.",
                findings = findings(fixes),
                files = files(changes.len())
            ));
        }
        return verdict;
    }
    check::publish(arguments, &Report::new(workspace, &check::analyse(arguments, workspace, paths)))?;
    let tally = say!("Fixed {fixed} of {files}.", fixed = changes.len() - failures.len(), files = files(changes.len()));
    Err(miette!("{tally}\n{}", inert::text(&failures.join("\n"))).into())
}

/// Prints the fixed standard input, exactly, for the caller to save.
fn filter(arguments: &Check, workspace: &Workspace, analysis: &Analysis, path: &Path) -> Outcome {
    let document =
        workspace.read_path(path).ok_or_else(|| miette!("{}", say!("`--stdin-filename` names a folder.")))?;
    terminal::print(|out| out.write_all(document.text.as_bytes()))?;
    let format = match arguments.output_format {
        ReportFormat::Full => ReportFormat::Concise,
        other => other,
    };
    let report = Report::new(workspace, analysis);
    let _ = report.write(&mut anstream::stderr(), format);
    Ok(check::verdict(arguments, &report))
}

pub fn preview(arguments: &Check, workspace: &mut Workspace, paths: &[PathBuf]) -> Outcome {
    let Fixed { changes, fixes, analysis } = fix_in_memory(arguments, workspace, paths);
    let quotable = changes.iter().filter(|change| analysis.boundary.may_quote(&change.new));
    let patches: Vec<Patch> = quotable.map(|change| Patch::of(workspace, change)).collect();
    terminal::print(|out| patches.iter().try_for_each(|patch| patch.write(out)))?;
    terminal::note(say!("Would fix {findings} in {files}.", findings = findings(fixes), files = files(changes.len())));
    if patches.iter().any(|patch| patch.is_masked) {
        terminal::note(say!("Credentials are masked, so apply this with `--fix`, not as a patch."));
    } else if patches.len() < changes.len() || patches.iter().any(|patch| !patch.applies) {
        terminal::note(say!(
            "Some text is escaped or lies outside this folder, so apply this with `--fix`, not as a patch."
        ));
    }
    let report = Report::new(workspace, &analysis);
    terminal::note(report.summary_after_fixes(arguments.unsafe_fixes));
    Ok(if changes.is_empty() { check::verdict(arguments, &report) } else { Verdict::Faulty })
}

fn fix_in_memory(arguments: &Check, workspace: &mut Workspace, paths: &[PathBuf]) -> Fixed {
    let boundary = Analysis::load(workspace, paths).boundary;
    let piped = arguments.stdin_filename.as_ref().map(|_| workspace.real_path(&paths[0]));
    let may_write = |path: &Path| match &piped {
        Some(piped) => path == piped,
        None => boundary.may_write(path),
    };
    let is_wanted = |finding: &Finding, fix: &Fix| {
        let is_reported =
            finding.severity != Severity::Hint || arguments.hints || arguments.select.contains(&finding.rule);
        is_reported && (fix.safe || arguments.unsafe_fixes)
    };
    let mut fixed = fix::fix_all(workspace, paths, is_wanted, may_write);
    check::choose_hints(arguments, workspace, &mut fixed.analysis);
    fixed
}

fn findings(count: usize) -> String {
    say_count!(count, "{count} finding", "{count} findings")
}

fn files(count: usize) -> String {
    say_count!(count, "{count} file", "{count} files")
}

/// The unified diff of one file, fit to be shown.
struct Patch {
    header: String,
    hunks: String,
    is_masked: bool,
    /// Whether `git apply` in the working folder makes the same change of it.
    applies: bool,
}

impl Patch {
    fn of(workspace: &Workspace, Change { old, new }: &Change) -> Patch {
        let path = report::path(&workspace.settings, &new.path);
        let name = inert::line(&path);
        let (old_name, [old_masked, new_masked]) = match old {
            Some(old) => (format!("a/{name}"), secrets::mask_both(old, new)),
            None => ("/dev/null".to_owned(), [String::new(), secrets::masked(new).to_owned()]),
        };
        // `patch` ends a name at a space, unless a tab follows it.
        let end = if name.contains(' ') { "\t" } else { "" };
        let exact = hunks(old.as_ref().map_or("", |old| &old.text), &new.text);
        let masked = hunks(&old_masked, &new_masked);
        let shown = inert::text(&masked).into_owned();
        Patch {
            header: format!("--- {old_name}{end}\n+++ b/{name}{end}"),
            is_masked: masked != exact,
            applies: shown == exact && !exact.is_empty() && name == path && Path::new(&path).is_relative(),
            hunks: shown,
        }
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", paint(BOLD, &self.header))?;
        for line in self.hunks.split_inclusive('\n') {
            let style = match line.as_bytes()[0] {
                b'+' => ADDED,
                b'-' => REMOVED,
                b'@' => PLACE,
                _ => Style::new(),
            };
            write!(out, "{}", paint(style, line))?;
        }
        Ok(())
    }
}

/// Past the deadline the diff is longer than it need be, and still right.
fn hunks(old: &str, new: &str) -> String {
    let diff = similar::TextDiff::configure().timeout(Duration::from_millis(500)).diff_lines(old, new);
    diff.unified_diff().to_string()
}
