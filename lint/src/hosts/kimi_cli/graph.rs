//! The specs with the links between them, and each one merged with its bases: the one resolver.

use std::path::PathBuf;
use std::sync::Arc;

use promptls_schemas::kimi_cli::template::ROLE_ADDITIONAL;
use promptls_schemas::kimi_cli::tools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::spec::Spec;
use super::{limits, paths};
use crate::paths::{stem, written_name};
use crate::syntax::{Entry, Node, Text};
use crate::wording::nearest;
use crate::workspace::Place;
use crate::{Document, FileId, Workspace};

/// Each is compared with every spec that extends the parent, so their number is bounded.
const SLIPS_COMPARED: usize = 16;

#[derive(Default)]
pub struct Graph {
    pub files: Vec<SpecFile>,
    /// A linked spec is one entry for each folder that it is reached in, since its paths start there.
    by_path: FxHashMap<PathBuf, usize>,
    by_id: FxHashMap<FileId, Vec<usize>>,
    /// For each base, the specs that extend it at any distance.
    heirs: FxHashMap<FileId, Vec<usize>>,
}

pub struct SpecFile {
    pub place: Place,
    pub document: Arc<Document>,
    pub base: Option<usize>,
    /// The file that its own `system_prompt_path` names.
    pub prompt: Option<Place>,
    /// Its own `subagents`, each with its spec.
    pub subagents: Vec<(Entry, Option<usize>)>,
    /// This file, then each base.
    chain: Vec<usize>,
    pub origin: Origin,
    pub is_subagent: bool,
    /// Other specs extend it, and nothing shows that it is run itself.
    pub is_only_base: bool,
}

/// Where an `extend` chain ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Nothing,
    Default,
    /// In a file that is missing or broken, so that what is inherited is not known.
    Lost,
    /// Back at a file of the chain.
    Cycle,
    TooDeep,
}

impl SpecFile {
    pub fn spec(&self) -> &Spec {
        Spec::of(&self.document)
    }
}

impl Graph {
    pub fn load(workspace: &Workspace, specs: &[Place]) -> Graph {
        let mut graph = Graph::default();
        specs.iter().for_each(|place| _ = graph.add(workspace, place));
        crate::workspace::parallel_map(&graph.files, |file| _ = file.spec());
        let mut index = 0;
        while index < graph.files.len() {
            graph.link(workspace, index);
            index += 1;
        }
        (0..graph.files.len()).for_each(|index| graph.follow_bases(index));
        graph.assign_roles();
        graph
    }

    fn add(&mut self, workspace: &Workspace, place: &Place) -> usize {
        let path = workspace.real_path(place.parent()).join(place.path.file_name().unwrap_or_default());
        *self.by_path.entry(path).or_insert_with_key(|path| {
            let is_direct = !place.path.iter().any(|part| part == "..");
            let place = if is_direct { place.clone() } else { Place { path: path.as_path().into(), ..place.clone() } };
            let document = workspace.read(&place);
            self.by_id.entry(document.id).or_default().push(self.files.len());
            let (base, prompt, subagents, chain, is_subagent, is_only_base) = Default::default();
            let origin = Origin::Nothing;
            self.files.push(SpecFile {
                place,
                document,
                base,
                prompt,
                subagents,
                chain,
                origin,
                is_subagent,
                is_only_base,
            });
            self.files.len() - 1
        })
    }

    fn link(&mut self, workspace: &Workspace, index: usize) {
        let (place, document) = (self.files[index].place.clone(), self.files[index].document.clone());
        let agent = &Spec::of(&document).agent;
        let find = |written: &Text| paths::find(workspace, place.parent(), written);
        let base = agent.text("extend").filter(|written| &***written != "default").and_then(find);
        let base = base.map(|base| self.add(workspace, &base));
        let entries = agent.table("subagents").into_iter().flat_map(|table| table.entries.iter());
        let with_spec = |entry: &Entry| {
            let spec = subagent_path(entry).and_then(find).map(|spec| self.add(workspace, &spec));
            (entry.clone(), spec)
        };
        let subagents = entries.map(with_spec).collect();
        let file = &mut self.files[index];
        (file.base, file.subagents, file.prompt) = (base, subagents, agent.text("system_prompt_path").and_then(find));
    }

