//! One home, read together with the projects that are joined to it.

use std::sync::Arc;

use promptls_schemas::kiki::{COMMAND, FLAT_SKILL, OVERRIDE_FILE, PROJECT_SETTINGS, SKILL, SKILLS, SYSTEM};
use rustc_hash::{FxHashMap, FxHashSet};

use super::config::Config;
use super::loader::{Loader, NO_HOME};
use super::overrides::{OverrideFile, template};
use super::profile::Profiles;
use super::recipe::Package;
use super::recognise::Loose;
use crate::hosts::Report;
use crate::hosts::family::agent_files::Name;
use crate::hosts::family::layout::{Layout, touches};
use crate::hosts::family::skills;
use crate::hosts::kiki::registry::Registry;
use crate::targets::Targets;
use crate::wording::code;
use crate::workspace::Place;
use crate::{FileId, Finding, Workspace, paths, rules, shape, syntax};

pub struct Home {
    pub layout: Layout,
    pub config: Config,
    pub profiles: Profiles,
    pub skills: skills::Catalog,
    /// By manifest.
    pub packages: FxHashMap<FileId, Arc<Package>>,
    pub override_files: FxHashSet<FileId>,
    /// Every file that was read for this home.
    pub files: Vec<FileId>,
}

impl Home {
    pub fn read(
        workspace: &Workspace,
        targets: &Targets,
        layout: Layout,
        loose: &[Loose],
        has_user_home: bool,
        report: &mut Report,
    ) -> Home {
        let first_claim = report.claims.len();
        let home = layout.home.as_ref().and_then(|home| workspace.find(home));
        let (override_files, packages) = Default::default();
        let mut loader = Loader {
            workspace,
            targets,
            report,
            home,
            base: None,
            base_config: None,
            has_user_home,
            recipes_off: None,
            variables: None,
            override_files,
            packages,
        };
        let config = Config::read(&mut loader, &layout);
        let config_claims = loader.report.claims.len();

        let extra = layout.extra_folders(workspace, &config.table, "extra_skill_dirs", loader.report);
        let skills = skills::Catalog::read(
            workspace,
            targets,
            &layout.roots(workspace, "skills", &extra),
            &SKILLS,
            loader.report,
        );
        read_commands(workspace, &layout, loader.report);
        for file in layout.report_misplaced(workspace, targets, loader.report) {
            loader.report.claim(workspace.read(&file).id, &SYSTEM, &[]);
        }
        let local_files = layout.projects.iter().map(|site| site.folder.join(layout.host.folder()).join("local.toml"));
        for document in local_files.filter_map(|path| workspace.read_path(&path)) {
            loader.report.claim(document.id, &PROJECT_SETTINGS, &shape::check_file(&document, &PROJECT_SETTINGS));
        }
        let mut requested = Vec::new();
        for file in loose {
            match file {
                Loose::Recipe(manifest) => drop(loader.package(manifest)),
                Loose::Markdown(file) if !read_requested_skill(workspace, file, loader.report) => requested.push(file),
                _ => {}
            }
        }
        requested.retain(|file| {
            loader.report.claims[first_claim..].iter().all(|(claimed, _)| workspace.id_of(&file.real) != Some(*claimed))
        });
        let configured: Vec<_> = loader.report.claims[first_claim..config_claims]
            .iter()
            .map(|(file, _)| workspace.document(*file))
            .collect();
        let is_concerned = !loose.is_empty() || touches(targets, configured.iter().map(|document| &*document.path));
        let profiles = Profiles::read(&mut loader, &layout, &config, &requested, is_concerned);
        config.check_agent_names(&profiles, loader.report);
        for file in loose {
            if let Loose::Overrides(file) = file {
                read_unlisted(&mut loader, &config, file);
            }
        }

        let Loader { override_files, packages, .. } = loader;
        let packages = packages.into_iter().filter_map(|(manifest, package)| Some((manifest, package?))).collect();
        let mut files: Vec<FileId> = report.claims[first_claim..].iter().map(|(file, _)| *file).collect();
        files.sort_unstable();
        Home { layout, config, profiles, skills, packages, override_files, files }
    }
}

fn read_commands(workspace: &Workspace, layout: &Layout, report: &mut Report) {
    let own = layout.home.iter().filter(|_| layout.owns_files).cloned();
    let folders = own.chain(layout.projects.iter().map(|site| site.folder.join(layout.host.folder())));
    for folder in folders.filter_map(|folder| workspace.find_folder(&folder.join("commands"))) {
        for file in workspace.entries(&folder).iter().filter(|file| !file.is_folder() && file.name().ends_with(".md")) {
            let document = workspace.read(file);
            report.claim(document.id, &COMMAND, skills::check_file(&document, &COMMAND, &SKILLS));
            let name = Name::of(file, &document, &syntax::parse(&document, COMMAND.syntax).table());
            if name.text.contains(|part: char| part.is_whitespace() || "/\\:".contains(part)) {
                let message = format!(
                    "The name {} may hold no space, slash or colon, so {}. Join its words with `-`.",
                    code(&name.text),
                    COMMAND.refusal
                );
                report.push(Finding::new(&rules::INVALID_VALUE, name.span, message));
            }
        }
    }
}

/// Checks a file that the user named if it is a skill, and returns whether it is.
fn read_requested_skill(workspace: &Workspace, file: &Place, report: &mut Report) -> bool {
    let kind = match (file.name(), paths::name(file.parent())) {
        ("SKILL.md", _) => &SKILL,
        (_, "skills") => &FLAT_SKILL,
        _ => return false,
    };
    let document = workspace.read(file);
    report.claim(document.id, kind, skills::check_file(&document, kind, &SKILLS));
    true
}

/// An override file that no block lists is judged as if it won.
fn read_unlisted(loader: &mut Loader, config: &Config, place: &Place) {
    let document = loader.workspace.read(place);
    if loader.override_files.contains(&document.id) {
        return;
    }
    let settings = &loader.workspace.settings;
    let file = OverrideFile::of(&document, Registry::of(settings));
    loader.report.claim(document.id, &OVERRIDE_FILE, &file.findings);
    let is_in_home = loader.home.as_ref().is_some_and(|home| place.real.starts_with(&home.real));
    if is_in_home {
        let message =
            "No `files` list that promptls read names this file, and Kiki loads an override file only from one.";
        loader.report.push(Finding::new(&rules::NEVER_LOADED, document.first_line(), message).hint());
    }
    let variables = if is_in_home { template::Custom::of(config) } else { template::Custom::Unknown };
    for value in &file.values {
        if template::check(value, settings, variables, template::Fate::Wins, &mut loader.report.findings)
            == template::Checked::Partly
        {
            loader.report.skip(
                document.id,
                if loader.home.is_some() {
                    "Variables were not checked in override files outside every Kiki home."
                } else {
                    NO_HOME
                },
            );
        }
    }
}
