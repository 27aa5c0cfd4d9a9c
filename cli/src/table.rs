//! Columns that stay aligned with wide characters and colour.

use std::io::{self, Write};

use anstyle::Style;
use promptls_lint::say_count;
use promptls_lint::wording::code;
use unicode_width::UnicodeWidthStr;

use crate::args::PageFormat;
use crate::terminal::{BOLD, paint};
use crate::{inert, markdown};

/// A longer cell pushes the rest of its row to the right, and leaves the other rows alone.
const WIDEST_COLUMN: usize = 56;

#[derive(Default)]
pub struct Table {
    titles: Vec<String>,
    rows: Vec<Vec<Cell>>,
}

pub struct Cell {
    text: String,
    style: Style,
    is_number: bool,
    /// Whether it is users' text as it stands, which Markdown must put in a code span.
    is_raw: bool,
}

impl Cell {
    pub fn plain(text: impl AsRef<str>) -> Cell {
        Cell::styled(Style::new(), text)
    }

    pub fn styled(style: Style, text: impl AsRef<str>) -> Cell {
        Cell { text: inert::source(text.as_ref()).into_owned(), style, is_number: false, is_raw: false }
    }

    /// A name, path or value from the users' files.
    pub fn name(style: Style, text: impl AsRef<str>) -> Cell {
        Cell { is_raw: true, ..Cell::styled(style, text) }
    }

    pub fn aligned_right(self) -> Cell {
        Cell { is_number: true, ..self }
    }
}

impl Table {
    pub fn with_titles(titles: impl IntoIterator<Item = String>) -> Table {
        Table { titles: titles.into_iter().collect(), rows: Vec::new() }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.rows.push(cells.into_iter().collect());
    }

    pub fn write_as(&self, out: &mut dyn Write, format: PageFormat) -> io::Result<()> {
        if format == PageFormat::Markdown { self.write_markdown(out) } else { self.write(out, "") }
    }

    pub fn write(&self, out: &mut dyn Write, indent: &str) -> io::Result<()> {
        let titles = self.title_cells();
        let rows = || [&titles].into_iter().chain(&self.rows).filter(|row| !row.is_empty());
        let widths = widths(rows());
        for row in rows() {
            let mut line = indent.to_owned();
            let mut gap = 0;
            for (cell, &width) in row.iter().zip(&widths) {
                if width == 0 && cell.text.is_empty() {
                    continue;
                }
                let padding = width.saturating_sub(cell.text.width());
                let before = if cell.is_number { padding } else { 0 };
                gap += before;
                if !cell.text.is_empty() {
                    line += &format!("{:gap$}{}", "", paint(cell.style, &cell.text));
                    gap = 0;
                }
                gap += padding - before + 2;
            }
            writeln!(out, "{}", inert::without_command(&line))?;
        }
        Ok(())
    }

    /// Each title is aligned as the first cell below it is.
    fn title_cells(&self) -> Vec<Cell> {
        let mut cells: Vec<Cell> = self.titles.iter().map(|title| Cell::styled(BOLD, title)).collect();
        for (title, below) in cells.iter_mut().zip(self.rows.first().into_iter().flatten()) {
            title.is_number = below.is_number;
        }
        cells
    }

    /// A page has three tables at most, and must fit a comment.
    fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        let shown = |cell: &Cell| if cell.is_raw { code(&cell.text) } else { cell.text.clone() };
        let rows = self.rows.iter().map(|row| markdown::row(row.iter().map(shown)));
        let (rows, left_out) = markdown::fitting(rows, markdown::MOST_BYTES / 3);
        write!(out, "{}{rows}", markdown::header(&self.titles))?;
        if left_out > 0 {
            let note =
                say_count!(left_out, "{count} more row does not fit here.", "{count} more rows do not fit here.");
            writeln!(out, "\n{note}")?;
        }
        Ok(())
    }
}

fn widths<'a>(rows: impl Iterator<Item = &'a Vec<Cell>>) -> Vec<usize> {
    let mut widths = Vec::new();
    for row in rows {
        widths.resize(row.len().max(widths.len()), 0);
        for (cell, width) in row.iter().zip(&mut widths) {
            *width = cell.text.width().min(WIDEST_COLUMN).max(*width);
        }
    }
    widths
}
