//! Markdown headings as Kiki scans them, and the edits that a section patch makes.

use std::ops::Range;

use crate::agent::Prompt;

#[derive(Debug)]
pub struct Heading<'a> {
    pub title: &'a str,
    pub(super) level: usize,
    /// Its lines, with their line end.
    lines: Range<usize>,
}

/// What a patch does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Before,
    Prepend,
    /// Also `after`, which does the same.
    Append,
    Replace,
    Remove,
}

impl Action {
    pub fn from_word(word: &str) -> Option<Action> {
        match word {
            "before" => Some(Action::Before),
            "prepend" => Some(Action::Prepend),
            "append" | "after" => Some(Action::Append),
            "replace" => Some(Action::Replace),
            "remove" => Some(Action::Remove),
            _ => None,
        }
    }

    /// What the content takes the place of, in a section that starts with `heading` and runs to `end`.
    pub(super) fn replaced(self, heading: Range<usize>, end: usize) -> Range<usize> {
        match self {
            Action::Before => heading.start..heading.start,
            Action::Prepend => heading.end..heading.end,
            Action::Append => end..end,
            Action::Replace | Action::Remove => heading.start..end,
        }
    }
}

pub(super) struct Scan<'a> {
    pub headings: Vec<Heading<'a>>,
    /// A code fence is still open, and would hide the headings of any text that follows.
    pub ends_in_fence: bool,
}

pub fn headings(text: &str) -> Vec<Heading<'_>> {
    scan(text).headings
}

pub(super) fn scan(text: &str) -> Scan<'_> {
    let mut headings = Vec::new();
    let mut fence: Option<&str> = None;
    let mut end = 0;
    let mut lines = text.split_inclusive('\n').peekable();
    while let Some(whole) = lines.next() {
        let (line, start) = (whole.strip_suffix('\n').unwrap_or(whole), end);
        end += whole.len();
        let marker = fence_marker(line);
        if let Some(opener) = fence {
            if marker.is_some_and(|(run, rest)| run.starts_with(opener) && rest.trim().is_empty()) {
                fence = None;
            }
        } else if let Some((run, rest)) = marker
            && !(run.starts_with('`') && rest.contains('`'))
        {
            fence = Some(run);
        } else if let Some((level, title)) = atx(line) {
            headings.push(Heading { title, level, lines: start..end });
        } else if !line.trim().is_empty()
            && !line.starts_with("    ")
            && !line.starts_with('\t')
            && let Some(level) = lines.peek().and_then(|next| underline(next))
        {
            end += lines.next().map_or(0, str::len);
            headings.push(Heading { title: line.trim(), level, lines: start..end });
        }
    }
    Scan { headings, ends_in_fence: fence.is_some() }
}

/// `line` without up to three leading spaces.
fn dedent(line: &str) -> &str {
    &line[line.bytes().take(3).take_while(|&byte| byte == b' ').count()..]
}

/// The run of backticks or tildes, and what follows it. Kiki sees none on a line that ends in CR.
fn fence_marker(line: &str) -> Option<(&str, &str)> {
    let line = dedent(line);
    let rest = line.trim_start_matches(line.chars().next().filter(|marker| matches!(marker, '`' | '~'))?);
    (line.len() - rest.len() >= 3 && !line.ends_with('\r')).then(|| (&line[..line.len() - rest.len()], rest))
}

fn atx(line: &str) -> Option<(usize, &str)> {
    let line = dedent(line);
    let rest = line.trim_start_matches('#');
    let level = line.len() - rest.len();
    let open = rest.trim_end().trim_end_matches('#');
    let title = if open.ends_with([' ', '\t']) { open } else { rest };
    ((1..=6).contains(&level) && (matches!(rest, "" | "\r") || rest.starts_with([' ', '\t'])))
        .then(|| (level, title.trim()))
}

fn underline(line: &str) -> Option<usize> {
    let rule = dedent(line).trim_end_matches([' ', '\t', '\r', '\n']);
    ['=', '-']
        .into_iter()
        .position(|mark| !rule.is_empty() && rule.trim_matches(mark).is_empty())
        .map(|index| index + 1)
}

/// `prompt` with `action` applied to the section titled `title`; or how many headings have that title, if not one.
pub fn patch(prompt: &Prompt, title: &str, action: Action, content: Prompt) -> Result<Prompt, usize> {
    let text = prompt.text();
    let headings = headings(&text);
    let matching: Vec<usize> = (0..headings.len()).filter(|&index| headings[index].title == title).collect();
    let &[index] = matching.as_slice() else { return Err(matching.len()) };
    let next = headings[index + 1..].iter().find(|next| next.level <= headings[index].level);
    let replaced = action.replaced(headings[index].lines.clone(), next.map_or(text.len(), |next| next.lines.start));

    let (before, after) = (&text[..replaced.start], &text[replaced.end..]);
    if action == Action::Remove || content.is_empty() {
        return Ok(prompt.splice([(replaced, seam(before, after))]));
    }
    let content_text = content.text();
    let mut inserted = seam(before, &content_text);
    // Content that is only line breaks counts together with those before it.
    let left = [&before[before.floor_char_boundary(before.len().saturating_sub(4))..], &inserted.text(), &content_text];
    let closing = seam(&left.concat(), after);
    inserted.append(content);
    inserted.append(closing);
    Ok(prompt.splice([(replaced, inserted)]))
}

/// The line breaks that make a blank line between two blocks, counting those that are there.
fn seam(left: &str, right: &str) -> Prompt {
    if left.is_empty() || right.is_empty() {
        return Prompt::default();
    }
    let ending = std::iter::successors(Some(left), |rest| rest.strip_suffix("\r\n").or(rest.strip_suffix('\n')));
    let starting = std::iter::successors(Some(right), |rest| rest.strip_prefix("\r\n").or(rest.strip_prefix('\n')));
    let breaks = ending.skip(1).take(2).count() + starting.skip(1).take(2).count();
    Prompt::framing(&"\n\n"[breaks.min(2)..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn titles(text: &str) -> Vec<&str> {
        headings(text).into_iter().map(|heading| heading.title).collect()
    }

    #[test]
    fn both_forms_of_heading_are_found() {
        assert_eq!(titles("# A #\n####### no\n#no\n    # no\n风格\n===\n## C#\nD\n--- \n"), ["A", "风格", "C#", "D"]);
    }

    #[test]
    fn fences_hide_headings_only_with_lf_line_ends() {
        assert_eq!(titles("````\n```\n# a\n````\n# b\n"), ["b"]);
        assert_eq!(titles("```\r\n# a\r\n```\r\n# b\r\n"), ["a", "b"]);
    }

    #[test]
    fn a_section_takes_its_subsections_and_seams_get_a_blank_line() {
        let patched = |title, action, content| {
            let prompt = Prompt::built_in("# A\na\n## B\nb\n# C\nc");
            patch(&prompt, title, action, Prompt::built_in(content)).map(|patched| patched.text())
        };
        assert_eq!(patched("A", Action::Replace, "X").unwrap(), "X\n\n# C\nc");
        assert_eq!(patched("B", Action::Prepend, "X\n").unwrap(), "# A\na\n## B\n\nX\n\nb\n# C\nc");
        assert_eq!(patched("a", Action::Remove, ""), Err(0));
    }
}
