//! Where a host looks: its homes, the projects joined to them, and the roots of agents and skills in each.

use std::path::{Path, PathBuf};

use crate::hosts::{Report, is_in_use};
use crate::syntax::{Node, Table, Text};
use crate::targets::{Site, Targets};
use crate::wording::code;
use crate::workspace::Place;
use crate::{FileId, Finding, Host, Workspace, rules};

/// One home, and the projects that are judged with it.
#[derive(Clone, Debug)]
pub struct Layout {
    pub host: Host,
    /// `None` stands for the user's home where it does not exist, as in CI.
    pub home: Option<PathBuf>,
    /// This is the home that the host would use here.
    pub is_primary: bool,
    /// The home's own agents and skills are judged with it, rather than as a project's.
    pub owns_files: bool,
    /// The folder that plays `~`, whose `.agents` is in the user's scope.
    pub user_site: Option<Site>,
    pub projects: Vec<Site>,
}

/// From the highest to the lowest, for agents. Skills swap `Extra` and `User`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    Explicit,
    Project,
    Extra,
    User,
    Inherited,
    BuiltIn,
}

impl Scope {
    pub const fn id(self) -> &'static str {
        match self {
            Scope::Explicit => "explicit",
            Scope::Project => "project",
            Scope::Extra => "extra",
            Scope::User => "user",
            Scope::Inherited => "inherited",
            Scope::BuiltIn => "built-in",
        }
    }
}

/// Where a file stands among those that could have its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Standing {
    pub scope: Scope,
    /// The only project that sees it, as an index into [`Layout::projects`].
    pub project: Option<usize>,
    /// Whether to report on it. A shared folder takes part in resolution even where the host is not in use.
    pub is_judged: bool,
}

impl Standing {
    pub const fn everywhere(scope: Scope) -> Standing {
        Standing { scope, project: None, is_judged: true }
    }

    pub fn is_seen_from(self, project: Option<usize>) -> bool {
        self.project.is_none() || self.project == project
    }
}

#[derive(Clone, Debug)]
pub struct Root {
    pub folder: Place,
    pub standing: Standing,
    /// The config file that lists it.
    pub named_by: Option<FileId>,
}

/// A folder that is a home by its content.
pub struct FoundHome {
    pub folder: PathBuf,
    /// Its agents depend on its configuration, so they are judged with it even if it is also a project's folder.
    pub is_self_contained: bool,
}

impl Layout {
    /// The user's home first, then each other one.
    pub fn all(
        workspace: &Workspace,
        host: Host,
        targets: &Targets,
        mut found: Vec<FoundHome>,
        report: &mut Report,
    ) -> Vec<Layout> {
        let settings = &workspace.settings;
        let real = |folder: &Path| workspace.find_folder(folder).map(|place| place.real);
        let home = settings.home(host).filter(|home| real(home).is_some());
        let user_site =
            settings.user_home.clone().map(|folder| Site { project: folder.clone(), folder, is_user_home: true });
        let mut layouts =
            vec![Layout { host, home, is_primary: true, owns_files: true, user_site, projects: Vec::new() }];

        let moved_from =
            targets.sites.iter().filter(|site| site.is_user_home).map(|site| site.folder.join(host.folder()));
        let certain = settings.named_homes(host).map(Path::to_owned).chain(moved_from);
        found.splice(0..0, certain.map(|folder| FoundHome { folder, is_self_contained: true }));
        for FoundHome { folder, is_self_contained } in found {
            if real(&folder).is_none_or(|real| layouts.iter().any(|layout| layout.is_at(workspace, &real))) {
                continue;
            }
            let site =
                targets.sites.iter().find(|site| site.folder.join(host.folder()) == folder && !site.is_user_home);
            let is_named = settings.named_homes(host).any(|named| named == folder);
            let is_passed_over =
                layouts[0].home.is_some() && !is_named && site.is_some_and(|site| site.folder == site.project);
            if is_passed_over {
                layouts[0].report_project_config(workspace, &folder, report);
            }
            let owns_files = is_self_contained || !is_passed_over;
            let user_site = site.filter(|_| owns_files).cloned();
            layouts.push(Layout {
                host,
                home: Some(folder),
                is_primary: false,
                owns_files,
                user_site,
                projects: Vec::new(),
            });
        }

        let is_a_home = |site: &Site| {
            let is_owner =
                |folder: &Path| layouts.iter().any(|layout| layout.owns_files && layout.is_at(workspace, folder));
            site.is_user_home || real(&site.folder.join(host.folder())).is_some_and(|folder| is_owner(&folder))
        };
        layouts[0].projects = targets.sites.iter().filter(|site| !is_a_home(site)).cloned().collect();
        layouts
    }

