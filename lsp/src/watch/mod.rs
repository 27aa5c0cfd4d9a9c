//! Changes on disk, in the folders that an analysis read. Nothing is watched recursively, and only the folders that
//! the system refuses to watch are polled.

mod changes;
mod links;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Config, ErrorKind, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use promptls_lint::Workspace;
use promptls_lint::workspace::Footprint;

pub(crate) use self::changes::Changes;
use self::links::Links;

const POLL_INTERVAL: Duration = Duration::from_secs(2);

pub struct Watcher {
    backend: Option<RecommendedWatcher>,
    /// Polled ones too.
    watched: BTreeSet<PathBuf>,
    polled: BTreeSet<PathBuf>,
    next_poll: Instant,
    /// Folders that moved or vanished. A watch does not stay at its path, so each is watched anew.
    lost: Vec<PathBuf>,
    links: Links,
    /// Why polling began, until the user has been told.
    failure: Option<String>,
    events: Receiver<notify::Result<Event>>,
    sender: Sender<notify::Result<Event>>,
}

/// What there is to watch.
#[derive(Default)]
pub(crate) struct Reads {
    pub footprint: Footprint,
    /// It replaces what was given before, and does not add to it.
    pub is_everything: bool,
}

/// Makes [`Watcher::next`] return, from any thread.
pub(crate) struct Waker(Sender<notify::Result<Event>>);

impl Watcher {
    pub fn new() -> io::Result<Watcher> {
        let mut watcher = Watcher::without_backend();
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        watcher.backend = Some(RecommendedWatcher::new(watcher.sender.clone(), config).map_err(io::Error::other)?);
        Ok(watcher)
    }

    /// For when [`Watcher::new`] has failed with `error`.
    pub fn polling(error: io::Error) -> Watcher {
        Watcher { failure: Some(error.to_string()), ..Watcher::without_backend() }
    }

    fn without_backend() -> Watcher {
        let (sender, events) = mpsc::channel();
        Watcher {
            backend: None,
            watched: BTreeSet::new(),
            polled: BTreeSet::new(),
            next_poll: Instant::now(),
            lost: Vec::new(),
            links: Links::default(),
            failure: None,
            events,
            sender,
        }
    }

    /// Blocks until the disk differs from what `workspace` has read, and brings it up to date.
    /// Drop every analysis of the workspace first.
    pub fn wait_for_change(&mut self, workspace: &mut Workspace) {
        let mut reads = Reads { is_everything: true, ..Reads::default() };
        workspace.add_footprint(None, &mut reads.footprint);
        while !self.follow(std::mem::take(&mut reads)).apply(workspace) && !self.next().apply(workspace) {}
    }

    /// Watches what was read. It returns the new folders, which may have changed since they were read.
    pub(crate) fn follow(&mut self, reads: Reads) -> Changes {
        let Footprint { mut folders, links } = reads.footprint;
        let lost = std::mem::take(&mut self.lost);
        if reads.is_everything {
            self.links = Links::default();
        } else {
            folders.extend(lost);
        }
        let mut changes = Changes::default();
        for link in &links {
            for folder in self.links.add(link) {
                if !self.watched.contains(&folder) {
                    changes.folders.extend(link.parent().map(Path::to_owned));
                }
                folders.insert(folder);
            }
        }
        if reads.is_everything {
            let unwanted: Vec<PathBuf> = self.watched.iter().filter(|old| !folders.contains(*old)).cloned().collect();
            for folder in &unwanted {
                self.unwatch(folder);
            }
        }
        for folder in folders {
            if self.watched.insert(folder.clone()) {
                self.watch(&folder);
                changes.folders.insert(folder);
            }
        }
        changes
    }

    /// Blocks for an event or for the next poll, and takes all the events that are waiting.
    pub(crate) fn next(&mut self) -> Changes {
        let first = if self.polled.is_empty() {
            self.events.recv().ok()
        } else {
            self.events.recv_timeout(self.next_poll.saturating_duration_since(Instant::now())).ok()
        };
        let mut changes = Changes::default();
        for event in first.into_iter().chain(self.events.try_iter()) {
            match event {
                Ok(event) if event.need_rescan() => changes.folders.clone_from(&self.watched),
                Ok(Event { kind: EventKind::Modify(ModifyKind::Data(_)), paths, .. }) => changes.written.extend(paths),
                Ok(event) => changes.paths.extend(event.paths),
                Err(error) => {
                    tracing::info!("events may have been lost: {error}");
                    changes.folders.clone_from(&self.watched);
                }
            }
        }
        if self.next_poll <= Instant::now() {
            changes.folders.extend(self.polled.iter().cloned());
            self.next_poll = Instant::now() + POLL_INTERVAL;
        }
        for path in &changes.paths {
            let below = self.watched.range(path.clone()..).take_while(|folder| folder.starts_with(path));
            for folder in below.cloned().collect::<Vec<_>>() {
                self.unwatch(&folder);
                self.lost.push(folder);
            }
        }
        let links: Vec<PathBuf> = changes.paths.iter().flat_map(|path| self.links.through(path)).cloned().collect();
        changes.paths.extend(links);
        changes
    }

    pub(crate) fn take_failure(&mut self) -> Option<String> {
        self.failure.take()
    }

    pub(crate) fn waker(&self) -> Waker {
        Waker(self.sender.clone())
    }

    fn watch(&mut self, folder: &Path) {
        if let Some(backend) = &mut self.backend {
            let Err(error) = backend.watch(folder, RecursiveMode::NonRecursive) else { return };
            if is_gone_or_closed(&error) {
                return;
            }
            tracing::info!("{} cannot be watched: {error}", folder.display());
            if self.polled.is_empty() {
                self.failure = Some(error.set_paths(Vec::new()).to_string());
            }
        }
        self.polled.insert(folder.to_owned());
    }

    fn unwatch(&mut self, folder: &Path) {
        self.watched.remove(folder);
        if !self.polled.remove(folder)
            && let Some(backend) = &mut self.backend
        {
            // This fails if the watch has ended with its folder.
            drop(backend.unwatch(folder));
        }
    }
}

impl Waker {
    pub fn wake(&self) {
        // This fails only if the watcher's thread could not be started, which the user has been told.
        drop(self.0.send(Ok(Event::default())));
    }
}

/// The parent of such a folder reports when that changes.
fn is_gone_or_closed(error: &notify::Error) -> bool {
    match &error.kind {
        ErrorKind::PathNotFound => true,
        ErrorKind::Io(error) => matches!(
            error.kind(),
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory | io::ErrorKind::PermissionDenied
        ),
        _ => error.paths.iter().any(|path| !path.is_dir()),
    }
}
