//! Which files bear on the targets. The host never looks for a spec, so one can lie anywhere in a project.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use promptls_schemas::kimi_cli::SKILL;
use rustc_hash::FxHashSet;

use super::limits;
use super::recognise::{is_spec_at, may_be_spec};
use crate::hosts::is_in_use;
use crate::targets::{Site, Targets};
use crate::workspace::{Place, parallel_map};
use crate::{Document, FileId, Host, Workspace, paths, syntax};

/// Folders that hold other people's files.
const DEPENDENCIES: &[&str] = &[".git", ".hg", ".jj", ".svn", ".cache", ".venv", "node_modules", "site-packages"];
/// Folders that usually hold a program's output.
const OUTPUT: &[&str] = &["venv", "__pycache__", "target", "sessions", "logs", "user-history", "credentials"];

#[derive(Default)]
pub struct Discovered {
    pub specs: Vec<Place>,
    /// Requested files, by what their names suggest.
    pub templates: Vec<Place>,
    pub skills: Vec<Place>,
}

pub fn files(workspace: &Workspace, targets: &Targets) -> Discovered {
    let mut found = Discovered::default();
    for file in targets.requested(Host::KimiCli) {
        let is_in = |name: &str| paths::name(file.parent()) == name;
        match file.name() {
            _ if is_yaml(file) || ends_with(file, ".json") => found.specs.push(file.clone()),
            "SKILL.md" => found.skills.push(file.clone()),
            "AGENTS.md" | "agents.md" | "README.md" => {}
            _ if ends_with(file, ".toml") || is_in("skills") || is_in("plugins") => {}
            _ => found.templates.push(file.clone()),
        }
    }
    let requested: FxHashSet<&Path> = found.specs.iter().map(|spec| &*spec.path).collect();
    let mut search = Search::new(workspace);
    search.yaml.extend(targets.files.iter().filter(|file| is_yaml(file)).cloned());
    for given in targets.given.iter().filter(|given| !is_in_other_host(workspace, &given.path)) {
        search.around(given, requested.contains(&*given.path));
    }
    if targets.given.is_empty()
        && let Some(home) = workspace.settings.home(Host::KimiCli)
    {
        search.below(&home, true);
    }
    found.specs.extend(search.specs());
    found
}

/// Every spec in the project around `file`, however far away, unless the project is too large to search.
pub fn all_specs_around(workspace: &Workspace, file: &Path) -> Option<Vec<Place>> {
    let top = search_top(workspace, file.parent()?);
    let is_deep = may_crawl(workspace, &top);
    let mut search = Search::new(workspace);
    let mut pending = Vec::from_iter(workspace.find_folder(&top));
    while let Some(folder) = pending.pop() {
        for below in search.enter(&folder) {
            if is_deep && !DEPENDENCIES.contains(&below.name()) {
                pending.push(below);
            }
        }
        if search.entries > limits::RENAME_SEARCH_ENTRIES {
            return None;
        }
    }
    Some(search.specs())
}

/// A Markdown file under `.kimi` that is written as other hosts' commands or agents are.
#[derive(Clone, Copy)]
pub struct Stray {
    pub file: FileId,
    pub is_command: bool,
}

pub fn strays(workspace: &Workspace, targets: &Targets) -> Vec<Stray> {
    let mut strays = Vec::new();
    for site in &targets.sites {
        for (name, is_command) in [("commands", true), ("agents", false)] {
            let Some(folder) = workspace.find_folder(&site.folder.join(Host::KimiCli.folder()).join(name)) else {
                continue;
            };
            let entries = workspace.entries(&folder);
            // Beside a spec, a Markdown file is probably meant as its template.
            if !is_command && entries.iter().any(is_yaml) {
                continue;
            }
            for file in
                entries.iter().filter(|file| file.is_file() && ends_with(file, ".md") && file.name() != "README.md")
            {
                let document = workspace.read(file);
                if is_command || syntax::parse(&document, SKILL.syntax).table().entry("description").is_some() {
                    strays.push(Stray { file: document.id, is_command });
                }
            }
        }
    }
    strays
}

pub fn is_used_anywhere(workspace: &Workspace, targets: &Targets) -> bool {
    let home = workspace.settings.user_home.clone().map(|home| Site::at(workspace, home));
    targets.sites.iter().chain(&home).any(|site| is_in_use(workspace, Host::KimiCli, site))
}

/// In any letter case. This is asked of every file, so it does not parse the path.
pub fn ends_with(file: &Place, end: &str) -> bool {
    let path = file.path.as_os_str().as_encoded_bytes();
    path.len() >= end.len() && path[path.len() - end.len()..].eq_ignore_ascii_case(end.as_bytes())
}

fn is_yaml(file: &Place) -> bool {
    ends_with(file, ".yaml") || ends_with(file, ".yml")
}

fn is_other_hosts_folder(name: &str) -> bool {
    Host::ALL.into_iter().any(|host| host != Host::KimiCli && name == host.folder())
}

pub fn is_in_other_host(workspace: &Workspace, path: &Path) -> bool {
    path.iter().any(|name| name.to_str().is_some_and(is_other_hosts_folder))
        || workspace.settings.homes.iter().any(|(host, home)| *host != Host::KimiCli && path.starts_with(home))
}

