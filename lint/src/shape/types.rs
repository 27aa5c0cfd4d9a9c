//! Values of the wrong type, which their spelling often gave them.

use promptls_schemas::Syntax;
use promptls_schemas::shape::{Meaning, Shape};

use super::walk::{Subject, Walker, alternative};
use super::{expected, type_name, values};
use crate::syntax::edit::{self, Editor};
use crate::syntax::{Node, Style, Text, spelling};
use crate::wording::{code, full_width_advice};
use crate::{Cause, Fix, Span, Wording, Workspace, rules, say};

impl Walker {
    pub fn wrong_type(&mut self, node: &Node, shape: &'static Shape, subject: &Subject) {
        let is_short = !matches!(node, Node::Table(_) | Node::List(..) | Node::Null(_));
        let span = if is_short { node.span() } else { subject.place };
        self.refuse(
            &rules::WRONG_TYPE,
            span,
            subject,
            WrongType { subject: subject.clone(), node: node.clone(), shape },
        );
    }
}

#[derive(Debug)]
struct WrongType {
    subject: Subject,
    node: Node,
    shape: &'static Shape,
}

impl Cause for WrongType {
    fn word(&self, _: Span, workspace: &Workspace) -> Wording {
        let (syntax, span) = (self.subject.kind.syntax, self.node.span());
        let wording = values::mismatch(&self.subject, &expected(self.shape, syntax), type_name(&self.node, syntax));
        match &self.node {
            Node::Bool(_, false) if self.takes_off() => wording
                .and(say!("To switch it off, write `\"off\"`."))
                .fix(Fix::safe(say!("Write `\"off\"`"), span, "\"off\"")),
            Node::Bool(..) | Node::Integer(..) | Node::Float(..) | Node::Date(_)
                if matches!(alternative(&Node::Text(Text::at(span, "")), self.shape), Some(Shape::Text(_))) =>
            {
                let quote = Fix::safe(say!("Quote the value"), span.before(), "\"").and(span.after(), "\"");
                // `false` may be meant to switch something off, which the word would not do.
                wording.and(say!("If it is text, put it in quotes.")).fix(quote.safe_if(self.node.as_bool().is_none()))
            }
            Node::Text(text) if text.style != Style::Block => self.advise_on_text(wording, text),
            Node::Table(_) if self.accepts(&Node::List(span, Default::default())) => wording
                .and(match syntax {
                    Syntax::Toml => say!("Write each entry under a header with double brackets."),
                    Syntax::Json => say!("Put it in brackets."),
                    _ => say!("Start each entry with `- `."),
                })
                .fix(self.table_as_list(workspace)),
            Node::Null(_) => wording.and(say!("Give it a value, or remove the key.")).fix(self.removal(workspace)),
            _ => wording,
        }
    }
}

impl WrongType {
    fn accepts(&self, node: &Node) -> bool {
        alternative(node, self.shape).is_some()
    }

    fn takes_off(&self) -> bool {
        self.shape.alternatives().iter().any(|shape| match shape {
            Shape::Words(words) => words.contains(&"off"),
            Shape::Text(text) => text.meaning.is_some_and(Meaning::takes_off),
            _ => false,
        })
    }

    fn advise_on_text(&self, wording: Wording, text: &Text) -> Wording {
        let (span, lower) = (text.span, text.to_lowercase());
        let is_number = lower.parse::<u32>().is_ok() && !lower.starts_with(['0', '+']);
        let literal = match lower.as_str() {
            "true" | "yes" | "on" if self.accepts(&Node::Bool(span, true)) => "true",
            "false" | "no" | "off" if self.accepts(&Node::Bool(span, false)) => "false",
            number if is_number && self.accepts(&Node::Integer(span, 0)) => number,
            _ if matches!(self.shape, Shape::List { item: Shape::Text(_), .. }) && !text.starts_with(['【', '［']) => {
                return wording.and(say!("Put it in brackets.")).fix(self.as_list(text));
            }
            _ => return wording.and(full_width_advice(text)),
        };
        wording.and(say!("Write {value}, without quotes.", value = code(literal))).fix(Fix::safe(
            say!("Write {value}", value = code(literal)),
            span,
            literal,
        ))
    }

    fn as_list(&self, text: &Text) -> Fix {
        let (title, syntax) = (say!("Make it a list"), self.subject.kind.syntax);
        let is_one_name =
            !text.is_empty() && !text.contains(|part: char| part.is_whitespace() || ",，、;[]{}?".contains(part));
        if is_one_name {
            return Fix::safe(title, text.span.before(), "[").and(text.span.after(), "]");
        }
        // It may be several items, or one with a comma in it.
        let items: Vec<String> =
            text.pieces(|part| ",，、".contains(part)).map(|piece| spelling::string(&piece, syntax)).collect();
        Fix::guess(title, text.span, format!("[{}]", items.join(", ")))
    }

    fn table_as_list(&self, workspace: &Workspace) -> Option<Fix> {
        let takes_it = |shape: &'static Shape| match shape {
            Shape::List { item, .. } => {
                Walker::run(&self.node, item, self.subject.place, self.subject.kind).faults.is_empty()
            }
            _ => false,
        };
        if !self.shape.alternatives().iter().any(takes_it) {
            return None;
        }
        let document = workspace.document(self.subject.place.file);
        let editor = Editor::new(&document, self.subject.kind.syntax);
        Some(edit::guess(say!("Make it a list"), editor.wrap_in_list(&editor.path_to(self.subject.place)?)?))
    }

    /// The fix that removes a key with no value, unless the key is required.
    fn removal(&self, workspace: &Workspace) -> Option<Fix> {
        let (kind, place) = (self.subject.kind, self.subject.place);
        let document = workspace.document(place.file);
        let editor = Editor::new(&document, kind.syntax);
        let path = editor.path_to(place)?;
        let key = path.last()?.key()?;
        let is_the_key = self.subject.name.as_deref() == Some(key);
        if self.subject.is_required || !is_the_key {
            return None;
        }
        let edits = editor.remove(&path)?;
        Some(edit::guess(say!("Remove {key}", key = code(key)), edits))
    }
}
