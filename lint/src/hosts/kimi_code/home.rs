//! One home, read together with the projects that are joined to it.

use std::sync::OnceLock;

use promptls_schemas::kimi_code::{AGENT, SKILLS, SYSTEM};

use super::agents::Agents;
use super::config::Config;
use super::plugins::Installed;
use crate::Workspace;
use crate::agent::{Capability, Prompt};
use crate::hosts::Inventory;
use crate::hosts::family::layout::{Layout, Root};
use crate::hosts::family::skills::SkillCatalog;
use crate::hosts::family::unread::{self, Unread};
use crate::hosts::session::project_root;
use crate::syntax::Text;
use crate::targets::Targets;
use crate::workspace::Place;

pub struct Home {
    pub layout: Layout,
    pub config: Config,
    pub installed: Installed,
    pub agents: Agents,
    pub skills: SkillCatalog,
    pub misplaced: Vec<Unread>,
    /// One for each project, and a last one for a session outside them all.
    pub listings: Vec<OnceLock<SkillListing>>,
}

/// What the model is told of skills in one project. Every agent gets the same, so it is built once.
pub struct SkillListing {
    pub text: Prompt,
    pub skills: Vec<Capability>,
}

impl Home {
    /// `plugin_roots` are the folders of the plugins among the targets.
    pub fn load(
        workspace: &Workspace,
        targets: &Targets,
        layout: Layout,
        plugin_roots: &[Place],
        inventory: &mut Inventory,
    ) -> Home {
        let config = Config::load(workspace, &layout, inventory);
        let installed = Installed::load(workspace, targets, &layout, &config.switches, inventory);

        let mut agent_roots = roots(workspace, &layout, "agents", &config.extra_agent_dirs, plugin_roots);
        let mut misplaced = unread::misplaced(workspace, targets, &layout, &SYSTEM);
        let plugins_agents = installed.active().flat_map(|(_, plugin)| plugin.agent_roots.iter().cloned());
        agent_roots.extend(plugins_agents);
        misplaced.extend(unread::in_singular_folder(workspace, &layout, &agent_roots, &AGENT));
        for file in &misplaced {
            file.claim(inventory);
        }

        let system_file = match &layout.home {
            Some(home) if layout.owns_files => workspace.find(&home.join("SYSTEM.md")),
            _ => None,
        };
        let agents = Agents::load(workspace, targets, system_file, agent_roots, inventory);
        let skill_roots = roots(workspace, &layout, "skills", &config.extra_skill_dirs, plugin_roots);
        let skills = SkillCatalog::unchecked(skill_roots, &SKILLS).with_switches(config.switches.clone());
        let skills = skills.checked(workspace, targets, inventory);
        let listings = (0..=layout.projects.len()).map(|_| OnceLock::new()).collect();
        Home { layout, config, installed, agents, skills, misplaced, listings }
    }

    /// The project that Kimi Code reads if it is started in the working directory, or else the nearest to that.
    pub fn working_project(&self, workspace: &Workspace) -> Option<usize> {
        let root = project_root(workspace, &workspace.settings.working_dir);
        let at_root = self.layout.projects.iter().position(|site| site.folder == root);
        at_root.or_else(|| self.layout.working_project(workspace))
    }
}

fn roots(workspace: &Workspace, layout: &Layout, name: &str, extra: &[Text], plugin_roots: &[Place]) -> Vec<Root> {
    let mut roots = layout.roots(workspace, name, extra);
    if !workspace.settings.hosts.is_empty() {
        return roots;
    }
    // A plugin in a project shows that Kimi Code is in use there, and so reads its shared folders.
    for root in &mut roots {
        if let Some(project) = root.standing.project {
            let folder = &layout.projects[project].folder;
            root.standing.is_judged |= plugin_roots.iter().any(|plugin| plugin.path.starts_with(folder));
        }
    }
    roots
}
