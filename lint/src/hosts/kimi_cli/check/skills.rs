//! Skills that the host does not find, does not keep, or reads otherwise than was meant.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use promptls_schemas::kimi_cli::{FOREIGN_SKILL_KEYS, SKILL};

use super::remarks::{WORTH_FOLDING, folded_in_targets};
use super::skill_text;
use crate::hosts::kimi_cli::model::KimiCli;
use crate::hosts::kimi_cli::skills::{Catalog, Fate, Misplacement, Role, Scope, Skill, SkillFile, is_falsy};
use crate::hosts::skill_moves;
use crate::syntax::edit::{self, Editor};
use crate::targets::Targets;
use crate::wording::code;
use crate::{Cause, Document, Fault, Fix, Severity, Span, Wording, Workspace, rules, say};

#[derive(Debug)]
enum SkillFault {
    Misplaced(Misplacement),
    HiddenRoot(PathBuf),
    BelowProject(PathBuf),
    Unintended(String),
    Untypable(String),
    Clash { winner: Arc<Path>, name: String, place: Span, is_tie: bool },
    ForeignKey(&'static str),
}

pub fn check(workspace: &Workspace, host: &KimiCli, document: &Document) -> Vec<Fault> {
    let never_loaded = |cause| Fault::new(&rules::NEVER_LOADED, document.first_line(), cause);
    let Some((catalog, skill)) = host.skills.listed(document.id) else {
        return match host.skills.role(document.id) {
            Some(Role::Misplaced(misplacement)) => vec![never_loaded(SkillFault::Misplaced(misplacement))],
            _ => skill_text::check(document),
        };
    };
    let mut faults = Vec::new();
    if let Some(project) = host.skills.below_project.get(&document.id) {
        faults.push(never_loaded(SkillFault::BelowProject(project.clone())));
    }
    match catalog.fate(skill) {
        Fate::ServesAnotherTool(_) => {}
        Fate::Hidden(folder) => faults.push(never_loaded(SkillFault::HiddenRoot(folder.to_owned()))),
        Fate::Dropped if skill.is_unintended() => {}
        _ if skill.is_unintended() => {
            let cause = SkillFault::Unintended(skill.name.clone());
            faults.push(Fault::new(&rules::UNINTENDED_SKILL, document.first_line(), cause));
        }
        Fate::Dropped => faults.extend(skill_text::check(document)),
        Fate::Loaded => faults.extend(skill_text::check(document).into_iter().chain(untypable(workspace, skill))),
        Fate::LosesName(winner) => {
            faults.extend(skill_text::check(document).into_iter().chain(clash(workspace, catalog, skill, winner)));
        }
    }
    faults
}

fn untypable(workspace: &Workspace, skill: &Skill) -> Option<Fault> {
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if skill.name.split(':').all(is_word) {
        return None;
    }
    let fault = Fault::new(&rules::INVALID_VALUE, skill.span(workspace), SkillFault::Untypable(skill.name.clone()));
    Some(fault.with_severity(Severity::Warning))
}

fn clash(workspace: &Workspace, catalog: &Catalog, skill: &Skill, winner: &Skill) -> Option<Fault> {
    // A copy, such as installers leave for each tool, loses nothing.
    if workspace.document(winner.file).text == workspace.document(skill.file).text {
        return None;
    }
    let cause = SkillFault::Clash {
        winner: winner.place.path.clone(),
        name: winner.name.clone(),
        place: winner.span(workspace),
        is_tie: winner.root == skill.root && winner.is_flat == skill.is_flat,
    };
    // A skill that one project replaces still serves the others.
    let is_in_project = |skill: &Skill| catalog.roots[skill.root].scope == Scope::Project;
    let severity = if is_in_project(winner) && !is_in_project(skill) { Severity::Hint } else { Severity::Warning };
    Some(Fault::new(&rules::NAME_CLASH, skill.span(workspace), cause).with_severity(severity))
}

/// Keys that promise behaviour. In a shared root they are there for another tool, so only Kimi CLI's own get these.
pub fn across_files(workspace: &Workspace, host: &KimiCli, targets: &Targets) -> Vec<Fault> {
    let mut by_root_and_key: BTreeMap<(&Path, &str), Vec<Fault>> = BTreeMap::new();
    for (catalog, skill) in host.skills.files().filter_map(|file| host.skills.listed(file)) {
        let root = &catalog.roots[skill.root];
        if root.is_shared || root.hidden_by.is_some() {
            continue;
        }
        let document = workspace.document(skill.file);
        let keys = &SkillFile::of(&document).keys;
        let has_copies = catalog.rivals(&skill.name).any(|rival| catalog.roots[rival.root].is_shared);
        for &key in FOREIGN_SKILL_KEYS {
            if let Some(entry) = keys.entry(key).filter(|entry| !is_falsy(&entry.value)) {
                let is_generated = key == FOREIGN_SKILL_KEYS[0] && (has_copies || keys.entry("metadata").is_some());
                let severity = if is_generated { Severity::Hint } else { Severity::Warning };
                let fault = Fault::new(&rules::IGNORED_KEY, entry.key.span, SkillFault::ForeignKey(key));
                let group = by_root_and_key.entry((&root.folder.path, key)).or_default();
                group.push(fault.with_severity(severity));
            }
        }
    }
    let mut faults = Vec::new();
    for ((_, key), group) in by_root_and_key {
        // So many skills that have this key come from a generator, which would only write it again.
        if key == FOREIGN_SKILL_KEYS[0] && group.len() >= WORTH_FOLDING {
            faults.extend(group.into_iter().map(|fault| fault.with_severity(Severity::Hint)));
        } else {
            faults.extend(folded_in_targets(workspace, targets, group));
        }
    }
    faults
}

impl Cause for SkillFault {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let show = |path: &Path| code(workspace.settings.show(path));
        let document = workspace.document(span.file);
        match self {
            SkillFault::Misplaced(misplacement) => {
                let (advice, moved) = match misplacement {
                    Misplacement::DirectlyInRoot => {
                        (say!("Move it into a folder of its own."), skill_moves::into_own_folder(&document))
                    }
                    Misplacement::WrongCase => {
                        (say!("Name it exactly `SKILL.md`."), Some(skill_moves::to_exact_name(&document)))
                    }
                    Misplacement::TooDeep => (
                        say!("It looks only one folder deep; move the skill's folder up."),
                        skill_moves::up_to_root(&document),
                    ),
                };
                Wording::new(say!("Kimi CLI never finds this skill.")).and(advice).moves(moved)
            }
            SkillFault::HiddenRoot(folder) => Wording::new(say!(
                "Kimi CLI reads {folder} in place of this folder, so it never finds this skill. Move it there.",
                folder = show(folder)
            ))
            .moves([skill_moves::into_root(&document, folder)]),
            SkillFault::BelowProject(project) => Wording::new(say!(
                "Kimi CLI reads project skills only at the root of the repository, so it finds none in this folder. \
                 Move them to {folder}.",
                folder = show(&project.join(".kimi").join("skills"))
            ))
            .moves([skill_moves::into_root(&document, &project.join(".kimi").join("skills"))]),
            SkillFault::Unintended(name) => Wording::new(say!(
                "Kimi CLI takes each Markdown file directly in this folder for a skill, so it offers the model one \
                 called {name}. Move the file elsewhere.",
                name = code(name)
            )),
            SkillFault::Untypable(name) => Wording::new(say!(
                "The skill loads, but {command} cannot be typed as a command. \
                 Use only ASCII letters, digits, `_` and `-` in its name.",
                command = code(format!("/skill:{name}"))
            ))
            .fix(typable_name(&workspace.document(span.file), name)),
            SkillFault::Clash { winner, name, place, is_tie } => {
                let (file, name) = (show(winner), code(name));
                let fault = if *is_tie {
                    say!(
                        "{file} is also called {name}, and Kimi CLI keeps only one of them, by the order on disk.",
                        file,
                        name
                    )
                } else {
                    say!("{file} is also called {name}, and Kimi CLI keeps only that one.", file, name)
                };
                Wording::new(fault).and(say!("Rename or remove one.")).label(*place, say!("the other skill"))
            }
            SkillFault::ForeignKey(key) => {
                let edits = Editor::new(&workspace.document(span.file), SKILL.syntax).remove(&[*key]);
                Wording::new(say!(
                    "Kimi CLI ignores {key}. A skill has only `name`, `description` and `type`.",
                    key = code(key)
                ))
                .fix(edits.map(|edits| edit::guess(say!("Remove {text}", text = code(key)), edits)))
            }
        }
    }
}

/// A name in another script has no such form.
fn typable_name(document: &Document, name: &str) -> Option<Fix> {
    let words = name.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
    let typable = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-").to_lowercase();
    if !name.is_ascii() || typable.is_empty() {
        return None;
    }
    let edits = Editor::new(document, SKILL.syntax).set(&["name"], &typable.as_str().into())?;
    Some(edit::guess(say!("Change to {name}", name = code(&typable)), edits))
}
