//! The Kimi Code host, beyond its conformance suite.

mod answers;
