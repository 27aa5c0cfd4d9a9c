//! Names in files: the strings whose shape gives them a meaning. Editor features are built on these.

use promptls_schemas::shape::{Meaning, Shape, Text as TextShape};
use promptls_schemas::{Body, FileKind};

use crate::shape::alternative;
use crate::syntax::{self, Node, Text, placeholders};
use crate::{Document, Span};

/// One occurrence of a name.
#[derive(Clone, Debug)]
pub struct Mention {
    pub meaning: Meaning,
    pub name: Text,
    /// This occurrence introduces the name.
    pub declares: bool,
    /// The way from the root to the value that holds it; for a key, the key is the last step. Empty in a body.
    pub path: Vec<Step>,
    /// The value, where the name is a key.
    pub value: Option<Span>,
}

#[derive(Clone, Debug)]
pub enum Step {
    Key(Text),
    Index(usize),
}

impl Mention {
    /// The keys of [`Mention::path`].
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        self.path.iter().filter_map(|step| if let Step::Key(key) = step { Some(&**key) } else { None })
    }

    /// The name with its quotes, or a variable with the `${` and `}` that enclose it.
    pub fn extent(&self, document: &Document) -> Span {
        let span = self.name.span;
        let is_enclosed = self.meaning == Meaning::Variable
            && document.text[..span.start()].ends_with("${")
            && document.text[span.end()..].starts_with('}');
        if is_enclosed { document.span(span.start() - 2..span.end() + 1) } else { span }
    }

    /// Whether the name may be a path to a file or folder.
    pub fn is_path(&self) -> bool {
        matches!(self.meaning, Meaning::Path | Meaning::Recipe)
    }

    pub fn is_key(&self) -> bool {
        matches!(self.path.last(), Some(Step::Key(key)) if key.span == self.name.span)
    }

    /// The nodes along [`Mention::path`], from `root` down, as far as they exist.
    pub fn nodes<'a>(&'a self, root: &'a Node) -> impl Iterator<Item = &'a Node> {
        nodes(&self.path, root)
    }
}

/// The nodes along `path`, from `root` down, as far as they exist.
pub fn nodes<'a>(path: &'a [Step], root: &'a Node) -> impl Iterator<Item = &'a Node> {
    let mut steps = path.iter();
    std::iter::successors(Some(root), move |node| match steps.next()? {
        Step::Key(key) => Some(&node.as_table()?.entry(key)?.value),
        Step::Index(index) => node.as_list()?.get(*index),
    })
}

/// The mentions in a file's tree and, if its body has placeholders, in that. `Template` is never among them.
pub fn collect(document: &Document, kind: &FileKind) -> Vec<Mention> {
    let parsed = syntax::parse(document, kind.syntax);
    let mut collector = Collector { path: Vec::new(), found: Vec::new() };
    collector.value(&parsed.root, &kind.shape);
    if kind.body == Body::Placeholders {
        collector.template(&parsed.body);
    }
    collector.found
}

struct Collector {
    path: Vec<Step>,
    found: Vec<Mention>,
}

impl Collector {
    fn value(&mut self, node: &Node, shape: &Shape) {
        match (alternative(node, shape), node) {
            (Some(Shape::Text(shape)), Node::Text(text)) => self.text(text, shape, None),
            (Some(Shape::CommaList(item)), Node::Text(_)) => {
                for piece in node.comma_list() {
                    self.value(&Node::Text(piece), item);
                }
            }
            (Some(Shape::List { item, .. } | Shape::CommaList(item)), Node::List(_, items)) => {
                for (index, node) in items.iter().enumerate() {
                    self.below(Step::Index(index), |collector| collector.value(node, item));
                }
            }
            (Some(Shape::Map { key, value }), Node::Table(table)) => {
                for entry in table.entries.iter() {
                    self.below(Step::Key(entry.key.clone()), |collector| {
                        collector.text(&entry.key, key, Some(entry.value.span()));
                        collector.value(&entry.value, value);
                    });
                }
            }
            (Some(Shape::Table(shape)), Node::Table(table)) => {
                for entry in table.entries.iter() {
                    let Some(key) = shape.key(&entry.key) else { continue };
                    self.below(Step::Key(entry.key.clone()), |collector| {
                        if key.setting {
                            collector.push(Meaning::Setting, entry.key.clone(), false, Some(entry.value.span()));
                        }
                        collector.value(&entry.value, &key.shape);
                    });
                }
            }
            _ => {}
        }
    }

    fn below(&mut self, step: Step, visit: impl FnOnce(&mut Collector)) {
        self.path.push(step);
        visit(self);
        self.path.pop();
    }

    fn text(&mut self, text: &Text, shape: &TextShape, value: Option<Span>) {
        match shape.meaning {
            Some(Meaning::Template) => self.template(text),
            Some(meaning) => self.push(meaning, text.clone(), shape.declares, value),
            None => {}
        }
    }

    fn template(&mut self, text: &Text) {
        for expression in placeholders::expressions(text).filter(|expression| expression.name().is_some()) {
            self.push(Meaning::Variable, text.part(expression.inner_range()), false, None);
        }
    }

    fn push(&mut self, meaning: Meaning, name: Text, declares: bool, value: Option<Span>) {
        self.found.push(Mention { meaning, name, declares, path: self.path.clone(), value });
    }
}
