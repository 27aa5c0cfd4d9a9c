//! Where an agent is started: its home, its project and its working directory.

use std::path::PathBuf;

use promptls_schemas::kimi_code::MAIN_AGENT;

use crate::Workspace;
use crate::agent::Context;
use crate::explain::Answer;
use crate::hosts::family::roster::Contender;
use crate::hosts::kimi_code::KimiCode;
use crate::hosts::kimi_code::agents::{Agents, Definition};
use crate::hosts::kimi_code::home::Home;
use crate::hosts::kimi_code::local::Local;
use crate::hosts::kimi_code::registry::Registry;
use crate::hosts::session::project_root;
use crate::suggest::{did_you_mean, nearest};
use crate::wording::code;
use crate::{FileId, locale, say};

pub struct Session<'a> {
    pub workspace: &'a Workspace,
    pub host: &'a KimiCode,
    pub home: &'a Home,
    /// The agents of a plugin that is not installed, if the question is about one of them.
    pub source: Option<&'a Agents>,
    /// An index into the projects of the home's layout.
    pub project: Option<usize>,
    pub working_dir: PathBuf,
    pub registry: &'a Registry,
}

impl<'a> Session<'a> {
    /// The session that `file` belongs to; without one, the one that the user would start here.
    pub fn around(workspace: &'a Workspace, host: &'a KimiCode, file: Option<FileId>) -> Session<'a> {
        let defined =
            file.and_then(|file| host.agent_sets().find_map(|(home, set)| Some((home, set, set.in_file(file)?))));
        let (home, source, own_project) = match defined {
            Some((home, set, agent)) => {
                (home, (!std::ptr::eq(set, &home.agents)).then_some(set), agent.standing.project)
            }
            None => (host.home_of(file).unwrap_or_else(|| host.default_home(workspace)), None, None),
        };
        let project = own_project.or_else(|| home.working_project(workspace));
        let mut working_dir = workspace.settings.working_dir.clone();
        if let Some(site) = project.map(|index| &home.layout.projects[index])
            && project_root(workspace, &working_dir) != site.folder
        {
            working_dir = site.folder.clone();
        }
        Session { workspace, host, home, source, project, working_dir, registry: Registry::of(&workspace.settings) }
    }

    /// The session for `context`, with the agent that it selects.
    pub fn select(
        workspace: &'a Workspace,
        host: &'a KimiCode,
        context: &Context,
    ) -> Answer<(Session<'a>, &'a Definition)> {
        let file = context.agent_file.as_ref().and_then(|path| workspace.read_path(path)).map(|document| document.id);
        let session = Session::around(workspace, host, file);
        let defined = file.and_then(|file| session.sets().find_map(|set| set.roster(workspace).in_file(file)));
        let definition = match defined {
            Some(definition) => definition,
            None => session.require(context.agent.as_deref().unwrap_or(MAIN_AGENT))?,
        };
        Ok((session, definition))
    }

    /// The sets of agents that it sees, the highest first.
    pub fn sets(&self) -> impl Iterator<Item = &'a Agents> + use<'a> {
        self.source.into_iter().chain([&self.home.agents])
    }

    /// The agent that has `name`; failing that, a file that asks for it.
    pub fn find(&self, name: &str) -> Option<&'a Definition> {
        let found = self.sets().filter_map(|set| set.roster(self.workspace).find(name, self.project));
        found.min_by_key(|definition| (definition.passed_over().is_some(), definition.rank()))
    }

    pub fn require(&self, name: &str) -> Answer<&'a Definition> {
        self.find(name).ok_or_else(|| {
            let near = nearest(name, self.agents().into_iter().map(Definition::name));
            let unknown = say!("Kimi Code has no agent named {name}.", name = code(name));
            locale::paragraph([unknown].into_iter().chain(did_you_mean(near.as_ref())))
        })
    }

    /// The agents that can be started, the built-in ones first.
    pub fn agents(&self) -> Vec<&'a Definition> {
        let own = self.home.agents.roster(self.workspace);
        let mut agents = own.holders(self.project);
        if let Some(source) = self.source {
            let is_new = |agent: &&Definition| own.holder(agent.name(), self.project).is_none();
            agents.extend(source.roster(self.workspace).holders(None).into_iter().filter(is_new));
        }
        agents
    }

    /// The folder whose `.kimi-code` is read.
    pub fn root(&self) -> PathBuf {
        match self.project {
            Some(index) => self.home.layout.projects[index].folder.clone(),
            None => project_root(self.workspace, &self.working_dir),
        }
    }

    pub fn local(&self) -> Option<&'a Local> {
        let root = self.root();
        self.host.locals.iter().find(|local| local.project == root)
    }

    /// The folders that `local.toml` adds, each once.
    pub fn added_folders(&self) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for folder in self.local().iter().flat_map(|local| &local.added_folders) {
            if folder.exists && !folders.contains(&folder.path) {
                folders.push(folder.path.clone());
            }
        }
        folders
    }
}

impl KimiCode {
    /// The home that has `file` as its configuration or as a skill.
    fn home_of(&self, file: Option<FileId>) -> Option<&Home> {
        let file = file?;
        self.homes
            .iter()
            .find(|home| home.layout.owns_files && (home.config.file == Some(file) || home.skills.has_file(file)))
    }

    /// The user's. Where there is none and the project has no agents or skills, one that the repository holds.
    fn default_home(&self, workspace: &Workspace) -> &Home {
        let primary = &self.homes[0];
        let project = primary.working_project(workspace);
        let mut roots = primary.agents.roots.iter().chain(primary.skills.roots());
        if primary.layout.home.is_some() || roots.any(|root| project.is_some() && root.standing.project == project) {
            return primary;
        }
        self.homes[1..].iter().find(|home| home.layout.owns_files).unwrap_or(primary)
    }
}
