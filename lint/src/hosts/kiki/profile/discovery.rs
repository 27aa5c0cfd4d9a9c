//! Finds a home's profiles, and follows what they refer to.

use std::sync::Arc;

use promptls_schemas::kiki::profile::{BUILT_IN_PROFILES, NAME, OLDER_BUILT_IN_PROFILES};
use promptls_schemas::kiki::vocabulary::{NATIVE, VARIABLES};
use promptls_schemas::kiki::{PROFILE, SYSTEM};
use rustc_hash::FxHashMap;

use super::{Adjustment, Entry, HAS_ERRORS, Lease, Profile, ProfileFile, Profiles, leases, routes};
use crate::hosts::Report;
use crate::hosts::family::agent_files::{self, Name};
use crate::hosts::family::layout::{Layout, Root, Scope, Standing, touches};
use crate::hosts::kiki::config::Config;
use crate::hosts::kiki::loader::{Loader, NO_HOME};
use crate::syntax::Text;
use crate::wording::code;
use crate::workspace::{Place, parallel_map};
use crate::{Finding, Span, Workspace, limits, rules};

const INSTALLED_COPIES: &str = "builtin";

impl Profiles {
    /// `is_concerned` says that a target depends on the profiles. If not, and none is a target, they are left unread.
    pub fn read(
        loader: &mut Loader,
        layout: &Layout,
        config: &Config,
        requested: &[&Place],
        is_concerned: bool,
    ) -> Profiles {
        let workspace = loader.workspace;
        let mut profiles = Profiles::default();
        BUILT_IN_PROFILES.iter().for_each(|name| profiles.push(Profile::built_in(name)));

        let extra = layout.extra_folders(workspace, &config.table, "extra_agent_dirs", loader.report);
        let mut roots = layout.roots(workspace, "agents", &extra);
        let inherited = Standing::everywhere(Scope::Inherited);
        let base_agents = config.inherits_agents.as_ref().and_then(|base| workspace.find_folder(&base.join("agents")));
        roots.extend(base_agents.map(|folder| Root { folder, standing: inherited, named_by: None }));
        let homes = [
            (layout.home.as_ref().filter(|_| layout.owns_files), Standing::everywhere(Scope::User)),
            (config.inherits_agents.as_ref(), inherited),
        ];
        let system_files =
            homes.iter().filter_map(|(home, standing)| Some((workspace.find(&(*home)?.join("SYSTEM.md"))?, *standing)));
        let is_home = |root: &Root| homes.iter().any(|(home, _)| home.is_some_and(|home| home == root.folder.parent()));
        let found: Vec<Vec<Place>> = roots.iter().map(|root| scan(workspace, root, is_home(root))).collect();

        let system_files: Vec<(Place, Standing)> = system_files.collect();
        let folders = roots.iter().map(|root| &root.folder).chain(&loader.home);
        let places = folders.chain(system_files.iter().map(|(file, _)| file)).chain(found.iter().flatten());
        if !is_concerned && !touches(loader.targets, places.map(|place| &*place.real)) {
            return profiles;
        }
        for (file, standing) in system_files {
            profiles.add(loader, config, &file, None, standing, true);
        }
        for (root, files) in roots.iter().zip(&found) {
            profiles.add_root(loader, config, root, files);
            is_home(root).then(|| profiles.add_installed_copies(workspace, root));
        }
        for file in requested.iter().filter(|file| !file.path.iter().any(|name| name == ".routes")) {
            if workspace.id_of(&file.real).is_none_or(|id| !profiles.by_file.contains_key(&id)) {
                let standing =
                    Standing { project: layout.working_project(workspace), ..Standing::everywhere(Scope::Explicit) };
                profiles.add(
                    loader,
                    config,
                    file,
                    workspace.find(file.parent()).as_ref(),
                    standing,
                    file.name() == "SYSTEM.md",
                );
            }
        }
        leases::follow_sources(&mut profiles, loader, config);
        profiles.link_inheritance(config, loader.report);
        profiles.hide(config);
        agent_files::report_strays(workspace, loader.targets, &roots, &PROFILE, loader.report);
        routes::check(&profiles, loader, config, &roots);
        for profile in profiles.all.iter().filter(|profile| profile.standing.is_judged) {
            let unsourced = profile.leases.iter().filter(|lease| lease.source.is_none()).map(|lease| &lease.name);
            let is_sourced = |name: &&Text| {
                profile.leases.iter().any(|lease| lease.source.is_some() && lease.name.value == name.value)
            };
            let named = profile.file.iter().flat_map(|file| &file.references.agents).filter(|name| !is_sourced(name));
            named
                .take(limits::FINDINGS_SOUGHT)
                .chain(unsourced)
                .for_each(|name| profiles.check_name(name, config, loader.report));
        }
        profiles
    }

