//! The formats for people: `full`, with source, and `concise`.

use std::io::{self, Write};

use anstyle::Style;
use codespan_reporting::diagnostic::{self, Diagnostic, Label};
use codespan_reporting::term::{self, termcolor};
use promptls_lint::{Finding, Fix, Severity};

use super::Report;
use super::excerpts::Excerpts;
use crate::inert;
use crate::terminal::{self, BAD, BOLD, DOUBTFUL, PLACE, paint};

pub fn concise(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    report.findings.iter().try_for_each(|finding| {
        let (style, _) = looks(finding.severity);
        let title = paint(style, format!("{}[{}]", finding.severity.id(), finding.rule.name));
        writeln!(out, "{}: {title}: {}", paint(BOLD, report.locate(finding.span)), inert::line(&finding.message))
    })
}

pub fn full(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let config = term::Config::default();
    let mut buffer = if terminal::has_color() { termcolor::Buffer::ansi() } else { termcolor::Buffer::no_color() };
    for finding in report.findings {
        let (excerpts, diagnostic) = draw(report, finding);
        buffer.clear();
        term::emit_to_write_style(&mut buffer, &config, &excerpts, &diagnostic).map_err(io::Error::other)?;
        match finding.severity {
            // codespan has no hints, and the other formats and `promptls.toml` call them that.
            Severity::Hint => {
                out.write_all(String::from_utf8_lossy(buffer.as_slice()).replacen("help[", "hint[", 1).as_bytes())?
            }
            _ => out.write_all(buffer.as_slice())?,
        }
    }
    Ok(())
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
    let (excerpts, places) = Excerpts::of(report.workspace, spans);
    let others = places[1..].iter().zip(&finding.labels);
    let others = others
        .map(|((file, range), label)| Label::secondary(*file, range.clone()).with_message(inert::line(&label.message)));
    let note = |fix: &Fix| format!("{}: {}", if fix.safe { "fix" } else { "unsafe fix" }, inert::line(&fix.title));
    let diagnostic = Diagnostic::new(looks(finding.severity).1)
        .with_code(finding.rule.name)
        .with_message(inert::line(&finding.message))
        .with_label(Label::primary(places[0].0, places[0].1.clone()))
        .with_labels_iter(others)
        .with_notes(finding.fix.iter().map(note).collect());
    (excerpts, diagnostic)
}
