//! The spec files, and the links between them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::limits;
use super::spec::Spec;
use crate::paths::{stem, written_name};
use crate::suggest::nearest;
use crate::syntax::{Entry, Text};
use crate::workspace::{Place, parallel_map};
use crate::{Document, FileId, Workspace};

/// Each is compared with every spec that extends the parent, so their number is bounded.
const SLIPS_COMPARED: usize = 16;

#[derive(Default)]
pub struct Graph {
    pub files: Vec<SpecFile>,
    /// A linked spec is one entry for each folder that it is reached in, since its paths start there.
    by_path: FxHashMap<PathBuf, usize>,
    pub(super) by_id: FxHashMap<FileId, Vec<usize>>,
    /// For each base, the specs that extend it at any distance.
    pub(super) heirs: FxHashMap<FileId, Vec<usize>>,
}

pub struct SpecFile {
    pub place: Place,
    pub document: Arc<Document>,
    pub base: Option<usize>,
    /// The file that its own `system_prompt_path` names.
    pub template: Option<Place>,
    /// Its own `subagents`.
    pub subagents: Vec<Subagent>,
    /// This file, then each base.
    pub(super) chain: Vec<usize>,
    pub chain_end: ChainEnd,
    pub is_subagent: bool,
    /// Other specs extend it, and nothing shows that it is run itself.
    pub is_only_base: bool,
}

pub struct Subagent {
    pub entry: Entry,
    /// None if its path leads to no file.
    pub spec: Option<usize>,
}

/// Where an `extend` chain ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ChainEnd {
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
        for place in specs {
            graph.add(workspace, place);
        }
        // Linking is done in order, so the files are parsed beforehand on all cores.
        parallel_map(&graph.files, |file| file.spec().head);
        let mut index = 0;
        while index < graph.files.len() {
            graph.link(workspace, index);
            index += 1;
        }
        for index in 0..graph.files.len() {
            graph.follow_bases(index);
        }
        graph.assign_roles();
        graph
    }

    fn add(&mut self, workspace: &Workspace, place: &Place) -> usize {
        let path = workspace.real_path(place.parent()).join(place.path.file_name().unwrap_or_default());
        if let Some(&known) = self.by_path.get(&path) {
            return known;
        }
        let mut place = place.clone();
        if place.path.iter().any(|part| part == "..") {
            place.path = path.as_path().into();
        }
        let (index, document) = (self.files.len(), workspace.read(&place));
        self.by_path.insert(path, index);
        self.by_id.entry(document.id).or_default().push(index);
        self.files.push(SpecFile {
            place,
            document,
            base: None,
            template: None,
            subagents: Vec::new(),
            chain: Vec::new(),
            chain_end: ChainEnd::Nothing,
            is_subagent: false,
            is_only_base: false,
        });
        index
    }

    fn link(&mut self, workspace: &Workspace, index: usize) {
        let (place, document) = (self.files[index].place.clone(), self.files[index].document.clone());
        let spec = Spec::of(&document);
        let find = |written: &Text| find_file(workspace, place.parent(), written);
        self.files[index].base = spec.base_path().and_then(find).map(|base| self.add(workspace, &base));
        self.files[index].template = spec.agent.text("system_prompt_path").and_then(find);
        for entry in spec.agent.table("subagents").into_iter().flat_map(|table| table.entries.iter()) {
            let spec = subagent_path(entry).and_then(find).map(|spec| self.add(workspace, &spec));
            self.files[index].subagents.push(Subagent { entry: entry.clone(), spec });
        }
    }

    fn follow_bases(&mut self, index: usize) {
        let mut chain = vec![index];
        let end = loop {
            let file = &self.files[chain[chain.len() - 1]];
            let spec = file.spec();
            match (file.base, spec.setting("extend")) {
                (Some(base), _) if chain.contains(&base) => break ChainEnd::Cycle,
                (Some(_), _) if chain.len() == limits::EXTEND_DEPTH => break ChainEnd::TooDeep,
                (Some(base), _) => chain.push(base),
                (None, Some(extend)) if extend.value.is_word("default") => break ChainEnd::Default,
                (None, None) if !spec.agent.damaged => break ChainEnd::Nothing,
                (None, _) => break ChainEnd::Lost,
            }
        };
        for &base in &chain[1..] {
            let heirs = self.heirs.entry(self.files[base].document.id).or_default();
            if heirs.last() != Some(&index) {
                heirs.push(index);
            }
        }
        self.files[index].chain = chain;
        self.files[index].chain_end = end;
    }

    fn assign_roles(&mut self) {
        let mut subagents = FxHashSet::default();
        let mut parents = FxHashSet::default();
        let mut children: FxHashMap<usize, Vec<&str>> = FxHashMap::default();
        for (index, file) in self.files.iter().enumerate() {
            for subagent in file.subagents.iter().filter_map(|subagent| subagent.spec) {
                // A spec that its own subagent extends is run too.
                if self.files[subagent].chain.contains(&index) {
                    parents.insert(index);
                }
                if subagent != index {
                    subagents.insert(subagent);
                }
            }
            if let Some(base) = file.base {
                children.entry(base).or_default().push(stem(file.place.name()));
            }
        }
        // A slip in the path of such a subagent must not turn its parent into a mere base.
        for (&base, names) in &children {
            let lost = self.files[base].subagents.iter().filter(|subagent| subagent.spec.is_none());
            let mut written = lost.filter_map(|subagent| subagent_path(&subagent.entry)).take(SLIPS_COMPARED);
            let means_a_child = |name: &str| names.contains(&name) || nearest(name, names).is_some();
            if written.any(|path| means_a_child(stem(written_name(path)))) {
                parents.insert(base);
            }
        }
        let bases: FxHashSet<usize> = children.into_keys().collect();
        for (index, file) in self.files.iter_mut().enumerate() {
            file.is_subagent = subagents.contains(&index);
            file.is_only_base = bases.contains(&index) && !file.is_subagent && !parents.contains(&index);
        }
    }
}

pub fn subagent_path(entry: &Entry) -> Option<&Text> {
    entry.value.as_table()?.text("path")
}

/// A path as a spec in `folder` means it. Python expands nothing, and leaves `..` for the system to follow.
pub fn path_from(folder: &Path, written: &str) -> PathBuf {
    folder.join(written).components().collect()
}

pub fn find_file(workspace: &Workspace, folder: &Path, written: &str) -> Option<Place> {
    workspace.find(&path_from(folder, written)).filter(|place| !place.is_folder())
}
