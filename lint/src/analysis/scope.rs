//! Which files a run reports on, and what it says of the rest.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use promptls_schemas::{FileKind, SHARED_FOLDERS};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::config::Policy;
use crate::hosts::{self, Report};
use crate::targets::Targets;
use crate::wording::code;
use crate::workspace::Place;
use crate::{FileId, Finding, Host, Workspace, rules};

/// The targets' files, those that they refer to, and the settings that they are checked by.
pub fn files(workspace: &Workspace, targets: &Targets, policy: &Policy, report: &Report) -> FxHashSet<FileId> {
    let mut referred: FxHashMap<FileId, Vec<FileId>> = FxHashMap::default();
    report.references.iter().for_each(|(from, to)| referred.entry(*from).or_default().push(*to));
    let mut pending: Vec<FileId> = targets.files.iter().filter_map(|place| workspace.id_of(&place.real)).collect();
    pending.extend(policy.documents().iter().map(|document| document.id));
    // A folder that stands in place of a file, or cannot be read, is not among the targets' files.
    let unreadable = report.findings.iter().filter(|finding| finding.rule == &rules::UNREADABLE_FILE);
    let is_given =
        |file: &FileId| targets.given.iter().any(|given| workspace.document(*file).path.starts_with(&given.real));
    pending.extend(unreadable.map(|finding| finding.span.file).filter(is_given));
    let mut scope = FxHashSet::default();
    while let Some(file) = pending.pop() {
        if scope.insert(file) {
            pending.extend(referred.remove(&file).unwrap_or_default());
        }
    }
    scope
}

/// The files that `promptls.toml` excludes, by their real paths or by those that they were reached by.
pub fn excluded(
    workspace: &Workspace,
    targets: &Targets,
    policy: &Policy,
    files: &[(FileId, &FileKind)],
) -> FxHashSet<FileId> {
    if !policy.excludes_anything() {
        return FxHashSet::default();
    }
    let linked = targets.files.iter().filter(|place| place.path.as_os_str() != place.real.as_os_str());
    let linked: FxHashSet<_> =
        linked.filter(|place| policy.excludes(&place.path)).filter_map(|place| workspace.id_of(&place.real)).collect();
    let is_excluded = |file: &FileId| linked.contains(file) || policy.excludes(&workspace.document(*file).path);
    files.iter().map(|(file, _)| *file).filter(is_excluded).collect()
}

/// A finding for each folder of a host that cannot be read. It is a warning, since the host may never look there.
pub fn unreadable_folders(workspace: &Workspace, targets: &Targets) -> Vec<Finding> {
    let finding = |(folder, cause): &(Place, ErrorKind)| {
        let host = owner(workspace, folder)?;
        let outcome = format!("{} loads nothing from it", host.title());
        let message = format!("This folder cannot be read ({cause}), so {outcome}. Check its permissions.");
        let finding = Finding::new(&rules::UNREADABLE_FILE, workspace.read(folder).span(0..0), message);
        Some(Finding { hosts: vec![host], ..finding.warning_if(true) })
    };
    targets.unreadable.iter().filter_map(finding).collect()
}

/// The host in whose home or project folder `place` lies.
fn owner(workspace: &Workspace, place: &Place) -> Option<Host> {
    Host::ALL.into_iter().find(|&host| {
        place.path.ancestors().any(|folder| folder.ends_with(host.folder()))
            || workspace.settings.named_homes(host).any(|home| place.path.starts_with(home))
    })
}

/// The other folders that were passed over, a sentence each.
pub fn skipped_folders(workspace: &Workspace, targets: &Targets) -> Vec<String> {
    let show = |path: &Path| code(workspace.settings.show(path));
    let unreadable = targets.unreadable.iter().filter(|(folder, _)| owner(workspace, folder).is_none());
    let unreadable = unreadable.map(|(folder, cause)| format!("{} cannot be read ({cause}).", show(&folder.path)));
    let hostless =
        targets.sites.iter().filter(|site| !Host::ALL.iter().any(|&host| hosts::is_in_use(workspace, host, site)));
    let shared = hostless.flat_map(|site| SHARED_FOLDERS.iter().map(|name| site.folder.join(name)));
    let holds_a_target = |folder: &PathBuf| {
        let roots = [folder.join("agents"), folder.join("skills")];
        targets.files.iter().any(|file| roots.iter().any(|root| file.path.starts_with(root)))
    };
    let shared = shared.filter(|folder| workspace.find(folder).is_some()).filter(holds_a_target);
    let unjudged = |folder: PathBuf| {
        format!("{} is shared between tools and no host is in use beside it. Name one with `--host`.", show(&folder))
    };
    unreadable.chain(shared.map(unjudged)).collect()
}
