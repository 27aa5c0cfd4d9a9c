//! Text from the checked files, made unable to steer a terminal or to command a CI runner that reads the log.

use std::borrow::Cow;
use std::fmt::Write;

use promptls_lint::wording::is_invisible;

/// Text of many lines. Line ends, tabs and a byte order mark stay, so that a diff still applies.
pub fn text(text: &str) -> Cow<'_, str> {
    let is_layout = |rest: &str| rest.starts_with(['\n', '\t', '\u{feff}', '\u{200b}']) || rest.starts_with("\r\n");
    let shown = escape(text, |rest| !is_layout(rest), backslashed);
    if !shown.contains("::") || !shown.lines().any(is_command) {
        return shown;
    }
    shown.split_inclusive('\n').map(without_command).collect::<String>().into()
}

/// A whole line, with a backslash before it if a CI runner would obey it.
pub fn without_command(line: &str) -> Cow<'_, str> {
    if is_command(line) { line.replacen("::", "\\::", 1).into() } else { line.into() }
}

/// Text that must stay on its line, and is not the start of it.
pub fn line(text: &str) -> Cow<'_, str> {
    escape(text, |_| true, backslashed)
}

/// A line of source, in which a tab is layout.
pub fn source(text: &str) -> Cow<'_, str> {
    escape(text, |rest| !rest.starts_with('\t'), backslashed)
}

/// A path that may start a line.
pub fn path(path: &str) -> Cow<'_, str> {
    if path.trim_start().starts_with("::") { format!("./{}", line(path)).into() } else { line(path) }
}

/// The same JSON value. Whatever is escaped here can only stand inside a string.
pub fn json(json: &str) -> Cow<'_, str> {
    let unicode =
        |character, out: &mut String| write!(out, "\\u{:04x}", character as u32).expect("writing to a string");
    escape(json, |rest| !rest.starts_with('\n'), unicode)
}

/// GitHub Actions obeys a line such as `::error::text`, however it is indented.
fn is_command(line: &str) -> bool {
    let rest = line.trim_start().strip_prefix("::");
    rest.is_some_and(|rest| rest.starts_with(char::is_alphabetic) && rest.contains("::"))
}

fn backslashed(character: char, out: &mut String) {
    if character == '#' { out.push_str("\\#") } else { out.extend(character.escape_default()) }
}

/// `is_wanted` is given the text from each doubtful character on.
fn escape(text: &str, is_wanted: impl Fn(&str) -> bool, write: impl Fn(char, &mut String)) -> Cow<'_, str> {
    let (mut shown, mut copied) = (String::new(), 0);
    // Only these bytes start a doubtful character.
    let doubtful =
        text.bytes().enumerate().filter(|(_, byte)| matches!(byte, ..0x20 | b'#' | 0x7f | 0xc2 | 0xe2 | 0xef));
    for (at, _) in doubtful {
        let rest = &text[at..];
        let character = rest.chars().next().expect("a character starts here");
        // GitHub's and Azure's runners obey these anywhere in a line.
        let is_marker = text[..at].ends_with('#') && (rest.starts_with("#[") || rest.starts_with("#vso["));
        let is_barred_from_xml = matches!(character, '\u{fffe}' | '\u{ffff}');
        if (is_invisible(character) || is_marker || is_barred_from_xml) && is_wanted(rest) {
            shown.push_str(&text[copied..at]);
            write(character, &mut shown);
            copied = at + character.len_utf8();
        }
    }
    if copied == 0 { text.into() } else { (shown + &text[copied..]).into() }
}
