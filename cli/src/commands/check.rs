//! `promptls check`.

use promptls_lint::Finding;

use crate::args::{Check, ReportFormat};
use crate::{Outcome, Verdict, report, setup, terminal};

pub fn run(arguments: &Check) -> Outcome {
    let settings = arguments.setup.settings()?;
    let mut paths: Vec<_> =
        arguments.paths.iter().map(|path| setup::existing(&settings, path)).collect::<Result<_, _>>()?;
    if paths.is_empty() {
        paths.push(settings.working_dir.clone());
    }
    let (workspace, analysis) = super::analyse(settings, &paths);
    let place = |span: promptls_lint::Span, offset| workspace.document(span.file).line_and_column(offset);
    let point = |(line, column): (usize, usize)| serde_json::json!({ "line": line, "column": column });
    let diagnostic = |finding: &Finding| {
        serde_json::json!({
            "rule": finding.rule.name, "severity": finding.severity.id(), "message": finding.message,
            "file": report::path(&workspace.settings, &workspace.document(finding.span.file).path),
            "start": point(place(finding.span, finding.span.start())),
            "end": point(place(finding.span, finding.span.end())),
        })
    };
    let diagnostics: Vec<_> = analysis.findings.iter().map(diagnostic).collect();
    match arguments.output_format {
        ReportFormat::Json => terminal::print_json(&serde_json::json!({ "diagnostics": diagnostics }))?,
        ReportFormat::Full | ReportFormat::Concise => terminal::print(|out| {
            analysis.findings.iter().try_for_each(|finding| {
                let file = report::path(&workspace.settings, &workspace.document(finding.span.file).path);
                let (line, column) = place(finding.span, finding.span.start());
                let (severity, rule) = (finding.severity.id(), finding.rule.name);
                writeln!(out, "{file}:{line}:{column}: {severity}[{rule}]: {}", finding.message)
            })
        })?,
    }
    analysis.skipped.iter().for_each(terminal::note);
    Ok(Verdict::faulty_if(analysis.findings.iter().any(Finding::is_error)))
}
