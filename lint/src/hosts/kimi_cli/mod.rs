//! Kimi CLI: agent specs, their Jinja templates, skills and `AGENTS.md`.

mod answers;
mod check;
mod config;
mod discover;
mod explain;

pub(crate) mod graph;
mod instructions;
mod limits;
mod names;
mod paths;
pub(crate) mod prompt;
mod python;
mod recognise;
mod session;
mod skills;
mod spec;
pub(crate) mod template;

use std::sync::Arc;

pub(crate) use self::check::meant_tool;
pub(crate) use self::explain::located;
use self::graph::Graph;
use self::prompt::Prompts;
pub use self::recognise::is_spec;
use self::skills::Catalog;
pub use self::skills::flow::check_flow;
pub use self::template::check_template;
use super::{HostModel, Report};
use crate::targets::Targets;
use crate::workspace::Place;
use crate::{Document, Workspace};

#[derive(Default)]
pub(crate) struct KimiCli {
    pub graph: Graph,
    pub prompts: Prompts,
    catalogs: Vec<Catalog>,
    /// The user's `config.toml`.
    config: Option<Arc<Document>>,
    namesakes: names::Namesakes,
}

pub(super) fn load(workspace: &Workspace, targets: &Targets, report: &mut Report) -> Box<dyn HostModel> {
    let found = discover::files(workspace, targets);
    let mut host = match found.specs.is_empty() {
        true => KimiCli::default(),
        false => KimiCli::of(workspace, &found.specs, Some(targets), report),
    };
    check::lone_templates(workspace, &host, &found.templates, report);
    host.catalogs = skills::check(workspace, targets, &found.skills, report);
    instructions::check(workspace, targets, report);
    Box::new(host)
}

impl KimiCli {
    /// Reads and checks `specs` and all that they name. Without `targets`, every one of them is asked about.
    pub fn of(workspace: &Workspace, specs: &[Place], targets: Option<&Targets>, report: &mut Report) -> KimiCli {
        let graph = Graph::load(workspace, specs);
        let prompts = Prompts::load(workspace, &graph);
        let host = KimiCli { graph, prompts, config: config::read(workspace), ..KimiCli::default() };
        check::agents(workspace, &host, targets, report);
        host
    }
}
