//! Applies fixes to text.
