//! The Kiki host, beyond its conformance suites.

mod answers;
mod dead_overrides;
mod findings;
mod fixes;
mod recognition;
mod slips;
