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
mod sandbox;
mod schemas;
mod suppressions;
