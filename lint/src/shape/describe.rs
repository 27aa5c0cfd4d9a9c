//! Shapes and values in words.

use promptls_schemas::Syntax;
use promptls_schemas::shape::{MAX_SAFE_INTEGER, Shape};

use crate::syntax::Node;
use crate::wording::listing;

/// Completes "must be ...".
pub fn expected(shape: &Shape, syntax: Syntax) -> String {
    match *shape {
        Shape::Any => "any value".to_owned(),
        Shape::Bool => "`true` or `false`".to_owned(),
        Shape::False => "`false`".to_owned(),
        Shape::Text(text) => text.pattern.map_or("a string", |pattern| pattern.expected).to_owned(),
        Shape::Words(words) if syntax == Syntax::Toml => listing(words.iter().map(|word| format!("\"{word}\"")), "or"),
        Shape::Words(words) => listing(words, "or"),
        Shape::Number { min, max, whole } => {
            let noun = if whole { "a whole number" } else { "a number" };
            match (min > -MAX_SAFE_INTEGER, max < MAX_SAFE_INTEGER) {
                _ if min == max => format!("the number {min}"),
                (true, true) => format!("{noun} from {min} to {max}"),
                (true, false) => format!("{noun} of {min} or more"),
                (false, _) => noun.to_owned(),
            }
        }
        Shape::List { .. } => "a list".to_owned(),
        Shape::CommaList(_) => "a list or a comma-separated string".to_owned(),
        Shape::Table(table) if table.keys().count() <= 5 && table.keys().next().is_some() => {
            format!("{} with {}", table_noun(syntax), listing(table.keys().map(|key| key.name), "or"))
        }
        Shape::Map { .. } | Shape::Table(_) => table_noun(syntax).to_owned(),
        Shape::OneOf(alternatives) => {
            alternatives.iter().map(|shape| expected(shape, syntax)).collect::<Vec<_>>().join(", or ")
        }
    }
}

pub fn type_name(node: &Node, syntax: Syntax) -> &'static str {
    match node {
        Node::Null(_) | Node::Broken(_) => "empty",
        Node::Bool(..) => "a boolean",
        Node::Integer(..) | Node::Float(..) => "a number",
        Node::Date(_) => "a date",
        Node::Text(_) => "a string",
        Node::List(..) => "a list",
        Node::Table(_) => table_noun(syntax),
    }
}

fn table_noun(syntax: Syntax) -> &'static str {
    if syntax == Syntax::Toml { "a table" } else { "a mapping" }
}
