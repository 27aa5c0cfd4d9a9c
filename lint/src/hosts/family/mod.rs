//! What Kiki and Kimi Code, which share ancestry, do alike. Each function takes the host's tables.

pub mod agent_files;
pub mod body;
pub mod code_ranges;
pub mod layout;
pub mod skills;
pub mod tools;
