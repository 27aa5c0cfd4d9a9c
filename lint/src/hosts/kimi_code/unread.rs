//! Files that Kimi Code never reads, although their authors expect it to: Kimi CLI's leftovers, and commands.

use std::path::{Path, PathBuf};

use promptls_schemas::kimi_code::SKILLS;
use rustc_hash::FxHashSet;

use super::home::Home;
use super::instructions::{self, Instructions};
use super::{HOST, KimiCode};
use crate::fault::{Cause, Wording};
use crate::hosts::family::agent_files;
use crate::hosts::family::layout::Root;
use crate::hosts::family::repeats::{self, same_goes_for};
use crate::hosts::family::roster::Contender;
use crate::hosts::family::scope::{Scope, Standing};
use crate::hosts::family::skills::SkillCatalog;
use crate::hosts::skill_moves;
use crate::targets::Site;
use crate::wording::code;
use crate::{Fault, FileId, Host, Move, Span, Workspace, rules, say};

const PREDECESSOR: Host = Host::KimiCli;

/// What `kimi migrate` leaves in the old home.
const MIGRATION_MARK: &str = ".migrated-to-kimi-code";

pub struct Ignored {
    pub file: FileId,
    pub why: Why,
}

/// Each holds the folder that the file lies in, and for a leftover where it belongs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Why {
    Command { folder: PathBuf },
    LeftoverSkill { folder: PathBuf, belongs_in: PathBuf },
    LeftoverInstructions { folder: PathBuf, belongs_in: PathBuf },
}

pub fn find(workspace: &Workspace, host: &KimiCode) -> Vec<Ignored> {
    let mut found = commands(workspace, host);
    let settings = &workspace.settings;
    let home = &host.homes[0];
    let is_only_host = settings.hosts.contains(&HOST) && !settings.hosts.contains(&PREDECESSOR);
    if let (Some(old), Some(new)) = (settings.home(PREDECESSOR), settings.home(HOST))
        && (is_only_host || workspace.find(&old.join(MIGRATION_MARK)).is_some())
    {
        found.extend(Leftovers { workspace, home, project: None, old: &old, new: &new }.find());
    }
    if is_only_host {
        for (index, Site { folder, .. }) in home.layout.projects.iter().enumerate() {
            let (old, new) = (folder.join(PREDECESSOR.folder()), folder.join(HOST.folder()));
            found.extend(Leftovers { workspace, home, project: Some(index), old: &old, new: &new }.find());
        }
    }
    found
}

/// Only plugins have commands.
fn commands(workspace: &Workspace, host: &KimiCode) -> Vec<Ignored> {
    let named: FxHashSet<FileId> = host.plugins().flat_map(|plugin| plugin.commands.iter().copied()).collect();
    let mut found = Vec::new();
    for home in &host.homes {
        for own in home.layout.own_folders() {
            let Some(folder) = workspace.find_folder(&own.join("commands")) else { continue };
            if host.catalogs().flat_map(SkillCatalog::roots).any(|root| root.folder.real == folder.real) {
                continue;
            }
            for place in agent_files::scan(workspace, &folder, &|_| false) {
                let file = workspace.read(&place).id;
                // A link to another tool's commands serves that tool, and its files are that tool's.
                if !named.contains(&file) && !folder.is_link && !place.is_link {
                    found.push(Ignored { file, why: Why::Command { folder: folder.path.to_path_buf() } });
                }
            }
        }
    }
    found
}

/// A folder of Kimi CLI, beside the one that Kimi Code reads in its place.
struct Leftovers<'a> {
    workspace: &'a Workspace,
    home: &'a Home,
    project: Option<usize>,
    old: &'a Path,
    new: &'a Path,
}

impl Leftovers<'_> {
    fn find(&self) -> Vec<Ignored> {
        self.skills().into_iter().chain(self.instructions()).collect()
    }

    /// Those of which Kimi Code gets no copy.
    fn skills(&self) -> Vec<Ignored> {
        let Some(folder) = self.workspace.find_folder(&self.old.join("skills")) else { return Vec::new() };
        let why = Why::LeftoverSkill { folder: folder.path.to_path_buf(), belongs_in: self.new.join("skills") };
        let root = Root { folder, standing: Standing::everywhere(Scope::User), named_by: None };
        let left = SkillCatalog::unchecked(vec![root], &SKILLS);
        let read = self.home.skills.skills(self.workspace);
        let mut lost = Vec::new();
        for skill in left.skills(self.workspace).all() {
            if read.in_file(skill.file()).is_none() && read.find(&skill.key(), self.project).is_none() {
                lost.push(Ignored { file: skill.file(), why: why.clone() });
            }
        }
        lost
    }

    fn instructions(&self) -> Option<Ignored> {
        let left = Instructions::at(self.workspace, self.old.join(instructions::FILE_NAME))?;
        let working_dir = self.project.map(|index| self.home.layout.projects[index].folder.as_path());
        let read = instructions::read(self.workspace, &self.home.layout, working_dir);
        let text = left.text.with_line_feeds();
        if read.iter().any(|copy| copy.text.with_line_feeds().contains(&*text)) {
            return None;
        }
        let why = Why::LeftoverInstructions { folder: self.old.to_owned(), belongs_in: self.new.to_owned() };
        Some(Ignored { file: left.text.span.file, why })
    }
}

pub fn check(workspace: &Workspace, ignored: &[Ignored]) -> Vec<Fault> {
    let causes: Vec<&Why> = ignored.iter().map(|ignored| &ignored.why).collect();
    let mut faults = Vec::new();
    for (ignored, occurrence) in ignored.iter().zip(repeats::fold(&causes)) {
        let cause = NeverRead { why: ignored.why.clone(), others: occurrence.others };
        let span = workspace.document(ignored.file).first_line();
        faults.push(Fault::new(&rules::NEVER_LOADED, span, cause).with_severity(occurrence.severity));
    }
    faults
}

impl Why {
    pub fn reason(&self, workspace: &Workspace) -> String {
        let show = |path: &Path| code(workspace.settings.show(path));
        match self {
            Why::Command { folder } => say!(
                "Kimi Code takes commands only from plugins, so it reads nothing in {folder}. Make this a skill, or name the folder in a plugin's `commands`.",
                folder = show(folder)
            ),
            Why::LeftoverSkill { folder, belongs_in } => say!(
                "Kimi Code does not read {folder}, which is Kimi CLI's, so the model never hears of this skill. Move it to {target}.",
                folder = show(folder),
                target = show(belongs_in)
            ),
            Why::LeftoverInstructions { folder, belongs_in } => say!(
                "Kimi Code does not read {folder}, which is Kimi CLI's, so these instructions never reach the model. Move the file to {target}.",
                folder = show(folder),
                target = show(belongs_in)
            ),
        }
    }
}

#[derive(Debug)]
struct NeverRead {
    why: Why,
    others: usize,
}

impl Cause for NeverRead {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let document = workspace.document(span.file);
        let moved = match &self.why {
            Why::Command { .. } => None,
            Why::LeftoverSkill { belongs_in, .. } => Some(skill_moves::into_root(&document, belongs_in)),
            Why::LeftoverInstructions { belongs_in, .. } => Some(Move::into_folder(&document.path, belongs_in)),
        };
        Wording::new(self.why.reason(workspace)).and(same_goes_for(self.others)).moves(moved)
    }
}
