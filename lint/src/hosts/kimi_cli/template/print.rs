//! Writes a template back for minijinja, with white space, line ends and escapes already settled as Jinja2 has them.

use std::fmt::Write;

use promptls_schemas::kimi_cli::template::{GLOBALS, KEYWORDS};

use super::Template;
use super::tree::{Expr, Head, Node, Operation, Operator, Parameter, Purpose, Statement, Target};
use crate::Document;
use crate::hosts::kimi_cli::python;

/// The host strips the top file, and not those that it loads.
pub fn print(document: &Document, is_stripped: bool) -> String {
    let mut printer = Printer { document, is_stripped, source: String::new() };
    printer.nodes(&Template::of(document).nodes);
    printer.source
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
}

impl Printer<'_> {
    fn nodes(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Text(span) => {
                    let mut text = self.document.slice(*span);
                    if self.is_stripped && span.start() == 0 {
                        text = text.trim_start_matches(python::is_space);
                    }
                    if self.is_stripped && span.end() == self.document.text.len() {
                        text = text.trim_end_matches(python::is_space);
                    }
                    // Only `{` can start a tag, and only the last character can join the tag that follows.
                    let text = python::with_line_feeds(text);
                    match text.contains('{') {
                        true => self.source += &format!("{{{{ {}|safe }}}}", quoted(&text)),
                        false => self.source += &text,
                    }
                }
                Node::Print(value) => self.source += &format!("{{{{ {} }}}}", expr(value)),
                Node::Statement(statement) => self.statement(statement),
            }
        }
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

    fn statement(&mut self, statement: &Statement) {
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
        self.tag(&format!("end{}", head.split([' ', '(']).next().unwrap_or_default()));
        match &statement.head {
            Head::Capture(Some(to), value) => self.tag(&assignment(to, value)),
            Head::Capture(None, value) => self.source += &format!("{{{{ {} }}}}", expr(value)),
            _ => {}
        }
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
