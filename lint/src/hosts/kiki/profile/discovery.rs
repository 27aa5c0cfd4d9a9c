//! Finds a home's profiles, and settles which of them Kiki offers.

use promptls_schemas::kiki::profile::{BUILT_IN_PROFILES, OLDER_BUILT_IN_PROFILES};
use promptls_schemas::kiki::{PROFILE, SYSTEM};

use super::file::Candidate;
use super::{Fate, NonProfile, Profile, Profiles, leases, routes};
use crate::hosts::family::layout::{Layout, Root, touches};
use crate::hosts::family::scope::{Scope, Standing};
use crate::hosts::family::{agent_files, extra_folders};
use crate::hosts::kiki::config::Config;
use crate::hosts::kiki::config::space::Space;
use crate::hosts::kiki::lookup::Lookup;
use crate::hosts::kiki::recipe::Packages;
use crate::workspace::{Place, parallel_map};

/// The folder in a home's `agents` where Kiki installs its own profiles.
const SHIPPED_COPIES: &str = "builtin";

/// Where one home's profiles are looked for.
#[derive(Clone, Copy)]
pub struct Discovery<'a> {
    pub lookup: Lookup<'a>,
    pub layout: &'a Layout,
    pub space: &'a Space,
    pub config: &'a Config,
}

impl Discovery<'_> {
    /// `requested` are the files that the user named as Kiki's. `is_needed` says that a target outside the profiles'
    /// folders depends on them. If not, and no profile is a target, they are left unread.
    pub fn load(self, requested: &[&Place], is_needed: bool, packages: &mut Packages) -> Profiles {
        let mut profiles = Profiles { roots: self.roots(), ..Profiles::default() };
        for name in BUILT_IN_PROFILES {
            profiles.roster.push(Profile::built_in(name));
        }
        let candidates = self.candidates(&profiles.roots);
        let folders = profiles.roots.iter().map(|root| &root.folder).chain(&self.lookup.folders.home);
        // Every other file lies in one of those folders.
        let apart =
            candidates.iter().filter(|candidate| candidate.root.is_none() || candidate.place.is_reached_by_link());
        let places = folders.chain(apart.map(|candidate| &candidate.place));
        if !is_needed && !touches(self.lookup.targets, places.map(|place| &*place.real)) {
            return profiles;
        }
        profiles.is_read = true;
        for read in parallel_map(&candidates, |candidate| candidate.read(self.lookup, self.config)) {
            profiles.add(read, packages);
        }
        for file in requested {
            self.add_requested(file, &mut profiles, packages);
        }
        leases::follow_sources(&mut profiles, self.lookup, self.config, packages);
        profiles.link_inheritance(self.config);
        profiles.disable(self.config);
        routes::load(&mut profiles, self.lookup.workspace, self.config);
        profiles
    }

    /// The homes whose SYSTEM.md and `agents` count, each with its standing.
    fn homes(&self) -> Vec<(&Place, Standing)> {
        let mut homes = Vec::new();
        if let Some(home) = &self.lookup.folders.home
            && self.layout.owns_files
        {
            homes.push((home, Standing::everywhere(Scope::User)));
        }
        if let Some(base) = self.space.base()
            && self.space.inherits_agents
        {
            homes.push((base, Standing::everywhere(Scope::Inherited)));
        }
        homes
    }

    fn roots(&self) -> Vec<Root> {
        let workspace = self.lookup.workspace;
        let extra = extra_folders::listed(&self.config.table, "extra_agent_dirs");
        let mut roots = self.layout.roots(workspace, "agents", &extra);
        if !self.space.reads_shared_agents {
            roots.retain(|root| !(root.is_shared() && root.standing.scope == Scope::User));
        }
        for (base, standing) in self.homes().into_iter().filter(|(_, standing)| standing.scope == Scope::Inherited) {
            let folder = workspace.find_folder(&base.path.join("agents"));
            roots.extend(folder.map(|folder| Root { folder, standing, named_by: None }));
        }
        roots
    }

    /// In the order in which they claim names.
    fn candidates(&self, roots: &[Root]) -> Vec<Candidate> {
        let workspace = self.lookup.workspace;
        let homes = self.homes();
        let mut candidates = Vec::new();
        for &(home, standing) in &homes {
            candidates.extend(
                workspace.find(&home.path.join("SYSTEM.md")).map(|file| Candidate::new(file, &SYSTEM, standing)),
            );
        }
        let mut shipped = Vec::new();
        for (index, root) in roots.iter().enumerate() {
            let is_in_home = homes.iter().any(|(home, _)| *home.path == *root.folder.parent());
            let copies = if is_in_home { workspace.find_folder(&root.folder.path.join(SHIPPED_COPIES)) } else { None };
            let is_skipped = |entry: &Place| {
                let is_copies = || copies.as_ref().is_some_and(|copies| copies.path == entry.path);
                entry.is_folder() && (entry.name().eq_ignore_ascii_case("_private") || is_copies())
            };
            let in_root = |file: Place, is_shipped_copy: bool| Candidate {
                root: Some(index),
                named_by: root.named_by,
                is_shipped_copy,
                ..Candidate::new(file, &PROFILE, root.standing)
            };
            let files = agent_files::scan(workspace, &root.folder, &is_skipped);
            candidates.extend(files.into_iter().map(|file| in_root(file, false)));
            if let Some(copies) = &copies {
                shipped.extend(
                    agent_files::scan(workspace, copies, &is_skipped).into_iter().map(|file| in_root(file, true)),
                );
            }
        }
        candidates.append(&mut shipped);
        candidates
    }

    fn add_requested(&self, file: &Place, profiles: &mut Profiles, packages: &mut Packages) {
        let id = self.lookup.workspace.read(file).id;
        let is_known = profiles.in_file(id).is_some() || profiles.non_profiles.iter().any(|other| other.file == id);
        if is_known || file.path.iter().any(|name| name == routes::FOLDER) {
            return;
        }
        let project = self.layout.working_project(self.lookup.workspace);
        let standing = Standing { project, ..Standing::everywhere(Scope::Explicit) };
        let kind = if file.name() == "SYSTEM.md" { &SYSTEM } else { &PROFILE };
        profiles.add(Candidate::new(file.clone(), kind, standing).read(self.lookup, self.config), packages);
    }
}

