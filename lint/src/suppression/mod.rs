//! Comments that silence a finding: `# promptls: ignore[rule]` and `# promptls: ignore-file[rule]`.

mod directives;

use std::ops::Range;

use directives::{Directive, Name};
use promptls_schemas::{Body, FileKind, Syntax};

use crate::document::{line_around, next_line};
use crate::finding::Tag;
use crate::syntax::frontmatter::Fences;
use crate::syntax::{self, Node};
use crate::wording::code;
use crate::{Analysis, Document, Finding, Fix, Severity, Workspace, rules};

/// Whether `document` may hold a suppression. Few do, and this is all that the others cost.
pub(crate) fn is_possible(document: &Document) -> bool {
    struct Possible(bool);
    document.memo(|| Possible(memchr::memmem::find(document.text.as_bytes(), b"promptls").is_some())).0
}

/// Removes the findings that the comments of `document` silence, and adds those about the comments. Unless
/// `is_complete`, some checks of the file were skipped, so a comment that silences nothing may yet be needed.
pub(crate) fn apply(document: &Document, kind: &FileKind, is_complete: bool, findings: &mut Vec<Finding>) {
    let found = directives::of(document, kind);
    let named = |directive| std::iter::repeat(directive).zip(Directive::names(directive));
    let mut names: Vec<(&Directive, &Name, bool)> =
        found.directives.iter().flat_map(named).map(|(directive, name)| (directive, name, false)).collect();
    names.sort_by_key(|(directive, name, _)| (name.rule.name, directive.lines.clone().map(|lines| lines.start)));
    findings.extend_from_slice(&found.findings);
    findings.retain(|finding| {
        let (rule, at) = (finding.rule.name, finding.span.start());
        let of_rule = names.partition_point(|(_, name, _)| name.rule.name < rule);
        let before = names.partition_point(|(directive, name, _)| {
            (name.rule.name, directive.lines.as_ref().map(|lines| lines.start)) <= (rule, Some(at))
        });
        let covers = |index: &usize| names[*index].0.lines.as_ref().is_none_or(|lines| at <= lines.end);
        let silencer = (of_rule < before).then(|| [before - 1, of_rule].into_iter().find(covers)).flatten();
        silencer.inspect(|&index| names[index].2 = true).is_none()
    });

    let is_whole = is_complete && syntax::parse(document, kind.syntax).errors.is_empty();
    let is_waived = |(_, name, _): &(&Directive, &Name, bool)| name.rule == &rules::UNUSED_SUPPRESSION;
    if is_whole && !names.iter().any(is_waived) {
        // Hints depend on the context that an editor has chosen.
        let unused = names.iter().filter(|(_, name, is_used)| !is_used && name.rule.severity != Severity::Hint);
        findings.extend(unused.map(|(directive, name, _)| unused_finding(document, directive, name)));
    }
}

fn unused_finding(document: &Document, directive: &Directive, name: &Name) -> Finding {
    let place = if directive.lines.is_some() { "here" } else { "in this file" };
    let message = format!("There is no {} finding {place} to suppress. Remove the suppression.", code(name.rule.name));
    // Another machine, with another home, may need it.
    let fix = Fix::guess("Remove the suppression", document.span(directive.removal(&document.text, name)), "");
    Finding::new(&rules::UNUSED_SUPPRESSION, name.span, message).tag(Tag::Unused).fix(fix)
}

/// The edit that silences `finding`, if its file has a place for a comment that the model would not be sent.
pub fn fix(workspace: &Workspace, analysis: &Analysis, finding: &Finding) -> Option<Fix> {
    let (document, kind) = (workspace.document(finding.span.file), analysis.kinds(finding.span.file).next()?);
    let (text, at, rule) = (document.text.as_str(), finding.span.start(), finding.rule.name);
    if document.fault.is_some() || [&rules::UNUSED_SUPPRESSION, &rules::INVALID_SUPPRESSION].contains(&finding.rule) {
        return None;
    }
    let parsed = syntax::parse(&document, kind.syntax);
    let insert = |place: &str, start: usize, comment: String| {
        let (title, start) = (format!("Suppress {} {place}", code(rule)), start.max(document.bom_len()));
        Some(Fix::guess(title, document.span(start..start), comment + document.line_ending()))
    };
    match (kind.syntax, parsed.fences) {
        (Syntax::Text, _) if kind.body == Body::Jinja => {
            insert("on this line", line_around(text, at).start, format!("{{# promptls: ignore[{rule}] #}}"))
        }
        (Syntax::Text, _) | (Syntax::Frontmatter(_), Fences::Absent | Fences::Unclosed(_)) => None,
        (_, Fences::Closed { open, close }) if at <= open.end() || at >= close.start() => {
            insert("in this file", next_line(text, open.start()), format!("# promptls: ignore-file[{rule}]"))
        }
        _ => {
            let start = Strings::of(&parsed.root).statement(text, at).start;
            let indent = &text[start..text.len() - text[start..].trim_start_matches([' ', '\t']).len()];
            insert("on this line", start, format!("{indent}# promptls: ignore[{rule}]"))
        }
    }
}

/// Where the strings of a tree lie: a `#` in one starts no comment, and a comment about one covers all its lines.
struct Strings {
    /// In order, each from its key if it has one.
    entries: Vec<(usize, Range<usize>)>,
}

impl Strings {
    fn of(root: &Node) -> Strings {
        let (mut entries, mut pending) = (Vec::new(), vec![(None, root)]);
        while let Some((key, node)) = pending.pop() {
            match node {
                Node::Text(text) => {
                    // An alias stands for a string that is written elsewhere.
                    let start = key.filter(|&key| key <= text.span.start()).unwrap_or(text.span.start());
                    entries.push((start, text.span.range()));
                }
                Node::List(_, items) => pending.extend(items.iter().map(|item| (None, item))),
                Node::Table(table) => {
                    pending.extend(table.entries.iter().map(|entry| (Some(entry.key.span.start()), &entry.value)));
                }
                _ => {}
            }
        }
        entries.sort_by_key(|(key, range)| (range.start, *key));
        entries.dedup_by_key(|(_, range)| range.start);
        Strings { entries }
    }

    fn holds(&self, at: usize) -> bool {
        self.ending_after(at).is_some_and(|(_, range)| range.start <= at)
    }

    /// The line at `at`, widened to every line of a string that it has a part of.
    fn statement(&self, text: &str, at: usize) -> Range<usize> {
        let mut lines = line_around(text, at);
        while let Some((key, _)) = self.ending_after(lines.start).filter(|(key, _)| *key < lines.start) {
            lines.start = line_around(text, *key).start;
        }
        // A block scalar ends with its last line end, or with the next line's indentation.
        let last_line = |range: &Range<usize>| line_around(text, text[..range.end].trim_end().len()).end;
        while let Some((_, range)) = self.ending_after(lines.end).filter(|(key, _)| *key < lines.end) {
            match last_line(range) {
                end if end > lines.end => lines.end = end,
                _ => break,
            }
        }
        lines
    }

    fn ending_after(&self, at: usize) -> Option<&(usize, Range<usize>)> {
        self.entries.get(self.entries.partition_point(|(_, range)| range.end <= at))
    }
}
