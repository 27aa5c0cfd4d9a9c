//! Credentials in checked files. Whatever shows source text or a value takes it through here first.
//!
//! [`Analysis`](crate::Analysis) masks its findings and answers. Only source text is left to the front ends, which
//! show [`masked`] in its place.

mod answers;
mod findings;
mod forms;
mod keys;
mod known;
mod looks;
mod names;
mod scan;
#[cfg(test)]
mod tests;
mod values;

use std::borrow::Cow;
use std::ops::Range;

pub use answers::{mask_agent, mask_explanation, mask_prompt};
use arcstr::ArcStr;
pub use findings::{is_revealing, mask_finding};

use self::known::Known;
use self::scan::Secrets;
use crate::document::next_line;
use crate::syntax::Text;
use crate::{Document, Workspace, paths};

/// What stands for a credential where its length does not matter.
const MASK: &str = "********";

/// The document's text with `*` for each byte of a credential, so that spans and lines still hold.
pub fn masked(document: &Document) -> &str {
    let text: &ArcStr = document.cached(|document| match blot(&document.text, &of(document).all) {
        Cow::Borrowed(_) => document.text.clone(),
        Cow::Owned(text) => text.into(),
    });
    text
}

/// Whether [`masked`] hides anything in `range`.
pub fn is_masked(document: &Document, range: Range<usize>) -> bool {
    !of(document).overlapping(range).is_empty()
}

/// Whether a fix may copy `text` to another place, where nothing would show a credential in it to be one.
pub fn is_free_to_copy(workspace: &Workspace, text: &Text) -> bool {
    let document = workspace.document(text.span.file);
    !is_masked(&document, text.span.range()) && known_in(&document).copies_in(text).is_empty()
}

/// Prose, such as a prompt, with `*` for each byte of what is plainly a credential. It is borrowed if there is none.
pub fn mask(text: &str) -> Cow<'_, str> {
    blot(text, &scan::scan(text, 0).all)
}

/// As [`mask`], and without the credentials of `sources`, which lose their keys when a variable is substituted.
pub fn mask_text<'a>(text: &str, sources: impl IntoIterator<Item = &'a Document>) -> String {
    let mut hidden = scan::scan(text, 0).all;
    for source in sources {
        hidden.extend(known_in(source).copies_in(text));
    }
    blot(text, &hidden).into_owned()
}

/// The value of the key or variable `name`, fit to be shown.
pub fn mask_value(name: &str, value: &str) -> String {
    if names::holds_credential(last_step(name), value.trim()) { MASK.to_owned() } else { mask(value).into_owned() }
}

/// Two versions of one file, each without the credentials of either: a fix may be what makes a key recognisable.
pub fn mask_both(old: &Document, new: &Document) -> [String; 2] {
    [(old, new), (new, old)]
        .map(|(shown, other)| blot(masked(shown), &known_in(other).copies_in(&shown.text)).into_owned())
}

fn of(document: &Document) -> &Secrets {
    document.cached(|document| scan::scan(&document.text, keys_end(document)))
}

fn certain(document: &Document) -> impl Iterator<Item = &str> {
    of(document).certain.iter().map(|range| &document.text[range.clone()])
}

fn known_in(document: &Document) -> &Known {
    document.cached(|document| Known::of(certain(document)))
}

/// The key's own name in a dotted path.
fn last_step(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// Where keys and values end, and prose starts.
fn keys_end(document: &Document) -> usize {
    let text = document.text.as_str();
    if !["md", "markdown", "txt"].iter().any(|extension| paths::has_extension(paths::name(&document.path), extension)) {
        return text.len();
    }
    // Looser than the hosts, since frontmatter that they do not recognise holds the same keys.
    let is_fence = |start: &usize| {
        let line = text[*start..next_line(text, *start)].trim_start_matches('\u{feff}').trim();
        line.starts_with("+++") || line.starts_with(['-', '—', '－']) && !line.contains(char::is_alphanumeric)
    };
    let starts =
        std::iter::successors(Some(0), |&start| Some(next_line(text, start)).filter(|&next| next < text.len()));
    let Some(open) = starts.clone().take(5).find(is_fence) else { return 0 };
    let is_close = |start: &usize| *start > open && !text[*start..].starts_with(' ') && is_fence(start);
    starts.into_iter().find(is_close).unwrap_or(text.len())
}

/// `text` with `*` for each byte in `ranges`. Line ends stay, so that lines keep their numbers.
fn blot<'a>(text: &'a str, ranges: &[Range<usize>]) -> Cow<'a, str> {
    if ranges.is_empty() {
        return text.into();
    }
    let mut bytes = text.as_bytes().to_vec();
    for range in ranges {
        for byte in bytes[range.clone()].iter_mut().filter(|byte| !matches!(byte, b'\n' | b'\r')) {
            *byte = b'*';
        }
    }
    String::from_utf8(bytes).expect("credentials end on character boundaries").into()
}
