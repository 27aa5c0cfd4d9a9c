//! Section patches and flow diagrams.
#![no_main]

use promptls_lint::hosts::kiki::sections;
use promptls_lint::hosts::kimi_cli::check_flow;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for heading in sections::headings(text).iter().take(3) {
        for action in ["before", "prepend", "append", "replace", "remove"] {
            match sections::patch(text, heading.title, action, "inserted") {
                Ok(patched) => assert!(action == "remove" || patched.contains("inserted")),
                Err(matches) => assert!(matches > 1),
            }
        }
    }
    for skill in [text.to_owned(), format!("```mermaid\n{text}\n```"), format!("```d2\n{text}\n```")] {
        let document = invariants::document(&skill);
        for finding in check_flow(&document, document.span(0..0)) {
            invariants::finding(&finding, |span| invariants::inside(&document, span));
        }
    }
});
