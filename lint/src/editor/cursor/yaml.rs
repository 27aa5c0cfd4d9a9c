//! The key path at a cursor in YAML, from indentation and brackets.

use std::ops::Range;

use super::{Bracket, Cursor, Role};
use crate::Document;
use crate::document::{line_around, next_line};
use crate::mention::Step;
use crate::syntax::{Style, Text};

/// The YAML begins at `start`, which is not after `offset`.
pub(super) fn cursor(document: &Document, start: usize, offset: usize) -> Option<Cursor> {
    let text = document.text.as_str();
    let mut outline = Outline { document, levels: Vec::new(), value: None };
    let mut line_start = start;
    let last_start = line_around(text, offset).start;
    while line_start < last_start {
        let line = line_start..line_around(text, line_start).end;
        if !matches!(text[line.clone()].trim_start().chars().next(), None | Some('#')) {
            outline.read(line);
        }
        line_start = next_line(text, line_start);
    }
    let (role, at) = outline.read(line_start..offset);
    let path = outline.levels.into_iter().map(|(_, step)| step).collect();
    match outline.value {
        Some(value) if text[value..].starts_with(['[', '{']) => in_brackets(document, path, value, offset),
        _ if role == Role::LongValue => Some(Cursor { role, path, token: offset..offset }),
        _ => Some(Cursor { role, path, token: token(text, at, offset, &[])? }),
    }
}

struct Outline<'a> {
    document: &'a Document,
    /// The keys and list items around the current line, each with its column.
    levels: Vec<(usize, Step)>,
    /// Where the innermost one's value starts, once it is known to be no indented mapping or list.
    value: Option<usize>,
}

impl Outline<'_> {
    /// Returns what the end of `line` is part of, and where that starts.
    fn read(&mut self, line: Range<usize>) -> (Role, usize) {
        let text = &self.document.text[..line.end];
        let mut at = skip_blanks(text, line.start);
        if self.value.is_some() && self.levels.last().is_some_and(|(column, _)| at - line.start > *column) {
            return (Role::LongValue, at);
        }
        let mut role = Role::Key;
        while text[at..].starts_with("- ") || &text[at..] == "-" {
            let column = at - line.start;
            // A list may stand at the column of its key.
            while self.levels.pop_if(|(outer, _)| *outer > column).is_some() {}
            let index = match self.levels.pop_if(|level| matches!(level, (outer, Step::Index(_)) if *outer == column)) {
                Some((_, Step::Index(previous))) => previous + 1,
                _ => 0,
            };
            self.levels.push((column, Step::Index(index)));
            (role, at) = (Role::Item, skip_blanks(text, at + 1));
        }
        while self.levels.pop_if(|(outer, _)| *outer >= at - line.start).is_some() {}
        let end = scalar_end(text, at, &[]);
        if text[skip_blanks(text, end)..].starts_with(':') && !text[at..].starts_with(['[', '{']) {
            self.levels.push((at - line.start, Step::Key(key(self.document, at..end))));
            (role, at) = (Role::Value, skip_blanks(text, skip_blanks(text, end) + 1));
        }
        // An anchor or a tag.
        while text[at..].starts_with(['&', '!']) {
            at = text[at..].find(' ').map_or(text.len(), |length| skip_blanks(text, at + length));
        }
        self.value = (at < text.len() && !text[at..].starts_with('#')).then_some(at);
        (role, at)
    }
}

/// `path` leads to the bracket at `start`.
pub(super) fn in_brackets(document: &Document, mut path: Vec<Step>, start: usize, offset: usize) -> Option<Cursor> {
    const ENDS: &[char] = &[',', '[', ']', '{', '}'];
    let text = &document.text[..offset];
    let mut open: Vec<Bracket> = Vec::new();
    let (mut at, mut word) = (start, offset..offset);
    while let Some(first) = text[at..].chars().next() {
        let mut next = at + first.len_utf8();
        match first {
            '[' | '{' => open.push(Bracket::new(path.len(), first == '[')),
            ',' => open.last_mut()?.pass_comma(),
            ']' | '}' => path.truncate(open.pop()?.depth),
            ':' => path.push(Step::Key(key(document, word.clone()))),
            '#' => next = at + text[at..].find('\n')?,
            _ if first.is_whitespace() => {}
            _ => {
                next = next.max(scalar_end(text, at, ENDS));
                word = at..next;
            }
        }
        if matches!(first, '[' | '{' | ',') {
            open.last()?.start_item(&mut path);
        }
        at = next;
    }
    let role = if path.len() == open.last()?.depth { Role::Key } else { Role::Value };
    let token = token(&document.text, if word.end == offset { word.start } else { offset }, offset, ENDS)?;
    Some(Cursor { role, path, token })
}

/// The scalar that starts at `start`, if `offset` is in it. A plain one is cut at the first blank after `offset`.
fn token(text: &str, start: usize, offset: usize, ends: &[char]) -> Option<Range<usize>> {
    let end = scalar_end(text, start, ends);
    if text[start..].starts_with(['"', '\'']) {
        let is_closed = end > start + 1 && text[..end].ends_with(&text[start..start + 1]);
        return (offset < end || (offset == end && !is_closed)).then_some(start..end);
    }
    let is_in_comment = text[start..offset].starts_with('#') || text[start..offset].contains(" #");
    let rest = &text[offset..end.max(offset)];
    (!is_in_comment).then(|| start..offset + rest.find([' ', '\t', ',']).unwrap_or(rest.len()))
}

/// The end of the scalar that starts at `start`, on its line.
fn scalar_end(text: &str, start: usize, ends: &[char]) -> usize {
    let rest = &text[start..];
    let quote = rest.chars().next().filter(|first| matches!(first, '"' | '\''));
    let mut characters = rest.char_indices().skip(usize::from(quote.is_some()));
    while let Some((at, character)) = characters.next() {
        let after = || rest[at + 1..].chars().next();
        let is_end = match (character, quote) {
            ('\n' | '\r', _) => true,
            ('\\', Some('"')) | ('\'', Some('\''))
                if after() == quote || (character, after()) == ('\\', Some('\\')) =>
            {
                characters.next();
                false
            }
            (_, Some(quote)) if character == quote => return start + at + 1,
            (_, Some(_)) => false,
            (':', _) => after().is_none_or(char::is_whitespace),
            (' ', _) => after() == Some('#'),
            _ => ends.contains(&character),
        };
        if is_end {
            return start + at;
        }
    }
    text.len()
}

fn key(document: &Document, range: Range<usize>) -> Text {
    let written = &document.text[range.clone()];
    let name = written.trim_end().trim_matches(['"', '\'']);
    let start = range.start + (name.as_ptr() as usize - written.as_ptr() as usize);
    let mut key = Text::verbatim(document, start..start + name.len(), Style::Plain);
    key.span = document.span(range);
    key
}

fn skip_blanks(text: &str, at: usize) -> usize {
    text.len() - text[at..].trim_start_matches([' ', '\t']).len()
}
