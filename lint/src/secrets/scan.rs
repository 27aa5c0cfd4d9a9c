//! Finds credentials by reading words and lines, not syntax, so that comments and broken lines are covered too.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Secrets;
use super::names::{self, is_secret_name, is_vault_name, is_word_byte};
use super::values::{BLANKS, QUOTES, bracketed, credential_in_prose, head, private_key, quoted, run, url_password};
use crate::document::next_line;

const SEPARATORS: [char; 4] = ['=', ':', '＝', '：'];

/// Before `keys_end` the name of a key is enough to hide its value. In the prose after it, the value must also look
/// like a credential.
pub fn scan(text: &str, keys_end: usize) -> Secrets {
    let mut scanner =
        Scanner { text, keys_end, found: Secrets::default(), vault_end: 0, vault_names: FxHashMap::default() };
    let (bytes, mut at) = (text.as_bytes(), 0);
    while let Some(gap) = bytes[at..].iter().position(|&byte| is_word_byte(byte)) {
        let word = at + gap..at + gap + bytes[at + gap..].iter().take_while(|&&byte| is_word_byte(byte)).count();
        at = scanner.word(word.clone()).unwrap_or(0).max(word.end);
    }
    let mut found = scanner.found;
    found.all.sort_by_key(|range| range.start);
    found.all.dedup_by(|later, first| {
        let overlaps = later.start < first.end;
        first.end = if overlaps { first.end.max(later.end) } else { first.end };
        overlaps
    });
    found
}

struct Scanner<'a> {
    text: &'a str,
    keys_end: usize,
    found: Secrets,
    /// The end of the latest table whose values are all hidden.
    vault_end: usize,
    /// The verdicts of [`is_vault_name`] so far: a large file repeats a few words.
    vault_names: FxHashMap<&'a str, bool>,
}

/// What stands before a key.
#[derive(Clone, Copy, PartialEq)]
enum Lead {
    /// Nothing but indentation, or the mark of a comment or a list item.
    Line,
    /// As in an inline table or a dotted key.
    Other,
}

impl<'a> Scanner<'a> {
    /// Looks at one word and what follows it. Returns the end of a credential, from which to go on.
    fn word(&mut self, range: Range<usize>) -> Option<usize> {
        let (before, word, after) = (&self.text[..range.start], &self.text[range.clone()], &self.text[range.end..]);
        if let Some(address) = after.strip_prefix("://") {
            return self.hide(url_password(address)?);
        }
        if word.starts_with("-----BEGIN") {
            return self.hide(private_key(after)?);
        }
        if word.len() > 12 && names::has_key_prefix(word) && !names::is_sample(word) {
            let with_dots = self.text[range.start..].bytes().take_while(|&byte| is_word_byte(byte) || byte == b'.');
            return self.hide(self.text[range.start..range.start + with_dots.count()].trim_end_matches('.'));
        }
        if matches!(word, "Bearer" | "bearer" | "Basic") && after.starts_with(' ') {
            return self.hide(credential_in_prose(after, word != "Basic")?);
        }
        let is_among_keys = range.start < self.keys_end;
        if is_among_keys && word.len() >= 24 && names::looks_random(word) {
            self.found.all.push(range.clone());
        }
        if before.ends_with(['?', '&']) && after.starts_with('=') && names::is_secret_parameter(word) {
            let value = run(&after[1..], &['&', '#']);
            return if names::is_sample(value) { Some(self.range_of(value).end) } else { self.hide(value) };
        }
        if !names::may_matter(word) || !*self.vault_names.entry(word).or_insert_with(|| is_vault_name(word)) {
            return None;
        }

        let rest = after.trim_start_matches('\\').trim_start_matches(QUOTES).trim_start_matches(BLANKS);
        let value = rest.strip_prefix(SEPARATORS).map(|value| value.trim_start_matches(SEPARATORS));
        let value = value.map(|value| value.trim_start_matches(BLANKS));
        let is_quoted_value = value.is_some_and(|value| value.starts_with(QUOTES));
        let lead = lead(before).or(is_quoted_value.then_some(Lead::Other));
        let as_key = lead.filter(|_| is_among_keys).and_then(|lead| self.key(word, lead, after, value));
        if is_among_keys && rest.starts_with([']', '】', '.', '\n', '\r']) {
            self.header(word);
        }
        as_key.or_else(|| {
            let is_flag = word.starts_with("--");
            let flag_value = || after.trim_start_matches(['"', '\'', ',', ' ', '\r', '\n']).trim_start_matches("- ");
            let value = value.or_else(|| is_flag.then(flag_value)).filter(|_| is_secret_name(word))?;
            let is_variable = !word.contains(char::is_lowercase) && after.starts_with('=');
            self.hide(credential_in_prose(value, is_flag || is_variable)?)
        })
    }