    fn follow_bases(&mut self, index: usize) {
        let mut chain = vec![index];
        let origin = loop {
            let file = &self.files[chain[chain.len() - 1]];
            match (file.base, file.spec().setting("extend")) {
                (Some(base), _) if chain.contains(&base) => break Origin::Cycle,
                (Some(_), _) if chain.len() == limits::EXTEND_DEPTH => break Origin::TooDeep,
                (Some(base), _) => chain.push(base),
                (None, Some(extend)) if extend.value.is_word("default") => break Origin::Default,
                (None, None) if !file.spec().agent.damaged => break Origin::Nothing,
                (None, _) => break Origin::Lost,
            }
        };
        for &base in &chain[1..] {
            let heirs = self.heirs.entry(self.files[base].document.id).or_default();
            heirs.extend((heirs.last() != Some(&index)).then_some(index));
        }
        (self.files[index].chain, self.files[index].origin) = (chain, origin);
    }

    fn assign_roles(&mut self) {
        let (mut subagents, mut parents) = (FxHashSet::default(), FxHashSet::default());
        for (index, file) in self.files.iter().enumerate() {
            for subagent in file.subagents.iter().filter_map(|(_, spec)| *spec) {
                // A spec that its own subagent extends is run too.
                parents.extend(self.files[subagent].chain.contains(&index).then_some(index));
                subagents.extend((subagent != index).then_some(subagent));
            }
        }
        let mut children: FxHashMap<usize, Vec<&str>> = FxHashMap::default();
        for (base, child) in self.files.iter().filter_map(|file| Some((file.base?, file))) {
            children.entry(base).or_default().push(stem(child.place.name()));
        }
        // A slip in the path of such a subagent must not turn its parent into a mere base.
        let means_a_child = |base: &usize| {
            let lost = self.files[*base].subagents.iter().filter(|(_, spec)| spec.is_none());
            let mut written =
                lost.filter_map(|(entry, _)| Some(stem(written_name(subagent_path(entry)?)))).take(SLIPS_COMPARED);
            written
                .any(|name| children[base].contains(&name) || nearest(name, children[base].iter().copied()).is_some())
        };
        parents.extend(children.keys().copied().filter(means_a_child));
        let bases: FxHashSet<_> = children.into_keys().collect();

        for (index, file) in self.files.iter_mut().enumerate() {
            file.is_subagent = subagents.contains(&index);
            file.is_only_base = bases.contains(&index) && !file.is_subagent && !parents.contains(&index);
        }
    }

    pub fn agent(&self, index: usize) -> Agent<'_> {
        Agent { graph: self, index }
    }

    pub fn agents(&self) -> impl Iterator<Item = Agent<'_>> + Clone {
        (0..self.files.len()).map(|index| self.agent(index))
    }

    pub fn heirs_of(&self, file: FileId) -> impl Iterator<Item = Agent<'_>> + Clone {
        self.heirs.get(&file).into_iter().flatten().map(|&index| self.agent(index))
    }

    /// Those that are judged as the host would run them.
    pub fn runnable(&self) -> impl Iterator<Item = Agent<'_>> + Clone {
        self.agents().filter(|agent| !agent.file().is_only_base)
    }

    pub fn agents_in(&self, file: FileId) -> impl Iterator<Item = Agent<'_>> + Clone {
        self.by_id.get(&file).into_iter().flatten().map(|&index| self.agent(index))
    }
}

pub fn subagent_path(entry: &Entry) -> Option<&Text> {
    entry.value.as_table()?.text("path")
}

/// A spec with its bases.
#[derive(Clone, Copy)]
pub struct Agent<'a> {
    graph: &'a Graph,
    pub index: usize,
}

/// A tool in an agent's list.
pub struct ListedTool<'a> {
    pub path: std::borrow::Cow<'a, str>,
    /// Where it is written, unless it comes from the built-in agent.
    pub text: Option<&'a Text>,
    pub is_excluded: bool,
}

