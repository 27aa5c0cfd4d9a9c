//! Writes a template back for minijinja, with white space, line ends and escapes already settled as Jinja2 has them.

use std::fmt::Write;
use std::sync::Arc;

use promptls_schemas::kimi_cli::template::{GLOBALS, KEYWORDS};

use super::Template;
use super::tree::{Expr, Head, Node, Operation, Operator, Parameter, Purpose, Statement, Target};
use crate::hosts::kimi_cli::python;
use crate::syntax::{Style, Text};
use crate::{Document, Span};

/// What each part of the printed source that gives output stands for.
pub struct Origins {
    pub document: Arc<Document>,
    /// In order, each with its offset in the printed source.
    starts: Vec<(usize, Origin)>,
}

pub enum Origin {
    Prose(Text),
    /// A tag that prints, and the variables that it reads.
    Tag {
        span: Span,
        names: Vec<Text>,
    },
}

impl Origins {
    pub fn at(&self, offset: usize) -> Option<&Origin> {
        let next = self.starts.partition_point(|(start, _)| *start <= offset);
        Some(&self.starts[..next].last()?.1)
    }
}

/// The host strips the top file, and not those that it loads.
pub fn print(document: Arc<Document>, is_stripped: bool, preamble: String) -> (String, Origins) {
    let mut printer = Printer { document: &document, is_stripped, source: preamble, starts: Vec::new() };
    printer.nodes(&Template::of(&document).nodes);
    let Printer { source, starts, .. } = printer;
    (source, Origins { document, starts })
}

/// Starts the name of a file that is loaded without the variables, which minijinja would always pass on.
pub const WITHOUT_CONTEXT: char = '\0';

/// Tags that make `names` undefined for what follows.
pub fn hide<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let is_variable = |name: &&str| python::is_name(name) && !GLOBALS.contains(name) && !KEYWORDS.contains(name);
    names.filter(is_variable).map(|name| format!("{{% set {name} = _undefined %}}")).collect()
}

struct Printer<'a> {
    document: &'a Document,
    is_stripped: bool,
    source: String,
    starts: Vec<(usize, Origin)>,
}

impl Printer<'_> {
    fn nodes(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Text(span) => self.prose(*span),
                Node::Print(value, span) => {
                    let mut names = Vec::new();
                    collect_names(value, &mut names);
                    self.starts.push((self.source.len(), Origin::Tag { span: *span, names }));
                    self.source += &format!("{{{{ {} }}}}", expr(value));
                }
                Node::Statement(statement) => self.statement(statement),
            }
        }
    }

    /// As an expression, so that no text can start a tag or merge with the next.
    fn prose(&mut self, span: Span) {
        let whole = Text::verbatim(self.document, span.range(), Style::Block);
        let mut kept = &*whole;
        if self.is_stripped && span.start() == 0 {
            kept = kept.trim_start_matches(python::is_space);
        }
        if self.is_stripped && span.end() == self.document.text.len() {
            kept = kept.trim_end_matches(python::is_space);
        }
        let text = python::read_as_text(&whole.part_at(kept));
        let printed = format!("{{{{ {}|safe }}}}", quoted(&text));
        self.starts.push((self.source.len(), Origin::Prose(text)));
        self.source += &printed;
    }

    fn tag(&mut self, inside: &str) {
        write!(self.source, "{{% {inside} %}}").expect("writing to a string");
    }

    /// `needs_scope`: Jinja2 keeps what this body sets inside it, and minijinja does not.
    fn body(&mut self, nodes: &[Node], needs_scope: bool) {
        if needs_scope {
            self.tag("with");
        }
        self.nodes(nodes);
        if needs_scope {
            self.tag("endwith");
        }
    }

    /// What is printed from here on is the output of the whole statement.
    fn attribute_to(&mut self, statement: &Statement) {
        self.starts.push((self.source.len(), Origin::Tag { span: statement.span, names: Vec::new() }));
    }

    fn statement(&mut self, statement: &Statement) {
        self.attribute_to(statement);
        let head = match &statement.head {
            Head::If(condition) => format!("if {}", expr(condition)),
            Head::For { target: to, items, filter, is_recursive } => {
                let filter = filter.as_ref().map(|filter| format!("if {}", expr(filter))).unwrap_or_default();
                format!(
                    "for {} in {} {filter} {}",
                    target(to),
                    expr(items),
                    if *is_recursive { "recursive" } else { "" }
                )
            }
            Head::Set(to, value) => return self.tag(&assignment(to, value)),
            Head::Capture(..) => format!("set {BODY}"),
            Head::With(assignments) => {
                // All the values are worked out before any name is bound.
                let names = listed(assignments, |(to, _)| target(to));
                format!("with ({names}) = [{}]", listed(assignments, |(_, value)| expr(value)))
            }
            Head::AutoEscape(is_on) => format!("autoescape {}", expr(is_on)),
            Head::Macro(name, parameters) => format!("macro {}({})", &**name, listed(parameters, parameter)),
            Head::Call(call, parameters) => format!("call({}) {}", listed(parameters, parameter), expr(call)),
            Head::Block(name) => format!("block {}", &**name),
            Head::Load { name, purpose, sees_variables } => {
                let mark = if *sees_variables { "" } else { "|_without_context" };
                return self.tag(&load(&(expr(name) + mark), purpose));
            }
            Head::Broken(_) => return,
        };
        self.tag(&head);
        self.body(&statement.body, matches!(statement.head, Head::Capture(..) | Head::AutoEscape(_)));
        for (condition, body) in &statement.branches {
            self.tag(&condition.as_ref().map_or("else".to_owned(), |condition| format!("elif {}", expr(condition))));
            self.body(body, matches!(statement.head, Head::For { .. }));
        }
        self.attribute_to(statement);
        self.tag(&format!("end{}", head.split([' ', '(']).next().unwrap_or_default()));
        match &statement.head {
            Head::Capture(Some(to), value) => self.tag(&assignment(to, value)),
            Head::Capture(None, value) => self.source += &format!("{{{{ {} }}}}", expr(value)),
            _ => {}
        }
    }
}

