//! Findings, in each output format.

mod ci;
mod excerpts;
mod fingerprints;
mod json;
mod junit;
mod sarif;
mod summary;
mod text;

use std::cell::Cell;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use promptls_lint::agent::Audience;
use promptls_lint::{Analysis, Document, Edit, Finding, Fix, Settings, Span, Workspace, paths, say, secrets};
use serde::Serialize;
use serde_json::{Value, json};

use crate::args::ReportFormat;

pub struct Report<'a> {
    workspace: &'a Workspace,
    analysis: &'a Analysis,
    /// The indices of the analysis's findings that are reported.
    shown: Vec<usize>,
    /// The revision that has the findings which are not shown.
    baseline: Option<String>,
    has_masked: Cell<bool>,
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
        let shown = (0..analysis.findings.len()).collect();
        Report { workspace, analysis, shown, baseline: None, has_masked: Cell::new(false) }
    }

    pub fn retain(&mut self, is_shown: impl Fn(&Finding) -> bool) {
        self.shown.retain(|&index| is_shown(&self.analysis.findings[index]));
    }

    /// `is_new` says for each finding of the analysis whether `revision` lacks it.
    pub fn keep_new(&mut self, is_new: &[bool], revision: String) {
        self.shown.retain(|&index| is_new[index]);
        self.baseline = Some(revision);
    }

    pub fn findings(&self) -> impl Iterator<Item = &'a Finding> {
        self.shown.iter().map(|&index| &self.analysis.findings[index])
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

    /// Whether a credential was hidden in what has been written.
    pub fn has_masked(&self) -> bool {
        self.has_masked.get() || self.findings().any(|finding| finding.is_masked)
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
        if secrets::is_revealing(self.workspace, fix) {
            self.has_masked.set(true);
            return None;
        }
        Some(&fix.edits)
    }
}

impl Location {
    pub fn of(workspace: &Workspace, span: Span) -> Location {
        let document = workspace.document(span.file);
        let [start, end] = [span.start(), span.end()].map(|offset| {
            let (line, column) = document.line_and_column(offset);
            Point { line, column }
        });
        Location { file: path(&workspace.settings, &document.path), start, end, document }
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}:{}", crate::inert::path(&self.file), self.start.line, self.start.column)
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

/// An audience in JSON. Its rarer keys are there only where they hold something.
pub fn audience(audience: &Audience) -> Value {
    let positions: Value = audience.positions.iter().map(|position| position.id()).collect();
    let mut product = json!({ "agents": audience.agents, "models": audience.models, "positions": positions });
    let rarer = [
        ("callers", &audience.callers),
        ("excluded_agents", &audience.excluded_agents),
        ("excluded_models", &audience.excluded_models),
    ];
    for (key, names) in rarer {
        if !names.is_empty() {
            product[key] = json!(names);
        }
    }
    product
}

/// Labels, with commas between them.
pub fn joined(labels: impl IntoIterator<Item = String>) -> String {
    labels.into_iter().reduce(|earlier, next| say!("{earlier}, {next}", earlier, next)).unwrap_or_default()
}
