//! The JSON tree, its recovery and its string offsets.
#![no_main]

use promptls_schemas::Syntax;

libfuzzer_sys::fuzz_target!(|text: &str| invariants::parse(text, Syntax::Json));
