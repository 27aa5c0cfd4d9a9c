//! One spec file, as far as its own text goes.

use std::sync::Arc;

use arcstr::Substr;
use promptls_schemas::kimi_cli::{AGENT, REQUIRED, SPEC};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::document::line_around;
use crate::suggest::{Near, nearest};
use crate::syntax::{self, Entry, Node, Table, Text};
use crate::{Document, Span, shape};

pub struct Spec {
    /// The entries under `agent`, less those that the host takes for absent.
    pub agent: Table,
    /// The `agent` key, or the first line.
    pub head: Span,
    pub arguments: FxHashMap<Substr, Entry>,
    /// On its syntax and shape, less what `quirks` and `slips` hold.
    pub verdict: shape::Verdict,
    pub quirks: Vec<Quirk>,
    pub slips: Vec<Slip>,
}

/// Where Python reads a spec otherwise than the shape tables can say.
#[derive(Clone, Debug)]
pub enum Quirk {
    /// A key that YAML reads as a boolean, number or date.
    TypedKey(Text),
    /// `version: 1.0`.
    FractionalVersion(Span),
    /// An empty collection of the wrong kind, which fits the host's marker for "inherit".
    TakenForAbsent(Entry),
    /// `agent` is empty, and its settings stand beside it.
    LostIndentation,
    /// There is no `agent`, and its settings stand at the top. This is the first of them.
    NoAgentKey(Span),
}

/// A misspelt `extend` or required key. Whether it stops the host depends on the bases.
#[derive(Clone, Debug)]
pub struct Slip {
    pub key: Text,
    pub meant: Near,
}

impl Spec {
    pub fn of(document: &Document) -> &Spec {
        document.cached(Spec::read)
    }

    fn read(document: &Document) -> Spec {
        let parsed = syntax::parse(document, SPEC.syntax);
        let root = parsed.table();
        let mut spec = Spec {
            agent: Table { damaged: true, ..Table::empty(document.first_line()) },
            head: root.entry("agent").map_or(document.first_line(), |entry| entry.key.span),
            arguments: FxHashMap::default(),
            verdict: shape::syntax_verdict(document, &SPEC).clone(),
            quirks: Vec::new(),
            slips: Vec::new(),
        };
        if let Some(quirk) = settings_at_top(&root) {
            spec.quirks.push(quirk);
            return spec;
        }
        if let Some(written) = root.table("agent") {
            spec.read_agent(document, written, &parsed.typed_keys.iter().copied().collect());
            spec.agent.damaged |= !parsed.errors.is_empty();
        }
        if let Some(&Node::Float(span, 1.0)) = root.get("version") {
            spec.quirks.push(Quirk::FractionalVersion(span));
        }

        // The shape tables judge the file as the host sees it.
        let mut judged = keep(&root, |entry| !is_for_others(document, entry));
        for entry in Arc::make_mut(&mut judged.entries) {
            if let ("agent", Node::Table(_)) = (&*entry.key, &entry.value) {
                entry.value = Node::Table(spec.agent.clone());
            }
        }
        let judged = if parsed.root.as_table().is_some() { &Node::Table(judged) } else { &parsed.root };
        spec.verdict = spec.verdict.and(&shape::judge(judged, &SPEC.shape, document.first_line(), &SPEC));
        spec.arguments = spec.argument_entries().iter().map(|entry| (entry.key.value.clone(), entry.clone())).collect();
        spec
    }

    fn read_agent(&mut self, document: &Document, written: &Table, typed_keys: &FxHashSet<Span>) {
        let mut kept = Vec::new();
        for entry in written.entries.iter() {
            if typed_keys.contains(&entry.key.span) {
                self.quirks.push(Quirk::TypedKey(entry.key.clone()));
            } else if is_taken_for_absent(entry) {
                self.quirks.push(Quirk::TakenForAbsent(entry.clone()));
            } else if let Some(slip) = slip(entry, written) {
                self.slips.push(slip);
            } else if !is_for_others(document, entry) {
                kept.push(entry.clone());
            }
        }
        self.agent = Table { entries: kept.into(), ..written.clone() };
        for map in ["system_prompt_args", "subagents"].into_iter().filter_map(|key| written.table(key)) {
            let typed = map.entries.iter().filter(|entry| typed_keys.contains(&entry.key.span));
            self.quirks.extend(typed.map(|entry| Quirk::TypedKey(entry.key.clone())));
        }
    }

    /// Whether the host refuses the file, whatever its bases hold.
    pub fn is_refused(&self) -> bool {
        self.verdict.refuses_file() || self.quirks.iter().any(|quirk| !matches!(quirk, Quirk::TakenForAbsent(_)))
    }

    /// The entry by which this file replaces its base's value.
    pub fn setting(&self, key: &str) -> Option<&Entry> {
        let entry = self.agent.entry(key)?;
        let inherits = entry.value.is_null() && matches!(key, "model" | "when_to_use" | "extend");
        if inherits { None } else { Some(entry) }
    }

    /// The path of its base, unless that is the built-in agent.
    pub fn base_path(&self) -> Option<&Text> {
        self.agent.text("extend").filter(|written| written.value != "default")
    }

    /// The arguments in the order in which they are written.
    pub fn argument_entries(&self) -> &[Entry] {
        self.agent.table("system_prompt_args").map_or(&[], |table| &table.entries)
    }
}

fn keep(table: &Table, is_kept: impl Fn(&Entry) -> bool) -> Table {
    Table { entries: table.entries.iter().filter(|entry| is_kept(entry)).cloned().collect(), ..table.clone() }
}

fn settings_at_top(root: &Table) -> Option<Quirk> {
    let first = root.entries.iter().find(|entry| AGENT.key(&entry.key).is_some())?;
    match root.entry("agent") {
        Some(agent) if agent.value.is_null() => Some(Quirk::LostIndentation),
        None if !root.damaged => Some(Quirk::NoAgentKey(first.key.span)),
        _ => None,
    }
}

fn slip(entry: &Entry, agent: &Table) -> Option<Slip> {
    if AGENT.key(&entry.key).is_some() || matches!(entry.value, Node::Broken(_)) {
        return None;
    }
    let meant = nearest(&entry.key, AGENT.keys().map(|key| key.name))?;
    let is_needed = meant.name == "extend" || REQUIRED.contains(&meant.name.as_str());
    (is_needed && agent.entry(&meant.name).is_none()).then(|| Slip { key: entry.key.clone(), meant })
}

fn is_taken_for_absent(entry: &Entry) -> bool {
    let is_empty_list = entry.value.as_list().is_some_and(<[Node]>::is_empty);
    let is_empty_mapping = entry.value.as_table().is_some_and(|table| table.entries.is_empty());
    match &*entry.key {
        "name" | "system_prompt_path" => is_empty_list || is_empty_mapping,
        "tools" | "allowed_tools" | "exclude_tools" => is_empty_mapping,
        "subagents" => is_empty_list,
        _ => false,
    }
}

/// A key that is marked as another tool's, or is there to hold a YAML anchor.
fn is_for_others(document: &Document, entry: &Entry) -> bool {
    let key = &*entry.key;
    let has_anchor = || {
        let rest = &document.text[entry.key.span.end()..];
        let line = &rest[..line_around(&rest[..rest.floor_char_boundary(80)], 0).end];
        line.trim_start_matches([':', ' ']).starts_with('&')
    };
    let is_own = || key == "agent" || key == "version" || AGENT.key(key).is_some();
    key.starts_with("x-") || key.starts_with(['_', '.', '$']) || !is_own() && has_anchor()
}
