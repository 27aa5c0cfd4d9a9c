//! The formats for people: `full`, with source, and `concise`.

use std::io::{self, Write};
use std::ops::Range;

use anstyle::Style;
use codespan_reporting::diagnostic::{self, Diagnostic, Label, LabelStyle};
use codespan_reporting::files::{self, Files};
use codespan_reporting::term::{self, termcolor};
use promptls_lint::{Finding, Fix, Severity, Span, secrets};

use super::{Location, Report};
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
        out.write_all(buffer.as_slice())?;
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
    let mut excerpts = Excerpts(Vec::new());
    let mut labels = vec![excerpts.label(report, LabelStyle::Primary, finding.span)];
    for label in &finding.labels {
        labels
            .push(excerpts.label(report, LabelStyle::Secondary, label.span).with_message(inert::line(&label.message)));
    }
    let note = |fix: &Fix| format!("{}: {}", if fix.safe { "fix" } else { "unsafe fix" }, inert::line(&fix.title));
    let diagnostic = Diagnostic::new(looks(finding.severity).1)
        .with_code(finding.rule.name)
        .with_message(inert::line(&finding.message))
        .with_labels(labels)
        .with_notes(finding.fix.iter().map(note).collect());
    (excerpts, diagnostic)
}

/// The lines that one finding shows. Each stands in for its file, so that it can be masked, escaped and cut to size
/// while the header keeps the true line and column.
struct Excerpts(Vec<Excerpt>);

struct Excerpt {
    location: Location,
    name: String,
    text: String,
}

impl Excerpts {
    fn label(&mut self, report: &Report, style: LabelStyle, span: Span) -> Label<usize> {
        /// Bytes shown on either side of a span, and of the span itself.
        const REACH: usize = 120;
        let location = report.locate(span);
        let (document, index) = (&location.document, location.start.line - 1);
        let (source, starts) = (secrets::masked(document), document.line_starts());
        let line_start = (starts[index] as usize).max(document.bom_len());
        let line_end = starts.get(index + 1).map_or(source.len(), |&next| next as usize);
        let line_end = source[..line_end].trim_end_matches(['\n', '\r']).len().max(line_start);

        let start = span.start().clamp(line_start, line_end);
        let end = source.floor_char_boundary(span.end().clamp(start, line_end).min(start + REACH));
        let from = source.ceil_char_boundary(start.saturating_sub(REACH)).max(line_start);
        let to = source.floor_char_boundary(end + REACH).min(line_end);
        let mut text = if from > line_start { "…" } else { "" }.to_owned() + &inert::source(&source[from..to]);
        // Escapes lengthen the text.
        let shown =
            |offset: usize| usize::from(from > line_start) * "…".len() + inert::source(&source[from..offset]).len();
        let range = text.floor_char_boundary(shown(start))..text.floor_char_boundary(shown(end));
        text.extend((to < line_end).then_some('…'));

        let is_same = |known: &Excerpt| {
            (known.location.document.id, known.location.start.line, &known.text) == (span.file, index + 1, &text)
        };
        let excerpt = self.0.iter().position(is_same).unwrap_or_else(|| {
            self.0.push(Excerpt { name: inert::line(&location.file).into_owned(), location, text });
            self.0.len() - 1
        });
        Label::new(style, excerpt, range)
    }
}

impl<'a> Files<'a> for Excerpts {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, excerpt: usize) -> Result<&'a str, files::Error> {
        Ok(&self.0[excerpt].name)
    }

    fn source(&'a self, excerpt: usize) -> Result<&'a str, files::Error> {
        Ok(&self.0[excerpt].text)
    }

    fn line_index(&'a self, _: usize, _: usize) -> Result<usize, files::Error> {
        Ok(0)
    }

    fn line_number(&'a self, excerpt: usize, _: usize) -> Result<usize, files::Error> {
        Ok(self.0[excerpt].location.start.line)
    }

    fn column_number(&'a self, excerpt: usize, _: usize, _: usize) -> Result<usize, files::Error> {
        Ok(self.0[excerpt].location.start.column)
    }

    fn line_range(&'a self, excerpt: usize, line: usize) -> Result<Range<usize>, files::Error> {
        if line == 0 {
            Ok(0..self.0[excerpt].text.len())
        } else {
            Err(files::Error::LineTooLarge { given: line, max: 0 })
        }
    }
}
