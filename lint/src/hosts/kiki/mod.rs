//! Kiki.

pub mod registry;
