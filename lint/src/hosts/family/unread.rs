//! Files that were written for a host and lie where it never looks.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use promptls_schemas::FileKind;

use super::agent_files::{DEPTH, targets_under};
use super::layout::{Layout, Root};
use crate::fault::{Cause, Wording};
use crate::hosts::{FileStatus, FileUse, Inventory, skill_moves};
use crate::syntax::frontmatter::Fences;
use crate::targets::{Site, Targets};
use crate::wording::code;
use crate::workspace::Place;
use crate::{Fault, FileId, Host, Move, Span, Workspace, paths, rules, say, syntax};

/// Its prose is not checked, since it reaches nobody.
#[derive(Clone, Debug)]
pub struct Unread {
    pub file: FileId,
    pub host: Host,
    /// What it was meant to be, unless it is read and claimed as that by other means.
    pub kind: Option<&'static FileKind>,
    pub why: Why,
}

#[derive(Clone, Debug)]
pub enum Why {
    ProjectConfig {
        home: PathBuf,
    },
    ProjectSystemFile,
    NestedHostFolder {
        folder: PathBuf,
    },
    NameIsNotUnicode,
    AgentExtension,
    AgentTooDeep,
    /// In `agent/`, not `agents/`.
    SingularFolder,
    Skill {
        name: String,
        why: WhySkill,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum WhySkill {
    DirectlyInRoot,
    HiddenByFolder,
    LinkedFlatFile,
    Extension,
    TooDeep,
    InsideAnother,
    Miscased,
    Misnamed,
}

impl Unread {
    pub fn new(file: FileId, kind: &'static FileKind, why: Why) -> Unread {
        Unread { file, host: kind.host, kind: Some(kind), why }
    }

    pub fn claim(&self, inventory: &mut Inventory) {
        if let Some(kind) = self.kind {
            inventory.add(self.file, kind);
        }
    }

    pub fn fault(&self, workspace: &Workspace) -> Fault {
        Fault::new(&rules::NEVER_LOADED, workspace.document(self.file).first_line(), self.clone())
    }

    pub fn file_use(&self, workspace: &Workspace) -> FileUse {
        FileUse { file: self.file, status: FileStatus::Unread, reason: Some(self.reason(workspace)) }
    }

    pub fn reason(&self, workspace: &Workspace) -> String {
        let host = self.host.title();
        let show = |path: &PathBuf| code(workspace.settings.show(path));
        match &self.why {
            Why::ProjectConfig { home } => say!(
                "{host} has no project-level config.toml: it reads only the one in {home}. Move these settings there, or point {variable} at this folder.",
                host,
                home = show(home),
                variable = code(self.host.home_variable())
            ),
            Why::ProjectSystemFile => say!(
                "{host} reads SYSTEM.md only from its home, never from a project. Move it there, or write an agent named `agent` in this project.",
                host
            ),
            Why::NestedHostFolder { folder } => say!(
                "{host} looks for {name} only at the root of the repository, so it reads nothing in {folder}. Move it there, unless it is a template.",
                host,
                name = code(self.host.folder()),
                folder = show(folder)
            ),
            Why::NameIsNotUnicode => {
                say!("This file's path is not valid Unicode, so {host} cannot open it. Rename it.", host)
            }
            Why::AgentExtension => say!("{host} reads only files that end in lower-case `.md`. Rename this one.", host),
            Why::AgentTooDeep => say!("{host} reads agents at most 8 folders below a root. Move this one up.", host),
            Why::SingularFolder => say!("{host} reads agents from `agents`, not `agent`. Rename the folder.", host),
            Why::Skill { name, why } => why.reason(host, code(name)),
        }
    }
}

impl Cause for Unread {
    fn word(&self, _: Span, workspace: &Workspace) -> Wording {
        Wording::new(self.reason(workspace)).moves(self.moves(workspace))
    }
}

impl Unread {
    fn moves(&self, workspace: &Workspace) -> Vec<Move> {
        let document = workspace.document(self.file);
        let file = &*document.path;
        let above = |name: &str| file.ancestors().skip(1).find(|folder| paths::name(folder) == name);
        Vec::from_iter(match &self.why {
            Why::SingularFolder => return above("agent").map(|folder| to_plural(folder, file)).unwrap_or_default(),
            Why::AgentExtension | Why::Skill { why: WhySkill::Extension, .. } => Some(Move::to_extension(file, "md")),
            Why::AgentTooDeep => above("agents").map(|root| Move::into_folder(file, root)),
            Why::NestedHostFolder { folder } => {
                workspace.repository(folder).map(|root| Move::into_folder(folder, &root))
            }
            Why::Skill { why: WhySkill::DirectlyInRoot, .. } => skill_moves::into_own_folder(&document),
            Why::Skill { why: WhySkill::TooDeep, .. } => skill_moves::up_to_root(&document),
            Why::Skill { why: WhySkill::Miscased | WhySkill::Misnamed, .. } => {
                Some(skill_moves::to_exact_name(&document))
            }
            _ => None,
        })
    }
}

/// Renames a folder `agent`. Where `agents` is there already, only this file goes.
fn to_plural(folder: &Path, file: &Path) -> Vec<Move> {
    let whole = Move::renaming(folder, "agents");
    let alone = Move::into_folder(file, &whole.to);
    vec![whole, alone]
}

impl WhySkill {
    fn reason(self, host: &str, file: String) -> String {
        match self {
            WhySkill::DirectlyInRoot => say!(
                "{file} is not loaded: {host} ignores a SKILL.md that lies directly in a skills folder. Move it into a folder of its own.",
                file,
                host
            ),
            WhySkill::HiddenByFolder => say!(
                "{file} is not loaded: {host} prefers the skill in the folder of the same name. Rename or remove one.",
                file,
                host
            ),
            WhySkill::LinkedFlatFile => say!(
                "{file} is not loaded: {host} follows a link to a flat skill only in the user's folders. Link a skill folder, or copy the file.",
                file,
                host
            ),
            WhySkill::Extension => say!(
                "{file} is not loaded: {host} reads only files that end in lower-case `.md`. Rename this one.",
                file,
                host
            ),
            WhySkill::TooDeep => {
                say!("{file} is not loaded: {host} looks at most 8 folders deep. Move this skill up.", file, host)
            }
            WhySkill::InsideAnother => say!(
                "{file} is not loaded: {host} does not look inside another skill's folder. Move this skill out, or set `has-sub-skill: true` in the outer one.",
                file,
                host
            ),
            WhySkill::Miscased => say!(
                "{file} is not loaded: {host} looks for the exact name `SKILL.md` where file names have case. Rename this file.",
                file,
                host
            ),
            WhySkill::Misnamed => say!(
                "{file} is not loaded: {host} takes a folder's skill only from `SKILL.md`. Rename this file.",
                file,
                host
            ),
        }
    }
}

/// What lies in a project's folder and belongs in a home or at the repository's root. `system` is SYSTEM.md's kind.
pub fn misplaced(workspace: &Workspace, targets: &Targets, layout: &Layout, system: &'static FileKind) -> Vec<Unread> {
    let host = layout.host;
    let mut found = Vec::new();
    if let (Some(folder), Some(home)) = (&layout.home, &layout.passed_over_for)
        && let Some(config) = workspace.read_path(&folder.join("config.toml"))
    {
        found.push(Unread { file: config.id, host, kind: None, why: Why::ProjectConfig { home: home.clone() } });
    }
    for site in &layout.projects {
        let folder = site.folder.join(host.folder());
        if workspace.find_folder(&folder).is_none() {
            continue;
        }
        if let Some(file) = workspace.find(&folder.join("SYSTEM.md")).filter(Place::is_file) {
            found.push(Unread::new(workspace.read(&file).id, system, Why::ProjectSystemFile));
        }
        if !is_nested(targets, site) {
            continue;
        }
        let roots = [folder.join("agents"), folder.join("skills")];
        if let Some(first) = roots.iter().find_map(|root| targets.files_under(root).find(|file| is_markdown(file))) {
            let why = Why::NestedHostFolder { folder };
            found.push(Unread { file: workspace.read(first).id, host, kind: None, why });
        }
    }
    found
}

/// A folder that is checked by name is taken for a project of its own, such as a sample or a starter kit.
fn is_nested(targets: &Targets, site: &Site) -> bool {
    site.folder != site.project && targets.given.iter().all(|given| *given.path != *site.folder)
}

fn is_markdown(file: &Place) -> bool {
    file.path.as_os_str().as_encoded_bytes().ends_with(b".md")
}

/// The files with frontmatter that the scan for agents passes over for their name or their depth.
pub fn stray_agents(workspace: &Workspace, targets: &Targets, roots: &[Root], kind: &'static FileKind) -> Vec<Unread> {
    let may_be_unread = |file: &Place, root: &Root| match file.path.to_str() {
        Some(path) if path.ends_with(".md") => {
            let below = &path.as_bytes()[root.folder.path.as_os_str().len()..];
            memchr::memchr_iter(MAIN_SEPARATOR as u8, below).count() > DEPTH
        }
        Some(path) => paths::has_extension(path, "md"),
        None => is_markdown(file),
    };
    let mut found = Vec::new();
    for (file, root, depth) in targets_under(targets, roots, may_be_unread) {
        let why = if file.path.strip_prefix(&root.folder.path).is_ok_and(|below| below.to_str().is_none()) {
            Why::NameIsNotUnicode
        } else if !is_markdown(file) {
            Why::AgentExtension
        } else if depth > DEPTH {
            Why::AgentTooDeep
        } else {
            continue;
        };
        let document = workspace.read(file);
        if syntax::parse(&document, kind.syntax).fences != Fences::Absent {
            found.push(Unread::new(document.id, kind, why));
        }
    }
    found
}

/// The agents in a folder `agent` of the host's home or of its folder in a project.
pub fn in_singular_folder(
    workspace: &Workspace,
    layout: &Layout,
    roots: &[Root],
    kind: &'static FileKind,
) -> Vec<Unread> {
    let mut found = Vec::new();
    for folder in layout.own_folders() {
        let Some(folder) = workspace.find_folder(&folder.join("agent")) else { continue };
        if roots.iter().any(|root| root.folder.real == folder.real) {
            continue;
        }
        for file in super::agent_files::scan(workspace, &folder, &|_| false) {
            let document = workspace.read(&file);
            if syntax::parse(&document, kind.syntax).fences != Fences::Absent {
                found.push(Unread::new(document.id, kind, Why::SingularFolder));
            }
        }
    }
    found
}
