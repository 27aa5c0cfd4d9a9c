//! Finds the copies of known credentials in other text, in one pass however many there are.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::looks;

/// Shorter values turn up by chance.
pub const SHORTEST: usize = 6;

#[derive(Default)]
pub struct Known {
    /// In order.
    lines: Vec<String>,
    starts: FxHashSet<[u8; SHORTEST]>,
}

impl Known {
    pub fn of<'a>(secrets: impl IntoIterator<Item = &'a str>) -> Known {
        let lines = secrets.into_iter().flat_map(str::lines).map(str::trim).filter(|line| line.len() >= SHORTEST);
        let mut lines: Vec<String> = lines.map(str::to_owned).collect();
        lines.sort_unstable();
        lines.dedup();
        let starts = lines.iter().filter_map(|line| line.as_bytes().first_chunk().copied()).collect();
        Known { lines, starts }
    }

    pub fn copies_in(&self, text: &str) -> Vec<Range<usize>> {
        let mut copies = Vec::new();
        if self.lines.is_empty() {
            return copies;
        }
        let mut at = 0;
        while let Some(start) = text.as_bytes()[at..].first_chunk() {
            if self.starts.contains(start)
                && let Some(line) = self.longest_at(&text[at..])
                && stands_apart(text, at..at + line.len())
            {
                copies.push(at..at + line.len());
                at += line.len();
            } else {
                at += 1;
            }
        }
        copies
    }

    fn longest_at(&self, text: &str) -> Option<&String> {
        let mut text = text;
        // The last line that sorts before the text shares the longest start with it.
        loop {
            let line = self.lines[..self.lines.partition_point(|line| line.as_str() <= text)].last()?;
            if text.starts_with(line.as_str()) {
                return Some(line);
            }
            let shared = line.bytes().zip(text.bytes()).take_while(|(left, right)| left == right).count();
            text = &text[..text.floor_char_boundary(shared)];
        }
    }
}

/// Whether `range` is no part of a longer word. No ordinary word holds a long random string, so that always counts.
pub fn stands_apart(text: &str, range: Range<usize>) -> bool {
    let is_letter = |neighbour: char| neighbour.is_ascii_alphanumeric();
    let is_joined = text[..range.start].ends_with(is_letter) || text[range.end..].starts_with(is_letter);
    !is_joined || range.len() >= 12 && !looks::like_words(&text[range])
}
