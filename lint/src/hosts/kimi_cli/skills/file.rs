//! One skill file, as far as its own text goes.

use promptls_schemas::kimi_cli::SKILL;

use crate::agent::Prompt;
use crate::hosts::kimi_cli::{layers, python};
use crate::syntax::{self, Entry, Node, Table, Text};
use crate::{Document, shape};

pub struct SkillFile {
    pub name: Option<Text>,
    /// The frontmatter, less `falsy`.
    pub keys: Table,
    /// The host's keys whose values Python takes for false, and so for absent.
    pub falsy: Vec<Entry>,
    pub verdict: shape::Verdict,
}

impl SkillFile {
    pub fn of(document: &Document) -> &SkillFile {
        document.cached(|document| {
            let parsed = syntax::parse(document, SKILL.syntax);
            let written = parsed.table();
            let is_own = |entry: &Entry| matches!(&*entry.key, "name" | "description" | "type");
            let (falsy, kept): (Vec<_>, Vec<_>) =
                written.entries.iter().cloned().partition(|entry| is_own(entry) && is_falsy(&entry.value));
            let keys = Table { entries: kept.into(), ..written };
            let judged = if parsed.root.as_table().is_some() { &Node::Table(keys.clone()) } else { &parsed.root };
            let on_shape = shape::judge(judged, &SKILL.shape, document.first_line(), &SKILL);
            let verdict = shape::syntax_verdict(document, &SKILL).and(&on_shape);
            SkillFile { name: keys.text("name").cloned(), keys, falsy, verdict }
        })
    }

    pub fn is_loaded(&self) -> bool {
        !self.verdict.refuses_file()
    }
}

pub fn is_falsy(value: &Node) -> bool {
    match value {
        Node::Null(_) | Node::Bool(_, false) => true,
        Node::Text(text) => text.is_empty(),
        Node::List(_, items) => items.is_empty(),
        Node::Table(table) => table.entries.is_empty(),
        number => number.as_number() == Some(0.0),
    }
}

/// What the model is told of the skill called `name`: its `description`, else the first line of its body.
pub fn description(document: &Document, name: &str) -> Prompt {
    const LONGEST: usize = 240;
    let written = |text: Text| Prompt::written(text, layers::SKILL.named(name));
    if let Some(text) = SkillFile::of(document).keys.text("description") {
        return written(text.clone());
    }
    let body = &syntax::parse(document, SKILL.syntax).body;
    let Some(line) = python::lines(body).map(python::strip).find(|line| !matches!(*line, "" | "---")) else {
        return Prompt::framing("No description provided.");
    };
    let mut starts = line.char_indices().map(|(start, _)| start).skip(LONGEST - 1);
    match (starts.next(), starts.next()) {
        (Some(end), Some(_)) => {
            Prompt::join([written(body.part_at(python::strip(&line[..end]))), Prompt::framing("…")], "")
        }
        _ => written(body.part_at(line)),
    }
}
