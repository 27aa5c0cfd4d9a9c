//! Skills: which files the hosts read as one, and which of them keeps each name.

mod answers;
mod body;
mod erased_text;
mod keys;
mod links;
mod rivals;
mod scan;
mod skill;
mod strays;
mod switches;

use std::sync::OnceLock;

use promptls_schemas::FileKind;
use promptls_schemas::family::SkillFormat;
use rustc_hash::FxHashSet;

pub use self::answers::{describe_skill_variable, skill_variable_candidates};
pub use self::skill::{Outcome, Skill, start_within};
pub use self::switches::{Selector, Switch, Switches};
use super::layout::{Root, touches};
use super::promises::{self, Promiser};
use super::roster::Roster;
use super::scope::Scope;
use super::unread::Unread;
use crate::hosts::Inventory;
use crate::targets::Targets;
use crate::workspace::parallel_map;
use crate::{Document, Fault, FileId, Workspace};

/// The skills under some roots. They are read only once a check or a question needs them.
pub struct SkillCatalog {
    format: &'static SkillFormat,
    roots: Vec<Root>,
    switches: Switches,
    skills: OnceLock<Roster<Skill>>,
    /// Whether the targets touch its files, so that it claims and checks them.
    is_checked: bool,
    strays: Vec<Unread>,
    stray_files: FxHashSet<FileId>,
}

impl SkillCatalog {
    /// A catalog that only answers questions.
    pub fn unchecked(roots: Vec<Root>, format: &'static SkillFormat) -> SkillCatalog {
        let skills = OnceLock::new();
        SkillCatalog {
            format,
            roots,
            switches: Switches::default(),
            skills,
            is_checked: false,
            strays: Vec::new(),
            stray_files: FxHashSet::default(),
        }
    }

    pub fn load(
        workspace: &Workspace,
        targets: &Targets,
        roots: Vec<Root>,
        format: &'static SkillFormat,
        inventory: &mut Inventory,
    ) -> SkillCatalog {
        SkillCatalog::unchecked(roots, format).checked(workspace, targets, inventory)
    }

    pub fn with_switches(self, switches: Switches) -> SkillCatalog {
        SkillCatalog { switches, ..self }
    }

    /// Claims its files, if the targets touch them.
    pub fn checked(mut self, workspace: &Workspace, targets: &Targets, inventory: &mut Inventory) -> SkillCatalog {
        self.is_checked = self.concerns(workspace, targets);
        if !self.is_checked {
            return self;
        }
        for skill in self.judged(workspace) {
            inventory.add(skill.file(), skill.kind);
            if let Some(config) = self.roots[skill.root].named_by {
                inventory.refer(config, skill.file());
            }
        }
        self.strays = strays::find(workspace, targets, &self.roots, self.format, self.skills(workspace));
        for stray in &self.strays {
            stray.claim(inventory);
            self.stray_files.insert(stray.file);
        }
        self
    }

    fn concerns(&self, workspace: &Workspace, targets: &Targets) -> bool {
        let mut reals = Vec::new();
        for root in self.roots.iter().filter(|root| root.standing.is_judged) {
            reals.push(root.folder.real.clone());
            reals.extend(root.named_by.map(|config| workspace.document(config).path.clone()));
            // A skill may be linked into a root from anywhere, and be opened where it really lies.
            let entries = workspace.entries(&root.folder);
            reals.extend(entries.iter().filter(|entry| entry.is_link).map(|entry| entry.real.clone()));
        }
        !reals.is_empty() && touches(targets, reals.iter().map(|real| &**real))
    }

    pub fn roots(&self) -> &[Root] {
        &self.roots
    }

    /// Every file that is read as a skill, valid or not. Names are in lower case.
    pub fn skills(&self, workspace: &Workspace) -> &Roster<Skill> {
        self.skills.get_or_init(|| scan::read(workspace, &self.roots, self.format, &self.switches))
    }

    /// The skills that have their names in `project`, of any type.
    pub fn offered(&self, workspace: &Workspace, project: Option<usize>) -> Vec<&Skill> {
        self.skills(workspace).holders(project)
    }

    fn judged(&self, workspace: &Workspace) -> impl Iterator<Item = &Skill> + use<'_> {
        self.skills(workspace).all().iter().filter(|skill| skill.standing.is_judged)
    }

    /// Whether it claimed `file`.
    pub fn has_file(&self, file: FileId) -> bool {
        self.stray_files.contains(&file) || (self.is_checked && self.skill_in(file).is_some())
    }

    fn skill_in(&self, file: FileId) -> Option<&Skill> {
        self.skills.get()?.in_file(file)
    }

    /// Every fault but those of [`SkillCatalog::check_body`].
    pub fn check(&self, workspace: &Workspace) -> Vec<Fault> {
        if !self.is_checked {
            return Vec::new();
        }
        let judged: Vec<&Skill> = self.judged(workspace).collect();
        let mut faults = rivals::check(&judged, self.skills(workspace), &self.roots);
        // What else is odd about a file that is never used does not matter.
        let used: Vec<&Skill> = judged.into_iter().filter(|skill| !skill.loses_name()).collect();
        let own =
            parallel_map(&used, |skill| check_frontmatter(&workspace.document(skill.file()), skill.kind, self.format));
        faults.extend(own.into_iter().flatten());
        faults.extend(self.unkept_promises(workspace, &used));
        faults.extend(used.iter().filter_map(|skill| keys::unintended(workspace, skill)));
        faults.extend(self.strays.iter().map(|stray| stray.fault(workspace)));
        faults
    }

    fn unkept_promises(&self, workspace: &Workspace, skills: &[&Skill]) -> Vec<Fault> {
        let mut files = Vec::new();
        for skill in skills {
            let serves_others = self.roots[skill.root].is_shared() || skill.standing.scope == Scope::Plugin;
            files.push(Promiser { kind: skill.kind, frontmatter: &skill.frontmatter, root: skill.root, serves_others });
        }
        promises::check(workspace, &files, self.format.unkept_promises)
    }

    /// The faults in the prose of a skill or a command, whether or not it is in this catalog.
    pub fn check_body(&self, workspace: &Workspace, document: &Document, kind: &'static FileKind) -> Vec<Fault> {
        let skill = self.skill_in(document.id);
        if self.stray_files.contains(&document.id) || skill.is_some_and(Skill::loses_name) {
            return Vec::new();
        }
        let mut faults = body::check(document, kind, self.format).to_vec();
        if kind == self.format.in_folder {
            let reached_in = skill.map(|skill| skill.place.parent());
            faults.extend(links::check(workspace, document, kind, reached_in));
        }
        faults
    }
}

/// A fingerprint of all that a catalog reads of a skill's prose.
pub fn body_facts(document: &Document, kind: &FileKind, format: &SkillFormat) -> Option<u64> {
    let description = if kind == format.flat { skill::first_line(document, kind) } else { None };
    super::frontmatter::body_facts(document, kind, description.as_deref())
}

/// The faults of a skill or a command outside its prose. [`SkillCatalog::check`] has them for its own skills.
pub fn check_frontmatter(document: &Document, kind: &'static FileKind, format: &SkillFormat) -> Vec<Fault> {
    let mut faults = skill::verdict(document, kind, format).faults.clone();
    faults.extend(keys::check(document, kind, format));
    faults
}
