//! A parsed template. Unlike minijinja's tree it owns its data, and its spans are those of the file.

use std::sync::Arc;

use crate::Span;
use crate::syntax::Text;

pub enum Node {
    /// With white space control applied.
    Text(Span),
    /// With its tag.
    Print(Expr, Span),
    Statement(Arc<Statement>),
}

pub struct Statement {
    pub head: Head,
    /// The opening tag.
    pub span: Span,
    pub body: Vec<Node>,
    /// Each `elif` with its condition, then `else` without one.
    pub branches: Vec<(Option<Expr>, Vec<Node>)>,
}

pub enum Head {
    If(Expr),
    For {
        target: Target,
        items: Expr,
        filter: Option<Expr>,
        is_recursive: bool,
    },
    Set(Target, Expr),
    /// A `set` block, or without a target a `filter` block. The expression holds [`Expr::Body`].
    Capture(Option<Target>, Expr),
    With(Vec<(Target, Expr)>),
    AutoEscape(Expr),
    Macro(Text, Vec<Parameter>),
    /// A call that is given the body as `caller`.
    Call(Expr, Vec<Parameter>),
    Block(Text),
    Load {
        name: Expr,
        purpose: Purpose,
        sees_variables: bool,
    },
    /// A tag with a syntax error, and the names that it may have meant to bind.
    Broken(Vec<Text>),
}

pub enum Purpose {
    Include {
        may_be_missing: bool,
    },
    Import(Text),
    /// Each name, and what it is called here.
    ImportNames(Vec<(Text, Text)>),
    Extend,
}

pub type Parameter = (Text, Option<Expr>);

pub enum Target {
    Name(Text),
    Tuple(Vec<Target>),
    /// An attribute of a namespace.
    Attribute(Text, String),
}

pub enum Expr {
    Name(Text),
    Constant(minijinja::Value, Span),
    Operation(Box<Operation>),
    /// What the block's body prints.
    Body,
    /// Lost to a syntax error.
    Broken,
}

pub struct Operation {
    pub operator: Operator,
    pub span: Span,
    pub operands: Vec<Expr>,
    /// The operation in minijinja's syntax, with a [`HOLE`] for each operand.
    pub formula: String,
}

pub const HOLE: char = '\0';

/// What the judge must tell apart.
pub enum Operator {
    And,
    Or,
    Not,
    /// The operands are the value, the condition and, if there is one, the other value.
    Choice,
    /// A list, tuple or dictionary.
    Collection,
    Attribute(Text),
    /// The first operand is the receiver. Each further one has its entry in the list.
    Method(Text, Vec<Passing>),
    /// The first operand is what is called. Each further one has its entry in the list.
    Call(Vec<Passing>),
    Filter(Text),
    Test(Text),
    /// An infix operator, or `[]` for an index or slice.
    Symbol(&'static str),
    Other,
}

pub enum Passing {
    Positional,
    Keyword(String),
    Spread,
}

impl Operation {
    /// The formula, with each hole filled by `write`, which gets the operand's index.
    pub fn spell(&self, source: &mut String, mut write: impl FnMut(&mut String, usize)) {
        for (index, piece) in self.formula.split(HOLE).enumerate() {
            if index > 0 {
                write(source, index - 1);
            }
            *source += piece;
        }
    }
}
