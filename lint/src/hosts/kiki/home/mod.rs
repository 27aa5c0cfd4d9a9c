//! One home, read together with the projects that are joined to it.

mod claims;
mod other_files;
mod unlisted;
mod uses;

use std::sync::Arc;

use promptls_schemas::kiki::{PROFILE, SKILLS, SYSTEM};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::other_files::OtherFile;
use super::config::Config;
use super::config::space::Space;
use super::lookup::{Folders, Lookup};
use super::overrides::{Layer, OverrideFile};
use super::persona::Personas;
use super::profile::{Discovery, Profiles};
use super::recipe::{Package, Packages};
use super::recognise::{self, Loose, LooseKind};
use crate::hosts::Inventory;
use crate::hosts::family::extra_folders;
use crate::hosts::family::layout::{Layout, touches};
use crate::hosts::family::skills::SkillCatalog;
use crate::hosts::family::unread::{self, Unread};
use crate::syntax::Text;
use crate::targets::{Site, Targets};
use crate::workspace::Place;
use crate::{FileId, Host, Workspace};

pub struct Home {
    pub layout: Layout,
    pub folders: Folders,
    pub space: Space,
    /// A space that was read builds on this home, and may use what it does not.
    pub is_base: bool,
    pub config: Config,
    pub profiles: Profiles,
    pub personas: Personas,
    pub skills: SkillCatalog,
    /// By manifest.
    pub packages: FxHashMap<FileId, Arc<Package>>,
    /// Those that some block lists.
    pub override_files: FxHashSet<FileId>,
    /// The override files in the home that nothing lists.
    pub unlisted: Vec<Arc<OverrideFile>>,
    /// The override files among the targets that lie in no home.
    pub homeless: Vec<Arc<OverrideFile>>,
    /// Commands, projects' settings and the like, which nothing else depends on.
    pub other_files: Vec<OtherFile>,
    /// The files that lie where Kiki never looks.
    pub unread: Vec<Unread>,
    /// Every file that was read for this home, in order.
    pub files: Vec<FileId>,
}

/// The user's own home comes first, even if it does not exist.
pub fn load_all(workspace: &Workspace, targets: &Targets, inventory: &mut Inventory) -> Vec<Home> {
    let layouts = Layout::discover(workspace, Host::Kiki, targets, recognise::homes(workspace, targets));
    let loose = recognise::loose_files(workspace, targets, &layouts);
    let has_user_home = layouts[0].home.is_some();
    let mut homes = Vec::new();
    for (layout, loose) in layouts.into_iter().zip(loose) {
        let home = layout.home.as_ref().and_then(|home| workspace.find(home));
        let mut folders = Folders { home, has_user_home, ..Folders::default() };
        let space = Space::load(Lookup { workspace, targets, folders: &folders });
        folders.base = space.base().cloned();
        if let Some(base) = space.base()
            && space.inherits_config
        {
            folders.inherited_config = workspace.read_path(&base.path.join("config.toml")).map(|config| config.id);
        }
        homes.push(Home::load(Lookup { workspace, targets, folders: &folders }, layout, space, &loose, inventory));
    }
    let bases: FxHashSet<_> = homes.iter().filter_map(|home| Some(home.folders.base.as_ref()?.real.clone())).collect();
    for home in &mut homes {
        home.is_base = home.folders.home.as_ref().is_some_and(|folder| bases.contains(&folder.real));
    }
    homes
}

