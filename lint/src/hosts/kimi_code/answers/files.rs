//! What Kimi Code does with each file, for `inspect`.

use promptls_schemas::kimi_code::plugin::{COMMAND, PROMPT_BYTES};
use rustc_hash::FxHashSet;

use crate::hosts::family::names::taken_by;
use crate::hosts::family::roster::Contender;
use crate::hosts::kimi_code::agents::{Agents, Outcome};
use crate::hosts::kimi_code::plugins::Plugin;
use crate::hosts::kimi_code::resolve::{self, Session};
use crate::hosts::kimi_code::{KimiCode, check, instructions};
use crate::hosts::{FileStatus, FileUse};
use crate::locale::translate;
use crate::{Fault, FileId, Workspace, say, shape};

pub fn all(workspace: &Workspace, host: &KimiCode) -> Vec<FileUse> {
    // A file's first entry counts, so those that say why it is not read come first.
    let mut uses = Vec::new();
    for home in &host.homes {
        uses.extend(home.misplaced.iter().map(|file| file.file_use(workspace)));
    }
    for ignored in &host.ignored {
        uses.push(FileUse {
            file: ignored.file,
            status: FileStatus::Unread,
            reason: Some(ignored.why.reason(workspace)),
        });
    }
    for home in &host.homes {
        let project = home.working_project(workspace);
        uses.extend(home.config.file.map(|file| loaded_unless(home.config.is_refused, file)));
        uses.extend(home.installed.file.map(|file| loaded_unless(home.installed.is_refused, file)));
        uses.extend(agent_files(workspace, &home.agents, project));
        uses.extend(home.skills.files(workspace, project));
        for plugin in home.installed.plugins() {
            uses.extend(plugin_files(workspace, plugin, None));
        }
    }
    uses.extend(host.locals.iter().map(|local| loaded_unless(local.stops_start, local.file)));
    for source in &host.sources {
        uses.extend(plugin_files(workspace, &source.plugin, Some(&source.agents)));
    }
    let session = Session::around(workspace, host, None);
    if resolve::is_used(&session) {
        for file in instructions::read(workspace, &session.home.layout, Some(&session.working_dir)) {
            uses.push(loaded_unless(false, file.text.span.file));
        }
    }
    let mut seen = FxHashSet::default();
    uses.retain(|used| seen.insert(used.file));
    give_first_errors(workspace, host, &mut uses);
    uses
}

/// Gives each dropped file its first error as the reason, if it has one.
fn give_first_errors(workspace: &Workspace, host: &KimiCode, uses: &mut [FileUse]) {
    if uses.iter().all(|used| used.status != FileStatus::Dropped) {
        return;
    }
    let mut errors = check::files(workspace, host).faults;
    errors.retain(Fault::is_error);
    errors.sort_by_key(|error| error.span);
    for used in uses.iter_mut().filter(|used| used.status == FileStatus::Dropped) {
        let first = errors.get(errors.partition_point(|error| error.span.file < used.file));
        if let Some(error) = first.filter(|error| error.span.file == used.file) {
            used.reason = Some(error.finding(workspace).message);
        }
    }
}

fn loaded_unless(has_errors: bool, file: FileId) -> FileUse {
    match has_errors {
        true => FileUse { file, status: FileStatus::Dropped, reason: Some(say!("It has errors.")) },
        false => FileUse { file, status: FileStatus::Loaded, reason: None },
    }
}

fn agent_files(workspace: &Workspace, agents: &Agents, project: Option<usize>) -> Vec<FileUse> {
    let roster = agents.roster(workspace);
    let mut uses = Vec::new();
    for agent in roster.all().iter().filter(|agent| agent.standing().is_judged) {
        let Some(file) = agent.as_file() else { continue };
        let holder = match file.outcome {
            Outcome::LosesName { to, .. } => Some(to),
            _ => roster.holder(agent.name(), file.standing.project.or(project)).and_then(Contender::span),
        };
        let (status, reason) = match (agent.passed_over(), holder) {
            (Some(reason), _) => (FileStatus::Dropped, Some(translate(reason).to_owned())),
            (None, Some(holder)) if holder.file != file.id() => {
                (FileStatus::Shadowed, Some(taken_by(workspace, agent.name(), holder)))
            }
            (None, _) => (FileStatus::Loaded, None),
        };
        uses.push(FileUse { file: file.id(), status, reason });
    }
    uses.extend(agents.strays.iter().map(|stray| stray.file_use(workspace)));
    uses
}

/// `own_agents` are those of a plugin that is not installed.
fn plugin_files(workspace: &Workspace, plugin: &Plugin, own_agents: Option<&Agents>) -> Vec<FileUse> {
    let mut parts = plugin.skills.files(workspace, None);
    if let Some(agents) = own_agents {
        parts.extend(agent_files(workspace, agents, None));
    }
    for &file in &plugin.commands {
        parts.push(loaded_unless(shape::syntax_verdict(&workspace.document(file), &COMMAND).refuses_file(), file));
    }
    if let Some(file) = plugin.prompt_file {
        parts.push(loaded_unless(workspace.document(file).text.len() > PROMPT_BYTES, file));
    }
    if plugin.is_refused {
        for part in &mut parts {
            (part.status, part.reason) = (FileStatus::Unread, Some(say!("Its plugin's manifest has errors.")));
        }
    }
    let mut manifest = loaded_unless(plugin.is_refused, plugin.manifest);
    if own_agents.is_some() && !plugin.is_refused {
        manifest.reason = Some(say!("The plugin takes effect once it is installed."));
    }
    parts.insert(0, manifest);
    if let Some(file) = plugin.hidden_manifest {
        parts.push(FileUse { file, status: FileStatus::Shadowed, reason: Some(say!("`kimi.plugin.json` hides it.")) });
    }
    parts
}
