//! Follows each agent's template, and gathers what that finds once however many agents share one.

use std::hash::{Hash, Hasher};

use parking_lot::Mutex;
use promptls_schemas::kimi_cli::TEMPLATE;
use promptls_schemas::kimi_cli::template::{OS, VARIABLES};
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use super::remarks::{Remark, dormant};
use super::{Misspelt, Scope, placeholders, undefined};
use crate::agent::Prompt;
use crate::fault::Verdict;
use crate::hosts::kimi_cli::merged::MergedSpec;
use crate::hosts::kimi_cli::model::KimiCli;
use crate::hosts::kimi_cli::template::with_deep_stacks;
use crate::hosts::kimi_cli::template::{self, Judgement, RenderError, Template, Top, Variables};
use crate::hosts::kimi_cli::template_sets::TemplateSet;
use crate::hosts::kimi_cli::{limits, usage};
use crate::hosts::session::machine;
use crate::workspace::parallel_map;
use crate::{Document, Fault, FileId, Workspace, say, shape};

#[derive(Default)]
pub struct InTemplates {
    pub faults: Vec<Fault>,
    pub misspelt: Misspelt,
}

/// By the index of the agent.
pub struct Judgements(FxHashMap<usize, Judgement>);

impl Judgements {
    pub fn of(scope: &Scope) -> Judgements {
        // Moving to the deep stacks once is far cheaper than doing so for each agent.
        let has_logic =
            scope.agents.iter().any(|&agent| scope.host.templates.of(agent).is_some_and(|set| set.has_logic));
        if has_logic { with_deep_stacks(|| Judgements::follow(scope)) } else { Judgements::follow(scope) }
    }

    fn follow(scope: &Scope) -> Judgements {
        // A template that passes a limit is not followed again, and each way through one gets a single trial run.
        let stopped = Mutex::new(FxHashSet::default());
        let tried = Mutex::new(FxHashSet::default());
        let judgements = parallel_map(&scope.agents, |&agent| {
            let set = scope.host.templates.of(agent).filter(|set| !stopped.lock().contains(&set.index))?;
            let mut judgement = set.judge(scope.workspace, agent);
            if !judgement.is_stopped
                && tried.lock().insert((set.index, judgement.steps))
                && let Some(fault) = trial_run(scope.workspace, agent, set, &judgement)
            {
                judgement.faults.push(fault);
                judgement.is_stopped = true;
            }
            if judgement.is_stopped {
                stopped.lock().insert(set.index);
            }
            Some((agent.index, judgement))
        });
        Judgements(judgements.into_iter().flatten().collect())
    }

    pub fn of_agent(&self, agent: MergedSpec) -> Option<&Judgement> {
        self.0.get(&agent.index)
    }
}

/// Only a run shows whether loops and products stay within bounds.
fn trial_run(workspace: &Workspace, agent: MergedSpec, set: &TemplateSet, judgement: &Judgement) -> Option<Fault> {
    let can_grow = judgement.loaded.keys().any(|&file| Template::of(&workspace.document(file)).can_grow);
    if !can_grow && judgement.bytes <= limits::OUTPUT_BYTES {
        return None;
    }
    let mut variables = Variables::default();
    for variable in &VARIABLES {
        variables
            .set_built_in(variable.name, Prompt::run_time(if variable.name == OS { machine::system() } else { "x" }));
    }
    variables.set_arguments(agent);
    match template::render(workspace, Top::File(&set.top), &variables) {
        Err(RenderError::Limit(excess)) => Some(excess.at(workspace.read(&set.top).first_line())),
        Err(RenderError::Failed(_)) | Ok(_) => None,
    }
}

