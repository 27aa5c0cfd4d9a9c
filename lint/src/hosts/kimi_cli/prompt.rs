//! Each agent's template with the files that it loads, and the judge's verdict on it.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Agent, Graph};
use super::template::{self, Template, Verdict};
use crate::workspace::{Place, parallel_map};
use crate::{Document, FileId, Workspace};

#[derive(Default)]
pub struct Prompts {
    pub all: Vec<Prompt>,
    /// By the index of the agent.
    of_agent: Vec<Option<usize>>,
    /// By the index of the agent. A base has none.
    pub verdicts: Vec<Option<Verdict>>,
    /// The prompts that each file is part of.
    by_file: FxHashMap<FileId, Vec<usize>>,
}

pub struct Prompt {
    pub top: Place,
    /// The top file, then all that it may load.
    pub files: Vec<Arc<Document>>,
    pub agents: Vec<usize>,
}

impl Prompts {
    pub fn load(workspace: &Workspace, graph: &Graph) -> Prompts {
        let mut prompts = Prompts::default();
        let mut by_path: FxHashMap<(Arc<Path>, std::path::PathBuf), usize> = FxHashMap::default();
        for agent in graph.agents() {
            let index = agent.prompt().map(|top| {
                let index =
                    *by_path.entry((top.real.clone(), workspace.real_path(top.parent()))).or_insert_with(|| {
                        prompts.all.push(Prompt { top: top.clone(), files: Vec::new(), agents: Vec::new() });
                        prompts.all.len() - 1
                    });
                prompts.all[index].agents.push(agent.index);
                index
            });
            prompts.of_agent.push(index);
        }
        let has_logic = parallel_map(&prompts.all, |prompt| Template::of(&workspace.read(&prompt.top)).has_logic);
        let judge_all = || prompts.judge_all(workspace, graph);
        prompts.verdicts = if has_logic.contains(&true) { template::with_deep_stacks(judge_all) } else { judge_all() };
        for (index, prompt) in prompts.all.iter_mut().enumerate() {
            let loaded = prompt
                .agents
                .iter()
                .flat_map(|&agent| &prompts.verdicts[agent])
                .flat_map(|verdict| verdict.loaded.keys());
            prompt.files = loadable_files(workspace, &prompt.top, loaded.copied());
            prompt.files.iter().for_each(|file| prompts.by_file.entry(file.id).or_default().push(index));
        }
        prompts
    }

    fn judge_all(&self, workspace: &Workspace, graph: &Graph) -> Vec<Option<Verdict>> {
        // A template that passes a limit is not followed again, and each way through one gets a single trial run.
        let (stopped, tried) = (Mutex::new(FxHashSet::default()), Mutex::new(FxHashSet::default()));
        parallel_map(&graph.agents().collect::<Vec<_>>(), |&agent| {
            let index = self.of_agent[agent.index].filter(|index| !stopped.lock().contains(index))?;
            let top = &self.all[index].top;
            let mut verdict = (!agent.file().is_only_base).then(|| judge(workspace, agent, top))?;
            if !verdict.is_stopped && tried.lock().insert((index, verdict.steps)) {
                try_out(workspace, agent, top, &mut verdict);
            }
            stopped.lock().extend(verdict.is_stopped.then_some(index));
            Some(verdict)
        })
    }

    pub fn of(&self, agent: Agent) -> Option<&Prompt> {
        self.of_agent[agent.index].map(|index| &self.all[index])
    }

    pub fn with_file(&self, file: FileId) -> impl Iterator<Item = &Prompt> + Clone {
        self.by_file.get(&file).into_iter().flatten().map(|&index| &self.all[index])
    }
}

impl Prompt {
    pub fn templates(&self) -> impl Iterator<Item = &Template> + Clone {
        self.files.iter().map(|file| Template::of(file))
    }

    pub fn uses(&self, name: &str) -> bool {
        self.templates().any(|template| template.distinct_names.contains(name))
    }

    /// Whether [`Prompt::uses`] may miss a name.
    pub fn is_opaque(&self) -> bool {
        self.templates().any(|template| template.is_opaque)
    }
}

fn judge(workspace: &Workspace, agent: Agent, top: &Place) -> Verdict {
    let is_whole = agent.has_whole_arguments();
    // Where some arguments are lost, any name may be among them.
    let is_built_in = |name: &str| promptls_schemas::kimi_cli::template::find_variable(name).is_some();
    let argument = |name: &str| agent.argument(name).or((!is_whole && !is_built_in(name)).then_some(None));
    template::judge(workspace, top, &argument)
}

/// Only a run shows whether loops and products stay within bounds.
fn try_out(workspace: &Workspace, agent: Agent, top: &Place, verdict: &mut Verdict) {
    let can_grow = verdict.loaded.keys().any(|&file| Template::of(&workspace.document(file)).can_grow);
    if can_grow || verdict.bytes > super::limits::OUTPUT_BYTES {
        let outcome = template::render(workspace, top, &super::session::samples(), &agent.arguments());
        let finding = outcome.err().and_then(|error| error.finding(&workspace.read(top)));
        verdict.is_stopped = finding.is_some();
        verdict.findings.extend(finding);
    }
}

fn loadable_files(workspace: &Workspace, top: &Place, loaded: impl Iterator<Item = FileId>) -> Vec<Arc<Document>> {
    let mut files = vec![workspace.read(top)];
    let mut seen = FxHashSet::from_iter([files[0].id]);
    files.extend(loaded.filter(|&file| seen.insert(file)).map(|file| workspace.document(file)));
    let mut index = 0;
    while let Some(file) = files.get(index).cloned() {
        let named = Template::of(&file).loads.iter().filter_map(|name| template::locate(workspace, top.parent(), name));
        files.extend(named.map(|place| workspace.read(&place)).filter(|file| seen.insert(file.id)));
        index += 1;
    }
    files
}
