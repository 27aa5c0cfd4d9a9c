//! `promptls check --fix` and `--diff`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use miette::miette;
use promptls_lint::fix::{Change, Settled, settle};
use promptls_lint::wording::{code, count};
use promptls_lint::{Analysis, Finding, Fix, Severity, Workspace, secrets};

use super::check;
use crate::args::{Check, ReportFormat};
use crate::atomic::{self, Expected};
use crate::report::{self, Report};
use crate::terminal::{self, BOLD, PLACE, paint};
use crate::{Outcome, Verdict, inert};

pub fn apply(arguments: &Check, workspace: &mut Workspace, paths: &[PathBuf]) -> Outcome {
    let Settled { changes, fixes, mut analysis } = fix_in_memory(arguments, workspace, paths);
    if arguments.stdin_filename.is_some() {
        return filter(arguments, workspace, &mut analysis, paths);
    }
    let mut failures = Vec::new();
    for (Change { new, .. }, written) in changes.iter().zip(write_all(&changes)) {
        if let Err(error) = written {
            failures.push(format!("{} was left as it is: {error}.", code(workspace.settings.show(&new.path))));
            workspace.set_buffer(&new.path, None);
        }
    }
    if failures.is_empty() {
        let verdict = check::report(arguments, workspace, &mut analysis);
        if fixes > 0 {
            terminal::note(format_args!("Fixed {} in {}.", count(fixes, "finding"), count(changes.len(), "file")));
        }
        return verdict;
    }
    check::report(arguments, workspace, &mut Analysis::run(workspace, paths))?;
    let (fixed, all) = (changes.len() - failures.len(), count(changes.len(), "file"));
    Err(miette!("Fixed {fixed} of {all}.\n{}", inert::text(&failures.join("\n"))).into())
}

/// The outcomes, in order. A write mostly waits for the disk, which can settle many at once.
fn write_all(changes: &[Change]) -> Vec<io::Result<()>> {
    const WRITERS: usize = 32;
    let write = |Change { old, new }: &Change| {
        atomic::write(&new.path, &new.text, old.as_ref().map_or(Expected::Nothing, |old| Expected::Text(&old.text)))
    };
    thread::scope(|scope| {
        let shares = changes.chunks(changes.len().div_ceil(WRITERS).max(1));
        let writers: Vec<_> =
            shares.map(|share| scope.spawn(move || Vec::from_iter(share.iter().map(write)))).collect();
        writers.into_iter().flat_map(|writer| writer.join().expect("a write does not panic")).collect()
    })
}

/// Prints the fixed standard input, exactly, for the caller to save.
fn filter(arguments: &Check, workspace: &Workspace, analysis: &mut Analysis, paths: &[PathBuf]) -> Outcome {
    let document = workspace.read_path(&paths[0]).ok_or_else(|| miette!("`--stdin-filename` names a folder."))?;
    terminal::print(|out| out.write_all(document.text.as_bytes()))?;
    check::choose_hints(arguments, workspace, analysis);
    let format =
        if arguments.output_format == ReportFormat::Full { ReportFormat::Concise } else { arguments.output_format };
    let _ = Report::new(workspace, analysis).write(&mut anstream::stderr(), format);
    Ok(check::verdict(arguments, analysis))
}

pub fn preview(arguments: &Check, workspace: &mut Workspace, paths: &[PathBuf]) -> Outcome {
    let Settled { changes, fixes, mut analysis } = fix_in_memory(arguments, workspace, paths);
    let mut is_masked = false;
    terminal::print(|out| changes.iter().try_for_each(|change| write_diff(out, workspace, change, &mut is_masked)))?;
    terminal::note(format_args!("Would fix {} in {}.", count(fixes, "finding"), count(changes.len(), "file")));
    if is_masked {
        terminal::note("Credentials are masked, so apply this with `--fix`, not as a patch.");
    }
    check::choose_hints(arguments, workspace, &mut analysis);
    terminal::note(Report::new(workspace, &analysis).summary_after_fixes(arguments.unsafe_fixes));
    Ok(if changes.is_empty() { check::verdict(arguments, &analysis) } else { Verdict::Faulty })
}

fn fix_in_memory(arguments: &Check, workspace: &mut Workspace, paths: &[PathBuf]) -> Settled {
    let piped = arguments.stdin_filename.as_ref().and_then(|_| workspace.read_path(&paths[0]));
    let wanted = |finding: &Finding, fix: &Fix| {
        let stays_in = |file| fix.creates.is_none() && fix.edits.iter().all(|edit| edit.span.file == file);
        (fix.safe || arguments.unsafe_fixes)
            && (finding.severity != Severity::Hint || arguments.hints || arguments.select.contains(&finding.rule))
            && piped.as_ref().is_none_or(|document| stays_in(document.id))
    };
    settle(workspace, paths, wanted)
}

fn write_diff(out: &mut dyn Write, workspace: &Workspace, change: &Change, is_masked: &mut bool) -> io::Result<()> {
    let path = report::path(&workspace.settings, &change.new.path);
    let path = inert::line(&path);
    let (label, [old, new]) = match &change.old {
        Some(old) => (format!("a/{path}"), secrets::mask_both(old, &change.new)),
        None => ("/dev/null".to_owned(), [String::new(), secrets::masked(&change.new).to_owned()]),
    };
    // `patch` ends a name at a space, unless a tab follows it.
    let end = if path.contains(' ') { "\t" } else { "" };
    writeln!(out, "{}", paint(BOLD, format_args!("--- {label}{end}\n+++ b/{path}{end}")))?;
    // Past the deadline the diff is longer than it need be, and still right.
    let diff = similar::TextDiff::configure().timeout(Duration::from_millis(500)).diff_lines(&old, &new);
    let hunks = diff.unified_diff().to_string();
    *is_masked |= new != *change.new.text && hunks.contains("***");
    for line in inert::text(&hunks).split_inclusive('\n') {
        let style = match line.as_bytes()[0] {
            b'+' => AnsiColor::Green.on_default(),
            b'-' => AnsiColor::Red.on_default(),
            b'@' => PLACE,
            _ => Style::new(),
        };
        write!(out, "{}", paint(style, line))?;
    }
    Ok(())
}
