//! The profiles that leases name by `source`: what they must be, and how far they may chain.

use promptls_schemas::kiki::PROFILE;
use promptls_schemas::kiki::profile::LEASE_DEPTH;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::fault::{Cause, Wording};
use crate::hosts::Verdict;
use crate::hosts::family::frontmatter;
use crate::hosts::kiki::fixes;
use crate::hosts::kiki::form::Outcome;
use crate::hosts::kiki::home::Home;
use crate::hosts::kiki::profile::{Profile, Profiles};
use crate::locale::translate;
use crate::syntax::Text;
use crate::wording::code;
use crate::{Fault, FileId, Span, Workspace, phrase, rules, say};

pub const UNAVAILABLE: Outcome = phrase!("this subagent is unavailable");

/// A `source` that leads to a profile. Both ends are indexes into [`Profiles::all`].
struct Link<'a> {
    caller: usize,
    child: usize,
    source: &'a Text,
}

pub fn check(workspace: &Workspace, home: &Home) -> Verdict {
    let mut links = Vec::new();
    for (caller, profile) in home.profiles.all().iter().enumerate() {
        for lease in profile.own_leases() {
            if let (Some(child), Some(source)) = (lease.child, &lease.source) {
                links.push(Link { caller, child, source });
            }
        }
    }
    let mut faults: Vec<Fault> = links.iter().flat_map(|link| check_child(workspace, &home.profiles, link)).collect();
    faults.extend(check_chains(&links));
    faults.into()
}

fn check_child(workspace: &Workspace, profiles: &Profiles, link: &Link) -> Vec<Fault> {
    let (caller, child) = (&profiles.all()[link.caller], &profiles.all()[link.child]);
    let Some(own) = child.own() else { return Vec::new() };
    let mut faults = Vec::new();
    let is_private =
        own.table.bool("private") == Some(true) || is_in_private_folder(workspace, profiles, caller, child);
    if !is_private && !own.table.damaged {
        let cause = LeaseFault::NotPrivate { source: link.source.clone(), child: own.file };
        faults.push(Fault::new(&rules::PUBLIC_LEASE_SOURCE, link.source.span, cause));
    }
    for key in ["main", "override"] {
        if let Some(entry) = own.table.entry(key) {
            let cause = LeaseFault::ForbiddenKey { key, source: link.source.span };
            faults.push(Fault::new(&rules::CONFLICTING_KEYS, entry.key.span, cause));
        }
    }
    faults
}

fn is_in_private_folder(workspace: &Workspace, profiles: &Profiles, caller: &Profile, child: &Profile) -> bool {
    let (Some(limit), Some(place)) = (profiles.source_limit(caller, workspace), child.place()) else { return false };
    place
        .real
        .strip_prefix(&limit.real)
        .is_ok_and(|below| below.iter().any(|name| name.eq_ignore_ascii_case("_private")))
}

fn check_chains(links: &[Link]) -> Vec<Fault> {
    // The longest chain below each caller, counted up to one past the limit.
    let mut depths: FxHashMap<usize, usize> = FxHashMap::default();
    for _ in 0..=LEASE_DEPTH {
        let mut deeper = FxHashMap::default();
        for link in links {
            let depth = deeper.entry(link.caller).or_insert(0);
            *depth = (depths.get(&link.child).unwrap_or(&0) + 1).max(*depth);
        }
        depths = deeper;
    }
    let mut faults = Vec::new();
    for link in links {
        let depth = depths.get(&link.child).copied().unwrap_or(0);
        let cause = if depth == LEASE_DEPTH {
            LeaseFault::TooDeep(link.source.clone())
        } else if depth > LEASE_DEPTH && leads_back(links, link) {
            LeaseFault::Cycle(link.source.clone())
        } else {
            continue;
        };
        faults.push(Fault::new(&rules::INHERITANCE_CYCLE, link.source.span, cause));
    }
    faults
}

/// Whether the sources below `link` come to its caller again. `links` are in the order of their callers.
fn leads_back(links: &[Link], link: &Link) -> bool {
    const MOST_VISITED: usize = 1000;
    let mut pending = vec![link.child];
    let mut seen = FxHashSet::default();
    while let Some(next) = pending.pop() {
        if next == link.caller {
            return true;
        }
        if seen.len() < MOST_VISITED && seen.insert(next) {
            let own = links[links.partition_point(|other| other.caller < next)..].iter();
            pending.extend(own.take_while(|other| other.caller == next).map(|other| other.child));
        }
    }
    false
}

#[derive(Debug)]
enum LeaseFault {
    NotPrivate { source: Text, child: FileId },
    ForbiddenKey { key: &'static str, source: Span },
    TooDeep(Text),
    Cycle(Text),
}

impl Cause for LeaseFault {
    fn word(&self, span: Span, workspace: &Workspace) -> Wording {
        let outcome = translate(UNAVAILABLE);
        match self {
            LeaseFault::NotPrivate { source, child } => Wording::new(say!(
                "{source} is not private, so {outcome}. Set `private: true` in it, or move it to a `_private` folder.",
                source = code(source),
                outcome
            ))
            .fix(frontmatter::set_key(&workspace.document(*child), &PROFILE, "private", true)),
            LeaseFault::ForbiddenKey { key, source } => Wording::new(say!(
                "A lease's source may not have {key}, so {outcome}. Remove the key.",
                key = code(key),
                outcome
            ))
            .label(*source, say!("named here"))
            .fix(fixes::remove(workspace, span, key)),
            LeaseFault::TooDeep(source) => Wording::new(say!(
                "{source} starts a chain of more than {most} sources, so {outcome}. Remove a `source`.",
                source = code(source),
                most = LEASE_DEPTH,
                outcome
            )),
            LeaseFault::Cycle(source) => Wording::new(say!(
                "{source} leads back to this file, so {outcome}. Remove a `source`.",
                source = code(source),
                outcome
            )),
        }
    }
}
