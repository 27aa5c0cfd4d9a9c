//! One module for each command.

mod blame;
pub mod check;
pub mod diff;
pub mod explain;
pub mod fields;
mod fix;
pub mod inspect;
pub mod migrate;
pub mod reference;
pub mod render;
pub mod sync;
pub mod validate;

use std::path::PathBuf;

use promptls_lint::{Analysis, Settings, Workspace};

use crate::args::{Format, Output};
use crate::{Failure, Outcome, Verdict, inert, terminal};

/// Loads the hosts' files for the rest of the process.
fn load(settings: Settings, paths: &[PathBuf]) -> (&'static Workspace, &'static Analysis) {
    let workspace = keep(Workspace::new(settings));
    (workspace, keep(Analysis::load(workspace, paths)))
}

/// Never frees a value, since exiting does that far faster.
fn keep<T>(value: T) -> &'static mut T {
    Box::leak(Box::new(value))
}

/// A failure of a command that stands in for `kiki prompt-fields`, in that command's form when piped.
fn inspection_failed(output: &Output, why: String) -> Outcome {
    if output.format() != Format::Text {
        return Err(Failure::NoAnswer(why));
    }
    terminal::note(format_args!("Prompt field inspection failed: {}", inert::line(&why)));
    Ok(Verdict::Faulty)
}
