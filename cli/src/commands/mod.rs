//! One module for each command.

mod blame;
pub mod check;
pub mod explain;
pub mod fields;
mod fix;
pub mod migrate;
pub mod reference;
pub mod render;
pub mod sync;
pub mod validate;

use std::path::PathBuf;

use promptls_lint::{Analysis, Settings, Workspace};

use crate::args::{Format, Output};
use crate::{Failure, Outcome, Verdict, inert, terminal};

/// One analysis for the rest of the process. It is never freed, since exiting does that far faster.
fn analyse(settings: Settings, paths: &[PathBuf]) -> (&'static Workspace, &'static Analysis) {
    let workspace = Box::leak(Box::new(Workspace::new(settings)));
    (workspace, Box::leak(Box::new(Analysis::run(workspace, paths))))
}

/// A failure of a command that stands in for `kiki prompt-fields`, in that command's form when piped.
fn inspection_failed(output: &Output, why: String) -> Outcome {
    if output.format() != Format::Text {
        return Err(Failure::NoAnswer(why));
    }
    terminal::note(format_args!("Prompt field inspection failed: {}", inert::line(&why)));
    Ok(Verdict::Faulty)
}
