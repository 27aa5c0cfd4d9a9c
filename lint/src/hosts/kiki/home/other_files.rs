//! Kiki's files that nothing else depends on: commands, hook rules, projects' settings, and those that the user names.

use std::path::PathBuf;

use promptls_schemas::FileKind;
use promptls_schemas::kiki::{COMMAND, CONFIG, FLAT_SKILL, HOOK_RULES, PERSONA, PROJECT_SETTINGS, SKILL};

use crate::hosts::family::layout::Layout;
use crate::hosts::kiki::config::Config;
use crate::hosts::kiki::keys::texts_at;
use crate::hosts::kiki::lookup::Lookup;
use crate::workspace::Place;
use crate::{FileId, Host, Workspace, limits, paths, syntax};

pub struct OtherFile {
    pub file: FileId,
    pub place: Place,
    pub kind: &'static FileKind,
}

impl OtherFile {
    /// What a Markdown file that the user named is, unless it is a profile.
    pub fn requested(workspace: &Workspace, file: &Place) -> Option<OtherFile> {
        let kind = match (file.name(), paths::name(file.parent())) {
            ("SKILL.md", _) => &SKILL,
            ("persona.md", _) => &PERSONA,
            (_, "skills") => &FLAT_SKILL,
            _ => return None,
        };
        Some(OtherFile::new(workspace, file, kind))
    }

    fn new(workspace: &Workspace, place: &Place, kind: &'static FileKind) -> OtherFile {
        OtherFile { file: workspace.read(place).id, place: place.clone(), kind }
    }
}

pub fn find(lookup: Lookup, layout: &Layout, config: &Config) -> Vec<OtherFile> {
    let workspace = lookup.workspace;
    let mut found = Vec::new();
    for commands in layout.own_folders().iter().filter_map(|folder| workspace.find_folder(&folder.join("commands"))) {
        let entries = workspace.entries(&commands);
        let files = entries.iter().filter(|file| !file.is_folder() && file.name().ends_with(".md"));
        found.extend(files.map(|file| OtherFile::new(workspace, file, &COMMAND)));
    }
    let mut hook_files: Vec<PathBuf> = config.files.iter().flat_map(|&file| hook_includes(workspace, file)).collect();
    for folder in layout.projects.iter().map(|site| site.folder.join(Host::Kiki.folder())) {
        let settings = workspace.find(&folder.join("local.toml")).filter(Place::is_file);
        found.extend(settings.map(|file| OtherFile::new(workspace, &file, &PROJECT_SETTINGS)));
        hook_files.push(folder.join("hooks.toml"));
    }
    let first_hook_file = found.len();
    while let Some(path) = hook_files.pop() {
        let Some(place) = workspace.find(&path).filter(Place::is_file) else { continue };
        let rules = OtherFile::new(workspace, &place, &HOOK_RULES);
        let known = &found[first_hook_file..];
        let is_new = known.iter().all(|other| other.file != rules.file) && !config.files.contains(&rules.file);
        if is_new && known.len() < limits::NAMES_COMPARED {
            hook_files.extend(hook_includes(workspace, rules.file));
            found.push(rules);
        }
    }
    found
}

/// The files of hook rules that `file` lists, as far as they lie in its folder.
fn hook_includes(workspace: &Workspace, file: FileId) -> Vec<PathBuf> {
    let document = workspace.document(file);
    let table = syntax::parse(&document, CONFIG.syntax).table();
    let Some(folder) = document.path.parent() else { return Vec::new() };
    let written = texts_at(&table, &["hooks", "files"]).chain(texts_at(&table, &["files"]));
    let written = written.filter(|path| paths::has_extension(path, "toml"));
    written.map(|path| paths::join(folder, &**path)).filter(|path| path.starts_with(folder)).collect()
}
