//! Shapes and values as noun phrases.

use promptls_schemas::Syntax;
use promptls_schemas::shape::{MAX_SAFE_INTEGER, Shape};

use crate::locale::translate;
use crate::syntax::Node;
use crate::wording::any_of;
use crate::{phrase, say};

/// Completes "must be ...".
pub fn expected(shape: &Shape, syntax: Syntax) -> String {
    match *shape {
        Shape::Any => say!("any value"),
        Shape::Bool => any_of(["true", "false"]),
        Shape::False => any_of(["false"]),
        Shape::Text(text) => translate(text.pattern.map_or(phrase!("a string"), |pattern| pattern.expected)).to_owned(),
        Shape::Words(words) if matches!(syntax, Syntax::Toml | Syntax::Json) => {
            any_of(words.iter().map(|word| format!("\"{word}\"")))
        }
        Shape::Words(words) => any_of(words),
        Shape::Number { min, max, whole } => number(min, max, whole),
        Shape::List { .. } => say!("a list"),
        Shape::CommaList(_) => say!("a list or a comma-separated string"),
        Shape::Table(table) if (1..=5).contains(&table.keys().count()) => {
            say!("{table} with {keys}", table = table_noun(syntax), keys = any_of(table.keys().map(|key| key.name)))
        }
        Shape::Map { .. } | Shape::Table(_) => table_noun(syntax).to_owned(),
        Shape::OneOf(alternatives) => {
            let phrases = alternatives.iter().map(|shape| expected(shape, syntax));
            phrases.reduce(|others, last| say!("{others}, or {last}", others, last)).unwrap_or_default()
        }
    }
}

pub fn type_name(node: &Node, syntax: Syntax) -> &'static str {
    translate(match node {
        Node::Null(_) if syntax == Syntax::Json => "`null`",
        Node::Null(_) | Node::Broken(_) => phrase!("empty"),
        Node::Bool(..) => phrase!("a boolean"),
        Node::Integer(..) | Node::Float(..) => phrase!("a number"),
        Node::Date(_) => phrase!("a date"),
        Node::Text(_) => phrase!("a string"),
        Node::List(..) => phrase!("a list"),
        Node::Table(_) => return table_noun(syntax),
    })
}

fn number(min: f64, max: f64, is_whole: bool) -> String {
    let (has_min, has_max) = (min > -MAX_SAFE_INTEGER, max < MAX_SAFE_INTEGER);
    match is_whole {
        _ if min == max => say!("the number {min}", min),
        true if has_min && has_max => say!("a whole number from {min} to {max}", min, max),
        true if has_min => say!("a whole number of {min} or more", min),
        true => say!("a whole number"),
        false if has_min && has_max => say!("a number from {min} to {max}", min, max),
        false if has_min => say!("a number of {min} or more", min),
        false => say!("a number"),
    }
}

fn table_noun(syntax: Syntax) -> &'static str {
    translate(match syntax {
        Syntax::Toml => phrase!("a table"),
        Syntax::Json => phrase!("an object"),
        _ => phrase!("a mapping"),
    })
}
