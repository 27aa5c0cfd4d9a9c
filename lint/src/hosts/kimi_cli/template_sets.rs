//! Each template that a spec names, with the files that it loads.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use promptls_schemas::kimi_cli::template::find_variable;
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::Graph;
use super::merged::MergedSpec;
use super::template::{self, Judgement, Template};
use crate::workspace::{Place, parallel_map};
use crate::{Document, FileId, Workspace};

#[derive(Default)]
pub struct TemplateSets {
    pub all: Vec<TemplateSet>,
    /// By the index of the spec.
    of_spec: Vec<Option<usize>>,
    by_file: FxHashMap<FileId, Vec<usize>>,
}

pub struct TemplateSet {
    pub index: usize,
    pub top: Place,
    /// The top file, then all that it may load.
    pub files: Vec<FileId>,
    /// The specs that render it, bases too.
    pub specs: Vec<usize>,
    /// The variables that its files name.
    pub names: FxHashSet<String>,
    /// It may read more than `names` shows.
    pub is_opaque: bool,
    /// It holds more than text and `${name}`.
    pub has_logic: bool,
}

impl TemplateSets {
    pub fn load(workspace: &Workspace, graph: &Graph) -> TemplateSets {
        let mut sets = TemplateSets::default();
        // A linked template is one set for each folder that it is reached in, since its includes start there.
        let mut by_path: FxHashMap<(&Path, PathBuf), usize> = FxHashMap::default();
        let mut tops: Vec<(&Place, Vec<MergedSpec>)> = Vec::new();
        for spec in graph.specs() {
            let Some(top) = spec.template() else {
                sets.of_spec.push(None);
                continue;
            };
            let index = *by_path.entry((&top.real, workspace.real_path(top.parent()))).or_insert(tops.len());
            if index == tops.len() {
                tops.push((top, Vec::new()));
            }
            tops[index].1.push(spec);
            sets.of_spec.push(Some(index));
        }
        let tops: Vec<_> = tops.into_iter().enumerate().collect();
        sets.all = parallel_map(&tops, |(index, (top, specs))| TemplateSet::load(workspace, *index, top, specs));
        for set in &sets.all {
            for &file in &set.files {
                sets.by_file.entry(file).or_default().push(set.index);
            }
        }
        sets
    }

    pub fn of(&self, spec: MergedSpec) -> Option<&TemplateSet> {
        self.of_spec[spec.index].map(|index| &self.all[index])
    }

    pub fn with_file(&self, file: FileId) -> impl Iterator<Item = &TemplateSet> + Clone {
        self.by_file.get(&file).into_iter().flatten().map(|&index| &self.all[index])
    }
}

impl TemplateSet {
    fn load(workspace: &Workspace, index: usize, top: &Place, specs: &[MergedSpec]) -> TemplateSet {
        let mut set = TemplateSet {
            index,
            top: top.clone(),
            files: Vec::new(),
            specs: specs.iter().map(|spec| spec.index).collect(),
            names: FxHashSet::default(),
            is_opaque: false,
            has_logic: false,
        };
        let mut seen = FxHashSet::default();
        set.add(workspace, workspace.read(top), &mut seen);
        if !set.is_opaque {
            return set;
        }
        // A file whose name is computed shows only when the template is followed for an agent.
        for spec in specs.iter().filter(|spec| !spec.file().is_only_base) {
            let judgement = set.judge(workspace, *spec);
            let mut loaded: Vec<FileId> = judgement.loaded.into_keys().collect();
            loaded.sort();
            for file in loaded {
                set.add(workspace, workspace.document(file), &mut seen);
            }
            if judgement.is_stopped {
                break;
            }
        }
        set
    }

    /// Adds a file, and all that it loads by a constant name.
    fn add(&mut self, workspace: &Workspace, first: Arc<Document>, seen: &mut FxHashSet<FileId>) {
        let mut pending = vec![first];
        while let Some(document) = pending.pop() {
            if !seen.insert(document.id) {
                continue;
            }
            let template = Template::of(&document);
            self.files.push(document.id);
            self.names.extend(template.distinct_names.iter().map(|name| name.to_string()));
            self.is_opaque |= template.is_opaque;
            self.has_logic |= template.has_logic;
            let named = template.loads.iter().filter_map(|name| template::locate(workspace, self.top.parent(), name));
            pending.extend(named.rev().map(|place| workspace.read(&place)));
        }
    }

    pub fn documents(&self, workspace: &Workspace) -> impl Iterator<Item = Arc<Document>> {
        self.files.iter().map(|&file| workspace.document(file))
    }

    pub fn may_use(&self, name: &str) -> bool {
        self.is_opaque || self.names.contains(name)
    }

    /// Follows the template with the arguments of `spec`.
    pub fn judge(&self, workspace: &Workspace, spec: MergedSpec) -> Judgement {
        let is_whole = spec.has_whole_arguments();
        let argument = |name: &str| match spec.argument(name) {
            // Where some arguments are lost, any name may be among them.
            None if !is_whole && find_variable(name).is_none() => Some(None),
            known => known,
        };
        let follow = || template::judge(workspace, &self.top, &argument);
        if self.has_logic { template::with_deep_stacks(follow) } else { follow() }
    }
}
