//! Takes the credentials of a file out of text that was made from it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use promptls_schemas::FileKind;

use super::names::{is_harmless, is_secret_name};
use super::{MASK, mask, mask_value, masked, of};
use crate::explain::Explanation;
use crate::{Document, FileId, Finding, Fix, Span, Workspace, syntax};

/// How many of a file's credentials are sought in text that does not point at them. It bounds the work.
const SOUGHT: usize = 64;

pub fn scrub_finding(workspace: &Workspace, finding: &mut Finding) {
    let spans = || std::iter::once(finding.span).chain(finding.labels.iter().map(|label| label.span));
    let sources: Vec<(Arc<Document>, Span)> = spans().map(|span| (workspace.document(span.file), span)).collect();
    let pointed_at: Vec<&str> = sources.iter().flat_map(|(document, span)| within(document, *span)).collect();
    let scrub = |quoted: &str| {
        let mut shown = mask_text(quoted, sources.iter().map(|(document, _)| &**document));
        // A message may quote a part of a value, or cut a long one short.
        for secret in &pointed_at {
            let start = |text: &str| text[..text.ceil_char_boundary(8)].to_owned();
            if shown.len() >= 3 && secret.contains(&start(shown.trim_matches('"'))) {
                return MASK.to_owned();
            } else if let Some(at) = shown.find(&start(secret)).filter(|_| secret.len() >= 3) {
                shown.replace_range(at..shown.ceil_char_boundary(at + secret.len()), MASK);
            }
        }
        shown
    };
    let labels = finding.labels.iter_mut().map(|label| &mut label.message);
    let title = finding.fix.iter_mut().map(|fix| &mut fix.title);
    labels.chain(title).chain([&mut finding.message]).for_each(|sentence| map_code_spans(sentence, scrub));
}

pub fn scrub_explanation(workspace: &Workspace, explanation: &mut Explanation) {
    let mut files: Vec<FileId> = explanation.chain.iter().filter_map(|link| Some(link.span?.file)).collect();
    files.dedup();
    let documents: Vec<_> = files.into_iter().map(|file| workspace.document(file)).collect();
    let scrub = |text: &str| mask_text(text, documents.iter().map(|document| &**document));

    let Explanation { name, value, chain, reason, notes, blockers, .. } = explanation;
    for value in chain.iter_mut().flat_map(|link| &mut link.value).chain(value) {
        *value = scrub(&mask_value(name, value));
    }
    let sentences = chain.iter_mut().flat_map(|link| &mut link.reason).chain(reason).chain(notes).chain(blockers);
    sentences.for_each(|sentence| map_code_spans(sentence, scrub));
}

/// As [`mask`], and without the credentials of `sources`, which lose their keys when a variable is substituted.
pub fn mask_text<'a>(text: &str, sources: impl IntoIterator<Item = &'a Document>) -> String {
    without(mask(text), sources.into_iter().flat_map(certain))
}

/// A rendered prompt, without the credentials of the files that it was made from.
pub fn mask_rendered(workspace: &Workspace, text: &str, claims: &[(FileId, &FileKind)]) -> String {
    let sources: Vec<_> = claims.iter().map(|(file, kind)| (workspace.document(*file), kind.syntax)).collect();
    let mut values = Vec::new();
    // A variable is there to be substituted, so even a plain word in it is hidden.
    for (document, syntax) in &sources {
        let root = syntax::parse(document, *syntax).table();
        let tables = [("prompt", "variables"), ("agent", "system_prompt_args")];
        let variables = tables.into_iter().filter_map(|(outer, inner)| root.table(outer)?.table(inner));
        for entry in variables.flat_map(|table| table.entries.iter()).filter(|entry| is_secret_name(&entry.key)) {
            let value = entry.value.as_text().map_or("", |value| value.trim());
            if value.len() >= 4 && !is_harmless(&entry.key, value) {
                values.push(value.to_owned());
            }
        }
    }
    // One may be the start of another.
    values.sort_by_key(|value| std::cmp::Reverse(value.len()));
    let text = values.iter().take(SOUGHT).fold(text.to_owned(), |text, value| text.replace(value, MASK));
    mask_text(&text, sources.iter().map(|(document, _)| &**document))
}

/// Two versions of one file, each without the credentials of either: a fix may be what makes a key recognisable.
pub fn mask_both(old: &Document, new: &Document) -> [String; 2] {
    [(old, new), (new, old)].map(|(shown, other)| without(masked(shown).into(), certain(other)))
}

/// Whether the new text of a fix holds a credential. Such a fix can be applied, but not printed.
pub fn is_revealing(workspace: &Workspace, fix: &Fix) -> bool {
    fix.edits.iter().any(|edit| {
        let document = workspace.document(edit.span.file);
        let mut secrets = within(&document, edit.span).chain(certain(&document));
        let is_kept = |secret: &str| {
            let mut parts = secret.split(|character: char| !character.is_alphanumeric()).take(SOUGHT);
            parts.any(|part| part.len() >= 4 && edit.text.contains(part))
        };
        within(&document, edit.span).any(is_kept)
            || secrets.any(|secret| edit.text.contains(secret))
            || matches!(mask(&edit.text), Cow::Owned(_))
    })
}

fn certain(document: &Document) -> impl Iterator<Item = &str> {
    of(document).certain.iter().take(SOUGHT).map(|range| &document.text[range.clone()])
}

fn within(document: &Document, span: Span) -> impl Iterator<Item = &str> {
    let all = &of(document).all;
    let from_first = all[all.partition_point(|range| range.end <= span.start())..].iter().take(SOUGHT);
    let text = |range: &Range<usize>| &document.text[range.clone()];
    from_first.take_while(move |range| range.start < span.end()).map(text)
}

/// `text` with `*` for each byte of `secrets`. Line ends stay, so that lines keep their numbers.
fn without<'a>(mut text: Cow<str>, secrets: impl Iterator<Item = &'a str>) -> String {
    for line in secrets.flat_map(str::lines).map(str::trim).filter(|line| line.len() >= 6) {
        if text.contains(line) {
            text = text.replace(line, &"*".repeat(line.len())).into();
        }
    }
    text.into_owned()
}

/// Rewrites the inside of each code span, which is where a sentence holds users' text.
pub(crate) fn map_code_spans(sentence: &mut String, map: impl Fn(&str) -> String) {
    let mut at = 0;
    while let Some(gap) = sentence[at..].find('`') {
        let open = at + gap;
        let start = sentence.len() - sentence[open..].trim_start_matches('`').len();
        let Some(length) = sentence[start..].find(&sentence[open..start]) else { return };
        let shown = map(&sentence[start..start + length]);
        sentence.replace_range(start..start + length, &shown);
        at = start + shown.len() + (start - open);
    }
}
