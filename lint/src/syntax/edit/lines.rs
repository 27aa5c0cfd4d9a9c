//! Whole lines: where they start and end, and the comments that belong to them.

use super::Editor;
use crate::Edit;
use crate::document::{line_around, next_line};

impl<'a> Editor<'a> {
    /// The start of the line that holds `offset`, after any byte order mark.
    pub(super) fn line_start(&self, offset: usize) -> usize {
        line_around(self.text(), offset).start.max(self.document.bom_len().min(offset))
    }

    /// The start of the line after the one on which something ends at `end`.
    pub(super) fn line_after(&self, end: usize) -> usize {
        next_line(self.text(), end)
    }

    /// What stands on the line before `offset`.
    pub(super) fn before_on_line(&self, offset: usize) -> &'a str {
        &self.text()[self.line_start(offset)..offset]
    }

    pub(super) fn starts_line(&self, offset: usize) -> bool {
        self.before_on_line(offset).trim().is_empty()
    }

    pub(super) fn indentation_at(&self, offset: usize) -> &'a str {
        let before = self.before_on_line(offset);
        &before[..before.len() - before.trim_start().len()]
    }

    /// The start of the comment lines directly above the line that holds `offset`, none of them before `floor`.
    ///
    /// Comments at the very top are about the file, and are left out.
    pub(super) fn comments_above(&self, offset: usize, floor: usize) -> usize {
        let own_start = self.line_start(offset);
        let mut start = own_start;
        while start > self.document.bom_len() {
            let above = self.line_start(start - 1);
            if above < floor || !self.text()[above..start].trim_start().starts_with('#') {
                return start;
            }
            start = above;
        }
        own_start
    }

    /// Inserts `lines`, which end in a line end, at the start of a line or at the end of the file.
    pub(super) fn insert_lines(&self, offset: usize, lines: &str) -> Edit {
        let line_end = if self.before_on_line(offset).is_empty() { "" } else { "\n" };
        self.edit(offset..offset, format!("{line_end}{lines}"))
    }
}