    fn is_at(&self, workspace: &Workspace, real: &Path) -> bool {
        self.home.as_ref().and_then(|home| workspace.find(home)).is_some_and(|home| *home.real == *real)
    }

    fn report_project_config(&self, workspace: &Workspace, folder: &Path, report: &mut Report) {
        let (Some(config), Some(home)) = (workspace.read_path(&folder.join("config.toml")), &self.home) else { return };
        let (host, home) = (self.host.title(), code(workspace.settings.show(home)));
        let message = format!(
            "{host} has no project-level config.toml: it reads only the one in {home}. Move these settings there, or point `{}` at this folder.",
            self.host.home_variable()
        );
        report.push(Finding::new(&rules::NEVER_LOADED, config.first_line(), message));
    }

    /// The existing roots called `name`, in the order in which a scope's files claim names.
    pub fn roots(&self, workspace: &Workspace, name: &str, extra: &[Text]) -> Vec<Root> {
        let mut roots: Vec<Root> = Vec::new();
        let mut add = |folder: Option<PathBuf>, standing: Standing, named_by| {
            let Some(folder) = folder.and_then(|folder| workspace.find_folder(&folder)) else { return };
            let mut visible = roots.iter_mut().rev().filter(|root| root.standing.is_seen_from(standing.project));
            match visible.find(|root| root.folder.real == folder.real) {
                Some(same) => same.standing.is_judged |= standing.is_judged,
                None => roots.push(Root { folder, standing, named_by }),
            }
        };
        let in_shared = |site: &Site| Some(site.folder.join(".agents").join(name));
        let shared =
            |site: &Site, standing: Standing| Standing { is_judged: is_in_use(workspace, self.host, site), ..standing };
        let (anywhere, relative): (Vec<&Text>, _) = extra.iter().partition(|written| !depends_on_project(written));

        if self.owns_files {
            let user = Standing::everywhere(Scope::User);
            add(self.home.as_ref().map(|home| home.join(name)), user, None);
            self.user_site.iter().for_each(|site| add(in_shared(site), shared(site, user), None));
        }
        for written in anywhere {
            add(
                workspace.settings.expand(Path::new(""), written),
                Standing::everywhere(Scope::Extra),
                Some(written.span.file),
            );
        }
        for (index, site) in self.projects.iter().enumerate() {
            let project = Standing { scope: Scope::Project, project: Some(index), is_judged: true };
            add(Some(site.folder.join(self.host.folder()).join(name)), project, None);
            add(in_shared(site), shared(site, project), None);
            for written in &relative {
                add(
                    workspace.settings.expand(&site.project, written),
                    Standing { scope: Scope::Extra, ..project },
                    Some(written.span.file),
                );
            }
        }
        roots
    }

    /// The folders that `key` of the configuration lists. Reports those that are missing for every project.
    pub fn extra_folders(&self, workspace: &Workspace, config: &Table, key: &str, report: &mut Report) -> Vec<Text> {
        let listed = config.get_in_either_case(key).and_then(Node::as_list).unwrap_or_default();
        let folders: Vec<Text> =
            listed.iter().filter_map(Node::as_text).filter(|written| !written.is_empty()).cloned().collect();
        // Another machine's home may name folders that only that machine has.
        for written in folders.iter().filter(|written| self.is_primary && !depends_on_project(written)) {
            if workspace
                .settings
                .expand(Path::new(""), written)
                .is_some_and(|path| workspace.find_folder(&path).is_none())
            {
                let message = format!(
                    "There is no folder {}, and {} passes over it in silence. Create it, or correct the path.",
                    code(written),
                    self.host.title()
                );
                report.push(Finding::new(&rules::MISSING_FILE, written.span, message).warning_if(true));
            }
        }
        folders
    }