impl Profiles {
    /// Returns the index of the profile, if the file defines one.
    pub(super) fn add(&mut self, read: Result<Profile, NonProfile>, packages: &mut Packages) -> Option<usize> {
        let mut profile = match read {
            Ok(profile) => profile,
            Err(file) => {
                self.non_profiles.push(file);
                return None;
            }
        };
        if profile.is_offered()
            && let Some(holder) = self.roster.taken_in_scope(&profile.name, profile.standing).and_then(Profile::span)
        {
            profile.fate = Fate::LosesName(holder);
        }
        profile.bind_recipe(packages);
        Some(self.roster.push(profile))
    }

    /// Puts the layers and leases of the same name's next lower scope under each profile in `inherit` mode.
    fn link_inheritance(&mut self, config: &Config) {
        let inherits = |profile: &Profile| profile.definition.as_ref().is_some_and(|file| file.inherits.is_some());
        let mut heirs: Vec<usize> = (0..self.all().len()).filter(|&index| inherits(&self.all()[index])).collect();
        heirs.sort_by_key(|&index| std::cmp::Reverse(self.all()[index].standing.scope));
        for index in heirs {
            let below = self.base_of(&self.all()[index]).map(|base| (base.stack.clone(), base.leases.clone()));
            let heir = &mut self.roster.all_mut()[index];
            let Some((mut stack, mut leases)) = below else {
                let may_have_base = !config.is_complete || OLDER_BUILT_IN_PROFILES.contains(&heir.name.as_str());
                if heir.is_offered() && !may_have_base {
                    heir.fate = Fate::HasNoBase;
                }
                continue;
            };
            stack.append(&mut heir.stack);
            heir.stack = stack;
            leases.retain(|inherited| heir.leases.iter().all(|own| own.name.value != inherited.name.value));
            heir.leases.append(&mut leases);
        }
    }

    fn disable(&mut self, config: &Config) {
        for name in config.disabled_profiles().filter(|name| name.value != "agent") {
            for index in self.roster.indexes_of(name).to_vec() {
                let profile = &mut self.roster.all_mut()[index];
                if profile.is_offered() {
                    profile.fate = Fate::Disabled;
                }
            }
        }
    }
}

impl Profile {
    fn built_in(name: &str) -> Profile {
        Profile {
            name: name.into(),
            definition: None,
            standing: Standing::everywhere(Scope::BuiltIn),
            fate: Fate::Offered,
            is_shipped_copy: false,
            stack: Vec::new(),
            recipe: None,
            unresolved_recipe: None,
            leases: Vec::new(),
        }
    }

    fn bind_recipe(&mut self, packages: &mut Packages) {
        let (Some(table), Some(place)) = (self.frontmatter(), self.place()) else { return };
        let Some(written) = self.written_recipe() else { return };
        match packages.bind(written, table.get("recipe_options"), place.parent()) {
            Some(Ok(recipe)) => self.recipe = Some(recipe),
            Some(Err(unresolved)) => self.unresolved_recipe = Some(Box::new(unresolved)),
            None => {}
        }
    }
}
