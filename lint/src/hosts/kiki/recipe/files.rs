//! Reads a manifest's declaration together with the package files that it names.

use promptls_schemas::kiki::RECIPE;
use promptls_schemas::kiki::config::CADENCE_KEYS;
use promptls_schemas::kiki::recipe::{BRANCHES, FILE_BYTES, PACKAGE_BYTES, is_slot};
use promptls_schemas::kiki::vocabulary::VARIABLES;
use rustc_hash::FxHashMap;

use super::declaration::{Content, Declaration, POSITION_BRANCHES, Patch, RecipeOption, Slot, Source};
use super::manifest;
use crate::hosts::kiki::loader::{Boundary, Loader};
use crate::hosts::kiki::overrides::{Branch, template};
use crate::hosts::kiki::registry::Registry;
use crate::syntax::{Entry, Node, Style, Table, Text};
use crate::wording::{code, nearest};
use crate::workspace::Place;
use crate::{Document, FileId, Finding, paths, rules};

pub fn read_declaration(loader: &mut Loader, manifest: &Document, table: &Table) -> Declaration {
    let Some(root) = manifest.path.parent().and_then(|root| loader.workspace.find(root)) else {
        return Declaration::default();
    };
    let mut reader = Reader { loader, root, sizes: FxHashMap::default() };
    let prompts = table.table("prompts");
    let common = prompts.map(|prompts| reader.content(prompts)).unwrap_or_default();
    let branches = POSITION_BRANCHES.map(|name| Branch::read(prompts?, name, |branch| reader.content(branch)));
    let options = table.table("options").into_iter().flat_map(|options| options.entries.iter());
    let options = options.map(|option| reader.option(option)).collect();
    table.items("hooks").iter().filter_map(Node::as_table).for_each(|hook| reader.hook(hook));

    if manifest.text.len() + reader.sizes.values().sum::<usize>() > PACKAGE_BYTES {
        let message = format!(
            "The files that this manifest names have more than 4 MiB in all, so {}. Shorten them.",
            RECIPE.refusal
        );
        reader.loader.report.push(Finding::new(&rules::INVALID_VALUE, manifest.first_line(), message));
    }
    let is_off = |key: &str| table.get(key).is_some_and(|value| value.is_word("off"));
    let (model, hooks) = (table.table("model").cloned(), table.items("hooks").len());
    Declaration {
        common,
        branches,
        model,
        clears_model: is_off("model"),
        hooks,
        clears_hooks: is_off("hooks"),
        options,
        is_complete: true,
    }
}

struct Reader<'a, 'b> {
    loader: &'a mut Loader<'b>,
    root: Place,
    sizes: FxHashMap<FileId, usize>,
}

impl Reader<'_, '_> {
    fn content(&mut self, table: &Table) -> Content {
        let is_written = table.damaged || !table.entries.is_empty();
        let mut content = Content { is_written, has_stray_key: table.damaged, ..Content::default() };
        for Entry { key, value } in table.entries.iter() {
            match (&**key, value) {
                ("anchor", Node::Table(anchor)) => {
                    let text = anchor.get("content").cloned().unwrap_or(Node::Broken(key.span));
                    content.slots.insert(key.to_string(), self.slot(key, &text, true));
                }
                ("system" | "anchor" | "steering", _) => {
                    drop(content.slots.insert(key.to_string(), self.slot(key, value, key.value != "steering")))
                }
                ("steering_sources", Node::Table(sources)) => {
                    for source in sources.entries.iter() {
                        let name = format!("steering_sources.{}", &*source.key);
                        content.cadence.insert(name.clone(), source.clone());
                        let steering =
                            source.value.as_table().and_then(|source| source.table("custom")?.entry("steering"));
                        content
                            .slots
                            .extend(steering.map(|steering| (name, self.slot(&steering.key, &steering.value, false))));
                    }
                }
                ("fields", Node::Table(fields)) => {
                    for Entry { key, value } in fields.entries.iter() {
                        let field = Registry::of(&self.loader.workspace.settings)
                            .index_of(key)
                            .filter(|_| value.as_text().is_some() || value.as_bool() == Some(false));

                        content.fields.extend(field.map(|field| (field, (key.span, value.as_text().cloned()))));
                    }
                }
                (name, _) if CADENCE_KEYS.iter().any(|cadence| cadence.name == name) => {
                    content.cadence.insert(name.to_owned(), Entry { key: key.clone(), value: value.clone() });
                }
                (name, _) => {
                    content.has_stray_key |=
                        nearest(name, ["system", "steering", "anchor", "steering_sources", "main", "independent"])
                            .is_some()
                }
            }
        }
        content
    }

