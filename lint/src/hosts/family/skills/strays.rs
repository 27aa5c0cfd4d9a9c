//! Files under a skills root that were meant as skills and are not read.

use std::path::Path;

use promptls_schemas::family::SkillFormat;
use rustc_hash::FxHashSet;

use super::scan::{SKILL_FILE, why_unread_in_root};
use super::skill::Skill;
use crate::hosts::family::agent_files::{DEPTH, targets_under};
use crate::hosts::family::layout::Root;
use crate::hosts::family::roster::Roster;
use crate::hosts::family::unread::{Unread, Why, WhySkill};
use crate::targets::Targets;
use crate::workspace::Place;
use crate::{Workspace, paths, syntax};

pub fn find(
    workspace: &Workspace,
    targets: &Targets,
    roots: &[Root],
    format: &'static SkillFormat,
    skills: &Roster<Skill>,
) -> Vec<Unread> {
    let read: FxHashSet<_> = skills.all().iter().map(|skill| skill.place.real.as_os_str()).collect();
    let is_unread = |file: &Place, _: &Root| {
        !read.contains(file.real.as_os_str()) && paths::has_extension(&file.path.to_string_lossy(), "md")
    };
    let has_skill = |folder: &Path| {
        workspace.find(&folder.join(SKILL_FILE)).is_some_and(|file| read.contains(file.real.as_os_str()))
    };

    let mut strays = Vec::new();
    for (file, root, depth) in targets_under(targets, roots, is_unread) {
        let name = file.name();
        let kind = if depth == 0 { format.flat } else { format.in_folder };
        let is_unicode = file.path.strip_prefix(&root.folder.path).is_ok_and(|below| below.to_str().is_some());
        if !is_unicode {
            if depth == 0 || name == SKILL_FILE {
                strays.push(Unread::new(workspace.read(file).id, kind, Why::NameIsNotUnicode));
            }
            continue;
        }
        let is_in_a_skill = file.path.ancestors().skip(1).take(depth + 1).any(has_skill);
        let why = match name {
            _ if depth == 0 && name.ends_with(".md") => why_unread_in_root(workspace, file, root, format),
            _ if depth == 0 => Some(WhySkill::Extension),
            SKILL_FILE if depth > DEPTH => Some(WhySkill::TooDeep),
            SKILL_FILE if is_in_a_skill && is_source_of_outer(workspace, file, skills, format) => None,
            SKILL_FILE if is_in_a_skill => Some(WhySkill::InsideAnother),
            SKILL_FILE => None,
            _ if is_in_a_skill => None,
            _ if name.eq_ignore_ascii_case(SKILL_FILE) => Some(WhySkill::Miscased),
            _ if is_named_like_its_folder(workspace, file, format) => Some(WhySkill::Misnamed),
            _ => None,
        };
        if let Some(why) = why {
            strays.push(Unread::new(workspace.read(file).id, kind, Why::Skill { name: name.to_owned(), why }));
        }
    }
    strays
}

/// Whether its name or its folder shows it to be a copy that the outer skill is built from, and no second skill.
fn is_source_of_outer(workspace: &Workspace, file: &Place, skills: &Roster<Skill>, format: &SkillFormat) -> bool {
    let frontmatter = syntax::parse(&workspace.read(file), format.in_folder.syntax).table();
    let Some(name) = frontmatter.text("name") else { return false };
    let is_kept_as_source = ["upstream", "vendor", "source", "src"].contains(&paths::name(file.parent()));
    is_kept_as_source
        || skills.named(&name.trim().to_lowercase()).any(|outer| file.path.starts_with(outer.place.parent()))
}

/// Whether it has the frontmatter of its folder's skill. Other notes in a root were not meant as skills.
fn is_named_like_its_folder(workspace: &Workspace, file: &Place, format: &SkillFormat) -> bool {
    let frontmatter = syntax::parse(&workspace.read(file), format.in_folder.syntax).table();
    let folder = paths::name(file.parent());
    frontmatter.text("description").is_some()
        && frontmatter.text("name").is_some_and(|name| name.trim().eq_ignore_ascii_case(folder))
}
