//! Which parts of a Markdown body are code. The hosts do not care; it only tells us what an author meant.

use std::ops::Range;

/// In order, and apart.
pub struct CodeRanges(Vec<Code>);

struct Code {
    range: Range<usize>,
    /// The first word after a fence's opening marks, in lower case.
    language: String,
}

impl CodeRanges {
    /// Fenced blocks, and spans between backticks on one line.
    pub fn of(text: &str) -> CodeRanges {
        let mut found: Vec<Code> = Vec::new();
        let mut opener = None;
        let mut end = 0;
        for line in text.split_inclusive('\n') {
            let start = end;
            end += line.len();
            let (marks, rest) = split_marks(line.trim());
            if let (Some(opening), Some(block)) = (opener, found.last_mut()) {
                block.range.end = end;
                if rest.is_empty() && marks.starts_with(opening) {
                    opener = None;
                }
            } else if marks.len() >= 3 && !rest.contains('`') {
                opener = Some(marks);
                found.push(Code {
                    range: end..end,
                    language: rest.split_whitespace().next().unwrap_or_default().to_lowercase(),
                });
            } else {
                let mut ticks = line.match_indices('`').map(|(at, _)| start + at);
                while let (Some(open), Some(close)) = (ticks.next(), ticks.next()) {
                    found.push(Code { range: open..close, language: String::new() });
                }
            }
        }
        CodeRanges(found)
    }

    pub fn contains(&self, offset: usize) -> bool {
        self.language_at(offset).is_some()
    }

    /// The language of the code at `offset`, which is empty if it names none.
    pub fn language_at(&self, offset: usize) -> Option<&str> {
        let code = self.0.get(self.0.partition_point(|code| code.range.end <= offset))?;
        (code.range.start <= offset).then_some(&code.language)
    }
}

/// The backticks or tildes that `line` starts with, and the rest.
fn split_marks(line: &str) -> (&str, &str) {
    let mark = if line.starts_with('~') { '~' } else { '`' };
    line.split_at(line.len() - line.trim_start_matches(mark).len())
}