fn collect_names(value: &Expr, names: &mut Vec<Text>) {
    match value {
        Expr::Name(name) => names.push(name.clone()),
        Expr::Operation(operation) => operation.operands.iter().for_each(|operand| collect_names(operand, names)),
        Expr::Constant(..) | Expr::Body | Expr::Broken => {}
    }
}

const BODY: &str = "_captured_body";

fn assignment(to: &Target, value: &Expr) -> String {
    let bound = match (to, value) {
        (Target::Name(_), Expr::Name(_) | Expr::Constant(..)) => "",
        (Target::Name(_), _) => "|_bounded",
        _ => "|_bounded(true)",
    };
    format!("set {} = {}{bound}", target(to), expr(value))
}

fn load(name: &str, purpose: &Purpose) -> String {
    match purpose {
        // Without a scope of its own, what the file sets would stay set.
        Purpose::Include { may_be_missing } => {
            format!("with %}}{{% include {name} {} %}}{{% endwith", if *may_be_missing { "ignore missing" } else { "" })
        }
        Purpose::Import(alias) => format!("import {name} as {}", &**alias),
        Purpose::ImportNames(names) => {
            format!("from {name} import {}", listed(names, |(name, alias)| format!("{} as {}", &**name, &**alias)))
        }
        Purpose::Extend => format!("extends {name}"),
    }
}

fn listed<T>(items: &[T], print: impl Fn(&T) -> String) -> String {
    items.iter().map(|item| print(item) + ",").collect()
}

fn parameter((name, default): &Parameter) -> String {
    default.as_ref().map_or(name.to_string(), |default| format!("{}={}", &**name, expr(default)))
}

fn target(to: &Target) -> String {
    match to {
        Target::Name(name) => name.to_string(),
        Target::Tuple(items) => format!("({})", listed(items, target)),
        Target::Attribute(owner, name) => format!("{}.{name}", &**owner),
    }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn expr(value: &Expr) -> String {
    let mut source = String::new();
    write_expr(&mut source, value);
    source
}

fn write_expr(source: &mut String, value: &Expr) {
    match value {
        Expr::Name(name) => *source += name,
        Expr::Constant(value, _) => *source += &value.as_str().map_or_else(|| format!("({value})"), quoted),
        Expr::Operation(operation) => {
            source.push('(');
            write_operation(source, operation);
            source.push(')');
        }
        Expr::Body => *source += BODY,
        Expr::Broken => *source += "none",
    }
}

/// A chain of one operator is written without brackets, of which minijinja takes only so many.
fn write_operation(source: &mut String, operation: &Operation) {
    let continues = |first: &Operation| match (&operation.operator, &first.operator) {
        (Operator::Symbol(outer @ ("~" | "+")), Operator::Symbol(inner)) => outer == inner,
        (Operator::And, Operator::And) | (Operator::Or, Operator::Or) | (Operator::Filter(_), Operator::Filter(_)) => {
            true
        }
        _ => false,
    };
    operation.spell(source, |source, index| match &operation.operands[index] {
        Expr::Operation(first) if index == 0 && continues(first) => write_operation(source, first),
        operand => write_expr(source, operand),
    });
}
