//! The ids in a `fields` table, and the empty-value policy.

use promptls_schemas::kiki::registry::is_removed;

use super::Value;
use crate::finding::Tag;
use crate::hosts::kiki::registry::{FieldIndex, Registry};
use crate::syntax::{Entry, Node, Style, Table, Text};
use crate::wording::{Near, code, full_width_note, listing, nearest, suggestion};
use crate::{Finding, Fix, Span, limits, rules};

/// The values under `fields` in `parent` that belong to known fields.
pub fn read(parent: &Table, registry: &Registry, refusal: &str, findings: &mut Vec<Finding>) -> Vec<Value> {
    let Some(fields) = parent.table("fields") else { return Vec::new() };
    let mut values = Vec::with_capacity(fields.entries.len().min(registry.fields().len()));
    for entry in fields.entries.iter() {
        let (Some(field), Node::Text(text)) = (identify(entry, fields, registry, refusal, findings), &entry.value)
        else {
            continue;
        };
        if text.is_empty() && !registry.fields()[field].allow_empty {
            let message =
                format!("{} may not be empty, so {refusal}. Give it text, or remove the line.", code(&entry.key));
            findings.push(Finding::new(&rules::EMPTY_FIELD, entry.span(), message));
        }
        values.push(Value { field, key: entry.key.span, text: text.clone() });
    }
    values
}

fn identify(
    entry: &Entry,
    siblings: &Table,
    registry: &Registry,
    refusal: &str,
    findings: &mut Vec<Finding>,
) -> Option<FieldIndex> {
    let id = &entry.key;
    let free = |near: Near<'_>| siblings.entries.iter().take(1000).all(|sibling| sibling.key.value != near.name);
    if let Some(index) = registry.index_of(id) {
        let field = &registry.fields()[index];
        if let Some(replacement) = &field.replacement {
            let message =
                format!("{} is deprecated: Kiki accepts it and never uses it. Write {}.", code(id), code(replacement));
            let fix = id.correct(Some(Near { name: replacement, certain: false }).filter(|near| free(*near)));
            findings.push(Finding::new(&rules::DEPRECATED_FIELD, id.span, message).tag(Tag::Deprecated).fix(fix));
        } else if !field.overridable {
            findings.push(Finding::new(
                &rules::UNKNOWN_FIELD,
                id.span,
                format!("{} is read-only, so {refusal}. Remove it.", code(id)),
            ));
        }
        return Some(index);
    }
    match &entry.value {
        _ if findings.len() > limits::FINDINGS_PER_FILE => {}
        // The line has its syntax error, and an id with a table for a value has its wrong type.
        Node::Broken(_) => {}
        Node::Table(_) if id.contains('.') => {}
        Node::Table(table) if !matches!(&**id, "main" | "independent") && !table.entries.is_empty() => {
            nested(id, table, id, refusal, findings)
        }
        _ if is_removed(id) => {
            let message =
                format!("{} was removed from Kiki, so {refusal}. It has no replacement; delete it.", code(id));
            findings.push(Finding::new(&rules::REMOVED_FIELD, id.span, message).tag(Tag::Deprecated));
        }
        value => {
            let (near, advice) = guess(id, registry);
            let advice = full_width_note(id) + &suggestion(near, &advice);
            let message = format!("{} is not a prompt field in {}, so {refusal}.{advice}", code(id), registry.origin);
            let fix = id.correct(near.filter(|near| free(*near) && value.as_text().is_some()));
            findings.push(Finding::new(&rules::UNKNOWN_FIELD, id.span, message).fix(fix));
        }
    }
    None
}

fn guess<'a>(id: &str, registry: &'a Registry) -> (Option<Near<'a>>, String) {
    if matches!(id, "files" | "main" | "independent") {
        return (None, "It is a key of the table above: move it out of `fields`.".to_owned());
    }
    let ids = || registry.fields().iter().filter(|field| field.replacement.is_none()).map(|field| field.id.as_str());
    let longer: Vec<&str> = ids()
        .filter(|known| {
            known.strip_prefix(id).is_some_and(|rest| rest.starts_with('.'))
                || known.split_once('.').is_some_and(|(_, rest)| rest == id)
        })
        .collect();
    match longer.as_slice() {
        [name] => (Some(Near { name, certain: false }), String::new()),
        [_, _] => (None, format!("Write {}.", listing(longer, "or"))),
        _ => (nearest(id, ids()), "`promptls list` prints the fields.".to_owned()),
    }
}

/// One finding for each value under keys that were meant as a single id.
fn nested(path: &str, table: &Table, first: &Text, refusal: &str, findings: &mut Vec<Finding>) {
    for entry in table.entries.iter().take(limits::FINDINGS_PER_FILE.saturating_sub(findings.len())) {
        let id = format!("{path}.{}", &*entry.key);
        if let Node::Table(inner) = &entry.value {
            nested(&id, inner, first, refusal, findings);
        }
        if matches!(entry.value, Node::Table(_) | Node::Broken(_)) {
            continue;
        }
        let is_toml = first.style == Style::BareKey;
        let written = if is_toml { format!("\"{id}\"") } else { id.clone() };
        let message = format!(
            "{} is read as nested keys, not as one id, so {refusal}. Write {} directly under `fields`.",
            code(&id),
            code(&written)
        );
        // The tree keeps only the first `system` of several `system.x` lines, so the start is found in the source.
        let end = entry.key.span.end();
        let is_dotted = entry
            .key
            .source()
            .is_some_and(|source| is_toml && source[..end].ends_with(&id) && !source[..end - id.len()].ends_with('.'));
        let span = if is_dotted { Span::new(entry.key.span.file, end - id.len()..end) } else { entry.key.span };
        findings.push(
            Finding::new(&rules::UNQUOTED_FIELD_ID, span, message)
                .fix(is_dotted.then(|| Fix::safe("Quote the id", span, written))),
        );
    }
}
