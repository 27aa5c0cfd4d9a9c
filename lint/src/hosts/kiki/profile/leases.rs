//! The private profiles that leases name by `source`.

use promptls_schemas::kiki::PROFILE;

use super::file::Candidate;
use super::{Fate, Profile, Profiles};
use crate::Workspace;
use crate::hosts::family::scope::{Scope, Standing};
use crate::hosts::kiki::config::Config;
use crate::hosts::kiki::form::paths::source_flaw;
use crate::hosts::kiki::lookup::{Lookup, Purpose};
use crate::hosts::kiki::recipe::Packages;
use crate::workspace::Place;

pub fn follow_sources(profiles: &mut Profiles, lookup: Lookup, config: &Config, packages: &mut Packages) {
    // Children join the list as they are found, and their own sources are followed in turn.
    let mut caller = 0;
    while caller < profiles.all().len() {
        if profiles.all()[caller].standing.is_judged {
            for lease in 0..profiles.all()[caller].leases.len() {
                follow(profiles, caller, lease, lookup, config, packages);
            }
        }
        caller += 1;
    }
}

fn follow(
    profiles: &mut Profiles,
    caller_index: usize,
    lease: usize,
    lookup: Lookup,
    config: &Config,
    packages: &mut Packages,
) {
    let caller = &profiles.all()[caller_index];
    let Some(source) = caller.leases[lease].source.as_ref().filter(|source| source_flaw(source).is_none()) else {
        return;
    };
    let (Some(definition), Some(limit)) = (&caller.definition, profiles.source_limit(caller, lookup.workspace)) else {
        return;
    };
    let start = definition.place.real.parent().unwrap_or(&limit.real);
    let place = match lookup.inside(source, &source.replace('\\', "/"), start, &limit, Purpose::LeaseSource) {
        Ok(place) => place,
        Err(dead_end) => return profiles.roster.all_mut()[caller_index].leases[lease].dead_end = Some(dead_end),
    };
    let mut child = profiles.roster.index_of_file(lookup.workspace.read(&place).id);
    if child.is_none() {
        let standing = Standing { scope: Scope::Explicit, ..caller.standing };
        let file = Candidate {
            root: definition.root,
            named_by: Some(source.span.file),
            ..Candidate::new(place, &PROFILE, standing)
        };
        let mut read = file.read(lookup, config);
        if let Ok(profile) = &mut read
            && profile.is_offered()
        {
            profile.fate = Fate::LeaseOnly;
        }
        child = profiles.add(read, packages);
    }
    profiles.roster.all_mut()[caller_index].leases[lease].child = child;
}

impl Profiles {
    /// The folder that the sources of `caller`'s leases must stay in.
    pub fn source_limit(&self, caller: &Profile, workspace: &Workspace) -> Option<Place> {
        let definition = caller.definition.as_ref()?;
        match definition.root {
            Some(root) => Some(self.roots[root].folder.clone()),
            // SYSTEM.md and a file that the user names lie in no agents folder.
            None => workspace.find(definition.place.real.parent()?),
        }
    }
}
