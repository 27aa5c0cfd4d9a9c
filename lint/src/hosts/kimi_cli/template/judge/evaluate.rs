//! Names and conditions. An undefined value is passed along until something uses it.

use std::rc::Rc;

use promptls_schemas::kimi_cli::template::{GLOBALS, OS, WORK_DIR, find_variable};

use super::scopes::{Scope, Value};
use super::{Absence, Judge, Reach, Truth, Undefined};
use crate::hosts::kimi_cli::template::tree::{Expr, Operation, Operator};
use crate::syntax::Text;

impl Judge<'_> {
    pub(super) fn value(&mut self, expr: &Expr, scope: Scope) -> Value {
        match expr {
            _ if !self.spend(1) => Value::Unknown,
            Expr::Name(name) => self.variable(name, scope),
            Expr::Constant(value, _) => Value::Known(value.clone()),
            Expr::Operation(operation) => self.operation(operation, scope),
            Expr::Body | Expr::Broken => Value::Unknown,
        }
    }

    /// The value of an expression that is used in a way which an undefined value does not survive.
    pub(super) fn defined(&mut self, expr: &Expr, scope: Scope) -> Value {
        let value = self.value(expr, scope);
        self.force(value)
    }

    pub(super) fn force(&mut self, value: Value) -> Value {
        let Value::Undefined(missing) = value else { return value };
        let ((name, cause), found) = (&*missing, &mut self.judgement.undefined);
        if found.len() < crate::limits::FINDINGS_PER_FILE + 1 {
            let index = *self.undefined.entry(name.span).or_insert_with(|| {
                found.push(Undefined { name: name.clone(), is_certain: false, systems: Vec::new(), cause: *cause });
                found.len() - 1
            });
            let found = &mut found[index];
            found.is_certain |= self.reach != Reach::Perhaps;
            if !found.systems.contains(&self.system) {
                found.systems.push(self.system);
            }
        }
        Value::Unknown
    }

    pub(super) fn truth(&mut self, condition: &Expr, scope: Scope) -> Truth {
        truth_of(&self.defined(condition, scope))
    }

    fn variable(&mut self, name: &Text, scope: Scope) -> Value {
        let mut partly_set = None;
        for value in self.scopes.lookup(scope, name) {
            match value {
                Value::PartlySet(is_certain) => partly_set = Some(partly_set.unwrap_or(true) && *is_certain),
                _ if partly_set.is_some() => return Value::Unknown,
                Value::Known(value) if self.has_mutated && value.as_object().is_some() => return Value::Unknown,
                value => return value.clone(),
            }
        }
        let outer = self.outer_variable(name);
        let is_hidden = outer.is_some() && !self.scopes.sees_agent(scope) && !GLOBALS.contains(name);
        let cause = match (outer, partly_set) {
            _ if is_hidden => Some(Absence::NoContext),
            (Some(value), None) => return value,
            (None, None) => None,
            // Under a condition, this may be the same case as the one that set it.
            (None, Some(true)) if self.reach == Reach::Always => Some(Absence::PartlySet),
            (_, Some(_)) => return Value::Unknown,
        };
        Value::Undefined(Rc::new((name.clone(), cause)))
    }

    fn outer_variable(&mut self, name: &str) -> Option<Value> {
        if let Some(argument) = (self.argument)(name) {
            return Some(argument.map_or(Value::Unknown, |text| {
                self.spend(text.len() / 256);
                Value::Known(minijinja::Value::from(&*text))
            }));
        }
        self.has_read_system |= name == OS;
        match find_variable(name) {
            Some(_) if name == OS => Some(Value::Known(self.system.into())),
            Some(_) if name == WORK_DIR => Some(Value::Folder),
            Some(variable) => Some(Value::Varies { is_text: true, may_be_empty: variable.may_be_empty }),
            None if name == "range" => Some(Value::Known(minijinja::Value::from_function(minijinja::functions::range))),
            None => {
                let is_known =
                    GLOBALS.contains(name) || self.workspace.settings.extra_variables.iter().any(|extra| extra == name);
                is_known.then_some(Value::Unknown)
            }
        }
    }

    fn operation(&mut self, operation: &Operation, scope: Scope) -> Value {
        let operands = &operation.operands;
        match &operation.operator {
            Operator::And | Operator::Or => {
                let (left, stops_at) = (self.defined(&operands[0], scope), matches!(operation.operator, Operator::Or));
                match truth_of(&left) {
                    Truth::Is(truth) if truth == stops_at => left,
                    Truth::Is(_) => self.value(&operands[1], scope),
                    Truth::Either(reach) => {
                        let right = self.under(reach, |judge| judge.value(&operands[1], scope));
                        match (truth_of(&right), &right) {
                            (_, Value::Undefined(_)) if reach == Reach::Sometimes => right,
                            (Truth::Is(truth), _) if truth != stops_at && reach == Reach::Sometimes => Value::VARIES,
                            // Two conditions on the session may exclude each other.
                            _ => Value::Unknown,
                        }
                    }
                }
            }
            Operator::Not => match self.truth(&operands[0], scope) {
                Truth::Is(truth) => Value::Known((!truth).into()),
                Truth::Either(Reach::Sometimes) => Value::VARIES,
                Truth::Either(_) => Value::Unknown,
            },
            Operator::Choice => {
                let sides = [operands.get(2), operands.first()];
                let side = |judge: &mut Self, truth: bool| {
                    sides[usize::from(truth)].map_or(Value::Unknown, |side| judge.value(side, scope))
                };
                match self.truth(&operands[1], scope) {
                    Truth::Is(truth) => side(self, truth),
                    Truth::Either(reach) => {
                        let values = self.under(reach, |judge| [side(judge, true), side(judge, false)]);
                        let undefined = values.into_iter().find(|value| matches!(value, Value::Undefined(_)));
                        undefined.filter(|_| reach == Reach::Sometimes).unwrap_or(Value::Unknown)
                    }
                }
            }
            _ => {
                let values = operands.iter().map(|operand| self.value(operand, scope)).collect();
                self.apply(operation, values, None, scope)
            }
        }
    }
}

fn truth_of(value: &Value) -> Truth {
    match value {
        Value::Known(value) => Truth::Is(value.is_true()),
        Value::Varies { may_be_empty: true, .. } => Truth::Either(Reach::Sometimes),
        Value::Varies { .. } | Value::Folder | Value::Macro(..) | Value::Module(_) => Truth::Is(true),
        _ => Truth::Either(Reach::Perhaps),
    }
}