/// The faults in the sets that `is_included` lets through, and the misspelt names in all of them.
pub fn check(scope: &Scope, judgements: &Judgements, is_included: impl Fn(&TemplateSet) -> bool) -> InTemplates {
    let Scope { workspace, host, .. } = *scope;
    let loaded = judgements.0.values().flat_map(|judgement| &judgement.loaded);
    let loaded: FxHashSet<FileId> = loaded.filter(|(_, is_certain)| **is_certain).map(|(file, _)| *file).collect();
    let mut found = InTemplates::default();
    let mut seen_sets = FxHashSet::default();
    let mut included_sets = FxHashSet::default();
    let mut seen_files = FxHashSet::default();
    for set in scope.specs.iter().filter_map(|spec| host.templates.of(*spec)).filter(|set| seen_sets.insert(set.index))
    {
        let mut faults = Vec::new();
        for document in set.documents(workspace) {
            if seen_files.insert(document.id) {
                let weigh =
                    |fault| if loaded.contains(&document.id) { fault } else { dormant(fault, Remark::UnloadedFile) };
                faults.extend(in_text(&document).into_iter().map(weigh));
            }
            faults.extend(placeholders::check(host, set, &document, &mut found.misspelt));
        }
        if is_included(set) {
            included_sets.insert(set.index);
            found.faults.extend(faults);
        }
    }

    let mut included = Vec::new();
    let mut left_out = Vec::new();
    for &agent in &scope.agents {
        let (Some(set), Some(judgement)) = (host.templates.of(agent), judgements.of_agent(agent)) else { continue };
        if !host.usage.is_asked_about(agent) {
            continue;
        }
        if included_sets.contains(&set.index) {
            found.faults.extend_from_slice(&judgement.faults);
            included.push((agent, judgement));
        } else {
            left_out.push((agent, judgement));
        }
    }
    found.faults.extend(undefined::check(workspace, &included, &mut found.misspelt));
    // Their faults are reported with their own files, so only the names count here.
    undefined::check(workspace, &left_out, &mut found.misspelt);
    found
}

pub fn in_text(document: &Document) -> Vec<Fault> {
    [&shape::syntax_verdict(document, &TEMPLATE).faults[..], &Template::of(document).faults].concat()
}

/// Whether a set is a few files that no other set loads and no spec's fault points into. Its faults are found file
/// by file, so that typing its prose checks only that file again.
pub fn is_self_contained(host: &KimiCli, set: &TemplateSet) -> bool {
    // The whole set is followed once for each of its files.
    const MOST_FILES: usize = 8;
    let is_shared = |file: &FileId| host.templates.with_file(*file).nth(1).is_some();
    let has_omission = |spec: &usize| host.usage.omitted_instructions(host.graph.spec(*spec)).is_some();
    !set.is_opaque
        && set.files.len() <= MOST_FILES
        && !set.files.iter().any(is_shared)
        && !set.specs.iter().any(has_omission)
}

/// All that other files' faults read of a template: its tags, and what looks like one.
pub fn facts(document: &Document) -> Option<u64> {
    let template = Template::of(document);
    if template.is_opaque {
        return None;
    }
    let mut hasher = FxHasher::default();
    usage::speaks_of_instructions(document).hash(&mut hasher);
    for tag in template.tags() {
        document.slice(tag).hash(&mut hasher);
    }
    let literal = template::literal_placeholders(document).iter().map(|(span, name)| (document.slice(*span), name));
    for (written, name) in template.names.iter().map(|name| ("", name)).chain(literal) {
        (written, &**name, template::is_in_code(document, name.span.start())).hash(&mut hasher);
    }
    Some(hasher.finish())
}

pub fn in_body(workspace: &Workspace, host: &KimiCli, document: &Document) -> Verdict {
    let Some(set) = host.templates.with_file(document.id).next() else {
        let mut verdict = Verdict::from(in_text(document));
        verdict
            .skip(document.id, say!("No spec was found for a Kimi CLI template, so its variables were not checked."));
        return verdict;
    };
    if !is_self_contained(host, set) {
        return Verdict::default();
    }
    let specs = set.specs.iter().map(|&index| host.graph.spec(index));
    let specs: Vec<MergedSpec> = specs.filter(|spec| host.usage.why_unread(*spec).is_none()).collect();
    let agents = specs.iter().copied().filter(|spec| !spec.file().is_only_base).collect();
    let faults = Scope { workspace, host, specs, agents }.template_faults();
    faults.into_iter().filter(|fault| fault.span.file == document.id).collect::<Vec<_>>().into()
}
