//! Reads a manifest's declaration together with the package files that it names.

use std::sync::Arc;

use promptls_schemas::kiki::RECIPE;
use promptls_schemas::kiki::recipe::{BRANCHES, SLOTS, is_slot};
use rustc_hash::FxHashSet;

use super::PackageFiles;
use super::declaration::{Content, Declaration, FieldEntry, Gate, Patch, RecipeOption, Slot, SlotSource};
use super::sections::Action;
use crate::hosts::kiki::form::paths::{package_flaw, prompt_file_flaw};
use crate::hosts::kiki::keys::{BRANCH_KEYS, entries_in, tables_in};
use crate::hosts::kiki::lookup::{Lookup, Purpose};
use crate::hosts::kiki::overrides::Branch;
use crate::hosts::kiki::registry::Registry;
use crate::suggest::nearest;
use crate::syntax::{self, Entry, Node, Style, Table, Text};
use crate::workspace::Place;
use crate::{Document, FileId};

/// What a manifest declares by itself, without its parent.
pub fn read(manifest: &Document, lookup: Lookup) -> (Declaration, PackageFiles) {
    let Some(root) = manifest.path.parent().and_then(|root| lookup.workspace.find(root)) else {
        return Default::default();
    };
    let table = syntax::parse(manifest, RECIPE.syntax).table();
    let files = PackageFiles { bytes: manifest.text.len(), ..PackageFiles::default() };
    let mut reader = Reader { lookup, root, files, counted: FxHashSet::default() };
    let is_off = |key: &str| table.get(key).is_some_and(|value| value.is_word("off"));
    let prompts = table.table("prompts");
    let mut declaration = Declaration {
        common: prompts.map(|prompts| reader.content(prompts)).unwrap_or_default(),
        branches: BRANCH_KEYS.map(|name| Branch::read(prompts?, name, |branch| reader.content(branch))),
        model: table.table("model").cloned(),
        clears_model: is_off("model"),
        hooks: table.items("hooks").len(),
        clears_hooks: is_off("hooks"),
        is_complete: is_whole(&table),
        ..Declaration::default()
    };
    for option in entries_in(&table, "options") {
        declaration.add_option(reader.option(option));
    }
    for hook in tables_in(&table, "hooks") {
        reader.hook(hook);
    }
    (declaration, reader.files)
}

/// Whether no fault can have kept the manifest's parent, options or prompts out of sight.
fn is_whole(manifest: &Table) -> bool {
    const PARTS: [&str; 3] = ["extends", "options", "prompts"];
    let hides_part = |entry: &Entry| match PARTS.contains(&&*entry.key) {
        true => entry.value.as_table().is_none(),
        false => nearest(&entry.key, PARTS).is_some(),
    };
    let holds_part = |key: &str| entries_in(manifest, key).iter().any(|entry| PARTS.contains(&&*entry.key));
    !manifest.damaged && !manifest.entries.iter().any(hides_part) && !["prompts", "model"].into_iter().any(holds_part)
}

struct Reader<'a> {
    lookup: Lookup<'a>,
    root: Place,
    files: PackageFiles,
    counted: FxHashSet<FileId>,
}

