//! The source lines that one finding shows. They stand in for their files, so that they can be masked, escaped and cut
//! to size while the snippet keeps the true lines and columns.

use std::ops::Range;

use codespan_reporting::files::{Error, Files};
use promptls_lint::{FileId, Span, Workspace, secrets};

use super::{Location, Point, Report};
use crate::inert;

/// Bytes shown on either side of a span, and of the span itself.
const REACH: usize = 120;

pub struct Excerpts(Vec<Excerpt>);

struct Excerpt {
    file: FileId,
    name: String,
    text: String,
    /// Each with its range in `text`, and the place of its first span.
    lines: Vec<(Range<usize>, Point)>,
}

/// One span's line, fit to be shown.
struct Cut {
    location: Location,
    text: String,
    marked: Range<usize>,
    is_masked: bool,
}

impl Excerpts {
    /// The excerpts, and where each span lies in them. The first span's file comes first.
    pub fn of(report: &Report, spans: impl Iterator<Item = Span>) -> (Excerpts, Vec<(usize, Range<usize>)>) {
        let mut cuts: Vec<(usize, Cut)> = spans.map(|span| Cut::of(report.workspace, span)).enumerate().collect();
        let first = cuts[0].1.location.document.id;
        cuts.sort_by_key(|(_, cut)| {
            let Location { document, start, .. } = &cut.location;
            (document.id != first, document.path.clone(), start.line)
        });
        let (mut excerpts, mut places) = (Vec::<Excerpt>::new(), vec![(0, 0..0); cuts.len()]);
        for (index, Cut { location, text, marked, is_masked }) in cuts {
            report.has_masked.update(|has_masked| has_masked || is_masked);
            let file = location.document.id;
            if excerpts.last().is_none_or(|excerpt| excerpt.file != file) {
                let name = inert::line(&location.file).into_owned();
                excerpts.push(Excerpt { file, name, text: String::new(), lines: Vec::new() });
            }
            let last = excerpts.len() - 1;
            let start = excerpts[last].add(location.start, &text);
            places[index] = (last, start + marked.start..start + marked.end);
        }
        (Excerpts(excerpts), places)
    }
}

impl Excerpt {
    /// Returns where the line starts.
    fn add(&mut self, place: Point, line: &str) -> usize {
        match self.lines.last() {
            Some((range, last))
                if last.line == place.line && self.text[range.clone()].strip_suffix('\n') == Some(line) =>
            {
                return range.start;
            }
            // codespan draws a break for a gap of two lines or more.
            Some((_, last)) if last.line + 1 != place.line => {
                self.push(place, "");
                self.push(place, "");
            }
            _ => {}
        }
        self.push(place, line);
        self.text.len() - line.len() - 1
    }

    fn push(&mut self, place: Point, line: &str) {
        let start = self.text.len();
        self.text.extend([line, "\n"]);
        self.lines.push((start..self.text.len(), place));
    }
}

impl Cut {
    fn of(workspace: &Workspace, span: Span) -> Cut {
        let location = Location::of(workspace, span);
        let document = &location.document;
        let (source, line) = (secrets::masked(document), document.lines().range(location.start.line - 1));
        let line_start = line.start.max(document.bom_len());
        let line_end = line.end.max(line_start);

        let start = span.start().clamp(line_start, line_end);
        let end = source.floor_char_boundary(span.end().clamp(start, line_end).min(start + REACH));
        let from = source.ceil_char_boundary(start.saturating_sub(REACH)).max(line_start);
        let to = source.floor_char_boundary(end + REACH).min(line_end);
        let ellipsis = |is_cut: bool| if is_cut { "…" } else { "" };
        let text = [ellipsis(from > line_start), &inert::source(&source[from..to]), ellipsis(to < line_end)].concat();
        // Escapes lengthen the text.
        let shown = |offset: usize| {
            text.floor_char_boundary(ellipsis(from > line_start).len() + inert::source(&source[from..offset]).len())
        };
        let is_masked = secrets::is_masked(document, from..to);
        Cut { marked: shown(start)..shown(end), is_masked, location, text }
    }
}

impl<'a> Files<'a> for Excerpts {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, file: usize) -> Result<&'a str, Error> {
        Ok(&self.0[file].name)
    }

    fn source(&'a self, file: usize) -> Result<&'a str, Error> {
        Ok(&self.0[file].text)
    }

    fn line_index(&'a self, file: usize, offset: usize) -> Result<usize, Error> {
        Ok(self.0[file].lines.partition_point(|(range, _)| range.start <= offset) - 1)
    }

    fn line_number(&'a self, file: usize, line: usize) -> Result<usize, Error> {
        Ok(self.0[file].lines[line].1.line)
    }

    fn column_number(&'a self, file: usize, line: usize, _: usize) -> Result<usize, Error> {
        Ok(self.0[file].lines[line].1.column)
    }

    fn line_range(&'a self, file: usize, line: usize) -> Result<Range<usize>, Error> {
        let lines = &self.0[file].lines;
        lines.get(line).map(|(range, _)| range.clone()).ok_or(Error::LineTooLarge { given: line, max: lines.len() - 1 })
    }
}
