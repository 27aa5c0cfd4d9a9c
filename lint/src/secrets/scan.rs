//! Finds credentials by reading words and lines, not syntax, so that comments and broken lines are covered too.

use std::ops::Range;

use super::forms::{self, Word};
use super::names::{self, Secrecy};
use super::values::{BLANKS, QUOTES, SEPARATORS, credential_in_prose};
use super::{known, looks};

#[derive(Default)]
pub struct Secrets {
    /// In order and apart. They include what may be a credential, such as any value in an `env` table.
    pub all: Vec<Range<usize>>,
    /// Those that are surely credentials, and distinctive enough to be hidden wherever else they turn up.
    pub certain: Vec<Range<usize>>,
}

impl Secrets {
    pub fn overlapping(&self, range: Range<usize>) -> &[Range<usize>] {
        let later = &self.all[self.all.partition_point(|secret| secret.end <= range.start)..];
        &later[..later.partition_point(|secret| secret.start < range.end)]
    }
}

/// Before `keys_end` the name of a key is enough to hide its value. In the prose after it, the value must also look
/// like a credential.
pub fn scan(text: &str, keys_end: usize) -> Secrets {
    let mut scanner = Scanner { text, keys_end, found: Secrets::default(), vault_end: 0, list_end: 0 };
    let mut at = 0;
    while let Some(name) = next_name(text, at) {
        let credential_end = scanner.words_of(name.clone()).or_else(|| scanner.name(name.clone()));
        at = credential_end.unwrap_or(0).max(name.end);
    }
    Secrets { all: merged(scanner.found.all), certain: scanner.found.certain }
}

/// `ranges` in order, with those that overlap made one.
pub fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    let mut merged: Vec<Range<usize>> = Vec::new();
    for range in ranges.into_iter().filter(|range| !range.is_empty()) {
        match merged.last_mut() {
            Some(last) if range.start < last.end => last.end = last.end.max(range.end),
            _ => merged.push(range),
        }
    }
    merged
}

/// The first run of the characters of a name, from `from` on.
fn next_name(text: &str, from: usize) -> Option<Range<usize>> {
    let start = from + text[from..].find(is_in_name)?;
    // Most names are ASCII to their end, which needs no decoding.
    let ascii_end = start + ascii_name_length(&text[start..]);
    let rest = &text[ascii_end..];
    Some(start..ascii_end + rest.find(|character| !is_in_name(character)).unwrap_or(rest.len()))
}

fn ascii_name_length(text: &str) -> usize {
    text.bytes().take_while(|byte| matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'-')).count()
}

pub fn is_in_name(character: char) -> bool {
    // The general test is slow for the common Chinese characters and marks.
    match character {
        '_' | '-' | '\u{4e00}'..='\u{9fff}' => true,
        '，' | '。' | '、' | '：' | '；' => false,
        other => other.is_alphanumeric(),
    }
}

pub struct Scanner<'a> {
    pub text: &'a str,
    keys_end: usize,
    pub found: Secrets,
    /// The end of the latest table whose values are all hidden.
    pub vault_end: usize,
    /// The end of the latest list or table whose values were judged by their looks.
    pub list_end: usize,
}

#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub text: &'a str,
    pub secrecy: Secrecy,
    pub is_vault: bool,
}

impl Name<'_> {
    /// What a name holds, unless it is nothing to hide.
    fn judge(text: &str) -> Option<Name<'_>> {
        let (secrecy, is_vault) = names::verdict(text);
        (secrecy != Secrecy::None || is_vault).then_some(Name { text, secrecy, is_vault })
    }
}

impl<'a> Scanner<'a> {
    /// Looks at the ASCII words in a name, which may hold Chinese too. Returns the end of a credential.
    fn words_of(&mut self, range: Range<usize>) -> Option<usize> {
        let name = &self.text[range];
        if name.is_ascii() {
            return self.word(name);
        }
        let mut end = None;
        for text in name.split(|character: char| !character.is_ascii()).filter(|word| !word.is_empty()) {
            if end.is_none_or(|end| self.range_of(text).start >= end) {
                end = self.word(text).or(end);
            }
        }
        end
    }

