//! What the session tells the watcher, and what it does with the watcher's news.

use std::collections::BTreeSet;
use std::path::PathBuf;

use promptls_lint::{Workspace, config};

use super::Session;
use crate::project::Project;
use crate::watch::{Changes, Reads};

impl Session {
    /// Whether anything was read that the watcher has not been told of.
    pub fn has_unwatched(&self) -> bool {
        let is_ahead = |project: &Project| project.watched != Some(project.workspace.stamp());
        self.has_dropped_projects || self.projects.iter().chain(&self.panels).any(is_ahead)
    }

    /// What was read since the last call, or else everything, if some watches may no longer be needed.
    pub fn take_unwatched(&mut self) -> Reads {
        let mut reads = Reads::default();
        // A project that awaits its analysis may have forgotten what it is about to read again.
        if self.projects.iter().any(Project::is_stale) {
            return reads;
        }
        let has_forgotten =
            |project: &Project| project.watched.is_some_and(|watched| !project.workspace.stamp().extends(watched));
        reads.is_everything = self.has_dropped_projects || self.projects.iter().chain(&self.panels).any(has_forgotten);
        self.has_dropped_projects = false;
        for project in self.projects.iter_mut().chain(&mut self.panels) {
            let since = if reads.is_everything { None } else { project.watched };
            project.workspace.add_footprint(since, &mut reads.footprint);
            project.watched = Some(project.workspace.stamp());
        }
        reads
    }

    pub fn snapshots(&self) -> Vec<Workspace> {
        self.projects.iter().chain(&self.panels).map(|project| project.workspace.snapshot()).collect()
    }

    /// As real paths.
    pub fn open_files_in(&self, folders: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
        let lies_there = |real: &&PathBuf| real.parent().is_some_and(|folder| folders.contains(folder));
        self.open.all().map(|file| &file.real).filter(lies_there).cloned().collect()
    }

    pub fn disk_changed(&mut self, changes: &Changes) {
        let mut differs = changes.paths.iter().any(|path| path.ends_with(config::FILE_NAME));
        let concerned =
            self.open.all().filter(|file| changes.may_concern(&file.real) || changes.may_concern(&file.path));
        for path in concerned.map(|file| file.path.clone()).collect::<Vec<PathBuf>>() {
            if let Some(file) = self.open.get_mut(&path)
                && file.check_disk()
            {
                let real = file.real.clone();
                self.lay_buffer(&real, Some(&path));
                differs = true;
            }
        }
        for project in self.projects.iter_mut().chain(&mut self.panels) {
            differs |= project.apply(changes) || project.has_stale_settings();
        }
        if differs {
            tracing::debug!("the disk changed: {changes:?}");
            self.regroup();
        }
    }
}
