//! The server as editors see it: the real binary, over its standard streams. `█` marks the cursor in a sample.

mod actions;
mod annotations;
mod client;
mod commands;
mod completion;
mod diagnostics;
mod disk;
mod editor;
mod hover;
mod moves;
mod navigation;
mod protocol;
mod random;
mod rename;
mod robustness;
mod samples;
#[path = "../support/mod.rs"]
mod support;
