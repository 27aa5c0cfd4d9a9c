//! The resolver: all that one agent gets in one context, and why.
