//! The server's log, on standard error, and the panics that end up in it.

use std::panic::{self, AssertUnwindSafe};
use std::{env, io};

use tracing::level_filters::LevelFilter;

pub fn start() {
    let level = env::var("PROMPTLS_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(LevelFilter::WARN);
    tracing_subscriber::fmt().with_writer(io::stderr).with_target(false).with_max_level(level).init();
    tracing::info!("promptls {} started", env!("CARGO_PKG_VERSION"));
}

/// The panic hook has written its message and place to the log.
#[derive(Debug)]
pub struct Panic;

pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, Panic> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|_| Panic)
}
