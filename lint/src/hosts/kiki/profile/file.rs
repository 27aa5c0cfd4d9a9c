//! What the text of one profile or SYSTEM.md shows by itself.

use std::sync::Arc;

use promptls_schemas::FileKind;
use promptls_schemas::kiki::vocabulary::{EXECUTORS, NATIVE, VARIABLES};
use promptls_schemas::kiki::{PROFILE, SYSTEM};

use super::keys::{Keys, References, parent_placeholders};
use super::{Entry, Lease, endpoint};
use crate::hosts::family::agent_files;
use crate::hosts::family::body::{self, Doubt};
use crate::hosts::kiki::overrides::{Layer, declares_nothing};
use crate::syntax::frontmatter::{Fences, absence_note};
use crate::syntax::{self, Node, Table, Text};
use crate::wording::{code, nearest, suggestion};
use crate::{Document, Finding, Fix, Settings, Span, rules};

#[derive(Default)]
pub struct ProfileFile {
    /// `None` if the file defines no profile at all.
    pub frontmatter: Option<Table>,
    pub findings: Vec<Finding>,
    /// Kiki's loader takes it. Faults in its fields show only when an agent starts.
    pub loads: bool,
    /// The place that makes the body replace the whole prompt, or makes the profile inherit.
    pub replacing: Option<Span>,
    pub inherits: Option<Span>,
    pub layer: Option<Arc<Layer>>,
    pub entries: Vec<Entry>,
    pub leases: Vec<Lease>,
    pub references: References,
    pub doubts: Vec<Doubt>,
    executor: Option<Text>,
}

impl ProfileFile {
    pub fn of<'a>(document: &'a Document, is_system: bool, settings: &Settings) -> &'a Arc<ProfileFile> {
        struct As<const IS_SYSTEM: bool>(Arc<ProfileFile>);
        match is_system {
            true => &document.memo(|| As::<true>(Arc::new(ProfileFile::read(document, &SYSTEM, settings)))).0,
            false => &document.memo(|| As::<false>(Arc::new(ProfileFile::read(document, &PROFILE, settings)))).0,
        }
    }

    pub fn executor(&self) -> &str {
        self.executor.as_deref().unwrap_or(NATIVE)
    }

    fn read(document: &Document, kind: &'static FileKind, settings: &Settings) -> ProfileFile {
        let is_system = std::ptr::eq(kind, &SYSTEM);
        if is_system && agent_files::lacks_frontmatter(document, kind) {
            return ProfileFile {
                findings: plain_system_file(document).into_iter().collect(),
                ..ProfileFile::default()
            };
        }
        let findings = agent_files::check_with_frontmatter(document, kind);
        let parsed = syntax::parse(document, kind.syntax);
        let Fences::Closed { open, .. } = parsed.fences else {
            return ProfileFile { findings, ..ProfileFile::default() };
        };
        let table = parsed.table();
        let executor = table.text("executor").map(Text::trimmed).filter(|executor| !executor.is_empty());
        let is_native = executor.as_ref().is_none_or(|executor| executor.value == NATIVE);

        let mut keys = Keys::new(kind, settings, is_native, findings);
        keys.role(&table);
        if let Some(constraints) = table.table("spawn_constraints") {
            keys.model_lists(constraints);
            keys.denied_tools(constraints, "disallowed_tools");
        }
        let (layer, entries, leases) = (keys.overrides(&table), keys.entries(&table), keys.leases(&table));
        endpoint::check(&table, &mut keys);
        check_executor(&table, executor.as_ref(), &mut keys);
        if is_system {
            check_system_keys(&table, &mut keys);
        }
        if let Some(alias) = table
            .text("model_alias")
            .filter(|alias| alias.trim() == "inherit" && table.bool("main").unwrap_or(is_system))
        {
            keys.ineffective(
                alias.span,
                "`inherit` takes the caller's model, and a main agent has no caller. Name a model, or remove the key.",
            );
        }
        let mode = table.entry("system_prompt_mode").filter(|entry| !entry.value.is_null());
        check_body(document, &table, mode.map(|mode| &mode.value), &mut keys);

        let with_mode = |word: &str| mode.filter(|mode| mode.value.is_word(word)).map(syntax::Entry::span);
        let prompts = table
            .table("executor_prompt")
            .into_iter()
            .flat_map(|prompt| [prompt.text("body"), prompt.text("append")])
            .flatten();
        let doubts = prompts.chain([&parsed.body]).flat_map(|text| body::doubts(text, &VARIABLES)).collect();
        let Keys { mut findings, references, .. } = keys;
        findings.extend(body::jinja_tag(&parsed.body, &VARIABLES));
        let is_found_on_binding = |finding: &Finding| {
            [&rules::UNKNOWN_FIELD, &rules::REMOVED_FIELD, &rules::EMPTY_FIELD].contains(&finding.rule)
        };
        ProfileFile {
            loads: findings.iter().all(|finding| !finding.is_error() || is_found_on_binding(finding)),
            // A misspelt key may be the mode, and its finding is the cause.
            replacing: with_mode("replace").or((mode.is_none() && !may_hide_mode(&table)).then_some(open)),
            inherits: with_mode("inherit"),
            frontmatter: Some(table),
            findings,
            layer,
            entries,
            leases,
            references,
            doubts,
            executor,
        }
    }
}

