//! Tests of the analysis through its public interface.

mod answers;
mod damage;
mod dead_overrides;
mod findings;
mod invariants;
mod limits;
mod tree;
mod variants;
