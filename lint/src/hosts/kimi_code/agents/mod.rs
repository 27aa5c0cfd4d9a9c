//! Agent files, SYSTEM.md and the built-in agents, and which of them keeps each name.

mod definition;

use std::sync::OnceLock;

use promptls_schemas::kimi_code::{AGENT, BUILT_IN_DEFINITIONS, MAIN_AGENT};

pub use self::definition::{AgentFile, Definition, Outcome};
use crate::hosts::Inventory;
use crate::hosts::family::agent_files;
use crate::hosts::family::layout::{Root, touches};
use crate::hosts::family::roster::Roster;
use crate::hosts::family::scope::{Scope, Standing};
use crate::hosts::family::unread::{self, Unread};
use crate::targets::Targets;
use crate::workspace::{Place, parallel_map};
use crate::{FileId, Workspace};

/// The files are read only once a check or a question needs them.
pub struct Agents {
    system_file: Option<Place>,
    pub roots: Vec<Root>,
    roster: OnceLock<Roster<Definition>>,
    /// Whether the targets touch its files, so that it claims and checks them.
    pub is_checked: bool,
    pub strays: Vec<Unread>,
}

impl Agents {
    pub fn load(
        workspace: &Workspace,
        targets: &Targets,
        system_file: Option<Place>,
        roots: Vec<Root>,
        inventory: &mut Inventory,
    ) -> Agents {
        let mut agents = Agents { system_file, roots, roster: OnceLock::new(), is_checked: false, strays: Vec::new() };
        agents.is_checked = agents.concern(workspace, targets);
        if !agents.is_checked {
            return agents;
        }
        for file in agents.judged(workspace) {
            inventory.add(file.id(), file.kind);
            if let Some(config) = file.root.and_then(|root| agents.roots[root].named_by) {
                inventory.refer(config, file.id());
            }
        }
        agents.strays = unread::stray_agents(workspace, targets, &agents.roots, &AGENT);
        for stray in &agents.strays {
            stray.claim(inventory);
        }
        agents
    }

    fn concern(&self, workspace: &Workspace, targets: &Targets) -> bool {
        let judged = || self.roots.iter().filter(|root| root.standing.is_judged);
        let mut reals: Vec<_> = self.system_file.iter().map(|file| file.real.clone()).collect();
        for root in judged() {
            reals.push(root.folder.real.clone());
            reals.extend(root.named_by.map(|config| workspace.document(config).path.clone()));
        }
        if reals.is_empty() {
            return false;
        }
        // A file may be linked into a root from anywhere, and be opened where it really lies.
        let is_linked_in = |root: &Root| {
            let files = agent_files::scan(workspace, &root.folder, &|_| false);
            touches(targets, files.iter().filter(|file| file.real != file.path).map(|file| &*file.real))
        };
        touches(targets, reals.iter().map(|real| &**real)) || judged().any(is_linked_in)
    }

    /// Takes in a file as `--agent-file` would.
    pub fn add_requested(&mut self, workspace: &Workspace, place: &Place, inventory: &mut Inventory) {
        let standing = Standing::everywhere(Scope::Explicit);
        let file = match place.name() {
            "SYSTEM.md" => AgentFile::system(workspace, place, standing),
            _ => AgentFile::read(workspace, place, standing, None),
        };
        inventory.add(file.id(), file.kind);
        let mut roster = self.roster.take().unwrap_or_else(|| self.read(workspace));
        roster.push(Definition::File(file));
        self.roster = roster.into();
        self.is_checked = true;
    }

    pub fn roster(&self, workspace: &Workspace) -> &Roster<Definition> {
        self.roster.get_or_init(|| self.read(workspace))
    }

    /// The roster, if anything has needed it yet.
    pub fn known(&self) -> Option<&Roster<Definition>> {
        self.roster.get()
    }

    pub fn in_file(&self, file: FileId) -> Option<&AgentFile> {
        self.known()?.in_file(file)?.as_file()
    }

    pub fn judged(&self, workspace: &Workspace) -> impl Iterator<Item = &AgentFile> + use<'_> {
        self.roster(workspace).all().iter().filter_map(Definition::as_file).filter(|file| file.standing.is_judged)
    }

    /// The home's SYSTEM.md, unless it has no effect.
    pub fn system(&self, workspace: &Workspace) -> Option<&AgentFile> {
        let mut files = self.roster(workspace).named(MAIN_AGENT).filter_map(Definition::as_file);
        files.find(|file| file.is_system() && file.standing.scope == Scope::User && file.outcome == Outcome::Loaded)
    }

    fn read(&self, workspace: &Workspace) -> Roster<Definition> {
        let mut roster = Roster::default();
        for agent in &BUILT_IN_DEFINITIONS {
            roster.push(Definition::BuiltIn(agent));
        }
        if let Some(place) = &self.system_file {
            roster.push(Definition::File(AgentFile::system(workspace, place, Standing::everywhere(Scope::User))));
        }
        for (index, root) in self.roots.iter().enumerate() {
            let places = agent_files::scan(workspace, &root.folder, &|_| false);
            for file in parallel_map(&places, |place| AgentFile::read(workspace, place, root.standing, Some(index))) {
                add(&mut roster, file);
            }
        }
        for agent in &BUILT_IN_DEFINITIONS {
            drop_those_without_override(&mut roster, agent.name);
        }
        roster
    }
}

fn add(roster: &mut Roster<Definition>, mut file: AgentFile) {
    if file.outcome == Outcome::Loaded
        && let Some(holder) = roster.taken_in_scope(&file.name.text, file.standing).and_then(Definition::as_file)
    {
        // A second link to the same file adds nothing.
        if holder.id() == file.id() {
            return;
        }
        let is_dropped_too = holder.lacks_override();
        file.outcome = Outcome::LosesName { to: holder.name.span, is_dropped_too };
    }
    roster.push(Definition::File(file));
}

/// This comes last, since such a file first keeps the name from the others of its scope.
fn drop_those_without_override(roster: &mut Roster<Definition>, name: &str) {
    for index in roster.indexes_of(name).to_vec() {
        if let Definition::File(file) = &mut roster.all_mut()[index]
            && file.outcome == Outcome::Loaded
            && file.lacks_override()
        {
            file.outcome = Outcome::LacksOverride;
        }
    }
}
