//! The agents that can be started here, with fingerprints of what each gets.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Session, preview, skills};
use crate::agent::{AgentChoice, Context, ContextSpace, Member};
use crate::hosts::family::roster::Contender;
use crate::hosts::is_in_use;
use crate::hosts::kimi_code::agents::Definition;
use crate::hosts::kimi_code::{HOST, KimiCode, instructions};
use crate::{FileId, Workspace};

pub fn contexts(workspace: &Workspace, host: &KimiCode) -> ContextSpace {
    let session = Session::around(workspace, host, None);
    if !is_used(&session) {
        return ContextSpace::default();
    }
    let mut agents = session.agents();
    let startable = agents.len();
    // A plugin's author wants to see its agents before it is installed.
    let mut names: FxHashSet<&str> = agents.iter().map(|agent| agent.name()).collect();
    for source in &host.sources {
        let own = source.agents.roster(workspace).holders(None);
        agents.extend(own.into_iter().filter(|agent| names.insert(agent.name())));
    }

    let mut space = ContextSpace { shared: shared(&session, &agents), ..ContextSpace::default() };
    for (index, agent) in agents.into_iter().enumerate() {
        let name = agent.name().to_owned();
        let document = agent.span().map(|span| workspace.document(span.file));
        let mut context = Context { agent: Some(name.clone()), ..Context::default() };
        if index >= startable {
            context.agent_file = document.as_ref().map(|document| document.path.to_path_buf());
        }
        let content = FxBuildHasher.hash_one((&name, document.as_ref().map(|document| document.text.as_str())));
        let member = Member { content, shape: FxBuildHasher.hash_one(&name), name };
        space.agents.push(AgentChoice { member, context, ..AgentChoice::default() });
    }
    space
}

pub fn is_used(session: &Session) -> bool {
    let Session { workspace, host, home, project, .. } = *session;
    let named = &workspace.settings.hosts;
    if !named.is_empty() {
        return named.contains(&HOST);
    }
    home.layout.home.is_some()
        || !host.sources.is_empty()
        || project.is_some_and(|index| is_in_use(workspace, HOST, &home.layout.projects[index]))
}

/// All that reaches an agent from outside its own file.
fn shared(session: &Session, agents: &[&Definition]) -> u64 {
    let Session { workspace, home, working_dir, .. } = session;
    let mut hasher = FxBuildHasher.build_hasher();
    let system = home.agents.system(workspace).map(|file| file.id());
    let files: [Option<FileId>; 3] = [home.config.file, session.local().map(|local| local.file), system];
    for file in files {
        file.map(|file| workspace.document(file).text.clone()).hash(&mut hasher);
    }
    session.local().map(|local| local.stops_start).hash(&mut hasher);
    for file in instructions::read(workspace, &home.layout, Some(working_dir)) {
        (file.path, file.text.value).hash(&mut hasher);
    }
    skills::listing(session).text.text().hash(&mut hasher);
    for block in home.installed.blocks(workspace) {
        block.heading.hash(&mut hasher);
        block.texts.iter().for_each(|text| text.value.hash(&mut hasher));
    }
    for slot in preview::prompts(session) {
        (slot.name, slot.text.map(|prompt| prompt.text())).hash(&mut hasher);
    }
    for skill in preview::listed_skills(session) {
        (skill.name, skill.description.text()).hash(&mut hasher);
    }
    // Callers are told of each agent.
    for agent in agents {
        let told = ["description", "whenToUse"]
            .map(|key| agent.entry(key).and_then(|entry| entry.value.as_text()).map(|text| &text.value));
        (agent.name(), agent.rank(), told, agent.tools(), agent.disallowed_tools()).hash(&mut hasher);
    }
    hasher.finish()
}
