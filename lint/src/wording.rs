//! The parts of messages that every check shares.

use crate::say;

/// One of two whole sentences, by a number that they call `count`: `say_count!(n, "{count} file", "{count} files")`.
#[macro_export]
macro_rules! say_count {
    ($count:expr, $one:literal, $many:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        match $count {
            count @ 1 => $crate::say!($one, count = count $(, $name $(= $value)?)*),
            count => $crate::say!($many, count = count $(, $name $(= $value)?)*),
        }
    };
}

/// Users' text as a Markdown code span: short, on one line, and inert wherever it is shown.
pub fn code(text: impl AsRef<str>) -> String {
    const LONGEST: usize = 120;
    let text = text.as_ref();
    let mut shown = String::with_capacity(text.len().min(LONGEST));
    for (index, character) in text.chars().enumerate() {
        if index == LONGEST {
            shown.push('…');
            break;
        }
        match is_invisible(character) {
            true => shown.extend(character.escape_default()),
            false => shown.push(character),
        }
    }
    if shown.is_empty() {
        return "`\"\"`".to_owned();
    }
    let ticks = "`".repeat(longest_backtick_run(&shown) + 1);
    let padding = if ticks.len() > 1 { " " } else { "" };
    [&ticks, padding, &shown, padding, &ticks].concat()
}

/// Rewrites the inside of each code span, which is where a sentence holds users' text.
pub(crate) fn map_code_spans(sentence: &mut String, map: impl Fn(&str) -> String) {
    let mut at = 0;
    while let Some(gap) = sentence[at..].find('`') {
        let open = at + gap;
        let start = sentence.len() - sentence[open..].trim_start_matches('`').len();
        let Some(length) = sentence[start..].find(&sentence[open..start]) else { return };
        let shown = map(&sentence[start..start + length]);
        sentence.replace_range(start..start + length, &shown);
        at = start + shown.len() + (start - open);
    }
}

/// `${name}` as a code span.
pub fn placeholder(name: &str) -> String {
    code(format!("${{{name}}}"))
}

/// Control characters, and those that hide or reorder text.
pub fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{200b}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

pub fn longest_backtick_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

/// "`a`, `b` or `c`", cut short when there are many.
pub fn any_of<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    list(items, |others, last| say!("{others} or {last}", others, last))
}

/// "`a`, `b` and `c`", cut short when there are many.
pub fn all_of<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    list(items, |others, last| say!("{others} and {last}", others, last))
}

fn list<T: AsRef<str>>(items: impl IntoIterator<Item = T>, join_last: fn(String, String) -> String) -> String {
    const MOST: usize = 16;
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(MOST).map(code).collect();
    let count = items.count();
    if count > 0 {
        shown.push(say!("{count} more", count));
    }
    let last = shown.pop().unwrap_or_default();
    match shown.into_iter().reduce(|earlier, next| say!("{earlier}, {next}", earlier, next)) {
        Some(others) => join_last(others, last),
        None => last,
    }
}

/// Punctuation that a Chinese input method types in place of ASCII.
pub fn ascii_twin(character: char) -> Option<char> {
    match character {
        '“' | '”' => Some('"'),
        '‘' | '’' => Some('\''),
        '【' => Some('['),
        '】' => Some(']'),
        '。' => Some('.'),
        '、' => Some(','),
        '\u{3000}' | '\u{a0}' => Some(' '),
        '！'..='～' => char::from_u32(character as u32 - 0xfee0),
        _ => None,
    }
}

/// A sentence about the first full-width character in `text`, if it has one.
pub fn full_width_advice(text: &str) -> Option<String> {
    let (typed, meant) = text.chars().find_map(|character| Some((character, ascii_twin(character)?)))?;
    if meant == ' ' {
        return Some(say!("It holds a full-width or non-breaking space; write a plain space."));
    }
    let (typed, meant) = (code(typed.to_string()), code(meant.to_string()));
    Some(say!("{typed} is a full-width character; write {meant}.", typed, meant))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_spans_keep_users_text_inert() {
        assert_eq!(code("a`b"), "`` a`b ``");
        assert_eq!(code("a\n\u{1b}[31m"), "`a\\n\\u{1b}[31m`");
        assert_eq!(code("中文"), "`中文`");
    }
}
