//! Cuts a template into text and tags.

mod blocks;
mod recover;

use std::ops::Range;

use promptls_schemas::kimi_cli::template::KEYWORDS;

use super::lexer::{self, Kind, TagError, Token};
use super::lower::Tag;
use super::malformed::Malformed;
use super::tree::{Expr, Node, Statement};
use super::{Excess, Template, samples, with_deep_stacks};
use crate::Document;
use crate::hosts::kimi_cli::{limits, python};
use crate::syntax::{self, Style, Text};

pub fn parse(document: &Document) -> Template {
    let mut parser = Parser::new(document);
    if syntax::is_text(document) {
        parser.run();
    } else {
        parser.template.is_opaque = true;
    }
    let mut template = parser.template;
    template.distinct_names = template.names.iter().map(|name| name.value.clone()).collect();
    template
}

struct Parser<'a> {
    document: &'a Document,
    text: &'a str,
    template: Template,
    /// The statements whose end tag is still to come, each with its keyword.
    open: Vec<(&'a str, Statement)>,
    block_names: rustc_hash::FxHashSet<arcstr::Substr>,
    errors: usize,
    tokens: usize,
}

/// A limit was passed, and the rest of the file is not read.
struct Stop;

impl<'a> Parser<'a> {
    fn new(document: &'a Document) -> Parser<'a> {
        Parser {
            document,
            text: &document.text,
            template: Template::default(),
            open: Vec::new(),
            block_names: Default::default(),
            errors: 0,
            tokens: 0,
        }
    }

    fn run(&mut self) {
        if self.tags().is_err() {
            (self.template.is_opaque, self.template.nodes) = (true, Vec::new());
            return;
        }
        while !self.open.is_empty() {
            self.close_unfinished();
        }
    }

    fn tags(&mut self) -> Result<(), Stop> {
        let (text, mut at, mut tags) = (self.text, 0, 0);
        while let Some(start) = next_opener(text, at) {
            tags += 1;
            let opener = start..start + 2;
            if tags > limits::TAGS {
                return Err(self.stop(opener, Excess::Tags));
            }
            if self.errors >= crate::limits::SYNTAX_ERRORS {
                return Err(self.stop(opener, Excess::SyntaxErrors));
            }
            self.template.prose.push(self.document.span(at..start));
            self.text_before_tag(at..start);
            let inside = opener.end + usize::from(text[opener.end..].starts_with(['-', '+']));
            at = match (&text[opener], word_tag(text, inside, "raw").filter(|&end| !text[..end].ends_with("+%}"))) {
                ("{#", _) => self.comment(start, inside),
                ("{%", Some(end)) => self.raw(start..end),
                _ => self.tag(start, inside)?,
            };
        }
        self.template.prose.push(self.document.span(at..text.len()));
        self.push_text(at..text.len());
        Ok(())
    }

    fn stop(&mut self, range: Range<usize>, excess: Excess) -> Stop {
        self.template.refuse(excess.at(self.document.span(range)));
        Stop
    }

    fn refuse(&mut self, range: Range<usize>, cause: Malformed) {
        self.errors += 1;
        self.template.refuse(cause.at(self.document.span(range)));
    }

    fn push(&mut self, node: Node) {
        match self.open.last_mut() {
            Some((_, statement)) => statement.branches.last_mut().map_or(&mut statement.body, |last| &mut last.1),
            None => &mut self.template.nodes,
        }
        .push(node);
    }

    fn push_text(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            self.push(Node::Text(self.document.span(range)));
        }
    }

    /// Text that a tag follows, less the white space that the tag takes.
    fn text_before_tag(&mut self, range: Range<usize>) {
        let (written, tag) = (&self.text[range.clone()], &self.text.as_bytes()[range.end..]);
        let kept = match tag {
            [_, _, b'-', ..] => written.trim_end_matches(python::is_space),
            [b'$', ..] | [_, _, b'+', ..] => written,
            _ => {
                let kept = written.trim_end_matches(|last| python::is_space(last) && !matches!(last, '\n' | '\r'));
                let before = &self.text[..range.start + kept.len()];
                if before.is_empty() || before.ends_with(['\n', '\r']) { kept } else { written }
            }
        };
        self.push_text(range.start..range.start + kept.len());
    }

    /// Where text resumes after a tag whose closer ends at `end`, with `sign` before that closer.
    fn resume(&self, end: usize, sign: Option<char>, takes_newline: bool) -> usize {
        let rest = &self.text[end..];
        let kept = match sign {
            Some('-') => rest.trim_start_matches(python::is_space),
            Some('+') => rest,
            _ if takes_newline => rest.strip_prefix("\r\n").or(rest.strip_prefix(['\n', '\r'])).unwrap_or(rest),
            _ => rest,
        };
        self.text.len() - kept.len()
    }

