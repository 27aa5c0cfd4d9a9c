//! Section patches and flow diagrams.
#![no_main]

use promptls_lint::agent::Prompt;
use promptls_lint::hosts::kiki::sections::{self, Action};
use promptls_lint::hosts::kimi_cli::check_flow;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let prompt = Prompt::run_time(text);
    for heading in sections::headings(text).iter().take(3) {
        for action in [Action::Before, Action::Prepend, Action::Append, Action::Replace, Action::Remove] {
            match sections::patch(&prompt, heading.title, action, Prompt::run_time("inserted")) {
                Ok(patched) => assert!(action == Action::Remove || patched.text().contains("inserted")),
                Err(matches) => assert!(matches > 1),
            }
        }
    }
    for skill in [text.to_owned(), format!("```mermaid\n{text}\n```"), format!("```d2\n{text}\n```")] {
        let document = invariants::document(&skill);
        for fault in check_flow(&document, document.span(0..0)) {
            invariants::inside(&document, fault.span);
        }
    }
});
