//! Kimi CLI: agent specs, their Jinja templates, skills, `AGENTS.md` and `config.toml`.
//!
//! The files of this folder load them into a [`KimiCli`]. `check` finds its faults, `resolve` builds an agent from
//! it, and `answers` serves commands and editors.

mod answers;
pub(crate) mod check;
mod config;
mod discover;
pub(crate) mod graph;
mod instructions;
mod layers;
mod limits;
pub(crate) mod merged;
pub(crate) mod model;
mod python;
pub(crate) mod recognise;
pub mod registry;
mod resolve;
mod skeletons;
mod skills;
mod spec;
pub(crate) mod template;
pub(crate) mod template_sets;
pub(crate) mod tool_paths;
mod usage;

use self::answers::Answers;
use self::model::KimiCli;
pub use self::skills::flow::check_flow;
use super::{HostModel, Inventory};
use crate::Workspace;
use crate::targets::Targets;

pub(super) fn load(workspace: &Workspace, targets: &Targets, inventory: &mut Inventory) -> Box<dyn HostModel> {
    let model = KimiCli::load(workspace, targets);
    model.list_files(workspace, inventory);
    Box::new(Answers::new(workspace, model))
}
