//! Reads built-in texts from an installed host.

pub mod kiki;
