//! Findings, in each output format.

use std::path::Path;

use promptls_lint::Settings;
use promptls_lint::workspace::paths;

/// A path as other programs take it: from the working directory if it lies there, else absolute.
pub fn path(settings: &Settings, path: &Path) -> String {
    paths::with_slashes(path.strip_prefix(&settings.working_dir).unwrap_or(path))
}
