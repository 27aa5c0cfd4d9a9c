//! A spec merged with its bases: which file's value wins each key and argument.

use std::borrow::Cow;

use promptls_schemas::kimi_cli::template::ROLE_ADDITIONAL;
use promptls_schemas::kimi_cli::{REQUIRED, tools};
use rustc_hash::FxHashSet;

use super::graph::{ChainEnd, Graph, SpecFile};
use crate::FileId;
use crate::syntax::{Entry, Node, Text};
use crate::workspace::Place;

#[derive(Clone, Copy)]
pub struct MergedSpec<'a> {
    graph: &'a Graph,
    pub index: usize,
}

/// An entry, and the file of the chain that holds it.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub file: &'a SpecFile,
    pub entry: &'a Entry,
}

/// A tool in an agent's list.
pub struct ListedTool<'a> {
    pub path: Cow<'a, str>,
    /// Where it is written, unless it comes from the built-in agent.
    pub text: Option<&'a Text>,
    pub is_excluded: bool,
}

impl Graph {
    pub fn spec(&self, index: usize) -> MergedSpec<'_> {
        MergedSpec { graph: self, index }
    }

    pub fn specs(&self) -> impl Iterator<Item = MergedSpec<'_>> + Clone {
        (0..self.files.len()).map(|index| self.spec(index))
    }

    pub fn specs_in(&self, file: FileId) -> impl Iterator<Item = MergedSpec<'_>> + Clone {
        self.by_id.get(&file).into_iter().flatten().map(|&index| self.spec(index))
    }

    pub fn heirs_of(&self, file: FileId) -> impl Iterator<Item = MergedSpec<'_>> + Clone {
        self.heirs.get(&file).into_iter().flatten().map(|&index| self.spec(index))
    }
}

