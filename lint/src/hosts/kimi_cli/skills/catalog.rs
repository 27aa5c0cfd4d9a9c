//! The skills in a project's roots, and which wins each name.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::file::SkillFile;
use super::roots::{self, Root};
use crate::workspace::{Place, parallel_map};
use crate::{FileId, Span, Workspace, paths};

/// Files that people keep beside skills, and do not mean as one.
const NOT_MEANT: &[&str] = &["readme", "changelog", "license", "contributing", "agents", "claude", "index"];

pub struct Catalog {
    pub roots: Vec<Root>,
    /// Highest first, those that the host skips too.
    pub skills: Vec<Skill>,
    /// Every skill by its name in lower case, the highest first.
    by_name: FxHashMap<String, Vec<usize>>,
}

pub struct Skill {
    pub place: Place,
    pub file: FileId,
    pub root: usize,
    pub is_flat: bool,
    pub name: String,
    /// None if its file or folder names it.
    pub name_span: Option<Span>,
    /// It is readable UTF-8. A folder's skill that is not stops the host.
    pub is_text: bool,
    is_valid: bool,
}

/// What the host does with a skill.
pub enum Fate<'a> {
    Loaded,
    Dropped,
    LosesName(&'a Skill),
    /// Its copy in a shared root loses, as a generator meant it to.
    ServesAnotherTool(&'a Skill),
    /// The host reads this folder in place of the skill's root.
    Hidden(&'a Path),
}

impl Catalog {
    pub fn load(workspace: &Workspace, project: Option<&Path>) -> Catalog {
        Catalog::of(workspace, roots::find(workspace, project))
    }

    pub fn of(workspace: &Workspace, roots: Vec<Root>) -> Catalog {
        let mut skills = Vec::new();
        for (index, root) in roots.iter().enumerate() {
            let found = parallel_map(&workspace.entries(&root.folder), |entry| Skill::at(workspace, entry, index));
            let (flat, in_folders): (Vec<_>, Vec<_>) = found.into_iter().flatten().partition(|skill| skill.is_flat);
            skills.extend(in_folders.into_iter().chain(flat));
        }
        let mut by_name: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (index, skill) in skills.iter().enumerate() {
            by_name.entry(skill.name.to_lowercase()).or_default().push(index);
        }
        // Those that load go first, so that the winner is found at once.
        for rivals in by_name.values_mut() {
            rivals.sort_by_key(|&index| !skills[index].is_valid || roots[skills[index].root].hidden_by.is_some());
        }
        Catalog { roots, skills, by_name }
    }

    /// Every skill of this name. Those that load come first, and the winner before them.
    pub fn rivals(&self, name: &str) -> impl DoubleEndedIterator<Item = &Skill> + use<'_> {
        self.by_name.get(&name.to_lowercase()).into_iter().flatten().map(|&index| &self.skills[index])
    }

    pub fn loads(&self, skill: &Skill) -> bool {
        skill.is_valid && self.roots[skill.root].hidden_by.is_none()
    }

    pub fn winner(&self, name: &str) -> Option<&Skill> {
        self.rivals(name).next().filter(|skill| self.loads(skill))
    }

    /// In the order of their names.
    pub fn winners(&self) -> Vec<&Skill> {
        let firsts = self.by_name.values().map(|rivals| &self.skills[rivals[0]]);
        let mut winners: Vec<&Skill> = firsts.filter(|skill| self.loads(skill)).collect();
        winners.sort_by_key(|skill| &skill.name);
        winners
    }

    pub fn fate(&self, skill: &Skill) -> Fate<'_> {
        let root = &self.roots[skill.root];
        let winner = self.winner(&skill.name);
        match (winner, &root.hidden_by) {
            (Some(winner), _) if winner.file == skill.file => Fate::Loaded,
            (Some(winner), _) if root.is_shared && winner.root <= skill.root => Fate::ServesAnotherTool(winner),
            (_, Some(folder)) => Fate::Hidden(folder),
            (Some(winner), _) if skill.is_valid => Fate::LosesName(winner),
            _ => Fate::Dropped,
        }
    }

    /// As the prompt has it: the host resolves the links of a root, and not those inside it.
    pub fn printed_path(&self, skill: &Skill) -> PathBuf {
        let root = &self.roots[skill.root].folder;
        root.real.join(skill.place.path.strip_prefix(&root.path).expect("a skill lies in its root"))
    }
}

impl Skill {
    /// The skill that an entry of a root makes.
    fn at(workspace: &Workspace, entry: &Place, root: usize) -> Option<Skill> {
        let (name, is_flat) = (entry.name(), !entry.is_folder());
        let (place, default_name) = if !is_flat {
            (workspace.find(&entry.path.join("SKILL.md")).filter(Place::is_file)?, name)
        } else if paths::has_extension(name, "md") && !name.eq_ignore_ascii_case("SKILL.md") {
            (entry.clone(), paths::stem(name))
        } else {
            return None;
        };
        let document = workspace.read(&place);
        let file = SkillFile::of(&document);
        Some(Skill {
            place,
            file: document.id,
            root,
            is_flat,
            name: file.name.as_deref().unwrap_or(default_name).to_owned(),
            name_span: file.name.as_ref().map(|name| name.span),
            is_text: document.fault.is_none(),
            is_valid: file.is_loaded(),
        })
    }

    /// Its name, or where it has none the first line.
    pub fn span(&self, workspace: &Workspace) -> Span {
        self.name_span.unwrap_or_else(|| workspace.document(self.file).first_line())
    }

    /// A note such as `README.md`, which the host takes for a skill.
    pub fn is_unintended(&self) -> bool {
        self.is_flat && self.name_span.is_none() && NOT_MEANT.contains(&&*self.name.to_lowercase())
    }
}
