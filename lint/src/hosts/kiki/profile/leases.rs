//! The private profiles that leases name by `source`.

use promptls_schemas::kiki::profile::LEASE_DEPTH;
use rustc_hash::FxHashSet;

use super::Profiles;
use super::keys::check_source;
use crate::hosts::family::layout::{Scope, Standing};
use crate::hosts::kiki::config::Config;
use crate::hosts::kiki::loader::{Boundary, Loader};
use crate::syntax::Text;
use crate::wording::code;
use crate::{Finding, paths, rules};

pub const ONLY_BY_LEASE: &str = "Only a lease can start it.";
const UNAVAILABLE: &str = "this subagent is unavailable";

pub fn follow_sources(profiles: &mut Profiles, loader: &mut Loader, config: &Config) {
    // Children join the list as they are found, and their own sources are followed in turn.
    let mut caller = 0;
    while caller < profiles.all.len() {
        for lease in 0..profiles.all[caller].leases.len() {
            let source = profiles.all[caller].leases[lease].source.clone();
            let source =
                source.filter(|source| profiles.all[caller].standing.is_judged && check_source(source, "").is_none());
            profiles.all[caller].leases[lease].child =
                source.and_then(|source| follow(profiles, loader, config, caller, &source));
        }
        caller += 1;
    }
    check_chains(profiles, loader);
}

fn follow(
    profiles: &mut Profiles,
    loader: &mut Loader,
    config: &Config,
    caller: usize,
    source: &Text,
) -> Option<usize> {
    let caller = &profiles.all[caller];
    let start = caller.place.as_ref()?.real.parent()?.to_owned();
    // SYSTEM.md lies in no agents folder, and a profile linked in from elsewhere lies outside its own.
    let root = caller.root.clone().or_else(|| loader.workspace.find(&start))?;
    let skeleton = "---\ndescription: What this subagent is for\nprivate: true\n---\nIts prompt.\n";
    let boundary = Boundary { start: &start, limit: &root, name: "the agents folder", refusal: UNAVAILABLE, skeleton };
    let relative = source.replace('\\', "/");
    let document =
        loader.file_inside(source, &relative, &boundary).map_err(|finding| loader.report.push(*finding)).ok()?;
    let place = loader.workspace.find(&paths::join(&start, &relative))?;
    loader.report.refer(source.span.file, document.id);

    let standing = Standing { scope: Scope::Explicit, ..caller.standing };
    let child = match profiles.by_file.get(&document.id) {
        Some(&child) => child,
        None => {
            let child = profiles.add(loader, config, &place, Some(&root), standing, false)?;
            profiles.all[child].passed_over.get_or_insert(ONLY_BY_LEASE);
            child
        }
    };
    let frontmatter = profiles.all[child].frontmatter()?;
    let is_in_private_folder = place
        .real
        .strip_prefix(&root.real)
        .is_ok_and(|below| below.iter().any(|name| name.eq_ignore_ascii_case("_private")));
    if !is_in_private_folder && frontmatter.bool("private") != Some(true) && !frontmatter.damaged {
        let message = format!(
            "{} is not private, so {UNAVAILABLE}. Set `private: true` in it, or move it to a `_private` folder.",
            code(source)
        );
        loader.report.push(Finding::new(&rules::CONFLICTING_KEYS, source.span, message));
    }
    for entry in ["main", "override"].into_iter().filter_map(|key| frontmatter.entry(key)) {
        let message = format!("A lease's source may not have {}, so {UNAVAILABLE}. Remove the key.", code(&entry.key));
        loader
            .report
            .push(Finding::new(&rules::CONFLICTING_KEYS, entry.key.span, message).label(source.span, "named here"));
    }
    Some(child)
}

fn check_chains(profiles: &Profiles, loader: &mut Loader) {
    let children = |caller: usize| {
        profiles.all[caller].leases.iter().filter_map(|lease| Some((lease.child?, lease.source.as_ref()?)))
    };
    let callers: Vec<usize> = (0..profiles.all.len()).filter(|&caller| children(caller).next().is_some()).collect();
    // The longest chain below each profile, counted up to one past the limit.
    let mut depths = vec![0; profiles.all.len()];
    for _ in 0..=LEASE_DEPTH {
        let deepest = |&caller: &usize| children(caller).map(|(child, _)| depths[child] + 1).max().unwrap_or(0);
        let next: Vec<usize> = callers.iter().map(deepest).collect();
        callers.iter().zip(next).for_each(|(&caller, depth)| depths[caller] = depth);
    }
    let leads_to = |from: usize, goal: usize| {
        let (mut pending, mut seen) = (vec![from], FxHashSet::default());
        while let Some(next) = pending.pop().filter(|_| seen.len() < 1000) {
            pending.extend(seen.insert(next).then(|| children(next)).into_iter().flatten().map(|(child, _)| child));
        }
        seen.contains(&goal)
    };
    for (caller, (child, source)) in callers.iter().flat_map(|&caller| children(caller).map(move |edge| (caller, edge)))
    {
        let fault = match depths[child] {
            LEASE_DEPTH => format!("starts a chain of more than {LEASE_DEPTH} sources"),
            depth if depth > LEASE_DEPTH && leads_to(child, caller) => "leads back to this file".to_owned(),
            _ => continue,
        };
        loader.report.push(Finding::new(
            &rules::INHERITANCE_CYCLE,
            source.span,
            format!("{} {fault}, so {UNAVAILABLE}. Remove a `source`.", code(source)),
        ));
    }
}
