//! Going on after a tag that does not parse.

use promptls_schemas::kimi_cli::template::KEYWORDS;

use super::blocks::{OTHER_TAGS, closed_by};
use super::{Parser, next_opener};
use crate::hosts::kimi_cli::python;
use crate::hosts::kimi_cli::template::lexer::{Kind, Token};
use crate::hosts::kimi_cli::template::malformed::{Detail, Malformed};
use crate::hosts::kimi_cli::template::tree::{Expr, Head, Node};
use crate::syntax::{Style, Text};

impl Parser<'_> {
    /// Reports a tag that does not parse, keeps what it shows of its author's intent, and returns where to go on.
    pub(super) fn recover(&mut self, start: usize, closer: &str, tokens: &[Token], detail: Detail) -> usize {
        let (end, is_closed) = extent(self.text, start, closer);
        let tokens = &tokens[..tokens.partition_point(|token| token.range.end <= end)];
        let keyword = if closer == "%}" { self.keyword(tokens) } else { "" };
        let cause = if is_closed {
            Malformed::Invalid(detail)
        } else if closer == "}" && self.text[end..].starts_with('｝') {
            Malformed::FullWidthCloser
        } else {
            Malformed::OpenTag
        };
        self.refuse(start..end, cause);

        let names = self.loose_names(tokens, usize::from(!keyword.is_empty()));
        let cursor = self.text.floor_char_boundary(start + 2);
        self.template.names.extend(names.iter().cloned());
        self.template
            .names
            .extend(tokens.is_empty().then(|| Text::verbatim(self.document, cursor..cursor, Style::Block)));
        self.template.is_opaque |= OTHER_TAGS.contains(&keyword);
        let is_open = |wanted: Option<&str>| self.open.last().is_some_and(|(open, _)| wanted == Some(open));
        match keyword {
            "" => self.push(Node::Print(Expr::Broken, self.document.span(start..end))),
            "elif" | "else" if is_open(Some("if")) => drop(self.branch(start..end, Some(Expr::Broken))),
            _ if is_open(closed_by(keyword)) => self.close(),
            // A misspelt end tag.
            _ if keyword.starts_with("end") && !self.open.is_empty() && closed_by(keyword).is_none() => self.close(),
            _ => self.begin(start..end, tokens, Head::Broken(names)),
        }
        end
    }

    /// The tokens that look like variables.
    fn loose_names(&self, tokens: &[Token], from: usize) -> Vec<Text> {
        let written = |token: &Token| &self.text[token.range.clone()];
        let is_variable = |&(index, token): &(usize, &Token)| {
            let follows = index.checked_sub(1).map_or("", |before| written(&tokens[before]));
            token.kind == Kind::Name && !KEYWORDS.contains(written(token)) && !matches!(follows, "." | "|" | "is")
        };
        let variables = tokens.iter().enumerate().skip(from).filter(is_variable);
        variables.map(|(_, token)| Text::verbatim(self.document, token.range.clone(), Style::Block)).collect()
    }
}

/// How far a faulty tag was meant to reach, and whether its closer is there.
fn extent(text: &str, start: usize, closer: &str) -> (usize, bool) {
    const LONGEST: usize = 400;
    let inside = start + 2;
    let line = text[inside..text.floor_char_boundary(inside + LONGEST)].split(['\n', '\r']).next().unwrap_or_default();
    let line = &line[..next_opener(line, 0).unwrap_or(line.len())];
    let closer = if closer == "}" && line.starts_with('{') && line.contains("}}") { "}}" } else { closer };
    match line.find(closer) {
        Some(at) => (inside + at + closer.len(), true),
        None if closer == "%}" => (inside + line.trim_end().len(), false),
        None => {
            let name = line.trim_start_matches(' ');
            let length = python::name_length(name);
            (inside + if length == 0 { 0 } else { line.len() - name.len() + length }, false)
        }
    }
}
