//! Which project answers for which file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use promptls_lint::Workspace;

use super::Session;
use crate::origin::Origin;
use crate::project::Project;

impl Session {
    /// The project that an open file belongs to.
    pub fn project_of(&self, path: &Path) -> Option<&Project> {
        self.projects.iter().find(|project| project.targets().contains(path))
    }

    pub fn origin_of(&self, path: &Path) -> Origin {
        let mut origin = Origin::of(path, &self.roots, &self.options);
        if self.open.get(path).is_some_and(|file| file.is_gone()) {
            origin.gone = Some(path.to_owned());
        }
        origin
    }

    /// A project that has read nothing from the disk yet, under the text of the open files.
    pub fn new_project(&self, origin: Origin) -> Project {
        self.with_open_files(Project::new(origin, self.files.clone()))
    }

    /// The files as they are now, for a request on `path` that must not trust what the watcher has reported.
    pub fn reread_workspace(&self, path: &Path) -> Workspace {
        let mut project = Project::new(self.origin_of(path), self.files.clone());
        let is_current =
            |own: &&Project| !own.has_stale_settings() && own.workspace.settings == project.workspace.settings;
        if let Some(own) = self.project_of(path).filter(is_current) {
            project.workspace = own.workspace.anew_over(self.files.clone());
        }
        self.with_open_files(project).workspace
    }

    fn with_open_files(&self, mut project: Project) -> Project {
        for file in self.open.all() {
            project.lay_buffer(&file.real, Some(file));
        }
        project
    }

    /// Makes sure that [`Session::panel_project`] has an answer for `path`, a file or a folder, open or not.
    pub fn prepare_panel(&mut self, path: &Path) {
        /// Each one costs memory and watches, and an editor shows few panels at once.
        const MOST: usize = 4;
        let origin = self.origin_of(path);
        if self.projects.iter().any(|project| serves(project, &origin, path)) {
            return;
        }
        let mut panel = match self.panels.iter().position(|panel| serves(panel, &origin, path)) {
            Some(index) => self.panels.remove(index),
            None => self.new_project(origin),
        };
        if !path.is_dir() {
            panel.add_target(path.to_owned());
        }
        if let Err(panic) = panel.catch_up() {
            self.report(panic);
        }
        self.panels.push(panel);
        if self.panels.len() > MOST {
            self.panels.remove(0);
            self.has_dropped_projects = true;
        }
    }

    /// A project that works in the workspace folder of `path`, as the host would.
    pub fn panel_project(&self, path: &Path) -> Option<&Project> {
        let origin = self.origin_of(path);
        self.projects.iter().chain(&self.panels).find(|project| serves(project, &origin, path))
    }

    pub(super) fn join_project(&mut self, path: PathBuf) {
        let origin = self.origin_of(&path);
        let project = match self.projects.iter().position(|project| project.origin.is_like(&origin)) {
            Some(index) => &mut self.projects[index],
            None => {
                let project = self.new_project(origin);
                self.projects.push_mut(project)
            }
        };
        project.add_target(path);
    }

    pub(super) fn leave_project(&mut self, path: &Path) {
        for project in &mut self.projects {
            project.remove_target(path);
        }
        self.keep_projects(|project| !project.targets().is_empty());
    }

    /// Sorts the open files into projects again, after a change to settings or to the disk.
    pub(super) fn regroup(&mut self) {
        if self.follow_links() {
            self.keep_projects(|_| false);
        }
        self.keep_projects(|project| !project.has_stale_settings());
        let mut panels = std::mem::take(&mut self.panels);
        panels.retain(|panel| self.origin_of(panel.targets().first().unwrap_or(&panel.origin.root)) == panel.origin);
        self.panels = panels;

        let mut groups: Vec<Group> = Vec::new();
        for file in self.open.all() {
            let origin = self.origin_of(&file.path);
            let group = match groups.iter().position(|group| group.origins[0].is_like(&origin)) {
                Some(index) => &mut groups[index],
                None => groups.push_mut(Group::default()),
            };
            group.files.insert(file.path.clone());
            group.origins.push(origin);
        }
        let mut old = std::mem::take(&mut self.projects);
        for mut group in groups {
            let mut project = match old.iter().position(|project| group.origins.contains(&project.origin)) {
                Some(index) => old.swap_remove(index),
                None => self.new_project(group.origins.swap_remove(0)),
            };
            project.set_targets(group.files);
            self.projects.push(project);
        }
        self.has_dropped_projects |= !old.is_empty();
        self.publisher.note_change();
    }

    /// A workspace that remembers nothing.
    pub fn fresh_workspace(&self) -> Workspace {
        Workspace::over(self.files.clone(), Arc::default())
    }

    /// Notes where the path of each open file leads now, and returns whether one leads elsewhere than before.
    fn follow_links(&mut self) -> bool {
        let disk = self.fresh_workspace();
        let moved = self.open.all().filter(|file| disk.real_path(&file.path) != file.real);
        let moved: Vec<PathBuf> = moved.map(|file| file.path.clone()).collect();
        for path in &moved {
            if let Some(mut file) = self.open.remove(path) {
                file.real = disk.real_path(path);
                self.open.insert(file);
            }
        }
        !moved.is_empty()
    }

    fn keep_projects(&mut self, is_kept: impl Fn(&Project) -> bool) {
        let before = self.projects.len() + self.panels.len();
        self.projects.retain(&is_kept);
        self.panels.retain(&is_kept);
        self.has_dropped_projects |= self.projects.len() + self.panels.len() < before;
    }
}

/// A folder is not walked. With no target, an analysis covers the homes and the project of its workspace folder.
fn serves(project: &Project, origin: &Origin, path: &Path) -> bool {
    let covers_it = if path.is_dir() { project.targets().is_empty() } else { project.targets().contains(path) };
    project.origin == *origin && covers_it
}

/// Open files that one project can serve.
#[derive(Default)]
struct Group {
    files: BTreeSet<PathBuf>,
    origins: Vec<Origin>,
}
