//! TOML recovery, string offsets and placeholders. What `toml_edit` accepts, we must not refuse.
#![no_main]

use promptls_lint::syntax;
use promptls_schemas::Syntax;

libfuzzer_sys::fuzz_target!(|text: &str| {
    invariants::parse(text, Syntax::Toml);
    let document = invariants::document(text);
    // The hosts' parser refuses integers that `toml_edit` takes.
    let is_ours = |error: &&syntax::SyntaxError| !error.is_limit && error.problem != syntax::Problem::OutOfRange;
    if let Some(error) = syntax::parse(&document, Syntax::Toml).errors.first().filter(is_ours) {
        assert!(toml_edit::Document::parse(text).is_err(), "{error:?}");
    }
});
