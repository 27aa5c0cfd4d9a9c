//! Reading the skills under some roots, in the order in which they claim names.

use std::path::Path;
use std::sync::Arc;

use promptls_schemas::FileKind;
use promptls_schemas::family::SkillFormat;
use rustc_hash::FxHashSet;

use super::skill::{self, Outcome, Skill};
use super::switches::Switches;
use crate::hosts::family::agent_files::{DEPTH, is_hidden};
use crate::hosts::family::layout::Root;
use crate::hosts::family::names::Name;
use crate::hosts::family::roster::{Contender, Roster};
use crate::hosts::family::scope::Scope;
use crate::hosts::family::unread::WhySkill;
use crate::workspace::{Place, parallel_map};
use crate::{Workspace, syntax};

pub const SKILL_FILE: &str = "SKILL.md";

pub fn read(workspace: &Workspace, roots: &[Root], format: &'static SkillFormat, switches: &Switches) -> Roster<Skill> {
    let mut skills: Roster<Skill> = Roster::default();
    for (index, root) in roots.iter().enumerate() {
        let mut scan = Scan { workspace, format, root, index, entered: FxHashSet::default(), found: Vec::new() };
        if root.folder.is_folder() {
            scan.folder(&root.folder, 0, None);
        } else {
            scan.found.push(scan.skill(&root.folder, format.in_folder));
        }
        for mut skill in scan.found {
            if skill.outcome == Outcome::Loaded
                && let Some(holder) = skills.taken_in_scope(&skill.key(), skill.standing)
            {
                // A second link to the same file adds nothing.
                if holder.file() == skill.file() {
                    continue;
                }
                skill.outcome = skills.index_of_file(holder.file()).map_or(Outcome::Loaded, Outcome::LosesName);
            }
            skills.push(skill);
        }
    }
    switch_off(skills.all_mut(), switches);
    skills
}

/// This comes last, since a skill that is switched off still keeps its name from the others of its scope.
fn switch_off(skills: &mut [Skill], switches: &Switches) {
    for index in 0..skills.len() {
        let skill = &skills[index];
        skills[index].outcome = match skill.outcome {
            Outcome::Loaded if switches.turn_off(&skill.key(), Some(&skill.place.real)) => Outcome::SwitchedOff,
            Outcome::LosesName(winner) if skills[winner].outcome == Outcome::SwitchedOff => Outcome::BehindSwitchedOff,
            other => other,
        };
    }
}

struct Scan<'a> {
    workspace: &'a Workspace,
    format: &'static SkillFormat,
    root: &'a Root,
    index: usize,
    /// Links can lead to a folder many times over, and a second visit would only repeat its names.
    entered: FxHashSet<Arc<Path>>,
    found: Vec<Skill>,
}

impl Scan<'_> {
    /// `parent` is the name of the nearest skill above.
    fn folder(&mut self, folder: &Place, depth: usize, parent: Option<&str>) {
        if depth > DEPTH || !self.entered.insert(folder.real.clone()) {
            return;
        }
        let entries = self.workspace.entries(folder);
        let children: Vec<&Place> =
            entries.iter().filter(|entry| entry.is_folder() && !entry.name().is_empty()).collect();
        let skills = parallel_map(&children, |child| self.skill_of_folder(child, parent));

        let mut below = Vec::new();
        for (child, skill) in children.into_iter().zip(skills) {
            match &skill {
                _ if is_hidden(child.name()) => {}
                None => below.push((child, parent.map(Into::into))),
                Some(skill) if has_children(skill) => below.push((child, Some(skill.name.text.clone()))),
                Some(_) => {}
            }
            self.found.extend(skill);
        }
        if depth == 0 {
            self.files_in_root(&entries);
        }
        for (child, parent) in below {
            self.folder(child, depth + 1, parent.as_deref());
        }
    }

    fn skill_of_folder(&self, folder: &Place, parent: Option<&str>) -> Option<Skill> {
        let file = self.skill_file(folder)?;
        let mut skill = self.skill(&file, self.format.in_folder);
        if let Some(parent) = parent {
            skill.is_sub_skill = true;
            if !skill.name.text.strip_prefix(parent).is_some_and(|rest| rest.starts_with('.')) {
                skill.name = Name::implied(&format!("{parent}.{}", skill.name.text), skill.name.span);
            }
        }
        Some(skill)
    }

    /// The hosts open the file by name, so `skill.md` serves on a disk that ignores letter case.
    fn skill_file(&self, folder: &Place) -> Option<Place> {
        let entries = self.workspace.entries(folder);
        let files = || entries.iter().filter(|entry| !entry.is_folder());
        if let Some(exact) = files().find(|file| file.name() == SKILL_FILE) {
            return Some(exact.clone());
        }
        let miscased = files().find(|file| file.name().eq_ignore_ascii_case(SKILL_FILE))?;
        self.workspace.find(&folder.path.join(SKILL_FILE))?;
        Some(miscased.clone())
    }

    fn files_in_root(&mut self, entries: &[Place]) {
        let is_read = |file: &&Place| {
            !file.is_folder()
                && file.name().ends_with(".md")
                && why_unread_in_root(self.workspace, file, self.root, self.format).is_none()
        };
        let files: Vec<&Place> = entries.iter().filter(is_read).collect();
        let skills = parallel_map(&files, |file| {
            self.skill(file, if file.name() == SKILL_FILE { self.format.in_folder } else { self.format.flat })
        });
        self.found.extend(skills);
    }

    fn skill(&self, file: &Place, kind: &'static FileKind) -> Skill {
        let document = self.workspace.read(file);
        let frontmatter = syntax::parse(&document, kind.syntax).table();
        let is_refused = skill::verdict(&document, kind, self.format).refuses_file();
        Skill {
            name: Name::of(file, &document, &frontmatter),
            place: file.clone(),
            kind,
            frontmatter,
            standing: self.root.standing,
            root: self.index,
            is_sub_skill: false,
            outcome: if is_refused { Outcome::Refused } else { Outcome::Loaded },
        }
    }
}

fn has_children(skill: &Skill) -> bool {
    let mut holders = [Some(&skill.frontmatter), skill.frontmatter.table("metadata")].into_iter().flatten();
    skill.outcome == Outcome::Loaded
        && holders.any(|holder| holder.bool("has-sub-skill") == Some(true) || holder.bool("hasSubSkill") == Some(true))
}

/// Why a `.md` file directly in a root is not a skill.
pub fn why_unread_in_root(workspace: &Workspace, file: &Place, root: &Root, format: &SkillFormat) -> Option<WhySkill> {
    let scope = root.standing.scope;
    if file.name() == SKILL_FILE {
        // A plugin may name one skill's own folder.
        (scope != Scope::Plugin).then_some(WhySkill::DirectlyInRoot)
    } else if workspace.find(&file.path.with_extension("").join(SKILL_FILE)).is_some() {
        Some(WhySkill::HiddenByFolder)
    } else if file.is_link && !format.follows_flat_links && matches!(scope, Scope::Project | Scope::Extra) {
        Some(WhySkill::LinkedFlatFile)
    } else {
        None
    }
}
