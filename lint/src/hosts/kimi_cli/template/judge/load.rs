//! Files: `include`, `import` and `extends` with its blocks.

use std::rc::Rc;
use std::sync::Arc;

use super::failures::Failure;
use super::scopes::{Scope, Value};
use super::{Absence, Judge, Reach};
use crate::hosts::kimi_cli::template::tree::{Expr, Head, Node, Purpose, Statement};
use crate::hosts::kimi_cli::template::{Template, locate, path_of};
use crate::syntax::Text;
use crate::{Document, Span};

impl Judge<'_> {
    pub(super) fn file(&mut self, document: &Arc<Document>, scope: Scope) {
        *self.judgement.loaded.entry(document.id).or_default() |= self.reach != Reach::Perhaps;
        let nodes = &Template::of(document).nodes;
        self.define_blocks(nodes);
        self.nodes(nodes, scope);
        if let Some((parent, tag)) = self.parent.take().flatten() {
            self.enter(tag, &parent, scope);
        }
    }

    fn define_blocks(&mut self, nodes: &[Node]) {
        self.spend(nodes.len() / 8);
        for statement in
            nodes.iter().filter_map(|node| if let Node::Statement(found) = node { Some(found) } else { None })
        {
            if let Head::Block(name) = &statement.head {
                self.blocks.entry(name.value.clone()).or_default().push(Arc::<Statement>::clone(statement));
            }
            self.define_blocks(&statement.body);
            statement.branches.iter().for_each(|(_, body)| self.define_blocks(body));
        }
    }

    pub(super) fn block(&mut self, name: &Text, index: usize, scope: Scope) {
        let Some(block) = self.blocks.get(&name.value).and_then(|all| all.get(index)).cloned() else { return };
        let inner = self.scopes.below(scope);
        self.scopes.set_own(inner, "super", Value::Super(name.clone(), index + 1));
        self.nested(block.span, |judge| judge.nodes(&block.body, inner));
    }

    pub(super) fn load(&mut self, tag: Span, name: &Expr, purpose: &Purpose, sees_variables: bool, scope: Scope) {
        let may_be_missing = matches!(purpose, Purpose::Include { may_be_missing: true });
        let document = self.find(tag, name, may_be_missing, scope);
        if let Purpose::Extend = purpose {
            self.parent = Some(document.map(|document| (document, tag)));
            return;
        }
        let module = document.map(|document| {
            let inner = if sees_variables { self.scopes.below(scope) } else { self.scopes.root(false) };
            let blocks = std::mem::take(&mut self.blocks);
            self.enter(tag, &document, inner);
            self.blocks = blocks;
            // What a broken file defines is not known.
            (!Template::of(&document).is_broken).then_some(inner)
        });
        let module = module.flatten().map_or(Value::Unknown, Value::Module);
        match purpose {
            Purpose::Import(alias) => self.scopes.set(scope, alias, module),
            Purpose::ImportNames(names) => {
                names.iter().for_each(|(name, alias)| self.scopes.set(scope, alias, self.export(&module, name)));
            }
            _ => {}
        }
    }

    pub(super) fn export(&self, module: &Value, name: &Text) -> Value {
        let Value::Module(scope) = module else { return Value::Unknown };
        match self.scopes.own(*scope, name) {
            Some(Value::PartlySet(_)) => Value::Unknown,
            Some(value) => value.clone(),
            None => Value::Undefined(Rc::new((name.clone(), Some(Absence::NotExported)))),
        }
    }

    fn enter(&mut self, tag: Span, document: &Arc<Document>, scope: Scope) {
        const ROUNDS: usize = 20;
        let rounds = self.calls.iter().filter(|call| **call == tag).count();
        if rounds > 0 && self.reach != Reach::Always {
            return;
        }
        if rounds >= ROUNDS || rounds > 1 && self.calls.len() + 1 >= crate::hosts::kimi_cli::limits::INCLUDE_DEPTH {
            return self.stop(Failure::EndlessLoad.at(tag));
        }
        self.nested(tag, |judge| judge.file(document, scope));
    }

    /// The first file that exists among those that `name` comes to.
    fn find(&mut self, tag: Span, name: &Expr, may_be_missing: bool, scope: Scope) -> Option<Arc<Document>> {
        let Value::Known(value) = self.defined(name, scope) else { return None };
        let choices: Vec<_> = if value.as_str().is_some() { vec![value] } else { value.try_iter().ok()?.collect() };
        let mut names = choices.iter().filter_map(minijinja::Value::as_str);
        let first = names.clone().next()?;
        self.spend(8 * choices.len());
        let found = names.find_map(|name| locate(self.workspace, self.top.parent(), name));
        let span = if let Expr::Constant(_, span) = name { *span } else { tag };
        if found.is_none() && !may_be_missing && !self.reported.contains(&span) {
            let folder = self.top.parent().to_owned();
            let failure = match path_of(&folder, first) {
                Some(_) => Failure::NotFound { name: first.to_owned(), folder, is_literal: span != tag },
                None => Failure::LeavesFolder(folder),
            };
            self.judgement.has_lost_file = true;
            self.report(failure.at(span));
        }
        found.map(|place| self.workspace.read(&place))
    }
}
