//! The system and the shell, as a prompt names them.

use std::path::Path;

use crate::Workspace;
use crate::agent::{LayerKind, Prompt};

pub fn system() -> &'static str {
    match std::env::consts::OS {
        "linux" => "Linux",
        "macos" => "macOS",
        "windows" => "Windows",
        "freebsd" => "FreeBSD",
        other => other,
    }
}

/// On Windows this is a marker, since the hosts run `git` to find its Bash.
pub fn shell(workspace: &Workspace) -> Prompt {
    if cfg!(windows) {
        return Prompt::marker("shell", LayerKind::RUN_TIME);
    }
    for path in ["/bin/bash", "/usr/bin/bash", "/usr/local/bin/bash"] {
        if workspace.find(Path::new(path)).is_some_and(|place| place.is_file()) {
            return Prompt::run_time(format!("bash (`{path}`)"));
        }
    }
    Prompt::run_time("sh (`/bin/sh`)")
}
