//! The one walk of a tree beside its shape.

use arcstr::Substr;
use promptls_schemas::shape::{self, Key, Shape};
use promptls_schemas::{FileKind, Syntax};

use super::{Refusal, Verdict};
use crate::locale::translate;
use crate::syntax::{Entry, Node, Text};
use crate::wording::code;
use crate::{Cause, Fault, Span, limits, rules, say};

pub struct Walker {
    /// The keys from the root down to the value at hand.
    path: Vec<Substr>,
    pub verdict: Verdict,
}

/// The value being checked, as messages speak of it.
#[derive(Clone, Debug)]
pub struct Subject {
    pub kind: &'static FileKind,
    /// The nearest key. The root has none.
    pub name: Option<Substr>,
    /// Where to report what has no short span of its own.
    pub place: Span,
    /// What the host does about a fault here, if not what it does about any in this kind of file.
    pub refusal: Option<&'static str>,
    /// The host ignores a wrong value here.
    pub is_lenient: bool,
    pub is_required: bool,
    /// The root table's shape, to recognise a key that slipped under a TOML header.
    pub root: Option<&'static shape::Table>,
}

impl Subject {
    pub fn title(&self) -> String {
        match (&self.name, self.kind.syntax) {
            (Some(name), _) => code(name),
            (None, Syntax::Frontmatter(_)) => say!("The frontmatter"),
            (None, _) => say!("The file"),
        }
    }

    /// What the host does about a fault here.
    pub fn outcome(&self) -> String {
        if self.is_lenient {
            return say!("{host} ignores it", host = self.kind.host.title());
        }
        translate(self.refusal.unwrap_or(self.kind.refusal)).to_owned()
    }

    fn at_key(&self, key: &Text) -> Subject {
        Subject { name: Some(key.value.clone()), place: key.span, is_required: false, ..*self }
    }
}

impl Walker {
    pub fn run(node: &Node, shape: &'static Shape, place: Span, kind: &'static FileKind) -> Verdict {
        let subject =
            Subject { kind, name: None, place, refusal: None, is_lenient: false, is_required: false, root: None };
        let mut walker = Walker { path: Vec::new(), verdict: Verdict::default() };
        walker.value(node, shape, &subject);
        walker.verdict
    }

    /// The faults that `entry` would have if its key were `key`.
    pub fn try_as(entry: &Entry, key: &'static Key, subject: &Subject) -> Vec<Fault> {
        let mut walker = Walker { path: Vec::new(), verdict: Verdict::default() };
        walker.entry(entry, key, subject);
        walker.verdict.faults
    }

    pub fn is_full(&self) -> bool {
        self.verdict.faults.len() >= limits::FINDINGS_SOUGHT
    }

    /// Records a fault for which the host refuses or drops the value at hand.
    pub fn refuse(&mut self, rule: &'static rules::Rule, span: Span, subject: &Subject, cause: impl Cause) {
        self.verdict.faults.push(Fault::new(rule, span, cause).warning_if(subject.is_lenient));
        self.verdict.refuse_key(&self.path);
        if !subject.is_lenient && subject.refusal.is_none_or(|refusal| refusal == subject.kind.refusal) {
            self.verdict.refusal = Some(Refusal::Shape);
        }
    }

    fn value(&mut self, node: &Node, declared: &'static Shape, subject: &Subject) {
        if matches!(node, Node::Broken(_)) || self.is_full() {
            return;
        }
        let Some(shape) = alternative(node, declared) else { return self.wrong_type(node, declared, subject) };
        match (shape, node) {
            (Shape::Text(shape), Node::Text(text)) => self.text(text, shape, subject, false),
            (Shape::Words(words), Node::Text(text)) => self.word(text, words, declared, subject),
            (Shape::Number { .. }, _) => self.number(node, shape, subject),
            (&Shape::List { item, min, max }, Node::List(_, items)) => {
                self.length(items.len(), min..=max, subject);
                self.items(items, item, subject);
            }
            (Shape::CommaList(item), Node::List(_, items)) => self.items(items, item, subject),
            (Shape::CommaList(item), Node::Text(_)) => {
                for piece in node.comma_list() {
                    self.value(&Node::Text(piece), item, subject);
                }
            }
            (Shape::Map { key, value }, Node::Table(table)) => {
                for entry in table.entries.iter() {
                    self.map_entry(entry, key, value, subject);
                }
            }
            (Shape::Table(shape), Node::Table(table)) => self.table(table, shape, subject),
            _ => {}
        }
    }

    fn items(&mut self, items: &[Node], shape: &'static Shape, subject: &Subject) {
        for item in items {
            let place = match item.as_table().and_then(|table| table.entries.first()) {
                Some(first) if subject.kind.syntax != Syntax::Toml => first.key.span,
                _ if item.span().is_empty() => subject.place,
                _ => item.span(),
            };
            self.value(item, shape, &Subject { place, ..subject.clone() });
        }
    }

    fn map_entry(&mut self, entry: &Entry, key: &shape::Text, value: &'static Shape, subject: &Subject) {
        let subject = subject.at_key(&entry.key);
        self.path.push(entry.key.value.clone());
        self.text(&entry.key, key, &subject, true);
        // A collection below a name that lacks its dots is no value of that name. The host's check of names says so.
        let lacks_dots = key.meaning.is_some_and(shape::Meaning::is_dotted) && !entry.key.contains('.');
        if !(lacks_dots && matches!(entry.value, Node::Table(_) | Node::List(..))) {
            self.value(&entry.value, value, &subject);
        }
        self.path.pop();
    }

    pub fn entry(&mut self, entry: &Entry, key: &'static Key, subject: &Subject) {
        if key.nullable && entry.value.is_null() {
            return;
        }
        let subject = Subject {
            refusal: key.refusal.or(subject.refusal),
            is_lenient: key.lenient || subject.is_lenient,
            is_required: key.required,
            ..subject.at_key(&entry.key)
        };
        let value = match &entry.value {
            Node::Text(text) if key.trimmed => &Node::Text(text.trimmed()),
            other => other,
        };
        // A key in camelCase is asked about by its usual name.
        self.path.push(if entry.key.value == key.name { entry.key.value.clone() } else { key.name.into() });
        self.value(value, &key.shape, &subject);
        self.path.pop();
    }
}

/// The alternative of `shape` that `node` is to be judged by, if its type fits any.
pub fn alternative<'a>(node: &Node, shape: &'a Shape) -> Option<&'a Shape> {
    let fits_type = |shape: &&Shape| match shape {
        Shape::Any => true,
        Shape::Bool => matches!(node, Node::Bool(..)),
        Shape::False => matches!(node, Node::Bool(_, false)),
        Shape::Text(_) | Shape::Words(_) => matches!(node, Node::Text(_)),
        Shape::Number { .. } => node.as_number().is_some(),
        Shape::List { .. } => matches!(node, Node::List(..)),
        Shape::CommaList(_) => matches!(node, Node::List(..) | Node::Text(_)),
        Shape::Map { .. } | Shape::Table(_) => matches!(node, Node::Table(_)),
        Shape::OneOf(_) => alternative(node, shape).is_some(),
    };
    let is_other_word =
        |shape: &&Shape| matches!(shape, Shape::Words(words) if !words.iter().any(|word| node.is_word(word)));
    let mut fitting = shape.alternatives().iter().filter(fits_type);
    let found = fitting.clone().find(|shape| !is_other_word(shape)).or_else(|| fitting.next())?;
    if matches!(found, Shape::OneOf(_)) { alternative(node, found) } else { Some(found) }
}
