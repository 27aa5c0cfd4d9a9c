//! A home's profiles and routes, and which of them has each name.

mod discovery;
mod file;
mod leases;
mod model;
mod reread;
mod routes;

use arcstr::Substr;
use promptls_schemas::FileKind;
use promptls_schemas::kiki::profile::OLDER_BUILT_IN_PROFILES;
use rustc_hash::FxHashMap;

pub use self::discovery::Discovery;
pub use self::file::body_facts;
pub use self::model::{Definition, Fate, Lease, ModelEntry, Profile, ProfileLayer};
pub use self::routes::{Route, RouteFate};
use crate::FileId;
use crate::hosts::family::layout::Root;
use crate::hosts::family::roster::Roster;
use crate::hosts::family::scope::Scope;

#[derive(Default)]
pub struct Profiles {
    /// The built-in ones come first.
    pub roster: Roster<Profile>,
    pub routes: Vec<Route>,
    /// The files that Kiki tries as profiles and that have nothing of one.
    pub non_profiles: Vec<NonProfile>,
    pub roots: Vec<Root>,
    /// Whether the files were read. They are not if no target depends on them.
    pub is_read: bool,
    route_indexes: FxHashMap<Substr, Vec<usize>>,
    route_files: FxHashMap<FileId, usize>,
}

pub struct NonProfile {
    pub file: FileId,
    pub kind: &'static FileKind,
    pub is_judged: bool,
    pub is_readme: bool,
    /// The file that names it or its folder.
    pub named_by: Option<FileId>,
}

impl Profiles {
    pub fn all(&self) -> &[Profile] {
        self.roster.all()
    }

    /// The profiles that have a file, and that are reported on.
    pub fn judged(&self) -> impl Iterator<Item = (&Profile, &ProfileLayer)> {
        self.all()
            .iter()
            .filter(|profile| profile.standing.is_judged)
            .filter_map(|profile| Some((profile, profile.own()?)))
    }

    /// The profile that has `name` in `project`; failing that, one that would if Kiki did not pass over it.
    pub fn find(&self, name: &str, project: Option<usize>) -> Option<&Profile> {
        self.roster.find(name, project)
    }

    pub fn in_file(&self, file: FileId) -> Option<&Profile> {
        self.roster.in_file(file)
    }

    /// The highest SYSTEM.md that loads.
    pub fn system(&self) -> Option<&Profile> {
        let loaded = self.roster.named("agent").filter(|profile| profile.is_system() && profile.is_offered());
        loaded.min_by_key(|profile| profile.standing.scope)
    }

    /// The profile of the same name in the next lower scope.
    pub fn base_of(&self, heir: &Profile) -> Option<&Profile> {
        let rivals = self.roster.named(&heir.name).filter(|rival| rival.standing.is_seen_from(heir.standing.project));
        let lower = rivals.filter(|rival| rival.standing.scope > heir.standing.scope);
        lower.min_by_key(|rival| (!rival.is_offered(), rival.standing.scope))
    }

    /// The profile that a lease adjusts, if it can be found.
    pub fn child(&self, caller: &Profile, lease: &Lease) -> Option<&Profile> {
        match (lease.child, &lease.source) {
            (Some(child), _) => Some(&self.all()[child]),
            (None, Some(_)) => None,
            (None, None) => self.find(&lease.name, caller.standing.project),
        }
    }

    /// As [`Profiles::child`], taking one that cannot be found to be plain.
    pub fn leased(&self, caller: &Profile, lease: &Lease) -> &Profile {
        self.child(caller, lease).unwrap_or(&self.all()[0])
    }

    /// The profiles that an agent can be started with, somewhere. One with errors counts, so that findings do
    /// not come and go while it is edited.
    pub fn bindable(&self) -> impl Iterator<Item = &Profile> + Clone {
        let is_replaced = |profile: &Profile| {
            self.find(&profile.name, profile.standing.project).is_some_and(|holder| {
                holder.standing.scope < profile.standing.scope && holder.standing.scope != Scope::Explicit
            })
        };
        let may_start = |profile: &Profile| {
            matches!(profile.fate, Fate::Offered | Fate::Refused | Fate::HasNoBase | Fate::LeaseOnly)
        };
        self.all().iter().filter(move |profile| may_start(profile) && !is_replaced(profile))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.all().iter().map(|profile| profile.name.as_str())
    }

    /// Whether some project or some release of Kiki has a profile of this name.
    pub fn may_exist(&self, name: &str) -> bool {
        !self.roster.indexes_of(name).is_empty() || OLDER_BUILT_IN_PROFILES.contains(&name)
    }
}
