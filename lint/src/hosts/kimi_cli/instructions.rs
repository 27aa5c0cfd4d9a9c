//! `AGENTS.md`: which files the host reads, and how much of each fits.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use promptls_schemas::kimi_cli::INSTRUCTIONS_BYTES;

use super::{discover, python};
use crate::hosts::is_in_use;
use crate::hosts::session::instructions::{SEPARATOR, folders, heading};
use crate::syntax::{Style, Text};
use crate::targets::Targets;
use crate::workspace::Place;
use crate::{FileId, Host, Workspace, paths};

pub type InstructionFiles = BTreeMap<FileId, InstructionFile>;

pub enum InstructionFile {
    Read {
        /// The nearest working directory that gets it.
        folder: PathBuf,
        /// No other file in that folder takes from the budget.
        is_alone: bool,
    },
    /// The host has no user-level file.
    InHome,
}

/// One file's share of `KIMI_AGENTS_MD`.
pub struct Share {
    pub place: Place,
    pub kept: Text,
    pub is_cut: bool,
}

/// The files that the host reads in one folder on the way from the project's root to the working directory.
pub fn in_folder(workspace: &Workspace, folder: &Path) -> Vec<Place> {
    let file = |folder: &Path, name: &str| workspace.find(&folder.join(name)).filter(Place::is_file);
    let own = file(&folder.join(Host::KimiCli.folder()), "AGENTS.md");
    own.into_iter().chain(file(folder, "AGENTS.md").or_else(|| file(folder, "agents.md"))).collect()
}

/// For a session in `folder`, from the root down. The budget is spent from the last file backwards.
pub fn shares(workspace: &Workspace, folder: &Path) -> Vec<Share> {
    let files: Vec<Place> = folders(workspace, folder).iter().flat_map(|folder| in_folder(workspace, folder)).collect();
    let mut shares = Vec::new();
    let mut room = INSTRUCTIONS_BYTES;
    for place in files.into_iter().rev() {
        let document = workspace.read(&place);
        let whole =
            python::read_as_text(&Text::verbatim(&document, python::stripped_range(&document.text), Style::Block));
        if whole.is_empty() {
            continue;
        }
        let separator = if shares.is_empty() { "" } else { SEPARATOR };
        room = room.saturating_sub(heading(&place.path).len() + separator.len());
        let kept = whole.part(python::stripped_range(&whole[..whole.floor_char_boundary(room)]));
        room -= kept.len();
        shares.push(Share { place, is_cut: kept.len() < whole.len(), kept });
    }
    shares.reverse();
    shares
}

pub fn load(workspace: &Workspace, targets: &Targets) -> InstructionFiles {
    let settings = &workspace.settings;
    let has_the_name = |file: &&Place| discover::ends_with(file, "agents.md") && file.name().len() == "agents.md".len();
    let mut candidates: Vec<Place> = targets.files.iter().filter(has_the_name).cloned().collect();
    if targets.given.is_empty() {
        candidates
            .extend(folders(workspace, &settings.working_dir).iter().flat_map(|folder| in_folder(workspace, folder)));
    }
    let default_home = settings.user_home.as_ref().map(|home| home.join(Host::KimiCli.folder()));
    let homes = [settings.home(Host::KimiCli), default_home];
    let mut files = InstructionFiles::new();
    for file in &candidates {
        if homes.iter().flatten().any(|home| home == file.parent()) {
            files.insert(workspace.read(file).id, InstructionFile::InHome);
        } else if let Some(read) = as_read(workspace, targets, file) {
            files.entry(workspace.read(file).id).or_insert(read);
        }
    }
    files
}

fn as_read(workspace: &Workspace, targets: &Targets, file: &Place) -> Option<InstructionFile> {
    let mut folder = file.parent();
    if paths::name(folder) == Host::KimiCli.folder() {
        folder = folder.parent()?;
    } else {
        let site = discover::site_of(workspace, targets, file);
        // Nobody starts Kimi CLI inside another tool's folder, such as `.codex`.
        let below = folder.strip_prefix(&site.project).unwrap_or(Path::new(""));
        let is_other_tools = below.iter().any(|name| name.as_encoded_bytes().starts_with(b"."))
            || discover::is_in_other_host(workspace, folder);
        if site.is_user_home || is_other_tools || !is_in_use(workspace, Host::KimiCli, &site) {
            return None;
        }
    }
    let read = in_folder(workspace, folder);
    let is_read = read.iter().any(|read| read.path == file.path);
    is_read.then(|| InstructionFile::Read { folder: folder.to_owned(), is_alone: read.len() == 1 })
}