/// Where the host looks when it is started beside `file`: its repository, else the folder that holds a host's folder,
/// else the checked folder.
pub fn site_of(workspace: &Workspace, targets: &Targets, file: &Place) -> Site {
    let site_at = |folder: &Path| {
        let index = targets.sites.binary_search_by(|site| site.folder.as_path().cmp(folder)).ok()?;
        Some(&targets.sites[index])
    };
    let above: Vec<&Site> = file.parent().ancestors().filter_map(site_at).collect();
    let own = Site::at(workspace, file.parent().to_owned());
    match above.iter().find(|site| !site.is_user_home) {
        Some(&site) if own.project == own.folder || site.folder.starts_with(&own.project) => site.clone(),
        _ if own.project != own.folder => Site::at(workspace, own.project),
        _ => above.last().map_or(own, |&site| site.clone()),
    }
}

/// The highest folder to search: the repository's root or, without one, a guess at the project's.
fn search_top(workspace: &Workspace, start: &Path) -> PathBuf {
    const LEVELS_UP: usize = 2;
    if let Some(root) = workspace.repository(start)
        && may_crawl(workspace, &root)
    {
        return root;
    }
    let mut top = start;
    for (level, folder) in start.ancestors().enumerate() {
        if may_crawl(workspace, folder) && (level <= LEVELS_UP || folder == workspace.settings.working_dir) {
            top = folder;
        }
    }
    top.to_owned()
}

/// Not the user's home, a folder above it, or one such as `/tmp` that is no one's project.
fn may_crawl(workspace: &Workspace, folder: &Path) -> bool {
    let holds_home = workspace.settings.user_home.as_ref().is_some_and(|home| home.starts_with(folder));
    !holds_home && (folder.components().count() > 2 || workspace.find(&folder.join(".git")).is_some())
}

struct Search<'a> {
    workspace: &'a Workspace,
    yaml: Vec<Place>,
    /// The folders that were listed, each with whether those below it were too.
    entered: FxHashSet<(PathBuf, bool)>,
    entries: usize,
}

impl Search<'_> {
    fn new(workspace: &Workspace) -> Search<'_> {
        Search { workspace, yaml: Vec::new(), entered: FxHashSet::default(), entries: 0 }
    }

    fn specs(self) -> Vec<Place> {
        let verdicts = parallel_map(&self.yaml, |file| is_spec_at(self.workspace, file));
        self.yaml.into_iter().zip(verdicts).filter(|(_, is_spec)| *is_spec).map(|(file, _)| file).collect()
    }

    /// Looks for the specs that extend, launch or render `given`, nearest first.
    fn around(&mut self, given: &Place, is_requested: bool) {
        let workspace = self.workspace;
        let is_wide = if given.is_folder() || is_requested {
            true
        } else if is_yaml(given) {
            // A base may hold nothing that only Kimi CLI reads.
            if !workspace.sniff(given, |document| document.text.contains("agent")) {
                return;
            }
            workspace.sniff(given, may_be_spec)
        } else if given.name() == "SKILL.md" || ends_with(given, ".toml") {
            return;
        } else {
            workspace.sniff(given, looks_like_a_template)
        };
        let start = given.nearest_folder();
        let mut top = search_top(workspace, start);
        if given.is_folder() {
            self.entered.insert((start.to_owned(), true));
            // Outside a repository, the current folder is a project of its own.
            if start == workspace.settings.working_dir && workspace.repository(start).is_none() {
                top = start.to_owned();
            }
        }
        for folder in start.ancestors().take_while(|folder| folder.starts_with(&top)) {
            self.below(folder, is_wide && may_crawl(workspace, folder));
            self.below(&folder.join(Host::KimiCli.folder()), true);
        }
    }

    fn below(&mut self, folder: &Path, is_deep: bool) {
        let mut pending = VecDeque::from_iter(self.workspace.find_folder(folder).map(|folder| (folder, 0)));
        while self.entries < limits::SEARCH_ENTRIES
            && let Some((folder, depth)) = pending.pop_front()
        {
            if !self.entered.insert((folder.path.to_path_buf(), is_deep)) {
                continue;
            }
            for below in self.enter(&folder) {
                let name = below.name();
                let is_skipped = DEPENDENCIES.contains(&name) || OUTPUT.contains(&name) || is_other_hosts_folder(name);
                if is_deep && depth < limits::SEARCH_DEPTH && !is_skipped {
                    pending.push_back((below, depth + 1));
                }
            }
        }
    }

    /// Notes the YAML files in `folder`, and returns the folders in it that are not links.
    fn enter(&mut self, folder: &Place) -> Vec<Place> {
        let entries = self.workspace.entries(folder);
        self.entries += entries.len() + 1;
        self.yaml.extend(entries.iter().filter(|entry| !entry.is_folder() && is_yaml(entry)).cloned());
        entries.iter().filter(|entry| entry.is_folder() && !entry.is_link).cloned().collect()
    }
}

/// A file without any of these marks is looked for only by the specs in its folder and those above it.
fn looks_like_a_template(document: &Document) -> bool {
    *document.cached(|document| ["${", "{%", "{#", "{{", "KIMI_"].iter().any(|mark| document.text.contains(mark)))
}