fn may_hide_mode(table: &Table) -> bool {
    table
        .entries
        .iter()
        .any(|entry| entry.key.starts_with("sys") && nearest(&entry.key, ["system_prompt_mode"]).is_some())
}

/// Kiki's docs allow a SYSTEM.md that is only a prompt, and its loader refuses one.
fn plain_system_file(document: &Document) -> Option<Finding> {
    let (advice, fix) = match absence_note(document) {
        "" => (
            " Start it with two `---` lines.",
            Some(Fix::safe("Add empty frontmatter", document.first_line().before(), "---\n---\n")),
        ),
        cause => (cause, None),
    };
    let message = format!(
        "Kiki loads SYSTEM.md only if it has frontmatter, whatever its docs say, so this prompt is not used.{advice}"
    );
    let finding = Finding::new(&rules::INVALID_FRONTMATTER, document.first_line(), message).warning_if(true).fix(fix);
    (!syntax::js_trim(&document.text).is_empty()).then_some(finding)
}

fn check_body(document: &Document, table: &Table, mode: Option<&Node>, keys: &mut Keys) {
    let body = &syntax::parse(document, keys.kind.syntax).body;
    match mode.and_then(Node::as_text) {
        Some(mode) if mode.value == "inherit" => {
            if !body.is_empty() {
                let first_line = body.part_at(body.lines().next().unwrap_or_default()).span;
                keys.conflict(first_line, "In `inherit` mode the body must be empty", "Remove it, or use `append`.");
            }
            let is_empty = |block: &Table| {
                declares_nothing(block) && ["main", "independent"].iter().all(|key| block.table(key).is_none())
            };
            if !table.damaged
                && table.entry("prompt_overrides").is_none_or(|block| block.value.as_table().is_some_and(is_empty))
            {
                keys.conflict(
                    mode.span,
                    "`inherit` needs a file or field in `prompt_overrides`",
                    "Add one, or remove this profile.",
                );
            }
        }
        mode if mode.is_some_and(|mode| matches!(&**mode, "prepend" | "append")) && !body.is_empty() => {
            for span in parent_placeholders(body).take(100) {
                keys.conflict(
                    span,
                    "This mode adds the base prompt itself, and the body may not hold it too, even in code",
                    "Remove the placeholder.",
                );
            }
        }
        // The mode may be `inherit`, misspelt or on a broken line.
        _ if table.damaged
            || mode.is_some_and(|mode| !["replace", "prepend", "append"].iter().any(|word| mode.is_word(word))) => {}
        _ => keys.findings.extend(agent_files::empty_body(document, keys.kind)),
    }
}

fn check_executor(table: &Table, executor: Option<&Text>, keys: &mut Keys) {
    let key = |name: &str| table.entry(name).filter(|entry| !entry.value.is_null()).map(|entry| entry.key.span);
    if let Some(options) = key("executor_options").filter(|_| table.get("executor").is_none() && !table.damaged) {
        keys.conflict(options, "`executor_options` needs `executor`", "Add it, or remove the options.");
    }
    if let Some(prompt) = key("executor_prompt").filter(|_| keys.is_native && table.table("executor_prompt").is_some())
    {
        keys.ineffective(
            prompt,
            "Only an external executor reads `executor_prompt`. Set `executor`, or put this text in the body.",
        );
    }
    if let Some(recipe) =
        key("recipe").filter(|_| !keys.is_native && table.text("recipe").is_some_and(|recipe| recipe.trim() != "off"))
    {
        keys.ineffective(
            recipe,
            "An external executor ignores Recipes. Remove `recipe`, or run this profile natively.",
        );
    }
    // The user may define further executors, so only a slip for a built-in one is suspect.
    if let Some(executor) = executor.filter(|executor| !EXECUTORS.contains(&&***executor))
        && let Some(near) =
            nearest(executor, EXECUTORS.iter().copied()).filter(|near| near.certain || near.name == NATIVE)
    {
        let message = format!(
            "{} is not a built-in executor, and Kiki skips a profile whose executor it lacks.{}",
            code(executor),
            suggestion(Some(near), "")
        );
        keys.findings.push(
            Finding::new(&rules::INVALID_VALUE, executor.span, message)
                .warning_if(true)
                .fix(executor.replace_with(near.name)),
        );
    }
}

fn check_system_keys(table: &Table, keys: &mut Keys) {
    if let Some(name) = table.text("name").filter(|name| !matches!(name.trim(), "agent" | "")) {
        keys.ineffective(
            name.span,
            "SYSTEM.md always defines the profile `agent`, and Kiki ignores another name. Remove `name`.",
        );
    }
    if let Some(Node::Bool(span, false)) = table.get("override") {
        keys.ineffective(
            *span,
            "SYSTEM.md always replaces the built-in `agent`, and Kiki ignores `override: false`. Remove it.",
        );
    }
}
