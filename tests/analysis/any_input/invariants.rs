//! What must hold for any text at all. The fuzz targets use this file too.

use std::path::Path;

use promptls_lint::editor::View;
use promptls_lint::explain::Context;
use promptls_lint::syntax::{self, Node, Text, placeholders};
use promptls_lint::{Analysis, Document, Finding, Host, Settings, Span, Workspace};
use promptls_schemas::Syntax;

pub fn document(text: &str) -> Document {
    Document::of(text)
}

/// Parsing ends, and every span, down to each character of each string, lies in the file on character boundaries.
pub fn parse(text: &str, syntax: Syntax) {
    let document = document(text);
    let parsed = syntax::parse(&document, syntax);
    node(&document, &parsed.root, &mut 10_000);
    string(&document, &parsed.body);
    let kind = Host::DEFAULT.file_kinds()[0];
    let workspace = Workspace::new(Settings::default());
    for fault in parsed.errors.iter().map(|error| error.fault(kind)).chain(parsed.warnings.clone()) {
        finding(&fault.finding(&workspace), |span| inside(&document, span));
    }
}

/// Every finding of `analysis` points into its file.
pub fn findings(workspace: &Workspace, analysis: &Analysis) {
    analysis.findings.iter().for_each(|found| finding(found, |span| inside(&workspace.document(span.file), span)));
}

/// Every editor query answers at `offset` of the file, or at the character boundary before it.
pub fn queries(workspace: &Workspace, analysis: &Analysis, path: &Path, offset: usize) {
    let context = Context::default();
    let Some(view) = View::of(workspace, analysis, &context, path) else { return };
    let offset = view.document.text.floor_char_boundary(offset);
    let mut spans = view.references(offset, true);
    spans.extend(view.hover(offset, &|_| None).map(|hover| hover.span));
    spans.extend(view.definition(offset));
    if let Ok(Some(renaming)) = view.rename(offset, "renamed", &[path.to_owned()]) {
        spans.extend(renaming.edits.iter().map(|edit| edit.span));
    }
    spans.extend(view.actions(offset..offset).iter().flat_map(|action| &action.fix.edits).map(|edit| edit.span));
    spans.extend(view.lens().map(|lens| lens.span));
    spans.extend(view.variables().into_iter().map(|variable| variable.span));
    spans.extend(view.links().into_iter().map(|link| link.span));
    spans.extend(view.findings().into_iter().map(|finding| finding.span));
    spans.into_iter().for_each(|span| inside(&workspace.document(span.file), span));
    drop((view.completions(offset), view.symbols(), view.inlay_hints(0..view.document.text.len())));
}

pub fn finding(finding: &Finding, inside: impl Fn(Span)) {
    let mut edits: Vec<Span> = finding.fix.iter().flat_map(|fix| &fix.edits).map(|edit| edit.span).collect();
    edits.sort();
    assert!(edits.is_sorted_by(|left, right| left.file != right.file || left.end() <= right.start()), "{finding:?}");
    finding.labels.iter().map(|label| label.span).chain(edits).chain([finding.span]).for_each(inside);
}

pub fn inside(document: &Document, span: Span) {
    assert!(document.text.get(span.range()).is_some(), "{span:?} in {:?}", document.text);
}

fn node(document: &Document, value: &Node, budget: &mut usize) {
    // Aliases can make a small file a very large tree.
    let Some(left) = budget.checked_sub(1) else { return };
    *budget = left;
    inside(document, value.span());
    match value {
        Node::Text(text) => string(document, text),
        Node::List(_, items) => items.iter().for_each(|item| node(document, item, budget)),
        Node::Table(table) => table.entries.iter().for_each(|entry| {
            string(document, &entry.key);
            inside(document, entry.span());
            node(document, &entry.value, budget);
        }),
        _ => {}
    }
}

fn string(document: &Document, text: &Text) {
    inside(document, text.span);
    inside(document, text.trimmed().content_span());
    for (at, character) in text.char_indices() {
        inside(document, text.span_of(at..at + character.len_utf8()));
    }
    for expression in placeholders::expressions(text) {
        inside(document, text.part(expression.range.clone()).content_span());
        inside(document, text.span_of(expression.inner_range()));
    }
}
