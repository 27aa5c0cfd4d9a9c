//! The checks. Each reads the loaded model and returns faults.

mod agents;
mod config;
mod hooks;
mod installed;
mod local;
mod manifest;
mod manifest_paths;
mod sections;
mod subagents;
mod switches;

use std::hash::BuildHasher;

use promptls_schemas::FileKind;
use promptls_schemas::kimi_code::plugin::COMMAND;
use promptls_schemas::kimi_code::{AGENT, FLAT_SKILL, SKILL, SKILLS, SYSTEM, VARIABLES};
use rustc_hash::FxBuildHasher;

use super::agents::Outcome;
use super::{KimiCode, unread};
use crate::hosts::Verdict;
use crate::hosts::family::literal_placeholders::{self, NoCustomVariables};
use crate::hosts::family::{frontmatter, skills};
use crate::{Document, Fault, Workspace, shape, syntax};

/// Every fault outside prose.
pub fn files(workspace: &Workspace, host: &KimiCode) -> Verdict {
    let mut verdict = Verdict::default();
    let faults = &mut verdict.faults;
    for home in &host.homes {
        faults.extend(config::check(workspace, home));
        faults.extend(switches::check(workspace, home));
        faults.extend(home.misplaced.iter().map(|file| file.fault(workspace)));
    }
    for local in &host.locals {
        faults.extend(local::check(workspace, local));
    }
    for plugin in host.plugins() {
        faults.extend(manifest::check(workspace, plugin));
    }
    for catalog in host.catalogs() {
        faults.extend(catalog.check(workspace));
    }
    for &(file, kind) in &host.requested_skills {
        faults.extend(skills::check_frontmatter(&workspace.document(file), kind, &SKILLS));
    }
    faults.extend(unread::check(workspace, &host.ignored));
    for home in &host.homes {
        verdict.extend(installed::check(workspace, home));
    }
    for (home, set) in host.agent_sets().filter(|(_, set)| set.is_checked) {
        verdict.faults.extend(agents::check(workspace, set));
        verdict.extend(subagents::check(workspace, home, set));
    }
    verdict
}

/// The faults in the prose of one file.
pub fn body(workspace: &Workspace, host: &KimiCode, document: &Document, kind: &'static FileKind) -> Vec<Fault> {
    if kind == &SKILL || kind == &FLAT_SKILL {
        let catalog = host.catalogs().find(|catalog| catalog.has_file(document.id));
        return catalog.unwrap_or(&host.homes[0].skills).check_body(workspace, document, kind);
    }
    if kind != &AGENT && kind != &SYSTEM {
        return Vec::new();
    }
    let Some((home, file)) = host.agent_sets().find_map(|(home, set)| Some((home, set.in_file(document.id)?))) else {
        return Vec::new();
    };
    if file.outcome == Outcome::Notes || (kind == &AGENT && frontmatter::is_absent(document, kind)) {
        return Vec::new();
    }
    let mut faults = literal_placeholders::check_body(document, kind, &VARIABLES, &NoCustomVariables);
    faults.extend(sections::check(workspace, home, file, document));
    if kind == &SYSTEM {
        faults.extend(shape::syntax_verdict(document, kind).faults.iter().cloned());
        faults.extend(agents::frontmatter_in_system(document));
    }
    faults
}

/// A fingerprint of what loading and [`files`] read of a file's prose.
pub fn body_facts(document: &Document, kind: &'static FileKind) -> Option<u64> {
    if kind == &SKILL || kind == &FLAT_SKILL {
        skills::body_facts(document, kind, &SKILLS)
    } else if kind == &AGENT || kind == &COMMAND {
        frontmatter::body_facts(document, kind, ())
    } else if kind == &SYSTEM {
        // The faults of agents that build on SYSTEM.md depend on what it passes on to them.
        let is_blank = syntax::js_trim(&document.text).is_empty();
        Some(FxBuildHasher.hash_one((is_blank, sections::Section::ALL.map(|one| one.is_in(document)))))
    } else {
        None
    }
}
