//! What is known about a value, and the variables that hold one.

use std::rc::Rc;
use std::sync::Arc;

use arcstr::Substr;
use rustc_hash::FxHashMap;

use super::Absence;
use crate::hosts::kimi_cli::template::tree::Statement;
use crate::syntax::Text;

#[derive(Clone)]
pub enum Value {
    Known(minijinja::Value),
    /// It comes from the session, so that a condition on it can go either way.
    Varies {
        is_text: bool,
        may_be_empty: bool,
    },
    /// `KIMI_WORK_DIR` or another path object.
    Folder,
    /// Defined, and that is all we can tell.
    Unknown,
    /// The name that had no value, and why if that is not plain. Only some uses of it fail.
    Undefined(Rc<(Text, Option<Absence>)>),
    /// Some branches set it and others do not. `true` if it is certain that both can run.
    PartlySet(bool),
    /// A macro or `call` block, and the scope that it was written in.
    Macro(Arc<Statement>, Scope),
    Module(Scope),
    /// `super` in a block: the block's name, and the index of the next definition.
    Super(Text, usize),
    /// `loop`, with the round's index and the number of rounds.
    Loop(Option<(usize, usize)>),
}

impl Value {
    pub const VARIES: Value = Value::Varies { is_text: false, may_be_empty: true };

    pub fn known(value: minijinja::Value) -> Value {
        if value.is_undefined() { Value::Unknown } else { Value::Known(value) }
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Value::Varies { is_text: true, .. })
            || matches!(self, Value::Known(text) if text.as_str().is_some())
    }
}

#[derive(Clone, Copy)]
pub struct Scope(usize);

/// Each value is counted, so that a branch that left it alone can be told from one that did not.
pub type Variables = FxHashMap<Substr, Rc<Value>>;

#[derive(Default)]
pub struct Scopes(Vec<Level>);

struct Level {
    outer: Option<Scope>,
    variables: Variables,
    /// The agent's arguments and the built-in variables are visible here.
    sees_agent: bool,
}

impl Scopes {
    pub fn root(&mut self, sees_agent: bool) -> Scope {
        self.0.push(Level { outer: None, variables: Variables::default(), sees_agent });
        Scope(self.0.len() - 1)
    }

    pub fn below(&mut self, outer: Scope) -> Scope {
        let scope = self.root(self.sees_agent(outer));
        self.0[scope.0].outer = Some(outer);
        scope
    }

    pub fn sees_agent(&self, scope: Scope) -> bool {
        self.0[scope.0].sees_agent
    }

    pub fn set(&mut self, scope: Scope, name: &Text, value: Value) {
        self.0[scope.0].variables.insert(name.value.clone(), Rc::new(value));
    }

    /// Sets one of Jinja's own names.
    pub fn set_own(&mut self, scope: Scope, name: &'static str, value: Value) {
        self.0[scope.0].variables.insert(name.into(), Rc::new(value));
    }

    /// The values of `name` from the innermost scope out.
    pub fn lookup(&self, scope: Scope, name: &str) -> impl Iterator<Item = &Value> {
        let scopes = std::iter::successors(Some(scope), |scope| self.0[scope.0].outer);
        scopes.filter_map(move |scope| self.own(scope, name))
    }

    pub fn own(&self, scope: Scope, name: &str) -> Option<&Value> {
        self.0[scope.0].variables.get(name).map(|value| &**value)
    }

    pub fn snapshot(&self, scope: Scope) -> Variables {
        self.0[scope.0].variables.clone()
    }

    pub fn restore(&mut self, scope: Scope, variables: Variables) -> Variables {
        std::mem::replace(&mut self.0[scope.0].variables, variables)
    }

    /// Widens the scope's variables to cover other outcomes too. `is_certain` says that each of them can happen.
    pub fn merge(&mut self, scope: Scope, outcomes: Vec<Variables>, is_certain: bool) {
        let variables = &mut self.0[scope.0].variables;
        let partly_set = Rc::new(Value::PartlySet(is_certain));
        for mut outcome in outcomes {
            for (name, value) in variables.iter_mut() {
                match outcome.remove(name) {
                    Some(other) if Rc::ptr_eq(value, &other) || matches!(**value, Value::PartlySet(_)) => {}
                    Some(other) if matches!(*other, Value::PartlySet(_)) => *value = other,
                    Some(_) => *value = Rc::new(Value::Unknown),
                    None => *value = partly_set.clone(),
                }
            }
            variables.extend(outcome.into_keys().map(|name| (name, partly_set.clone())));
        }
    }
}
