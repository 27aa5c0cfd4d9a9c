//! `prompt.shared` and `prompt.tools`, which older releases read and which are fields now.

use promptls_schemas::Syntax;
use promptls_schemas::kiki::config::DROPS_PROMPT;

use crate::document::{line_around, next_line};
use crate::fault::{Cause, Wording};
use crate::finding::Tag;
use crate::hosts::Verdict;
use crate::hosts::kiki::home::Home;
use crate::hosts::kiki::keys::entries_in;
use crate::hosts::kiki::registry::Registry;
use crate::locale::translate;
use crate::syntax::edit::guess;
use crate::syntax::{self, Entry, Node, Table};
use crate::{Document, Edit, Fault, Fix, Span, Workspace, rules, say};

const OLD_KEYS: [(&str, OldKey); 2] = [("shared", OldKey::Shared), ("tools", OldKey::Tools)];

pub fn check(_: &Workspace, home: &Home) -> Verdict {
    let mut verdict = Verdict::default();
    for (key, cause) in OLD_KEYS {
        if let Some(entry) = home.config.table.table("prompt").and_then(|prompt| prompt.entry(key))
            && !matches!(entry.value, Node::Broken(_))
        {
            verdict.faults.push(Fault::new(&rules::REMOVED_KEY, entry.key.span, cause));
        }
    }
    verdict
}

/// The configuration less those keys, for the check of its shape.
pub fn without_them(config: &Table) -> Table {
    let is_current = |entry: &&Entry| OLD_KEYS.iter().all(|(key, _)| entry.key.value != *key);
    let mut entries = config.entries.to_vec();
    for entry in entries.iter_mut().filter(|entry| entry.key.value == "prompt") {
        if let Node::Table(prompt) = &mut entry.value {
            prompt.entries = prompt.entries.iter().filter(is_current).cloned().collect();
        }
    }
    Table { entries: entries.into(), ..config.clone() }
}

#[derive(Debug)]
enum OldKey {
    Shared,
    Tools,
}

impl Cause for OldKey {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let outcome = translate(DROPS_PROMPT);
        let message = match self {
            OldKey::Shared => say!(
                "`shared` was removed, so {outcome}. Move its text to the field `system.shared` in `[prompt.overrides.fields]`.",
                outcome
            ),
            OldKey::Tools => say!(
                "`tools` was removed, so {outcome}. Move each text to the field `tool.<name>.guidance` in `[prompt.overrides.fields]`.",
                outcome
            ),
        };
        Wording::new(message).tag(Tag::Deprecated).fix(move_to_fields(&workspace.document(span.file)))
    }
}

/// Both keys get this one fix, since two would each add a `[prompt.overrides.fields]` header.
fn move_to_fields(document: &Document) -> Option<Fix> {
    let (text, root) = (document.text.as_str(), syntax::parse(document, Syntax::Toml).table());
    let prompt = root.table("prompt")?;
    let shared = prompt.entry("shared").map(|entry| ("system.shared".to_owned(), entry));
    let guidance = entries_in(prompt, "tools").iter().map(|entry| (guidance_id(&entry.key), entry));

    let mut edits = Vec::new();
    let mut lines = String::new();
    let mut is_safe = true;
    for (id, entry) in shared.into_iter().chain(guidance) {
        let (field, value) = (Registry::of(&document.settings).get(&id)?, entry.value.as_text()?);
        let start = line_around(text, entry.key.span.start()).start.max(document.bom_len());
        if !["", "prompt.", "tools.", "prompt.tools."].contains(&text[start..entry.key.span.start()].trim_start()) {
            return None;
        }
        // A field is a template, which the old text was not.
        is_safe &= field.replacement.is_none() && !value.contains('$') && !value.contains("{{");
        lines += &format!("\"{id}\"{}\n", &text[entry.key.span.end()..line_around(text, value.span.end()).end]);
        edits.push(Edit { span: document.span(start..next_line(text, value.span.end())), text: String::new() });
    }
    let header_of = |table: &Table| document.slice(table.span).starts_with('[').then_some(table.span);
    if let Some(header) = prompt.table("tools").and_then(header_of) {
        let line_end = next_line(text, header.end());
        let end = if text[header.end()..line_end].trim().is_empty() { line_end } else { header.end() };
        edits.push(Edit { span: document.span(header.start()..end), text: String::new() });
    }
    let (at, header) = match prompt.table("overrides").and_then(|overrides| header_of(overrides.table("fields")?)) {
        Some(header) => (next_line(text, header.end()), ""),
        None => (text.len(), "\n[prompt.overrides.fields]\n"),
    };
    let line_end = if text[..at].ends_with('\n') { "" } else { "\n" };
    edits.push(Edit { span: document.span(at..at), text: format!("{line_end}{header}{lines}") });
    edits.sort_by_key(|edit| edit.span);

    // The field may be set already, or its table written in a form that takes no more lines.
    let mut moved = text.to_owned();
    for edit in edits.iter().rev() {
        moved.replace_range(edit.span.range(), &edit.text);
    }
    if lines.is_empty() || !syntax::parse(&document.with_text(&moved), Syntax::Toml).errors.is_empty() {
        return None;
    }
    Some(guess(say!("Move to `[prompt.overrides.fields]`"), edits).safe_if(is_safe))
}

/// `FetchURL` gives `tool.fetch-url.guidance`.
fn guidance_id(tool: &str) -> String {
    let mut id = String::from("tool.");
    let mut follows_word = false;
    for letter in tool.chars() {
        if letter.is_uppercase() && follows_word {
            id.push('-');
        }
        follows_word = letter.is_lowercase() || letter.is_ascii_digit();
        id.push(letter.to_ascii_lowercase());
    }
    id + ".guidance"
}