    /// What becomes of a placeholder in steering is unconfirmed, so only some slots are `known_verbatim`.
    fn slot(&mut self, key: &Text, value: &Node, known_verbatim: bool) -> Slot {
        let sources = (!value.is_word("off")).then(|| self.sources(value));
        let texts = sources.iter().flatten().filter_map(|source| source.text.as_ref()).filter(|_| known_verbatim);
        let custom = self.loader.variables.as_ref();
        let is_variable = |name: &str| {
            VARIABLES.describe(name).is_some() || custom.is_some_and(|custom| custom.entry(name).is_some())
        };
        self.loader
            .report
            .findings
            .extend(texts.filter_map(|text| template::unsubstituted(text, "A Recipe's text", is_variable)));
        Slot { key: key.span, sources }
    }

    fn sources(&mut self, value: &Node) -> Vec<Source> {
        let mut sources = Vec::new();
        for node in value.one_or_many() {
            self.loader.report.findings.extend(manifest::check_source(node));
            let part = |key: &str| node.as_table()?.text(key);
            let gate = part("when").map(|id| (id.clone(), true)).or(part("unless").map(|id| (id.clone(), false)));
            let text = part("file").and_then(|path| self.prompt_file(path)).or(part("text").cloned());
            sources.push(Source { text, gate });
        }
        sources
    }

    fn option(&mut self, Entry { key, value }: &Entry) -> RecipeOption {
        let table = value.as_table().cloned().unwrap_or(Table::empty(key.span));
        let mut patches = Vec::new();
        for (action, branch) in
            ["prepend", "append"].into_iter().flat_map(|action| BRANCHES.map(|branch| (action, branch)))
        {
            let slots = table
                .table(action)
                .and_then(|branches| branches.table(branch))
                .into_iter()
                .flat_map(|slots| slots.entries.iter());
            for slot in slots {
                let (prefix, entries) = match slot.value.as_table().filter(|_| slot.key.value == "steering_sources") {
                    Some(sources) => ("steering_sources.", &sources.entries[..]),
                    None => ("", std::slice::from_ref(slot)),
                };
                for Entry { key, value } in entries.iter().filter(|entry| is_slot(&format!("{prefix}{}", &*entry.key)))
                {
                    let target = Text::at(key.span, &format!("{branch}.{prefix}{}", &**key));
                    patches.push(Patch {
                        target,
                        action: action.to_owned(),
                        section: None,
                        content: self.ungated(value),
                    });
                }
            }
        }
        for patch in table.items("patch").iter().filter_map(Node::as_table) {
            let content = patch.get("content").map(|content| self.ungated(content)).unwrap_or_default();
            let is_target = |slot: &&Text| {
                slot.split_once('.').is_some_and(|(branch, slot)| BRANCHES.contains(&branch) && is_slot(slot))
            };
            if let (Some(target), Some(action)) = (patch.text("slot").filter(is_target), patch.text("action")) {
                let section = patch.text("section").filter(|section| !section.is_empty()).cloned();
                patches.push(Patch { target: target.clone(), action: action.to_string(), section, content });
            }
        }
        let name = table.text("name").map(|name| name.to_string()).unwrap_or_default();
        RecipeOption { id: key.clone(), name, default: table.bool("default").unwrap_or(false), patches }
    }

