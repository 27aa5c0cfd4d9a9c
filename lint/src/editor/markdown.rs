//! Answers as Markdown that also reads well raw, which is nearly how Neovim shows it.

use std::path::Path;

use promptls_schemas::Syntax;
use promptls_schemas::shape::{Key, Meaning};

use crate::explain::{Explanation, Link, Status};
use crate::hosts::Referent;
use crate::mention::Mention;
use crate::wording::{code, count, is_invisible, longest_backtick_run};
use crate::{Span, Workspace, shape};

/// The URL of a file, unless the reader has no use for links.
pub type LinkTo<'a> = &'a dyn Fn(&Path) -> Option<String>;

/// Its input is already free of credentials.
pub(super) struct Writer<'a> {
    pub workspace: &'a Workspace,
    pub link_to: LinkTo<'a>,
    /// Values are cut to this many lines.
    pub lines: usize,
}

impl Writer<'_> {
    /// `asked` is the mention under the cursor.
    pub fn explanation(&self, explanation: &Explanation, asked: Option<&Mention>) -> String {
        let Explanation { name, summary, status, .. } = explanation;
        let title = format!("**{}**", escape(name));
        let mut blocks = vec![if summary.is_empty() { title } else { format!("{title} · {summary}") }];

        // A hover has few lines, and nearly everyone's executor is this one.
        let context = explanation.context.iter().filter(|(what, value)| (*what, &**value) != ("executor", "native"));
        let context: Vec<_> = context.map(|(what, value)| format!("{what} {}", code(value))).collect();
        let context = if context.is_empty() { String::new() } else { format!(" for {}", context.join(", ")) };
        let verdict = format!("{}{}{context}", status.id()[..1].to_uppercase(), &status.id()[1..]);
        let reason = explanation.reason.as_ref().map(|reason| format!(" {reason}")).unwrap_or_default();
        let has_own_value =
            explanation.chain.iter().any(|link| link.status == Status::Effective && link.span.is_none());
        blocks.push(match (&explanation.value, &explanation.default) {
            (Some(value), _) if *status == Status::Effective && reason.is_empty() => {
                format!("{verdict}:\n{}", self.value(value))
            }
            (Some(value), _) => format!("{verdict}.{reason} In effect:\n{}", self.value(value)),
            (None, Some(own)) if has_own_value => {
                format!("{verdict}.{reason} Built in:\n{}", self.value(own))
            }
            (None, _) => format!("{verdict}.{reason}"),
        });

        if !explanation.chain.is_empty() {
            let links = explanation.chain.iter().rev().enumerate();
            let links = links.map(|(index, link)| format!("\n{}. {}", index + 1, self.link(link, asked)));
            blocks.push(format!("Precedence, highest first:{}", links.collect::<String>()));
        }
        let audience = explanation.audience.iter().map(|audience| format!("Wins for: {audience}."));
        let notes: Vec<String> = audience.chain(explanation.notes.iter().cloned()).collect();
        blocks.extend((!notes.is_empty()).then(|| notes.join(" ")));
        blocks.extend(explanation.blockers.iter().map(|blocker| format!("**Blocked:** {blocker}")));
        blocks.join("\n\n")
    }

    pub fn referent(&self, mention: &Mention, referent: &Referent) -> String {
        let mut title = code(&mention.name);
        if !referent.description.is_empty() {
            title += &format!(" · {}", referent.description);
        }
        let mut elsewhere = referent.definition.filter(|definition| *definition != mention.name.span);
        // Where the description names the file, that name is the link.
        if let Some(definition) = elsewhere
            && let Some((before, after)) = title.rsplit_once(&code(self.path(definition)))
            && !before.is_empty()
            && mention.meaning == Meaning::Path
        {
            (title, elsewhere) = (format!("{before}{}{after}", self.place(definition)), None);
        }
        let value = referent.value.iter().map(|value| self.value(value));
        let place = elsewhere.map(|definition| format!("Defined in {}", self.place(definition)));
        [title].into_iter().chain(value).chain(place).collect::<Vec<_>>().join("\n\n")
    }

    fn link(&self, link: &Link, asked: Option<&Mention>) -> String {
        let status = link.status.id();
        let mut parts =
            vec![if link.status == Status::Effective { format!("**{status}**") } else { status.to_owned() }];
        parts.push(link.label.clone());
        parts.extend(link.span.map(|span| self.place(span)));
        if let (Some(span), Some(asked)) = (link.span, asked) {
            let is_here = span.contains(asked.name.span) || asked.value.is_some_and(|value| value.contains(span));
            parts.extend(is_here.then(|| "*this line*".to_owned()));
        }
        parts.extend(link.reason.clone());
        parts.join(" · ")
    }

    fn place(&self, span: Span) -> String {
        let document = self.workspace.document(span.file);
        let line = document.line_index(span.start()) + 1;
        let place = format!("{}:{line}", escape(&self.path(span)));
        match (self.link_to)(&document.path) {
            Some(url) => format!("[{place}]({}#L{line})", url.replace('(', "%28").replace(')', "%29")),
            None => place,
        }
    }

    fn path(&self, span: Span) -> String {
        self.workspace.settings.show(&self.workspace.document(span.file).path)
    }

    fn value(&self, value: &str) -> String {
        let mut lines = value.lines();
        let shown = lines.by_ref().take(self.lines).collect::<Vec<_>>().join("\n");
        let fence = "`".repeat(longest_backtick_run(&shown).max(2) + 1);
        match lines.count() {
            _ if value.is_empty() => "*(empty)*".to_owned(),
            0 => format!("{fence}text\n{shown}\n{fence}"),
            more => format!("{fence}text\n{shown}\n{fence}\n*and {}*", count(more, "more line")),
        }
    }
}

/// What a key does and what it takes.
pub(super) fn key(key: &Key, syntax: Syntax) -> String {
    let required = if key.required { "Required. " } else { "" };
    format!("{}\n\n{required}Takes {}.", key.doc, shape::expected(&key.shape, syntax))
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
