//! The Kimi CLI host, beyond its conformance suite.

mod config;
mod editor;
mod files;
mod fixes;
mod limits;
mod migrate;
mod noise;
mod prompts;
mod typing;

use promptls_lint::agent::Agent;
use promptls_lint::explain::{Answer, Context, RenderOptions};

use crate::support::Tree;

const SPEC: &str =
    "agent:\n  extend: default\n  system_prompt_path: system.md\n  system_prompt_args:\n    TEAM: core\n";

/// A project whose one spec has `template` as its prompt, after a line that uses `TEAM`.
fn with_template(template: &str) -> Tree {
    Tree::project(&[("agent.yaml", SPEC), ("system.md", &format!("${{TEAM}}\n{template}"))])
}

/// The agent of a spec, unless promptls has no answer or the host would refuse it.
fn resolved(project: &Tree, spec: &str) -> Answer<Agent> {
    let (workspace, analysis) = project.analyse(spec);
    let context = Context { agent_file: Some(project.path(spec)), ..Context::default() };
    let agent = analysis.agent(&workspace, &RenderOptions { context, ..RenderOptions::default() })?;
    if agent.refusals.is_empty() { Ok(agent) } else { Err(agent.refusals.join(" ")) }
}
