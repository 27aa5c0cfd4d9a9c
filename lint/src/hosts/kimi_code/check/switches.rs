//! Entries of `[[skills.config]]` that are invalid, or that miss the skill they were meant for.

use std::cell::LazyCell;

use promptls_schemas::kimi_code::{CONFIG, OTHER_BUILT_IN_SKILLS, PRODUCT_SKILLS};
use rustc_hash::FxHashSet;

use crate::fault::{Cause, Wording};
use crate::hosts::family::roster::Contender;
use crate::hosts::kimi_code::home::Home;
use crate::suggest::{KnownNames, Near, did_you_mean};
use crate::syntax::{self, Node, Text};
use crate::wording::code;
use crate::{Fault, Span, Workspace, paths, rules, say};

pub fn check(workspace: &Workspace, home: &Home) -> Vec<Fault> {
    let Some(file) = home.config.file else { return Vec::new() };
    let config = syntax::parse(&workspace.document(file), CONFIG.syntax).table();
    let entries = config.table("skills").map(|skills| skills.items("config")).unwrap_or_default();
    let names = LazyCell::new(|| skill_names(workspace, home));
    let index = LazyCell::new(|| KnownNames::from_iter(names.iter().cloned()));

    let mut faults = Vec::new();
    for entry in entries.iter().filter_map(Node::as_table) {
        if !entry.damaged && entry.get("name").is_some() == entry.get("path").is_some() {
            faults.push(Fault::new(&rules::CONFLICTING_KEYS, entry.span, SwitchFault::NotOneSelector));
        } else if let Some(path) = entry.text("path") {
            faults.extend(
                missed_path(workspace, path).map(|cause| Fault::new(&rules::INEFFECTIVE_SETTING, path.span, cause)),
            );
        } else if let Some(name) = entry.text("name")
            // Any name but a near miss may be that of a skill in another project.
            && !names.contains(&name.to_lowercase())
            && let Some(near) = index.nearest(name)
        {
            faults.push(Fault::new(
                &rules::INEFFECTIVE_SETTING,
                name.span,
                SwitchFault::Name { name: name.clone(), near },
            ));
        }
    }
    faults
}

/// In lower case, and a plugin's both with and without its prefix.
fn skill_names(workspace: &Workspace, home: &Home) -> FxHashSet<String> {
    let mut names: FxHashSet<String> =
        PRODUCT_SKILLS.iter().chain(OTHER_BUILT_IN_SKILLS).map(|&name| name.into()).collect();
    names.extend(home.skills.skills(workspace).all().iter().map(|skill| skill.key().to_string()));
    for record in &home.installed.records {
        for skill in record.plugin.iter().flat_map(|plugin| plugin.skills.skills(workspace).all()) {
            names.insert(skill.key().to_string());
            names.insert(format!("{}:{}", record.id.to_lowercase(), skill.key()));
        }
    }
    names
}

fn missed_path(workspace: &Workspace, written: &Text) -> Option<SwitchFault> {
    let settings = &workspace.settings;
    let path = settings.expand(&settings.working_dir, written)?;
    let in_folder = workspace.find(&path.join("SKILL.md"));
    if written.starts_with('~') {
        let file = in_folder.map_or(path, |file| file.path.to_path_buf());
        return Some(SwitchFault::Tilde { written: written.clone(), meant: paths::with_slashes(&file) });
    }
    in_folder.map(|_| SwitchFault::Folder(written.clone()))
}

#[derive(Debug)]
enum SwitchFault {
    NotOneSelector,
    Name { name: Text, near: Near },
    Tilde { written: Text, meant: String },
    Folder(Text),
}

impl Cause for SwitchFault {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        match self {
            SwitchFault::NotOneSelector => Wording::new(say!(
                "This entry needs exactly one of `name` and `path`, so Kimi Code drops the whole `skills` table."
            )),
            SwitchFault::Name { name, near } => {
                Wording::new(say!("No skill here is named {name}, so this switch does nothing.", name = code(name)))
                    .and(did_you_mean(Some(near)))
                    .fix(name.replace_with(&near.name))
            }
            SwitchFault::Tilde { written, meant } => Wording::new(say!(
                "Kimi Code does not expand `~` here, so this switch does nothing. Write the full path, or give the skill's `name`."
            ))
            .fix(written.replace_with(meant)),
            SwitchFault::Folder(written) => {
                let meant = format!("{}/SKILL.md", written.trim_end_matches(['/', '\\']));
                Wording::new(say!(
                    "`path` must be the skill's file, not its folder, so this switch does nothing. Add `/SKILL.md` to it."
                ))
                .fix(written.replace_with(&meant))
            }
        }
    }
}
