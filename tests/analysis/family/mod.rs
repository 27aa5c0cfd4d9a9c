//! The folders, agent files and skills that Kiki and Kimi Code read alike.

mod findings;
mod skills;
