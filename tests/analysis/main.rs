//! Tests of the analysis through its public interface.

mod any_input;
mod boundary;
mod budget;
mod changes;
mod family;
mod kiki;
mod kimi_cli;
mod kimi_code;
#[path = "../support/mod.rs"]
mod support;
mod walk;

const NONE: [&str; 0] = [];

/// An agent or skill file with a description.
fn agent(keys: &str, body: &str) -> String {
    format!("---\ndescription: d\n{keys}\n---\n{body}\n")
}
