//! Answers as Markdown that also reads well raw, which is nearly how Neovim shows it.

use std::path::Path;

use promptls_schemas::Syntax;
use promptls_schemas::shape::{Key, Meaning};

use super::{View, preview};
use crate::explain::{Explanation, Link, Status};
use crate::hosts::Referent;
use crate::locale::{paragraph, translate};
use crate::mention::Mention;
use crate::wording::{code, is_invisible, longest_backtick_run};
use crate::{Span, say, say_count, shape};

/// The URL of a file, unless the reader has no use for links.
pub type LinkTo<'a> = &'a dyn Fn(&Path) -> Option<String>;

/// Its input is already free of credentials.
pub(super) struct Writer<'a> {
    pub view: &'a View<'a>,
    pub link_to: LinkTo<'a>,
    /// Values are cut to this many lines.
    pub lines: usize,
}

impl Writer<'_> {
    /// `asked` is the mention under the cursor.
    pub fn explanation(&self, explanation: &Explanation, asked: Option<&Mention>) -> String {
        let mut blocks = vec![title(&explanation.name, &explanation.summary), self.outcome(explanation)];
        if !explanation.chain.is_empty() {
            blocks.push(self.chain(&explanation.chain, asked));
        }
        if !explanation.passed_over.is_empty() {
            let mut list = say!("Passed over:");
            for value in &explanation.passed_over {
                list += &format!("\n- {} · {}", self.place(value.span), value.reason);
            }
            blocks.push(list);
        }
        let audience = explanation.audience.iter().map(|audience| say!("Wins for: {audience}.", audience));
        blocks.push(paragraph(audience.chain(explanation.notes.iter().cloned())));
        blocks.extend(explanation.blockers.iter().map(|refusal| say!("**Blocked:** {refusal}", refusal)));
        blocks.retain(|block| !block.is_empty());
        blocks.join("\n\n")
    }

    /// The status in its context, with the value that is in effect.
    fn outcome(&self, explanation: &Explanation) -> String {
        let verdict = self.verdict(explanation);
        let sentences = paragraph([say!("{verdict}.", verdict), explanation.reason.clone().unwrap_or_default()]);
        let is_built_in = explanation.chain.iter().any(|link| link.status == Status::Effective && link.span.is_none());
        let value = match (&explanation.text, &explanation.value, &explanation.default) {
            (Some(sent), ..) if sent.tokens() > 0 => format!("{}\n{}", self.value(&sent.text()), preview::size(sent)),
            (_, Some(written), _) => self.value(written),
            (_, _, Some(own)) if is_built_in => self.value(own),
            _ => return sentences,
        };
        let lead = if is_built_in && explanation.value.is_none() {
            paragraph([sentences, say!("Built in:")])
        } else if explanation.status == Status::Effective && explanation.reason.is_none() {
            say!("{verdict}:", verdict)
        } else {
            paragraph([sentences, say!("In effect:")])
        };
        format!("{lead}\n{value}")
    }

    fn verdict(&self, explanation: &Explanation) -> String {
        let mut parts = Vec::new();
        for (what, value) in &explanation.context {
            let name = code(value);
            parts.push(match *what {
                "agent" => say!("agent {name}", name),
                "model" => say!("model {name}", name),
                "position" => say!("position {name}", name),
                "caller" => say!("caller {name}", name),
                "persona" => say!("persona {name}", name),
                // A hover has few lines, and few users ever choose an executor.
                "executor" if self.view.context.executor.is_none() => continue,
                "executor" => say!("executor {name}", name),
                other => format!("{} {name}", translate(other)),
            });
        }
        let status = match explanation.status {
            Status::Effective => say!("Effective"),
            Status::Shadowed => say!("Shadowed"),
            Status::Inactive => say!("Inactive"),
            Status::Unsupported => say!("Unsupported"),
            Status::Unknown => say!("Unknown"),
        };
        if parts.is_empty() { status } else { say!("{status} for {context}", status, context = parts.join(", ")) }
    }

    /// `chain` starts at the lowest layer.
    pub fn chain(&self, chain: &[Link], asked: Option<&Mention>) -> String {
        let mut list = say!("Precedence, highest first:");
        for (index, link) in chain.iter().rev().enumerate() {
            list += &format!("\n{}. {}", index + 1, self.link(link, asked));
        }
        list
    }

    pub fn referent(&self, mention: &Mention, referent: &Referent) -> String {
        let mut blocks = vec![code(&mention.name)];
        if !referent.description.is_empty() {
            blocks[0] += &format!(" · {}", referent.description);
        }
        blocks.extend(referent.value.as_ref().map(|value| self.value(value)));
        match referent.definition {
            Some(file) if mention.meaning == Meaning::Path => blocks.push(self.place(file)),
            Some(definition) if definition != mention.name.span => {
                blocks.push(say!("Defined in {place}", place = self.place(definition)));
            }
            _ => {}
        }
        blocks.join("\n\n")
    }

    fn link(&self, link: &Link, asked: Option<&Mention>) -> String {
        let status = link.status.title();
        let status = if link.status == Status::Effective { format!("**{status}**") } else { status.to_owned() };
        let mut parts = vec![status, link.label.clone()];
        if let Some(span) = link.span {
            parts.push(self.place(span));
            let is_here = |asked: &Mention| {
                span.contains(asked.name.span) || asked.value.is_some_and(|value| value.contains(span))
            };
            if asked.is_some_and(is_here) {
                parts.push(format!("*{}*", say!("this line")));
            }
        }
        parts.extend(link.reason.clone());
        parts.join(" · ")
    }

    pub fn place(&self, span: Span) -> String {
        let workspace = self.view.workspace;
        let document = workspace.document(span.file);
        let line = document.lines().line_of(span.start()) + 1;
        let place = format!("{}:{line}", escape(&workspace.settings.show(&document.path)));
        match (self.link_to)(&document.path) {
            Some(url) => format!("[{place}]({}#L{line})", url.replace('(', "%28").replace(')', "%29")),
            None => place,
        }
    }

    fn value(&self, value: &str) -> String {
        if value.is_empty() {
            return format!("*{}*", say!("(empty)"));
        }
        let mut lines = value.lines();
        let shown = lines.by_ref().take(self.lines).collect::<Vec<_>>().join("\n");
        let fence = "`".repeat(longest_backtick_run(&shown).max(2) + 1);
        let block = format!("{fence}text\n{shown}\n{fence}");
        match lines.count() {
            0 => block,
            more => format!("{block}\n*{}*", say_count!(more, "and {count} more line", "and {count} more lines")),
        }
    }
}

/// A name in bold, and the Markdown that says what it is.
pub(super) fn title(name: &str, summary: &str) -> String {
    let name = escape(name);
    if summary.is_empty() { format!("**{name}**") } else { format!("**{name}** · {summary}") }
}

/// What a key does and what it takes.
pub(super) fn key(key: &Key, syntax: Syntax) -> String {
    let required = if key.required { say!("Required.") } else { String::new() };
    let takes = say!("Takes {value}.", value = shape::expected(&key.shape, syntax));
    format!("{}\n\n{}", translate(key.doc), paragraph([required, takes]))
}

/// Users' text outside a code span. An underscore inside a word means nothing to Markdown, and stays readable.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let is_in_word =
            || text[..at].ends_with(char::is_alphanumeric) && text[at + 1..].starts_with(char::is_alphanumeric);
        match character {
            '_' if is_in_word() => escaped.push('_'),
            '~' if at == 0 && text.starts_with("~/") => escaped.push('~'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '~' | '$' => escaped.extend(['\\', character]),
            _ if is_invisible(character) => escaped.extend(character.escape_default()),
            _ => escaped.push(character),
        }
    }
    escaped
}
