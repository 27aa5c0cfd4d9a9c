//! The fix that moves the old `prompt.shared` and `prompt.tools` to their fields.

use promptls_schemas::Syntax;

use crate::document::{line_around, next_line};
use crate::hosts::kiki::registry::Registry;
use crate::syntax::{self, Entry, Table};
use crate::{Document, Finding, Fix, Workspace, rules};

/// Both keys get the same fix, since two would each add a `[prompt.overrides.fields]` header.
pub fn offer_fix(workspace: &Workspace, findings: &mut [Finding]) {
    for finding in findings.iter_mut().filter(|finding| finding.rule == &rules::REMOVED_KEY) {
        finding.fix = move_to_fields(workspace, &workspace.document(finding.span.file));
    }
}

fn move_to_fields(workspace: &Workspace, document: &Document) -> Option<Fix> {
    let (text, root) = (document.text.as_str(), syntax::parse(document, Syntax::Toml).table());
    let prompt = root.table("prompt")?;
    let tools = prompt.table("tools");
    let mut moves: Vec<(String, &Entry)> =
        prompt.entry("shared").map(|entry| ("system.shared".to_owned(), entry)).into_iter().collect();
    moves
        .extend(tools.into_iter().flat_map(|tools| tools.entries.iter()).map(|entry| (guidance_id(&entry.key), entry)));

    let mut fix =
        Fix { title: "Move to `[prompt.overrides.fields]`".to_owned(), safe: true, edits: Vec::new(), creates: None };
    let mut lines = String::new();
    for (id, entry) in moves {
        let start = line_around(text, entry.key.span.start()).start.max(document.bom_len());
        let is_own_line =
            ["", "prompt.", "tools.", "prompt.tools."].contains(&text[start..entry.key.span.start()].trim_start());
        let value =
            entry.value.as_text().filter(|_| is_own_line && Registry::of(&workspace.settings).get(&id).is_some())?;
        lines += &format!("\"{id}\"{}\n", &text[entry.key.span.end()..line_around(text, value.span.end()).end]);
        fix = fix.and(document.span(start..next_line(text, value.span.end())), "");
    }
    let has_header = |table: &&Table| document.slice(table.span).starts_with('[');
    if let Some(header) = tools.filter(has_header).map(|tools| tools.span) {
        let rest = &text[header.end()..next_line(text, header.end())];
        fix = fix
            .and(document.span(header.start()..header.end() + if rest.trim().is_empty() { rest.len() } else { 0 }), "");
    }
    let (at, header) =
        match prompt.table("overrides").and_then(|overrides| overrides.table("fields")).filter(has_header) {
            Some(fields) => (next_line(text, fields.span.end()), ""),
            None => (text.len(), "\n[prompt.overrides.fields]\n"),
        };
    let line_end = if text[..at].ends_with('\n') { "" } else { "\n" };
    fix = fix.and(document.span(at..at), format!("{line_end}{header}{lines}"));

    // The field may be set already, or its table written in a form that takes no more lines.
    fix.edits.sort_by_key(|edit| edit.span);
    let mut moved = text.to_owned();
    fix.edits.iter().rev().for_each(|edit| moved.replace_range(edit.span.range(), &edit.text));
    (!lines.is_empty() && toml_edit::Document::parse(moved).is_ok()).then_some(fix)
}

/// `FetchURL` gives `tool.fetch-url.guidance`.
fn guidance_id(tool: &str) -> String {
    let mut id = String::from("tool.");
    for (letter, previous) in tool.chars().zip(std::iter::once('A').chain(tool.chars())) {
        id.extend((letter.is_uppercase() && (previous.is_lowercase() || previous.is_ascii_digit())).then_some('-'));
        id.push(letter.to_ascii_lowercase());
    }
    id + ".guidance"
}
