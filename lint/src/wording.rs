//! The parts of messages that every check shares.

use std::fmt::Write;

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

/// Being replaced by [`any_of`] and [`all_of`].
pub fn listing<T: AsRef<str>>(items: impl IntoIterator<Item = T>, conjunction: &str) -> String {
    const MOST: usize = 16;
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(MOST).map(code).collect();
    match items.count() {
        0 => {}
        more => shown.push(format!("{more} more")),
    }
    let last = shown.pop().unwrap_or_default();
    let mut text = shown.join(", ");
    if !text.is_empty() {
        write!(text, " {conjunction} ").expect("writing to a string");
    }
    text + &last
}

/// Being replaced by [`say_count!`].
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Being replaced by `suggest::Near`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Near<'a> {
    pub name: &'a str,
    /// They differ only in case and separators, so there is no doubt about what was meant.
    pub certain: bool,
}

pub fn nearest<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<Near<'a>> {
    if written.len() > 200 {
        return None;
    }
    let wanted: String = letters(written).collect();
    let allowed = match wanted.chars().count() {
        0..=2 => 0,
        3..=7 => 1,
        8..=15 => 2,
        _ => 3,
    };
    let bucket = |letter: char| letter as usize % 32;
    let mut tally = [0i32; 32];
    wanted.chars().for_each(|letter| tally[bucket(letter)] += 1);
    // An edit changes at most two letter counts, which rules out most names far faster than the distance does.
    let may_be_near = |name: &&str| {
        let mut difference = tally;
        letters(name).for_each(|letter| difference[bucket(letter)] -= 1);
        *name != written && difference.iter().map(|count| count.unsigned_abs() as usize).sum::<usize>() <= 2 * allowed
    };
    let distance = |name: &'a str| (strsim::osa_distance(&wanted, &letters(name).collect::<String>()), name);
    let (distance, name) =
        known.into_iter().filter(may_be_near).map(distance).min().filter(|&(distance, _)| distance <= allowed)?;
    Some(Near { name, certain: distance == 0 })
}

/// A name without its case and separators.
fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|letter| !matches!(letter, '_' | '-' | '.' | ' ')).map(|letter| letter.to_ascii_lowercase())
}

/// Being replaced by `suggest::did_you_mean`.
pub fn suggestion(near: Option<Near>, otherwise: &str) -> String {
    match near {
        Some(near) => format!(" Did you mean {}?", code(near.name)),
        None if otherwise.is_empty() => String::new(),
        None => format!(" {otherwise}"),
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

/// Being replaced by [`full_width_advice`].
pub fn full_width_note(text: &str) -> String {
    full_width_advice(text).map(|advice| format!(" {advice}")).unwrap_or_default()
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

    #[test]
    fn nearest_is_certain_only_about_case_and_separators() {
        let known = ["model_alias", "tools"];
        assert_eq!(nearest("modelAlias", known), Some(Near { name: "model_alias", certain: true }));
        assert_eq!(nearest("tolos", known), Some(Near { name: "tools", certain: false }));
        assert_eq!(nearest("color", known), None);
    }
}
