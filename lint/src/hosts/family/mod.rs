//! What Kiki and Kimi Code, which share ancestry, do alike. Each function takes the host's tables.
#![allow(dead_code, unused_imports)]

pub mod agent_files;
pub mod code_ranges;
pub mod extra_folders;
pub mod frontmatter;
pub mod layout;
pub mod literal_placeholders;
pub mod names;
mod old;
pub mod promises;
pub mod repeats;
pub mod roster;
pub mod scope;
pub mod skills;
pub mod tools;
pub mod unread;
pub mod variables;

pub use self::old::body;
