//! Comments that switch a rule off for a line or a file.
