//! The values of keys that hold credentials, in TOML, YAML and JSON as they are typed, valid or not.

use super::looks;
use super::names::{self, Secrecy};
use super::scan::{Name, Scanner, is_in_name};
use super::values::{BLANKS, QUOTES, SEPARATORS, bracketed, head, quoted, tail};
use crate::document::next_line;

/// What stands before a key.
#[derive(Clone, Copy, PartialEq)]
enum Lead {
    /// Nothing but indentation, or the mark of a comment or a list item.
    Line,
    /// As in an inline table or a dotted key.
    Other,
}

impl<'a> Scanner<'a> {
    /// Hides the value of `name`, if that is in the place of a key. `value` follows its `=` or `:`, if it has one.
    pub fn key(&mut self, name: Name<'a>, value: Option<&'a str>) -> Option<usize> {
        let place = self.range_of(name.text);
        let (before, after) = (&self.text[..place.start], &self.text[place.end..]);
        let is_quoted = value.is_some_and(|value| value.starts_with(QUOTES));
        let lead = lead(before).or(is_quoted.then_some(Lead::Other))?;
        let (is_assigned, is_sure) = (value.is_some(), name.secrecy == Secrecy::Sure);
        let holds_many = is_sure || name.is_vault;
        let value = match value {
            Some(value) => value,
            None if after.starts_with('.') && holds_many => {
                head(after, 200).lines().next()?.split_once('=')?.1.trim_start()
            }
            None if lead == Lead::Line && name.secrecy != Secrecy::None => after.trim_start_matches(BLANKS),
            None => return None,
        };

        let is_below = value.is_empty() || value.starts_with(['\n', '\r', '#']);
        let hidden = if value.starts_with(['{', '[', '【']) {
            self.collection(value, holds_many, |_| bracketed(value));
            return None;
        } else if is_assigned && is_below {
            self.collection(value, holds_many, |scanner| scanner.block_below(name.text, value));
            return None;
        } else if is_assigned && name.secrecy == Secrecy::None {
            return None;
        } else if is_assigned && value.starts_with(['|', '>']) {
            self.block_below(name.text, value).trim()
        } else if value.starts_with(QUOTES) {
            quoted(value).unwrap_or_else(|| self.with_continuation(name.text, value.trim_start_matches(QUOTES)))
        } else {
            let plain = match lead {
                Lead::Line => self.with_continuation(name.text, value),
                Lead::Other => head(value, 500).split([',', '}', '\n', '\r']).next()?.trim_end(),
            };
            let plain = plain.split(" #").next()?.trim_end();
            // "Token: the unit in which text is counted" is a line of a prompt.
            let reads_as_prose = !is_assigned || lead == Lead::Other || is_prose_word(name.text);
            let is_sentence = plain.contains(' ') || !plain.is_ascii() && !looks::mixes_letters_and_digits(plain);
            // "auth flow" is two words, where `api_key hunter` only lacks its `=`.
            let is_phrase =
                !is_assigned && !name.is_vault && !name.text.contains('_') && !looks::like_credential(plain);
            if is_phrase && !after.starts_with('.')
                || reads_as_prose && is_sentence && !after.trim_start().starts_with('=')
            {
                return None;
            }
            plain
        };

        let is_in_vault = !is_assigned && name.is_vault && !looks::like_setting(hidden);
        if !is_in_vault && !names::holds_credential(name.text, hidden) {
            return None;
        }
        // A prompt may hold `token = config.token`, which is hidden in a snippet and nowhere else.
        let is_literal =
            value.starts_with(QUOTES) || looks::mixes_letters_and_digits(hidden) && !hidden.contains(['(', '[']);
        if is_literal && !is_in_vault && !looks::like_sample(hidden) {
            return self.hide(hidden);
        }
        self.found.all.push(self.range_of(hidden));
        Some(self.range_of(hidden).end)
    }

