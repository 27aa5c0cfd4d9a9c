//! Expressions, each operation with the formula that evaluates it as Python would.

use minijinja::machinery;
use minijinja::machinery::ast::{self, BinOpKind, CallArg, CompareOpKind, UnaryOpKind};

use super::Tag;
use crate::Span;
use crate::hosts::kimi_cli::template::judge::unknown_filter;
use crate::hosts::kimi_cli::template::tree::{Expr, HOLE, Operation, Operator, Passing};

impl Tag<'_> {
    pub(super) fn expr(&mut self, expr: &ast::Expr) -> Expr {
        let holes = |count: usize, piece: &str| piece.repeat(count);
        let span = self.span(expr.span());
        let (operator, formula, operands): (_, String, Vec<&ast::Expr>) = match expr {
            ast::Expr::Var(variable) => return Expr::Name(self.variable(variable.id)),
            ast::Expr::Const(constant) => return Expr::Constant(constant.value.clone(), span),
            ast::Expr::Call(call) => return self.call(call),
            ast::Expr::Filter(filter) => {
                let operator = Operator::Filter(self.word(filter.name));
                return self.applied(operator, span, filter.expr.as_ref(), &format!("|{}", filter.name), &filter.args);
            }
            ast::Expr::Test(test) => {
                let operator = Operator::Test(self.word(test.name));
                return self.applied(operator, span, Some(&test.expr), &format!(" is {}", test.name), &test.args);
            }
            ast::Expr::IfExpr(choice) => return self.choice(choice, span),
            ast::Expr::UnaryOp(unary) => match unary.op {
                UnaryOpKind::Not => (Operator::Not, "not \0".into(), vec![&unary.expr]),
                UnaryOpKind::Neg => (Operator::Other, "-\0".into(), vec![&unary.expr]),
            },
            ast::Expr::BinOp(binary) => {
                let symbol = symbol(binary.op);
                self.template.can_grow |= matches!(symbol, "*" | "**" | "%" | "~" | "+");
                let (operator, formula) = match symbol {
                    "and" => (Operator::And, "\0 and \0".into()),
                    "or" => (Operator::Or, "\0 or \0".into()),
                    "%" => (Operator::Symbol(symbol), "\0|_modulo(\0)".into()),
                    "/" => (Operator::Symbol(symbol), "\0|_divide(\0)".into()),
                    _ => (Operator::Symbol(symbol), format!("\0 {symbol} \0")),
                };
                (operator, formula, vec![&binary.left, &binary.right])
            }
            ast::Expr::Compare(chain) => {
                let steps: String = chain.ops.iter().map(|step| format!(" {} \0", comparison(step.op))).collect();
                let operands = std::iter::once(&chain.expr).chain(chain.ops.iter().map(|step| &step.expr));
                (Operator::Other, format!("\0{steps}"), operands.collect())
            }
            ast::Expr::GetAttr(get) => {
                (Operator::Attribute(self.word(get.name)), format!("\0.{}", get.name), vec![&get.expr])
            }
            ast::Expr::GetItem(get) => (Operator::Symbol("[]"), "\0[\0]".into(), vec![&get.expr, &get.subscript_expr]),
            ast::Expr::Slice(slice) => {
                let bounds = [&slice.start, &slice.stop, &slice.step];
                let formula = bounds.map(|bound| holes(bound.iter().len(), "\0")).join(":");
                let operands = std::iter::once(&slice.expr).chain(bounds.into_iter().flatten());
                (Operator::Symbol("[:]"), format!("\0[{formula}]"), operands.collect())
            }
            ast::Expr::List(list) => {
                (Operator::Collection, format!("[{}]", holes(list.items.len(), "\0,")), list.items.iter().collect())
            }
            ast::Expr::Tuple(tuple) => {
                (Operator::Collection, format!("({})", holes(tuple.items.len(), "\0,")), tuple.items.iter().collect())
            }
            ast::Expr::Map(map) => {
                let operands = map.keys.iter().zip(&map.values).flat_map(|(key, value)| [key, value]);
                (Operator::Collection, format!("{{{} }}", holes(map.keys.len(), "\0:\0,")), operands.collect())
            }
        };
        let is_collection = matches!(operator, Operator::Collection);
        self.template.can_grow |= is_collection && operands.iter().any(|item| !matches!(item, ast::Expr::Const(_)));
        let formula = if is_collection { formula + "|_bounded" } else { formula };
        let operands = operands.into_iter().map(|operand| self.expr(operand)).collect();
        Expr::Operation(Box::new(Operation { operator, span, operands, formula }))
    }

    fn choice(&mut self, choice: &ast::IfExpr, span: Span) -> Expr {
        let was_conditional = std::mem::replace(&mut self.is_conditional, true);
        let operands = [&choice.true_expr, &choice.test_expr].into_iter().chain(&choice.false_expr);
        let operands = operands.map(|operand| self.expr(operand)).collect();
        self.is_conditional = was_conditional;
        let formula = if choice.false_expr.is_some() { "\0 if \0 else \0" } else { "\0 if \0" }.to_owned();
        Expr::Operation(Box::new(Operation { operator: Operator::Choice, span, operands, formula }))
    }

    pub(super) fn call(&mut self, call: &ast::Spanned<ast::Call>) -> Expr {
        let passing = |argument: &CallArg| match argument {
            CallArg::Pos(_) => Passing::Positional,
            CallArg::Kwarg(name, _) => Passing::Keyword((*name).to_owned()),
            CallArg::PosSplat(_) | CallArg::KwargSplat(_) => Passing::Spread,
        };
        let (passing, span) = (call.args.iter().map(passing).collect(), self.span(call.span()));
        match &call.expr {
            ast::Expr::GetAttr(method) => {
                let operator = Operator::Method(self.word(method.name), passing);
                self.applied(operator, span, Some(&method.expr), &format!(".{}", method.name), &call.args)
            }
            callee => self.applied(Operator::Call(passing), span, Some(callee), "", &call.args),
        }
    }

    /// `subject`, then `suffix`, then arguments in brackets.
    fn applied(
        &mut self,
        operator: Operator,
        span: Span,
        subject: Option<&ast::Expr>,
        suffix: &str,
        arguments: &[CallArg],
    ) -> Expr {
        let mut operands = vec![subject.map_or(Expr::Body, |subject| self.expr(subject))];
        let mut formula = format!("{HOLE}{suffix}(");
        for argument in arguments {
            let (prefix, value) = match argument {
                CallArg::Pos(value) => (String::new(), value),
                CallArg::Kwarg(name, value) => (format!("{name}="), value),
                CallArg::PosSplat(value) => ("*".to_owned(), value),
                CallArg::KwargSplat(value) => ("**".to_owned(), value),
            };
            formula += &format!("{prefix}{HOLE},");
            operands.push(self.expr(value));
        }
        formula.push(')');
        if matches!(&operands[0], Expr::Name(name) if matches!(&**name, "dict" | "namespace")) && suffix.is_empty() {
            formula += "|_bounded";
        }
        self.template.can_grow |= !arguments.is_empty();
        if !self.is_conditional
            && let Some(fault) = unknown_filter(&operator)
        {
            self.template.refuse(fault);
        }
        Expr::Operation(Box::new(Operation { operator, span, operands, formula }))
    }

    fn span(&self, span: machinery::Span) -> Span {
        self.document.span(self.respelt.origin(span.start_offset as usize..span.end_offset as usize))
    }
}

fn symbol(operator: BinOpKind) -> &'static str {
    match operator {
        BinOpKind::Eq => "==",
        BinOpKind::Ne => "!=",
        BinOpKind::Lt => "<",
        BinOpKind::Lte => "<=",
        BinOpKind::Gt => ">",
        BinOpKind::Gte => ">=",
        BinOpKind::ScAnd => "and",
        BinOpKind::ScOr => "or",
        BinOpKind::Add => "+",
        BinOpKind::Sub => "-",
        BinOpKind::Mul => "*",
        BinOpKind::Div => "/",
        BinOpKind::FloorDiv => "//",
        BinOpKind::Rem => "%",
        BinOpKind::Pow => "**",
        BinOpKind::Concat => "~",
        BinOpKind::In => "in",
    }
}

fn comparison(operator: CompareOpKind) -> &'static str {
    match operator {
        CompareOpKind::Eq => "==",
        CompareOpKind::Ne => "!=",
        CompareOpKind::Lt => "<",
        CompareOpKind::Lte => "<=",
        CompareOpKind::Gt => ">",
        CompareOpKind::Gte => ">=",
        CompareOpKind::In => "in",
        CompareOpKind::NotIn => "not in",
    }
}
