//! Markdown for a pull request or a job summary, in which users' text stays text.

use promptls_lint::wording::longest_backtick_run;

use crate::inert;

/// GitHub takes a comment of 65,536 characters. The rest is room for a closing note.
pub const MOST_BYTES: usize = 60_000;

/// A row of a table. Users' text in its cells must be in code spans.
pub fn row<T: AsRef<str>>(cells: impl IntoIterator<Item = T>) -> String {
    let mut row = String::from("|");
    for cell in cells {
        row += &format!(" {} |", cell_text(cell.as_ref()));
    }
    row + "\n"
}

pub fn header(titles: &[String]) -> String {
    row(titles) + "|" + &"---|".repeat(titles.len()) + "\n"
}

/// A pipe ends a cell even in a code span. A backslash before it would undo its escape, so it gets a space between.
fn cell_text(text: &str) -> String {
    inert::line(text).replace("\\|", "\\ |").replace('|', "\\|")
}

/// A code block that nothing in `text` can end.
pub fn fenced(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_backtick_run(text).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n", inert::text(text.trim_end_matches('\n')))
}

/// A section that starts folded. Its title is HTML, so it holds none of the users' text.
pub fn folded(title: &str, body: &str) -> String {
    format!("<details><summary>{title}</summary>\n\n{body}\n</details>\n")
}

/// As many of `blocks` as fit in `room` bytes, and how many are left out.
pub fn fitting(blocks: impl ExactSizeIterator<Item = String>, room: usize) -> (String, usize) {
    let (mut text, mut left_out) = (String::new(), blocks.len());
    for block in blocks {
        if text.len() + block.len() > room {
            break;
        }
        text += &block;
        left_out -= 1;
    }
    (text, left_out)
}
