//! The formats for people: `full`, with source, and `concise`.

use std::io::{self, Write};

use anstyle::Style;
use codespan_reporting::diagnostic::{self, Diagnostic, Label};
use codespan_reporting::term::{self, termcolor};
use promptls_lint::{Finding, Fix, Severity, say};

use super::Report;
use super::excerpts::Excerpts;
use crate::inert;
use crate::terminal::{self, BAD, BOLD, DOUBTFUL, PLACE, paint};

pub fn concise(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    for finding in report.findings() {
        let place = paint(BOLD, report.locate(finding.span));
        writeln!(out, "{place}: {}: {}", title(finding), inert::line(&finding.message))?;
    }
    Ok(())
}

pub fn full(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let config = term::Config::default();
    let mut buffer = if terminal::has_color() { termcolor::Buffer::ansi() } else { termcolor::Buffer::no_color() };
    for finding in report.findings() {
        // codespan has no word for a hint, so the first line is ours.
        writeln!(out, "{}: {}", title(finding), paint(BOLD, inert::line(&finding.message)))?;
        if !report.analysis.boundary.may_quote(&report.workspace.document(finding.span.file)) {
            writeln!(out, "  ┌─ {}\n", report.locate(finding.span))?;
            continue;
        }
        let (excerpts, diagnostic) = draw(report, finding);
        buffer.clear();
        term::emit_to_write_style(&mut buffer, &config, &excerpts, &diagnostic).map_err(io::Error::other)?;
        let snippet = buffer.as_slice().splitn(2, |&byte| byte == b'\n').last();
        out.write_all(snippet.unwrap_or_default())?;
    }
    Ok(())
}

/// Scripts and problem matchers read this, so it is not translated.
fn title(finding: &Finding) -> impl std::fmt::Display {
    let (style, _) = looks(finding.severity);
    paint(style, format!("{}[{}]", finding.severity.id(), finding.rule.name))
}

fn looks(severity: Severity) -> (Style, diagnostic::Severity) {
    match severity {
        Severity::Error => (BAD, diagnostic::Severity::Error),
        Severity::Warning => (DOUBTFUL, diagnostic::Severity::Warning),
        Severity::Hint => (PLACE, diagnostic::Severity::Help),
    }
}

fn draw(report: &Report, finding: &Finding) -> (Excerpts, Diagnostic<usize>) {
    let spans = [finding.span].into_iter().chain(finding.labels.iter().map(|label| label.span));
    let (excerpts, places) = Excerpts::of(report, spans);
    let others = places[1..].iter().zip(&finding.labels);
    let others = others
        .map(|((file, range), label)| Label::secondary(*file, range.clone()).with_message(inert::line(&label.message)));
    let note = |fix: &Fix| {
        let title = inert::line(&fix.title);
        if fix.safe { say!("fix: {title}", title) } else { say!("unsafe fix: {title}", title) }
    };
    let diagnostic = Diagnostic::new(looks(finding.severity).1)
        .with_label(Label::primary(places[0].0, places[0].1.clone()))
        .with_labels_iter(others)
        .with_notes(finding.fix.iter().map(note).collect());
    (excerpts, diagnostic)
}
