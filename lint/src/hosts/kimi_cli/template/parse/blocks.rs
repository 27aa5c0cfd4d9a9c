//! Statement tags, and how they nest.

use std::ops::Range;
use std::sync::Arc;

use super::Parser;
use crate::hosts::kimi_cli::limits;
use crate::hosts::kimi_cli::template::Excess;
use crate::hosts::kimi_cli::template::lexer::{TagError, Token};
use crate::hosts::kimi_cli::template::malformed::{Detail, Malformed};
use crate::hosts::kimi_cli::template::tree::{Expr, Head, Node, Statement};

/// The tags that need an end tag. `set` does so only without a value.
const BLOCKS: [&str; 9] = ["if", "for", "set", "with", "filter", "macro", "call", "block", "autoescape"];
pub const OTHER_TAGS: [&str; 5] = ["include", "import", "from", "extends", "print"];

impl<'a> Parser<'a> {
    pub(super) fn keyword(&self, tokens: &[Token]) -> &'a str {
        tokens.first().map_or("", |token| &self.text[token.range.clone()])
    }

    pub(super) fn statement(&mut self, range: Range<usize>, tokens: &[Token]) -> Result<(), TagError> {
        let keyword = self.keyword(tokens);
        let extra = |from: usize| match tokens.get(from) {
            Some(token) => Err(TagError::Syntax(Detail::Unexpected(self.text[token.range.clone()].to_owned()))),
            None => Ok(()),
        };
        match keyword {
            "elif" => {
                let Head::If(condition) = self.lowered(tokens, |tag| tag.head(false))? else { unreachable!() };
                self.branch(range, Some(condition))?;
            }
            "else" => {
                extra(1 + usize::from(self.keyword(&tokens[1..]) == ":"))?;
                self.branch(range, None)?;
            }
            "print" => {
                let values = tokens[1..].split(|token| token.depth == 0 && &self.text[token.range.clone()] == ",");
                for tokens in values.filter(|_| tokens.len() > 1).collect::<Vec<_>>() {
                    let value = self.lowered(tokens, |tag| tag.expression())?;
                    self.push(Node::Print(value, self.document.span(range.clone())));
                }
            }
            _ if closed_by(keyword).is_some() => {
                let name = self.keyword(&tokens[1..]);
                let innermost = self.open.last().map(|(_, statement)| &statement.head);
                extra(1 + usize::from(matches!(innermost, Some(Head::Block(open)) if **open == *name)))?;
                self.end(range, keyword);
            }
            _ if BLOCKS.contains(&keyword) || OTHER_TAGS.contains(&keyword) => {
                if self.open.len() >= limits::TEMPLATE_NESTING {
                    return Err(TagError::Limit(Excess::Blocks));
                }
                let is_block = self.is_block(tokens);
                let head = self.lowered(tokens, |tag| tag.head(is_block))?;
                self.check_place(keyword, &head)?;
                self.begin(range, tokens, head);
            }
            _ => return Err(TagError::Syntax(Detail::UnknownTag(keyword.to_owned()))),
        }
        Ok(())
    }

    fn check_place(&mut self, keyword: &str, head: &Head) -> Result<(), TagError> {
        match head {
            Head::Block(name) if !self.block_names.insert(name.value.clone()) => {
                Err(TagError::Syntax(Detail::RepeatedBlock(name.to_string())))
            }
            _ if keyword == "extends" && self.open.iter().any(|(open, _)| *open != "if") => {
                Err(TagError::Syntax(Detail::NestedExtends))
            }
            _ => Ok(()),
        }
    }

    fn is_block(&self, tokens: &[Token]) -> bool {
        let assigns = || tokens.iter().any(|token| token.depth == 0 && &self.text[token.range.clone()] == "=");
        let keyword = self.keyword(tokens);
        BLOCKS.contains(&keyword) && !(keyword == "set" && assigns())
    }

    pub(super) fn begin(&mut self, range: Range<usize>, tokens: &[Token], head: Head) {
        let statement = Statement { head, span: self.document.span(range), body: Vec::new(), branches: Vec::new() };
        match self.is_block(tokens) && self.open.len() < limits::TEMPLATE_NESTING {
            true => self.open.push((self.keyword(tokens), statement)),
            false => self.push(Node::Statement(Arc::new(statement))),
        }
    }

    pub(super) fn branch(&mut self, range: Range<usize>, condition: Option<Expr>) -> Result<(), TagError> {
        let takes_it = |(keyword, statement): &&mut (&str, Statement)| {
            let has_else = statement.branches.last().is_some_and(|(condition, _)| condition.is_none());
            !has_else && (*keyword == "if" || *keyword == "for" && condition.is_none())
        };
        match self.open.last_mut().filter(takes_it) {
            Some((_, statement)) if statement.branches.len() > limits::BRANCHES => {
                return Err(TagError::Limit(Excess::Branches));
            }
            Some((_, statement)) => statement.branches.push((condition, Vec::new())),
            None => self.refuse(range, Malformed::StrayBranch),
        }
        Ok(())
    }

    fn end(&mut self, range: Range<usize>, keyword: &str) {
        let Some(index) = self.open.iter().rposition(|(open, _)| closed_by(keyword) == Some(open)) else {
            let Some((open, _)) = self.open.last() else {
                return self.refuse(range, Malformed::StrayEnd(keyword.to_owned()));
            };
            self.refuse(range, Malformed::WrongEnd { keyword: keyword.to_owned(), open: open.to_string() });
            return self.close();
        };
        while self.open.len() > index + 1 {
            self.close_unfinished();
        }
        self.close();
    }

    pub(super) fn close(&mut self) {
        let (_, statement) = self.open.pop().expect("a statement is open");
        self.push(Node::Statement(Arc::new(statement)));
    }

    pub(super) fn close_unfinished(&mut self) {
        let (keyword, statement) = self.open.last().expect("a statement is open");
        if !matches!(statement.head, Head::Broken(_)) {
            self.refuse(statement.span.range(), Malformed::OpenBlock(keyword.to_string()));
        }
        self.close();
    }
}

/// The keyword of the block that an end tag closes.
pub fn closed_by(keyword: &str) -> Option<&str> {
    keyword.strip_prefix("end").filter(|block| BLOCKS.contains(block))
}