    fn word(&mut self, text: &'a str) -> Option<usize> {
        let start = self.range_of(text).start;
        let (before, onwards) = self.text.split_at(start);
        let word = Word { before, text, onwards };
        if let Some(credential) = forms::credential(&word) {
            return self.hide(credential);
        }
        if start < self.keys_end && text.len() >= 24 && looks::like_random(text) {
            self.found.all.push(self.range_of(with_base64_neighbours(&word, self.text)));
        }
        None
    }

    /// Looks at a word as the name of a key, a variable or a flag. Returns the end of its value, if that is hidden.
    fn name(&mut self, range: Range<usize>) -> Option<usize> {
        let (text, after) = (&self.text[range.clone()], &self.text[range.end..]);
        let is_among_keys = range.start < self.keys_end;
        // Keys repeat, so their names settle most of them. The words of prose do not, so their places go first.
        if is_among_keys {
            Name::judge(text)?;
        }
        let rest = after.trim_start_matches(['\\', '*', '`']).trim_start_matches(QUOTES).trim_start_matches(BLANKS);
        let value =
            rest.strip_prefix(SEPARATORS).map(|value| value.trim_start_matches(SEPARATORS).trim_start_matches(BLANKS));
        let is_flag = text.starts_with("--");
        let copula = after.strip_prefix(" is ");
        if !is_among_keys && value.is_none() && !is_flag && copula.is_none() {
            return None;
        }
        let name = Name::judge(text)?;
        if is_among_keys {
            if rest.starts_with([']', '】', '.', '\n', '\r']) {
                self.header(name);
            }
            if let Some(end) = self.key(name, value) {
                return Some(end);
            }
        }

        let argument = after.trim_start_matches(['"', '\'', ',', ' ', '\r', '\n']).trim_start_matches("- ");
        let is_variable = !text.contains(char::is_lowercase) && after.starts_with('=');
        let value = value.or(is_flag.then_some(argument)).or(copula)?;
        let credential = credential_in_prose(value, is_flag || is_variable)?;
        let is_credential = match name.secrecy {
            Secrecy::None => false,
            Secrecy::Possible => looks::like_credential(credential) && !looks::like_words(credential),
            Secrecy::Sure if copula.is_some() => looks::like_credential(credential),
            Secrecy::Sure => names::holds_credential(text, credential),
        };
        if is_credential { self.hide(credential) } else { None }
    }

    /// Records a credential, and returns its end.
    pub fn hide(&mut self, secret: &str) -> Option<usize> {
        if secret.is_empty() {
            return None;
        }
        self.found.all.push(self.range_of(secret));
        // A stand-in such as `api_key = "ollama"` is also an ordinary word.
        let token = secret.strip_prefix("Bearer ").unwrap_or(secret);
        let is_distinctive = token.len() >= 16 || looks::mixes_letters_and_digits(token) || !looks::like_words(token);
        if token.len() >= known::SHORTEST && is_distinctive {
            self.found.certain.push(self.range_of(token));
        }
        Some(self.range_of(secret).end)
    }

    pub fn range_of(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr() as usize - self.text.as_ptr() as usize;
        start..start + part.len()
    }
}

/// A random word, with the rest of the base64 string that it may be a part of.
fn with_base64_neighbours<'a>(word: &Word, text: &'a str) -> &'a str {
    const REACH: usize = 200;
    let is_base64 = |character: char| character.is_ascii_alphanumeric() || "+/".contains(character);
    let (start, end) = (word.before.len(), word.before.len() + word.text.len());
    let earlier = word.before.chars().rev().take(REACH).take_while(|&character| is_base64(character)).count();
    let later = text[end..].chars().take(REACH).take_while(|&character| is_base64(character)).count();
    let (whole, is_edge) = (start - earlier..end + later, |neighbour: char| " =\"'\r\n".contains(neighbour));
    let is_in_path = text[whole.clone()].starts_with('/')
        || !text[..whole.start].chars().next_back().is_none_or(is_edge)
        || !text[whole.end..].chars().next().is_none_or(is_edge);
    if is_in_path { &text[start..end] } else { &text[whole] }
}