    fn sign(&self, inside: Range<usize>) -> Option<char> {
        self.text[inside].chars().next_back()
    }

    fn comment(&mut self, start: usize, inside: usize) -> usize {
        let Some(length) = self.text[inside..].find("#}") else {
            // Jinja2 misses the fault if nothing follows.
            if !python::strip(&self.text[inside..]).is_empty() {
                self.refuse(start..start + 2, Malformed::OpenComment);
            }
            return inside;
        };
        let end = inside + length + 2;
        self.template.faults.extend(samples::accidental_comment(self.document, start..end));
        self.resume(end, self.sign(inside..end - 2), true)
    }

    fn raw(&mut self, tag: Range<usize>) -> usize {
        let start = self.resume(tag.end, self.sign(tag.start..tag.end - 2), false);
        let mut openers = self.text[start..].match_indices("{%").map(|(at, _)| start + at);
        let inside = |at: usize| at + 2 + usize::from(self.text[at + 2..].starts_with(['-', '+']));
        let Some((close, end)) = openers.find_map(|at| Some((at, word_tag(self.text, inside(at), "endraw")?))) else {
            if !python::strip(&self.text[start..]).is_empty() {
                self.refuse(tag, Malformed::OpenBlock("raw".to_owned()));
            }
            return self.text.len();
        };
        self.text_before_tag(start..close);
        self.resume(end, self.sign(close..end - 2), true)
    }

    fn tag(&mut self, start: usize, inside: usize) -> Result<usize, Stop> {
        let is_statement = self.text.as_bytes()[start] == b'{';
        let closer = if is_statement { "%}" } else { "}" };
        let mut tokens = Vec::new();
        let outcome = lexer::lex(self.text, inside, closer, &mut tokens).and_then(|end| {
            self.tokens += tokens.len();
            if self.tokens > limits::TOKENS {
                return Err(TagError::Limit(Excess::Tokens));
            }
            match is_statement {
                true => self.statement(start..end, &tokens)?,
                false => self.print(start..end, &tokens)?,
            }
            Ok(end)
        });
        match outcome {
            Ok(end) => Ok(self.resume(end, self.sign(inside..end - closer.len()), is_statement)),
            Err(TagError::Limit(excess)) => Err(self.stop(start..start + 2, excess)),
            Err(TagError::Syntax(fault)) => Ok(self.recover(start, closer, &tokens, fault)),
        }
    }

    fn lowered<T: Send>(&mut self, tokens: &[Token], lower: impl FnOnce(Tag) -> T + Send) -> T {
        const SHALLOW: usize = 40;
        // Jinja2 looks filters up when it compiles, except directly inside an `if`.
        let is_conditional = self.open.last().is_some_and(|(keyword, _)| *keyword == "if");
        self.template.has_logic = true;
        let tag = Tag::new(self.document, tokens, is_conditional, &mut self.template);
        if tokens.len() < SHALLOW { lower(tag) } else { with_deep_stacks(|| lower(tag)) }
    }

    fn print(&mut self, range: Range<usize>, tokens: &[Token]) -> Result<(), TagError> {
        let value = match tokens {
            [Token { kind: Kind::Name, range, .. }] if !KEYWORDS.contains(&self.text[range.clone()]) => {
                let name = Text::verbatim(self.document, range.clone(), Style::Block);
                self.template.names.push(name.clone());
                self.template.plain_uses.insert(name.span);
                Expr::Name(name)
            }
            _ => self.lowered(tokens, |tag| tag.expression())?,
        };
        self.template.faults.extend(samples::positional_parameter(self.document, range.clone()));
        self.push(Node::Print(value, self.document.span(range)));
        Ok(())
    }
}

fn next_opener(text: &str, from: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    memchr::memchr_iter(b'{', &bytes[from..]).map(|at| from + at).find_map(|at| match bytes.get(at + 1) {
        _ if at > from && bytes[at - 1] == b'$' => Some(at - 1),
        Some(b'%' | b'#') => Some(at),
        _ => None,
    })
}

/// The end of a statement tag that holds only `word`, given where its inside starts.
fn word_tag(text: &str, inside: usize, word: &str) -> Option<usize> {
    let rest = text[inside..].trim_start_matches(python::is_space).strip_prefix(word)?;
    let rest = rest.trim_start_matches(python::is_space);
    Some(text.len() - rest.strip_prefix(['-', '+']).unwrap_or(rest).strip_prefix("%}")?.len())
}
