//! Findings, in each output format.

mod ci;
mod excerpts;
mod json;
mod junit;
mod sarif;
mod summary;
mod text;

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use promptls_lint::paths;
use promptls_lint::{Analysis, Document, Edit, Finding, Fix, Settings, Span, Workspace, secrets};
use serde::Serialize;

use crate::args::ReportFormat;

pub struct Report<'a> {
    workspace: &'a Workspace,
    analysis: &'a Analysis,
    findings: &'a [Finding],
}

/// A span as users count: from 1, in characters.
#[derive(Serialize)]
pub struct Location {
    #[serde(skip)]
    document: Arc<Document>,
    pub file: String,
    pub start: Point,
    end: Point,
}

#[derive(Clone, Copy, Serialize)]
pub struct Point {
    pub line: usize,
    column: usize,
}

impl<'a> Report<'a> {
    pub fn new(workspace: &'a Workspace, analysis: &'a Analysis) -> Report<'a> {
        Report { workspace, analysis, findings: &analysis.findings }
    }

    /// The report on some of the findings.
    pub fn only(self, findings: &'a [Finding]) -> Report<'a> {
        Report { findings, ..self }
    }

    pub fn write(&self, out: &mut dyn Write, format: ReportFormat) -> io::Result<()> {
        match format {
            ReportFormat::Full => text::full(out, self),
            ReportFormat::Concise => text::concise(out, self),
            ReportFormat::Json => crate::terminal::write_json(out, &self.json()),
            ReportFormat::Sarif => sarif::write(out, self),
            ReportFormat::Github => ci::github(out, self),
            ReportFormat::Gitlab => ci::gitlab(out, self),
            ReportFormat::Junit => junit::write(out, self),
        }
    }

    fn locate(&self, span: Span) -> Location {
        Location::of(self.workspace, span)
    }

    /// The message, and a line for each label, for formats that have no place for labels.
    fn with_labels(&self, finding: &Finding) -> Vec<String> {
        let labels = finding.labels.iter().map(|label| format!("{}: {}", self.locate(label.span), label.message));
        [finding.message.clone()].into_iter().chain(labels).collect()
    }

    /// The edits of a fix, unless printing them would show a credential.
    fn printable<'f>(&self, fix: &'f Fix) -> Option<&'f [Edit]> {
        (!secrets::is_revealing(self.workspace, fix)).then_some(&fix.edits)
    }
}

impl Location {
    pub fn of(workspace: &Workspace, span: Span) -> Location {
        let document = workspace.document(span.file);
        let (start, end) = (Point::at(&document, span.start()), Point::at(&document, span.end()));
        Location { file: path(&workspace.settings, &document.path), start, end, document }
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}:{}", crate::inert::path(&self.file), self.start.line, self.start.column)
    }
}

impl Point {
    /// As [`Document::line_and_column`], in constant time on a line of any length.
    fn at(document: &Document, offset: usize) -> Point {
        const BLOCK: usize = 1024;
        /// How many characters stand before each block of bytes.
        struct Counts(Vec<usize>);
        let line = document.line_index(offset);
        let start = (document.line_starts()[line] as usize).max(document.bom_len()).min(offset);
        let characters = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
        let bytes = document.text.as_bytes();
        let running = |sum: &mut usize, block| Some(std::mem::replace(sum, *sum + characters(block)));
        let before = |offset: usize| {
            let counts = document.memo(|| Counts(bytes.chunks(BLOCK).chain([&[][..]]).scan(0, running).collect()));
            counts.0[offset / BLOCK] + characters(&bytes[offset - offset % BLOCK..offset])
        };
        let column =
            if offset - start < BLOCK { characters(&bytes[start..offset]) } else { before(offset) - before(start) };
        Point { line: line + 1, column: column + 1 }
    }
}

/// A path as other programs take it: from the working directory if it lies there, else absolute.
pub fn path(settings: &Settings, path: &Path) -> String {
    paths::with_slashes(path.strip_prefix(&settings.working_dir).unwrap_or(path))
}

/// `file:line`, for a person.
pub fn file_and_line(workspace: &Workspace, span: Span) -> String {
    let document = workspace.document(span.file);
    format!("{}:{}", workspace.settings.show(&document.path), document.lines().line_of(span.start()) + 1)
}

/// The keys `file` and `line` of a source in JSON. The host's own text has neither.
#[derive(Default, Serialize)]
pub struct SourceLine {
    pub file: Option<String>,
    pub line: Option<usize>,
}

impl SourceLine {
    pub fn of(workspace: &Workspace, span: Option<Span>) -> SourceLine {
        let Some(span) = span else { return SourceLine::default() };
        let document = workspace.document(span.file);
        let line = document.lines().line_of(span.start()) + 1;
        SourceLine { file: Some(path(&workspace.settings, &document.path)), line: Some(line) }
    }
}
