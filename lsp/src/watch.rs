//! Changes on disk, in the folders that an analysis read. Nothing is watched recursively and nothing polls.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use promptls_lint::Workspace;

pub struct Watcher {
    backend: RecommendedWatcher,
    watched: BTreeSet<PathBuf>,
    events: Receiver<notify::Result<Event>>,
    sender: Sender<notify::Result<Event>>,
}

#[derive(Default)]
pub(crate) struct Changes {
    pub paths: BTreeSet<PathBuf>,
    /// Folders in which anything may have changed unseen.
    pub folders: BTreeSet<PathBuf>,
}

impl Watcher {
    pub fn new() -> io::Result<Watcher> {
        let (sender, events) = mpsc::channel();
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let backend = RecommendedWatcher::new(sender.clone(), config).map_err(io::Error::other)?;
        Ok(Watcher { backend, watched: BTreeSet::new(), events, sender })
    }

    /// Blocks until the disk differs from what `workspace` has read, and brings it up to date.
    /// Drop every analysis of the workspace first.
    pub fn wait_for_change(&mut self, workspace: &mut Workspace) {
        while !(self.follow(workspace.folders_read()).apply(workspace) || self.next().apply(workspace)) {}
    }

    /// Watches these folders and no others. The new ones may have changed since they were read.
    pub(crate) fn follow(&mut self, folders: BTreeSet<PathBuf>) -> Changes {
        // A folder may be gone or closed to us. Its parent reports when that changes.
        self.watched.difference(&folders).for_each(|folder| drop(self.backend.unwatch(folder)));
        let added: BTreeSet<PathBuf> = folders.difference(&self.watched).cloned().collect();
        added.iter().for_each(|folder| drop(self.backend.watch(folder, RecursiveMode::NonRecursive)));
        self.watched = folders;
        Changes { folders: added, ..Changes::default() }
    }

    /// Blocks for an event, and takes all that are waiting.
    pub(crate) fn next(&mut self) -> Changes {
        let mut changes = Changes::default();
        for event in self.events.recv().into_iter().chain(self.events.try_iter()) {
            match event {
                Ok(event) if !event.need_rescan() => changes.paths.extend(event.paths),
                _ => changes.folders.clone_from(&self.watched),
            }
        }
        // A watch stays with a folder that moves and ends with one that goes, so it has to be set anew.
        for path in &changes.paths {
            let below = self.watched.range(path.clone()..).take_while(|folder| folder.starts_with(path));
            for folder in below.cloned().collect::<Vec<_>>() {
                drop(self.backend.unwatch(&folder));
                self.watched.remove(&folder);
            }
        }
        changes
    }

    /// A function that makes [`Watcher::next`] return, from any thread.
    pub(crate) fn waker(&self) -> impl Fn() + Send + Sync + use<> {
        let sender = self.sender.clone();
        move || drop(sender.send(Ok(Event::default())))
    }
}

impl Changes {
    pub fn may_concern(&self, file: &Path) -> bool {
        self.paths.contains(file) || file.parent().is_some_and(|folder| self.folders.contains(folder))
    }

    /// Returns whether an analysis could now differ.
    pub fn apply(&self, workspace: &mut Workspace) -> bool {
        let changed = self.paths.iter().filter(|path| workspace.invalidate(path)).count() > 0;
        (!self.folders.is_empty() && workspace.recheck(&self.folders)) || changed
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use promptls_lint::Settings;

    use super::*;

    #[test]
    fn changes_before_and_after_the_watch_begins_are_seen() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().canonicalize().unwrap().join("home/config.toml");
        let mut workspace = Workspace::new(Settings::default());
        let mut watcher = Watcher::new().unwrap();
        let text = |workspace: &Workspace| workspace.read_path(&file).map(|document| document.text.to_string());

        for wanted in [Some("one"), Some("two"), None, Some("three"), Some("four")] {
            assert_ne!(text(&workspace).as_deref(), wanted);
            match wanted {
                Some(wanted) => fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(&file, wanted)),
                None => fs::remove_dir_all(file.parent().unwrap()),
            }
            .unwrap();
            while text(&workspace).as_deref() != wanted {
                watcher.wait_for_change(&mut workspace);
            }
        }
    }
}