    /// A word in the place of a key. `value` follows its `=` or `:`, if it has one.
    fn key(&mut self, name: &'a str, lead: Lead, after: &'a str, value: Option<&'a str>) -> Option<usize> {
        let is_assigned = value.is_some();
        let value = match value {
            Some(value) => value,
            None if lead == Lead::Line && is_secret_name(name) => after.trim_start_matches(BLANKS),
            None if after.starts_with('.') => head(after, 200).split_once('=')?.1.trim_start(),
            None => return None,
        };
        let is_secret = is_secret_name(name);
        let hidden = if value.starts_with(['{', '[', '【']) {
            return self.vault(|scanner| scanner.found.all.push(scanner.range_of(bracketed(value))), value);
        } else if is_assigned && (value.is_empty() || value.starts_with(['\n', '\r', '#', '|', '>'])) {
            let block = self.block_below(name, value);
            if !is_secret || !value.starts_with(['|', '>']) {
                return self.vault(|scanner| scanner.values_of_lines(block), value);
            }
            block.trim()
        } else if !is_secret && is_assigned {
            return None;
        } else if value.starts_with(QUOTES) {
            quoted(value).unwrap_or_else(|| self.with_continuation(name, value.trim_start_matches(QUOTES)))
        } else {
            let plain = match lead {
                Lead::Line => self.with_continuation(name, value),
                Lead::Other => head(value, 500).split([',', '}', '\n', '\r']).next()?.trim_end(),
            };
            // "Token: the unit in which text is counted" is a line of a prompt.
            let reads_as_prose = !is_assigned || lead == Lead::Other || is_capitalised_word(name);
            let is_sentence = plain.contains(' ') && !after.trim_start().starts_with('=');
            Some(plain).filter(|_| !(reads_as_prose && is_sentence))?
        };
        if names::is_harmless(name, hidden) {
            return None;
        }
        // A prompt may hold `token = config.token`, which is hidden in a snippet and nowhere else.
        let is_literal =
            value.starts_with(QUOTES) || names::mixes_letters_and_digits(hidden) && !hidden.contains(['(', '[']);
        if !is_secret || !is_literal || names::is_sample(hidden) {
            self.found.all.push(self.range_of(hidden));
            return is_secret.then_some(self.range_of(hidden).end);
        }
        self.hide(hidden)
    }

    /// Hides the values under a TOML header such as `[providers.x.headers]`.
    fn header(&mut self, word: &'a str) {
        let start = self.range_of(word).start;
        let before = &self.text[self.text.ceil_char_boundary(start.saturating_sub(200))..start];
        let line = before.rsplit('\n').next().unwrap_or(before).trim_start_matches('\u{feff}').trim_start();
        if line.starts_with(['[', '【']) && !line.contains([']', '=']) {
            let below = &self.text[next_line(self.text, start)..];
            let lines = below.split_inclusive('\n').take_while(|line| !line.trim_start().starts_with('['));
            self.vault(|scanner| scanner.values_of_lines(&below[..lines.map(str::len).sum()]), word);
        }
    }

    /// Runs `hide` unless `start` is hidden already, which keeps the scan linear. The words inside are still read.
    fn vault(&mut self, hide: impl FnOnce(&mut Self), start: &str) -> Option<usize> {
        if self.range_of(start).start >= self.vault_end {
            hide(self);
            self.vault_end = self.found.all.last().map_or(0, |range| range.end);
        }
        None
    }

    fn values_of_lines(&mut self, lines: &'a str) {
        for line in lines.lines() {
            let is_key =
                |key: &str| key.trim().trim_matches(QUOTES).bytes().all(|byte| is_word_byte(byte) || byte == b' ');
            // Base64 ends in `=`, and is no key.
            let entry =
                line.split_once(SEPARATORS).filter(|(key, value)| is_key(key) && (key.len() < 40 || value.len() > 1));
            let value = entry.map_or(line, |(_, value)| value).trim().trim_start_matches("- ").trim_matches(QUOTES);
            self.found.all.extend((!names::is_harmless("", value)).then(|| self.range_of(value)));
        }
    }

    /// The lines after that of `from` which belong to the key `name`: deeper ones, list items, or a stray string.
    fn block_below(&self, name: &str, from: &str) -> &'a str {
        let before = &self.text[..self.range_of(name).start];
        let indent = before.bytes().rev().take(200).take_while(|&byte| byte != b'\n').count();
        // A key in the middle of a very long line has no block, and the search for one would be quadratic.
        if indent == 200 {
            return &self.text[self.text.len()..];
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
        let first = value.lines().next().unwrap_or(value);
        match block.starts_with(BLANKS) && !block.contains(": ") && !block.contains(" = ") {
            true => self.text[self.range_of(value).start..self.range_of(block).end].trim_end(),
            false => first.trim_end(),
        }
    }

    fn hide(&mut self, secret: &str) -> Option<usize> {
        let range = Some(self.range_of(secret)).filter(|range| !range.is_empty())?;
        self.found.all.push(range.clone());
        // A stand-in such as `api_key = "ollama"` is also an ordinary word.
        let token = secret.strip_prefix("Bearer ").unwrap_or(secret);
        if token.len() >= 6 && (token.len() >= 12 || !token.bytes().all(|byte| byte.is_ascii_alphabetic())) {
            self.found.certain.push(self.range_of(token));
        }
        Some(range.end)
    }

    fn range_of(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr() as usize - self.text.as_ptr() as usize;
        start..start + part.len()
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

fn is_capitalised_word(name: &str) -> bool {
    let is_word = name.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
    name.starts_with(char::is_uppercase) && is_word && !matches!(name, "Authorization" | "Cookie")
}
