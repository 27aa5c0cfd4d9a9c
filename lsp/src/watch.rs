//! Changes on disk, in the folders that an analysis read. Nothing is watched recursively and nothing polls.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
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
    /// It turned out that nothing had.
    are_folders_as_read: bool,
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
        while !(self.follow(&workspace.folders_read()).apply(workspace) || self.next().apply(workspace)) {}
    }

    /// Watches these folders and no others. The new ones may have changed since they were read.
    pub(crate) fn follow(&mut self, folders: &[Arc<Path>]) -> Changes {
        let folders: BTreeSet<PathBuf> = folders.iter().map(|folder| folder.to_path_buf()).collect();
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

    /// Does the slow part of [`Changes::apply`], reading whole folders again, on copies of the workspaces.
    pub fn try_on(&mut self, snapshots: Vec<Workspace>) {
        self.are_folders_as_read = !snapshots.into_iter().any(|mut snapshot| snapshot.recheck(&self.folders));
    }

    /// Returns whether an analysis could now differ.
    pub fn apply(&self, workspace: &mut Workspace) -> bool {
        let changed = self.paths.iter().filter(|path| workspace.invalidate(path)).count() > 0;
        (!self.folders.is_empty() && !self.are_folders_as_read && workspace.recheck(&self.folders)) || changed
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use promptls_lint::Settings;

    use super::*;

    #[test]
    fn a_change_that_a_snapshot_finds_reaches_the_workspace() {
        let edits: [fn(&Path) -> io::Result<()>; 4] = [
            |folder| fs::write(folder.join("read.md"), "two"),
            |folder| fs::remove_file(folder.join("read.md")),
            |folder| fs::write(folder.join("new.md"), "one"),
            |_| Ok(()),
        ];
        let seen = edits.map(|edit| {
            let scratch = tempfile::tempdir().unwrap();
            let (folder, mut workspace) = (scratch.path().canonicalize().unwrap(), Workspace::new(Settings::default()));
            let texts = |workspace: &Workspace| {
                let files = workspace.entries(&workspace.find(&folder).unwrap());
                files.iter().map(|file| workspace.read(file).text.to_string()).collect::<Vec<_>>().join(" ")
            };
            fs::write(folder.join("read.md"), "one").unwrap();
            assert_eq!(texts(&workspace), "one");
            edit(&folder).unwrap();

            let mut changes = Changes { folders: [folder.clone()].into(), ..Changes::default() };
            changes.try_on(vec![workspace.snapshot()]);
            assert_eq!(changes.apply(&mut workspace), !changes.are_folders_as_read);
            texts(&workspace)
        });
        assert_eq!(seen, ["two", "", "one one", "one"]);
    }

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
