//! What the names in a file refer to, what could stand in their place, and what they may be renamed to.

use std::path::PathBuf;

use promptls_schemas::kimi_code::{NAME, SKILLS, TOOLS, VARIABLES, built_in_agent};
use promptls_schemas::shape::Meaning;

use crate::hosts::family::skills::{self, SkillCatalog};
use crate::hosts::family::{agent_files, tools, variables};
use crate::hosts::kimi_code::KimiCode;
use crate::hosts::kimi_code::agents::Definition;
use crate::hosts::kimi_code::plugins::Plugin;
use crate::hosts::kimi_code::resolve::Session;
use crate::hosts::{Candidate, Referent};
use crate::locale::translate;
use crate::mention::Mention;
use crate::wording::code;
use crate::{FileId, Workspace, say};

pub fn referent(workspace: &Workspace, host: &KimiCode, mention: &Mention) -> Option<Referent> {
    let (file, name) = (mention.name.span.file, mention.name.trim());
    let session = Session::around(workspace, host, Some(file));
    match mention.meaning {
        Meaning::Variable if is_agent(host, file) => variables::describe(&VARIABLES, name),
        Meaning::Variable => skills::describe_skill_variable(&SKILLS, name),
        Meaning::Tool => tools::describe(&TOOLS, name),
        Meaning::Skill => {
            let (catalog, name) = catalog_for(&session, Some(file), name)?;
            catalog.referent(workspace, file, name)
        }
        Meaning::Agent => {
            let own = session.sets().find_map(|set| set.roster(workspace).in_file(file));
            let agent = if mention.declares { own? } else { session.find(name)? };
            let definition = agent.as_file().map(|file| file.name.definition());
            Some(Referent { definition, description: describe(agent), ..Referent::default() })
        }
        Meaning::Path => {
            let base = base_folder(workspace, host, mention)?;
            let place = workspace.find(&workspace.settings.expand(&base, name)?).filter(|place| place.is_file())?;
            let description = code(workspace.settings.show(&place.path));
            Some(Referent { definition: Some(workspace.read(&place).span(0..0)), description, ..Referent::default() })
        }
        _ => None,
    }
}

pub fn candidates(workspace: &Workspace, host: &KimiCode, mention: &Mention) -> Vec<Candidate> {
    let file = mention.name.span.file;
    let session = Session::around(workspace, host, Some(file));
    match mention.meaning {
        _ if mention.declares => Vec::new(),
        Meaning::Variable if is_agent(host, file) => variables::candidates(&VARIABLES).collect(),
        Meaning::Variable => skills::skill_variable_candidates(&SKILLS),
        Meaning::Path if lacks_prefix(host, mention) => vec![Candidate::new("./", say!("The plugin's root."))],
        Meaning::Tool => tools::candidates(&TOOLS, &workspace.settings),
        Meaning::Skill => match plugin_of_manifest(host, file) {
            Some(plugin) => plugin.skills.candidates(workspace),
            None => session.home.skills.candidates(workspace),
        },
        Meaning::Agent => {
            session.agents().into_iter().map(|agent| Candidate::new(agent.name(), describe(agent))).collect()
        }
        _ => Vec::new(),
    }
}

/// The folder that the path at `mention` starts from.
pub fn base_folder(workspace: &Workspace, host: &KimiCode, mention: &Mention) -> Option<PathBuf> {
    let file = mention.name.span.file;
    if lacks_prefix(host, mention) {
        return None;
    }
    if let Some(plugin) = plugin_of_manifest(host, file) {
        return Some(plugin.root.path.to_path_buf());
    }
    if let Some(local) = host.locals.iter().find(|local| local.file == file) {
        return Some(local.project.clone());
    }
    let layout = &host.homes[0].layout;
    Some(layout.projects[layout.working_project(workspace)?].project.clone())
}

/// Why the agent that `mention` names cannot be renamed to `name`.
pub fn refuse(workspace: &Workspace, host: &KimiCode, mention: &Mention, name: &str) -> Option<String> {
    if mention.meaning != Meaning::Agent {
        return Some(say!("Of the names in Kimi Code's files, only an agent's can be renamed."));
    }
    let old = mention.name.trim();
    if built_in_agent(old).is_some() {
        return Some(say!("{name} is the name of a built-in agent, which others call it by.", name = code(old)));
    }
    if !(NAME.test)(name) {
        return Some(say!(
            "The name {name} must be {expected}.",
            name = code(name),
            expected = translate(NAME.expected)
        ));
    }
    let session = Session::around(workspace, host, Some(mention.name.span.file));
    let is_taken = name != old && session.sets().any(|set| !set.roster(workspace).indexes_of(name).is_empty());
    is_taken.then(|| say!("There is already an agent named {name}.", name = code(name)))
}

/// The catalog that has the skill which `name` means in `file`, and that skill's name without a plugin's prefix.
pub fn catalog_for<'a, 'n>(
    session: &Session<'a>,
    file: Option<FileId>,
    name: &'n str,
) -> Option<(&'a SkillCatalog, &'n str)> {
    if let Some(file) = file {
        let own = session.host.catalogs().find(|catalog| catalog.has_file(file));
        if let Some(catalog) = own.or(plugin_of_manifest(session.host, file).map(|plugin| &plugin.skills)) {
            return Some((catalog, name));
        }
    }
    match name.split_once(':') {
        Some((id, bare)) => {
            let plugin = session.home.installed.active().find(|(record, _)| record.id.eq_ignore_ascii_case(id));
            Some(plugin.map_or((&session.home.skills, name), |(_, plugin)| (&plugin.skills, bare)))
        }
        None => {
            let has_it = |catalog: &&SkillCatalog| {
                !catalog.skills(session.workspace).indexes_of(&name.to_lowercase()).is_empty()
            };
            [&session.home.skills]
                .into_iter()
                .chain(session.host.catalogs())
                .find(has_it)
                .map(|catalog| (catalog, name))
        }
    }
}

/// Whether a path in a manifest does not yet start as it must.
fn lacks_prefix(host: &KimiCode, mention: &Mention) -> bool {
    !mention.name.starts_with("./") && plugin_of_manifest(host, mention.name.span.file).is_some()
}

fn plugin_of_manifest(host: &KimiCode, file: FileId) -> Option<&Plugin> {
    host.plugins().find(|plugin| plugin.manifest == file || plugin.hidden_manifest == Some(file))
}

fn is_agent(host: &KimiCode, file: FileId) -> bool {
    host.agent_sets().any(|(_, set)| set.in_file(file).is_some())
}

fn describe(agent: &Definition) -> String {
    match agent {
        Definition::BuiltIn(_) => say!("A built-in agent."),
        Definition::File(file) => agent_files::describe(file.standing.scope, &file.frontmatter),
    }
}
