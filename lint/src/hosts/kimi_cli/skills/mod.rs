//! Skills: their files, name clashes, and files that the host never finds.

mod catalog;
mod file;
pub mod flow;

use promptls_schemas::kimi_cli::SKILL;
use rustc_hash::FxHashSet;

pub use self::catalog::{Catalog, Skill};
use self::catalog::{Root, Scope};
pub use self::file::SkillFile;
use crate::hosts::{Report, is_in_use};
use crate::targets::{Site, Targets};
use crate::wording::code;
use crate::workspace::Place;
use crate::{Finding, Host, Severity, Workspace, paths, rules};

/// Files that people keep beside skills, and do not mean as one.
const NOT_MEANT: &[&str] = &["readme", "changelog", "license", "contributing", "agents", "claude", "index"];

pub fn check(workspace: &Workspace, targets: &Targets, requested: &[Place], report: &mut Report) -> Vec<Catalog> {
    for document in requested.iter().map(|file| workspace.read(file)) {
        report.claim(document.id, &SKILL, &SkillFile::of(&document).findings);
    }
    let is_markdown = |file: &&Place| {
        paths::has_extension(file.name(), "md") && !super::discover::is_in_other_host(workspace, &file.path)
    };
    let mut files: Vec<&Place> = targets.files.iter().filter(is_markdown).collect();
    if files.is_empty() {
        return Vec::new();
    }
    files.sort_by(|left, right| left.path.cmp(&right.path));
    let home = workspace.settings.user_home.clone().map(|home| Site {
        project: home.clone(),
        folder: home,
        is_user_home: true,
    });
    let uses = |site: &Site| is_in_use(workspace, Host::KimiCli, site);
    let home_is_in_use = home.as_ref().is_some_and(uses);
    // A skill may be linked into a root from anywhere.
    let may_be_linked = targets.given_files().any(|file| file.name() == "SKILL.md");

    let (mut catalogs, mut judged) = (Vec::new(), FxHashSet::default());
    for site in &targets.sites {
        let roots = catalog::roots(workspace, (!site.is_user_home).then_some(&site.folder));
        let is_ours =
            |root: &Root| !root.is_shared || if root.scope == Scope::Project { uses(site) } else { home_is_in_use };
        let is_asked = |root: &Root| may_be_linked || !files_under(&files, &root.folder).is_empty();
        let fresh: Vec<bool> = roots
            .iter()
            .map(|root| is_ours(root) && is_asked(root) && judged.insert(root.folder.real.clone()))
            .collect();
        if !fresh.contains(&true) {
            continue;
        }
        let catalog = Catalog::of(workspace, roots);
        for skills in catalog.skills.chunk_by(|left, right| left.root == right.root).filter(|all| fresh[all[0].root]) {
            let known = report.findings.len();
            skills.iter().for_each(|skill| check_skill(workspace, &catalog, skill, report));
            report.fold_repeats(known, &rules::IGNORED_KEY);
        }
        for (index, root) in catalog.roots.iter().enumerate().filter(|(index, _)| fresh[*index]) {
            let files = files_under(&files, &root.folder);
            files.iter().for_each(|file| check_place(workspace, root, file, report));
            let is_asked = |skill: &&Skill| {
                skill.root == index && files.binary_search_by(|file| file.path.cmp(&skill.place.path)).is_ok()
            };
            // A folder that is checked by name is taken for a project of its own, such as a sample or a starter kit.
            let is_named = targets.given.iter().any(|given| *given.path == *site.folder);
            if root.scope == Scope::Project && site.folder != site.project && !root.is_shared && !is_named {
                report
                    .findings
                    .extend(catalog.skills.iter().find(is_asked).map(|skill| below_project(workspace, site, skill)));
            }
        }
        catalogs.push(catalog);
    }
    catalogs
}

