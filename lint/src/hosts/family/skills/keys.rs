//! Keys of a skill that are valid and do not do what they say.

use arcstr::Substr;
use promptls_schemas::FileKind;
use promptls_schemas::family::SkillFormat;

use super::skill::{Skill, when_to_use};
use crate::fault::{Cause, Wording};
use crate::hosts::family::frontmatter;
use crate::syntax::{self, Table, Text};
use crate::wording::code;
use crate::{Document, Fault, Host, Severity, Span, Workspace, rules, say};

pub fn check(document: &Document, kind: &'static FileKind, format: &SkillFormat) -> Vec<Fault> {
    let Some(table) = syntax::parse(document, kind.syntax).root.as_table() else { return Vec::new() };
    let host = kind.host;
    let mut faults = Vec::new();
    if let Some(entry) = table.entry("type")
        && entry.value.as_text().is_some_and(|kind| kind.trim() == "reference")
        && !format.invokes_references
    {
        let cause = KeyFault::Reference(kind);
        faults.push(Fault::new(&rules::INEFFECTIVE_SETTING, entry.value.span(), cause));
    }
    if let Some(names) = table.text("arguments")
        && names.contains(',')
    {
        faults.push(Fault::new(
            &rules::INEFFECTIVE_SETTING,
            names.span,
            KeyFault::Commas { host, names: names.clone() },
        ));
    }
    if let Some(most) = format.listed_characters {
        faults.extend(long_description(table, host, most));
    }
    faults
}

fn long_description(table: &Table, host: Host, most: usize) -> Option<Fault> {
    const NEGLIGIBLE: usize = 20;
    let description = table.text("description")?.trimmed();
    let (cut, _) = description.char_indices().nth(most)?;
    let length = description.chars().count();
    let is_harmless = length < most + NEGLIGIBLE
        || says_when(&description[..cut])
        || when_to_use(table).is_some()
        || super::skill::is_manual(table);
    let span = description.span_of(cut..description.len());
    let fault = Fault::new(&rules::TRUNCATED_DESCRIPTION, span, KeyFault::LongDescription { host, most, length });
    Some(if is_harmless { fault.with_severity(Severity::Hint) } else { fault })
}

/// Whether a description tells the model when to pick the skill.
fn says_when(description: &str) -> bool {
    const SIGNS: &[&str] =
        &[" when", "use for", "use before", "use this", "invoke", "trigger", "时使用", "适用于", "当用户"];
    let lower = description.to_lowercase();
    SIGNS.iter().any(|words| lower.contains(words))
}

/// The fault of a README or the like that becomes a skill.
pub fn unintended(workspace: &Workspace, skill: &Skill) -> Option<Fault> {
    const NOTES: [&str; 4] = ["readme", "changelog", "license", "contributing"];
    let stem = skill.place.name().strip_suffix(".md")?;
    if !NOTES.iter().any(|name| stem.eq_ignore_ascii_case(name)) {
        return None;
    }
    let cause = KeyFault::Unintended { host: skill.kind.host, name: stem.into() };
    Some(Fault::new(&rules::UNINTENDED_SKILL, workspace.document(skill.file()).first_line(), cause))
}

#[derive(Debug)]
enum KeyFault {
    Reference(&'static FileKind),
    Commas { host: Host, names: Text },
    LongDescription { host: Host, most: usize, length: usize },
    Unintended { host: Host, name: Substr },
}

impl Cause for KeyFault {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        match self {
            KeyFault::Reference(kind) => Wording::new(say!(
                "{host} loads a `reference` skill, but neither the model nor the user can invoke it. Remove `type`.",
                host = kind.host.title()
            ))
            .fix(frontmatter::remove_at(&workspace.document(span.file), kind, span, "type")),
            KeyFault::Commas { host, names } => {
                let spaced = names.replace(',', " ").split_whitespace().collect::<Vec<_>>().join(" ");
                Wording::new(say!(
                    "{host} splits `arguments` at spaces only, so the comma becomes part of a name. Remove it, or write a list.",
                    host = host.title()
                ))
                .fix(names.replace_with(&spaced))
            }
            KeyFault::LongDescription { host, most, length } => Wording::new(say!(
                "{host} shows the model only the first {most} of these {length} characters when it picks a skill. Say when to use it first, or move that to `whenToUse`.",
                host = host.title(),
                most,
                length
            )),
            KeyFault::Unintended { host, name } => Wording::new(say!(
                "{host} offers every `.md` file here as a skill, so this one becomes the skill {name}. Move it out of the folder.",
                host = host.title(),
                name = code(name)
            )),
        }
    }
}
