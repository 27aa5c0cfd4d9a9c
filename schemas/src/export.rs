//! JSON Schemas, generated from the shape tables.
