//! Keeps the text of files outside the repository out of findings.

use promptls_schemas::{Syntax, YamlDialect};

use super::Boundary;
use crate::syntax::{self, Node};
use crate::wording::map_code_spans;
use crate::{Document, Finding, Fix, Workspace, locale, paths, say};

const HIDDEN: &str = "…";

/// A finding in an outside file keeps only its rule and place. Any other loses what it quotes from such a file.
pub fn finding(workspace: &Workspace, boundary: &Boundary, document: &Document, finding: &mut Finding) {
    if !boundary.may_quote(document) {
        finding.message = locale::paragraph([
            finding.rule.summary().to_owned(),
            say!(
                "The file lies outside the repository, so its text is not shown. To see it, check it by its own path."
            ),
        ]);
        finding.labels.clear();
        finding.fix = None;
        finding.alternatives.clear();
        finding.moves.clear();
        return;
    }
    if boundary.outside_files().is_empty() {
        return;
    }
    finding.labels.retain(|label| boundary.may_quote(&workspace.document(label.span.file)));
    let is_foreign = |text: &str| is_from_outside(boundary, Some(document), text);
    let stays_inside = |fix: &Fix| fix.edits.iter().all(|edit| boundary.may_quote(&workspace.document(edit.span.file)));
    let is_plain = |fix: &Fix| stays_inside(fix) && !fix.edits.iter().any(|edit| is_foreign(&edit.text));
    finding.fix.take_if(|fix| !is_plain(fix));
    finding.alternatives.retain(is_plain);

    let fixes = finding.fix.iter_mut().chain(&mut finding.alternatives).map(|fix| &mut fix.title);
    let labels = finding.labels.iter_mut().map(|label| &mut label.message);
    for text in fixes.chain(labels).chain([&mut finding.message]) {
        sentence(boundary, Some(document), text);
    }
}

/// Hides what a sentence about `document` quotes from outside files.
pub fn sentence(boundary: &Boundary, document: Option<&Document>, sentence: &mut String) {
    map_code_spans(sentence, |quoted| {
        if is_from_outside(boundary, document, quoted) { HIDDEN } else { quoted }.to_owned()
    });
}

/// Whether `quoted` stands in an outside file that bears on `document`, and not in `document` itself.
fn is_from_outside(boundary: &Boundary, document: Option<&Document>, quoted: &str) -> bool {
    let quoted = quoted.trim_matches(|character| "${}\"… ".contains(character));
    if quoted.is_empty() {
        return false;
    }
    if let Some(document) = document
        && document.text.contains(quoted)
    {
        return !boundary.may_quote(document);
    }
    boundary.outside_files().iter().any(|outside| {
        // Every file of a home is judged by its configuration, whether or not it names it.
        let is_configuration = paths::has_extension(paths::name(&outside.path), "toml");
        let bears_on_it =
            is_configuration || document.is_none_or(|document| boundary.is_joined_to_outside(document.id));
        if bears_on_it { outside.text.contains(quoted) } else { is_named(outside, quoted) }
    })
}

/// Whether an agent or a skill calls itself `name`, which any file of its home can be offered as a suggestion.
fn is_named(document: &Document, name: &str) -> bool {
    let keys = syntax::parse(document, Syntax::Frontmatter(YamlDialect::JsYaml)).table();
    keys.get("name").and_then(Node::as_text).is_some_and(|own| own.trim() == name)
}
