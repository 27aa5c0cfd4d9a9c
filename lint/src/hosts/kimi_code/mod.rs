//! Kimi Code: agent files, SYSTEM.md, skills, plugins, and the configuration that locates them.

mod agents;
mod answers;
mod check;
mod config;
mod home;
mod instructions;
mod local;
mod plugins;
pub mod registry;
mod resolve;
mod skeletons;
mod unread;

use promptls_schemas::FileKind;
use promptls_schemas::kimi_code::{FLAT_SKILL, SKILL};
use rustc_hash::FxHashSet;

use self::agents::Agents;
use self::home::Home;
use self::local::Local;
use self::plugins::Plugin;
use self::unread::Ignored;
use super::family::layout::{FoundHome, Layout, SHARED_FOLDER, nearby_configs};
use super::family::skills::{SkillCatalog, Switches};
use super::{HostModel, Inventory};
use crate::targets::{Site, Targets};
use crate::workspace::Place;
use crate::{FileId, Host, Workspace, paths};

const HOST: Host = Host::KimiCode;

struct KimiCode {
    /// The user's first.
    homes: Vec<Home>,
    locals: Vec<Local>,
    /// The plugins among the targets that no home has installed.
    sources: Vec<PluginSource>,
    /// Skills that lie under no root and that the user asked to check.
    requested_skills: Vec<(FileId, &'static FileKind)>,
    ignored: Vec<Ignored>,
}

/// A plugin as its author keeps it. Its agents meet no others until it is installed.
struct PluginSource {
    plugin: Plugin,
    agents: Agents,
}

pub(super) fn load(workspace: &Workspace, targets: &Targets, inventory: &mut Inventory) -> Box<dyn HostModel> {
    let first_claim = inventory.claims.len();
    let layouts = layouts(workspace, targets);
    let plugin_roots = plugins::discover(workspace, targets, &layouts);
    let locals = Local::load_all(workspace, targets, &layouts[0], inventory);
    let mut host = KimiCode {
        homes: layouts
            .into_iter()
            .map(|layout| Home::load(workspace, targets, layout, &plugin_roots, inventory))
            .collect(),
        locals,
        sources: Vec::new(),
        requested_skills: Vec::new(),
        ignored: Vec::new(),
    };
    let installed: FxHashSet<_> = host.plugins().map(|plugin| plugin.root.real.clone()).collect();
    for root in plugin_roots.iter().filter(|root| !installed.contains(&root.real)) {
        if let Some(plugin) = Plugin::load(workspace, targets, root, Switches::default(), inventory) {
            let agents = Agents::load(workspace, targets, None, plugin.agent_roots.clone(), inventory);
            host.sources.push(PluginSource { plugin, agents });
        }
    }
    host.ignored = unread::find(workspace, &host);
    host.load_requested(workspace, targets, first_claim, inventory);
    Box::new(host)
}

fn layouts(workspace: &Workspace, targets: &Targets) -> Vec<Layout> {
    let is_ours = |config: &Place| paths::name(config.parent()) == HOST.folder();
    let requested = targets.requested(HOST).filter(|file| file.name() == config::FILE_NAME).cloned();
    let configs = nearby_configs(workspace, HOST, targets).into_iter().filter(is_ours).chain(requested);
    let found = configs.map(|config| FoundHome { folder: config.parent().to_owned(), is_self_contained: false });
    let mut layouts = Layout::discover(workspace, HOST, targets, found.collect());
    join_working_project(workspace, targets, &mut layouts[0]);
    layouts
}

/// A file of the user's home is answered for in the project that the user works in.
fn join_working_project(workspace: &Workspace, targets: &Targets, primary: &mut Layout) {
    let settings = &workspace.settings;
    let shared = settings.user_home.as_ref().map(|home| home.join(SHARED_FOLDER));
    let is_users = |given: &Place| primary.home.iter().chain(&shared).any(|folder| given.path.starts_with(folder));
    if targets.given.is_empty() || !targets.given.iter().all(is_users) {
        return;
    }
    let site = Site::at(workspace, Site::at(workspace, settings.working_dir.clone()).project);
    let holds_the_home = primary.home.as_ref().is_some_and(|home| *home == site.folder.join(HOST.folder()));
    if !site.is_user_home && !holds_the_home && !primary.projects.contains(&site) {
        primary.projects.push(site);
    }
}

impl KimiCode {
    /// Takes in the Markdown files that are Kimi Code's only because the user says so.
    fn load_requested(
        &mut self,
        workspace: &Workspace,
        targets: &Targets,
        first_claim: usize,
        inventory: &mut Inventory,
    ) {
        let requested: Vec<&Place> =
            targets.requested(HOST).filter(|file| paths::has_extension(file.name(), "md")).collect();
        if requested.is_empty() {
            return;
        }
        let mut known: FxHashSet<FileId> = inventory.claims[first_claim..].iter().map(|(file, _)| *file).collect();
        known.extend(self.ignored.iter().map(|ignored| ignored.file));
        for file in requested {
            let id = workspace.read(file).id;
            if file.name().eq_ignore_ascii_case(instructions::FILE_NAME) || !known.insert(id) {
                continue;
            }
            let kind = match (file.name(), paths::name(file.parent())) {
                ("SKILL.md", _) => &SKILL,
                (_, "skills") => &FLAT_SKILL,
                _ => {
                    self.homes[0].agents.add_requested(workspace, file, inventory);
                    continue;
                }
            };
            inventory.add(id, kind);
            self.requested_skills.push((id, kind));
        }
    }

    /// The installed and enabled ones, then the sources.
    fn plugins(&self) -> impl Iterator<Item = &Plugin> {
        let installed = self.homes.iter().flat_map(|home| home.installed.plugins());
        installed.chain(self.sources.iter().map(|source| &source.plugin))
    }

    fn catalogs(&self) -> impl Iterator<Item = &SkillCatalog> {
        self.homes.iter().map(|home| &home.skills).chain(self.plugins().map(|plugin| &plugin.skills))
    }

    /// Each set of agents that compete for names, with the home that they would run in.
    fn agent_sets(&self) -> impl Iterator<Item = (&Home, &Agents)> {
        let sources = self.sources.iter().map(|source| (&self.homes[0], &source.agents));
        self.homes.iter().map(|home| (home, &home.agents)).chain(sources)
    }
}