impl<'a> MergedSpec<'a> {
    pub fn file(self) -> &'a SpecFile {
        &self.graph.files[self.index]
    }

    /// This spec, then each base.
    pub fn with_bases(self) -> impl DoubleEndedIterator<Item = MergedSpec<'a>> + Clone {
        self.file().chain.iter().map(move |&index| self.graph.spec(index))
    }

    /// The files of [`MergedSpec::with_bases`].
    pub fn chain(self) -> impl DoubleEndedIterator<Item = &'a SpecFile> + Clone {
        self.with_bases().map(MergedSpec::file)
    }

    pub fn extends_default(self) -> bool {
        self.file().chain_end == ChainEnd::Default
    }

    /// Whether every layer is known, so that the lack of a key proves something.
    pub fn is_whole(self) -> bool {
        matches!(self.file().chain_end, ChainEnd::Nothing | ChainEnd::Default)
            && self.chain().all(|file| !file.spec().agent.damaged)
    }

    /// The required keys that it is known to lack.
    pub fn missing_keys(self) -> Vec<&'static str> {
        if !self.is_whole() || self.extends_default() {
            return Vec::new();
        }
        REQUIRED.iter().copied().filter(|key| self.setting(key).is_none()).collect()
    }

    /// Each file that sets `key`, the winner first.
    pub fn layers(self, key: &'a str) -> impl DoubleEndedIterator<Item = Setting<'a>> + Clone {
        self.chain().filter_map(move |file| Some(Setting { file, entry: file.spec().setting(key)? }))
    }

    pub fn setting(self, key: &'a str) -> Option<Setting<'a>> {
        self.layers(key).next()
    }

    pub fn text(self, key: &'a str) -> Option<&'a Text> {
        self.setting(key)?.entry.value.as_text()
    }

    /// Each file that gives the argument `name`, the winner first.
    pub fn argument_layers<'n>(
        self,
        name: &'n str,
    ) -> impl DoubleEndedIterator<Item = Setting<'a>> + Clone + use<'a, 'n> {
        self.chain().filter_map(move |file| Some(Setting { file, entry: file.spec().arguments.get(name)? }))
    }

    /// `Some(None)` if the argument is given a value that is not a string.
    pub fn argument(self, name: &str) -> Option<Option<Text>> {
        match self.argument_layers(name).next() {
            Some(winner) => Some(winner.entry.value.as_text().cloned()),
            None if name == ROLE_ADDITIONAL && self.extends_default() => {
                Some(Some(Text::at(self.file().spec().head, "")))
            }
            None => None,
        }
    }

    /// The winner of each argument that a file gives.
    pub fn arguments(self) -> Vec<Setting<'a>> {
        let mut seen = FxHashSet::default();
        let mut winners = Vec::new();
        for file in self.chain() {
            let fresh = file.spec().argument_entries().iter().filter(|entry| seen.insert(&*entry.key));
            winners.extend(fresh.map(|entry| Setting { file, entry }));
        }
        winners
    }

    /// With the one that `extend: default` gives.
    pub fn argument_names(self) -> Vec<&'a str> {
        let mut names: Vec<&str> = self.arguments().iter().map(|argument| &*argument.entry.key).collect();
        if self.extends_default() && !names.contains(&ROLE_ADDITIONAL) {
            names.push(ROLE_ADDITIONAL);
        }
        names
    }

    /// Whether all of its arguments are known.
    pub fn has_whole_arguments(self) -> bool {
        self.is_whole() && self.layers("system_prompt_args").all(|layer| layer.entry.value.as_table().is_some())
    }

    /// The template, unless it is the built-in one or is missing.
    pub fn template(self) -> Option<&'a Place> {
        self.setting("system_prompt_path")?.file.template.as_ref()
    }

    pub fn has_default_template(self) -> bool {
        self.extends_default() && self.setting("system_prompt_path").is_none()
    }

    pub fn has_default_subagents(self) -> bool {
        self.extends_default() && self.setting("subagents").is_none()
    }

    /// `allowed_tools`, unless it is null.
    pub fn allowed_tools(self) -> Option<Setting<'a>> {
        self.setting("allowed_tools").filter(|list| !list.entry.value.is_null())
    }

    /// The entry that lists its tools.
    pub fn tool_list(self) -> Option<Setting<'a>> {
        self.allowed_tools().or_else(|| self.setting("tools"))
    }

    pub fn exclusions(self) -> impl Iterator<Item = &'a Text> {
        self.setting("exclude_tools").into_iter().flat_map(|list| strings(list.entry))
    }

    pub fn tools(self) -> Vec<ListedTool<'a>> {
        let excluded: FxHashSet<&str> = self.exclusions().map(Text::as_ref).collect();
        let listed = |path: Cow<'a, str>, text| ListedTool { is_excluded: excluded.contains(&*path), path, text };
        match self.tool_list() {
            Some(list) => strings(list.entry).map(|text| listed(Cow::Borrowed(text), Some(text))).collect(),
            None if self.extends_default() => {
                tools::defaults().iter().map(|tool| listed(tool.path().into(), None)).collect()
            }
            None => Vec::new(),
        }
    }

    /// The subagents that a file lists, each with its spec. The built-in agent's are not among them.
    pub fn subagents(self) -> impl Iterator<Item = (&'a Entry, Option<MergedSpec<'a>>)> {
        let listed = self.setting("subagents").into_iter().flat_map(|list| &list.file.subagents);
        listed.map(move |subagent| (&subagent.entry, subagent.spec.map(|index| self.graph.spec(index))))
    }

    /// What a user calls it: its own `name`, else its file's.
    pub fn label(self) -> &'a str {
        match self.file().spec().agent.text("name") {
            Some(name) if !name.is_empty() => name,
            _ => self.file().place.name(),
        }
    }
}

pub fn strings(entry: &Entry) -> impl Iterator<Item = &Text> {
    entry.value.as_list().unwrap_or_default().iter().filter_map(Node::as_text)
}