    /// Reports the files in projects that lie where the host does not look. Returns the SYSTEM.md files among them.
    pub fn report_misplaced(&self, workspace: &Workspace, targets: &Targets, report: &mut Report) -> Vec<Place> {
        let host = self.host.title();
        let mut system_files = Vec::new();
        for site in &self.projects {
            let folder = site.folder.join(self.host.folder());
            if workspace.find_folder(&folder).is_none() {
                continue;
            }
            if let Some(file) = workspace.find(&folder.join("SYSTEM.md")).filter(Place::is_file) {
                let message = format!(
                    "{host} reads SYSTEM.md only from its home, never from a project. Move it there, or write an agent named `agent` in this project."
                );
                report.push(Finding::new(&rules::NEVER_LOADED, workspace.read(&file).first_line(), message));
                system_files.push(file);
            }
            let roots = [folder.join("agents"), folder.join("skills")];
            let is_inside =
                |file: &&Place| file.name().ends_with(".md") && roots.iter().any(|root| file.path.starts_with(root));
            // A folder that is checked by name is taken for a project of its own, such as a sample or a starter kit.
            let is_nested =
                site.folder != site.project && targets.given.iter().all(|given| *given.path != *site.folder);
            if let Some(first) = is_nested.then(|| targets.files.iter().find(is_inside)).flatten() {
                let folder = code(workspace.settings.show(&folder));
                let message = format!(
                    "{host} looks for `{}` only at the root of the repository, so it reads nothing in {folder}. Move it there, unless it is a template.",
                    self.host.folder()
                );
                report.push(Finding::new(&rules::NEVER_LOADED, workspace.read(first).first_line(), message));
            }
        }
        system_files
    }

    /// The project to answer in when no file says which.
    pub fn working_project(&self, workspace: &Workspace) -> Option<usize> {
        let holds_working_dir = |site: &Site| workspace.settings.working_dir.starts_with(&site.folder);
        self.projects.iter().rposition(holds_working_dir).or((!self.projects.is_empty()).then_some(0))
    }
}

fn depends_on_project(written: &str) -> bool {
    written != "~" && !written.starts_with("~/") && !written.starts_with("~\\") && !Path::new(written).is_absolute()
}

/// The `config.toml` files among the targets, in the folders above them, and in their sites.
pub fn nearby_configs(workspace: &Workspace, host: Host, targets: &Targets) -> Vec<Place> {
    let mut folders: Vec<&Path> = targets.given.iter().flat_map(|place| place.path.ancestors().skip(1)).collect();
    folders.extend(targets.given.is_empty().then_some(workspace.settings.working_dir.as_path()));
    folders.sort_unstable();
    folders.dedup();
    let in_sites = targets.sites.iter().map(|site| site.folder.join(host.folder()).join("config.toml"));
    let probed = folders
        .into_iter()
        .map(|folder| folder.join("config.toml"))
        .chain(in_sites)
        .filter_map(|path| workspace.find(&path));
    targets
        .files
        .iter()
        .filter(|file| {
            file.path.as_os_str().as_encoded_bytes().ends_with(b"config.toml") && file.name() == "config.toml"
        })
        .cloned()
        .chain(probed)
        .collect()
}

/// Whether any of these real paths is a target, holds one or lies in one. What is not need not be read.
pub fn touches<'a>(targets: &Targets, reals: impl IntoIterator<Item = &'a Path>) -> bool {
    let linked = targets.files.iter().filter(|file| !std::sync::Arc::ptr_eq(&file.path, &file.real));
    let anchors: Vec<&[u8]> =
        targets.given.iter().chain(linked).map(|place| place.real.as_os_str().as_encoded_bytes()).collect();
    let is_within = |inner: &[u8], outer: &[u8]| {
        let is_separator = |byte: &u8| std::path::is_separator(*byte as char);
        inner
            .strip_prefix(outer)
            .is_some_and(|rest| rest.first().is_none_or(is_separator) || outer.last().is_some_and(is_separator))
    };
    let is_related = |real: &[u8]| anchors.iter().any(|anchor| is_within(anchor, real) || is_within(real, anchor));
    anchors.is_empty() || reals.into_iter().any(|real| is_related(real.as_os_str().as_encoded_bytes()))
}