    fn add_root(&mut self, loader: &mut Loader, config: &Config, root: &Root, files: &[Place]) {
        let workspace = loader.workspace;
        let unread: Vec<&Place> = files.iter().filter(|file| workspace.id_of(&file.real).is_none()).collect();
        parallel_map(&unread, |file| ProfileFile::of(&workspace.read(file), false, &workspace.settings).loads);
        let known = (loader.report.findings.len(), loader.report.claims.len());
        self.all.reserve(files.len());
        for file in files {
            let added = self
                .add(loader, config, file, Some(&root.folder), root.standing, false)
                .and_then(|index| self.all[index].span);
            loader.report.references.extend(root.named_by.zip(added).map(|(config, span)| (config, span.file)));
        }
        if !root.standing.is_judged {
            loader.report.findings.truncate(known.0);
            loader.report.claims.truncate(known.1);
        }
    }

    /// The copies that Kiki installs stand for its built-in profiles.
    fn add_installed_copies(&mut self, workspace: &Workspace, root: &Root) {
        let copies = workspace.find_folder(&root.folder.path.join(INSTALLED_COPIES));
        for copy in copies.iter().flat_map(|copies| agent_files::scan(workspace, copies, &|_| false)) {
            let name = copy.name().trim_end_matches(".md");
            if self.named(name).all(|profile| profile.file.is_some()) {
                self.push(Profile::built_in(name));
            }
        }
    }

    /// Reads one file. Returns its profile, unless it defines none.
    pub(super) fn add(
        &mut self,
        loader: &mut Loader,
        config: &Config,
        place: &Place,
        root: Option<&Place>,
        standing: Standing,
        is_system: bool,
    ) -> Option<usize> {
        let (workspace, kind) = (loader.workspace, if is_system { &SYSTEM } else { &PROFILE });
        let document = workspace.read(place);
        if let Some(warning) = agent_files::readme_warning(place, &document, kind) {
            loader.report.claim(document.id, kind, &[warning]);
            return None;
        }
        let file = ProfileFile::of(&document, is_system, &workspace.settings);
        loader.report.claim(document.id, kind, &file.findings);
        let frontmatter = file.frontmatter.as_ref()?;
        let name = if is_system {
            Name::implied("agent", document.first_line())
        } else {
            Name::of(place, &document, frontmatter)
        };
        let misnamed = name.check(&document, kind, &NAME);
        let mut passed_over = (!file.loads || misnamed.is_some()).then_some(HAS_ERRORS);
        loader.report.findings.extend(misnamed);

        let is_rival = |rival: &&Profile| {
            rival.passed_over.is_none()
                && (rival.standing.scope, rival.standing.project) == (standing.scope, standing.project)
        };
        if let Some(holder) = self
            .named(&name.text)
            .find(is_rival)
            .and_then(|holder| holder.span)
            .filter(|_| passed_over.is_none() && standing.scope != Scope::Explicit)
        {
            loader.report.findings.extend(agent_files::name_clash(workspace, kind, &name.text, name.span, holder));
            passed_over = Some("An earlier file in its scope has the name.");
        }
        file.references.check_models(config, loader.report);
        let custom =
            || config.variable_names().take(1000).chain(workspace.settings.extra_variables.iter().map(String::as_str));
        let is_custom = |name: &str| {
            config.may_define_variable(name) || workspace.settings.extra_variables.iter().any(|extra| extra == name)
        };
        loader
            .report
            .findings
            .extend(file.doubts.iter().filter_map(|doubt| doubt.judge(&VARIABLES, is_custom, custom())));

        let is_native = file.executor() == NATIVE;
        let own = Adjustment {
            is_system,
            layer: file.layer.as_ref().map(|layer| loader.with_files(layer)),
            entries: bind_entries(loader, config, &file.entries, is_native),
        };
        let leases = file
            .leases
            .iter()
            .map(|lease| Lease { entries: bind_entries(loader, config, &lease.entries, true), ..lease.clone() })
            .collect();
        let recipe = is_native.then(|| loader.bind_to_profile(frontmatter, place.parent())).flatten();
        self.by_file.entry(document.id).or_insert(self.all.len());
        let (file, span, place, root) = (Some(file.clone()), Some(name.span), Some(place.clone()), root.cloned());
        self.push(Profile {
            name: name.text,
            file,
            span,
            place,
            root,
            standing,
            passed_over,
            stack: vec![Arc::new(own)],
            recipe,
            leases,
        });
        Some(self.all.len() - 1)
    }

