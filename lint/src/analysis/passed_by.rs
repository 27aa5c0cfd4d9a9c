//! What the walk came across and no host could read, so that a green run never hides it.

use std::io::ErrorKind;
use std::path::Path;

use promptls_schemas::{FileKind, HOME_FOLDERS};

use crate::document::ReadFault;
use crate::hosts;
use crate::targets::Targets;
use crate::wording::code;
use crate::workspace::Place;
use crate::{Cause, Fault, FileId, Host, Span, Wording, Workspace, paths, rules, say, say_count};

type Claims<'a> = &'a [(FileId, &'static FileKind)];

#[derive(Debug)]
enum Unreachable {
    Folder(Host, ErrorKind),
    LinkTarget(Host),
}

impl Cause for Unreachable {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        Wording::new(match self {
            Unreachable::Folder(host, cause) => say!(
                "This folder cannot be read ({cause}), so {host} loads nothing from it. Check its permissions.",
                cause,
                host = host.title()
            ),
            Unreachable::LinkTarget(host) => say!(
                "This link leads nowhere, so {host} passes over it in silence. Point it at what it stood for, or remove it.",
                host = host.title()
            ),
        })
    }
}

/// The hosts' folders that cannot be read, and their links that lead nowhere.
pub fn faults(workspace: &Workspace, targets: &Targets, claims: Claims) -> Vec<(Host, Fault)> {
    let mut faults = Vec::new();
    for (folder, cause) in &targets.unreadable {
        if let Some(host) = owner(workspace, targets, claims, folder) {
            let span = workspace.read(folder).span(0..0);
            // It is a warning, since the host may never look there.
            let fault = Fault::new(&rules::UNREADABLE_FILE, span, Unreachable::Folder(host, *cause)).warning_if(true);
            faults.push((host, fault));
        }
    }
    for link in targets.broken_links.iter().filter(|link| would_be_loaded(link)) {
        if let Some(host) = owner(workspace, targets, claims, link) {
            let fault =
                Fault::new(&rules::DANGLING_LINK, workspace.read(link).span(0..0), Unreachable::LinkTarget(host));
            faults.push((host, fault));
        }
    }
    faults
}

/// A skill's scripts and samples are no concern of the host's.
fn would_be_loaded(link: &Place) -> bool {
    let Some(root) = link.parent().ancestors().find(|above| HOME_FOLDERS.contains(&paths::name(above))) else {
        return true;
    };
    if root == link.parent() || !root.ends_with("skills") {
        return link.path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("md"));
    }
    link.has_name("SKILL.md")
}

/// The host that would read `place`.
fn owner(workspace: &Workspace, targets: &Targets, claims: Claims, place: &Place) -> Option<Host> {
    let owns = |host: &Host| {
        place.path.ancestors().any(|folder| folder.ends_with(host.folder()))
            || workspace.settings.named_homes(*host).any(|home| place.path.starts_with(home))
    };
    let shares = |host: &Host| {
        targets.sites.iter().any(|site| {
            let mut roots = host.shared_roots().iter().map(|root| paths::join(&site.folder, root));
            let is_on_way = roots.any(|root| place.path.starts_with(&root) || root.starts_with(&place.path));
            is_on_way && hosts::is_in_use(workspace, *host, site)
        })
    };
    let by_name = Host::ALL.into_iter().find(owns).or_else(|| Host::ALL.into_iter().find(shares));
    by_name.or_else(|| owner_of_home(workspace, claims, place))
}

/// The host that took the folder around `place` for a home by its content.
fn owner_of_home(workspace: &Workspace, claims: Claims, place: &Place) -> Option<Host> {
    let root = place.path.ancestors().find(|above| HOME_FOLDERS.contains(&paths::name(above)));
    let home = root.and_then(Path::parent).unwrap_or(place.parent());
    ["config.toml", "SYSTEM.md"].into_iter().find_map(|name| {
        let file = workspace.id_of(&workspace.find(&home.join(name))?.real)?;
        Some(claims[claims.binary_search_by_key(&file, |(claimed, _)| *claimed).ok()?].1.host)
    })
}

/// The other things that were passed over, a sentence each.
pub fn sentences(workspace: &Workspace, targets: &Targets, claims: Claims, excluded: usize) -> Vec<String> {
    let show = |path: &Path| code(workspace.settings.show(path));
    let mut sentences = Vec::new();
    for (folder, cause) in &targets.unreadable {
        if owner(workspace, targets, claims, folder).is_none() {
            sentences.push(say!("{folder} cannot be read ({cause}).", folder = show(&folder.path), cause));
        }
    }
    let unjudged = unjudged_folders(workspace, targets);
    for folder in &unjudged {
        sentences.push(say!(
            "{folder} is shared between tools and no host is in use beside it. Name one with `--host`.",
            folder = show(folder)
        ));
    }
    for place in targets.given_files() {
        let is_claimed = |file| claims.binary_search_by_key(&file, |(claimed, _)| *claimed).is_ok();
        let is_explained = unjudged.iter().any(|folder| place.path.starts_with(folder));
        if !workspace.id_of(&place.real).is_some_and(is_claimed) && !is_explained {
            sentences.push(why_unclaimed(workspace, place));
        }
    }
    if excluded > 0 {
        sentences.push(say_count!(
            excluded,
            "`promptls.toml` excludes {count} file.",
            "`promptls.toml` excludes {count} files."
        ));
    }
    sentences
}

/// The shared folders that hold a target and have no host to judge them.
fn unjudged_folders(workspace: &Workspace, targets: &Targets) -> Vec<std::path::PathBuf> {
    let mut folders = Vec::new();
    for site in &targets.sites {
        if Host::ALL.iter().any(|&host| hosts::is_in_use(workspace, host, site)) {
            continue;
        }
        for root in Host::ALL.iter().flat_map(|host| host.shared_roots()) {
            let root = paths::join(&site.folder, root);
            if workspace.find(&root).is_some() && targets.files.iter().any(|file| paths::is_within(&file.path, &root)) {
                folders.extend(root.parent().map(Path::to_owned));
            }
        }
    }
    folders
}

/// Why a file that the user named was not checked.
fn why_unclaimed(workspace: &Workspace, place: &Place) -> String {
    let file = code(workspace.settings.show(&place.path));
    // A file that no host has opened was passed over for its name, whatever it holds.
    let fault = workspace.id_of(&place.real).and_then(|id| workspace.document(id).fault.clone());
    match fault {
        Some(ReadFault::NotUtf8(_)) => {
            say!("{file} is not UTF-8, so nothing shows whose it is. Save it as UTF-8.", file)
        }
        Some(ReadFault::TooLarge(_)) => say!("{file} is too large to read.", file),
        Some(ReadFault::NotAFile) => say!("{file} is not a regular file.", file),
        Some(ReadFault::Io(cause)) => say!("{file} cannot be read ({cause}).", file, cause),
        None if workspace.settings.requesting_hosts.is_empty() => say!(
            "No host reads {file}: it lies where none looks, no file names it, and it lacks their keys. If one does, name it with `--host`.",
            file
        ),
        None => say!("{file} is no kind of file that the named host reads.", file),
    }
}
