//! Which specs bear on the targets. The host never looks for one, so they can lie anywhere in a project.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::limits;
use super::recognise::{is_spec_at, may_be_spec};
use crate::targets::{Site, Targets};
use crate::workspace::{Place, parallel_map};
use crate::{Host, Workspace, paths};

/// Folders that hold other people's files or a program's output.
const NOT_SEARCHED: &[&str] = &[
    ".git",
    ".hg",
    ".jj",
    ".svn",
    ".cache",
    ".venv",
    "venv",
    "node_modules",
    "__pycache__",
    "site-packages",
    "target",
    "sessions",
    "logs",
    "user-history",
    "credentials",
    ".kiki",
    ".kimi-code",
];

#[derive(Default)]
pub struct Found {
    pub specs: Vec<Place>,
    /// Requested files, by what their names suggest.
    pub templates: Vec<Place>,
    pub skills: Vec<Place>,
}

pub fn files(workspace: &Workspace, targets: &Targets) -> Found {
    let mut found = Found::default();
    for file in targets.requested(Host::KimiCli) {
        let is_in = |name: &str| paths::name(file.parent()) == name;
        match file.name() {
            _ if is_yaml(file) || paths::has_extension(file.name(), "json") => found.specs.push(file.clone()),
            "SKILL.md" => found.skills.push(file.clone()),
            "AGENTS.md" | "agents.md" | "README.md" => {}
            name if paths::has_extension(name, "toml") || is_in("skills") || is_in("plugins") => {}
            _ => found.templates.push(file.clone()),
        }
    }
    let mut search = Search { workspace, yaml: Vec::new(), entered: FxHashSet::default(), entries: 0 };
    search.yaml.extend(targets.files.iter().filter(|file| is_yaml(file)).cloned());
    for given in targets.given.iter().filter(|given| !is_in_other_host(workspace, &given.path)) {
        search.around(given, found.specs.iter().any(|spec| spec.path == given.path));
    }
    let verdicts = parallel_map(&search.yaml, |file| is_spec_at(workspace, file));
    found.specs.extend(search.yaml.into_iter().zip(verdicts).filter_map(|(file, is_spec)| is_spec.then_some(file)));
    found
}

/// Every spec in the project around `file`, however far away, unless the project is too large to search.
pub fn all_specs_around(workspace: &Workspace, file: &Path) -> Option<Vec<Place>> {
    let search = Search { workspace, yaml: Vec::new(), entered: FxHashSet::default(), entries: 0 };
    let top = search.top(file.parent()?);
    let mut pending = Vec::from_iter(workspace.find_folder(&top));
    let (mut specs, mut seen) = (Vec::new(), 0);
    while let Some(folder) = pending.pop() {
        let entries = workspace.entries(&folder);
        seen += entries.len();
        if seen > limits::RENAME_SEARCH_ENTRIES {
            return None;
        }
        for entry in entries.iter() {
            if entry.is_folder() {
                let is_foreign = [".git", ".venv", "node_modules", "site-packages"].contains(&entry.name());
                if !entry.is_link && !is_foreign && search.may_crawl(&top) {
                    pending.push(entry.clone());
                }
            } else if is_yaml(entry) && is_spec_at(workspace, entry) {
                specs.push(entry.clone());
            }
        }
    }
    Some(specs)
}

fn is_yaml(file: &Place) -> bool {
    let path = file.path.as_os_str().as_encoded_bytes();
    let ends_with = |end: &[u8]| path.len() >= end.len() && path[path.len() - end.len()..].eq_ignore_ascii_case(end);
    ends_with(b".yaml") || ends_with(b".yml")
}

pub fn is_in_other_host(workspace: &Workspace, path: &Path) -> bool {
    let is_other = |host: Host| host != Host::KimiCli;
    path.iter().any(|name| Host::ALL.into_iter().any(|host| is_other(host) && name == host.folder()))
        || workspace.settings.homes.iter().any(|(host, home)| is_other(*host) && path.starts_with(home))
}