impl Home {
    fn load(lookup: Lookup, layout: Layout, space: Space, loose: &[Loose], inventory: &mut Inventory) -> Home {
        let Lookup { workspace, targets, folders } = lookup;
        let first_claim = inventory.claims.len();
        let of_kind = |kind: LooseKind| loose.iter().filter(move |file| file.kind == kind).map(|file| &file.place);
        let mut packages = Packages::new(lookup);
        let config = Config::load(lookup, &layout, &space, &mut packages);
        let is_needed = !loose.is_empty() || is_config_a_target(lookup, &config, &packages);
        for manifest in of_kind(LooseKind::Recipe) {
            packages.of_manifest(manifest);
        }
        let extra = extra_folders::listed(&config.table, "extra_skill_dirs");
        let skills =
            SkillCatalog::load(workspace, targets, layout.roots(workspace, "skills", &extra), &SKILLS, inventory);
        let personas = load_personas(lookup, &layout);
        let mut other_files = other_files::find(lookup, &layout, &config);
        let mut unread = unread::misplaced(workspace, targets, &layout, &SYSTEM);

        let mut requested_profiles = Vec::new();
        let mut known: FxHashSet<FileId> = claims::texts(&config, packages.loaded()).map(|text| text.file).collect();
        known.extend(personas.all.iter().flat_map(|persona| [Some(persona.file), persona.examples]).flatten());
        known.extend(other_files.iter().map(|other| other.file));
        known.extend(unread.iter().filter(|other| other.kind.is_some()).map(|other| other.file));
        for file in of_kind(LooseKind::Markdown) {
            let id = workspace.read(file).id;
            if skills.has_file(id) || !known.insert(id) {
                continue;
            }
            match OtherFile::requested(workspace, file) {
                Some(other) => other_files.push(other),
                None => requested_profiles.push(file),
            }
        }
        let discovery = Discovery { lookup, layout: &layout, space: &space, config: &config };
        let profiles = discovery.load(&requested_profiles, is_needed, &mut packages);
        if profiles.is_read {
            unread.extend(unread::stray_agents(workspace, targets, &profiles.roots, &PROFILE));
            unread.extend(unread::in_singular_folder(workspace, &layout, &profiles.roots, &PROFILE));
        }

        let mut home = Home {
            folders: folders.clone(),
            is_base: false,
            packages: packages.finish(),
            override_files: FxHashSet::default(),
            unlisted: Vec::new(),
            homeless: Vec::new(),
            files: Vec::new(),
            layout,
            space,
            config,
            profiles,
            personas,
            skills,
            other_files,
            unread,
        };
        let listed = home.layers().flat_map(Layer::listed).filter_map(|listed| Some(listed.file.as_ref()?.id));
        home.override_files = listed.collect();
        unlisted::find(&mut home, workspace, of_kind(LooseKind::Overrides));
        claims::add_all(&home, inventory);
        home.files = inventory.claims[first_claim..].iter().map(|(file, _)| *file).collect();
        home.files.sort_unstable();
        home
    }

    /// Every block of overrides that is reported on.
    pub fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.config.layers().chain(self.profiles.judged().flat_map(|(profile, _)| profile.own_layers()))
    }

    /// The file that a path in a model's cognition leads to, if it leads to one.
    pub fn cognition_file(&self, path: &Text) -> Option<FileId> {
        self.config.models.cognition_files.get(&path.span)?.as_ref().ok().copied()
    }
}

/// Whether a target is the configuration or a file that it names.
fn is_config_a_target(lookup: Lookup, config: &Config, packages: &Packages) -> bool {
    let mut files = config.files.clone();
    files.extend(packages.loaded().map(|package| package.file));
    files.extend(claims::texts(config, packages.loaded()).map(|text| text.file));
    files.extend(config.layers().flat_map(Layer::listed).filter_map(|listed| Some(listed.file.as_ref()?.id)));
    let documents: Vec<_> = files.into_iter().map(|file| lookup.workspace.document(file)).collect();
    touches(lookup.targets, documents.iter().map(|document| &*document.path))
}

fn load_personas(lookup: Lookup, layout: &Layout) -> Personas {
    let find = |site: &Site| lookup.workspace.find_folder(&site.folder.join(Host::Kiki.folder()));
    let mut in_projects: Vec<Place> = layout.projects.iter().filter_map(find).collect();
    let mut homes = Vec::new();
    if layout.owns_files {
        homes.extend(lookup.folders.home.clone());
    }
    // Where the user has no home, as in CI, a `.kiki` folder may be one that a dotfiles repository keeps.
    if !lookup.folders.has_user_home {
        homes.append(&mut in_projects);
    }
    Personas::load(lookup.workspace, &homes, &in_projects)
}
