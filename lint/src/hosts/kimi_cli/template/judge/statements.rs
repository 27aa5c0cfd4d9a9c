//! Branches, loops, assignments and macros.

use std::rc::Rc;
use std::sync::Arc;

use super::failures::PathUse;
use super::scopes::{Scope, Value};
use super::{Absence, Judge, Reach, Truth};
use crate::Span;
use crate::hosts::kimi_cli::limits;
use crate::hosts::kimi_cli::template::Excess;
use crate::hosts::kimi_cli::template::tree::{Expr, Head, Node, Parameter, Statement, Target};

impl Judge<'_> {
    pub(super) fn nodes(&mut self, nodes: &[Node], scope: Scope) {
        for node in nodes {
            if !self.spend(1) {
                return;
            }
            match node {
                // Once a template extends another, only its blocks print.
                Node::Print(value, _) if self.parent.is_none() => drop(self.defined(value, scope)),
                Node::Statement(statement) => self.statement(statement, scope),
                Node::Text(span) => self.judgement.bytes += span.range().len(),
                _ => {}
            }
        }
    }

    fn statement(&mut self, statement: &Arc<Statement>, scope: Scope) {
        let body = &statement.body;
        match &statement.head {
            Head::If(condition) => {
                let others = statement.branches.iter().map(|(condition, body)| (condition.as_ref(), body));
                self.choose(std::iter::once((Some(condition), body)).chain(others), scope);
            }
            Head::For { target, items, filter, .. } => self.each(statement, target, items, filter.as_ref(), scope),
            Head::Set(target, value) => {
                let value = self.value(value, scope);
                self.assign(target, value, scope);
            }
            Head::Capture(target, value) => {
                let inner = self.scopes.below(scope);
                self.nodes(body, inner);
                let value = self.value(value, inner);
                target.iter().for_each(|target| self.assign(target, value.clone(), scope));
            }
            Head::With(assignments) => {
                let inner = self.scopes.below(scope);
                for (target, value) in assignments {
                    let value = self.value(value, scope);
                    self.assign(target, value, inner);
                }
                self.nodes(body, inner);
            }
            Head::AutoEscape(_) => {
                let inner = self.scopes.below(scope);
                self.nodes(body, inner);
            }
            Head::Macro(name, _) => self.scopes.set(scope, name, Value::Macro(statement.clone(), scope)),
            Head::Call(call, _) => self.call_block(call, Value::Macro(statement.clone(), scope), scope),
            Head::Block(name) if self.parent.is_none() => self.block(name, 0, scope),
            Head::Block(_) => {}
            Head::Load { name, purpose, sees_variables } => {
                self.load(statement.span, name, purpose, *sees_variables, scope);
            }
            Head::Broken(names) => {
                names.iter().for_each(|name| self.scopes.set(scope, name, Value::Unknown));
                self.under(Reach::Perhaps, |judge| judge.nodes(body, scope));
            }
        }
    }

    /// Runs each branch that can be taken, and leaves the variables as any of them may.
    fn choose<'n>(&mut self, branches: impl Iterator<Item = (Option<&'n Expr>, &'n Vec<Node>)>, scope: Scope) {
        let (outer, mut doubt, mut outcomes) = (self.reach, Reach::Always, Vec::new());
        for (condition, body) in branches {
            match condition.map_or(Truth::Is(true), |condition| self.truth(condition, scope)) {
                Truth::Is(false) => {}
                Truth::Is(true) => {
                    self.nodes(body, scope);
                    break;
                }
                Truth::Either(reach) => {
                    (doubt, self.reach) = (doubt.max(reach), self.reach.max(reach));
                    let before = self.scopes.snapshot(scope);
                    if !self.spend(before.len() * 2) {
                        break;
                    }
                    self.nodes(body, scope);
                    outcomes.push(self.scopes.restore(scope, before));
                }
            }
        }
        self.reach = outer;
        self.scopes.merge(scope, outcomes, doubt == Reach::Sometimes);
    }

    fn each(&mut self, statement: &Statement, target: &Target, items: &Expr, filter: Option<&Expr>, scope: Scope) {
        let items = self.defined(items, scope);
        self.refuse_folder(&items, statement.span, PathUse::Loop);
        let (mut rounds, mut least) = (Vec::new(), Truth::Is(false));
        match &items {
            Value::Known(items) if let Ok(all) = items.try_iter() => {
                rounds.extend(all.take(limits::UNROLLED_ROUNDS + 1).map(|item| (Value::Known(item), Reach::Always)));
                if let Some(rest) = rounds.get_mut(limits::UNROLLED_ROUNDS) {
                    *rest = (Value::Unknown, Reach::Perhaps);
                }
            }
            Value::Varies { .. } => rounds.push((Value::VARIES, Reach::Sometimes)),
            _ => rounds.push((Value::Unknown, Reach::Perhaps)),
        }
        // Nested loops are not all unrolled, or their rounds would multiply.
        if self.steps > limits::CHECK_STEPS / 20 && rounds.len() > 1 {
            rounds = vec![(Value::Unknown, Reach::Always)];
        }
        let is_counted = filter.is_none() && rounds.iter().all(|(item, _)| matches!(item, Value::Known(_)));
        let length = is_counted.then_some(rounds.len());
        for (index, (item, reach)) in rounds.into_iter().enumerate() {
            let inner = self.scopes.below(scope);
            self.assign(target, item, inner);
            let reach = match self.under(reach, |judge| filter.map(|filter| judge.truth(filter, inner))) {
                Some(Truth::Is(false)) => continue,
                Some(Truth::Either(doubt)) => reach.max(doubt),
                _ => reach,
            };
            least =
                if reach == Reach::Always || least == Truth::Is(true) { Truth::Is(true) } else { Truth::Either(reach) };
            self.scopes.set_own(inner, "loop", Value::Loop(length.map(|length| (index, length))));
            self.under(reach, |judge| judge.nodes(&statement.body, inner));
        }
        if let (Some((_, otherwise)), false) = (statement.branches.first(), least == Truth::Is(true)) {
            let inner = self.scopes.below(scope);
            let reach = if least == Truth::Is(false) { Reach::Always } else { Reach::Perhaps };
            self.under(reach, |judge| judge.nodes(otherwise, inner));
        }
    }

    fn assign(&mut self, target: &Target, value: Value, scope: Scope) {
        match target {
            Target::Name(name) => self.scopes.set(scope, name, value),
            Target::Tuple(targets) => {
                let value = self.force(value);
                for (index, target) in targets.iter().enumerate() {
                    let part = match &value {
                        Value::Known(all) => all.get_item_by_index(index).map_or(Value::Unknown, Value::known),
                        Value::Varies { .. } => Value::VARIES,
                        _ => Value::Unknown,
                    };
                    self.assign(target, part, scope);
                }
            }
            Target::Attribute(owner, _) => drop(self.defined(&Expr::Name(owner.clone()), scope)),
        }
    }

    /// Runs the body of a macro or `call` block. `given` has a value for each parameter that the call names.
    pub(super) fn run_macro(
        &mut self,
        definition: &Arc<Statement>,
        home: Scope,
        given: Vec<Option<Value>>,
        caller: Option<Value>,
    ) {
        // Recursion that constants do not end has shown all that it can the first time round.
        let depth = self.calls.iter().filter(|call| **call == definition.span).count();
        if depth > 0 && self.reach != Reach::Always || depth >= limits::INCLUDE_DEPTH / 2 {
            return;
        }
        let inner = self.scopes.below(home);
        for ((name, default), value) in parameters(definition).iter().zip(given) {
            let value = value.or_else(|| default.as_ref().map(|default| self.value(default, inner)));
            let missing = || Value::Undefined(Rc::new((name.clone(), Some(Absence::NotPassed))));
            self.scopes.set(inner, name, value.unwrap_or_else(missing));
        }
        for (name, value) in [("caller", caller), ("varargs", Some(Value::Unknown)), ("kwargs", Some(Value::Unknown))] {
            value.into_iter().for_each(|value| self.scopes.set_own(inner, name, value));
        }
        self.nested(definition.span, |judge| judge.nodes(&definition.body, inner));
    }

    /// Runs a macro, block or loaded file, which prints even inside a template that extends another.
    pub(super) fn nested(&mut self, tag: Span, run: impl FnOnce(&mut Self)) {
        if self.calls.len() >= limits::INCLUDE_DEPTH {
            return self.stop(Excess::Calls.at(tag));
        }
        let parent = self.parent.take();
        self.calls.push(tag);
        run(self);
        self.calls.pop();
        self.parent = parent;
    }
}

pub fn parameters(definition: &Statement) -> &[Parameter] {
    match &definition.head {
        Head::Macro(_, parameters) | Head::Call(_, parameters) => parameters,
        _ => &[],
    }
}