/// `files` are sorted.
fn files_under<'a>(files: &'a [&'a Place], root: &Place) -> &'a [&'a Place] {
    let under = |folder: &std::path::Path| {
        let from = &files[files.partition_point(|file| *file.path < *folder)..];
        &from[..from.partition_point(|file| file.path.starts_with(folder))]
    };
    Some(under(&root.path)).filter(|found| !found.is_empty()).unwrap_or_else(|| under(&root.real))
}

fn check_skill(workspace: &Workspace, catalog: &Catalog, skill: &Skill, report: &mut Report) {
    let (document, root, file) = (&skill.document, &catalog.roots[skill.root], SkillFile::of(&skill.document));
    let show = |path| code(workspace.settings.show(path));
    let whole_file = |rule, message: String| Finding::new(rule, document.first_line(), message);
    if let Some(other) = &root.hidden_by {
        let message = format!(
            "Kimi CLI reads {} in place of this folder, so it never finds this skill. Move it there.",
            show(other)
        );
        return report.claim(document.id, &SKILL, &[whole_file(&rules::NEVER_LOADED, message)]);
    }
    if skill.is_flat && file.name.is_none() && NOT_MEANT.contains(&&*skill.name.to_lowercase()) {
        let message = format!(
            "Kimi CLI takes each Markdown file directly in this folder for a skill, so it offers the model one called {}. Move the file elsewhere.",
            code(&skill.name)
        );
        let finding = file.is_loaded.then(|| whole_file(&rules::UNINTENDED_SKILL, message));
        return report.claim(document.id, &SKILL, finding.as_slice());
    }
    report.claim(document.id, &SKILL, &file.findings);
    report.findings.extend(file::foreign_keys(document).filter(|_| !root.is_shared));
    if !file.is_loaded {
        return;
    }
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if !skill.name.split(':').all(is_word) {
        let message = format!(
            "The skill loads, but {} cannot be typed as a command. Use only ASCII letters, digits, `_` and `-` in its name.",
            code(format!("/skill:{}", skill.name))
        );
        report.push(Finding::new(&rules::INVALID_VALUE, skill.span(), message).warning_if(true));
    }
    // A copy, such as installers leave for each tool, loses nothing.
    if let Some(winner) = catalog.named(&skill.name).next().filter(|winner| winner.document.text != document.text) {
        let is_tie = winner.root == skill.root && winner.is_flat == skill.is_flat;
        let outcome = if is_tie { "keeps only one of them, by the order on disk" } else { "keeps only that one" };
        let message = format!(
            "{} is also called {}, and Kimi CLI {outcome}. Rename or remove one.",
            show(&winner.place.path),
            code(&winner.name)
        );
        let finding = Finding::new(&rules::NAME_CLASH, skill.span(), message).label(winner.span(), "the other skill");
        // A skill that one project replaces still serves the others.
        let is_override = catalog.roots[winner.root].scope == Scope::Project && root.scope != Scope::Project;
        report.push(Finding { severity: if is_override { Severity::Hint } else { Severity::Warning }, ..finding });
    }
}

/// Reports a `SKILL.md` under a root that is not where the host looks.
fn check_place(workspace: &Workspace, root: &Root, file: &Place, report: &mut Report) {
    let Ok(below) = file.path.strip_prefix(&root.folder.path).or_else(|_| file.path.strip_prefix(&root.folder.real))
    else {
        return;
    };
    let is_in_skill = || {
        let folder = root.folder.path.join(below.iter().next().unwrap_or_default());
        workspace.find(&folder.join("SKILL.md")).is_some()
    };
    let is_tucked_away = below.iter().any(|folder| folder.as_encoded_bytes().starts_with(b"."));
    let advice = match below.components().count() {
        _ if !file.name().eq_ignore_ascii_case("SKILL.md") || root.hidden_by.is_some() => return,
        1 => "Move it into a folder of its own.",
        _ if is_in_skill() || is_tucked_away => return,
        2 => "Name it exactly `SKILL.md`.",
        _ => "It looks only one folder deep; move the skill's folder up.",
    };
    let document = workspace.read(file);
    let message = format!("Kimi CLI never finds this skill. {advice}");
    report.claim(document.id, &SKILL, &[Finding::new(&rules::NEVER_LOADED, document.first_line(), message)]);
}

fn below_project(workspace: &Workspace, site: &Site, skill: &Skill) -> Finding {
    let message = format!(
        "Kimi CLI reads project skills only at the root of the repository, so it finds none in this folder. Move them to {}.",
        code(workspace.settings.show(&site.project.join(".kimi/skills")))
    );
    Finding::new(&rules::NEVER_LOADED, skill.document.first_line(), message)
}
