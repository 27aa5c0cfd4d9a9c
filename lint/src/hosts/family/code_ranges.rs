//! Which parts of a Markdown body are code. The hosts do not care; it only tells us what an author meant.

use std::ops::Range;

pub struct CodeRanges(Vec<Range<usize>>);

impl CodeRanges {
    /// Fenced blocks, and spans between backticks on one line.
    pub fn of(text: &str) -> CodeRanges {
        let (mut ranges, mut start, mut fence) = (Vec::new(), 0, None);
        for line in text.split_inclusive('\n') {
            let content = line.trim();
            let marker = content.chars().next().filter(|marker| matches!(marker, '`' | '~'));
            let run = marker.map_or("", |marker| &content[..content.len() - content.trim_start_matches(marker).len()]);
            match fence {
                Some(opener) => {
                    ranges.push(start..start + line.len());
                    fence = fence.filter(|_| !(content == run && run.starts_with(opener)));
                }
                None if run.len() >= 3 && !content[run.len()..].contains('`') => fence = Some(run),
                None => {
                    let mut ticks = line.match_indices('`').map(|(at, _)| start + at);
                    ranges.extend(std::iter::from_fn(|| Some(ticks.next()?..ticks.next()?)));
                }
            }
            start += line.len();
        }
        CodeRanges(ranges)
    }

    pub fn contains(&self, offset: usize) -> bool {
        self.0.get(self.0.partition_point(|range| range.end <= offset)).is_some_and(|range| range.start <= offset)
    }
}
