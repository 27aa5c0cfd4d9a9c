//! A Windows path in double quotes, where `\t` and `\n` are a tab and a line break.

use crate::fault::{Cause, Wording};
use crate::syntax::{Style, Text};
use crate::wording::code;
use crate::{Fault, Fix, Span, Workspace, rules, say};

/// The fault of the first such path in a text that reaches the model.
pub fn check(text: &Text) -> Option<Fault> {
    if text.style != Style::Double || !text.contains(':') || !text.contains(char::is_control) {
        return None;
    }
    let mut word_end = 0;
    for (colon, _) in text.match_indices(':') {
        if colon < word_end || !starts_with_drive(text, colon) {
            continue;
        }
        word_end = text[colon..].find(' ').map_or(text.len(), |length| colon + length);
        let word = text.part(colon - 1..word_end);
        let escapes = escapes_in(&word);
        // A single `\n` is likely a line break after a label, as in "Option C:\nstop".
        let line_breaks = escapes.iter().filter(|&&at| word[at..].starts_with('\n')).count();
        let starts_with_two_breaks = line_breaks >= 2 && escapes[0] == 2 && word.starts_with(['C', 'D']);
        if escapes.len() > line_breaks || starts_with_two_breaks {
            let last = *escapes.last()?;
            let end = word[last + 1..].find(char::is_control).map_or(word.len(), |length| last + 1 + length);
            let backslashes = escapes.iter().map(|&at| word.span_of(at..at + 1).before()).collect();
            return Some(Fault::new(&rules::ACCIDENTAL_ESCAPE, word.span_of(0..end), PathEscapes { backslashes }));
        }
    }
    None
}

/// Whether the colon follows a drive letter that starts a word, and comes before a backslash.
fn starts_with_drive(text: &str, colon: usize) -> bool {
    let Some(before) = text[..colon].strip_suffix(|letter: char| matches!(letter, 'C'..='H' | 'c' | 'd')) else {
        return false;
    };
    !before.ends_with(|previous: char| previous.is_ascii_alphanumeric())
        && text[colon + 1..].starts_with(|next: char| next == '\\' || next.is_control())
}

/// The control characters that were written as an escape and run on into a name, up to the first that does not.
fn escapes_in(word: &Text) -> Vec<usize> {
    let mut escapes = Vec::new();
    for (at, _) in word.match_indices(|character: char| character.is_ascii_control()) {
        let is_escape = word.span_of(at..at + 1).range().len() == 2;
        if !is_escape || !word[at + 1..].starts_with(|next: char| next.is_ascii_lowercase()) {
            break;
        }
        escapes.push(at);
    }
    escapes
}

#[derive(Debug)]
struct PathEscapes {
    /// The place before each backslash that escapes.
    backslashes: Vec<Span>,
}

impl Cause for PathEscapes {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let mut fix = Fix::guess(say!("Double the backslashes"), self.backslashes[0], "\\");
        for &backslash in &self.backslashes[1..] {
            fix = fix.and(backslash, "\\");
        }
        Wording::new(say!(
            "In double quotes a backslash starts an escape, so {path} reaches the model with a tab, a line break or another control character in it. Double each backslash, or use single quotes.",
            path = code(workspace.document(span.file).slice(span))
        ))
        .fix(fix)
    }
}
