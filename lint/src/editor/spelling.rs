//! Names in the quotes that the user chose.

use promptls_schemas::Syntax;

use crate::mention::Mention;
use crate::syntax::{self, Node, Style, spelling};
use crate::{Document, Edit};

/// The quote that `written` starts with.
pub fn quote_of(written: &str) -> Option<char> {
    written.chars().next().filter(|first| matches!(first, '"' | '\''))
}

/// `name` as a whole key or value: in `quote` if that can hold it, else in the quotes that it needs.
pub fn spell(name: &str, syntax: Syntax, is_key: bool, quote: Option<char>) -> String {
    let fits_single_quotes = !name.contains(|character: char| character == '\'' || character.is_control());
    match quote {
        Some('\'') if fits_single_quotes && syntax != Syntax::Json => format!("'{name}'"),
        Some(_) => serde_json::Value::from(name).to_string(),
        None if is_key => spelling::key(name, syntax),
        None => spelling::string(name, syntax),
    }
}

/// The edit that writes `name` in place of a mention.
pub fn respell(document: &Document, syntax: Syntax, mention: &Mention, name: &str) -> Edit {
    let span = mention.name.span;
    let node = mention.nodes(&syntax::parse(document, syntax).root).last();
    let is_whole_value =
        node.and_then(Node::as_text).is_some_and(|text| text.span == span && text.style != Style::Block);
    if mention.is_key() || is_whole_value {
        return Edit { span, text: spell(name, syntax, mention.is_key(), quote_of(document.slice(span))) };
    }
    mention.name.replace_with(name).edits.remove(0)
}
