//! How each spec stands to its project and to what the user asked about.

use std::path::Path;

use promptls_schemas::kimi_cli::template::AGENTS_MD;
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::Graph;
use super::merged::MergedSpec;
use super::template_sets::TemplateSets;
use super::{discover, instructions};
use crate::hosts::is_in_use;
use crate::targets::{Site, Targets};
use crate::workspace::Place;
use crate::{Document, FileId, Host, Workspace};

/// Specs are known by their index in the graph.
#[derive(Default)]
pub struct Usage {
    unread: FxHashMap<usize, Unread>,
    /// These only give context: a fault that one of them has in a shared template is not what was asked.
    bystanders: FxHashSet<usize>,
    /// The project's `AGENTS.md` files, for each main agent whose template leaves them out.
    omitted: FxHashMap<usize, Vec<Place>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unread {
    OnlyKimiCode,
    AmongKimiCodeAgents,
}

impl Usage {
    pub fn of(workspace: &Workspace, targets: &Targets, graph: &Graph, templates: &TemplateSets) -> Usage {
        let mut usage = Usage::default();
        if graph.files.is_empty() {
            return usage;
        }
        let requested: FxHashSet<&Path> = targets.requested(Host::KimiCli).map(|place| &*place.real).collect();
        let mut sites = FxHashMap::<&Path, Site>::default();
        for spec in graph.specs() {
            let place = &spec.file().place;
            let site = sites.entry(place.parent()).or_insert_with(|| discover::site_of(workspace, targets, place));
            if !requested.contains(&*place.real)
                && let Some(why) = unread(workspace, site, place)
            {
                usage.unread.insert(spec.index, why);
            } else if let Some(files) = omitted_instructions(workspace, site, spec, templates) {
                usage.omitted.insert(spec.index, files);
            }
        }
        // An editor may open any of them next, and then keeps this analysis.
        if !targets.given.is_empty() && !workspace.settings.for_editor {
            usage.bystanders = bystanders(workspace, targets, graph, templates);
        }
        usage
    }

    pub fn why_unread(&self, spec: MergedSpec) -> Option<Unread> {
        self.unread.get(&spec.index).copied()
    }

    pub fn is_asked_about(&self, spec: MergedSpec) -> bool {
        !self.bystanders.contains(&spec.index)
    }

    pub fn omitted_instructions(&self, spec: MergedSpec) -> Option<&[Place]> {
        self.omitted.get(&spec.index).map(Vec::as_slice)
    }
}

fn unread(workspace: &Workspace, site: &Site, spec: &Place) -> Option<Unread> {
    let uses = |host: Host| is_in_use(workspace, host, site);
    if uses(Host::KimiCli) {
        return None;
    }
    let homes = [Some(site.folder.join(Host::KimiCode.folder())), workspace.settings.home(Host::KimiCode)];
    if homes.iter().flatten().any(|home| spec.path.starts_with(home.join("agents"))) {
        return Some(Unread::AmongKimiCodeAgents);
    }
    let is_alone = Host::ALL.into_iter().all(|host| uses(host) == (host == Host::KimiCode));
    is_alone.then_some(Unread::OnlyKimiCode)
}

/// Whether a template uses the project's instructions, or tells the model to read them.
pub fn speaks_of_instructions(template: &Document) -> bool {
    *template.cached(|template| template.text.contains("AGENTS.md") || template.text.contains(AGENTS_MD))
}

/// A subagent's narrow prompt often leaves them out on purpose.
fn omitted_instructions(
    workspace: &Workspace,
    site: &Site,
    spec: MergedSpec,
    templates: &TemplateSets,
) -> Option<Vec<Place>> {
    let set = templates.of(spec)?;
    if spec.file().is_subagent || spec.file().is_only_base || set.is_opaque || site.is_user_home {
        return None;
    }
    let files = instructions::in_folder(workspace, &site.project);
    if files.is_empty() || set.documents(workspace).any(|document| speaks_of_instructions(&document)) {
        return None;
    }
    Some(files)
}

/// All but the specs that have a file among the targets, and their subagents.
fn bystanders(workspace: &Workspace, targets: &Targets, graph: &Graph, templates: &TemplateSets) -> FxHashSet<usize> {
    let asked: FxHashSet<FileId> = targets.files.iter().filter_map(|file| workspace.id_of(&file.real)).collect();
    let has_target = |spec: &MergedSpec| {
        let templates = templates.of(*spec).into_iter().flat_map(|set| set.files.iter().copied());
        spec.chain().map(|file| file.document.id).chain(templates).any(|file| asked.contains(&file))
    };
    let mut pending: Vec<MergedSpec> = graph.specs().filter(has_target).collect();
    let mut bystanders: FxHashSet<usize> = (0..graph.files.len()).collect();
    let mut followed_lists = FxHashSet::default();
    while let Some(spec) = pending.pop() {
        bystanders.remove(&spec.index);
        if spec.setting("subagents").is_some_and(|list| followed_lists.insert(&list.file.place.path)) {
            pending.extend(spec.subagents().filter_map(|(_, subagent)| subagent));
        }
    }
    bystanders
}
