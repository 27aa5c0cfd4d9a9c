//! One skill file, as far as its own text goes.

use promptls_schemas::kimi_cli::{FOREIGN_SKILL_KEYS, SKILL};

use super::flow::check_flow;
use crate::hosts::kimi_cli::python;
use crate::syntax::frontmatter::{Fences, absence_note};
use crate::syntax::{self, Entry, Node, Table, Text};
use crate::wording::code;
use crate::{Document, Finding, Fix, rules, shape};

pub struct SkillFile {
    pub name: Option<Text>,
    pub description: String,
    /// The host keeps it.
    pub is_loaded: bool,
    pub findings: Vec<Finding>,
}

impl SkillFile {
    pub fn of(document: &Document) -> &SkillFile {
        document.memo(|| SkillFile::read(document))
    }

    fn read(document: &Document) -> SkillFile {
        let parsed = syntax::parse(document, SKILL.syntax);
        let mut findings = shape::check_syntax(document, &SKILL);
        let written = parsed.table();
        let is_own = |entry: &Entry| matches!(&*entry.key, "name" | "description" | "type");
        let (falsy, kept): (Vec<_>, Vec<_>) =
            written.entries.iter().cloned().partition(|entry| is_own(entry) && is_falsy(&entry.value));
        let keys = Table { entries: kept.into(), ..written.clone() };
        let judged = if parsed.root.as_table().is_some() { &Node::Table(keys.clone()) } else { &parsed.root };
        shape::check(judged, &SKILL.shape, document.first_line(), &SKILL, &mut findings);
        let is_loaded = !findings.iter().any(Finding::is_error);

        findings.extend(
            falsy
                .iter()
                .filter(|entry| matches!(entry.value, Node::Bool(..) | Node::Integer(..) | Node::Float(..)))
                .map(|entry| {
                    let span = entry.value.span();
                    let message = format!(
                        "YAML reads {} as false, so Kimi CLI takes {} for absent. Put it in quotes.",
                        code(document.slice(span)),
                        code(&entry.key)
                    );
                    let fix = Fix::guess("Quote the value", span.before(), "\"").and(span.after(), "\"");
                    Finding::new(&rules::WRONG_TYPE, span, message).warning_if(true).fix(fix)
                }),
        );
        findings.extend(hidden_frontmatter(document, parsed.fences));
        if let Some(kind) = keys.text("type").filter(|kind| &***kind == "flow") {
            findings.extend(check_flow(document, kind.span));
        }
        let description = keys.text("description").map_or_else(|| first_line(&parsed.body), |text| text.to_string());
        SkillFile { name: keys.text("name").cloned(), description, is_loaded, findings }
    }
}

/// Keys that promise behaviour. In a shared folder they are there for another tool, so only Kimi CLI's own get these.
pub fn foreign_keys(document: &Document) -> impl Iterator<Item = Finding> {
    let keys = syntax::parse(document, SKILL.syntax).root.as_table().into_iter().flat_map(|table| table.entries.iter());
    keys.filter(|entry| FOREIGN_SKILL_KEYS.contains(&&*entry.key) && !is_falsy(&entry.value)).map(|entry| {
        let message =
            format!("Kimi CLI ignores {}. A skill has only `name`, `description` and `type`.", code(&entry.key));
        Finding::new(&rules::IGNORED_KEY, entry.key.span, message)
    })
}

fn is_falsy(value: &Node) -> bool {
    match value {
        Node::Null(_) | Node::Bool(_, false) => true,
        Node::Text(text) => text.is_empty(),
        Node::List(_, items) => items.is_empty(),
        Node::Table(table) => table.entries.is_empty(),
        number => number.as_number() == Some(0.0),
    }
}

fn hidden_frontmatter(document: &Document, fences: Fences) -> Option<Finding> {
    let cause = match fences {
        Fences::Closed { .. } => return None,
        Fences::Unclosed(_) => " End it with a line of exactly `---`.",
        Fences::Absent => Some(absence_note(document)).filter(|note| !note.is_empty())?,
    };
    let message = format!("Kimi CLI sees no frontmatter here, so the skill loses its name and description.{cause}");
    let has_bom = document.bom_len() > 0 && document.text[document.bom_len()..].starts_with("---");
    let fix = has_bom.then(|| Fix::guess("Remove the byte order mark", document.span(0..document.bom_len()), ""));
    Some(Finding::new(&rules::INVALID_FRONTMATTER, document.first_line(), message).warning_if(true).fix(fix))
}

fn first_line(body: &str) -> String {
    const LONGEST: usize = 240;
    match python::lines(body).map(python::strip).find(|line| !matches!(*line, "" | "---")) {
        None => "No description provided.".to_owned(),
        Some(line) if line.chars().nth(LONGEST).is_none() => line.to_owned(),
        Some(line) => python::strip(&line.chars().take(LONGEST - 1).collect::<String>()).to_owned() + "…",
    }
}
