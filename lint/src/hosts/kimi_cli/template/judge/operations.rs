//! Operations whose operands are all evaluated first: filters, tests, calls, attributes and arithmetic.

use std::fmt::Write;
use std::rc::Rc;

use promptls_schemas::kimi_cli::template::{MUTATING_METHODS, STRING_METHODS, TYPE_TESTS};

use super::failures::{Failure, PathUse, unknown_filter};
use super::scopes::{Scope, Value};
use super::statements::parameters;
use super::{Absence, Judge};
use crate::Span;
use crate::hosts::kimi_cli::limits;
use crate::hosts::kimi_cli::template::filters::environment;
use crate::hosts::kimi_cli::template::tree::{Expr, Operation, Operator, Passing};
use crate::suggest::nearest;
use crate::syntax::Text;

impl Judge<'_> {
    pub(super) fn call_block(&mut self, call: &Expr, caller: Value, scope: Scope) {
        let Expr::Operation(call) = call else { return };
        let values = call.operands.iter().map(|operand| self.value(operand, scope)).collect();
        self.apply(call, values, Some(caller), scope);
    }

    pub(super) fn apply(
        &mut self,
        operation: &Operation,
        mut values: Vec<Value>,
        caller: Option<Value>,
        scope: Scope,
    ) -> Value {
        if let Some(fault) = unknown_filter(&operation.operator) {
            // Unless `default` was meant, the subject is a fault of its own if it is undefined.
            if matches!(&operation.operator, Operator::Filter(name) if nearest(name, ["default"]).is_none()) {
                self.force(values.swap_remove(0));
            }
            self.report(fault);
            return Value::Unknown;
        }
        // How many operands, from the first, must be defined.
        let needed = match (&operation.operator, values.as_slice()) {
            (Operator::Filter(name), [first, rest @ ..]) if matches!(&**name, "default" | "d") => match (first, rest) {
                (Value::Undefined(missing), _) if missing.1 == Some(Absence::PartlySet) => return Value::Unknown,
                _ if operation.formula.contains("(boolean=") => 0,
                (Value::Undefined(_), _) => return rest.first().cloned().unwrap_or(Value::Known("".into())),
                (_, [] | [_]) => return first.clone(),
                _ => 0,
            },
            (Operator::Test(name), [first, ..]) if TYPE_TESTS.contains(name) => {
                return self.type_test(operation, name, first);
            }
            (Operator::Filter(name), _) if matches!(&**name, "pprint" | "items" | "attr" | "tojson") => 0,
            (Operator::Filter(name), _) if matches!(&**name, "replace" | "join" | "indent" | "format") => values.len(),
            (Operator::Collection, _) => 0,
            (Operator::Method(..), [receiver, ..]) if receiver.is_text() => values.len(),
            (Operator::Call(_), [Value::Known(_), ..]) => values.len(),
            (Operator::Filter(_) | Operator::Method(..) | Operator::Call(_), _) => 1,
            _ => values.len(),
        };
        for value in &mut values[..needed] {
            *value = self.force(value.clone());
        }
        match (&operation.operator, values.first().cloned()) {
            (Operator::Attribute(name), Some(owner)) => self.attribute(operation, name, owner),
            (Operator::Method(name, passing), Some(owner)) => {
                self.has_mutated |= MUTATING_METHODS.contains(name);
                match owner {
                    Value::Known(_) | Value::Varies { .. } if !owner.is_text() || STRING_METHODS.contains(name) => {
                        self.fold(operation, &values)
                    }
                    _ => {
                        let callee = self.attribute(operation, name, owner);
                        let callee = self.force(callee);
                        self.call(callee, passing, &values[1..], caller, scope)
                    }
                }
            }
            (Operator::Call(passing), Some(callee)) if !matches!(callee, Value::Known(_)) => {
                self.call(callee, passing, &values[1..], caller, scope)
            }
            _ => self.check_types(operation, &values).unwrap_or_else(|| self.fold(operation, &values)),
        }
    }

    fn type_test(&mut self, operation: &Operation, name: &str, value: &Value) -> Value {
        match (value, name) {
            (Value::Undefined(missing), _) if missing.1 == Some(Absence::PartlySet) => Value::VARIES,
            (Value::Undefined(_), _) => Value::Known(matches!(name, "undefined" | "callable").into()),
            (Value::Unknown, _) => Value::Unknown,
            (_, "defined" | "undefined") => Value::Known((name == "defined").into()),
            (Value::Known(_), _) if operation.operands.len() == 1 => self.fold(operation, std::slice::from_ref(value)),
            (Value::Varies { is_text: true, .. }, _) => Value::Known(matches!(name, "string" | "sequence").into()),
            _ => Value::Unknown,
        }
    }

    fn attribute(&mut self, operation: &Operation, name: &Text, owner: Value) -> Value {
        let lacks = |cause| Value::Undefined(Rc::new((name.clone(), Some(cause))));
        match (&owner, &**name) {
            (_, dunder) if dunder.starts_with("__") => Value::Unknown,
            (Value::Module(_), _) => self.export(&owner, name),
            (Value::Folder, "parent") => Value::Folder,
            (Value::Folder, "name") => Value::Varies { is_text: true, may_be_empty: false },
            (Value::Folder, _) if STRING_METHODS.contains(name) => lacks(Absence::PathObject),
            (&Value::Loop(Some((index, length))), _) => match &**name {
                "index" => Value::Known((index + 1).into()),
                "index0" => Value::Known(index.into()),
                "first" => Value::Known((index == 0).into()),
                "last" => Value::Known((index + 1 == length).into()),
                _ => Value::Unknown,
            },
            (Value::Known(text), _) if text.is_safe() => Value::Unknown,
            _ if owner.is_text() && !STRING_METHODS.contains(name) => lacks(Absence::StringAttribute),
            (Value::Known(_), _) => self.fold(operation, &[owner]),
            _ => Value::Unknown,
        }
    }

    fn call(
        &mut self,
        callee: Value,
        passing: &[Passing],
        given: &[Value],
        caller: Option<Value>,
        scope: Scope,
    ) -> Value {
        match callee {
            Value::Macro(definition, home) => {
                let is_spread = passing.iter().any(|passing| matches!(passing, Passing::Spread));
                let value = |(index, (name, _)): (usize, &(Text, _))| {
                    let fits = |(at, passing): (usize, &Passing)| match passing {
                        Passing::Keyword(keyword) => **keyword == **name,
                        _ => at == index,
                    };
                    if is_spread {
                        Some(Value::Unknown)
                    } else {
                        Some(given[passing.iter().enumerate().position(fits)?].clone())
                    }
                };
                let parameters = parameters(&definition);
                if self.spend(parameters.len() * passing.len() / 8 + 8) {
                    self.run_macro(&definition, home, parameters.iter().enumerate().map(value).collect(), caller);
                }
            }
            Value::Super(name, index) => self.block(&name, index, scope),
            _ => {}
        }
        Value::Unknown
    }

    /// Reports an operation that Python refuses for these kinds of value.
    fn check_types(&mut self, operation: &Operation, values: &[Value]) -> Option<Value> {
        let is_number = |value: &Value| matches!(value, Value::Known(number) if number.is_number());
        match (&operation.operator, values) {
            (Operator::Symbol("/"), [Value::Folder, _]) => return Some(Value::Folder),
            (Operator::Symbol("==" | "!="), [Value::Folder, _] | [_, Value::Folder]) => return Some(Value::Unknown),
            (Operator::Symbol("+"), [folder @ Value::Folder, _] | [_, folder @ Value::Folder]) => {
                self.refuse_folder(folder, operation.span, PathUse::Join);
            }
            (Operator::Symbol("in"), [_, folder @ Value::Folder]) => {
                self.refuse_folder(folder, operation.span, PathUse::Search)
            }
            (Operator::Symbol("[:]"), [folder @ Value::Folder, ..]) => {
                self.refuse_folder(folder, operation.span, PathUse::Slice)
            }
            (Operator::Filter(name), [folder @ Value::Folder]) if matches!(&**name, "length" | "count") => {
                self.refuse_folder(folder, name.span, PathUse::Measure);
            }
            (Operator::Symbol(symbol @ ("+" | "-" | "<" | "<=" | ">" | ">=")), [left, right])
                if left.is_text() && is_number(right) || is_number(left) && right.is_text() =>
            {
                self.report(Failure::MixedTypes(symbol).at(operation.span));
            }
            _ => return None,
        }
        Some(Value::Unknown)
    }

    pub(super) fn refuse_folder(&mut self, value: &Value, span: Span, attempt: PathUse) {
        if let Value::Folder = value {
            self.report(Failure::PathObject(attempt).at(span));
        }
    }

    /// The result, if all the operands are constants and minijinja can work it out.
    fn fold(&mut self, operation: &Operation, values: &[Value]) -> Value {
        let known = |value: &Value| if let Value::Known(value) = value { Some(value.clone()) } else { None };
        let Some(constants) = values.iter().map(known).collect::<Option<Vec<_>>>() else {
            let varies = |value: &Value| matches!(value, Value::Known(_) | Value::Varies { .. } | Value::Folder);
            let is_plain = values.iter().all(varies) && !matches!(operation.operator, Operator::Collection);
            // What is made from a value that is never empty may never be empty either; only a comparison can go both ways.
            let is_comparison = matches!(operation.operator, Operator::Symbol("==" | "!=" | "in"));
            let may_be_empty = values.iter().any(|value| matches!(value, Value::Varies { may_be_empty: true, .. }));
            return if is_plain && (is_comparison || may_be_empty) { Value::VARIES } else { Value::Unknown };
        };
        self.folded += 1;
        if self.folded > limits::FOLDED_OPERATIONS {
            return Value::Unknown;
        }
        let mut source = String::new();
        operation.spell(&mut source, |source, index| write!(source, "v[{index}]").expect("writing to a string"));
        self.spend(source.len());
        let operands = minijinja::Value::from_pairs([("v", minijinja::Value::from(constants))]);
        let result = environment().compile_expression_owned(source).and_then(|formula| formula.eval(operands));
        result.map_or(Value::Unknown, Value::known)
    }
}
