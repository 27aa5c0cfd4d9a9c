//! Being removed: the checks that are not yet typed.
#![allow(unused)]

pub mod agent_files;
pub mod body;
mod layout;
pub mod skills;
pub mod tools;