    fn push(&mut self, profile: Profile) {
        self.by_name.entry(profile.name.clone()).or_default().push(self.all.len());
        self.all.push(profile);
    }

    /// Puts the layers of the same name's next lower scope under each profile in `inherit` mode.
    fn link_inheritance(&mut self, config: &Config, report: &mut Report) {
        let inherits = |index: usize| Some((index, self.all[index].file.as_ref()?.inherits?));
        let mut heirs: Vec<(usize, Span)> = (0..self.all.len()).filter_map(inherits).collect();
        heirs.sort_by_key(|(index, _)| std::cmp::Reverse(self.all[*index].standing.scope));
        for (index, mode) in heirs {
            let heir = &self.all[index];
            match self.base_of(heir).map(|base| base.stack.clone()) {
                Some(below) => drop(self.all[index].stack.splice(0..0, below)),
                None if !heir.standing.is_judged || OLDER_BUILT_IN_PROFILES.contains(&heir.name.as_str()) => {}
                None if !config.is_complete => report.skip(mode.file, NO_HOME),
                None => {
                    let message = format!(
                        "No lower scope has a profile named {} to inherit from, so Kiki drops this one. Give it a body and use `append`.",
                        code(&heir.name)
                    );
                    report.push(Finding::new(&rules::UNKNOWN_AGENT, mode, message));
                }
            }
        }
    }

    fn hide(&mut self, config: &Config) {
        for name in config.disabled_profiles().filter(|name| name.value != "agent") {
            for &index in self.by_name.get(&name.value).into_iter().flatten() {
                self.all[index].passed_over.get_or_insert("It is listed in `disabled_named_profiles`.");
            }
        }
    }
}

fn scan(workspace: &Workspace, root: &Root, is_home: bool) -> Vec<Place> {
    let is_copies =
        |folder: &Place| is_home && folder.name() == INSTALLED_COPIES && *folder.parent() == *root.folder.path;
    agent_files::scan(workspace, &root.folder, &|entry| {
        entry.is_folder() && (entry.name().eq_ignore_ascii_case("_private") || is_copies(entry))
    })
}

/// `entries` with their models resolved and their files read.
fn bind_entries(loader: &mut Loader, config: &Config, entries: &[Entry], is_native: bool) -> Vec<Entry> {
    const HARD_LISTS: [&str; 4] = ["alias", "allowed_models", "deny_models", "allowed_efforts"];
    let mut first_for: FxHashMap<&str, Span> = FxHashMap::default();
    let mut bound = Vec::with_capacity(entries.len());
    for entry in entries {
        let model = config.models.index_of(&entry.alias);
        let identity = model.filter(|_| is_native).map_or(&*entry.alias, |model| &config.models.all[model].key);
        let first = *first_for.entry(identity).or_insert(entry.alias.span);
        if first != entry.alias.span && entry.table.entries.iter().any(|entry| !HARD_LISTS.contains(&&*entry.key)) {
            let message = format!(
                "An earlier entry is for the model {} too, and Kiki takes prompts and settings only from the first. Merge them.",
                code(identity)
            );
            loader.report.push(
                Finding::new(&rules::INEFFECTIVE_SETTING, entry.alias.span, message).label(first, "this entry applies"),
            );
        } else if is_native {
            config.check_model_name(&entry.alias, "this entry never applies", true, loader.report);
        }
        let applies = first == entry.alias.span && (model.is_some() || !is_native || !config.is_complete);
        bound.push(Entry {
            layer: entry.layer.as_ref().map(|layer| loader.with_files(layer)),
            model,
            applies,
            ..entry.clone()
        });
    }
    bound
}
