//! Has minijinja parse one tag, and turns its tree into ours.

mod expressions;
mod respell;

use minijinja::machinery::{self, ast};
use minijinja::syntax::SyntaxConfig;

use self::respell::Respelt;
use super::Template;
use super::lexer::{TagError, Token};
use super::malformed::Detail;
use super::tree::{Expr, Head, Parameter, Purpose, Target};
use crate::Document;
use crate::syntax::{Style, Text};

pub struct Tag<'a> {
    document: &'a Document,
    tokens: &'a [Token],
    respelt: Respelt,
    /// An unknown filter here fails only when it is reached.
    is_conditional: bool,
    template: &'a mut Template,
}

impl<'a> Tag<'a> {
    pub fn new(document: &'a Document, tokens: &'a [Token], is_conditional: bool, template: &'a mut Template) -> Self {
        Tag { document, tokens, respelt: Respelt::default(), is_conditional, template }
    }

    pub fn expression(mut self) -> Result<Expr, TagError> {
        let source = self.respelt.expression(&self.document.text, self.tokens)?;
        Ok(self.expr(&machinery::parse_expr(&source).map_err(syntax_fault)?))
    }

    /// The opening tag of a statement. An `elif` comes back as an `if`.
    pub fn head(mut self, is_block: bool) -> Result<Head, TagError> {
        let source = self.respelt.statement(&self.document.text, self.tokens, is_block)?;
        let parsed = machinery::parse(&source, "", SyntaxConfig::default()).map_err(syntax_fault)?;
        let ast::Stmt::Template(root) = &parsed else { unreachable!("a template parses to a template") };
        self.statement(&root.children[0])
    }

    fn statement(&mut self, statement: &ast::Stmt) -> Result<Head, TagError> {
        use ast::Stmt;
        self.template.can_grow |= matches!(statement, Stmt::ForLoop(_) | Stmt::Macro(_) | Stmt::SetBlock(_));
        Ok(match statement {
            Stmt::IfCond(branch) => {
                self.is_conditional = true;
                Head::If(self.expr(&branch.expr))
            }
            Stmt::ForLoop(each) => Head::For {
                target: self.target(&each.target)?,
                items: self.expr(&each.iter),
                filter: each.filter_expr.as_ref().map(|filter| self.expr(filter)),
                is_recursive: each.recursive,
            },
            Stmt::Set(set) => Head::Set(self.target(&set.target)?, self.expr(&set.expr)),
            Stmt::SetBlock(set) => {
                let target = self.target(&set.target)?;
                Head::Capture(Some(target), set.filter.as_ref().map_or(Expr::Body, |filter| self.expr(filter)))
            }
            Stmt::FilterBlock(block) => Head::Capture(None, self.expr(&block.filter)),
            Stmt::WithBlock(block) => {
                let assignments = block.assignments.iter().map(|(to, value)| Ok((self.target(to)?, self.expr(value))));
                Head::With(assignments.collect::<Result<_, _>>()?)
            }
            Stmt::AutoEscape(block) => Head::AutoEscape(self.expr(&block.enabled)),
            Stmt::Macro(definition) => {
                let name = self.bind(self.word(definition.name));
                self.template.interface.insert(name.value.clone());
                Head::Macro(name, self.parameters(definition)?)
            }
            Stmt::CallBlock(block) => {
                let parameters = self.parameters(&block.macro_decl)?;
                Head::Call(self.call(&block.call), parameters)
            }
            Stmt::Block(block) => Head::Block(self.word(block.name)),
            Stmt::Extends(load) => self.load(&load.name, Purpose::Extend),
            Stmt::Include(load) => self.load(&load.name, Purpose::Include { may_be_missing: load.ignore_missing }),
            Stmt::Import(load) => {
                let name = self.bound_name(&load.name)?;
                self.load(&load.expr, Purpose::Import(name))
            }
            Stmt::FromImport(load) if !load.names.is_empty() => {
                let mut names = Vec::new();
                for (name, alias) in &load.names {
                    let alias = self.bound_name(alias.as_ref().unwrap_or(name))?;
                    let ast::Expr::Var(name) = name else { unreachable!("only names can be imported") };
                    self.template.interface.insert(self.word(name.id).value);
                    names.push((self.word(name.id), alias));
                }
                self.load(&load.expr, Purpose::ImportNames(names))
            }
            _ => return Err(TagError::Syntax(Detail::Incomplete)),
        })
    }

    fn load(&mut self, name: &ast::Expr, purpose: Purpose) -> Head {
        let name = self.expr(name);
        let choices = match &name {
            Expr::Operation(list) if matches!(list.operator, super::tree::Operator::Collection) => &list.operands,
            single => std::slice::from_ref(single),
        };
        for choice in choices {
            match choice {
                Expr::Constant(value, span) if let Some(value) = value.as_str() => {
                    let content = span.start() + 1..span.end() - 1;
                    self.template.loads.push(Text::decoded(self.document, span.range(), content, value, Style::Double));
                }
                _ => self.template.is_opaque = true,
            }
        }
        let last = |back: usize| Some(&self.document.text[self.tokens.iter().nth_back(back)?.range.clone()]);
        let sees_variables = match (last(1), last(0)) {
            (Some("with"), Some("context")) => true,
            (Some("without"), Some("context")) => false,
            _ => matches!(purpose, Purpose::Include { .. } | Purpose::Extend),
        };
        Head::Load { name, purpose, sees_variables }
    }

    fn parameters(&mut self, definition: &ast::Macro) -> Result<Vec<Parameter>, TagError> {
        let required = definition.args.len() - definition.defaults.len();
        let mut parameters = Vec::new();
        for (index, name) in definition.args.iter().enumerate() {
            let name = self.bound_name(name)?;
            self.template.interface.insert(name.value.clone());
            parameters.push((name, index.checked_sub(required).map(|index| self.expr(&definition.defaults[index]))));
        }
        Ok(parameters)
    }

    fn target(&mut self, target: &ast::Expr) -> Result<Target, TagError> {
        match target {
            ast::Expr::List(list) if !list.items.is_empty() => {
                list.items.iter().map(|item| self.target(item)).collect::<Result<_, _>>().map(Target::Tuple)
            }
            ast::Expr::GetAttr(attribute) if let ast::Expr::Var(owner) = &attribute.expr => {
                Ok(Target::Attribute(self.variable(owner.id), attribute.name.to_owned()))
            }
            name => self.bound_name(name).map(Target::Name),
        }
    }

    fn bound_name(&mut self, name: &ast::Expr) -> Result<Text, TagError> {
        match name {
            ast::Expr::Var(name) => Ok(self.bind(self.word(name.id))),
            _ => Err(TagError::Syntax(Detail::NotAName)),
        }
    }

    fn bind(&mut self, name: Text) -> Text {
        self.template.locals.entry(name.value.clone()).or_insert(name.span);
        self.template.names.push(name.clone());
        name
    }

    fn variable(&mut self, name: &str) -> Text {
        let name = self.word(name);
        self.template.names.push(name.clone());
        name
    }

    /// Where a word of minijinja's tree, which borrows from the respelt source, is written.
    fn word(&self, word: &str) -> Text {
        Text::verbatim(self.document, self.respelt.origin_of(word), Style::Block)
    }
}

fn syntax_fault(error: minijinja::Error) -> TagError {
    let detail = error.detail().unwrap_or("it does not parse");
    // What minijinja expected is often only the end of the tag.
    let detail = detail.split(", expected end of").next().unwrap_or(detail);
    let detail = detail.replace("input after expression", "text after the expression").replace("end of input", "end");
    TagError::Syntax(Detail::Parser(detail))
}
