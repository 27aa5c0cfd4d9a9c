//! Markdown code fences, as Kimi CLI finds them.

use std::ops::Range;

use crate::hosts::kimi_cli::python;

pub struct Fence<'a> {
    /// The opening line, without its indentation.
    pub opening: Range<usize>,
    pub language: &'a str,
    pub code: Range<usize>,
}

pub fn closed(text: &str) -> impl Iterator<Item = Fence<'_>> {
    let offset = move |part: &str| part.as_ptr() as usize - text.as_ptr() as usize;
    let mut lines = python::lines(text).map(python::strip);
    std::iter::from_fn(move || {
        let opening = lines.find(|line| line.starts_with("```") || line.starts_with("~~~"))?;
        let mark = char::from(opening.as_bytes()[0]);
        let info = opening.trim_start_matches(mark);
        let closes = |line: &&str| line.len() >= opening.len() - info.len() && line.trim_start_matches(mark).is_empty();
        let closing = lines.find(closes)?;
        let language = info.split_whitespace().next().unwrap_or_default();
        let language = language.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or(language);
        let opening = offset(opening)..offset(opening) + opening.len();
        Some(Fence { code: opening.end..offset(closing), opening, language })
    })
}
