//! One module for each command.

pub mod check;
pub mod explain;
pub mod render;

use std::path::PathBuf;

use promptls_lint::{Analysis, Settings, Workspace};

/// One analysis for the rest of the process. It is never freed, since exiting does that far faster.
fn analyse(settings: Settings, paths: &[PathBuf]) -> (&'static Workspace, &'static Analysis) {
    let workspace = Box::leak(Box::new(Workspace::new(settings)));
    (workspace, Box::leak(Box::new(Analysis::run(workspace, paths))))
}
