//! The files that share their settings, and their analysis.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Instant, SystemTime};

use promptls_lint::analysis::Update;
use promptls_lint::editor::View;
use promptls_lint::explain::Context;
use promptls_lint::files::Files;
use promptls_lint::workspace::{Change, Stamp};
use promptls_lint::{Analysis, FileId, Workspace, secrets};

use crate::log::{Panic, guarded};
use crate::open_file::OpenFile;
use crate::origin::Origin;
use crate::watch::Changes;

/// The bytes of text from which a second core saves more time than waking it takes.
const WORTH_A_THREAD: usize = 32 << 10;

pub struct Project {
    pub origin: Origin,
    pub workspace: Workspace,
    /// What the watcher has been told of.
    pub watched: Option<Stamp>,
    targets: BTreeSet<PathBuf>,
    /// The targets that the analysis has not seen yet.
    new_targets: Vec<PathBuf>,
    state: State,
    /// The analysis has taken in an edit that may bear on the findings of any file.
    may_all_differ: bool,
    /// The real path of the file whose edit made the analysis stale.
    edited: Option<PathBuf>,
    /// The files that the settings were read from, each as it was then.
    sources: Vec<(PathBuf, Option<Version>)>,
}

enum State {
    Stale,
    Ready(Box<Analysis>),
    /// It is not tried again until something changes.
    Panicked,
}

/// Whose findings may differ since the analysis was last brought up to date, apart from edited files.
pub enum Revised {
    Files(Vec<FileId>),
    All,
}

#[derive(PartialEq)]
struct Version {
    modified: SystemTime,
    size: u64,
}

impl Project {
    pub fn new(origin: Origin, files: Arc<dyn Files>) -> Project {
        let with_version = |path: &PathBuf| (path.clone(), Version::of(path));
        // The version comes first, so that a change while the file is being read makes the settings stale.
        let mut sources: Vec<_> = origin.promptls_toml.iter().map(with_version).collect();
        let settings = origin.settings();
        sources.extend(settings.registry_files().iter().map(with_version));
        Project {
            origin,
            workspace: Workspace::over(files, Arc::new(settings)),
            watched: None,
            targets: BTreeSet::new(),
            new_targets: Vec::new(),
            state: State::Stale,
            may_all_differ: false,
            edited: None,
            sources,
        }
    }

    pub fn has_stale_settings(&self) -> bool {
        self.sources.iter().any(|(path, then)| Version::of(path) != *then)
    }

    pub fn is_stale(&self) -> bool {
        matches!(self.state, State::Stale)
    }

    /// `None` if it is stale, or if it panicked.
    pub fn analysis(&self) -> Option<&Analysis> {
        if let State::Ready(analysis) = &self.state { Some(analysis) } else { None }
    }

    pub fn view<'a>(&'a self, path: &Path, context: &'a Context) -> Option<View<'a>> {
        View::of(&self.workspace, self.analysis()?, context, path)
    }

    pub fn targets(&self) -> &BTreeSet<PathBuf> {
        &self.targets
    }

    pub fn add_target(&mut self, path: PathBuf) {
        if self.targets.insert(path.clone()) {
            self.new_targets.push(path);
        }
    }

    pub fn remove_target(&mut self, path: &Path) {
        if self.targets.remove(path) {
            self.state = State::Stale;
        }
    }

    pub fn set_targets(&mut self, targets: BTreeSet<PathBuf>) {
        if targets != self.targets {
            self.targets = targets;
            self.state = State::Stale;
        }
    }

    /// Lays the text of `tab` over a real path, or goes back to the disk. Returns whether an answer could now differ.
    pub fn lay_buffer(&mut self, real: &Path, tab: Option<&OpenFile>) -> bool {
        let tab = tab.filter(|tab| !tab.is_gone() || self.origin.gone.as_ref() == Some(&tab.path));
        let change = self.workspace.set_buffer(real, tab.map(|tab| tab.text().into()));
        let update = match (change, &mut self.state) {
            (_, State::Panicked) => Update::Spent,
            (Change::Nothing, _) => return false,
            (Change::Text(file), State::Ready(analysis)) => {
                guarded(|| analysis.update(&self.workspace, file)).unwrap_or(Update::Spent)
            }
            _ => Update::Spent,
        };
        match update {
            Update::OwnFindings => {}
            Update::AllFindings => self.may_all_differ = true,
            Update::Spent => {
                self.state = State::Stale;
                self.edited = matches!(change, Change::Text(_)).then(|| real.to_owned());
            }
        }
        true
    }

    /// Returns whether an answer could now differ.
    pub fn apply(&mut self, changes: &Changes) -> bool {
        let differs = changes.apply(&mut self.workspace);
        if differs {
            self.state = State::Stale;
        }
        differs
    }

    /// Brings the analysis up to date.
    pub fn catch_up(&mut self) -> Result<Revised, Panic> {
        let may_all_differ = std::mem::take(&mut self.may_all_differ);
        let revised = guarded(|| match self.absorb_new_targets() {
            Some(_) if may_all_differ => Revised::All,
            Some(files) => Revised::Files(files),
            None => {
                self.analyse();
                Revised::All
            }
        });
        if revised.is_err() {
            self.state = State::Panicked;
        }
        revised
    }

    /// The files that are reported on from now on. `None` means that the analysis must run again.
    fn absorb_new_targets(&mut self) -> Option<Vec<FileId>> {
        let new_targets = std::mem::take(&mut self.new_targets);
        let analysis = match &mut self.state {
            State::Ready(analysis) => analysis,
            State::Panicked if new_targets.is_empty() => return Some(Vec::new()),
            _ => return None,
        };
        let mut reported = Vec::new();
        for path in &new_targets {
            match analysis.add_target(&self.workspace, path) {
                Some(files) => reported.extend(files),
                None if new_targets.len() == 1 && is_foreign(&self.workspace, path) => {}
                None => return None,
            }
        }
        Some(reported)
    }

    fn analyse(&mut self) {
        let started = Instant::now();
        self.state = State::Stale;
        self.workspace.sweep();
        // Looking a file up is what has it watched.
        for (path, _) in &self.sources {
            self.workspace.find(path);
        }
        let edited = self.edited.take().and_then(|real| self.workspace.read_path(&real));
        let analysis = rayon::in_place_scope(|scope| {
            // Answers about the file need its lines and its credentials, and neither waits for the analysis.
            if let Some(large) = edited.as_ref().filter(|document| document.text.len() > WORTH_A_THREAD) {
                scope.spawn(|_| {
                    // The lines go last, since their many small allocations would contend with the parser's.
                    secrets::masked(large);
                    large.lines();
                });
            }
            Analysis::run(&self.workspace, &Vec::from_iter(self.targets.iter().cloned()))
        });
        let (root, files) = (self.origin.root.display(), analysis.claims.len());
        tracing::debug!("analysed {files} files for {root} in {:?}", started.elapsed());
        self.state = State::Ready(Box::new(analysis));
    }
}

/// Whether no host reads the file. Asking about it alone costs the same however many others are open.
fn is_foreign(workspace: &Workspace, path: &Path) -> bool {
    let alone = Analysis::load(workspace, &[path.to_owned()]);
    View::of(workspace, &alone, &Context::default(), path).is_none()
}

impl Version {
    fn of(path: &Path) -> Option<Version> {
        let metadata = path.metadata().ok()?;
        Some(Version { modified: metadata.modified().ok()?, size: metadata.len() })
    }
}
