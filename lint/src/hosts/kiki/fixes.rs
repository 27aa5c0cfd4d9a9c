//! The edits that many of Kiki's fixes share. Each starts from the span of a key or value, and is a guess.

use promptls_schemas::Syntax;
use promptls_schemas::kiki::PROFILE;
use serde_json::Value;

use crate::syntax::edit::{Editor, Step, guess};
use crate::wording::code;
use crate::{Document, Edit, Fix, Span, Workspace, paths, say};

pub fn editor(document: &Document) -> Editor<'_> {
    let is_markdown = paths::has_extension(paths::name(&document.path), "md");
    Editor::new(document, if is_markdown { PROFILE.syntax } else { Syntax::Toml })
}

/// The fix that `edit` makes, given the path of what is written at `span`.
pub fn edit_at(
    workspace: &Workspace,
    span: Span,
    title: String,
    edit: impl FnOnce(&Editor, &[Step]) -> Option<Vec<Edit>>,
) -> Option<Fix> {
    let document = workspace.document(span.file);
    let editor = editor(&document);
    let path = editor.path_to(span)?;
    Some(guess(title, edit(&editor, &path)?))
}

/// Removes the entry or list item at `span`, which the title calls `name`.
pub fn remove(workspace: &Workspace, span: Span, name: &str) -> Option<Fix> {
    edit_at(workspace, span, say!("Remove {name}", name = code(name)), |editor, path| editor.remove(path))
}

/// Sets `key` in the table that holds the entry at `span`.
pub fn set_beside(workspace: &Workspace, span: Span, key: &str, value: impl Into<Value>) -> Option<Fix> {
    let value = value.into();
    let shown = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let title = say!("Set {key} to {value}", key = code(key), value = code(shown));
    edit_at(workspace, span, title, |editor, path| editor.set(&sibling(path, &[key])?, &value))
}

/// Moves the entry at `span` into the table `key` beside it.
pub fn move_under(workspace: &Workspace, span: Span, key: &str) -> Option<Fix> {
    edit_at(workspace, span, say!("Move under {key}", key = code(key)), |editor, path| {
        let own = path.last()?.key()?;
        editor.move_to(path, &sibling(path, &[key, own])?)
    })
}

/// `path` with `keys` in place of its last step.
pub fn sibling<'a>(path: &[Step<'a>], keys: &[&'a str]) -> Option<Vec<Step<'a>>> {
    let mut sibling = path.split_last()?.1.to_vec();
    sibling.extend(keys.iter().map(|key| Step::Key(key)));
    Some(sibling)
}
