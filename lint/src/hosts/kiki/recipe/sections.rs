//! Markdown headings as Kiki scans them, and the edits that a section patch makes.

use std::ops::Range;

#[derive(Debug)]
pub struct Heading<'a> {
    pub title: &'a str,
    level: usize,
    /// Its lines, with their line end.
    lines: Range<usize>,
}

pub fn headings(text: &str) -> Vec<Heading<'_>> {
    let (mut found, mut fence, mut end) = (Vec::new(), None, 0);
    let mut lines = text.split_inclusive('\n').peekable();
    while let Some(whole) = lines.next() {
        let (line, start) = (whole.strip_suffix('\n').unwrap_or(whole), end);
        end += whole.len();
        match (fence, fence_marker(line)) {
            (Some(opener), Some((run, rest))) if run.starts_with(opener) && rest.trim().is_empty() => fence = None,
            (Some(_), _) => {}
            (None, Some((run, rest))) if !(run.starts_with('`') && rest.contains('`')) => fence = Some(run),
            (None, _) => {
                if let Some((level, title)) = atx(line) {
                    found.push(Heading { title, level, lines: start..end });
                } else if !line.trim().is_empty()
                    && !line.starts_with("    ")
                    && !line.starts_with('\t')
                    && let Some(level) = lines.peek().and_then(|next| underline(next))
                {
                    end += lines.next().map_or(0, str::len);
                    found.push(Heading { title: line.trim(), level, lines: start..end });
                }
            }
        }
    }
    found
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

/// `text` with `action` applied to the section titled `title`; or how many headings have that title, if not one.
pub fn patch(text: &str, title: &str, action: &str, content: &str) -> Result<String, usize> {
    let headings = headings(text);
    let matching: Vec<usize> = (0..headings.len()).filter(|&index| headings[index].title == title).collect();
    let &[index] = matching.as_slice() else { return Err(matching.len()) };
    let Heading { level, lines, .. } = &headings[index];
    let end =
        headings[index + 1..].iter().find(|next| next.level <= *level).map_or(text.len(), |next| next.lines.start);
    let (kept_until, kept_from) = match action {
        "before" => (lines.start, lines.start),
        "prepend" => (lines.end, lines.end),
        "replace" | "remove" => (lines.start, end),
        _ => (end, end),
    };
    let blocks = [&text[..kept_until], if action == "remove" { "" } else { content }, &text[kept_from..]];
    Ok(blocks.into_iter().filter(|block| !block.is_empty()).fold(String::new(), join))
}

/// Joins with at least a blank line, counting the line breaks that are there.
fn join(left: String, right: &str) -> String {
    let ending =
        std::iter::successors(Some(left.as_str()), |rest| rest.strip_suffix("\r\n").or(rest.strip_suffix('\n')));
    let starting = std::iter::successors(Some(right), |rest| rest.strip_prefix("\r\n").or(rest.strip_prefix('\n')));
    let breaks = ending.skip(1).take(2).count() + starting.skip(1).take(2).count();
    let seam = if left.is_empty() { "" } else { &"\n\n"[breaks.min(2)..] };
    left + seam + right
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
        let text = "# A\na\n## B\nb\n# C\nc";
        assert_eq!(patch(text, "A", "replace", "X").unwrap(), "X\n\n# C\nc");
        assert_eq!(patch(text, "B", "prepend", "X\n").unwrap(), "# A\na\n## B\n\nX\n\nb\n# C\nc");
        assert_eq!(patch(text, "a", "remove", ""), Err(0));
    }
}
