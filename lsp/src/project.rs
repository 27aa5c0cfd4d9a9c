//! The open files that share their settings, and their analysis.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use promptls_lint::editor::View;
use promptls_lint::explain::Context;
use promptls_lint::{Analysis, Host, Settings, Workspace};

use crate::options::Options;
use crate::transport::guarded;

pub struct Project {
    pub origin: Origin,
    pub workspace: Workspace,
    pub files: Vec<PathBuf>,
    /// Holds `None` if it panicked, so that it is not tried again until something changes.
    analysis: OnceCell<Option<Analysis>>,
}

/// Where a project's settings come from.
#[derive(Clone, PartialEq)]
pub struct Origin {
    /// The folder that paths in messages and settings start from.
    pub root: PathBuf,
}

impl Project {
    pub fn new(origin: Origin, options: &Options) -> Project {
        let mut settings = Settings::from_environment(origin.root.clone());
        if let Some(home) = options.home.as_ref().and_then(|home| settings.expand(&origin.root, home)) {
            settings.homes.insert(0, (Host::Kiki, home));
        }
        Project { origin, workspace: Workspace::new(settings), files: Vec::new(), analysis: OnceCell::new() }
    }

    pub fn analysis(&self) -> Option<&Analysis> {
        self.analysis.get_or_init(|| guarded(|| Analysis::run(&self.workspace, &self.files))).as_ref()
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
