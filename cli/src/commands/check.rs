//! `promptls check`.

use std::io::{self, IsTerminal, Read};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use miette::{IntoDiagnostic, Result, WrapErr, ensure};
use promptls_lint::explain::Context;
use promptls_lint::{Analysis, Settings, Severity, Workspace, limits};
use promptls_lsp::watch::Watcher;

use super::fix;
use crate::args::Check;
use crate::report::Report;
use crate::{Outcome, Verdict, setup, terminal};

pub fn run(arguments: &Check) -> Outcome {
    // Exiting frees it far faster.
    let mut workspace = ManuallyDrop::new(Workspace::new(settings(arguments)?));
    let paths = paths(arguments, &workspace.settings)?;
    if arguments.stdin_filename.is_some() {
        workspace.set_buffer(&paths[0], Some(standard_input()?.into()));
    }
    if arguments.watch {
        return watch(arguments, &paths);
    }
    if arguments.diff {
        return fix::preview(arguments, &mut workspace, &paths);
    }
    if arguments.fix {
        return fix::apply(arguments, &mut workspace, &paths);
    }
    let mut analysis = ManuallyDrop::new(Analysis::run(&workspace, &paths));
    report(arguments, &workspace, &mut analysis)
}

/// Prints the findings, and then the summary.
pub(super) fn report(arguments: &Check, workspace: &Workspace, analysis: &mut Analysis) -> Outcome {
    choose_hints(arguments, workspace, analysis);
    let report = Report::new(workspace, analysis);
    terminal::print(|out| report.write(out, arguments.output_format))?;
    terminal::note(report.summary(arguments.unsafe_fixes));
    Ok(verdict(arguments, analysis))
}

pub(super) fn verdict(arguments: &Check, analysis: &Analysis) -> Verdict {
    let failing = if arguments.deny_warnings { Severity::Warning } else { Severity::Error };
    Verdict::faulty_if(analysis.findings.iter().any(|finding| finding.severity >= failing))
}

pub(super) fn choose_hints(arguments: &Check, workspace: &Workspace, analysis: &mut Analysis) {
    if arguments.hints || arguments.select.iter().any(|rule| rule.severity == Severity::Hint) {
        analysis.add_shadowed(workspace, &Context::default());
    } else {
        analysis
            .findings
            .retain(|finding| finding.severity != Severity::Hint || arguments.select.contains(&finding.rule));
    }
}

fn watch(arguments: &Check, paths: &[PathBuf]) -> Outcome {
    /// An editor saves a file in several steps.
    const SETTLING: Duration = Duration::from_millis(50);
    let mut watcher = Watcher::new().into_diagnostic().wrap_err("Cannot watch for changes")?;
    loop {
        // A new workspace each time, since the change may be to the settings.
        let mut workspace = Workspace::new(settings(arguments)?);
        if io::stdout().is_terminal() {
            terminal::print(|out| write!(out, "\x1b[2J\x1b[H"))?;
        }
        let mut analysis = Analysis::run(&workspace, paths);
        let verdict = report(arguments, &workspace, &mut analysis)?;
        if terminal::is_closed() {
            return Ok(verdict);
        }
        // What the workspace has read is what is watched.
        workspace.settings.registry_files().iter().for_each(|file| drop(workspace.read_path(file)));
        terminal::note("Watching for changes.");
        watcher.wait_for_change(&mut workspace);
        thread::sleep(SETTLING);
    }
}

fn settings(arguments: &Check) -> Result<Settings> {
    let start = arguments.stdin_filename.as_ref().or(arguments.paths.first());
    let mut settings = arguments.setup.settings(start.map(PathBuf::as_path))?;
    settings.selected_rules = arguments.select.iter().map(|rule| rule.name).collect();
    settings.ignored_rules = arguments.ignore.iter().map(|rule| rule.name).collect();
    Ok(settings)
}

fn paths(arguments: &Check, settings: &Settings) -> Result<Vec<PathBuf>> {
    let is_dash = |path: &PathBuf| path == Path::new("-");
    if let Some(name) = &arguments.stdin_filename {
        ensure!(arguments.paths.iter().all(is_dash), "`--stdin-filename` checks standard input alone. Name no path.");
        return Ok(vec![setup::absolute(settings, name)]);
    }
    ensure!(!arguments.paths.iter().any(is_dash), "To check standard input, name its file with `--stdin-filename`.");
    let implied =
        [PathBuf::from(".")].into_iter().chain(arguments.setup.home.clone()).chain(arguments.setup.config.clone());
    let written = if arguments.paths.is_empty() { &implied.collect() } else { &arguments.paths };
    written.iter().map(|path| setup::existing(settings, path)).collect()
}

fn standard_input() -> Result<String> {
    let text = io::read_to_string(io::stdin().take(limits::FILE_BYTES + 1));
    let text = text.into_diagnostic().wrap_err("Cannot read standard input")?;
    ensure!(text.len() as u64 <= limits::FILE_BYTES, "Standard input is over {} MiB.", limits::FILE_BYTES >> 20);
    Ok(text)
}
