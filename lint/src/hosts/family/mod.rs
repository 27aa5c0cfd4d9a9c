//! What Kiki and Kimi Code, which share ancestry, do alike. Each function takes the host's tables.

pub mod agent_files;
pub mod extra_folders;
pub mod frontmatter;
pub mod layout;
pub mod literal_placeholders;
pub mod names;
pub mod promises;
pub mod repeats;
pub mod roster;
pub mod scope;
pub mod skills;
pub mod tools;
pub mod unread;
pub mod variables;
