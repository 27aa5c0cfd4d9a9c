//! How two texts differ: by line, and within the lines by word.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag};
use unicode_segmentation::UnicodeSegmentation;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passage {
    Same(String),
    /// One of the two may be empty.
    Changed {
        removed: String,
        added: String,
    },
}

/// The groups of lines that differ, each with a line of context on either side.
pub fn by_line(before: &str, after: &str) -> Vec<Vec<Passage>> {
    // A line does not differ because another was added after it.
    let [before, after] = [before, after].map(|text| match text {
        "" => String::new(),
        _ => format!("{text}\n"),
    });
    let before: Vec<&str> = before.split_inclusive('\n').collect();
    let after: Vec<&str> = after.split_inclusive('\n').collect();
    let groups = similar::group_diff_ops(operations(&before, &after), 1);
    let mut hunks: Vec<_> = groups.iter().map(|group| passages(group, &before, &after)).collect();
    // A blank line at the edge is no context.
    let is_blank = |passage: &Passage| matches!(passage, Passage::Same(lines) if lines.trim().is_empty());
    for hunk in &mut hunks {
        hunk.pop_if(|last| is_blank(last));
        if hunk.first().is_some_and(is_blank) {
            hunk.remove(0);
        }
    }
    hunks
}

/// Chinese has no spaces, so each of its characters counts as a word.
pub fn by_word(before: &str, after: &str) -> Vec<Passage> {
    let before: Vec<&str> = before.split_word_bounds().collect();
    let after: Vec<&str> = after.split_word_bounds().collect();
    let mut joined: Vec<Passage> = Vec::new();
    for passage in passages(&operations(&before, &after), &before, &after) {
        // One shared space or character between two changes is chance, and would cut a phrase in two.
        if let Passage::Changed { removed, added } = &passage
            && let [.., Passage::Changed { removed: all_removed, added: all_added }, Passage::Same(gap)] = &mut *joined
            && gap.chars().count() == 1
            && gap != "\n"
        {
            all_removed.extend([gap.as_str(), removed]);
            all_added.extend([gap.as_str(), added]);
            joined.pop();
        } else {
            joined.push(passage);
        }
    }
    joined
}

/// Whether so much stays that the changes read best in their place.
pub fn is_rewording(passages: &[Passage]) -> bool {
    let (mut same, mut changed) = (0, 0);
    for passage in passages {
        match passage {
            Passage::Same(text) => same += text.trim().len(),
            Passage::Changed { removed, added } => changed += removed.len().min(added.len()),
        }
    }
    same > 0 && same * 2 >= changed
}

/// Past the deadline the diff is longer than it need be, and still right.
pub(super) fn operations(before: &[&str], after: &[&str]) -> Vec<DiffOp> {
    let deadline = Instant::now() + Duration::from_secs(1);
    similar::capture_diff_slices_deadline(Algorithm::Myers, before, after, Some(deadline))
}

fn passages(operations: &[DiffOp], before: &[&str], after: &[&str]) -> Vec<Passage> {
    let mut passages = Vec::new();
    for operation in operations {
        let (removed, added) = (before[operation.old_range()].concat(), after[operation.new_range()].concat());
        match operation.tag() {
            DiffTag::Equal if added.is_empty() => {}
            DiffTag::Equal => passages.push(Passage::Same(added)),
            _ => passages.push(Passage::Changed { removed, added }),
        }
    }
    passages
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(before: &str, after: &str) -> String {
        let mark = |passage| match passage {
            Passage::Same(text) => text,
            Passage::Changed { removed, added } => format!("[{removed}|{added}]"),
        };
        by_word(before, after).into_iter().map(mark).collect()
    }

    #[test]
    fn only_the_changed_words_are_marked() {
        assert_eq!(
            marked("Reply in formal German.", "Reply in plain French."),
            "Reply in [formal German|plain French]."
        );
        assert_eq!(marked("每条意见不超过两句。", "每条意见不超过三句。"), "每条意见不超过[两|三]句。");
    }
}
