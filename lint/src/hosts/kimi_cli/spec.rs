//! One spec file, as far as its own text goes.

use std::sync::Arc;

use arcstr::Substr;
use promptls_schemas::kimi_cli::{DESCRIPTIVE_KEYS, SPEC};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::document::line_around;
use crate::syntax::{self, Entry, Node, Table};
use crate::wording::code;
use crate::{Document, Finding, Fix, Span, rules, shape};

pub struct Spec {
    /// The entries under `agent`, less those that the host takes for absent.
    pub agent: Table,
    /// The `agent` key, or the first line.
    pub place: Span,
    pub arguments: FxHashMap<Substr, Entry>,
    pub findings: Vec<Finding>,
}

impl Spec {
    pub fn of(document: &Document) -> &Spec {
        document.memo(|| Spec::read(document))
    }

    fn read(document: &Document) -> Spec {
        let parsed = syntax::parse(document, SPEC.syntax);
        let mut findings = shape::check_syntax(document, &SPEC);
        let root = parsed.table();
        let entry = root.entry("agent");
        let lost = || Table { damaged: true, ..Table::empty(document.first_line()) };
        let written = entry.and_then(|entry| entry.value.as_table()).cloned().unwrap_or_else(lost);

        let typed_keys: FxHashSet<Span> = parsed.typed_keys.iter().copied().collect();
        let mut agent = keep(&written, |entry| {
            findings.extend(taken_for_absent(entry));
            !typed_keys.contains(&entry.key.span) && !is_absent(entry) && !is_for_others(document, entry)
        });
        agent.damaged |= !parsed.errors.is_empty();
        let maps = ["system_prompt_args", "subagents"].into_iter().filter_map(|key| agent.table(key));
        let keys = maps.chain([&written]).flat_map(|table| table.entries.iter()).map(|entry| &entry.key);
        findings.extend(keys.filter(|key| typed_keys.contains(&key.span)).map(|key| {
            let message =
                format!("YAML does not read the key {} as a string, so {}. Put it in quotes.", code(key), SPEC.refusal);
            let fix = Fix::guess("Quote the key", key.span.before(), "\"").and(key.span.after(), "\"");
            Finding::new(&rules::WRONG_TYPE, key.span, message).fix((!key.contains(['"', '\\', '\n'])).then_some(fix))
        }));

        // The shape tables judge the file as the host sees it.
        let mut judged = keep(&root, |entry| !is_for_others(document, entry) && &*entry.key != "description");
        for entry in Arc::make_mut(&mut judged.entries) {
            match (&*entry.key, &entry.value) {
                ("agent", Node::Table(_)) => entry.value = Node::Table(agent.clone()),
                ("version", &Node::Float(span, 1.0)) => {
                    let message = format!("`version` must be `1`, with no fraction, so {}.", SPEC.refusal);
                    findings.push(Finding::new(&rules::INVALID_VALUE, span, message).fix(Fix::safe(
                        "Write `1`",
                        span,
                        "1",
                    )));
                }
                _ => {}
            }
        }
        let judged = if parsed.root.as_table().is_some() { &Node::Table(judged) } else { &parsed.root };
        shape::check(judged, &SPEC.shape, document.first_line(), &SPEC, &mut findings);

        let arguments = agent.table("system_prompt_args").into_iter().flat_map(|table| table.entries.iter());
        let arguments = arguments.map(|entry| (entry.key.value.clone(), entry.clone())).collect();
        Spec { place: entry.map_or(document.first_line(), |entry| entry.key.span), agent, arguments, findings }
    }

    /// The entry by which this file replaces its base's value.
    pub fn setting(&self, key: &str) -> Option<&Entry> {
        let inherits = |entry: &&Entry| entry.value.is_null() && matches!(key, "model" | "when_to_use" | "extend");
        self.agent.entry(key).filter(|entry| !inherits(entry))
    }

    /// The arguments in the order in which they are written.
    pub fn argument_entries(&self) -> &[Entry] {
        self.agent.table("system_prompt_args").map_or(&[], |table| &table.entries)
    }
}

fn keep(table: &Table, mut is_kept: impl FnMut(&Entry) -> bool) -> Table {
    Table { entries: table.entries.iter().filter(|entry| is_kept(entry)).cloned().collect(), ..table.clone() }
}

/// An empty collection of the wrong kind fits the host's marker for "inherit".
fn is_absent(entry: &Entry) -> bool {
    let is_empty_list = entry.value.as_list().is_some_and(<[Node]>::is_empty);
    let is_empty_mapping = entry.value.as_table().is_some_and(|table| table.entries.is_empty());
    match &*entry.key {
        "name" | "system_prompt_path" => is_empty_list || is_empty_mapping,
        "tools" | "allowed_tools" | "exclude_tools" => is_empty_mapping,
        "subagents" => is_empty_list,
        _ => false,
    }
}

fn taken_for_absent(entry: &Entry) -> Option<Finding> {
    let (span, key) = (is_absent(entry).then(|| entry.value.span())?, &*entry.key);
    let meant = match key {
        "subagents" => Some("{}"),
        "name" | "system_prompt_path" => None,
        _ => Some("[]"),
    };
    let advice =
        meant.map_or("Give it a string, or remove it.".to_owned(), |meant| format!("To have none, write `{meant}`."));
    let message = format!("Kimi CLI reads this as if `{key}` were not set, so a base's value stays. {advice}");
    let fix = meant.map(|meant| Fix::guess(format!("Write `{meant}`"), span, meant));
    Some(Finding::new(&rules::INEFFECTIVE_SETTING, span, message).fix(fix))
}

/// A key that is there for people, for another tool, or to hold a YAML anchor.
fn is_for_others(document: &Document, entry: &Entry) -> bool {
    let key = &*entry.key;
    let has_anchor = || {
        let rest = &document.text[entry.key.span.end()..];
        let line = &rest[..line_around(&rest[..rest.floor_char_boundary(80)], 0).end];
        line.trim_start_matches([':', ' ']).starts_with('&')
    };
    let is_own = || key == "agent" || key == "version" || promptls_schemas::kimi_cli::AGENT.key(key).is_some();
    DESCRIPTIVE_KEYS.contains(&key)
        || key.starts_with("x-")
        || key.starts_with(['_', '.', '$'])
        || !is_own() && has_anchor()
}
