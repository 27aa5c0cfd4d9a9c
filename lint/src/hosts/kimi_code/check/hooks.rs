//! Hooks that are valid and never run.

use crate::fault::{Cause, Wording};
use crate::syntax::{Node, Text};
use crate::wording::code;
use crate::{Fault, Span, Workspace, rules, say};

/// Compiling a pattern recurses into its groups, so a longer one is taken on trust.
const LONGEST_PATTERN: usize = 400;

pub fn check(hooks: &[Node]) -> Vec<Fault> {
    let mut faults = Vec::new();
    for matcher in hooks.iter().filter_map(|hook| hook.as_table()?.text("matcher")) {
        if matcher.len() <= LONGEST_PATTERN && !compiles(matcher) {
            faults.push(Fault::new(&rules::INEFFECTIVE_SETTING, matcher.span, BadMatcher(matcher.clone())));
        }
    }
    faults
}

fn compiles(pattern: &str) -> bool {
    regress::Regex::new(pattern).is_ok()
}

#[derive(Debug)]
struct BadMatcher(Text);

impl Cause for BadMatcher {
    fn word(&self, _: Span, _: &Workspace) -> Wording {
        let matcher = &self.0;
        let wording = Wording::new(say!(
            "{matcher} is not a JavaScript regular expression, so this hook never runs.",
            matcher = code(matcher)
        ));
        // The usual slip is a glob.
        let meant = matcher.replace('.', "\\.").replace('*', ".*");
        if !matcher.starts_with('*') || !compiles(&meant) {
            return wording.and(say!("Correct it, or remove `matcher` to match everything."));
        }
        wording.and(say!("Write {pattern}.", pattern = code(&meant))).fix(matcher.replace_with(&meant))
    }
}
