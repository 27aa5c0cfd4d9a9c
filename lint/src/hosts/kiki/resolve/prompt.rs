//! The whole system prompt: the agent's own text, and what the model, a Recipe, a persona and Kiki add to it.

use std::ops::Range;

use super::built_in::{IDENTITY, marker};
use super::fields::SHARED;
use super::variables::Filler;
use crate::agent::{Content, LayerKind, Prompt};
use crate::syntax::js_trim;

const NOTICE_TOKEN: &str = "${delegation_context}";
const PROMPT_TOKEN: &str = "${profile_prompt}";

impl Filler<'_> {
    pub(super) fn system_prompt(&self) -> Prompt {
        if !self.binding.is_native() {
            return self.with_persona(self.external_prompt());
        }
        let mut text = self.with_overlay(self.role_text());
        text = Prompt::join([text, self.slot("system").in_part("Recipe text")], "\n\n");
        text = self.with_notice(self.with_persona(text));
        Prompt::join([text, self.filled_override(SHARED).unwrap_or_default().in_part(SHARED)], "\n\n")
    }

    /// The winning text of a slot. It is empty if there is none.
    fn slot(&self, name: &'static str) -> Prompt {
        let chain = self.binding.slot_chain(name);
        match chain.winner().map(|winner| self.binding.slot_text(winner)) {
            Some(Ok(Some(text))) => text,
            None | Some(Ok(None)) if chain.gap.is_none() || chain.gap == self.binding.config_gap() => Prompt::default(),
            _ => Prompt::marker(&format!("{name}, which could not be read"), LayerKind::RUN_TIME),
        }
    }

    fn with_overlay(&self, text: Prompt) -> Prompt {
        let overlay = self.slot("overlay").in_part("overlay");
        if overlay.is_empty() {
            return text;
        }
        let mode =
            self.binding.cognition().and_then(|cognition| cognition.get_in_either_case("overlay_mode")?.as_text());
        match mode.map(|mode| &**mode) {
            Some("prepend") => Prompt::join([overlay, text], "\n\n"),
            Some("wrap") => wrap(overlay, text),
            Some("persona") => in_place_of_identity(overlay, &text),
            Some("replace") => overlay,
            _ => Prompt::join([text, overlay], "\n\n"),
        }
    }

    fn with_notice(&self, text: Prompt) -> Prompt {
        let tokens = if text.has_dollar() { occurrences(&text.text(), NOTICE_TOKEN) } else { Vec::new() };
        match self.notice() {
            Some(notice) if tokens.is_empty() => Prompt::join([notice, text], "\n\n"),
            Some(notice) => text.splice(tokens.into_iter().map(|token| (token, notice.clone()))),
            None if tokens.is_empty() => text,
            None => without_long_breaks(&text.splice(tokens.into_iter().map(|token| (token, Prompt::default())))),
        }
    }
}

fn occurrences(text: &str, token: &str) -> Vec<Range<usize>> {
    text.match_indices(token).map(|(start, _)| start..start + token.len()).collect()
}

/// Each run of three or more line feeds keeps two.
fn without_long_breaks(prompt: &Prompt) -> Prompt {
    let text = prompt.text();
    let mut surplus = Vec::new();
    let mut from = 0;
    while let Some(offset) = text[from..].find("\n\n\n") {
        let start = from + offset + 2;
        from = text.len() - text[start..].trim_start_matches('\n').len();
        surplus.push((start..from, Prompt::default()));
    }
    prompt.splice(surplus)
}

fn wrap(overlay: Prompt, text: Prompt) -> Prompt {
    let tokens = occurrences(&overlay.text(), PROMPT_TOKEN);
    if tokens.is_empty() {
        return Prompt::join([overlay, text, marker("closing line of a wrapping overlay").in_part("overlay")], "\n\n");
    }
    replace_as_javascript(&overlay, tokens, &text)
}

/// Puts `inserted` at each of `places`. Kiki does that with JavaScript's `replace`, in which `$$`, `$&`, `$'` and
/// `` $` `` have a meaning.
pub fn replace_as_javascript(host: &Prompt, places: Vec<Range<usize>>, inserted: &Prompt) -> Prompt {
    let text = inserted.text();
    let mut patterns = Vec::new();
    let mut characters = text.char_indices().peekable();
    while let Some((start, character)) = characters.next() {
        if character == '$'
            && let Some((_, kind)) = characters.next_if(|(_, next)| matches!(next, '$' | '&' | '\'' | '`'))
        {
            patterns.push((start..start + 2, kind));
        }
    }
    host.splice(places.into_iter().map(|place| {
        let replacements = patterns.iter().map(|(pattern, kind)| match kind {
            '$' => (pattern.start + 1..pattern.end, Prompt::default()),
            '&' => (pattern.clone(), host.slice(place.clone())),
            '`' => (pattern.clone(), host.slice(0..place.start)),
            _ => (pattern.clone(), host.slice(place.end..host.len())),
        });
        (place.clone(), inserted.splice(replacements))
    }))
}

/// `identity`, and then `prompt` without a first paragraph that starts with the words "You are".
pub fn in_place_of_identity(identity: Prompt, prompt: &Prompt) -> Prompt {
    let text = prompt.text();
    let start_of_words = |from: usize| {
        let words = js_trim(&text[from..]);
        if words.is_empty() { text.len() } else { words.as_ptr() as usize - text.as_ptr() as usize }
    };
    let start = start_of_words(0);
    let mut rest = prompt.slice(start..text.len());
    let first = rest.pieces().first();
    if let Some(first) = first
        && matches!(first.content, Content::Marker(_))
        && first.part.as_deref() == Some(IDENTITY)
    {
        let shortened = marker(&format!("{IDENTITY} without its first paragraph"));
        rest = rest.splice([(0..first.text().len(), shortened)]);
    } else if says_you_are(&text[start..]) {
        let next = text[start..].find("\n\n").map_or(text.len(), |end| start_of_words(start + end));
        rest = prompt.slice(next..text.len());
    }
    Prompt::join([identity, rest], "\n\n")
}

pub fn says_you_are(text: &str) -> bool {
    let Some((words, after)) = text.split_at_checked("you are".len()) else { return false };
    let goes_on = after.starts_with(|next: char| next.is_ascii_alphanumeric() || next == '_');
    words.eq_ignore_ascii_case("you are") && !goes_on
}
