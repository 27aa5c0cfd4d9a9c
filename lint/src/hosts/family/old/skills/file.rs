//! What one skill's text alone shows.

use std::cell::LazyCell;

use promptls_schemas::FileKind;
use promptls_schemas::family::{COMMON_VARIABLES, Skills};
use rustc_hash::FxHashSet;

use crate::hosts::family::agent_files::check_with_frontmatter;
use crate::hosts::family::code_ranges::CodeRanges;
use crate::syntax::{self, Table, Text, placeholders};
use crate::wording::{code, nearest, placeholder};
use crate::{Document, Finding, Host, rules, shape};

pub fn check_file<'a>(document: &'a Document, kind: &FileKind, skills: &Skills) -> &'a [Finding] {
    struct Checked<const KIND: u8>(Vec<Finding>);
    let check = || check(document, kind, skills);
    match (kind.host == Host::Kiki, std::ptr::eq(kind, skills.in_folder), std::ptr::eq(kind, skills.flat)) {
        (true, true, _) => &document.memo(|| Checked::<0>(check())).0,
        (true, _, true) => &document.memo(|| Checked::<1>(check())).0,
        (true, ..) => &document.memo(|| Checked::<2>(check())).0,
        (false, true, _) => &document.memo(|| Checked::<3>(check())).0,
        (false, ..) => &document.memo(|| Checked::<4>(check())).0,
    }
}

fn check(document: &Document, kind: &FileKind, skills: &Skills) -> Vec<Finding> {
    let mut findings = match std::ptr::eq(kind, skills.in_folder) {
        true => check_with_frontmatter(document, kind),
        false => shape::check_file(document, kind),
    };
    let parsed = syntax::parse(document, kind.syntax);
    let (table, host) = (parsed.table(), kind.host.title());
    let mut ineffective =
        |span, message: String| findings.push(Finding::new(&rules::INEFFECTIVE_SETTING, span, message));

    if let Some(kind) = table.text("type").filter(|kind| kind.value == "reference" && !skills.invokes_references) {
        ineffective(
            kind.span,
            format!(
                "{host} loads a `reference` skill, but neither the model nor the user can invoke it. Remove `type`."
            ),
        );
    }
    if let Some(names) = table.text("arguments").filter(|names| names.contains(',')) {
        ineffective(
            names.span,
            format!(
                "{host} splits `arguments` at spaces only, so the comma becomes part of a name. Remove it, or write a list."
            ),
        );
    }
    if let (Some(description), Some(most)) = (table.text("description").map(Text::trimmed), skills.listed_characters)
        && let Some((cut, _)) = description.char_indices().nth(most)
    {
        let length = description.chars().count();
        let message = format!(
            "{host} shows the model only the first {most} of these {length} characters when it picks a skill. Say when to use it first, or move that to `whenToUse`."
        );
        let finding = Finding::new(&rules::TRUNCATED_DESCRIPTION, description.span_of(cut..description.len()), message);
        let is_harmless = length < most + 20
            || says_when(&description[..cut])
            || WHEN_KEYS.iter().any(|key| table.text(key).is_some());
        findings.push(if is_harmless { finding.hint() } else { finding });
    }
    findings.extend(erased_text(&parsed.body, &table, host));
    findings.extend(foreign_variables(&parsed.body, skills, host));
    findings.extend(prompt_variable(&parsed.body, host));
    findings
}

const WHEN_KEYS: [&str; 3] = ["whenToUse", "when-to-use", "when_to_use"];

/// Whether a description tells the model when to pick the skill.
fn says_when(description: &str) -> bool {
    let lower = description.to_lowercase();
    [" when", "use for", "use before", "use this", "invoke", "trigger", "时使用", "适用于", "当用户"]
        .iter()
        .any(|words| lower.contains(words))
}

/// The first of each `$n` that does not look meant as an argument.
fn erased_text<'a>(body: &'a Text, table: &'a Table, host: &'a str) -> impl Iterator<Item = Finding> + 'a {
    let declares =
        || ["arguments", "argumentHint", "argument-hint", "argument_hint"].iter().any(|key| table.get(key).is_some());
    let takes_arguments = LazyCell::new(move || declares() || body.contains("$ARGUMENTS[") || body.contains("$0 "));
    let mut seen = FxHashSet::default();
    memchr::memchr_iter(b'$', body.as_bytes()).filter_map(move |at| {
        let rest = body[at + 1..].trim_start_matches(|digit: char| digit.is_ascii_digit());
        let written = &body[at..body.len() - rest.len()];
        let is_placeholder = written.len() > 1 && !rest.starts_with(|next: char| next.is_ascii_alphanumeric() || next == '_');
        let is_amount = written.len() > 2 || matches!(rest.as_bytes(), [b'.' | b',', b'0'..=b'9', ..]);
        let is_awk = || body[..at].ends_with("print ");
        let is_meant = || !is_amount && !is_awk() && (written == "$0" || *takes_arguments);
        (is_placeholder && !is_meant() && seen.len() < 100 && seen.insert(written)).then(|| {
            let message = format!(
                "{host} replaces {} with the argument at that position, counted from 0, or with nothing, even in code. Reword it, or declare `arguments` if that is meant.",
                code(written)
            );
            Finding::new(&rules::ERASED_TEXT, body.part_at(written).span, message)
        })
    })
}

fn foreign_variables<'a>(body: &'a Text, skills: &'a Skills, host: &'a str) -> impl Iterator<Item = Finding> + 'a {
    let ours = || skills.variables.iter().map(|(name, _)| *name);
    let findings = placeholders::expressions(body).filter_map(move |expression| {
        let name = expression.name().filter(|name| ours().all(|known| known != *name))?;
        let (tool, rest) = name.split_once('_')?;
        let twin = ours().find(|known| {
            ["CLAUDE", "KIMI", "KIKI"].contains(&tool) && known.split_once('_').is_some_and(|(_, own)| own == rest)
        });
        let meant = twin.or_else(|| Some(nearest(name, ours())?.name))?;
        let message = format!(
            "{host} does not expand {}, so it reaches the model as written. Write {}.",
            placeholder(name),
            placeholder(meant)
        );
        let fix = body.part(expression.inner_range()).replace_with(meant);
        Some(Finding::new(&rules::LITERAL_PLACEHOLDER, body.span_of(expression.range), message).fix(fix))
    });
    findings.take(crate::limits::FINDINGS_SOUGHT)
}

/// The first variable of an agent's body in a skill's prose.
fn prompt_variable(body: &Text, host: &str) -> Option<Finding> {
    let code = LazyCell::new(|| CodeRanges::of(body));
    let is_variable = |name: &str| COMMON_VARIABLES.iter().any(|(known, _)| *known == name);
    let found = placeholders::expressions(body)
        .find(|found| found.name().is_some_and(is_variable) && !code.contains(found.range.start))?;
    let message = format!(
        "{host} fills in {} only in an agent's prompt, so here it reaches the model as written. Say it in words.",
        placeholder(found.inner)
    );
    Some(Finding::new(&rules::LITERAL_PLACEHOLDER, body.span_of(found.range), message))
}
