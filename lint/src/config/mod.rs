//! `promptls.toml`.
