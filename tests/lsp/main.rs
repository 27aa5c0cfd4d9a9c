//! The server as editors see it: the real binary, over its standard streams. `█` marks the cursor in a sample.

mod actions;
mod annotations;
mod client;
mod commands;
mod completion;
mod diagnostics;
mod disk;
mod editor;
mod growth;
mod hover;
mod json;
mod misplaced;
mod moves;
mod navigation;
mod panels;
mod protocol;
mod random;
mod rename;
mod robustness;
mod samples;
mod skeletons;
#[path = "../support/mod.rs"]
mod support;
