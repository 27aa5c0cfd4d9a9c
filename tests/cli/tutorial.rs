//! The steps of the tutorial.
