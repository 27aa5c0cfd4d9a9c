//! `promptls check`.

use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use miette::{IntoDiagnostic, Result, WrapErr, bail};
use promptls_lint::diff::{self, Version};
use promptls_lint::explain::Context;
use promptls_lint::wording::code;
use promptls_lint::{Analysis, Settings, Severity, Workspace, limits, say};
use promptls_lsp::watch::Watcher;

use super::{fix, keep};
use crate::args::{Check, ReportFormat};
use crate::atomic::{self, Expected};
use crate::git::Repository;
use crate::report::Report;
use crate::{Outcome, Verdict, setup, terminal};

pub fn run(arguments: &Check) -> Outcome {
    let workspace = keep(Workspace::new(settings(arguments)?));
    let paths = paths(arguments, &workspace.settings)?;
    if arguments.stdin_filename.is_some() {
        workspace.set_buffer(&paths[0], Some(standard_input()?.into()));
    }
    if arguments.watch {
        return watch(arguments, &paths);
    }
    if arguments.diff {
        return fix::preview(arguments, workspace, &paths);
    }
    if arguments.fix {
        return fix::apply(arguments, workspace, &paths);
    }
    if let Some(revision) = &arguments.since {
        return since(arguments, workspace, &paths, revision);
    }
    publish(arguments, &Report::new(workspace, keep(analyse(arguments, workspace, &paths))))
}

pub(super) fn analyse(arguments: &Check, workspace: &Workspace, paths: &[PathBuf]) -> Analysis {
    let mut analysis = Analysis::run(workspace, paths);
    choose_hints(arguments, workspace, &mut analysis);
    analysis
}

pub(super) fn choose_hints(arguments: &Check, workspace: &Workspace, analysis: &mut Analysis) {
    if arguments.hints || arguments.select.iter().any(|rule| rule.severity == Severity::Hint) {
        analysis.add_shadowed(workspace, &Context::default());
    } else {
        let findings = &mut analysis.findings;
        findings.retain(|finding| finding.severity != Severity::Hint || arguments.select.contains(&finding.rule));
    }
}

/// Prints the findings, and then the summary.
pub(super) fn publish(arguments: &Check, report: &Report) -> Outcome {
    let format = if arguments.output_file.is_some() { ReportFormat::Full } else { arguments.output_format };
    terminal::print(|out| report.write(out, format))?;
    if let Some(file) = &arguments.output_file {
        let written = save(report, arguments.output_format, file);
        let why = || say!("Cannot write {file}.", file = code(file.to_string_lossy()));
        written.into_diagnostic().wrap_err_with(why)?;
    }
    terminal::note(report.summary(arguments.unsafe_fixes));
    if report.has_masked() {
        terminal::note_masking();
    }
    Ok(verdict(arguments, report))
}

/// A link at `file` is replaced and not followed, since the checked repository may have put it there.
fn save(report: &Report, format: ReportFormat, file: &Path) -> io::Result<()> {
    let mut text = Vec::new();
    report.write(&mut text, format)?;
    let text = anstream::adapter::strip_str(&String::from_utf8_lossy(&text)).to_string();
    atomic::write(&std::path::absolute(file)?, &text, Expected::Anything)
}

pub(super) fn verdict(arguments: &Check, report: &Report) -> Verdict {
    let counts = report.counts();
    let has_warned = counts.warnings > 0 || !report.has_checked_anything();
    Verdict::faulty_if(counts.errors > 0 || (arguments.deny_warnings && has_warned))
}

fn since(arguments: &Check, workspace: &Workspace, paths: &[PathBuf], revision: &str) -> Outcome {
    let folder = paths[0].ancestors().find(|above| above.is_dir()).unwrap_or(&paths[0]);
    let revision = Repository::around(folder)?.revision(revision)?;
    let analysis = keep(analyse(arguments, workspace, paths));
    // Today's settings hold for both, so that adding a `promptls.toml` does not make old findings new.
    let old_workspace = &*keep(workspace.anew_over(revision.files.clone()));
    let old_analysis = keep(analyse(arguments, old_workspace, paths));
    revision.ensure_whole()?;
    let before = Version { workspace: old_workspace, analysis: old_analysis };
    let is_new = diff::new_findings(before, Version { workspace, analysis });
    let mut report = Report::new(workspace, analysis);
    report.keep_new(&is_new, revision.name);
    publish(arguments, &report)
}

fn watch(arguments: &Check, paths: &[PathBuf]) -> Outcome {
    /// An editor saves a file in several steps.
    const SETTLING: Duration = Duration::from_millis(50);
    let mut watcher = Watcher::new().unwrap_or_else(Watcher::polling);
    loop {
        // A new workspace each time, since the change may be to the settings.
        let mut workspace = Workspace::new(settings(arguments)?);
        if io::stdout().is_terminal() {
            terminal::print(|out| write!(out, "\x1b[2J\x1b[H"))?;
        }
        let verdict = publish(arguments, &Report::new(&workspace, &analyse(arguments, &workspace, paths)))?;
        if terminal::is_closed() {
            return Ok(verdict);
        }
        // What the workspace has read is what is watched.
        for file in workspace.settings.registry_files() {
            workspace.read_path(&file);
        }
        terminal::note(say!("Watching for changes."));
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

/// There is at least one.
fn paths(arguments: &Check, settings: &Settings) -> Result<Vec<PathBuf>> {
    let is_dash = |path: &PathBuf| path == Path::new("-");
    if let Some(name) = &arguments.stdin_filename {
        if !arguments.paths.iter().all(is_dash) {
            bail!("{}", say!("`--stdin-filename` checks standard input alone. Name no path."));
        }
        return Ok(vec![settings.absolute(name)]);
    }
    if arguments.paths.iter().any(is_dash) {
        bail!("{}", say!("To check standard input, name its file with `--stdin-filename`."));
    }
    let mut written = arguments.paths.clone();
    if written.is_empty() {
        written.push(PathBuf::from("."));
        written.extend(arguments.setup.home.clone());
        written.extend(arguments.setup.config.clone());
    }
    written.iter().map(|path| setup::existing(settings, path)).collect()
}

fn standard_input() -> Result<String> {
    let text = io::read_to_string(io::stdin().take(limits::FILE_BYTES + 1));
    let text = text.into_diagnostic().wrap_err_with(|| say!("Cannot read standard input."))?;
    if text.len() as u64 > limits::FILE_BYTES {
        bail!("{}", say!("Standard input is over {most} MiB.", most = limits::FILE_BYTES >> 20));
    }
    Ok(text)
}
