//! Writes a tag's tokens so that minijinja's parser accepts what Jinja2's does, and maps the result back.

use std::ops::Range;
use std::sync::Arc;

use crate::hosts::kimi_cli::template::lexer::{Kind, TagError, Token};
use crate::hosts::kimi_cli::template::malformed::Detail;

#[derive(Default)]
pub struct Respelt {
    source: Arc<str>,
    /// Where each token starts in `source`, and where it is written.
    origins: Vec<(usize, Range<usize>)>,
}

impl Respelt {
    pub fn expression(&mut self, text: &str, tokens: &[Token]) -> Result<Arc<str>, TagError> {
        let mut source = String::new();
        self.tuple(&mut source, text, tokens)?;
        Ok(self.finish(source))
    }

    pub fn statement(&mut self, text: &str, tokens: &[Token], is_block: bool) -> Result<Arc<str>, TagError> {
        let written = |token: &Token| &text[token.range.clone()];
        let keyword = if written(&tokens[0]) == "elif" { "if" } else { written(&tokens[0]) };
        let is_block = is_block || keyword == "if";
        let rest = match &tokens[1..] {
            [rest @ .., last] if is_block && written(last) == ":" => rest,
            rest => rest,
        };
        let find = |from: usize, words: &[&str]| {
            let found = rest[from..].iter().position(|token| token.depth == 0 && words.contains(&written(token)));
            found.map_or(rest.len(), |at| from + at)
        };
        // The part in which Jinja2 takes a tuple without brackets.
        let bare = match keyword {
            "if" => 0..find(0, &["if"]),
            "for" => {
                let start = rest.len().min(find(0, &["in"]) + 1);
                start..find(rest.len().min(start + 1), &["if", "recursive"])
            }
            _ => 0..0,
        };
        let mut source = format!("{{% {keyword} ");
        self.write(&mut source, text, &rest[..bare.start])?;
        self.tuple(&mut source, text, &rest[bare.clone()])?;
        self.write(&mut source, text, &rest[bare.end..])?;
        source += &if is_block { format!("%}}{{% end{keyword} %}}") } else { "%}".to_owned() };
        Ok(self.finish(source))
    }

    fn finish(&mut self, source: String) -> Arc<str> {
        self.source = source.into();
        self.source.clone()
    }

    fn tuple(&mut self, source: &mut String, text: &str, tokens: &[Token]) -> Result<(), TagError> {
        let is_tuple = tokens.iter().any(|token| token.depth == 0 && &text[token.range.clone()] == ",");
        *source += if is_tuple { "(" } else { "" };
        self.write(source, text, tokens)?;
        *source += if is_tuple { ")" } else { "" };
        Ok(())
    }

    fn write(&mut self, source: &mut String, text: &str, tokens: &[Token]) -> Result<(), TagError> {
        let mut previous: Option<(&Kind, &str)> = None;
        for (index, token) in tokens.iter().enumerate() {
            let written = &text[token.range.clone()];
            let awaits_operand = match previous {
                None => true,
                Some((Kind::Symbol, symbol)) => !matches!(symbol, ")" | "]" | "}" | "." | "|"),
                Some((_, word)) => matches!(word, "and" | "or" | "not" | "in" | "if" | "else"),
            };
            let is_test_name = |back: usize| {
                let before = |more: usize| index.checked_sub(back + more).map(|at| &text[tokens[at].range.clone()]);
                before(1) == Some("is") || before(1) == Some("not") && before(2) == Some("is")
            };
            if written == "is" && index > 0 && is_test_name(1) && previous.is_some_and(|(_, word)| word != "not") {
                return Err(TagError::Syntax(Detail::Unexpected(written.to_owned())));
            }
            self.origins.push((source.len(), token.range.clone()));
            match &token.kind {
                Kind::Text(value) => *source += &serde_json::Value::from(value.as_str()).to_string(),
                // minijinja has no unary plus.
                Kind::Symbol if written == "+" && awaits_operand => *source += "- -",
                // It would take the sign for the argument of the test before it.
                Kind::Symbol if matches!(written, "+" | "-") && index > 0 && is_test_name(1) => {
                    *source += &format!("() {written}");
                }
                // It has no empty subscript, which Jinja2 reads as an empty tuple.
                Kind::Symbol if written == "]" && index >= 2 && is_subscript(text, &tokens[index - 2..index]) => {
                    *source += "()]";
                }
                _ => *source += written,
            }
            source.push(' ');
            previous = Some((&token.kind, written));
        }
        Ok(())
    }

    /// Where the tokens that `range` of the source touches are written.
    pub fn origin(&self, range: Range<usize>) -> Range<usize> {
        let at = |offset: usize| &self.origins[self.origins.partition_point(|origin| origin.0 <= offset).max(1) - 1].1;
        at(range.start).start..at(range.end.max(range.start + 1) - 1).end
    }

    pub fn origin_of(&self, word: &str) -> Range<usize> {
        let start = word.as_ptr() as usize - self.source.as_ptr() as usize;
        self.origin(start..start + word.len())
    }
}

/// Whether two tokens are an operand's end and a `[`.
fn is_subscript(text: &str, pair: &[Token]) -> bool {
    let (before, bracket) = (&text[pair[0].range.clone()], &text[pair[1].range.clone()]);
    let is_operator = promptls_schemas::kimi_cli::template::KEYWORDS.contains(before);
    bracket == "[" && (matches!(before, ")" | "]") || pair[0].kind == Kind::Name && !is_operator)
}
