//! Kimi CLI.

mod recognise;

pub use self::recognise::is_spec;
use super::{Model, Report};
use crate::Workspace;
use crate::workspace::targets::Targets;

pub(super) fn read(_: &Workspace, _: &Targets, _: &mut Report) -> Box<dyn Model> {
    Box::new(())
}
