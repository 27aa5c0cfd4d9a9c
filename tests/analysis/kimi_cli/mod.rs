//! The Kimi CLI host, beyond its conformance suite.

mod editor;
mod files;
mod fixes;
mod limits;
mod migrate;

use crate::support::Tree;

const SPEC: &str =
    "agent:\n  extend: default\n  system_prompt_path: system.md\n  system_prompt_args:\n    TEAM: core\n";

/// A project whose one spec has `template` as its prompt, after a line that uses `TEAM`.
fn with_template(template: &str) -> Tree {
    Tree::project(&[("agent.yaml", SPEC), ("system.md", &format!("${{TEAM}}\n{template}"))])
}
