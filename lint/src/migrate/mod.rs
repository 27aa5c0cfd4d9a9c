//! Converts a Kimi CLI agent to Kimi Code agent files.
