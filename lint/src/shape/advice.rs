//! What to write in place of a value that its shape refuses.

use promptls_schemas::Syntax;
use promptls_schemas::shape::{Meaning, Shape};

use super::alternative;
use crate::Fix;
use crate::syntax::{Node, Style, Text};
use crate::wording::{Near, full_width_note, suggestion};

/// Advice and a fix for a string that is none of the words that `shape` takes.
pub fn for_word(text: &Text, near: Option<Near>, shape: &Shape) -> (String, Option<Fix>) {
    let takes_source = |shape: &Shape| matches!(shape, Shape::Table(table) if table.key("text").is_some());
    if near.is_none() && shape.alternatives().iter().any(takes_source) {
        let key = if text.ends_with(".md") { "file" } else { "text" };
        let wrap = Fix::guess(format!("Make it a `{key}` source"), text.span.before(), format!("{{ {key} = "));
        return (format!(" Write `{{ {key} = \"...\" }}`."), Some(wrap.and(text.span.after(), " }")));
    }
    (suggestion(near, "") + &full_width_note(text), text.correct(near))
}

/// Advice and a fix for a value whose spelling gave it a type that its author did not mean.
pub fn for_type(node: &Node, shape: &Shape, syntax: Syntax) -> (String, Option<Fix>) {
    let accepts = |node: Node| alternative(&node, shape).is_some();
    let span = node.span();
    let takes_off = |shape: &Shape| match shape {
        Shape::Words(words) => words.contains(&"off"),
        Shape::Text(text) => text.meaning == Some(Meaning::Recipe),
        _ => false,
    };
    match node {
        Node::Bool(_, false) if shape.alternatives().iter().any(takes_off) => {
            (" To switch it off, write `\"off\"`.".to_owned(), Some(Fix::safe("Write `\"off\"`", span, "\"off\"")))
        }
        Node::Bool(..) | Node::Integer(..) | Node::Float(..) | Node::Date(_)
            if matches!(alternative(&Node::Text(Text::at(span, "")), shape), Some(Shape::Text(_))) =>
        {
            let quote = Fix::safe("Quote the value", span.before(), "\"").and(span.after(), "\"");
            // `false` may be meant to switch something off, which the word would not do.
            (" If it is text, put it in quotes.".to_owned(), Some(quote.safe_if(node.as_bool().is_none())))
        }
        Node::Text(text) if text.style != Style::Block => {
            let literal = match text.to_lowercase().as_str() {
                "true" | "yes" | "on" if accepts(Node::Bool(span, true)) => "true".to_owned(),
                "false" | "no" | "off" if accepts(Node::Bool(span, false)) => "false".to_owned(),
                number
                    if number.parse::<u32>().is_ok()
                        && !number.starts_with(['0', '+'])
                        && accepts(Node::Integer(span, 0)) =>
                {
                    number.to_owned()
                }
                _ if syntax == Syntax::Toml && matches!(shape, Shape::List { item: Shape::Text(_), .. }) => {
                    let wrap = Fix::safe("Make it a list", span.before(), "[").and(span.after(), "]");
                    return (" Put it in brackets.".to_owned(), Some(wrap));
                }
                _ => return (full_width_note(text), None),
            };
            (
                format!(" Write `{literal}`, without quotes."),
                Some(Fix::safe(format!("Write `{literal}`"), span, literal)),
            )
        }
        Node::Table(_) if accepts(Node::List(span, Default::default())) => match syntax {
            Syntax::Toml => (" Write each entry under a header with double brackets.".to_owned(), None),
            _ => (" Start each entry with `- `.".to_owned(), None),
        },
        Node::Null(_) => (" Give it a value, or remove the key.".to_owned(), None),
        _ => (String::new(), None),
    }
}