/// Where the host looks when it is started beside `file`: its repository, else the folder that holds a host's folder,
/// else the checked folder.
pub fn site_of(workspace: &Workspace, targets: &Targets, file: &Place) -> Site {
    let holds = |site: &&Site| !site.is_user_home && file.path.starts_with(&site.folder);
    let nearest = targets.sites.iter().filter(holds).max_by_key(|site| site.folder.as_os_str().len());
    let own = Site::at(workspace, file.parent().to_owned());
    match nearest {
        Some(site) if own.project == own.folder || site.folder.starts_with(&own.project) => site.clone(),
        _ if own.project != own.folder => Site::at(workspace, own.project),
        _ => targets.sites.iter().find(|site| file.path.starts_with(&site.folder)).cloned().unwrap_or(own),
    }
}

struct Search<'a> {
    workspace: &'a Workspace,
    yaml: Vec<Place>,
    /// The folders that were listed, each with whether those below it were too.
    entered: FxHashSet<(PathBuf, bool)>,
    entries: usize,
}

impl Search<'_> {
    /// Looks for the specs that extend, launch or render `given`, nearest first.
    fn around(&mut self, given: &Place, is_requested: bool) {
        let workspace = self.workspace;
        let is_wide = match given.name() {
            _ if given.is_folder() || is_requested => true,
            _ if is_yaml(given) => {
                // A base may hold nothing that only Kimi CLI reads.
                if !workspace.sniff(given, |document| document.text.contains("agent")) {
                    return;
                }
                workspace.sniff(given, may_be_spec)
            }
            "SKILL.md" => return,
            name if paths::has_extension(name, "toml") => return,
            _ => workspace.sniff(given, looks_like_a_template),
        };
        let start = if given.is_folder() { &given.path } else { given.parent() };
        if given.is_folder() {
            self.entered.insert((start.to_owned(), true));
        }
        let top = self.top(start);
        for folder in start.ancestors().take_while(|folder| folder.starts_with(&top)) {
            self.below(folder, is_wide && self.may_crawl(folder));
            self.below(&folder.join(Host::KimiCli.folder()), true);
        }
    }

    /// The highest folder to search: the repository's root or, without one, a guess at the project's.
    fn top(&self, start: &Path) -> PathBuf {
        const LEVELS_UP: usize = 2;
        let repository = self.workspace.repository(start).filter(|root| self.may_crawl(root));
        let is_plausible = |(level, folder): &(usize, &Path)| {
            self.may_crawl(folder) && (*level <= LEVELS_UP || *folder == self.workspace.settings.working_dir)
        };
        let guess = || start.ancestors().enumerate().filter(is_plausible).last().map_or(start, |(_, folder)| folder);
        repository.unwrap_or_else(|| guess().to_owned())
    }

    /// Not the user's home, a folder above it, or one such as `/tmp` that is no one's project.
    fn may_crawl(&self, folder: &Path) -> bool {
        let settings = &self.workspace.settings;
        let is_project = || folder.components().count() > 2 || self.workspace.find(&folder.join(".git")).is_some();
        !settings.user_home.as_ref().is_some_and(|home| home.starts_with(folder)) && is_project()
    }

    fn below(&mut self, folder: &Path, is_deep: bool) {
        let mut pending: VecDeque<_> =
            self.workspace.find_folder(folder).map(|folder| (folder, 0)).into_iter().collect();
        while let Some((folder, depth)) = pending.pop_front().filter(|_| self.entries < limits::SEARCH_ENTRIES) {
            if !self.entered.insert((folder.path.to_path_buf(), is_deep)) {
                continue;
            }
            let entries = self.workspace.entries(&folder);
            self.entries += entries.len() + 1;
            for entry in entries.iter() {
                if !entry.is_folder() {
                    self.yaml.extend(is_yaml(entry).then(|| entry.clone()));
                } else if is_deep
                    && depth < limits::SEARCH_DEPTH
                    && !entry.is_link
                    && !NOT_SEARCHED.contains(&entry.name())
                {
                    pending.push_back((entry.clone(), depth + 1));
                }
            }
        }
    }
}

/// A file without any of these marks is looked for only by the specs in its folder and those above it.
fn looks_like_a_template(document: &crate::Document) -> bool {
    struct HasMarks(bool);
    document.memo(|| HasMarks(["${", "{%", "{#", "{{", "KIMI_"].iter().any(|mark| document.text.contains(mark)))).0
}
