//! The Kimi Code host, beyond its conformance suites.

mod answers;
mod findings;
mod fixes;
mod prompts;

use promptls_lint::agent::{Agent, Context};
use promptls_lint::explain::{Answer, RenderOptions};
use promptls_lint::{Analysis, Host};

use crate::support::Tree;

/// A skill's file, with further keys and a body.
fn skill(name: &str, keys: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: About {name}.\n{keys}\n---\n{body}\n")
}

/// A project whose user has this `config.toml`.
fn project(config: &str, files: &[(&str, &str)]) -> Tree {
    let tree = Tree::project(files);
    tree.write("../.kimi-code/config.toml", tree.expand(config));
    tree
}

fn resolve(tree: &Tree, context: Context) -> Answer<Agent> {
    let workspace = tree.workspace();
    let paths = Vec::from_iter(context.agent_file.clone());
    let options = RenderOptions { context, ..RenderOptions::default() };
    Analysis::run(&workspace, &paths).model(Host::KimiCode).resolve(&workspace, &options)
}

fn named(agent: &str) -> Context {
    Context { agent: Some(agent.to_owned()), ..Context::default() }
}
