//! The open files that share their settings, and their analysis.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use promptls_lint::editor::View;
use promptls_lint::explain::Context;
use promptls_lint::{Analysis, Host, Settings, Workspace, config};

use crate::options::Options;
use crate::transport::guarded;

pub struct Project {
    pub origin: Origin,
    pub workspace: Workspace,
    pub files: Vec<PathBuf>,
    /// Holds `None` if it panicked, so that it is not tried again until something changes.
    analysis: OnceCell<Option<Analysis>>,
    /// The files that the settings were read from, each as it was then.
    sources: Vec<(PathBuf, Option<(SystemTime, u64)>)>,
}

/// Where a project's settings come from.
#[derive(Clone, PartialEq)]
pub struct Origin {
    /// The folder that paths in messages and in the editor's settings start from.
    pub root: PathBuf,
    pub promptls_toml: Option<PathBuf>,
}

impl Project {
    pub fn new(origin: Origin, options: &Options) -> Project {
        let mut settings = Settings::from_environment(origin.root.clone());
        if let Some(home) = options.home.as_ref().and_then(|home| settings.expand(&origin.root, home)) {
            settings.homes.insert(0, (Host::Kiki, home));
        }
        let as_it_is = |path: &PathBuf| (path.clone(), version(path));
        let mut sources: Vec<_> = origin.promptls_toml.iter().map(as_it_is).collect();
        config::apply(&mut settings, origin.promptls_toml.as_deref().and_then(Path::parent).unwrap_or(Path::new("/")));
        sources.extend(settings.registry_files().iter().map(as_it_is));
        Project { origin, workspace: Workspace::new(settings), files: Vec::new(), analysis: OnceCell::new(), sources }
    }

    pub fn has_stale_settings(&self) -> bool {
        self.sources.iter().any(|(path, then)| version(path) != *then)
    }

    pub fn folders_read(&self) -> Vec<Arc<Path>> {
        self.sources.iter().for_each(|(path, _)| drop(self.workspace.find(path)));
        self.workspace.folders_read()
    }

    pub fn analysis(&self) -> Option<&Analysis> {
        self.analysis.get_or_init(|| guarded(|| Analysis::run(&self.workspace, &self.targets()))).as_ref()
    }

    /// A client may open any URI, and a folder would be walked.
    pub fn targets(&self) -> Vec<PathBuf> {
        self.files.iter().filter(|path| self.workspace.find_folder(path).is_none()).cloned().collect()
    }

    pub fn view<'a>(&'a self, path: &Path, context: &'a Context) -> Option<View<'a>> {
        View::of(&self.workspace, self.analysis()?, context, path)
    }

    /// `change` returns whether the analysis could now differ, and so does this.
    pub fn change(&mut self, change: impl FnOnce(&mut Workspace) -> bool) -> bool {
        let analysis = self.analysis.take();
        let differs = change(&mut self.workspace);
        self.analysis = analysis.filter(|_| !differs).map(OnceCell::from).unwrap_or_default();
        differs
    }

    pub fn set_files(&mut self, files: Vec<PathBuf>) {
        if files != self.files {
            (self.files, self.analysis) = (files, OnceCell::new());
        }
    }
}

fn version(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
