//! The edits that mend a dead value.

use promptls_schemas::Syntax;
use promptls_schemas::kiki::PROFILE;

use crate::syntax::edit::{self, Editor, Step};
use crate::syntax::{self, Node, Table, placeholders};
use crate::{Document, Edit, Fix, Position, Span, paths, say};

/// Sets the mode that keeps the built-in prompt. A `${base_prompt}` at either end of the body gives way to it.
pub fn join_built_in_prompt(profile: &Document) -> Option<Fix> {
    let body = &syntax::parse(profile, PROFILE.syntax).body;
    let is_base = |name: &str| matches!(name, "base_prompt" | "parent_prompt");
    let bases: Vec<_> =
        placeholders::expressions(body).filter(|expression| expression.name().is_some_and(is_base)).collect();
    let (mode, removed) = match bases.as_slice() {
        [] => ("append", None),
        [only] if only.range.len() == body.len() => return None,
        [only] if only.range.start == 0 => ("append", Some(0..body.len() - body[only.range.end..].trim_start().len())),
        [only] if only.range.end == body.len() => {
            ("prepend", Some(body[..only.range.start].trim_end().len()..body.len()))
        }
        _ => return None,
    };
    let mut edits = Editor::new(profile, PROFILE.syntax).set(&["system_prompt_mode"], &mode.into())?;
    edits.extend(removed.map(|range| Edit { span: body.span_of(range), text: String::new() }));
    Some(edit::guess(say!("Set `system_prompt_mode: {mode}`", mode), edits))
}

/// Removes the value whose key is at `key`, with the tables that would be left empty.
pub fn remove_value(document: &Document, key: Span) -> Option<Fix> {
    const HOLDERS: &[&str] =
        &["fields", "prompt_overrides", "promptOverrides", "parameters", "request_params", "cognition"];
    let syntax = if paths::has_extension(paths::name(&document.path), "md") { PROFILE.syntax } else { Syntax::Toml };
    let (editor, root) = (Editor::new(document, syntax), &syntax::parse(document, syntax).root);
    let mut path = editor.path_to(key)?;
    // A steering source cannot do without its mode, nor a Recipe's patches without their slot.
    let has_options = root.as_table().is_some_and(|root| root.get("options").is_some());
    if path.last() == Some(&Step::Key("mode")) || (has_options && !path.contains(&Step::Key("fields"))) {
        return None;
    }
    let title = say!("Remove this value");
    while let [above @ .., Step::Key(holder), _] = path.as_slice() {
        let table = table_at(root, &path[..path.len() - 1])?;
        if table.entries.iter().any(|entry| entry.value.is_word("same")) {
            return None;
        }
        // An override file needs its `fields`, even if that is empty.
        if table.entries.len() > 1 || (above.is_empty() && *holder == "fields") {
            break;
        }
        // Without its branch, a position would get the common part.
        if Position::from_id(holder).is_some() && above.last() != Some(&Step::Key("usage")) {
            return Some(edit::guess(title, editor.set(&path[..path.len() - 1], &"off".into())?));
        }
        if !HOLDERS.contains(holder) {
            break;
        }
        path.pop();
    }
    let inherits = root.as_table()?.get("system_prompt_mode").is_some_and(|mode| mode.is_word("inherit"));
    if inherits && path == [Step::Key("prompt_overrides")] {
        return None;
    }
    Some(edit::guess(title, editor.remove(&path)?))
}

fn table_at<'a>(root: &'a Node, path: &[Step]) -> Option<&'a Table> {
    let mut node = root;
    for step in path {
        node = match step {
            Step::Key(key) => node.as_table()?.get(key)?,
            Step::Index(index) => node.as_list()?.get(*index)?,
        };
    }
    node.as_table()
}
