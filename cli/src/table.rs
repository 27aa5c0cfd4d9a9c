//! Columns that stay aligned with wide characters and colour.

use std::io::{self, Write};

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use crate::inert;
use crate::terminal::paint;

/// A longer cell pushes the rest of its row to the right, and leaves the other rows alone.
const WIDEST_COLUMN: usize = 56;

#[derive(Default)]
pub struct Table {
    rows: Vec<Vec<Cell>>,
}

pub struct Cell {
    text: String,
    style: Style,
    is_number: bool,
}

impl Cell {
    pub fn plain(text: impl AsRef<str>) -> Cell {
        Cell::styled(Style::new(), text)
    }

    pub fn styled(style: Style, text: impl AsRef<str>) -> Cell {
        Cell { text: inert::source(text.as_ref()).into_owned(), style, is_number: false }
    }

    pub fn aligned_right(self) -> Cell {
        Cell { is_number: true, ..self }
    }
}

impl Table {
    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.rows.push(cells.into_iter().collect());
    }

    pub fn write(&self, out: &mut dyn Write, indent: &str) -> io::Result<()> {
        let widths = self.widths();
        for row in &self.rows {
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

    fn widths(&self) -> Vec<usize> {
        let mut widths = vec![0; self.rows.iter().map(Vec::len).max().unwrap_or(0)];
        for row in &self.rows {
            for (cell, width) in row.iter().zip(&mut widths) {
                *width = cell.text.width().min(WIDEST_COLUMN).max(*width);
            }
        }
        widths
    }
}