    fn ungated(&mut self, value: &Node) -> Vec<Source> {
        self.sources(value).into_iter().map(|source| Source { gate: None, ..source }).collect()
    }

    fn hook(&mut self, hook: &Table) {
        let root = hook.text("root");
        if root.is_some_and(|root| !self.is_well_formed(root)) {
            return;
        }
        for path in hook.items("files").iter().filter_map(Node::as_text) {
            let relative = root.map_or(path.to_string(), |root| format!("{}/{}", &**root, &**path));
            if self.is_well_formed(path) && self.file(path, &relative).is_some_and(|script| script.fault.is_some()) {
                self.refuse(path, "cannot be read as UTF-8 text", "Hooks can carry only text files.", None);
            }
        }
    }

    fn prompt_file(&mut self, path: &Text) -> Option<Text> {
        if !self.is_well_formed(path) {
            return None;
        }
        if !paths::has_extension(path, "md") {
            self.refuse(path, "does not end in `.md`", "Rename the file.", None);
            return None;
        }
        let document = self.file(path, path)?;
        self.loader.claim_text(path, &document);
        document
            .fault
            .is_none()
            .then(|| Text::verbatim(&document, document.bom_len()..document.text.len(), Style::Block))
    }

    fn file(&mut self, written: &Text, relative: &str) -> Option<std::sync::Arc<Document>> {
        let boundary = Boundary {
            start: &self.root.path,
            limit: &self.root,
            name: "the package",
            refusal: RECIPE.refusal,
            skeleton: "",
        };
        let document = self
            .loader
            .file_inside(written, relative, &boundary)
            .map_err(|finding| self.loader.report.push(*finding))
            .ok()?;
        if self.loader.is_too_large(written, &document, FILE_BYTES, RECIPE.refusal) {
            return None;
        }
        self.sizes.insert(document.id, document.text.len());
        Some(document)
    }

    fn is_well_formed(&mut self, path: &Text) -> bool {
        let Some(fault) = path_fault(path).filter(|_| !path.is_empty()) else { return !path.is_empty() };
        let tidy =
            path.split(['/', '\\']).filter(|segment| !matches!(*segment, "" | ".")).collect::<Vec<_>>().join("/");
        let is_same_file = path_fault(&tidy).is_none()
            && !paths::is_absolute_anywhere(path)
            && self.loader.workspace.find(&self.root.path.join(&tidy)).is_some();
        match is_same_file {
            true => self.refuse(path, fault, &format!("Write {}.", code(&tidy)), Some(&tidy)),
            false => self.refuse(path, fault, "Write a plain path from the manifest's folder down to the file.", None),
        }
        false
    }

    fn refuse(&mut self, path: &Text, fault: &str, advice: &str, mended: Option<&str>) {
        let message = format!("{} {fault}, so {}. {advice}", code(path), RECIPE.refusal);
        self.loader.report.push(
            Finding::new(&rules::INVALID_PATH, path.span, message)
                .fix(mended.map(|mended| path.replace_with(mended).safe_if(true))),
        );
    }
}

fn path_fault(path: &str) -> Option<&'static str> {
    if paths::is_absolute_anywhere(path) {
        return Some("is absolute");
    }
    if path.contains(|part: char| part < ' ' || "\\:<>|\"*?".contains(part)) {
        return Some("holds a backslash, a control character or one of `:<>|\"*?`");
    }
    path.split('/').find_map(|segment| {
        let stem = segment.split('.').next().unwrap_or_default().to_ascii_lowercase();
        let is_device = matches!(
            stem.as_bytes(),
            b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']
        );
        match segment {
            "" | "." | ".." => Some("has an empty, `.` or `..` segment"),
            "__proto__" | "constructor" | "prototype" => Some("has a segment with a reserved name"),
            _ if segment.ends_with(['.', ' ']) => Some("has a segment that ends in a dot or a space"),
            _ => is_device.then_some("has a segment named like a Windows device"),
        }
    })
}