    /// Hides the values under a TOML header such as `[providers.x.headers]`.
    pub fn header(&mut self, name: Name<'a>) {
        let start = self.range_of(name.text).start;
        let before = tail(&self.text[..start], 200);
        let line = before.rsplit('\n').next().unwrap_or(before).trim_start_matches('\u{feff}').trim_start();
        let is_header = line.starts_with(['[', '【']) && !line.contains([']', '=']);
        if is_header && (name.is_vault || name.secrecy == Secrecy::Sure) {
            self.collection(name.text, true, |scanner| {
                let below = &scanner.text[next_line(scanner.text, start)..];
                let lines = below.split_inclusive('\n').take_while(|line| !line.trim_start().starts_with('['));
                &below[..lines.map(str::len).sum()]
            });
        }
    }

    /// Hides all the values of a list or table, or else those that look like credentials.
    ///
    /// One that starts in another is passed over, which keeps the scan linear. The words inside are still read.
    fn collection(&mut self, start: &'a str, hides_all: bool, content: impl FnOnce(&Self) -> &'a str) {
        let start_offset = self.range_of(start).start;
        if start_offset < self.vault_end || !hides_all && start_offset < self.list_end {
            return;
        }
        let content = content(self);
        if !hides_all {
            self.list_end = self.range_of(content).end;
            for item in content.split(|character: char| character.is_whitespace() || ",\"'".contains(character)) {
                if looks::like_credential(item) && !looks::like_words(item) {
                    self.hide(item);
                }
            }
            return;
        }
        self.vault_end = self.range_of(content).end;
        if start.starts_with(['{', '[', '【']) {
            return self.found.all.push(self.range_of(content));
        }
        for line in content.lines().filter(|line| !line.trim_start().starts_with('#') || line.contains(SEPARATORS)) {
            let is_key =
                |key: &str| key.trim().trim_matches(QUOTES).chars().all(|part| is_in_name(part) || " #".contains(part));
            let value = match line.split_once(SEPARATORS) {
                // Base64 ends in `=`, and is no key.
                Some((key, value)) if is_key(key) && (key.len() < 40 || value.len() > 1) => value,
                _ => line,
            };
            let value = value.trim().trim_start_matches("- ").trim_matches(QUOTES);
            if !looks::like_setting(value) {
                self.found.all.push(self.range_of(value));
            }
        }
    }

    /// The lines after that of `from` which belong to the key `name`: deeper ones, list items, or a stray string.
    fn block_below(&self, name: &str, from: &str) -> &'a str {
        let before = &self.text[..self.range_of(name).start];
        let indent = before.bytes().rev().take(200).take_while(|&byte| byte != b'\n').count();
        // A key in the middle of a very long line has no block, and the search for one would be quadratic.
        if indent == 200 {
            return &self.text[before.len()..before.len()];
        }
        let below = &self.text[next_line(self.text, self.range_of(from).start)..];
        let belongs = |line: &&str| {
            let content = line.trim_start();
            let is_stray = content.starts_with("- ") || content.starts_with(QUOTES) && !content.contains(" = ");
            content.is_empty() || line.len() - content.len() + usize::from(is_stray) > indent
        };
        &below[..below.split_inclusive('\n').take_while(belongs).map(str::len).sum()]
    }

    /// From `value` to the end of its line, or of the deeper lines that continue it.
    fn with_continuation(&self, name: &str, value: &'a str) -> &'a str {
        let block = self.block_below(name, value);
        let is_continued = block.starts_with(BLANKS) && !block.contains(": ") && !block.contains(" = ");
        if is_continued {
            return self.text[self.range_of(value).start..self.range_of(block).end].trim_end();
        }
        value.lines().next().unwrap_or(value).trim_end()
    }
}

/// Whether the text `before` a word puts it in the place of a key, commented out or not.
fn lead(before: &str) -> Option<Lead> {
    let unquoted = before.strip_suffix(QUOTES).unwrap_or(before);
    if unquoted.ends_with('.') {
        return Some(Lead::Other);
    }
    match unquoted.trim_end_matches([' ', '\t', '\u{3000}', '\u{feff}', '#', '-']).chars().next_back() {
        None | Some('\n' | '\r') => Some(Lead::Line),
        Some('{' | ',' | '，' | '｛') => Some(Lead::Other),
        Some(_) => None,
    }
}

/// Whether `name` could start a line of prose: a capitalised word, or Chinese.
fn is_prose_word(name: &str) -> bool {
    let is_capitalised =
        name.starts_with(char::is_uppercase) && name.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
    !name.is_ascii() || is_capitalised && !matches!(name, "Authorization" | "Cookie")
}
