//! Credentials in checked files. Whatever shows source text or a value takes it through here first.
//!
//! [`Analysis`](crate::Analysis) scrubs its findings and answers. Only source text is left to the front ends, which
//! show [`masked`] in its place.

mod names;
mod scan;
mod scrub;
#[cfg(test)]
mod tests;
mod values;

use std::borrow::Cow;
use std::ops::Range;

use arcstr::ArcStr;
pub use names::is_secret_name;
pub use scrub::{is_revealing, mask_both, mask_text};
pub(crate) use scrub::{mask_rendered, scrub_explanation, scrub_finding};

use crate::Document;
use crate::document::next_line;
use crate::paths;

/// What stands for a credential where its length does not matter.
const MASK: &str = "********";

/// The document's text with `*` for each byte of a credential, so that spans and lines still hold.
pub fn masked(document: &Document) -> &str {
    struct Masked(ArcStr);
    let compute = || match blot(&document.text, &of(document).all) {
        Cow::Borrowed(_) => Masked(document.text.clone()),
        Cow::Owned(text) => Masked(text.into()),
    };
    &document.memo(compute).0
}

/// Prose, such as a prompt, with `*` for each byte of what is plainly a credential.
pub fn mask(text: &str) -> Cow<'_, str> {
    blot(text, &scan::scan(text, 0).all)
}

/// The value of the key or variable `name`, fit to be shown.
pub fn mask_value(name: &str, value: &str) -> String {
    let last = name.rsplit('.').next().unwrap_or(name).trim_end_matches('}');
    if is_secret_name(last) && !names::is_harmless(last, value) { MASK.to_owned() } else { mask(value).into_owned() }
}

#[derive(Default)]
struct Secrets {
    /// In order and apart. They include what may be a credential, such as any value in an `env` table.
    all: Vec<Range<usize>>,
    /// Those that are surely credentials, and distinctive enough to be hidden wherever else they turn up.
    certain: Vec<Range<usize>>,
}

fn of(document: &Document) -> &Secrets {
    document.memo(|| scan::scan(&document.text, keys_end(document)))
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

fn blot<'a>(text: &'a str, ranges: &[Range<usize>]) -> Cow<'a, str> {
    if ranges.is_empty() {
        return text.into();
    }
    let mut bytes = text.as_bytes().to_vec();
    for range in ranges {
        bytes[range.clone()].iter_mut().filter(|byte| !matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = b'*');
    }
    String::from_utf8(bytes).expect("credentials end on character boundaries").into()
}
