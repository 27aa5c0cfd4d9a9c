//! The binary, run as users run it.

mod audiences;
mod check;
mod configuration;
mod diff;
mod docs;
mod fields;
mod fixes;
mod formats;
mod generated;
mod git;
mod hostile_text;
mod inspect;
mod locale;
mod migrate;
mod registry;
mod render;
mod schemas;
mod since;
#[path = "../support/mod.rs"]
mod support;
mod suppressions;
mod tutorial;
mod windows;

const CONFIG: &str = ".kiki/config.toml";
const FORMATS: [&str; 7] = ["full", "concise", "json", "sarif", "github", "gitlab", "junit"];
/// One error, `unknown-field`, at 2:1.
const MISSPELT: &str = "[prompt.overrides.fields]\n\"system.codign\" = \"Test first.\"\n";