impl Reader<'_> {
    fn content(&mut self, table: &Table) -> Content {
        let mut content = Content {
            is_written: table.damaged || !table.entries.is_empty(),
            has_stray_key: table.damaged || table.entries.iter().any(|entry| may_be_misspelt(&entry.key)),
            ..Content::default()
        };
        content.read_cadence(table);
        for Entry { key, value } in SLOTS.into_iter().filter_map(|name| table.entry(name)) {
            let slot = match value {
                Node::Table(anchor) if key.value == "anchor" => {
                    self.slot(key, anchor.get("content").unwrap_or(&Node::Broken(key.span)))
                }
                _ => self.slot(key, value),
            };
            content.slots.insert(key.to_string(), slot);
        }
        for source in entries_in(table, "steering_sources") {
            if let Some(steering) = source.value.as_table().and_then(|source| source.table("custom")?.entry("steering"))
            {
                let slot = self.slot(&steering.key, &steering.value);
                content.slots.insert(format!("steering_sources.{}", &*source.key), slot);
            }
        }
        let registry = Registry::of(&self.lookup.workspace.settings);
        for Entry { key, value } in entries_in(table, "fields") {
            if let Some(field) = registry.index_of(key)
                && matches!(value, Node::Text(_) | Node::Bool(_, false))
            {
                content.fields.insert(field, FieldEntry { key: key.span, text: value.as_text().cloned() });
            }
        }
        content
    }

    fn slot(&mut self, key: &Text, value: &Node) -> Slot {
        let sources = if value.is_word("off") { None } else { Some(self.sources(value)) };
        Slot { key: key.span, sources }
    }

    fn sources(&mut self, value: &Node) -> Vec<SlotSource> {
        let mut sources = Vec::new();
        for node in value.one_or_many() {
            let part = |key: &str| node.as_table()?.text(key);
            let gate = |key: &str, keeps_if| Some(Gate { option: part(key)?.clone(), keeps_if });
            let text = part("file").and_then(|path| self.prompt_file(path)).or(part("text").cloned());
            sources.push(SlotSource { text, gate: gate("when", true).or(gate("unless", false)) });
        }
        sources
    }

    fn option(&mut self, Entry { key, value }: &Entry) -> RecipeOption {
        let table = value.as_table().cloned().unwrap_or(Table::empty(key.span));
        let mut patches = Vec::new();
        for action in ["prepend", "append"] {
            for branch in BRANCHES {
                if let Some(slots) = table.table(action).and_then(|branches| branches.table(branch)) {
                    patches.extend(self.insertions(action, branch, slots));
                }
            }
        }
        for patch in tables_in(&table, "patch") {
            let content = patch.get("content").map(|content| self.sources(content)).unwrap_or_default();
            let (Some(target), Some(action)) = (patch.text("slot"), patch.text("action")) else { continue };
            if target.split_once('.').is_some_and(|(branch, slot)| BRANCHES.contains(&branch) && is_slot(slot)) {
                let section = patch.text("section").filter(|section| !section.is_empty()).cloned();
                patches.push(Patch { target: target.clone(), action: Action::from_word(action), section, content });
            }
        }
        let name = table.text("name").map(|name| name.to_string()).unwrap_or_default();
        RecipeOption { id: key.clone(), name, default: table.bool("default").unwrap_or(false), patches }
    }

    /// The patches that `<action>.<branch>.<slot>` stands for.
    fn insertions(&mut self, action: &str, branch: &str, slots: &Table) -> Vec<Patch> {
        let own = slots.entries.iter().map(|entry| (entry.key.to_string(), entry));
        let custom = entries_in(slots, "steering_sources").iter();
        let custom = custom.map(|entry| (format!("steering_sources.{}", &*entry.key), entry));
        let mut patches = Vec::new();
        for (slot, entry) in own.chain(custom).filter(|(slot, _)| is_slot(slot)) {
            patches.push(Patch {
                target: Text::at(entry.key.span, &format!("{branch}.{slot}")),
                action: Action::from_word(action),
                section: None,
                content: self.sources(&entry.value),
            });
        }
        patches
    }

    fn hook(&mut self, hook: &Table) {
        let root = hook.text("root");
        if root.is_some_and(|root| package_flaw(root).is_some()) {
            return;
        }
        for path in hook.items("files").iter().filter_map(Node::as_text).filter(|path| package_flaw(path).is_none()) {
            let relative = root.map_or(path.to_string(), |root| format!("{}/{}", &**root, &**path));
            if self.file(path, &relative).is_some_and(|script| script.fault.is_some()) {
                self.files.binary_scripts.push(path.clone());
            }
        }
    }

    fn prompt_file(&mut self, path: &Text) -> Option<Text> {
        if prompt_file_flaw(path).is_some() {
            return None;
        }
        let document = self.file(path, path)?;
        self.files.texts.push(document.id);
        if document.fault.is_some() {
            return None;
        }
        Some(Text::verbatim(&document, document.bom_len()..document.text.len(), Style::Block))
    }

    fn file(&mut self, written: &Text, relative: &str) -> Option<Arc<Document>> {
        match self.lookup.inside(written, relative, &self.root.path, &self.root, Purpose::PackageFile) {
            Ok(place) => {
                let document = self.lookup.workspace.read(&place);
                if self.counted.insert(document.id) {
                    self.files.bytes += document.text.len();
                }
                Some(document)
            }
            Err(dead_end) => {
                self.files.dead_ends.push(*dead_end);
                None
            }
        }
    }
}

fn may_be_misspelt(key: &str) -> bool {
    let known = SLOTS.into_iter().chain(BRANCH_KEYS).chain(["steering_sources"]);
    known.clone().all(|name| name != key) && nearest(key, known).is_some()
}
