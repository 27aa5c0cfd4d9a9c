//! Takes credentials out of findings and their fixes.

use std::borrow::Cow;
use std::sync::Arc;

use super::{MASK, known_in, mask, mask_text, of};
use crate::wording::map_code_spans;
use crate::{Document, Finding, Fix, Span, Workspace};

/// How many of the credentials under one span are sought in a message. It bounds the work.
const MOST_SOUGHT: usize = 64;

/// Returns whether it hid anything.
pub fn mask_finding(workspace: &Workspace, finding: &mut Finding) -> bool {
    let spans = std::iter::once(finding.span).chain(finding.labels.iter().map(|label| label.span));
    let sources: Vec<(Arc<Document>, Span)> = spans.map(|span| (workspace.document(span.file), span)).collect();
    let pointed_at: Vec<&str> = sources.iter().flat_map(|(document, span)| within(document, *span)).collect();
    let mask_quotation = |quoted: &str| {
        let shown = mask_text(quoted, sources.iter().map(|(document, _)| &**document));
        pointed_at.iter().fold(shown, |shown, secret| without_part_of(secret, shown))
    };
    let labels = finding.labels.iter_mut().map(|label| &mut label.message);
    let titles = finding.fix.iter_mut().chain(&mut finding.alternatives).map(|fix| &mut fix.title);
    let mut has_masked = false;
    for sentence in labels.chain(titles).chain([&mut finding.message]) {
        let written = sentence.clone();
        map_code_spans(sentence, mask_quotation);
        has_masked |= *sentence != written;
    }
    has_masked
}

/// A message may quote a part of a value, or cut a long one short.
fn without_part_of(secret: &str, mut shown: String) -> String {
    const SHORTEST: usize = 3;
    fn start_of(text: &str) -> &str {
        &text[..text.ceil_char_boundary(8)]
    }
    let quoted = shown.trim_matches('"');
    if quoted.len() >= SHORTEST && secret.contains(start_of(quoted)) {
        return MASK.to_owned();
    }
    if secret.len() >= SHORTEST
        && let Some(at) = shown.find(start_of(secret))
    {
        let range = at..shown.ceil_char_boundary(at + secret.len());
        if secret.len() > 8 || super::known::stands_apart(&shown, range.clone()) {
            shown.replace_range(range, MASK);
        }
    }
    shown
}

/// Whether the new text of a fix holds a credential. Such a fix can be applied, but not printed.
pub fn is_revealing(workspace: &Workspace, fix: &Fix) -> bool {
    for edit in &fix.edits {
        let document = workspace.document(edit.span.file);
        // A fix that moves an entry removes it in one edit and writes it in another.
        let replaced = fix.edits.iter().filter(|other| other.span.file == edit.span.file).take(MOST_SOUGHT);
        let is_kept = |secret: &str| {
            let mut parts = secret.split(|character: char| !character.is_alphanumeric()).take(MOST_SOUGHT);
            edit.text.contains(secret) || parts.any(|part| part.len() >= 4 && edit.text.contains(part))
        };
        if within(&document, edit.span).chain(replaced.flat_map(|other| within(&document, other.span))).any(is_kept)
            || !known_in(&document).copies_in(&edit.text).is_empty()
            || matches!(mask(&edit.text), Cow::Owned(_))
        {
            return true;
        }
    }
    false
}

fn within(document: &Document, span: Span) -> impl Iterator<Item = &str> {
    of(document).overlapping(span.range()).iter().take(MOST_SOUGHT).map(|range| &document.text[range.clone()])
}