impl<'a> Agent<'a> {
    pub fn file(self) -> &'a SpecFile {
        &self.graph.files[self.index]
    }

    /// From this spec to its last base.
    pub fn chain(self) -> impl DoubleEndedIterator<Item = &'a SpecFile> + Clone {
        self.file().chain.iter().map(move |&index| &self.graph.files[index])
    }

    pub fn extends_default(self) -> bool {
        self.file().origin == Origin::Default
    }

    /// Whether every layer is known, so that the lack of a key proves something.
    pub fn is_whole(self) -> bool {
        matches!(self.file().origin, Origin::Nothing | Origin::Default)
            && self.chain().all(|file| !file.spec().agent.damaged)
    }

    /// Each file that sets `key`, the winner first.
    pub fn layers(self, key: &'a str) -> impl DoubleEndedIterator<Item = (&'a SpecFile, &'a Entry)> + Clone {
        self.chain().filter_map(move |file| Some((file, file.spec().setting(key)?)))
    }

    pub fn setting(self, key: &'a str) -> Option<(&'a SpecFile, &'a Entry)> {
        self.layers(key).next()
    }

    pub fn text(self, key: &'a str) -> Option<&'a Text> {
        self.setting(key)?.1.value.as_text()
    }

    /// Each file that gives the argument `name`, the winner first.
    pub fn argument_layers<'n>(
        self,
        name: &'n str,
    ) -> impl DoubleEndedIterator<Item = (&'a SpecFile, &'a Entry)> + Clone + use<'a, 'n> {
        self.chain().filter_map(move |file| Some((file, file.spec().arguments.get(name)?)))
    }

    /// `Some(None)` if the argument is given a value that is not a string.
    pub fn argument(self, name: &str) -> Option<Option<Text>> {
        match self.argument_layers(name).next() {
            Some((_, entry)) => Some(entry.value.as_text().cloned()),
            None if name == ROLE_ADDITIONAL && self.extends_default() => {
                Some(Some(Text::at(self.file().spec().place, "")))
            }
            None => None,
        }
    }

    /// Each argument once, with its value.
    pub fn arguments(self) -> Vec<(&'a str, &'a str)> {
        let written = self.chain().flat_map(|file| file.spec().argument_entries());
        let written = written.map(|entry| (&*entry.key, entry.value.as_text().map_or("", |text| &**text)));
        let mut seen = FxHashSet::default();
        let all = written.chain(self.extends_default().then_some((ROLE_ADDITIONAL, "")));
        all.filter(|(name, _)| seen.insert(*name)).collect()
    }

    /// Whether all of its arguments are known.
    pub fn has_whole_arguments(self) -> bool {
        let is_readable = |(_, entry): (_, &Entry)| entry.value.as_table().is_some();
        self.is_whole() && self.layers("system_prompt_args").all(is_readable)
    }

    /// The template, unless it is the built-in one or is missing.
    pub fn prompt(self) -> Option<&'a Place> {
        self.setting("system_prompt_path")?.0.prompt.as_ref()
    }

    pub fn has_default_prompt(self) -> bool {
        self.extends_default() && self.setting("system_prompt_path").is_none()
    }

    /// The entry that lists its tools: `allowed_tools` unless that is null, else `tools`.
    pub fn tool_list(self) -> Option<(&'a SpecFile, &'a Entry)> {
        self.setting("allowed_tools").filter(|(_, entry)| !entry.value.is_null()).or_else(|| self.setting("tools"))
    }

    pub fn exclusions(self) -> impl Iterator<Item = &'a Text> {
        self.setting("exclude_tools").into_iter().flat_map(|(_, entry)| strings(entry))
    }

    pub fn tools(self) -> Vec<ListedTool<'a>> {
        let excluded: FxHashSet<&str> = self.exclusions().map(|text| &**text).collect();
        let listed =
            |path: std::borrow::Cow<'a, str>, text| ListedTool { is_excluded: excluded.contains(&*path), path, text };
        match self.tool_list() {
            Some((_, entry)) => strings(entry).map(|text| listed((&**text).into(), Some(text))).collect(),
            None if self.extends_default() => {
                tools::defaults().iter().map(|tool| listed(tool.path().into(), None)).collect()
            }
            None => Vec::new(),
        }
    }

    /// The subagents that a spec lists. The built-in agent's are not among them.
    pub fn subagents(self) -> impl Iterator<Item = (&'a Entry, Option<Agent<'a>>)> {
        let listed = self.setting("subagents").into_iter().flat_map(|(file, _)| &file.subagents);
        listed.map(move |(entry, spec)| (entry, spec.map(|index| self.graph.agent(index))))
    }

    /// What a user calls it: its own `name`, else its file's.
    pub fn label(self) -> &'a str {
        let name = self.file().spec().agent.text("name").map(|name| &**name).filter(|name| !name.is_empty());
        name.unwrap_or_else(|| self.file().place.name())
    }
}

pub fn strings(entry: &Entry) -> impl Iterator<Item = &Text> {
    entry.value.as_list().unwrap_or_default().iter().filter_map(Node::as_text)
}
