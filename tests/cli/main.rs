//! The binary, run as users run it.

mod check;
mod configuration;
mod docs;
mod fields;
mod fixes;
mod formats;
mod generated;
mod hostile_text;
mod migrate;
mod registry;
mod schemas;
#[path = "../support/mod.rs"]
mod support;
mod suppressions;

const CONFIG: &str = ".kiki/config.toml";
const FORMATS: [&str; 7] = ["full", "concise", "json", "sarif", "github", "gitlab", "junit"];
/// One error, `unknown-field`, at 2:1.
const MISSPELT: &str = "[prompt.overrides.fields]\n\"system.codign\" = \"Test first.\"\n";
